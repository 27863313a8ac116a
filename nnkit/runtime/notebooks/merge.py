"""Take a student's answers and added cells into the course's own notebook.

Whatever was done to the tests, the locked cells and the text, the course's versions are the ones that count. What the
student typed into one of those gets a cell of its own, just below it.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from nnkit.runtime.notebooks.cells import Cell
from nnkit.runtime.notebooks.matching import places
from nnkit.runtime.notebooks.merged_cells import parted
from nnkit.runtime.notebooks.releases import with_given_lines
from nnkit.runtime.notebooks.split_cells import rejoined
from nnkit.runtime.notebooks.typed_lines import is_blank, typed_part
from nnkit.runtime.notebooks.written_answers import is_prose, joined
from nnkit.runtime.notes import Advice, Note, NoteCode, advice_on

TOP = -1  # stands for the place above the course's first cell


@dataclass(frozen=True)
class Entry:
    """A cell of the merged notebook.

    - `place`: its index in the course's, or None if the student added it.
    - `edited`: it is one of the course's cells, and the student has changed it.
    - `from_locked`: it holds what the student typed into a locked cell, which stock nbgrader would throw away.
    """

    cell: Cell
    place: int | None = None
    edited: bool = False
    from_locked: bool = False

    @property
    def is_students(self) -> bool:
        """Did the student write it, or part of it?"""
        return self.place is None or self.edited or self.cell.answer


@dataclass(frozen=True)
class Merged:
    """The merged notebook's cells, and what was unusual in the student's.

    `absent` has the grade_id of each answer that the student's notebook does not hold in any form, not even blank.
    JupyterLab does not let an answer be deleted, so their worksheet is probably older than the course's.
    """

    entries: list[Entry]
    notes: list[Note]
    absent: list[str] = field(default_factory=list)

    @property
    def advice(self) -> list[Advice]:
        """The notes, as the student is told them."""
        return advice_on(self.notes)


def answer_names(cells: list[Cell]) -> set[str]:
    """What a notebook's answers are called: their ids, and the functions that they define."""
    return {name for cell in cells if cell.answer for name in (cell.grade_id, *cell.defines)}


def likeness(submitted: list[Cell], names: set[str]) -> int:
    """How many of a worksheet's `answer_names` a notebook has, with or without its metadata."""
    present = {name for cell in submitted for name in (cell.grade_id, cell.id, *cell.defines)}
    return len(names & present)


def merge(course: list[Cell], submitted: list[Cell]) -> Merged:
    """The course's cells in the course's order, with the student's work in and between them, ready to be marked."""
    merger = _Merger(course, submitted, renew=False)
    for place, model in enumerate(course):
        if model.answer and (model.graded or not model.code):
            merger.gather_answer(place)
    return merger.merged()


def renewed(course: list[Cell], submitted: list[Cell]) -> Merged:
    """Merge for the student to go on with: experiments and blank answers are new, and their own cells stay put."""
    return _Merger(course, submitted, renew=True).merged()


