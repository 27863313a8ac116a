"""Find the cells of a source notebook that nbgrader would refuse, and name each with its cause."""

import math
import re
from collections.abc import Iterator

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.nbgraderformat import SCHEMA_VERSION, MetadataValidator, ValidationError
from traitlets.config import Config

from nnkit.teach.course import solution_markers


def cell_label(cell: NotebookNode, place: int) -> str:
    """Name a cell for a message, so that it can be found."""
    marks = cell.metadata.get("nbgrader")
    if isinstance(marks, dict) and marks.get("grade_id"):
        return f"Cell {place + 1} ({marks['grade_id']})"
    first_line = cell.source.strip().partition("\n")[0]
    return (
        f"Cell {place + 1} (which begins {first_line[:40]!r})" if first_line else f"Cell {place + 1} (which is empty)"
    )


def _has_a_type(cell: NotebookNode) -> bool:
    return any(cell.metadata.nbgrader.get(kind) for kind in ("grade", "solution", "locked"))


def _id_errors(cell: NotebookNode) -> Iterator[str]:
    name = cell.metadata.nbgrader.get("grade_id")
    if _has_a_type(cell) and name in (None, ""):
        yield "has no ID. Give it one in the Create Assignment panel."
    elif name is not None and not (isinstance(name, str) and re.fullmatch(r"[a-zA-Z0-9_-]*", name)):
        yield "has an ID that nbgrader refuses. Use only the letters a to z, digits, - and _."


def _points_errors(cell: NotebookNode) -> Iterator[str]:
    points = cell.metadata.nbgrader.get("points")
    if points in (None, ""):
        if utils.is_grade(cell) or utils.is_task(cell):
            yield "has no points. Enter them in the Create Assignment panel."
    elif isinstance(points, bool) or not isinstance(points, int | float) or not 0 <= points < math.inf:
        yield f"has {points!r} for its points. Enter a number, 0 or more, in the Create Assignment panel."


def _type_errors(cell: NotebookNode) -> Iterator[str]:
    if utils.is_task(cell):
        if cell.cell_type != "markdown":
            yield "is a Manually graded task, which must be Markdown. Change the cell's type, or the panel's."
    elif cell.cell_type == "markdown" and utils.is_grade(cell) and not utils.is_solution(cell):
        yield "is Markdown, so it cannot be Autograder tests. Make it a code cell, or a Manually graded answer."
    elif cell.cell_type == "markdown" and utils.is_solution(cell) and not utils.is_grade(cell):
        yield "is Markdown, so it cannot be an Autograded answer. Make it a code cell, or a Manually graded answer."


def _metadata_errors(cell: NotebookNode) -> list[str]:
    marks = cell.metadata.nbgrader
    afresh = "Set its type in the Create Assignment panel to - and back again."
    if not isinstance(marks, dict):
        return [f"has nbgrader metadata that is damaged. {afresh}"]
    if marks.get("schema_version") != SCHEMA_VERSION:
        return ["was made by another version of nbgrader. Run `nbgrader update` on the notebook."]
    errors = [*_id_errors(cell), *_points_errors(cell), *_type_errors(cell)]
    if errors:
        return errors
    try:
        MetadataValidator().validate_cell(cell)
    except ValidationError as error:
        return [f"has nbgrader metadata that is damaged: {error.message}. {afresh}"]
    return []


def find(notebook: NotebookNode, config: Config) -> list[str]:
    """List everything in a source notebook's cells for which nbgrader would refuse it."""
    found, kinds = [], solution_markers.regions(config)
    first_with: dict[str, int] = {}
    for place, cell in enumerate(notebook.cells):
        causes = _metadata_errors(cell) if "nbgrader" in cell.metadata else []
        if not causes and "nbgrader" in cell.metadata and _has_a_type(cell):
            first = first_with.setdefault(cell.metadata.nbgrader.grade_id, place)
            if first != place:
                causes = [f"has the same ID as cell {first + 1}, as a pasted copy does. Give it one of its own."]
        if not causes and (refusal := solution_markers.refusal(cell, kinds)):
            causes = [refusal]
        found += [f"{cell_label(cell, place)} {cause}" for cause in causes]
    return found
