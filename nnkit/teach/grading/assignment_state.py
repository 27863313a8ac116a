"""All that a course holds on one assignment. Marks are a function of this."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.running.task import TIMEOUT
from nnkit.teach.course import adjustments, policy
from nnkit.teach.course.adjustments import Adjustment
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.grading import formgrader, submitted_folder
from nnkit.teach.grading.cache import Cache
from nnkit.teach.grading.course_state import CourseState, open_course
from nnkit.teach.grading.manual_marks import ManualMarks
from nnkit.teach.records.kinds import Download, HandIn, ImportedMarks, Record, Setting, SettingName
from nnkit.teach.records.people import Person
from nnkit.teach.records.store import Kind
from nnkit.teach.similarity.copy_detector import CopyDetector


class AssignmentState:
    """Opening it records what nbgrader's tools, or the instructor, have put into the gradebook and submitted/."""

    def __init__(self, course: CourseState, chapter: str) -> None:
        self.course, self.people = course, course.people
        self.assignment = Assignment(course.root, chapter)
        self.name, self.root = self.assignment.name, course.root
        self.policy = course.policies[self.name]
        self.adjustment_rows = [each for each in course.adjustments if each.assignment == self.name]
        self.records, self.store = course.records.of(self.name), course.hand_ins(self.name)
        self.cache = Cache(self.root, self.name)
        self.groups: dict[str, list[str]] = {}  # the members of each student's group in course.toml
        self.adjustments: dict[str, list[Adjustment]] = {}  # by student
        self._by_student: dict[type, dict[str, list[Record]]] = {}
        self.with_old_folders = submitted_folder.take_in(
            self.assignment, self.store, self.cache, self.policy, course.save
        )
        formgrader.record_other_graders(self.assignment, self.store, course.gradebook, course.save)
        self.manual = ManualMarks(self.assignment, self.records, self.people)
        self.manual.refuse_deleted_questions()
        course.gradebook.follow(self.assignment)

    def refresh(self) -> None:
        """Save the records, and work out again whom each record, group and adjustment is about."""
        self.course.index_hand_ins()
        self.groups, self.adjustments, self._by_student = {}, {}, {}
        for group in self.policy.groups:
            members = [self._member(member) for member in group if not self.people.is_erased(member)]
            if twice := [member for member in members if member in self.groups]:
                raise UserError(f"In {policy.FILE}, {twice[0]} is in two groups for {self.name}.")
            self.groups |= dict.fromkeys(members, sorted(set(members)))
        for adjustment in self.adjustment_rows:
            if person := self.people.find(adjustment.student):
                self.adjustments.setdefault(person.id, []).append(adjustment)
        for rows in self.adjustments.values():
            adjustments.refuse_conflicts(rows)
        self.manual = ManualMarks(self.assignment, self.records, self.people)
        self.course.save()

    def _member(self, member: str) -> str:
        """Find a member of a group. Once the course has a roster, a stranger is taken for a slip."""
        person = self.people.find(member)
        if person is None and self.people.has_roster:
            raise UserError(
                f"In {policy.FILE}, the group member {member!r} is no one student whom the course knows."
                f"{self.people.suggestion(member)} To add a new student, give `nnkit grade` a --roster that has them."
            )
        return (person or self.people.meet([member])).id

    def about(self, student: str, kind: type[Kind]) -> list[Kind]:
        """List a student's current records of a kind, as they were when first asked for since the last `refresh`."""
        if kind not in self._by_student:
            self._by_student[kind] = defaultdict(list)
            for record in self.records.current(kind):
                if record.student:
                    self._by_student[kind][self.people.register(record.student).id].append(record)
        return [record for record in self._by_student[kind][student] if isinstance(record, kind)]

    def setting(self, name: SettingName, student: str) -> str | float | None:
        return next((each.value for each in reversed(self.about(student, Setting)) if each.name == name), None)

    @cached_property
    def copy_detector(self) -> CopyDetector:
        return CopyDetector(self.assignment)

    @property
    def seed(self) -> str:
        return self.course.seed(self.name)

    @property
    def timeout(self) -> float:
        """The limit that was last given holds, so that a late file is graded as the class was."""
        return float(self.records.setting("timeout") or self.assignment.configured_timeout or TIMEOUT)

    @cached_property
    def nbgraders_due(self) -> datetime | None:
        due = next((each.value for each in reversed(self.records.settings("due"))), None)
        return datetime.fromisoformat(str(due)) if due else None

    @property
    def due(self) -> datetime | None:
        return self.policy.due or self.nbgraders_due

    def nbgraders_extension(self, student: str) -> timedelta:
        return timedelta(seconds=float(self.setting("extension", student) or 0))

    def hand_ins(self, student: str) -> list[HandIn]:
        """List the hand-ins that could count for a student: their own, and their group's."""
        return [each for member in self.groups.get(student, [student]) for each in self.store.kept(member)]

    def counted(self, student: str) -> dict[str, HandIn]:
        """Return the hand-in that was last chosen to count for each worksheet, unless it has been withdrawn since."""
        choice, kept = self.cache[student].choice, {(each.student, each.key): each for each in self.hand_ins(student)}
        return {sheet: kept[name] for sheet, name in choice.counted.items() if name in kept} if choice else {}

    def group_mates(self, student: str, hand_ins: list[HandIn]) -> list[str]:
        """List the others in a student's group, by course.toml or by these hand-ins."""
        members = set(self.groups.get(student, [])).union(*map(self.store.group_of, hand_ins))
        return sorted(members - {student})

    def has_work(self, student: str) -> bool:
        return bool(self.hand_ins(student) or self.about(student, ImportedMarks))

    @property
    def has_begun(self) -> bool:
        """Has any work been taken in, or any total been given for work on paper?"""
        return self.course.records.has_work(self.name) or any(each.kind == "total" for each in self.adjustment_rows)

    def students(self) -> list[str]:
        """List everybody who gets a row in the reports."""
        has_roster = self.people.has_roster
        return sorted(person.id for person in self.people.by_id.values() if self._is_in_class(person, has_roster))

    def _is_in_class(self, person: Person, has_roster: bool) -> bool:
        """Somebody is left out if all their work was another's or, when they are on no roster, has been withdrawn."""
        if person.listed or person.id in self.adjustments or person.id in self.groups or self.has_work(person.id):
            return True
        everywhere = (each for name in self.course.sources for each in self.course.hand_ins(name).of(person.id))
        statuses = {each.status for each in self.store.of(person.id) or everywhere}
        if not statuses:
            return person.registered
        return "kept" in statuses or ("withdrawn" in statuses and (person.enrolled or not has_roster))

    @property
    def unmatched_files(self) -> list[str]:
        """The files of the downloads that belong to no student."""
        return sorted({path for download in self.records.current(Download) for path in download.unmatched_files})

    def graded_path(self, student: str, sheet: Worksheet) -> Path:
        return self.assignment.folder("autograded", student) / sheet.path.name


@contextmanager
def open_assignment(root: Path, chapter: str) -> Iterator[AssignmentState]:
    with open_course(root) as course:
        yield AssignmentState(course, chapter)
