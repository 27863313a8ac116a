"""An assignment's questions that a person must mark."""

import re
from dataclasses import dataclass

from nnkit.runtime.notebooks.cells import Cell, cell_from
from nnkit.runtime.notebooks.written_answers import without_help
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.worksheet import Worksheet

HEADING = re.compile(r"^#+ +(.+)", re.MULTILINE)


@dataclass(frozen=True)
class Question:
    sheet: Worksheet
    cell: str
    place: int  # among the worksheet's cells
    points: float
    asked: list[Cell]  # its wording, without the hints
    guide: Cell  # the instructor's version of the cell, with the model answer

    @property
    def id(self) -> str:
        return f"{self.sheet.name}/{self.cell}"

    @property
    def title(self) -> str:
        headings = [heading for cell in self.asked for heading in HEADING.findall(cell.source)]
        return headings[0] if headings else self.cell


def _wording(cells: list[Cell], place: int) -> list[Cell]:
    """The text above an answer, back to its heading. One of nbgrader's tasks is its own wording."""
    found = [] if cells[place].answer else [cells[place]]
    for cell in reversed(cells[:place] if cells[place].answer else []):
        if cell.code or cell.answer or cell.points:
            if found or cell.answer or cell.points:
                break
            continue
        found.insert(0, cell)
        if HEADING.search(cell.source):
            break
    return [without_help(cell) for cell in found]


def questions(assignment: Assignment) -> list[Question]:
    found = []
    for sheet in assignment.worksheets:
        for place, cell in enumerate(sheet.cells):
            points = sheet.worth.get(cell.grade_id)
            if points and cell.grade_id not in sheet.tests:
                guide = cell_from(sheet.source.cells[place])
                found.append(Question(sheet, cell.grade_id, place, points, _wording(sheet.cells, place), guide))
    return found
