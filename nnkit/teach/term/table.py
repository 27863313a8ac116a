"""The term as a table, read afresh from every assignment's books."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from nbgrader import api

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course import adjustments, database, policy
from nnkit.teach.course.assignment import folders, sources
from nnkit.teach.course.config import course_directory, inside
from nnkit.teach.grading import uniting
from nnkit.teach.grading.books import Books, opened
from nnkit.teach.grading.marks import mark_of
from nnkit.teach.records.handins import FOLDER
from nnkit.teach.records.people import People, Person
from nnkit.teach.term import entries, scheme, weighing
from nnkit.teach.term.entries import LEFT_OUT, Entry
from nnkit.teach.term.ideas import Ideas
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


def _begun(root: Path, names: list[str], policies: dict[str, policy.Policy]) -> list[str]:
    """The assignments for which there is any work, or any mark."""
    course = course_directory(root)
    database.begin(course.db_url)
    with inside(root), closing(api.Gradebook(course.db_url, course.course_id or "default_course")) as book:
        known = {assignment.name for assignment in book.assignments if assignment.num_submissions}
    known |= {each.assignment for each in adjustments.read(root, policies) if each.kind == "total"}
    return [
        name
        for name in names
        if name in known or any((root / FOLDER / name).glob("*/[0-9]*")) or folders(course, "submitted", "*", name)
    ]


def _column(books: Books, term: Term, now: datetime, auto_only: bool) -> Column:
    found, doubts = {}, dict[str, str]()
    for student in books.students():
        mark = mark_of(books, student)
        found[student] = entries.entry_of(books, mark, now, auto_only=auto_only)
        term.ideas.add(books, mark)
        if texts := [notice.text for notice in mark.notices if notice.doubtful]:
            doubts[student] = texts[0]
    if doubts:
        name, first = books.assignment.name, min(doubts)
        others = f" {len(doubts) - 1} more have such a note in grades/{name}.csv." if len(doubts) > 1 else ""
        term.warnings.append(f"{name}: for {first}, {doubts[first]}.{others}")
    due = books.policy.due or books.gradebook.due
    absent = entries.nothing_handed_in(due and due + books.policy.grace, now, has_strays=bool(books.strays))
    return Column(books.assignment.name, books.assignment.points, found, absent)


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
    """Where the total may not be what the instructor has in mind."""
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
    """One early file begins an assignment, and the rest of the class would then have 0 for it."""
    found = []
    for name in (column.name for column in term.columns if term.scheme.counts(column.name)):
        missing = sum(row.entries[name].state == "missing" for row in term.rows)
        if missing > len(term.rows) / 2:
            found.append(
                f"{missing} of {len(term.rows)} have handed in nothing for {name}, which counts as 0. Take in its "
                f"download or enter its `total` rows, or in {policy.FILE} give it a later due date or a weight of 0."
            )
    return found


def read(root: Path, *, auto_only: bool = False, enrol: Callable[[Books], None] | None = None) -> Term:
    """`enrol` may tell the books of more people, before their marks are read."""
    root, now = root.resolve(), datetime.now(UTC)
    names = list(sources(course_directory(root)))
    term, policies = Term(root, names, scheme.read(root, names)), policy.read(root, names)
    begun = _begun(root, names, policies)
    if not begun:
        raise UserError("Nothing has been graded in this course yet. Run `nnkit grade` first.")
    if all(policies[name].due for name in begun):
        begun.sort(key=lambda name: policies[name].due or now)
    for name in begun:
        with opened(root, name) as books:
            if enrol:
                enrol(books)
            books.settle_people()
            uniting.unite(books)
            term.columns.append(_column(books, term, now, auto_only))
            term.warnings += [f"{name}: {warning}" for warning in books.warnings()]
    people = People(root / FOLDER / "people.json")
    students = sorted({student for column in term.columns for student in column.entries})
    term.rows = [_row(people.by_id[student], term) for student in students]
    term.warnings += _on_scheme(term, policies, now) + _on_missing(term)
    return term
