"""The reports that are tables: a row for each student, and a row for each file that was taken in."""

import csv
import io
from collections.abc import Callable, Iterable

from nnkit.teach.grading import choosing
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.marks import StudentMark
from nnkit.teach.records.kinds import HandIn


def _as_text(text: str) -> str:
    """Keep a spreadsheet from running a cell that begins like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_csv(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def notes(mark: StudentMark) -> list[str]:
    """List all that there is to say about a mark, with what holds it back first."""
    held = [f"held back: {mark.worded(notice)}" for notice in mark.notices if notice.holds]
    others = [mark.worded(notice) for notice in mark.notices if not notice.holds]
    adjusted = []
    for each in mark.adjustments:
        what = f"{each.marks:+g} marks" if each.kind == "marks" else each.kind
        adjusted.append(f"{what} ({each.reason})" if each.reason else what)
    return held + others + adjusted


COLUMNS: dict[str, Callable[[AssignmentState, StudentMark], str]] = {
    "student": lambda state, mark: mark.student,
    "name": lambda state, mark: mark.name,
    "status": lambda state, mark: mark.status,
    "score": lambda state, mark: "" if mark.total is None else f"{mark.total:g}",
    "max_score": lambda state, mark: f"{state.assignment.points:g}",
    "notes": lambda state, mark: "; ".join(notes(mark)),
}


def marks_table(state: AssignmentState, marks: list[StudentMark]) -> str:
    return as_csv([list(COLUMNS), *([value(state, mark) for value in COLUMNS.values()] for mark in marks)])


def file_outcomes(state: AssignmentState, mark: StudentMark) -> dict[str, str]:
    """Say what became of each of a student's files. One that came with several attempts has the best one's outcome."""
    counted = list(state.counted(mark.student).values())
    order = choosing.in_order(state.hand_ins(mark.student), state.policy.zone)
    last = max((i for i, hand_in in enumerate(order) if hand_in in counted), default=-1)

    def outcome(hand_in: HandIn) -> str:
        if hand_in not in order:
            return hand_in.status
        if hand_in in counted and mark.status in ("graded", "excused"):
            return "graded"
        if hand_in in counted or not counted:
            return f"not graded: {'; '.join(map(mark.worded, mark.notices))}"
        return "superseded" if order.index(hand_in) < last else "holds no such worksheet that can be read"

    best_last = sorted(state.store.of(mark.student), key=lambda hand_in: hand_in in counted)
    outcomes = {path: outcome(hand_in) for hand_in in best_last for path in hand_in.paths}
    if counted and (choice := state.cache[mark.student].choice):
        outcomes |= {path: "passed over for another notebook" for path in choice.passed_over if path in outcomes}
    not_kept = state.setting("lms-file", mark.student)
    return outcomes or ({str(not_kept): "graded"} if not_kept else {})


def files_table(state: AssignmentState, marks: list[StudentMark]) -> str | None:
    """Say what became of each file that was taken in, if any was."""
    rows = [[path, "", "belongs to no student"] for path in state.unmatched_files]
    rows += [[path, mark.student, outcome] for mark in marks for path, outcome in file_outcomes(state, mark).items()]
    return as_csv([["file", "student", "outcome"], *sorted(rows)]) if rows else None
