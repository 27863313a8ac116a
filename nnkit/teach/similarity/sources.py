"""Collect the texts that a student's words may have come from: what the course gave them, and the solutions."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from nnkit.checks import catalogue
from nnkit.checks.exercise import Exercise
from nnkit.runtime.notebooks.cells import Cell, cell_from, read
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.releases import editions
from nnkit.runtime.notebooks.shipped import BUILT, find_notebooks, notebooks
from nnkit.teach.course import materials
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.similarity.answers import with_line_feeds

LONGEST_FILE = 200_000  # bytes; a longer file beside a worksheet is data


@dataclass(frozen=True)
class Solution:
    """One text that answers a question. If it is not `is_public`, it is the instructor's own."""

    question: str
    text: str
    is_code: bool
    is_public: bool


class Sources:
    """The given texts and the solutions of one worksheet. Each is read when it is first needed."""

    def __init__(self, assignment: Assignment, worksheet: Worksheet) -> None:
        self.assignment, self.worksheet = assignment, worksheet
        self.questions = [cell.grade_id for cell in worksheet.cells if cell.answer]
        ours = (question for question in self.questions if question not in assignment.private)
        self._chapters = {chapter for chapter in map(catalogue.chapter_of, ours) if chapter}

    @cached_property
    def solutions(self) -> list[Solution]:
        """List nnkit's solutions with their reasoning, and then the course's own where they differ."""
        found = []
        for path in (path for path in notebooks("solutions") if path.parent.name in self._chapters):
            for cell in (cell for cell in read(path) if cell.answer and cell.grade_id in self.questions):
                found.append(Solution(cell.grade_id, cell.source, cell.code, is_public=True))
                if exercise := catalogue.find(cell.grade_id):
                    found.append(Solution(cell.grade_id, exercise.reasoning, is_code=False, is_public=True))
        public = {solution.text for solution in found}
        for cell in map(cell_from, self.worksheet.source["cells"]):
            if cell.answer and cell.source not in public:
                found.append(Solution(cell.grade_id, with_line_feeds(cell.source), cell.code, is_public=False))
        return found

    def hints(self, question: str) -> list[Cell]:
        """List the hints that a student can ask for, and those that a failed check gives."""
        declared = self.assignment.private.get(question) or catalogue.declaration(question)
        texts = list(declared.hints) if declared else []
        if isinstance(declared, Exercise):
            texts += [mistake.hint for mistake in declared.mistakes]
        return [Cell(text, code=False) for text in texts]

    def task(self, question: str) -> list[Cell]:
        """List what students are told for one question: the cells since the last answer, and its stub."""
        cells: list[Cell] = []
        for cell in self.worksheet.cells:
            cells.append(cell)
            if cell.answer and cell.grade_id == question:
                break
            if cell.answer:
                cells = []
        return cells

    @cached_property
    def _lectures(self) -> dict[bool, list[Cell]]:
        """Read the lectures' cells: under True those that go with this worksheet, and under False the others."""
        found: dict[bool, list[Cell]] = {True: [], False: []}
        for folder in (BUILT, self.assignment.root):
            for path in find_notebooks(folder / "lectures"):
                with suppress(UserError):  # a damaged lecture must not stop the grading
                    found[path.stem in (*self._chapters, self.assignment.name)] += read(path)
        return found

    @cached_property
    def given_with_assignment(self) -> list[Cell]:
        """List the blank worksheets, their hints and lectures, and the files handed out beside them."""
        cells = [cell for worksheet in self.assignment.worksheets for cell in worksheet.cells] + self._lectures[True]
        cells += [cell for question in self.questions for cell in self.hints(question)]
        for name, content in materials.for_students(self.assignment).sent.items():
            if re.search(r"\.(py|md|txt)$", name) and len(content) <= LONGEST_FILE:
                cells.append(Cell(content.decode(errors="replace"), code=name.endswith(".py")))
        return cells

    @property
    def given(self) -> list[Cell]:
        """List all that is given with the assignment, and all the other lectures."""
        return self.given_with_assignment + self._lectures[False]

    @cached_property
    def given_lines(self) -> set[str]:
        """Fingerprint the lines of every release of the worksheet, since a student may have an older one."""
        return {
            line
            for edition in editions(self.worksheet.cells)
            for cell in edition.lines.values()
            for line in cell.split()
        }
