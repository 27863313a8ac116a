"""Bring the gradebook into line with what the markers have said. Where they differ, it is left as it is."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

from nnkit.teach.grading.answers import NO_MARK, HandMark, SetAside
from nnkit.teach.grading.books import Books
from nnkit.teach.grading.marks import StudentMark, is_disputed
from nnkit.teach.grading.pile import INSTRUCTOR, Card, Seat
from nnkit.teach.grading.standing import Paper, Repointed
from nnkit.teach.marking import edits
from nnkit.teach.marking.dealing import answers_now
from nnkit.teach.marking.edits import Offer
from nnkit.teach.marking.questions import Question
from nnkit.teach.records.handins import digest_of

Outcome = Literal[
    "entered", "corrected", "withdrawn", "unchanged", "overruled", "disputed", "accepted", "set aside", "gone"
]


@dataclass(frozen=True)
class _Said:
    """All that the markers say of one card."""

    offers: list[Offer]
    is_outdated: bool = False  # was it all said when the question had other points?

    @property
    def score(self) -> float | None:
        """The one on which they agree."""
        scores = {score for offer in self.offers for score in offer.scores}
        is_asked = any(offer.verdict.ask for offer in self.offers)
        return scores.pop() if len(scores) == 1 and not is_asked else None

    @property
    def comment(self) -> str:
        """Markers who agree may have ticked different items. Only the first's are listed, so that they add up."""
        typed = [offer.verdict.comment.strip() for offer in self.offers[1:]]
        return "\n".join(dict.fromkeys(filter(None, [*self.offers[0].remarks, *typed]))) if self.offers else ""

    @property
    def digest(self) -> str:
        """Changes with the scores, and each time that somebody overrules formgrader."""
        scores = sorted({score for offer in self.offers for score in offer.scores})
        asked = any(offer.verdict.ask for offer in self.offers)
        return digest_of([scores, asked, [offer.edit.clock for offer in self.offers if offer.verdict.over]])

    def dispute(self, cell: str, standing: float | None) -> str:
        if askers := [offer.edit.by for offer in self.offers if offer.verdict.ask]:
            return f"{askers[0]} asks you to look at {cell}"
        if any(len(offer.scores) > 1 for offer in self.offers):
            return f"the markers disagree on the points of a rubric item that {cell} was given"
        given = [f"{offer.edit.by} gave {offer.scores[0]:g}" for offer in self.offers]
        stands = [] if standing is None else [f"the gradebook has {standing:g}"]
        return f"the marks for {cell} disagree: {', '.join(given + stands)}"


def _with_comment(held: HandMark, seat: Seat, comment: str) -> HandMark:
    """What somebody typed in formgrader stays, beside the markers' comment."""
    if comment == seat.comment and held.score is not None:
        return held
    typed = (held.comment or "").replace(seat.comment, "", 1).strip()
    seat.comment = comment
    return replace(held, comment="\n".join(dict.fromkeys(filter(None, [comment, typed]))) or None)


def _decide(said: _Said, cell: str, seat: Seat, held: HandMark, standing: float | None) -> tuple[HandMark, Outcome]:
    """`held` is the student's own mark, and `standing` the score that counts, which may be their group's."""
    if standing != seat.score:  # somebody has been in formgrader since the last import, and so has the last word
        seat.score, seat.is_ours, seat.dispute = standing, False, ""
    is_news, seat.offered = said.digest != seat.offered, said.digest
    is_overruled = is_news and any(standing in offer.verdict.over for offer in said.offers)
    may_write = standing is None or seat.is_ours or is_overruled
    if not said.offers:
        seat.dispute = ""
        if not seat.is_ours:
            return held, "unchanged"
        seat.score, seat.is_ours = None, False
        return replace(_with_comment(held, seat, ""), score=None), "withdrawn"
    if said.score is not None and (may_write or said.score == standing):
        mark = replace(_with_comment(held, seat, said.comment), score=said.score)
        seat.score, seat.is_ours, seat.dispute = said.score, may_write, ""
        if mark == held:
            return mark, "unchanged"
        return mark, "entered" if standing is None else "corrected"
    if is_news or seat.dispute or standing is None:
        seat.dispute = said.dispute(cell, standing)
        return held, "disputed"
    return held, "overruled"


