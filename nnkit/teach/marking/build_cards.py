"""Put each answer that needs a marker on a card, and render the cards."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tqdm import tqdm

from nnkit.runtime.notebooks.cells import read
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.merge import Entry, merge
from nnkit.storage import atomic
from nnkit.teach.grading import find_worksheets, graded_notebook
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.manual_marks import ManualMark
from nnkit.teach.grading.marks import StudentMark
from nnkit.teach.grading.notices import Kind
from nnkit.teach.grading.questions import Question
from nnkit.teach.marking import anonymity, order_answers, render_answer
from nnkit.teach.records.digests import digest_of
from nnkit.teach.records.kinds import Deal, Score

Notebook = tuple[list[Entry], dict[str, str]]  # a student's merged cells, and the files beside them


@dataclass
class Card:
    """An answer as markers see it. `answer` and `experiment` are files, since photographs would fill the memory."""

    question: Question
    words: str
    answer: Path
    experiment: Path
    marks: list[ManualMark] = field(default_factory=list)  # of each student whose answer it is

    @property
    def is_waiting(self) -> bool:
        return any(mark.score is None or mark.is_outdated for mark in self.marks)

    @property
    def is_settled(self) -> bool:
        return all(mark.is_final for mark in self.marks) and not self.is_waiting


@dataclass
class Cards:
    """The cards by their ids, in the order of the pages, and what needed none."""

    by_id: dict[str, Card] = field(default_factory=dict)
    blank: int = 0
    marked_elsewhere: int = 0
    lost: list[str] = field(default_factory=list)  # the students of whose work nothing is left


def _vocabulary(state: AssignmentState) -> set[str]:
    found: set[str] = set()
    for path in (path for paths in state.course.sources.values() for path in paths):
        with suppress(UserError):  # a damaged source of another assignment must not stop this one
            found.update(word for cell in read(path) for word in anonymity.words(cell.source))
    return found


def _read(state: AssignmentState, mark: StudentMark, question: Question) -> Notebook | None:
    """Read a student's own file, which has the outputs that they saw. Where it was not kept, the graded one must do."""
    sheet = question.sheet
    hand_in = state.counted(mark.student).get(sheet.name)
    if hand_in and (
        own := find_worksheets.find(state.store.folder(hand_in), state.assignment).submissions.get(sheet.name)
    ):
        return merge(sheet.cells, own.cells).entries, own.files
    graded = graded_notebook.read(mark.notebooks[sheet.name].graded_path)
    return (merge(sheet.cells, [each.cell for each in graded.cells]).entries, {}) if graded else None


class _Builder:
    def __init__(self, state: AssignmentState) -> None:
        self.state, self.cards = state, Cards()
        self._censor = anonymity.Censor(state.people.by_id.values(), _vocabulary(state))

    def _stored(self, html: str) -> Path:
        path = self.state.course.scratch / digest_of(html)
        atomic.write(path, html, durable=False)
        return path

    def _render(self, student: str, question: Question, notebook: Notebook) -> Card:
        members = [student, *self.state.group_mates(student, self.state.hand_ins(student))]
        scrub = partial(self._censor.without_names, authors=[self.state.people.by_id[each] for each in members])
        shown = render_answer.shown(question, *notebook, scrub)
        return Card(question, shown.words, self._stored(shown.answer), self._stored(shown.experiment))

    def _deal(self, by_hand: ManualMark, card: Card) -> str:
        """Put an answer on a card. Every copy of the course gives it the same id, unless its score has been cleared."""
        about, cleared = by_hand.answer.fields, [each.id for each in by_hand.own(Score) if each.value is None]
        content = [card.question.id, about["answer"], card.answer.name, card.experiment.name, cleared]
        return self.state.records.add(Deal(**about, card=digest_of([self.state.seed, content])[:16])).card

    def _needs_card(self, mark: StudentMark, question: Question) -> bool:
        notebook, cell = mark.notebooks[question.sheet.name], question.cell
        by_hand = notebook.by_hand[cell]
        has_changed = any(each.kind is Kind.ANSWER_CHANGED for each in by_hand.notices)
        if (
            notebook.scores[cell] is None
            or has_changed
            or by_hand.markers
            or by_hand.is_outdated
            or by_hand.is_disputed
        ):
            return True
        self.cards.blank += by_hand.score is None
        self.cards.marked_elsewhere += by_hand.score is not None
        return False

    def add(self, mark: StudentMark, questions: list[Question]) -> None:
        """Find or make the cards for a student's answers."""
        notebooks: dict[str, Notebook | None] = {}
        for question in (question for question in questions if self._needs_card(mark, question)):
            sheet, by_hand = question.sheet.name, mark.notebooks[question.sheet.name].by_hand[question.cell]
            dealt = sorted(
                (deal.card for deal in by_hand.own(Deal)), key=lambda name: name not in self.state.manual.edits
            )
            name = dealt[0] if dealt else ""
            if name not in self.cards.by_id:
                notebook = notebooks[sheet] = notebooks.get(sheet) or _read(self.state, mark, question)
                if notebook is None:
                    self.cards.lost.append(mark.student)
                    continue
                card = self._render(mark.student, question, notebook)
                name = name or self._deal(by_hand, card)
                self.cards.by_id.setdefault(name, card)
            self.cards.by_id[name].marks.append(by_hand)


def build(state: AssignmentState, questions: list[Question], marks: list[StudentMark]) -> Cards:
    """Make these students' cards, one question after another, with like answers together."""
    builder = _Builder(state)
    for mark in tqdm(marks, unit="student", desc=state.name, disable=None, delay=2, leave=False):
        if mark.notebooks and mark.status != "excused":
            builder.add(mark, questions)
    state.refresh()
    cards, in_order = builder.cards, dict[str, Card]()
    for card in cards.by_id.values():  # a new answer may have joined a card that is marked already
        card.marks = [state.manual.of(each.answer) for each in card.marks]
    for question in questions:
        texts = {name: card.words for name, card in cards.by_id.items() if card.question is question}
        in_order |= {name: cards.by_id[name] for name in order_answers.in_order(texts)}
    cards.by_id = in_order
    return cards
