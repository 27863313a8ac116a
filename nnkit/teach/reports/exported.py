"""Record the marks that go into an upload, and report those that differ later.

A new NumPy or a new nnkit may judge the same work otherwise, so an exported mark cannot be worked out again.
"""

from collections import defaultdict

from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.marks import StudentMark
from nnkit.teach.lms.interface import first_few
from nnkit.teach.records.kinds import Export
from nnkit.teach.records.people import People
from nnkit.teach.records.store import RecordFolder

MOST_NAMED = 40
Totals = dict[str, float]  # by student


def _by_student(records: RecordFolder, people: People) -> dict[str, list[Export]]:
    found = defaultdict(list)
    for each in records.current(Export):
        found[people.register(each.student).id].append(each)
    return found


def record(records: RecordFolder, people: People, totals: Totals) -> None:
    earlier = _by_student(records, people)
    for student, total in totals.items():
        if [each.total for each in earlier[student]] != [total]:
            records.add(Export(student=student, total=total), earlier[student])


def differences(records: RecordFolder, people: People, totals: Totals, without_mark: set[str]) -> list[str]:
    """Say whose totals differ from those last exported and by how much, and who now has no mark at all."""
    changed, gone = [], []
    for student, exports in sorted(_by_student(records, people).items()):
        was = " or ".join(dict.fromkeys(f"{each.total:g}" for each in exports))
        if student in without_mark:
            gone.append(f"{student} ({was})")
        elif student in totals and {each.total for each in exports} != {totals[student]}:
            changed.append(f"{student} from {was} to {totals[student]:g}")
    lines = [f"Marks have changed since the last upload: {first_few(changed, MOST_NAMED)}."] if changed else []
    if gone:
        lines.append(f"Some uploaded marks no longer stand. Clear them in the LMS: {first_few(gone, MOST_NAMED)}.")
    return lines


def since_upload(state: AssignmentState, marks: list[StudentMark]) -> list[str]:
    """Say how an assignment's marks differ from those last exported."""
    totals = {mark.student: mark.total for mark in marks if mark.total is not None}
    without_mark = {mark.student for mark in marks if mark.status in ("missing", "excused")}
    return differences(state.records, state.people, totals, without_mark)


def reminder(state: AssignmentState, marks: list[StudentMark]) -> list[str]:
    """Say what `since_upload` does, and ask for a new upload if that would hold anything new."""
    exports = _by_student(state.records, state.people)
    ready = [mark for mark in marks if mark.is_ready(auto_only=mark.student in exports)]
    has_news = any([each.total for each in exports.get(mark.student, [])] != [mark.total] for mark in ready)
    again = ["There are new marks to upload. Run `nnkit export` again."] if exports and has_news else []
    return since_upload(state, marks) + again
