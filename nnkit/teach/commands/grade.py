"""`nnkit grade`: take work in, bring the class's marks up to date, and write the reports."""

from dataclasses import dataclass
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.commands import erase
from nnkit.teach.grading import accept, autograde, collect, enrolment, views
from nnkit.teach.grading.assignment_state import AssignmentState, open_assignment
from nnkit.teach.grading.marks import StudentMark
from nnkit.teach.grading.workers import Workers
from nnkit.teach.lms import systems
from nnkit.teach.lms.interface import first_few
from nnkit.teach.lms.roster import Roster
from nnkit.teach.reports import exported, publish, summary
from nnkit.teach.tables import times


@dataclass(frozen=True)
class Arrival:
    """The work that has come, if any, and what the instructor says of it."""

    path: Path | None = None
    students: tuple[str, ...] = ()
    at: str | None = None
    roster: Path | None = None
    is_new: bool = False  # may the students be on no roster?


def _is_submitted(state: AssignmentState, path: Path) -> bool:
    return path.resolve() == state.root / state.assignment.course.submitted_directory


def _refuse_strangers(state: AssignmentState, students: list[str], roster: Roster | None) -> None:
    """Refuse an id that nobody has. Once there is a roster, that is far more often a slip than a new student."""
    people = state.people
    strangers = [each for each in students if not people.find(each) and not people.named(each)]
    if roster:
        strangers = [each for each in strangers if not roster.find(each)]
    if strangers and roster:
        enrolment.enrol(people, roster, newcomers=True)  # for its names, which may differ only in their accents
        strangers = [each for each in strangers if not people.named(each)]
    if strangers and people.has_roster:
        raise UserError(
            f"{strangers[0]!r} is no student whom the course knows.{people.suggestion(strangers[0])} "
            "To add a student who is on no roster, give --new-student too."
        )


def _take_in(state: AssignmentState, arrival: Arrival, roster: Roster | None) -> list[str]:
    """Record the work that has come, and return lines for the summary."""
    path, students = arrival.path, list(arrival.students)
    at = times.moment(arrival.at) if arrival.at else None
    if at and state.policy.zone:
        times.exactly_in_zone(at, state.policy.zone)  # which refuses a time that the clocks skip or repeat
    if path and _is_submitted(state, path):
        path = None
    if not path and bool(students) != bool(at):
        raise UserError("Name a file to take in. Or give both --student and --at, to say when kept work came.")
    if path and arrival.is_new:
        erase.readmit(state.course, students)
    elif path:
        _refuse_strangers(state, students, roster)
    if path and (students or (path.is_file() and ".ipynb" in path.name.lower())):
        return [collect.take_single(state, path, students, roster, at)]
    if path:
        return [collect.take_download(state, path, roster, at)]
    if at:
        state.refresh()
        return [collect.set_time(state, students, at)]
    return []


def _learn_roster(state: AssignmentState, roster: Roster | None) -> None:
    if roster:
        enrolment.enrol(state.people, roster, newcomers=True)
    state.refresh()


def _on_folders_put_back(state: AssignmentState) -> list[str]:
    """Say so if somebody may have meant something by deleting work in submitted/, or by putting older work there."""
    written = [each for each in state.students() if state.cache[each].submitted and state.hand_ins(each)]
    deleted = [each for each in written if not state.assignment.folder("submitted", each).exists()]
    if not deleted and not state.with_old_folders:
        return []
    return [
        f"In submitted/, the work of {first_few(deleted + state.with_old_folders)} was gone, or an earlier hand-in. "
        f"The work that counts is put back. To take a hand-in back, see `nnkit student ID --withdraw {state.name}`."
    ]


def _on_not_accepted(state: AssignmentState, marks: list[StudentMark], accepted: tuple[str, ...]) -> list[str]:
    """Name those who are still held back, and say why accepting has not released them."""
    wanted, lines = accept.wanted(state, accepted), []
    held = [mark for mark in marks if mark.student in wanted and mark.status == "graded" and mark.is_held]
    undecided = [mark.student for mark in held if any(each.is_disputed and each.score is None for each in mark.by_hand)]
    if undecided:
        lines.append(f"Not accepted: {', '.join(undecided)}. A disputed answer has no one score to accept. Settle it.")
    if others := [mark.student for mark in held if mark.student not in undecided]:
        lines.append(
            f"Not accepted: {', '.join(others)}. Their work was graded afresh in this run, and --accept settles only "
            "doubts that you have been shown. Read those above, and give --accept again."
        )
    return lines


def grade(
    root: Path,
    chapter: str,
    arrival: Arrival,
    pool: Workers,
    accepted: tuple[str, ...] = (),
    timeout: float | None = None,
    unconfined: bool = False,
) -> str:
    """Run the command, and return its summary. `accepted` has the students whose marks go as they stood before it."""
    roster = systems.read_roster(arrival.roster) if arrival.roster else None
    with open_assignment(root, chapter) as state:
        if timeout is not None:
            state.records.set("timeout", timeout)
        if unconfined:
            state.course.records.course.set("unconfined", "allowed")
        if accepted:
            _learn_roster(state, roster)
            accept.accept(state, accepted)
        lines = _take_in(state, arrival, roster)
        _learn_roster(state, roster)
        if not state.students() and not state.has_begun:
            where = state.root / state.assignment.course.submitted_directory
            raise UserError(f"There are no students' folders in {where}. Name a download, a folder or a notebook.")

        lines += _on_folders_put_back(state)

        def show(student: str) -> None:
            publish.write_feedback(state, views.update_student(state, student))

        run = autograde.grade(state, pool, [arrival.path] if arrival.path else [], show)
        marks = publish.write_all(state)
        lines += summary.of_grading(state, marks, run.unchanged, run.off)
        lines += _on_not_accepted(state, marks, accepted) + exported.reminder(state, marks)
        name, folder = state.name, state.root / publish.FOLDER
        lines.append(f"In {folder}, {name}.csv has the marks and {name}.html the class at a glance.")
    return summary.printable(lines)
