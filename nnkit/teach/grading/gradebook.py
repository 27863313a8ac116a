"""Read and write nbgrader's gradebook, which is the view of the records that formgrader and `nbgrader export` use.

A table of our own holds what nnkit last wrote into each row, so that anybody else's change can be told from that.
nbgrader's tables are used directly, since its objects take several times as long as marking a notebook does.
"""

import json
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sql
from nbgrader import api
from nbgrader.coursedir import CourseDirectory

from nnkit.teach.course import database
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.config import inside
from nnkit.teach.grading.gradebook_cells import follow
from nnkit.teach.records.people import Person
from nnkit.teach.records.written import WRITTEN, Written

STUDENTS, ASSIGNMENTS, NOTEBOOKS, CELLS, SUBMISSIONS, SUBMITTED_NOTEBOOKS, GRADES, COMMENTS = (
    table.__table__
    for table in (
        api.Student, api.Assignment, api.Notebook, api.BaseCell,
        api.SubmittedAssignment, api.SubmittedNotebook, api.Grade, api.Comment,
    )
)  # fmt: skip
Values = dict[str, Any]  # a row, by its columns


@dataclass
class NotebookRows:
    """One submitted notebook. Its rows of `grades` and `comments` are by the cells' names."""

    id: str
    penalty: float | None = None
    written: Written = field(default_factory=Written)
    grades: dict[str, Values] = field(default_factory=dict)
    comments: dict[str, Values] = field(default_factory=dict)


@dataclass
class SubmissionRows:
    """One student's assignment. `notebooks` are by the worksheet's name, and the time is in UTC."""

    id: str
    assignment: str
    student: str
    time: datetime | None = None
    extension: timedelta | None = None
    written: Written = field(default_factory=Written)
    notebooks: dict[str, NotebookRows] = field(default_factory=dict)


