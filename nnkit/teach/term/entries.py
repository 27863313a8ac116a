"""One cell of the term's table: what `mark_of` says of a student's assignment, as a share of its points."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from nnkit.teach.grading import lateness
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.marks import Status, StudentMark
from nnkit.teach.lms import plain

State = Status | Literal["unmarked", "held-back", "not-due"]
LEFT_OUT = ("excused", "not-due")
SETTLED = ("graded", "missing", *LEFT_OUT)


@dataclass(frozen=True)
class Entry:
    """Until it is settled, all that is known of the share is that it lies between `least` and `most`."""

    state: State
    score: float | None = None  # in points, once it is settled
    least: float = 0
    most: float = 0
    so_far: float | None = None  # the share of those points that have been marked
    notes: tuple[str, ...] = ()

    @property
    def is_settled(self) -> bool:
        return self.state in SETTLED

    @property
    def text(self) -> str:
        return self.state if self.score is None else f"{self.score:g}"


def has_unmatched_work(state: AssignmentState) -> bool:
    return any(map(plain.is_work, state.unmatched_files))


def nothing_handed_in(due: datetime | None, now: datetime, *, may_be_unmatched: bool) -> Entry:
    """Count missing work as 0, unless there is still time, or it may be among the files that belong to nobody."""
    if due and now < due:
        return Entry("not-due")
    if may_be_unmatched:
        return Entry(
            "held-back", most=1, notes=("nothing was handed in, but a file that belongs to nobody may be theirs",)
        )
    return Entry("missing", so_far=0)


def _unmarked_points(state: AssignmentState, mark: StudentMark) -> float:
    worth = {sheet.name: sheet.worth for sheet in state.assignment.worksheets}
    return sum(worth[sheet][cell] for sheet, cells in mark.scores.items() for cell in cells if cells[cell] is None)


def entry_of(state: AssignmentState, mark: StudentMark, now: datetime, *, auto_only: bool) -> Entry:
    """Make a mark's entry. With `auto_only`, answers that nobody has marked count as 0."""
    notes = tuple(str(each) for each in mark.notices if each.holds or each.kind.value.for_student or mark.total is None)
    points = state.assignment.points or 1
    if mark.status == "missing":
        due = lateness.due_date(state, mark.student)
        return nothing_handed_in(due and due + state.policy.grace, now, may_be_unmatched=has_unmatched_work(state))
    if mark.status == "excused":
        return Entry("excused")
    if mark.total is None:
        return Entry(mark.status, most=1, notes=notes)
    share = mark.total / points
    if mark.is_held:
        return Entry("held-back", most=max(1, share), so_far=share, notes=notes)
    if mark.is_ready(auto_only=auto_only):
        return Entry("graded", mark.total, share, share, share, notes)
    waiting = _unmarked_points(state, mark)
    so_far = mark.total / (points - waiting) if waiting < points else None
    return Entry("unmarked", None, share, share + waiting / points, so_far, notes)
