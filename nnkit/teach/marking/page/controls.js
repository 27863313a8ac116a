// The keys and the buttons, and the start.

const fold = (id) => () => ($(id).open = !$(id).open);
const turn = (by) => () => turnTo(DATA.questions.indexOf(current.question) + by);
const BUTTONS = {
  next,
  save,
  full: giveFull,
  zero: giveNothing,
  same: giveSame,
  add: () => openEditor(null),
  back: () => step(-1),
  forward: () => step(1),
  undo: () => retrace(undoable, redoable),
  redo: () => retrace(redoable, undoable),
  clear: () => mark(blank(current.question)),
  ask,
  turn: turn(1),
  load: () => $("chooser").click(),
  remove: removeItem,
  cancel: closeEditor,
};
const KEYS = new Map([
  ...Object.entries({ enter: next, f: giveFull, 0: giveNothing, s: giveSame, n: BUTTONS.add, x: BUTTONS.clear }),
  ...Object.entries({ arrowleft: BUTTONS.back, arrowright: BUTTONS.forward, u: BUTTONS.undo, r: BUTTONS.redo }),
  ...Object.entries({ "?": BUTTONS.ask, "]": turn(1), "[": turn(-1), q: fold("wording"), g: fold("guidance") }),
  ...Object.entries({ t: () => enter("score"), c: () => $("comment").focus(), "/": () => enter("search") }),
]);

function leaveScore() {
  const typed = numberIn($("score").value.trim() || "0");
  if (!(typed >= 0 && typed <= current.question.points)) {
    $("score").select();
    return say(`A score must be a number from 0 to ${current.question.points}.`);
  }
  $("score").blur();
  next();
}

// What a key does in a box that takes text, if anything but type.
function actionInBox(box, key, event) {
  if (key === "escape") return box.form === $("editor") ? closeEditor : () => box.blur();
  if (box === $("score") && key === "enter") return leaveScore;
  if (box.matches("textarea") && key === "enter" && !event.shiftKey) return () => box.blur();
  if (box === $("comment") && key === "tab" && !event.shiftKey && $("earlier").firstChild) {
    return () => $("earlier").firstChild.click();
  }
  if (box === $("search") && key === "enter") {
    return () => {
      box.blur();
      show(current.question.cards.find(isFound) ?? current);
    };
  }
}

function actionFor(event) {
  const key = event.key.toLowerCase();
  const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (isCommand && key === "s") return save;
  if ($("zoom").open || event.isComposing) return;
  if (event.target.matches("input, textarea, select")) return actionInBox(event.target, key, event);
  if (isCommand && key === "z") return event.shiftKey ? BUTTONS.redo : BUTTONS.undo;
  if (isCommand || (event.altKey && /^\w+$/.test(key))) return; // those are the browser's
  if (key === "enter" && event.target.matches("button, summary")) return;
  const item = key.length === 1 && rubric(current.question)[ITEM_KEYS.indexOf(key)];
  return item ? () => toggle(item) : KEYS.get(key);
}

function onKey(event) {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) action();
}

function enlarge(picture) {
  const large = Object.assign($("zoom").querySelector("img"), { src: picture.src, className: "" });
  let quarters = 0;
  large.style.rotate = "";
  $("rotate").onclick = () => {
    large.style.rotate = `${90 * ++quarters}deg`;
    large.className = quarters % 2 ? "sideways" : "";
  };
  $("zoom").showModal();
}

function listenToBoxes() {
  $("score").oninput = typeScore;
  $("score").onblur = () => {
    typing = null;
    const { scores } = standing(current);
    $("score").value = scores.length === 1 ? scores[0] : "";
  };
  $("comment").oninput = () => {
    const { verdict, offers } = standing(current);
    const comment = $("comment").value;
    if (offers.length) return say("Choose the mark first."), drawMark();
    change([[current.id, { ...verdict, comment }]], { isTyping: true });
  };
  $("private").oninput = () => change([[current.id, { ...standing(current).verdict, note: $("private").value }]], { isTyping: true });
  $("private").onblur = () => (typing = null);
  $("comment").onfocus = drawComments;
  $("comment").onblur = () => {
    typing = null;
    drawComments();
  };
  $("search").oninput = drawProgress;
  $("chooser").onchange = () => loadAll([...$("chooser").files]);
  $("questions").onchange = () => {
    $("questions").blur();
    turnTo($("questions").selectedIndex);
  };
  $("editor").onsubmit = (event) => {
    event.preventDefault();
    finishItem();
  };
}

function listenToWindow() {
  addEventListener("keydown", onKey);
  // A click leaves the keys with the page, so that Enter moves on and does not press the same button again.
  addEventListener("mousedown", (event) => event.target.closest("button, summary") && event.preventDefault());
  addEventListener("click", (event) => {
    const isElsewhere = event.detail && event.target.closest("button, summary") && !event.target.closest("#editor");
    if (isElsewhere) document.activeElement.blur();
    if (event.target.matches("article img")) enlarge(event.target);
  }, true);
  addEventListener("storage", (event) => {
    if (!event.key?.startsWith(HOME) || !event.newValue) return;
    if (event.key.startsWith(`${HOME}edit/`)) mergeKept(event.newValue);
    draw();
  });
  addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    loadAll([...event.dataTransfer.files]);
  });
  addEventListener("beforeunload", (event) => !storageWorks && !isSaved() && event.preventDefault());
}

function start() {
  DATA.edits.forEach(merge);
  imported = fingerprint();
  readKept();
  $("save").onclick = save;
  if (!CARDS.length) {
    document.querySelectorAll("footer, progress, #load").forEach((element) => (element.hidden = true));
    $("save").hidden = isSaved(); // there may be work on answers that have gone to another marker
    return say("There is nothing for you to mark.");
  }
  for (const [id, action] of Object.entries(BUTTONS)) $(id).onclick = () => action();
  $("questions").append(...DATA.questions.map(() => new Option()));
  $("turn").hidden = DATA.questions.length === 1;
  $("ask").hidden = DATA.settling;
  listenToBoxes();
  listenToWindow();
  $("desk").hidden = false;
  const waiting = CARDS.filter((card) => !standing(card).isDone);
  const left = CARDS.find((card) => card.id === noted("place"));
  show((waiting.length && !waiting.includes(left) ? waiting[0] : left) ?? CARDS[0]);
  say("");
}

start();
