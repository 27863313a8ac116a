// What the edits add up to. records/edits.py works out the same scores when the file is imported.

const rounded = (number) => Math.round(number * 1e4) / 1e4;
const unique = (values) => [...new Set(values)];
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const itemOf = (id) => versions(id).at(-1)?.value;
const pointsOf = (id) => unique(versions(id).map((edit) => edit.value.points));
const blank = (question) => ({ items: [], typed: null, comment: "", out_of: question.points, ask: false, note: "" });

// None if there is no mark, and two if it rests on an item whose points are in dispute.
function scoresOf(verdict, question) {
  let totals = [];
  if (verdict.typed !== null) totals = [verdict.typed];
  else if (verdict.items.length) {
    totals = [Math.min, Math.max].map((end) => sum(verdict.items.filter(itemOf).map((id) => end(...pointsOf(id)))));
  }
  const most = Math.max(verdict.out_of, question.points);
  return unique(totals.map((total) => rounded(Math.min(Math.max(total, 0), most))));
}

const fullTotal = (question) => rounded(sum(question.full.map((id) => itemOf(id).points)));

// After a change of the question's points, a 0 still holds. So do the guide's items, once they add up again.
function isOutdated(verdict, question) {
  if (verdict.out_of === question.points || !scoresOf(verdict, question).some(Boolean)) return false;
  const isByGuide = verdict.typed === null && verdict.items.every((id) => question.full.includes(id) || !itemOf(id)?.points);
  return !isByGuide || fullTotal(question) !== question.points;
}

const isOffer = (verdict) => verdict.typed !== null || verdict.items.length > 0 || verdict.ask;

// How a card stands. If its `offers` differ, none of them is shown as its verdict: somebody must choose.
function standing(card, known = versions(card.id)) {
  const all = known.filter((edit) => !card.spent.some((spent) => clockText(spent) === clockText(edit)));
  const offers = all.filter((edit) => isOffer(edit.value));
  const differ = unique(offers.map((edit) => scoresOf(edit.value, card.question).join())).length > 1;
  const isAsked = offers.some((edit) => edit.value.ask);
  const unanswered = offers.some((edit) => edit.by === DATA.file.marker) ? [] : card.elsewhere;
  const isOpen = differ || (DATA.settling && (isAsked || unanswered.length > 0));
  const draft = all.findLast((edit) => !isOffer(edit.value));
  const verdict = (isOpen ? draft : (offers.at(-1) ?? draft))?.value ?? blank(card.question);
  const scores = card.settled === null ? scoresOf(verdict, card.question) : [card.settled];
  const isStale = card.settled === null && isOutdated(verdict, card.question);
  const isDone = verdict.ask || (scores.length === 1 && !isStale);
  return { verdict, scores, offers: isOpen ? offers : [], unanswered, isStale, isDone };
}

const usersOf = (id, question) => question.cards.filter((card) => standing(card).verdict.items.includes(id));

// The ids of a question's items, in the order of their keys. A removed one stays for as long as an answer has it.
function rubric(question) {
  const ids = [...edits.keys()].filter((id) => itemOf(id).question === question.id);
  const offered = ids.filter((id) => !itemOf(id).removed || usersOf(id, question).length);
  return offered.sort((a, b) => itemOf(a).order - itemOf(b).order);
}

// The question's comments that have `typed` in them, with the commonest first.
function earlierComments(question, typed) {
  const counts = new Map();
  for (const card of question.cards) {
    const comment = standing(card).verdict.comment.trim();
    if (comment && comment !== typed.trim() && comment.toLowerCase().includes(typed.trim().toLowerCase())) {
      counts.set(comment, (counts.get(comment) ?? 0) + 1);
    }
  }
  return [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
}

// A number as people type it, or NaN.
function numberIn(text) {
  const plain = text.trim().replace(",", ".").replace(/^[−–]/, "-");
  return /^[-+]?(\d{1,6}\.?\d*|\.\d+)$/.test(plain) ? rounded(Number(plain)) : NaN;
}