class Gradebook:
    """Nothing lasts until `commit`."""

    def __init__(self, course: CourseDirectory) -> None:
        self._course_id, url = course.course_id or "default_course", database.url(course)
        with inside(Path(course.root)):
            database.begin(url)
            self._book = api.Gradebook(url, self._course_id)
        self.course, self.db = course, self._book.db
        self._new: dict[sql.Table, dict[str, Values]] = defaultdict(dict)
        self._cells: dict[str, tuple[str, dict[str, tuple[str, list[sql.Row]]]]] = {}
        WRITTEN.create(self._book.engine, checkfirst=True)

    def close(self) -> None:
        self._book.close()

    def commit(self) -> None:
        for table in (SUBMISSIONS, SUBMITTED_NOTEBOOKS, GRADES, COMMENTS):
            if rows := self._new.pop(table, None):
                self.db.execute(sql.insert(table), list(rows.values()))
        self.db.commit()

    def follow(self, assignment: Assignment) -> None:
        """Bring the gradebook's description of an assignment up to date with its source, and commit."""
        follow(self.db, assignment, self._course_id)
        self._cells.pop(assignment.name, None)
        self.commit()

    def select(self, table: sql.Table, *conditions: sql.ColumnElement[bool]) -> list[sql.Row]:
        return self.db.execute(sql.select(table).where(*conditions)).all()

    def students(self) -> list[tuple[str, str, list[str]]]:
        """List everybody in the gradebook, each with their name and their other ids."""
        found = []
        for row in self.select(STUDENTS):
            name = " ".join(filter(None, (row.first_name, row.last_name)))
            found.append((row.id, name, list(filter(None, (row.email, row.lms_user_id)))))
        return found

    def due_dates(self) -> list[tuple[str, str, datetime | None]]:
        """List each assignment's id, name and due date."""
        return [(row.id, row.name, row.duedate and row.duedate.replace(tzinfo=UTC)) for row in self.select(ASSIGNMENTS)]

    def points(self) -> dict[str, float]:
        """Return what each cell is worth, by its id."""
        return {row.id: row.max_score for kind in (api.GradeCell, api.TaskCell) for row in self.select(kind.__table__)}

    def written(self, ids: sql.Select | list[str]) -> dict[str, Written]:
        rows = self.select(WRITTEN, WRITTEN.c.id.in_(ids))
        return {row.id: msgspec.convert(json.loads(row.written), Written) for row in rows}

    def set_written(self, row_id: str, written: Written) -> None:
        self.db.execute(sql.delete(WRITTEN).where(WRITTEN.c.id == row_id))
        self.db.execute(sql.insert(WRITTEN), {"id": row_id, "written": json.dumps(msgspec.to_builtins(written))})

    def submissions(self, assignment: str, student: str = "", *, by_hand: bool = False) -> list[SubmissionRows]:
        """Read an assignment's submissions, or one student's. `by_hand` leaves out the rows with nothing by hand."""
        own = sql.select(ASSIGNMENTS.c.id).where(ASSIGNMENTS.c.name == assignment).scalar_subquery()
        wanted = [SUBMISSIONS.c.assignment_id == own, *([SUBMISSIONS.c.student_id == student] if student else [])]
        ids = sql.select(SUBMISSIONS.c.id).where(*wanted)
        found = {}
        for row in self.select(SUBMISSIONS, *wanted):
            found[row.id] = SubmissionRows(row.id, assignment, row.student_id, row.timestamp, row.extension)
        if not found:
            return []
        # nbgrader indexes its tables by pairs of ids. Given only one of a pair, it would read the whole table.
        sheets = {row.id: row.name for row in self.select(NOTEBOOKS, NOTEBOOKS.c.assignment_id == own)}
        cells = {row.id: row.name for row in self.select(CELLS, CELLS.c.notebook_id.in_(sheets))}
        theirs = [SUBMITTED_NOTEBOOKS.c.notebook_id.in_(sheets), SUBMITTED_NOTEBOOKS.c.assignment_id.in_(ids)]
        notebooks = {}
        for row in self.select(SUBMITTED_NOTEBOOKS, *theirs):
            notebooks[row.id] = NotebookRows(row.id, row.late_submission_penalty)
            found[row.assignment_id].notebooks[sheets[row.notebook_id]] = notebooks[row.id]
        notebook_ids = sql.select(SUBMITTED_NOTEBOOKS.c.id).where(*theirs)
        for row_id, written in (self.written(ids) | self.written(notebook_ids)).items():
            (found.get(row_id) or notebooks[row_id]).written = written
        for table, columns in ((GRADES, ("manual_score", "extra_credit")), (COMMENTS, ("manual_comment",))):
            conditions = [table.c.cell_id.in_(cells), table.c.notebook_id.in_(notebook_ids)]
            conditions += [sql.or_(*(table.c[column].is_not(None) for column in columns))] if by_hand else []
            for row in self.select(table, *conditions):
                notebook = notebooks[row.notebook_id]
                (notebook.grades if table is GRADES else notebook.comments)[cells[row.cell_id]] = row._asdict()
        return list(found.values())

    def add_student(self, person: Person) -> None:
        harmless = person.name.translate(str.maketrans('<>"', "‹›”"))  # formgrader shows names unescaped
        first, _, last = harmless.rpartition(" ")
        self.db.execute(sql.insert(STUDENTS), {"id": person.id, "first_name": first or None, "last_name": last or None})

    def _insert(self, table: sql.Table, **values: object) -> Values:
        """Return a new row, which `update` can fill in until it is inserted at the next commit."""
        row: Values = dict.fromkeys(table.c.keys()) | {"id": api.new_uuid()} | values
        self._new[table][row["id"]] = row
        return row

    def _cells_of(self, assignment: str) -> tuple[str, dict[str, tuple[str, list[sql.Row]]]]:
        """Return an assignment's id, and each of its worksheets' id and cells."""
        if assignment not in self._cells:
            (own,) = self.select(ASSIGNMENTS, ASSIGNMENTS.c.name == assignment)
            sheets = self.select(NOTEBOOKS, NOTEBOOKS.c.assignment_id == own.id)
            cells = {each.name: (each.id, self.select(CELLS, CELLS.c.notebook_id == each.id)) for each in sheets}
            self._cells[assignment] = own.id, cells
        return self._cells[assignment]

    def with_all_rows(self, assignment: str, person: Person, rows: SubmissionRows | None) -> SubmissionRows:
        """Give a student a submission, and a submitted notebook for each worksheet, where they lack one."""
        assignment_id, sheets = self._cells_of(assignment)
        if rows is None:
            if not self.select(STUDENTS, STUDENTS.c.id == person.id):
                self.add_student(person)
            row = self._insert(SUBMISSIONS, assignment_id=assignment_id, student_id=person.id)
            rows = SubmissionRows(row["id"], assignment, person.id)
        for name in sheets.keys() - rows.notebooks.keys():
            sheet_id, cells = sheets[name]
            row = self._insert(SUBMITTED_NOTEBOOKS, assignment_id=rows.id, notebook_id=sheet_id, flagged=False)
            notebook = rows.notebooks[name] = NotebookRows(row["id"])
            for cell in cells:
                if cell.type in ("GradeCell", "TaskCell"):
                    notebook.grades[cell.name] = self._insert(GRADES, notebook_id=notebook.id, cell_id=cell.id)
                if cell.type in ("SolutionCell", "TaskCell"):
                    notebook.comments[cell.name] = self._insert(COMMENTS, notebook_id=notebook.id, cell_id=cell.id)
        return rows

    def update(self, table: sql.Table, row: Values, **wanted: object) -> None:
        """Write those values that differ from the row as it was read. Somebody may be at work in formgrader."""
        if row["id"] in self._new[table]:
            self._new[table][row["id"]].update(wanted)
        elif changed := {column: value for column, value in wanted.items() if row[column] != value}:
            self.db.execute(sql.update(table).where(table.c.id == row["id"]), changed)

    def remove(self, rows: SubmissionRows) -> None:
        ids = [notebook.id for notebook in rows.notebooks.values()]
        for table in (GRADES, COMMENTS):
            self.db.execute(sql.delete(table).where(table.c.notebook_id.in_(ids)))
        self.db.execute(sql.delete(WRITTEN).where(WRITTEN.c.id.in_([rows.id, *ids])))
        self.db.execute(sql.delete(SUBMITTED_NOTEBOOKS).where(SUBMITTED_NOTEBOOKS.c.id.in_(ids)))
        self.db.execute(sql.delete(SUBMISSIONS).where(SUBMISSIONS.c.id == rows.id))

    def remove_assignments_but(self, names: Container[str]) -> None:
        """Remove what nnkit alone entered for assignments that have since been renamed or dropped, and commit."""
        for _, name, _ in self.due_dates():
            found = [] if name in names else self.submissions(name, by_hand=True)
            if found and all(each.written.work for rows in found for each in rows.notebooks.values()):
                for rows in found:
                    self.remove(rows)
                self._book.remove_assignment(name)
        self.commit()

    def remove_student(self, student: str) -> None:
        """Remove a student, unless they still have a submission."""
        if not self.select(SUBMISSIONS, SUBMISSIONS.c.student_id == student):
            self.db.execute(sql.delete(STUDENTS).where(STUDENTS.c.id == student))
