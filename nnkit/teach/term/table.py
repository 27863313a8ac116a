"""The term as a table, read afresh from every assignment's marks."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course import database, policy
from nnkit.teach.grading import autograde
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.course_state import CourseState, open_course
from nnkit.teach.grading.marks import mark_of
from nnkit.teach.records.people import Person
from nnkit.teach.reports import exported, summary
from nnkit.teach.term import entries, scheme, weighing
from nnkit.teach.term.entries import LEFT_OUT, Entry
from nnkit.teach.term.missed_ideas import Ideas
from nnkit.teach.term.scheme import Scheme


@dataclass(frozen=True)
class Column:
    """An assignment that has begun. `entries` are by student, and `absent` is the entry of anybody else."""

    name: str
    points: float
    entries: dict[str, Entry]
    absent: Entry


@dataclass(frozen=True)
class Row:
    """The total is a share of 1. It lies between `least` and `most`, which differ only while it waits for a mark."""

    person: Person
    entries: dict[str, Entry]
    least: float | None
    most: float | None
    dropped: frozenset[str]
    waits_for: list[str]

    @property
    def percent(self) -> float | None:
        """The total, once it is known."""
        return None if self.waits_for or self.least is None else round(100 * self.least, 2)

    @property
    def text(self) -> str:
        if self.waits_for:
            is_unmarked = all(self.entries[name].state == "unmarked" for name in self.waits_for)
            return "unmarked" if is_unmarked else "held-back"
        return "" if self.percent is None else f"{self.percent:g}"


@dataclass
class Term:
    """`names` has all the course's assignments, and `columns` those that have begun, in the order taught."""

    root: Path
    names: list[str]
    scheme: Scheme
    columns: list[Column] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    ideas: Ideas = field(default_factory=Ideas)
    warnings: list[str] = field(default_factory=list)


def _column(state: AssignmentState, term: Term, now: datetime, auto_only: bool) -> Column:
    found, doubts = {}, dict[str, str]()
    for student in state.students():
        mark = mark_of(state, student)
        found[student] = entries.entry_of(state, mark, now, auto_only=auto_only)
        term.ideas.add(state, mark)
        if texts := [str(notice) for notice in mark.notices if notice.kind.value.doubtful]:
            doubts[student] = texts[0]
    if doubts:
        name, first = state.name, min(doubts)
        others = f" {len(doubts) - 1} more have such a note in grades/{name}.csv." if len(doubts) > 1 else ""
        term.warnings.append(f"{name}: for {first}, {doubts[first]}.{others}")
    due = state.due
    absent = entries.nothing_handed_in(
        due and due + state.policy.grace, now, may_be_unmatched=entries.has_unmatched_work(state)
    )
    return Column(state.name, state.assignment.points, found, absent)


def _row(person: Person, term: Term) -> Row:
    own = {column.name: column.entries.get(person.id, column.absent) for column in term.columns}
    counted = {
        column.name: own[column.name]
        for column in term.columns
        if column.points and term.scheme.counts(column.name) and own[column.name].state not in LEFT_OUT
    }
    least = weighing.average({name: entry.least for name, entry in counted.items()}, term.scheme)
    most = weighing.average({name: entry.most for name, entry in counted.items()}, term.scheme)
    if least is None or most is None:
        return Row(person, own, None, None, frozenset(), [])
    unsettled = [name for name, entry in counted.items() if not entry.is_settled]
    if math.isclose(least.share, most.share):  # whatever is unsettled would be dropped in any case
        return Row(person, own, least.share, least.share, least.dropped, [])
    return Row(person, own, least.share, most.share, frozenset(), unsettled)


def _on_scheme(term: Term, policies: dict[str, policy.Policy], now: datetime) -> list[str]:
    """Say where the total may not be what the instructor has in mind."""
    found, begun = [], [column.name for column in term.columns]
    for category in term.scheme.categories:
        weighed = [name for name in category.assignments if term.scheme.weights.get(name)]
        plain = [name for name in category.assignments if name in begun and name not in term.scheme.weights]
        if plain and any(not 1 <= term.scheme.weights[name] < 10 for name in weighed):
            found.append(f"{policy.FILE} gives no weight to {', '.join(plain)}, so each has 1. Is that meant?")
    for column in term.columns:
        if not any(column.name in category.assignments for category in term.scheme.categories):
            found.append(f"{column.name} is in no category of {policy.FILE}, and so is not in the total.")
        elif not column.points:
            found.append(f"{column.name} has no points, and so is not in the total.")
    for name in term.names:
        due = policies[name].due
        if name not in begun and term.scheme.counts(name) and due and due < now:
            found.append(f"{name} was due on {due:%Y-%m-%d}, but has not been graded, and is not in the total.")
    return found


def _on_missing(term: Term) -> list[str]:
    """Warn if most of the class has 0 for an assignment, as happens when one early file begins it."""
    found = []
    for name in (column.name for column in term.columns if term.scheme.counts(column.name)):
        missing = sum(row.entries[name].state == "missing" for row in term.rows)
        if missing > len(term.rows) / 2:
            found.append(
                f"{missing} of {len(term.rows)} have handed in nothing for {name}, which counts as 0. Take in its "
                f"download or enter its `total` rows, or in {policy.FILE} give it a later due date or a weight of 0."
            )
    return found


def _refuse_unknown_assignments(course: CourseState) -> None:
    """Refuse marks that another grader gave, and nnkit has not recorded, for an assignment that has no source."""
    for name in sorted(database.graded_assignments(course.course) - course.sources.keys()):
        notebooks = [
            each for rows in course.gradebook.submissions(name, by_hand=True) for each in rows.notebooks.values()
        ]
        if not all(notebook.written.work for notebook in notebooks):
            raise UserError(
                f"The gradebook has marks for {name}, but the course has no source of that name. Put it back or, to "
                f"drop its marks for good, run `nbgrader db assignment remove {name} --force`."
            )


def read(root: Path, *, auto_only: bool = False, enrol: Callable[[AssignmentState], None] | None = None) -> Term:
    """Read the term. `enrol` may tell each assignment of more people, before its marks are read."""
    now = datetime.now(UTC)
    with open_course(root) as course:
        _refuse_unknown_assignments(course)
        names, begun, policies = list(course.sources), course.begun(), course.policies
        term = Term(course.root, names, scheme.read(course.root, names))
        if not begun:
            raise UserError("Nothing has been graded in this course yet. Run `nnkit grade` first.")
        if all(policies[name].due for name in begun):
            begun.sort(key=lambda name: policies[name].due or now)
        for state in [AssignmentState(course, name) for name in begun]:
            if enrol:
                enrol(state)
            state.refresh()
            autograde.rebuild(state)
            term.columns.append(_column(state, term, now, auto_only))
            term.warnings += [f"{state.name}: {warning}" for warning in summary.warnings(state)]
    students = sorted({course.people.register(student).id for column in term.columns for student in column.entries})
    term.rows = [_row(course.people.by_id[student], term) for student in students]
    term.warnings += _on_scheme(term, policies, now) + _on_missing(term)
    totals = {row.person.id: row.percent for row in term.rows if row.percent is not None}
    term.warnings += exported.differences(course.records.course, course.people, totals, set())
    return term