def _note_points(paper: Paper, question: Question, said: _Said) -> None:
    """A page may be older than the question's points. The reports then say so, until the answer is marked again."""
    repointed = {cell: was for cell, was in paper.facts.repointed.items() if cell != question.cell}
    if said.score is not None and said.is_outdated:
        repointed[question.cell] = Repointed(said.score, said.offers[0].verdict.out_of)
    paper.facts = replace(paper.facts, repointed=repointed)


def _set_aside(said: _Said, card: Card, seat: Seat, paper: Paper) -> Outcome:
    """The mark waits with the others that were given to an earlier answer, and counts if that answer comes back."""
    same = [each for each in paper.facts.set_aside if (each.cell, each.answer) == (card.cell, card.answer)]
    held = same[-1].mark if same else NO_MARK
    mark, outcome = _decide(said, card.cell, seat, held, held.score)
    others = [each for each in paper.facts.set_aside if each not in same]
    if mark != held:
        aside = [SetAside(card.cell, card.answer, mark)] if mark != NO_MARK else []
        paper.facts = replace(paper.facts, set_aside=others + aside)
    return "set aside" if said.offers and outcome != "unchanged" else outcome


def _enter(books: Books, said: _Said, card: Card, seat: Seat, question: Question, before: StudentMark) -> Outcome:
    paper, answers = answers_now(books, before.student, question.sheet)
    if not paper.id:
        return "gone"
    facts = paper.facts
    if card.is_current(seat, paper, answers.get(card.cell)):
        held = paper.by_hand.get(card.cell, NO_MARK)
        standing, counted = held.score, before.scores.get(card.sheet, {}).get(card.cell)
        if standing is None and counted is not None and paper.auto.get(card.cell) is None:
            standing = counted - (held.extra or 0)
        accepted = "" if is_disputed(before, seat) else seat.dispute
        mark, outcome = _decide(said, card.cell, seat, held, standing)
        if outcome == "disputed" and seat.dispute == accepted:
            outcome = "accepted"
        if mark != held:
            books.gradebook.mark_by_hand(card.sheet, paper, card.cell, mark)
        if outcome in ("entered", "corrected", "unchanged") and said.offers:
            _note_points(paper, question, said)
    else:
        outcome = _set_aside(said, card, seat, paper)
    if paper.facts != facts:
        books.gradebook.store_facts(paper.id, paper.facts)
    return outcome


def _said(card: str, question: Question | None, full: dict[str, list[str]], known: edits.Edits) -> _Said:
    if question is None:
        return _Said(edits.offers(card, known))
    offers = edits.offers(card, known, question.points)
    return _Said(offers, all(edits.is_outdated(each, question.points, full[question.id], known) for each in offers))


def reconcile(
    books: Books, questions: list[Question], full: dict[str, list[str]], before: list[StudentMark]
) -> dict[Outcome, Counter[str]]:
    """Returns how many of each student's answers had each outcome. The caller stores the pile, and commits."""
    asked = {(question.sheet.name, question.cell): question for question in questions}
    marks = {mark.student: mark for mark in before}
    outcomes: dict[Outcome, Counter[str]] = {}
    for name, card in books.pile.cards.items():
        question = asked.get((card.sheet, card.cell))
        said = _said(name, question, full, books.pile.edits)
        card.is_settled |= any(offer.edit.by == INSTRUCTOR for offer in said.offers)
        for seat in card.seats if name in books.pile.edits else []:
            person = books.people.with_id(seat.student)
            mark = marks.get(person.id) if person else None
            outcome = _enter(books, said, card, seat, question, mark) if question and mark else "gone"
            if said.offers or outcome == "withdrawn":
                outcomes.setdefault(outcome, Counter())[person.id if person else seat.student] += 1
    return outcomes
