"""Marks in nbgrader's own gradebook. Each change is one transaction, and none loses a mark or a comment by hand."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import sqlalchemy as sql
from nbgrader import api

from nnkit.teach.course import database
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.config import inside
from nnkit.teach.grading.answers import NO_MARK, HandMark
from nnkit.teach.grading.follow import follow
from nnkit.teach.grading.standing import Facts, Paper, Repointed, Standing, facts_from
from nnkit.teach.records.people import Person

# nbgrader's tables are used directly. Its objects take several times as long as marking a notebook does.
STUDENTS, SUBMISSIONS, PAPERS = (
    api.Student.__table__,
    api.SubmittedAssignment.__table__,
    api.SubmittedNotebook.__table__,
)
NOTEBOOKS, CELLS, GRADES, COMMENTS = (each.__table__ for each in (api.Notebook, api.BaseCell, api.Grade, api.Comment))
FACTS = sql.Table(
    "nnkit_facts",
    sql.MetaData(),
    sql.Column("notebook_id", sql.String(32), primary_key=True),  # a submitted notebook's
    sql.Column("facts", sql.Text, nullable=False),
)


@dataclass(frozen=True)
class Entered:
    """One notebook's marks, to be entered. `blank` names the answers that were left empty."""

    auto: dict[str, float | None]
    blank: set[str]
    by_hand: dict[str, HandMark]
    facts: Facts


@dataclass(frozen=True)
class _Sheet:
    """The gradebook's ids for a worksheet, and for the cells that take a score or a comment."""

    id: str
    graded: dict[str, str]
    commented: dict[str, str]


