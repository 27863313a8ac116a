"""All that the course keeps about one assignment, opened for one command at a time."""

import shutil
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy.exc import DatabaseError

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course import adjustments, policy
from nnkit.teach.course.adjustments import Adjustment
from nnkit.teach.course.assignment import Assignment, folders
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.grading import pile, submitted
from nnkit.teach.grading.gradebook import Gradebook
from nnkit.teach.records.handins import FOLDER, HandIn, HandIns
from nnkit.teach.records.people import People
from nnkit.teach.similarity.copy_detector import CopyDetector
from nnkit.teach.tables.spelling import suggestion


class Books:
    """The source, the people, their hand-ins, the gradebook and the policy. Marks are a function of these."""

    def __init__(self, assignment: Assignment, gradebook: Gradebook) -> None:
        self.assignment, self.gradebook = assignment, gradebook
        policies = policy.read(assignment.root, list(assignment.sources))
        self.policy = policies[assignment.name]
        self._adjustments = [
            each for each in adjustments.read(assignment.root, policies) if each.assignment == assignment.name
        ]
        self.store = HandIns(assignment.root, assignment.name)
        self.people = People(assignment.root / FOLDER / "people.json")
        self.standings = gradebook.standings()
        self.groups: dict[str, list[str]] = {}  # the members of each student's group in course.toml
        self.adjustments: dict[str, list[Adjustment]] = {}  # by student
        self.is_taken_in = False  # is everything in submitted/ known to be among the kept hand-ins?
        self._registered = set()  # those whom nbgrader's own tools know
        for student in gradebook.students():
            self._registered.add(self.people.register(student.id, student.name, student.other_ids).id)
        for folder in [*self.store.records, *self._in_submitted()]:
            self.people.register(folder)

    @cached_property
    def pile(self) -> pile.Pile:
        """The answers that have gone out on marking pages."""
        return pile.load(self.gradebook)

    @cached_property
    def lookout(self) -> CopyDetector:
        """It knows the solutions' text when it sees it."""
        return CopyDetector(self.assignment)

    def _in_submitted(self) -> list[str]:
        """The students who have a folder in submitted/, for this assignment or for any."""
        course = self.assignment.course
        found = list(folders(course, "submitted", "*", self.assignment.name))
        if course.directory_structure.endswith("{assignment_id}"):
            found += folders(course, "submitted", "*", ".")
        return found

    def folders_in_use(self) -> list[str]:
        """The ids under which work may lie. One may be a person's former id."""
        return sorted({*self.store.records, *folders(self.assignment.course, "submitted", "*", self.assignment.name)})

    def students(self) -> list[str]:
        """Everybody who gets a row in the reports."""
        elsewhere = self._registered | set(self._in_submitted())
        found, has_roster = [], self.has_roster
        for person in self.people.by_id.values():
            record = self.store.records.get(person.id)
            has_work = bool(record and record.hand_ins) or person.id in elsewhere or person.id in self.groups
            is_wanted = person.listed or person.id in self.adjustments
            if is_wanted or (has_work and not self._was_a_mistake(person.id, has_roster and not person.enrolled)):
                found.append(person.id)
        return sorted(found)

    def _was_a_mistake(self, student: str, is_stranger: bool) -> bool:
        """Has all their work turned out to be somebody else's or, if they are on no roster, been withdrawn?"""
        hand_ins = self.store.records[student].hand_ins if student in self.store.records else []
        if not (hand_ins or student in self.standings or self.assignment.folder("submitted", student).exists()):
            hand_ins = self.store.in_whole_course(student)
        standings = {hand_in.standing for hand_in in hand_ins}
        return standings == {"moved"} or (is_stranger and bool(standings) and "kept" not in standings)

    def _member(self, member: str) -> str:
        """Once the course has a roster, a stranger in a group is taken for a slip."""
        person = self.people.find(member)
        if person is None and self.has_roster:
            raise UserError(
                f"In {policy.FILE}, the group member {member!r} is no one student whom the course knows."
                f"{self.people.suggestion(member)} To add a new student, give `nnkit grade` a --roster that has them."
            )
        return (person or self.people.meet([member])).id

    def settle_people(self) -> None:
        """Once the command has met everybody, find whom the groups and the adjustments are about."""
        self.groups = {}
        for group in self.policy.groups:
            members = [self._member(member) for member in group]
            if twice := [member for member in members if member in self.groups]:
                raise UserError(f"In {policy.FILE}, {twice[0]} is in two groups for {self.assignment.name}.")
            self.groups |= dict.fromkeys(members, sorted(set(members)))
        self.adjustments = {}
        for adjustment in self._adjustments:
            if person := self.people.find(adjustment.student):
                self.adjustments.setdefault(person.id, []).append(adjustment)
        for rows in self.adjustments.values():
            adjustments.refuse_conflicts(rows)
        self.people.save()

    def adjusted_strangers(self) -> list[str]:
        """The students in adjustments.csv whom the course does not know."""
        return [each.student for each in self._adjustments if not self.people.find(each.student)]

    @property
    def has_roster(self) -> bool:
        return any(person.enrolled for person in self.people.by_id.values())

    def hand_ins(self, student: str) -> list[HandIn]:
        """Those that could count for a student: their own, and their group's."""
        members = self.groups.get(student, [student])
        return [each for member in members if member in self.store.records for each in self.store.records[member].kept]

    def has_changed_in_submitted(self, student: str) -> bool:
        found = submitted.contents(self.assignment.folder("submitted", student))
        return submitted.has_changed(self.store, student, found)

    def graded_path(self, student: str, sheet: Worksheet) -> Path:
        return self.assignment.folder("autograded", student) / sheet.path.name

    @property
    def strays(self) -> list[str]:
        """The files that may be somebody's work, but belong to no student."""
        return [path for path in self.store.ledger.strays if path.lower().endswith((".ipynb", ".zip"))]

    @property
    def has_marks(self) -> bool:
        """Has any work been taken in, or any total been given for work on paper?"""
        return bool(self.standings or self.store.records) or any(each.kind == "total" for each in self._adjustments)

    def not_applied(self, student: str) -> dict[Adjustment, str]:
        """A student's adjustments that change nothing, each with why."""
        rows = self.adjustments.get(student, [])
        why = f"{student} has no work to add marks to. A `total` row gives a mark without any"
        has_work = student in self.standings or self.hand_ins(student)
        return {row: why for row in rows if row.kind == "marks" and not has_work}

    def warnings(self) -> list[str]:
        """What is wrong that is no one student's matter."""
        found = list(dict.fromkeys(doubt for doubts in self.store.ledger.doubts.values() for doubt in doubts))
        known = [*self.people.by_id, *(person.name for person in self.people.by_id.values())]
        for adjustment in self._adjustments:
            if not self.people.find(adjustment.student):
                found.append(
                    f"Row {adjustment.line} of {adjustments.FILE} is not applied: "
                    f"{adjustment.student!r} is no one student whom the course knows."
                    + (suggestion(adjustment.student, known) or " Correct it, or give --roster.")
                )
        for student in self.adjustments:
            for row, why in self.not_applied(student).items():
                found.append(f"Row {row.line} of {adjustments.FILE} is not applied: {why}.")
        if strays := self.strays:
            found.append(
                f"Files that belong to no student: {', '.join(strays)}. "
                f"Take each in with `nnkit grade {self.assignment.name} FILE --student ID`."
            )
        return found


@contextmanager
def opened(root: Path, chapter: str) -> Iterator[Books]:
    """The books, for this process alone. Scratch files that a killed run left in the course are cleared away."""
    assignment = Assignment(root, chapter)
    try:
        with FileLock(assignment.root / ".nnkit-grade.lock", timeout=0), closing(Gradebook(assignment)) as gradebook:
            books = Books(assignment, gradebook)
            shutil.rmtree(books.store.scratch, ignore_errors=True)
            try:
                yield books
            finally:
                shutil.rmtree(books.store.scratch, ignore_errors=True)
    except Timeout:
        raise UserError(
            f"Another `nnkit grade` is at work in {assignment.root}. Try again when it has finished."
        ) from None
    except (DatabaseError, BrokenExecutor, OSError) as error:
        cause = getattr(error, "orig", error)
        raise UserError(f"Stopped: {cause}. Nothing is lost, and running again will finish the job.") from None
