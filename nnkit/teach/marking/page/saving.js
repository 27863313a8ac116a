// The file that carries the work to the instructor, or to another computer. marks_file.py reads it.

const MOST_BYTES = 20 * 2 ** 20;
const everything = () => [...edits.values()].flat();
const hashes = new WeakMap();

// A number that changes with any edit, and does not depend on their order.
function fingerprint() {
  const mix = (total, letter) => Math.imul(total ^ letter.charCodeAt(0), 16777619) >>> 0; // the FNV-1a hash
  const hash = (edit) => (isSeed(edit) ? 0 : [...(clockText(edit) + edit.on)].reduce(mix, 2166136261));
  for (const edit of everything()) if (!hashes.has(edit)) hashes.set(edit, hash(edit));
  return `${sum(everything().map((edit) => hashes.get(edit)))}`;
}

let imported = ""; // the fingerprint of what the page came with
const isSaved = () => [imported, noted("saved")].includes(fingerprint());

function save() {
  const inAscii = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`; // which no mail program spoils
  const text = JSON.stringify({ ...DATA.file, edits: everything() }, null, 1).replace(/[\u007f-\uffff]/g, inAscii);
  const name = `${DATA.file.assignment}-${DATA.settling ? "settled" : DATA.file.marker.replace(" ", "-")}.json`;
  make("a", { href: URL.createObjectURL(new Blob([text], { type: "application/json" })), download: name }).click();
  note("saved", fingerprint());
  if (current) draw();
  const left = CARDS.filter((card) => !standing(card).isDone).length;
  const rest = left ? `It lacks ${counted(left, "answer")}, still to be marked.` : "Hand it in to be imported.";
  say(`${name} is in your downloads. ${rest}`);
}

// Loading adds to the work here, and never takes the place of a later change. Returns what to tell the marker.
async function load(file) {
  let saved = null;
  try {
    if (file.size <= MOST_BYTES) saved = JSON.parse(await file.text());
  } catch {
    // It is refused below.
  }
  if (saved?.format !== DATA.file.format) return `${file.name} is cut short, or was not saved by a marking page.`;
  if (saved.pile !== DATA.file.pile) return `${file.name} is for another assignment or another course.`;
  if (saved.version !== DATA.file.version) return `${file.name} is from another version of nnkit.`;
  if (!Array.isArray(saved.edits) || !saved.edits.every(isEdit)) return `${file.name} is damaged.`;
  const isOwn = saved.marker === DATA.file.marker;
  const news = saved.edits.filter((edit) => !isSeed(edit) && (isOwn || isItem(edit))).filter(adopt);
  const items = counted(news.filter(isItem).length, "rubric item");
  if (!isOwn) return `Took ${items} from ${saved.marker}. Their marks stay theirs.`;
  if (!news.length) return `${file.name} has nothing that is not here already.`;
  return `Took ${counted(news.filter((edit) => !isItem(edit)).length, "mark")} and ${items} from ${file.name}.`;
}

async function loadAll(files) {
  const said = [];
  for (const file of files) said.push(await load(file));
  $("chooser").value = "";
  draw();
  say(said.join(" "));
}