class Gradebook:
    """The part of the gradebook that is about one assignment. Opening it brings that up to date with the source."""

    def __init__(self, assignment: Assignment) -> None:
        course_id = assignment.course.course_id or "default_course"
        with inside(assignment.root):
            database.begin(assignment.course.db_url)
            self.book = api.Gradebook(assignment.course.db_url, course_id)
        self.db = self.book.db
        FACTS.create(self.book.engine, checkfirst=True)
        try:
            old_points = self._points()
            record = follow(self.db, assignment, course_id)
            self.assignment_id: str = record.id
            self.due: datetime | None = record.duedate and record.duedate.replace(tzinfo=UTC)
            self._sheets = self._read_sheets()
            self._note_new_points(old_points, self._points())
            self.db.commit()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.book.close()

    def _points(self) -> dict[str, float]:
        """What each cell is worth, by its id."""
        tables = (api.GradeCell.__table__, api.TaskCell.__table__)
        rows = (row for table in tables for row in self.db.execute(sql.select(table.c.id, table.c.max_score)))
        return {row.id: row.max_score for row in rows}

    def _read_sheets(self) -> dict[str, _Sheet]:
        notebooks = self.db.execute(sql.select(NOTEBOOKS).where(NOTEBOOKS.c.assignment_id == self.assignment_id))
        sheets = {}
        for notebook in notebooks.all():
            cells = self.db.execute(sql.select(CELLS).where(CELLS.c.notebook_id == notebook.id)).all()
            graded = {cell.name: cell.id for cell in cells if cell.type in ("GradeCell", "TaskCell")}
            commented = {cell.name: cell.id for cell in cells if cell.type in ("SolutionCell", "TaskCell")}
            sheets[notebook.name] = _Sheet(notebook.id, graded, commented)
        return sheets

    def _note_new_points(self, old: dict[str, float], new: dict[str, float]) -> None:
        """Remember what a question was worth when it was marked by hand."""
        if all(new.get(cell, points) == points for cell, points in old.items()):
            return
        for standing in self.standings().values():
            for name, paper in standing.papers.items():
                repointed = dict(paper.facts.repointed)
                for cell, cell_id in self._sheets[name].graded.items():
                    score = paper.by_hand.get(cell, NO_MARK).score
                    is_noted = cell in repointed and repointed[cell].score == score
                    if score is not None and not is_noted and old.get(cell_id, new[cell_id]) != new[cell_id]:
                        repointed[cell] = Repointed(score, old[cell_id])
                self.store_facts(paper.id, replace(paper.facts, repointed=repointed))

    def students(self) -> list[Person]:
        """Everybody in the gradebook, whatever they have handed in."""
        found = []
        for row in self.db.execute(sql.select(STUDENTS)):
            name = " ".join(filter(None, (row.first_name, row.last_name)))
            found.append(Person(row.id, name, list(filter(None, (row.email, row.lms_user_id)))))
        return found

    def standings(self, student: str | None = None) -> dict[str, Standing]:
        """What the gradebook holds for each student who has been graded, or just for one."""
        wanted = [SUBMISSIONS.c.assignment_id == self.assignment_id]
        if student is not None:
            wanted.append(SUBMISSIONS.c.student_id == student)
        standings = {}
        for row in self.db.execute(sql.select(SUBMISSIONS).where(*wanted)):
            standings[row.student_id] = Standing(row.id, row.timestamp, row.extension)
        if not standings:
            return {}
        sheet_names = {sheet.id: name for name, sheet in self._sheets.items()}
        cell_names: dict[str, str] = {}
        for sheet in self._sheets.values():
            cell_names |= {cell_id: cell for cell, cell_id in [*sheet.graded.items(), *sheet.commented.items()]}

        def rows(table: sql.Table, **known: Iterable[str]) -> list[sql.Row]:
            """nbgrader indexes its tables by pairs of ids. Given only one of a pair, it would read the whole table."""
            conditions = [table.c[column].in_(list(ids)) for column, ids in known.items()]
            return self.db.execute(sql.select(table).where(*conditions)).all()

        by_id = {standing.id: standing for standing in standings.values()}
        papers = {}
        for row in rows(PAPERS, notebook_id=sheet_names, assignment_id=by_id):
            papers[row.id] = Paper(row.id, row.late_submission_penalty)
            by_id[row.assignment_id].papers[sheet_names[row.notebook_id]] = papers[row.id]
        for row in rows(GRADES, cell_id=cell_names, notebook_id=papers):
            paper, cell = papers[row.notebook_id], cell_names[row.cell_id]
            paper.auto[cell] = row.auto_score
            if row.manual_score is not None or row.extra_credit:
                paper.by_hand[cell] = HandMark(row.manual_score, row.extra_credit)
        for row in rows(COMMENTS, cell_id=cell_names, notebook_id=papers):
            paper, cell = papers[row.notebook_id], cell_names[row.cell_id]
            if row.manual_comment:
                paper.by_hand[cell] = replace(paper.by_hand.get(cell, NO_MARK), comment=row.manual_comment)
        for row in rows(FACTS, notebook_id=papers):
            papers[row.notebook_id].facts = facts_from(json.loads(row.facts))
        return standings

    def store_facts(self, paper_id: str, facts: Facts) -> None:
        """The caller commits."""
        self.db.execute(sql.delete(FACTS).where(FACTS.c.notebook_id == paper_id))
        self.db.execute(sql.insert(FACTS), {"notebook_id": paper_id, "facts": json.dumps(facts, default=vars)})

    def _add_student(self, person: Person) -> None:
        if not self.db.execute(sql.select(STUDENTS.c.id).where(STUDENTS.c.id == person.id)).first():
            harmless = person.name.translate(str.maketrans('<>"', "‹›”"))
            first, _, last = harmless.rpartition(" ")  # formgrader shows names unescaped
            self.db.execute(
                sql.insert(STUDENTS), {"id": person.id, "first_name": first or None, "last_name": last or None}
            )

    def _add_paper(self, standing: Standing, sheet: _Sheet) -> Paper:
        paper = Paper(api.new_uuid())
        self.db.execute(sql.insert(PAPERS), {"id": paper.id, "assignment_id": standing.id, "notebook_id": sheet.id})
        for table, cells in ((GRADES, sheet.graded), (COMMENTS, sheet.commented)):
            if cells:
                self.db.execute(sql.insert(table), [{"notebook_id": paper.id, "cell_id": c} for c in cells.values()])
        return paper

    def _update(self, table: sql.Table, paper: Paper, values: dict[str, dict[str, object]]) -> None:
        """Give each of a paper's rows, by its cell's id, some new values."""
        if values:
            where = sql.and_(table.c.notebook_id == paper.id, table.c.cell_id == sql.bindparam("cell"))
            self.db.execute(sql.update(table).where(where), [{"cell": cell, **new} for cell, new in values.items()])

    def _enter(self, paper: Paper, sheet: _Sheet, entered: Entered) -> None:
        grades: dict[str, dict[str, object]] = {}
        for cell, cell_id in sheet.graded.items():
            auto = entered.auto.get(cell)
            is_unmarked = auto is None and entered.by_hand.get(cell, NO_MARK).score is None
            grades[cell_id] = {"auto_score": auto, "needs_manual_grade": is_unmarked}
        self._update(GRADES, paper, grades)
        remarks: dict[str, dict[str, object]] = {}
        for cell, cell_id in sheet.commented.items():
            remarks[cell_id] = {"auto_comment": "No response." if cell in entered.blank else None}
        self._update(COMMENTS, paper, remarks)
        # Somebody may be at work in formgrader, so a mark by hand is written only where it must change.
        for cell in paper.by_hand.keys() | entered.by_hand.keys():
            mark = entered.by_hand.get(cell, NO_MARK)
            if mark != paper.by_hand.get(cell) and cell in sheet.graded:
                self._update(
                    GRADES, paper, {sheet.graded[cell]: {"manual_score": mark.score, "extra_credit": mark.extra}}
                )
            if mark != paper.by_hand.get(cell) and cell in sheet.commented:
                self._update(COMMENTS, paper, {sheet.commented[cell]: {"manual_comment": mark.comment}})
        self.store_facts(paper.id, entered.facts)

    def record(self, person: Person, standing: Standing | None, entered: dict[str, Entered]) -> None:
        """Enter all of a student's notebooks, by their names. `standing` is what the gradebook has held so far."""
        self._add_student(person)
        if standing is None:
            standing = Standing(api.new_uuid(), None, None)
            row = {"id": standing.id, "assignment_id": self.assignment_id, "student_id": person.id}
            self.db.execute(sql.insert(SUBMISSIONS), row)
        for name, marks in entered.items():
            sheet = self._sheets[name]
            self._enter(standing.papers.get(name) or self._add_paper(standing, sheet), sheet, marks)
        self.db.commit()

    def mark_by_hand(self, sheet: str, paper: Paper, cell: str, mark: HandMark) -> None:
        """Enter a score and a comment as formgrader would. The caller commits."""
        ids = self._sheets[sheet]
        is_unmarked = mark.score is None and paper.auto.get(cell) is None
        self._update(GRADES, paper, {ids.graded[cell]: {"manual_score": mark.score, "needs_manual_grade": is_unmarked}})
        if cell in ids.commented:
            self._update(COMMENTS, paper, {ids.commented[cell]: {"manual_comment": mark.comment}})
        paper.by_hand[cell] = mark

    def show_lateness(self, standing: Standing, time: datetime | None, penalties: dict[str, float]) -> None:
        """For `nbgrader export` and formgrader. nnkit works the penalty out anew each time. The caller commits."""
        in_utc = time and time.astimezone(UTC).replace(tzinfo=None)
        if in_utc != standing.time:
            self.db.execute(sql.update(SUBMISSIONS).where(SUBMISSIONS.c.id == standing.id), {"timestamp": in_utc})
        for name, paper in standing.papers.items():
            penalty = penalties.get(name) or None
            if penalty != paper.penalty:
                self.db.execute(sql.update(PAPERS).where(PAPERS.c.id == paper.id), {"late_submission_penalty": penalty})

    def commit(self) -> None:
        self.db.commit()

    def hand_over(self, former: str, person: Person, kept: Standing, dropped: Standing | None) -> None:
        """Make one person of two. `kept` becomes theirs, with its facts as they are given, and `dropped` is removed."""
        self._add_student(person)
        if dropped:
            for paper in dropped.papers.values():
                for table in (GRADES, COMMENTS, FACTS):
                    self.db.execute(sql.delete(table).where(table.c.notebook_id == paper.id))
            self.db.execute(sql.delete(PAPERS).where(PAPERS.c.assignment_id == dropped.id))
            self.db.execute(sql.delete(SUBMISSIONS).where(SUBMISSIONS.c.id == dropped.id))
        self.db.execute(sql.update(SUBMISSIONS).where(SUBMISSIONS.c.id == kept.id), {"student_id": person.id})
        for paper in kept.papers.values():
            self.store_facts(paper.id, paper.facts)
        if not self.db.execute(sql.select(SUBMISSIONS.c.id).where(SUBMISSIONS.c.student_id == former)).first():
            self.db.execute(sql.delete(STUDENTS).where(STUDENTS.c.id == former))
        self.db.commit()
