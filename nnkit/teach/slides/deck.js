// Show one slide at a time. Its number is kept in the address, so that a reload or a link comes back to it.
const MOVES = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1, Backspace: -1, Home: -Infinity, End: Infinity };
let number = 1;

function show(wanted) {
  number = Math.max(1, Math.min(wanted, deck.children.length));
  deck.querySelector(".current").classList.remove("current");
  deck.children[number - 1].classList.add("current");
  location.replace(`#${number}`);
}

function showFromAddress() {
  show(parseInt(location.hash.slice(1)) || 1);
}

function fitToWindow() {
  deck.style.transform = `scale(${Math.min(innerWidth / 1280, innerHeight / 720)})`;
}

function onKey(event) {
  if (!(event.key in MOVES) || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  document.activeElement.blur(); // or the space bar would also press what was last clicked
  show(number + (event.key === " " && event.shiftKey ? -1 : MOVES[event.key]));
}

addEventListener("load", () => {
  layOut();
  deck.querySelectorAll(".slide > footer").forEach((footer, i) => (footer.textContent = `${i + 1} / ${deck.children.length}`));
  fitToWindow();
  showFromAddress();
  addEventListener("resize", fitToWindow);
  addEventListener("hashchange", showFromAddress);
  addEventListener("keydown", onKey);
  document.getElementById("back").onclick = () => show(number - 1);
  document.getElementById("forward").onclick = () => show(number + 1);
});
