"""Bring the gradebook's description of an assignment up to date with its source.

`nbgrader generate_assignment` does this too, but refuses once there are submissions.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass

from nbgrader import api, utils
from sqlalchemy.orm import Session

from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.worksheet import Worksheet


@dataclass(frozen=True)
class _Kind:
    """One of nbgrader's tables of cells, which cells belong in it, and the rows that each student has for those."""

    table: type[api.BaseCell]
    holds: Callable[[Json], bool]
    rows: tuple[type[api.Base], ...]


KINDS = [
    _Kind(api.GradeCell, utils.is_grade, (api.Grade,)),
    _Kind(api.TaskCell, utils.is_task, (api.Grade, api.Comment)),
    _Kind(api.SolutionCell, utils.is_solution, (api.Comment,)),
    _Kind(api.SourceCell, lambda cell: "grade_id" in cell["metadata"].get("nbgrader", {}), ()),
]


def _describe(record: api.BaseCell, cell: Json) -> None:
    marks = cell["metadata"]["nbgrader"]
    facts = {
        "max_score": marks.get("points"),
        "cell_type": cell["cell_type"],
        "source": cell["source"],
        "locked": utils.is_locked(cell),
        "checksum": marks.get("checksum"),
    }
    for name, value in facts.items():
        if hasattr(type(record), name):
            setattr(record, name, value)


def _remove(db: Session, record: api.BaseCell, kind: _Kind) -> None:
    for table in kind.rows:
        for row in db.query(table).filter_by(cell_id=record.id):
            has_mark = getattr(row, "manual_score", None) is not None or getattr(row, "extra_credit", None)
            if has_mark or getattr(row, "manual_comment", None):
                raise UserError(
                    f"{record.name} is gone from the source, but has marks or comments by hand. "
                    "Put it back, with 0 points if need be."
                )
            db.delete(row)
    db.delete(record)


def _follow_cells(db: Session, notebook: api.Notebook, cells: list[Json]) -> None:
    for kind in KINDS:
        old = {record.name: record for record in db.query(kind.table).filter_by(notebook_id=notebook.id)}
        for cell in filter(kind.holds, cells):
            name = cell["metadata"]["nbgrader"]["grade_id"]
            record = old.pop(name, None)
            if record is None:
                submitted = [row.id for row in db.query(api.SubmittedNotebook.id).filter_by(notebook_id=notebook.id)]
                record = kind.table(id=api.new_uuid(), name=name, notebook_id=notebook.id)
                db.add(record)
                db.add_all(table(cell_id=record.id, notebook_id=each) for table in kind.rows for each in submitted)
            _describe(record, cell)
        for record in old.values():
            _remove(db, record, kind)


def _notebook(db: Session, record: api.Assignment, sheet: Worksheet) -> api.Notebook:
    notebook = db.query(api.Notebook).filter_by(assignment_id=record.id, name=sheet.name).one_or_none()
    if notebook is None:
        kernel = json.dumps(sheet.full["metadata"].get("kernelspec", {}))
        notebook = api.Notebook(id=api.new_uuid(), name=sheet.name, assignment_id=record.id, kernelspec=kernel)
        db.add(notebook)
    return notebook


def follow(db: Session, assignment: Assignment, course_id: str) -> api.Assignment:
    """Make the changes, without committing them, and return the assignment's row."""
    record = db.query(api.Assignment).filter_by(name=assignment.name).one_or_none()
    if record is None:
        record = api.Assignment(id=api.new_uuid(), name=assignment.name, course_id=course_id)
        db.add(record)
    for sheet in assignment.worksheets:
        _follow_cells(db, _notebook(db, record, sheet), sheet.full["cells"])
    names = [sheet.name for sheet in assignment.worksheets]
    for gone in db.query(api.Notebook).filter_by(assignment_id=record.id).filter(api.Notebook.name.not_in(names)):
        _follow_cells(db, gone, [])
        db.flush()
        db.query(api.SubmittedNotebook).filter_by(notebook_id=gone.id).delete()
        db.query(api.Notebook).filter_by(id=gone.id).delete()
    db.flush()
    return record