class _Merger:
    """A student's cells, sorted one by one into their versions of the course's cells and cells of their own."""

    def __init__(self, course: list[Cell], submitted: list[Cell], *, renew: bool) -> None:
        self.course = course
        self.renew = renew
        self.versions: dict[int, Entry] = {}
        self.added: dict[int, list[Entry]] = defaultdict(list)  # by the course's cell that they follow
        self.notes: list[Note] = []
        self.last_place = TOP

        submitted, split = rejoined(course, submitted)
        submitted, freed = parted(course, submitted)
        self.notes += [Note(NoteCode.ANSWER_SPLIT, {"cell": name}) for name in split]
        self.notes += [Note(NoteCode.ANSWER_MERGED, {"cell": name}) for name in freed]
        found = places(course, submitted)
        cells = with_given_lines(course, submitted)
        self.originals = {cell.given for cell, place in zip(cells, found) if place is not None}
        for cell, place in zip(cells, found):
            if place is None:
                self._take_stray(cell)
            elif self.course[place].answer:
                self._take_answer(cell, place)
            else:
                self._take_given(cell, place)

    def merged(self) -> Merged:
        entries = list(self.added[TOP])
        for place, model in enumerate(self.course):
            entries.append(self.versions.get(place, Entry(model, place)))
            entries += self.added[place]
        answers = {place: model for place, model in enumerate(self.course) if model.answer}
        absent = [model.grade_id for place, model in answers.items() if place not in self.versions]
        return Merged(entries, list(dict.fromkeys(self.notes)), absent)

    def _add(self, cell: Cell) -> None:
        """Add a cell of the student's own. Its metadata is dropped, so nobody can bring a graded cell of their own."""
        if cell.source.strip():
            own = Cell(cell.source, cell.code, outputs=cell.outputs, attachments=cell.attachments, raw=cell.raw)
            self.added[self.last_place].append(Entry(own))

    def _add_typed_part(self, cell: Cell, model: Cell | None, *, locked: bool) -> None:
        part = typed_part(cell, model)
        if part is None:
            return
        entry = Entry(part, from_locked=locked)
        if entry not in self.added[self.last_place]:
            self.added[self.last_place].append(entry)

    def _take_stray(self, cell: Cell) -> None:
        """Take a cell that the course lacks: the student's own, their copy of some code, or another release's."""
        is_copy = cell.code and cell.given in self.originals
        if not cell.given or is_copy:
            self._add(cell)
        elif cell.answer:
            if typed_part(cell, None):
                self._add(cell)
        else:
            self._add_typed_part(cell, None, locked=bool(cell.grade_id))

    def _take_given(self, cell: Cell, place: int) -> None:
        """Take the student's version of a text, an experiment, a test or another locked cell."""
        model = self.course[place]
        is_experiment = model.editable and cell.code
        if is_experiment and place in self.versions:
            self._add(cell)
            return
        self.last_place = place
        if is_experiment and not self.renew:
            theirs = replace(model, source=cell.source, outputs=cell.outputs)
            self.versions[place] = Entry(theirs, place, edited=typed_part(cell, model) is not None)
            return
        self._add_typed_part(cell, model, locked=bool(model.grade_id))
        if model.grade_id and model.code and not model.is_check and typed_part(cell, model):
            self.notes.append(Note(NoteCode.TYPED_INTO_LOCKED_CELL, {"cell": model.grade_id}))

    def _take_answer(self, cell: Cell, place: int) -> None:
        model = self.course[place]
        blank = is_blank(cell, model)
        theirs = replace(model, source=cell.source, outputs=cell.outputs, attachments=cell.attachments)
        if blank and (self.renew or model.graded or not model.code):
            theirs = model
        earlier = self.versions.get(place)
        if earlier is None or (not earlier.edited and (self.renew or not model.code)):
            self.last_place = place
            self.versions[place] = Entry(theirs, place, edited=not blank)
        elif not blank:
            self._take_repeat(earlier.cell, theirs, place)

    def _take_repeat(self, first: Cell, second: Cell, place: int) -> None:
        """Take a second cell with an answer's id. Both copies of code are kept, and both of a text are shown."""
        model = self.course[place]
        self.notes.append(Note(NoteCode.ANSWERED_TWICE, {"cell": model.grade_id}))
        if not model.code:
            self.versions[place] = Entry(joined(model, [first, second]), place, edited=True)
        elif not (self.renew and first.source == second.source):
            self._add(second)

    def gather_answer(self, place: int) -> None:
        """Bring into an answer that is marked by hand what was written for it in other cells.

        Text below an answer continues it. If the answer's own cell is blank, words above it or in code count too.
        """
        model = self.course[place]
        own = self.versions.get(place, Entry(model, place))
        if own.edited:
            below = [] if model.code else self._pull(place, lambda cell: not cell.code)
            if below:
                self.versions[place] = Entry(joined(model, [own.cell, *below]), place, edited=True)
            return
        belongs = (lambda cell: cell.code) if model.code else is_prose
        follows_an_answer = place > 0 and self.course[place - 1].answer
        pieces = [] if follows_an_answer else self._pull(place - 1, belongs)
        pieces += self._pull(place, belongs)
        if pieces:
            self.versions[place] = Entry(joined(model, pieces), place, edited=True)
            self.notes.append(Note(NoteCode.ANSWERED_BESIDE_CELL, {"cell": model.grade_id}))

    def _pull(self, place: int, belongs: Callable[[Cell], bool]) -> list[Cell]:
        """Take some of the cells out of those that the student added below the course's cell at `place`."""
        pulled, left = [], []
        for entry in self.added[place]:
            if belongs(entry.cell):
                pulled.append(entry.cell)
            else:
                left.append(entry)
        self.added[place] = left
        return pulled
