// What a marker can do. Each change is kept at once, and can be undone.

const undoable = [];
const redoable = [];
let editing = null; // the id of the item in the editor, or null for a new one
let lastMarked = null; // the card that was marked last, and the one before it
let markedBefore = null;
let typing = null; // the step to which further typing in the same box is added

// A verdict without a score settles nothing, so the disagreement with which the page came is put back.
function put(card, id, value) {
  const isUndecided = id === card.id && !isOffer(value);
  write(id, value, isUndecided ? standing(card, DATA.edits.filter((edit) => edit.on === id)).offers : []);
}

// `changes` has pairs of an id and its new value.
function change(changes, { isTyping = false } = {}) {
  if (current.settled !== null && changes.some(([id]) => id === current.id)) return draw(), say("Only the instructor can change this mark.");
  const valueOf = (id, value) => (id === current.id ? standing(current).verdict : itemOf(id) ?? { ...value, removed: true });
  const step = { card: current, values: changes.map(([id, value]) => [id, valueOf(id, value)]) };
  if (!isTyping || typing !== undoable.at(-1)) undoable.push(step);
  typing = isTyping ? undoable.at(-1) : null;
  redoable.length = 0;
  changes.forEach(([id, value]) => put(current, id, value));
  say("");
  draw();
}

function retrace(from, to) {
  const step = from.pop();
  if (!step) return;
  const now = (id) => (id === step.card.id ? standing(step.card).verdict : itemOf(id));
  to.push({ card: step.card, values: step.values.map(([id]) => [id, now(id)]) });
  step.values.forEach(([id, value]) => put(step.card, id, value));
  say("");
  show(step.card);
}

function verdictWith(fields) {
  if (lastMarked !== current) [markedBefore, lastMarked] = [lastMarked, current];
  const { verdict } = standing(current);
  return { ...verdict, ...fields, out_of: current.question.points };
}

const mark = (fields, options) => change([[current.id, verdictWith(fields)]], options);

// An item that has points takes the place of a typed score.
function withItem(id, points) {
  const { items, typed } = standing(current).verdict;
  const ticked = items.includes(id) ? items.filter((each) => each !== id) : [...items, id];
  return { items: ticked, typed: points ? null : typed };
}

const toggle = (id) => mark(withItem(id, itemOf(id).points));
const remarksOnly = () => standing(current).verdict.items.filter((id) => !itemOf(id)?.points);
const giveNothing = () => mark({ items: remarksOnly(), typed: 0 });

function giveFull() {
  const { full, points } = current.question;
  const items = full.filter((id) => !itemOf(id).removed);
  const addsUp = rounded(sum(items.map((id) => itemOf(id).points))) === points;
  mark({ items: unique([...items, ...remarksOnly()]), typed: addsUp ? null : points });
}

// The last answer that was marked or, in a page that has just been opened, the one above.
function giveSame() {
  const { cards } = current.question;
  const last = lastMarked === current ? markedBefore : lastMarked;
  const model = last?.question === current.question ? last : cards[cards.indexOf(current) - 1];
  if (!model || !standing(model).scores.length) return say("Mark one answer to this question first.");
  const { items, typed, comment } = standing(model).verdict;
  mark({ items, typed, comment });
}

// Returns whether the box holds a score that can be given, or nothing.
function typeScore() {
  const text = $("score").value.trim();
  const typed = text ? numberIn(text) : null;
  const isFine = typed === null || (typed >= 0 && typed <= current.question.points);
  if (isFine) mark({ typed }, { isTyping: true });
  else if (typing && typing === undoable.at(-1)) {
    put(current, current.id, typing.values[0][1]); // so that "25" does not leave its "2" behind
    draw();
  }
  return isFine;
}

function ask() {
  mark({ ask: !standing(current).verdict.ask });
  if (standing(current).verdict.ask) $("private").focus();
}

function useComment(comment) {
  mark({ comment });
  $("comment").blur();
}

function step(by) {
  const cards = $("search").value.trim() ? current.question.cards.filter((card) => card === current || isFound(card)) : CARDS;
  const card = cards[cards.indexOf(current) + by];
  say("");
  if (card) show(card);
}

function next() {
  if (!standing(current).isDone) return say("This answer has no mark yet. Press 0 for no marks, or → to skip it.");
  const place = CARDS.indexOf(current);
  const left = [...CARDS.slice(place), ...CARDS.slice(0, place)].filter((card) => !standing(card).isDone);
  const card = left.find((each) => each.question === current.question && isFound(each)) ?? left[0];
  if (!card) {
    step(1);
    return say(isSaved() ? "Every answer is marked and saved." : "Every answer is marked. Press Save marks, and hand the file in.");
  }
  if (card.question !== current.question) say(`On to the next question: ${card.question.title}`);
  show(card);
}

function turnTo(place) {
  const { cards } = DATA.questions.at(place % DATA.questions.length);
  show(cards.find((card) => !standing(card).isDone) ?? cards[0]);
}

function openEditor(id) {
  editing = id;
  const users = id ? usersOf(id, current.question).length : 0;
  $("item-text").value = id ? itemOf(id).text : "";
  $("item-points").value = id ? itemOf(id).points : "";
  $("remove").hidden = !id;
  $("reach").textContent = id
    ? `A change holds for all who have this item: ${counted(users, "answer")} here, and those of other markers.`
    : "With 0 points it is a comment to use again. With −1 it takes a point off.";
  $("editor").hidden = false;
  enter(id ? "item-points" : "item-text");
}

function closeEditor() {
  document.activeElement.blur();
  $("editor").hidden = true;
}

function finishItem() {
  const text = $("item-text").value.trim();
  const points = numberIn($("item-points").value.trim() || "0");
  const most = current.question.points;
  if (!text) return say("Give the item some words.");
  if (!(Math.abs(points) <= most)) return say(`An item's points must be a number from −${most} to ${most}.`);
  closeEditor();
  if (editing) return change([[editing, { ...itemOf(editing), text, points }]]);
  const id = randomId();
  const item = { question: current.question.id, text, points, order: Date.now(), removed: false };
  change([[id, item], [current.id, verdictWith(withItem(id, points))]]);
}

function removeItem() {
  const users = usersOf(editing, current.question).length;
  if (users) return say(`It is on ${counted(users, "answer")}. Take it off there first, or give it 0 points.`);
  closeEditor();
  change([[editing, { ...itemOf(editing), removed: true }]]);
}
