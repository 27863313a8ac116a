"""`nnkit student`: show all that the course holds on one person, or take their work out of the count."""

import shlex
from pathlib import Path

from msgspec.structs import replace

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.grading import autograde
from nnkit.teach.grading.assignment_state import AssignmentState, open_assignment
from nnkit.teach.grading.course_state import open_course
from nnkit.teach.grading.manual_marks import ManualMark
from nnkit.teach.grading.marks import mark_of
from nnkit.teach.records.kinds import Export, HandIn, ImportedMarks, Withdrawal
from nnkit.teach.records.written import line_of
from nnkit.teach.reports import exported, marks_csv, publish, summary


def _on_hand_in(state: AssignmentState, hand_in: HandIn) -> str:
    counts = hand_in in state.counted(hand_in.student).values()
    status = (
        "counts"
        if counts
        else {"kept": "kept", "withdrawn": "withdrawn", "moved": "was somebody else's"}[hand_in.status]
    )
    time = f"at {hand_in.when:%Y-%m-%d %H:%M %Z}".strip() if hand_in.when else "late" if hand_in.late else "no time"
    return f"  {hand_in.label}, {time}, {status}: {', '.join(hand_in.files) or 'no files'}"


def _on_mark_by_hand(mark: ManualMark) -> list[str]:
    score = "no score" if mark.score is None else f"{mark.score:g} of {mark.answer.points:g}"
    parts = [score, *([f"{mark.extra:g} extra"] if mark.extra else []), *(["settled by you"] if mark.is_final else [])]
    parts += [f"{each.by} gave {each.scores[0]:g}" for each in mark.markers if each.scores]
    comments = [*map(line_of, mark.remarks), *mark.comment.splitlines()]
    comments += [f"{each.by}, to you alone: {each.note}" for each in mark.markers if each.note]
    if mark.score is None and not (mark.extra or mark.markers or comments):
        return []
    return [f"  {mark.answer.cell} by hand: {'; '.join(parts)}", *(f"    {line}" for line in comments)]


def _on_assignment(state: AssignmentState, student: str) -> list[str]:
    mark = mark_of(state, student)
    total = "" if mark.total is None else f", {mark.total:g} of {state.assignment.points:g}"
    lines = [f"{state.name}: {mark.status}{total}{' so far' if mark.unmarked else ''}"]
    lines += [_on_hand_in(state, hand_in) for hand_in in state.store.of(student)]
    if mates := state.group_mates(student, state.hand_ins(student)):
        lines.append(f"  in a group with {', '.join(mates)}")
    lines += [line for each in mark.by_hand for line in _on_mark_by_hand(each)]
    lines += [f"  exported as {each.total:g} on {each.made[:10]}" for each in state.about(student, Export)]
    return lines + [f"  {note}" for note in marks_csv.notes(mark)]


def show(root: Path, wanted: str) -> str:
    with open_course(root) as course:
        states = [AssignmentState(course, name) for name in course.begun()]
        person = course.people.known(wanted)
        lines = [f"{person.id}: {person.name or 'no name is known'}"]
        lines += [f"Also known as {', '.join(person.other_ids)}."] if person.other_ids else []
        lines.append(
            "On the latest roster."
            if person.listed
            else "On an earlier roster."
            if person.enrolled
            else "On no roster."
        )
        for state in states:
            state.refresh()
            autograde.rebuild(state, [person.id])
            lines += _on_assignment(state, person.id)
        others = [row for row in course.adjustments if row.assignment not in course.begun()]
        for row in (row for row in others if course.people.find(row.student) is person):
            lines.append(f"{row.assignment}: {row.kind}, in row {row.line} of {row.file}. {row.reason}")
    return summary.printable(lines)


def withdraw(root: Path, wanted: str, chapter: str, number: int | None) -> str:
    """Withdraw all of a student's work on an assignment, or the hand-in with this number. Its files stay."""
    with open_assignment(root, chapter) as state:
        state.refresh()
        student = state.people.known(wanted).id
        own = state.store.of(student)
        chosen = [each for each in own if number in (None, each.number) and each.status == "kept"]
        imported = [] if number else state.about(student, ImportedMarks)
        if not chosen and not imported:
            what = f"hand-in {number}" if number else "work"
            raise UserError(
                f"{student} has no {what} for {state.name} to withdraw. `nnkit student {student}` lists theirs."
            )
        counted = [each for each in chosen if each in state.counted(student).values()] or chosen
        for hand_in in chosen:
            state.store.correct(replace(hand_in, status="withdrawn"))
        if imported:
            state.records.add(Withdrawal(student=student), imported)
        state.refresh()
        for member in state.groups.get(student, [student]):
            state.cache[member].choice = None  # so that whatever counts now is graded
        autograde.rebuild(state, state.groups.get(student, [student]))
        marks = publish.write_all(state)
        lines = _on_assignment(state, student) + exported.reminder(state, marks)
        for mate in (
            mark for mark in marks if mark.student in state.groups.get(student, []) and mark.student != student
        ):
            lines.append(f"It no longer counts for {mate.student} either, who is now {mate.status}.")
        if chosen:
            folder = f"handed-in/{state.name}/{student}/{counted[-1].number}"
            command = shlex.join(["nnkit", "grade", state.name, folder, "--student", student])
            lines.append(f"To count it again, run `{command}`.")
    return summary.printable(lines)
