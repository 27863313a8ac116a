"""Put each answer that needs a marker on a card, and draw the cards."""

import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from nnkit.runtime.notebooks.cells import read
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.merge import Entry, merge
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.grading import autograded, submissions
from nnkit.teach.grading.answers import NO_MARK
from nnkit.teach.grading.books import Books
from nnkit.teach.grading.entering import marked_answers
from nnkit.teach.grading.marks import StudentMark, is_disputed
from nnkit.teach.grading.pile import Card, Seat
from nnkit.teach.grading.standing import Paper
from nnkit.teach.marking import anonymity, work
from nnkit.teach.marking.questions import Question
from nnkit.teach.records.handins import digest_of


@dataclass
class Face:
    """A card as it is drawn. `answer` and `experiment` are files of HTML, since photographs would fill the memory."""

    question: Question
    words: str
    answer: Path
    experiment: Path
    students: int = 0
    is_waiting: bool = False  # does one of them still need a mark?
    too_high: set[float] = field(default_factory=set)  # scores from formgrader that are above the question's points
    disputed: list[Seat] = field(default_factory=list)


def answers_now(books: Books, student: str, sheet: Worksheet) -> tuple[Paper, dict[str, str]]:
    """A student's marks for a worksheet, and the digest of each answer that they are for."""
    standing = books.standings.get(student)
    paper = standing.papers.get(sheet.name, Paper("")) if standing else Paper("")
    graded = None if paper.facts.work or not paper.id else autograded.read(books.graded_path(student, sheet))
    return paper, marked_answers(paper, graded, sheet)


def _vocabulary(books: Books) -> set[str]:
    found: set[str] = set()
    for path in (path for paths in books.assignment.sources.values() for path in paths):
        with suppress(UserError):  # a damaged source of another assignment must not stop this one
            found.update(word for cell in read(path) for word in anonymity.words(cell.source))
    return found


class Dealer:
    """Goes through the students one at a time. `faces` has the cards that belong on a page, by their ids."""

    def __init__(self, books: Books, questions: list[Question]) -> None:
        self.books, self.questions = books, questions
        self.faces: dict[str, Face] = {}
        self.blank = self.marked_elsewhere = 0  # answers that need no card
        self.lost: list[str] = []  # the students whose notebook is gone
        self._censor = anonymity.Censor(books.people.by_id.values(), _vocabulary(books))
        self._notebook: dict[str, tuple[list[Entry], dict[str, str]] | None] = {}  # of the student at hand
        self._new: dict[str, str] = {}  # the ids of this run's new cards, by a digest of what is on them

    def _read(self, student: str, sheet: Worksheet) -> tuple[list[Entry], dict[str, str]] | None:
        """The student's own file has the outputs that they saw. Where it was not kept, the graded one must do."""
        assignment = self.books.assignment
        if not self.books.standings[student].is_inherited:
            own = submissions.find(assignment.folder("submitted", student), assignment).submissions.get(sheet.name)
            if own:
                return merge(sheet.cells, own.cells).entries, own.files
        graded = autograded.read(self.books.graded_path(student, sheet))
        return (merge(sheet.cells, [each.cell for each in graded.cells]).entries, {}) if graded else None

    def _kept(self, html: str) -> Path:
        path = self.books.store.scratch / digest_of(html)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(html, encoding="utf-8")
        return path

    def _draw(self, student: str, question: Question) -> Face | None:
        sheet, people = question.sheet, self.books.people
        if sheet.name not in self._notebook:
            self._notebook[sheet.name] = self._read(student, sheet)
        if (notebook := self._notebook[sheet.name]) is None:
            return None
        group = [member for hand_in in self.books.hand_ins(student) for member in hand_in.group]
        members = sorted({student, *group, *self.books.groups.get(student, [])})
        scrub = partial(self._censor.without_names, authors=list(filter(None, map(people.with_id, members))))
        shown = work.shown(question, *notebook, scrub)
        return Face(question, shown.words, self._kept(shown.answer), self._kept(shown.experiment))

    def _place(self, student: str, question: Question, paper: Paper, answer: str) -> tuple[str, Seat] | None:
        """The card that has this answer of theirs already, and their seat on it."""
        for name, seat in self.books.pile.seats_of(self.books.people.by_id[student]):
            card = self.books.pile.cards[name]
            if (card.sheet, card.cell) == (question.sheet.name, question.cell) and card.is_current(seat, paper, answer):
                return name, seat
        return None

    def _seat(self, student: str, face: Face, paper: Paper, answer: str) -> tuple[str, Seat]:
        """A card of an earlier run takes nobody new, since its marker may have finished."""
        question, seat = face.question, Seat(student, paper.facts.work)
        content = digest_of([question.id, answer, face.answer.name, face.experiment.name])
        name = self._new.setdefault(content, secrets.token_hex(8))
        self.books.pile.cards.setdefault(name, Card(question.sheet.name, question.cell, answer)).seats.append(seat)
        return name, seat

    def _deal(self, mark: StudentMark, question: Question, paper: Paper, answer: str) -> None:
        pile, student, cell = self.books.pile, mark.student, question.cell
        place = self._place(student, question, paper, answer)
        by_hand = paper.by_hand.get(cell, NO_MARK).score
        is_too_high = by_hand is not None and by_hand > question.points
        has_changed = by_hand is None and any(each.cell == cell for each in paper.facts.set_aside)
        is_unmarked = mark.scores[question.sheet.name][cell] is None or (has_changed and paper.auto.get(cell) == 0)
        if not (is_unmarked or is_too_high or (place and place[0] in pile.edits)):
            is_blank = by_hand is None and paper.auto.get(cell) is not None
            self.blank += is_blank
            self.marked_elsewhere += not is_blank
            return
        face = (place and self.faces.get(place[0])) or self._draw(student, question)
        if face is None:
            self.lost.append(student)
            return
        name, seat = place or self._seat(student, face, paper, answer)
        face = self.faces.setdefault(name, face)
        face.students += 1
        face.is_waiting |= is_unmarked or is_too_high
        if by_hand is not None and is_too_high and not (seat.is_ours and by_hand == seat.score):
            face.too_high.add(by_hand)
        if is_disputed(mark, seat):
            face.disputed.append(seat)

    def deal(self, mark: StudentMark) -> None:
        """Find or make the cards for a graded student's answers."""
        self._notebook = {}
        for question in self.questions:
            paper, answers = answers_now(self.books, mark.student, question.sheet)
            if paper.id:
                self._deal(mark, question, paper, answers.get(question.cell, ""))
