// Draws the page. Only HTML that nnkit has cleaned is put in as HTML. All that a marker types is put in as text.

const ITEM_KEYS = "123456789abdehijklmop";
const DRAWN = new Map(DATA.drawn);
const CARDS = DATA.questions.flatMap((question) => question.cards.map((card) => Object.assign(card, { question })));
let current = null; // the card that is shown
let hiding = null;

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const signed = (points) => (points > 0 ? `+${points}` : `${points}`.replace("-", "−"));
const piece = (name) => JSON.parse($(`piece-${name}`).textContent);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function enter(id) {
  $(id).focus();
  $(id).select();
}

function say(text) {
  $("message").textContent = text;
  $("message").hidden = !text;
  clearTimeout(hiding);
  if (text && current) hiding = setTimeout(say, 9000, "");
}

function isFound(card) {
  const wanted = $("search").value.trim().toLowerCase();
  if (!wanted) return true;
  const { verdict } = standing(card);
  const texts = [card.words, verdict.comment, ...verdict.items.map((id) => itemOf(id)?.text ?? "")];
  return texts.some((text) => text.toLowerCase().includes(wanted));
}

function drawQuestion(question) {
  $("asked").innerHTML = question.asked;
  $("guide").innerHTML = question.guide;
  $("points").textContent = question.points;
  $("search").value = "";
  for (const card of question.cards) {
    card.row ??= make("button", { tabIndex: -1, onclick: () => show(card) }, card.words.slice(0, 60) || "(no words)");
  }
  $("list").replaceChildren(...question.cards.map((card) => card.row));
}

function show(card) {
  if (card.question !== current?.question) drawQuestion(card.question);
  current?.row.removeAttribute("aria-current");
  current = card;
  card.row.setAttribute("aria-current", "true");
  const { cards } = card.question;
  const shared = card.students > 1 ? ` · the same from ${card.students} students, who all get this mark` : "";
  $("which").textContent = `Answer ${cards.indexOf(card) + 1} of ${cards.length}${shared}`;
  $("answer").innerHTML = piece(card.answer);
  $("experiment").innerHTML = piece(card.experiment);
  $("shown").hidden = !$("experiment").innerHTML;
  $("editor").hidden = true;
  $("paper").scrollTop = 0;
  note("place", card.id);
  draw();
  card.row.scrollIntoView({ block: "nearest" });
}

function drawProgress() {
  const done = new Set(CARDS.filter((card) => standing(card).isDone));
  Object.assign($("progress"), { max: CARDS.length, value: done.size });
  $("count").textContent = `${done.size} of ${CARDS.length} marked`;
  DATA.questions.forEach((question, i) => {
    const left = question.cards.filter((card) => !done.has(card)).length;
    $("questions").options[i].text = `(${left} left) ${question.title}`;
  });
  $("questions").selectedIndex = DATA.questions.indexOf(current.question);
  for (const card of current.question.cards) {
    const { verdict, scores, offers } = standing(card);
    let label = scores.length || offers.length ? "!" : "·";
    if (done.has(card)) label = verdict.ask ? "?" : `${scores[0]}`;
    if (card.row.dataset.score !== label) card.row.dataset.score = label;
    card.row.hidden = !isFound(card);
  }
}

function itemRow(id, place, verdict) {
  const { text } = itemOf(id);
  const wording = make("span", DRAWN.has(text) ? { innerHTML: DRAWN.get(text) } : { textContent: text });
  const key = place < ITEM_KEYS.length ? make("kbd", {}, ITEM_KEYS[place].toUpperCase()) : make("span", {});
  const uses = make("span", { className: "note", title: "Answers that have it" }, usersOf(id, current.question).length || "");
  const points = make("b", {}, pointsOf(id).map(signed).join(" or "));
  const tick = make("button", { className: "tick", onclick: () => toggle(id) }, key, points, wording, uses);
  tick.setAttribute("aria-pressed", verdict.items.includes(id));
  return make("div", { className: "item" }, tick, make("button", { className: "edit", onclick: () => openEditor(id) }, "Edit"));
}

function doubts({ verdict, scores, offers, unanswered, isStale }) {
  const { points } = current.question;
  const found = [];
  const add = (text, label, onclick) => {
    found.push(make("div", { className: "doubt" }, text, label ? make("button", { onclick }, label) : ""));
  };
  for (const { by, value } of offers) {
    const given = scoresOf(value, current.question).join(" or ");
    const said = [value.ask && "asks you to look", given && `gave ${given}`].filter(Boolean).join(", and ");
    const reasons = [...value.items.map((id) => itemOf(id)?.text), value.comment, value.note && `To you alone: ${value.note}`].filter(Boolean);
    add([`${by} ${said}`, ...reasons].join("\n· "), given && `Give ${given}`, () => mark({ ...value, ask: false, note: "" }));
  }
  for (const score of unanswered) {
    add(`In formgrader, or in another copy of the course, it was given ${score}.`, score <= points && `Give ${score}`, () => mark({ typed: score }));
  }
  if (isStale) {
    add(`This was marked out of ${verdict.out_of}, and is now out of ${points}.`, "The mark is right", () => mark({}));
  }
  if (scores.length > 1) add("Markers gave one of its items different points. Edit the item to settle them.");
  if (current.settled !== null) add(`The instructor has settled this mark at ${current.settled}.`);
  if (verdict.ask) add("The instructor will decide. Say why in this note, which no student sees.");
  const total = fullTotal(current.question);
  if (total !== points) add(`The guide's items add up to ${total}, and the question is worth ${points}.`);
  return found;
}

function drawComments() {
  const isTyping = document.activeElement === $("comment");
  const comments = isTyping ? earlierComments(current.question, $("comment").value).slice(0, 5) : [];
  const key = (i) => (i ? "" : make("kbd", {}, "Tab"));
  const rows = comments.map((text, i) => make("button", { tabIndex: -1, onclick: () => useComment(text) }, key(i), " ", text));
  $("earlier").replaceChildren(...rows);
}

function drawMark() {
  const stands = standing(current);
  const { verdict } = stands;
  const buttons = () => [...$("items").querySelectorAll("button")];
  const focused = buttons().indexOf(document.activeElement);
  $("items").replaceChildren(...rubric(current.question).map((id, place) => itemRow(id, place, verdict)));
  buttons()[focused]?.focus();
  $("doubts").replaceChildren(...doubts(stands));
  if (document.activeElement !== $("score")) $("score").value = stands.scores.length === 1 ? stands.scores[0] : "";
  if ($("comment").value !== verdict.comment) $("comment").value = verdict.comment;
  $("private").hidden = !verdict.ask;
  if ($("private").value !== (verdict.note ?? "")) $("private").value = verdict.note ?? "";
  $("ask").setAttribute("aria-pressed", verdict.ask);
  drawComments();
}

function draw() {
  drawProgress();
  drawMark();
  $("undo").disabled = !undoable.length;
  $("redo").disabled = !redoable.length;
  $("danger").hidden = storageWorks;
  const unsaved = storageWorks ? "Kept in this browser, but not yet in a saved file" : "Not saved";
  $("kept").textContent = isSaved() ? "Nothing new to save" : unsaved;
}
