// The marker's edits, which are kept in the browser as they are made. records/edits.py says when one replaces another.
"use strict";

const $ = (id) => document.getElementById(id);
const DATA = JSON.parse($("data").textContent);
const randomId = () => Array.from(crypto.getRandomValues(new Uint8Array(6)), (n) => (256 + n).toString(16).slice(1)).join("");
const TAB = randomId();
const HOME = `nnkit-mark/${DATA.file.pile}/${DATA.file.marker}/`;

const edits = new Map(); // for each item and card, the versions that none replaces, with the latest last
const unkept = new Set(); // the edits that the browser has refused to keep
let storageWorks = true;

const isItem = (edit) => "question" in edit.value;
const versions = (id) => edits.get(id) ?? [];
const clockText = (edit) => Object.entries(edit.clock).sort().join();
const isSeed = (edit) => clockText(edit) === "";
const hasSeen = (edit, other) => Object.entries(other.clock).every(([tab, count]) => (edit.clock[tab] ?? 0) >= count);

function isEdit(edit) {
  const value = edit?.value;
  if (typeof edit?.on !== "string" || !(edit.clock instanceof Object) || !(value instanceof Object)) return false;
  if (isItem(edit)) return typeof value.text === "string" && Number.isFinite(value.points);
  const hasScore = Number.isFinite(value.out_of) && (value.typed === null || Number.isFinite(value.typed));
  return hasScore && Array.isArray(value.items) && typeof value.comment === "string";
}

// Returns whether the edit is news.
function merge(edit) {
  // A page with one box for both asked for the note in the comment. `edit_from` in records/edits.py does the same.
  if (edit.value.ask && !("note" in edit.value)) Object.assign(edit.value, { note: edit.value.comment, comment: "" });
  if (versions(edit.on).some((other) => hasSeen(other, edit))) return false;
  const kept = versions(edit.on).filter((other) => !hasSeen(edit, other));
  edits.set(edit.on, [...kept, edit].sort((a, b) => a.at - b.at));
  return true;
}

// Each version has a key of its own, so that two tabs never write over each other.
const keyOf = (edit) => `${HOME}edit/${edit.on}/${clockText(edit)}`;

function keep(edit, replaced) {
  unkept.add(edit);
  replaced.forEach((old) => unkept.delete(old));
  try {
    for (const waiting of unkept) {
      localStorage.setItem(keyOf(waiting), JSON.stringify(waiting));
      unkept.delete(waiting);
    }
    replaced.forEach((old) => localStorage.removeItem(keyOf(old)));
    storageWorks = true;
  } catch {
    storageWorks = false;
  }
}

function adopt(edit) {
  const before = versions(edit.on);
  if (!merge(edit)) return false;
  keep(edit, before.filter((old) => !versions(edit.on).includes(old)));
  return true;
}

// A new version, which replaces all that this tab knows. Copies of the edits in `beside` stand next to it.
function write(id, value, beside = []) {
  const clock = {};
  for (const [tab, count] of versions(id).flatMap((edit) => Object.entries(edit.clock))) {
    clock[tab] = Math.max(clock[tab] ?? 0, count);
  }
  const after = (tab) => ({ ...clock, [tab]: (clock[tab] ?? 0) + 1 });
  adopt({ on: id, clock: after(TAB), by: DATA.file.marker, at: Date.now(), value });
  beside.forEach((edit, place) => adopt({ ...edit, clock: after(`${TAB}${place}`) }));
}

function mergeKept(text) {
  try {
    const edit = JSON.parse(text);
    if (isEdit(edit)) merge(edit);
  } catch {
    // One damaged entry must not hide the rest.
  }
}

function readKept() {
  try {
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith(`${HOME}edit/`)) mergeKept(localStorage.getItem(key));
    }
    localStorage.setItem(`${HOME}trial`, " ".repeat(1000));
    localStorage.removeItem(`${HOME}trial`);
  } catch {
    storageWorks = false;
  }
}

// Small notes, such as where the marker was. Nothing is lost with them.
const notes = new Map();

function note(name, text) {
  notes.set(name, text);
  try {
    localStorage.setItem(HOME + name, text);
  } catch {
    // `notes` has it for as long as the tab is open.
  }
}

function noted(name) {
  try {
    return (storageWorks ? localStorage.getItem(HOME + name) : null) ?? notes.get(name);
  } catch {
    return notes.get(name);
  }
}
