"""A student's feedback: one page that needs no network and runs no script."""

from dataclasses import dataclass, field, replace
from datetime import UTC, tzinfo

from nnkit.runtime.notebooks.cells import Cell
from nnkit.runtime.notebooks.written_answers import without_help
from nnkit.teach.course.adjustments import Adjustment
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.graded_notebook import GradedCell
from nnkit.teach.grading.manual_marks import ManualMark
from nnkit.teach.grading.marks import NotebookMark, StudentMark
from nnkit.teach.pages.markdown import template
from nnkit.teach.tables import times


@dataclass
class Question:
    """An answer, with the text before it, and the tests and the student's own cells after it."""

    name: str
    text: Cell | None
    work: list[Cell] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    by_hand: list[ManualMark] = field(default_factory=list)
    scores: list[float | None] = field(default_factory=list)
    points: float = 0


def _questions(cells: list[GradedCell], sheet: Worksheet, mark: NotebookMark) -> list[Question]:
    """Group a notebook's cells by question. An error is shown only if a test fails at it or after it."""
    questions: list[Question] = []
    text: Cell | None = None
    early: list[Cell] = []  # the student's own cells above the first answer
    errors: list[str] = []
    for each in cells:
        cell = each.cell
        if cell.answer or each.task or (cell.graded and not questions):
            questions.append(Question(cell.grade_id, cell if each.task else text, early))
            text, early = None, []
            if len(questions) > 1:  # an error in the set-up may be why the first test fails
                errors = []
        elif not cell.code and not each.added:
            text = without_help(cell)
        if each.added or cell.answer:
            work = questions[-1].work if questions else early
            work.append(cell)
        has_failed = each.mark is not None and each.mark.status != "passed"
        if each.mark and has_failed:
            errors.append(each.mark.message)
        if not questions:
            continue
        if cell.is_check and has_failed:
            questions[-1].errors += errors
            errors = []
        if (by_hand := mark.by_hand.get(cell.grade_id)) and (by_hand.remarks or by_hand.comment):
            questions[-1].by_hand.append(by_hand)
        if cell.grade_id in mark.scores:
            questions[-1].scores.append(mark.scores[cell.grade_id])
            questions[-1].points += sheet.worth[cell.grade_id]
    return questions


def _described(adjustment: Adjustment, zone: tzinfo | None) -> str:
    if adjustment.kind == "extension" and adjustment.until:
        what = f"You had an extension until {adjustment.until.astimezone(zone or UTC):%Y-%m-%d %H:%M %Z}"
    elif adjustment.kind == "extension":
        what = f"You had an extension of {times.in_words(adjustment.extra)}"
    elif adjustment.kind == "marks":
        what = f"{abs(adjustment.marks):g} {'added to' if adjustment.marks >= 0 else 'taken from'} your mark"
    elif adjustment.kind == "total":
        what = f"Your instructor has set your mark to {adjustment.marks:g}"
    else:
        what = "You are excused" if adjustment.kind == "excused" else "No late penalty applies to you"
    return f"{what}: {adjustment.reason}" if adjustment.reason else f"{what}."


def page(state: AssignmentState, mark: StudentMark, notebooks: dict[str, list[GradedCell]]) -> str:
    """Render the page. `notebooks` has the student's graded notebooks, if they have a mark, by worksheet."""
    questions: list[Question] = []
    for sheet in (sheet for sheet in state.assignment.worksheets if sheet.name in notebooks):
        own = _questions(notebooks[sheet.name], sheet, mark.notebooks[sheet.name])
        if len(state.assignment.worksheets) > 1:
            own = [replace(question, name=f"{sheet.name}, {question.name}") for question in own]
        questions += own
    return template("reports/feedback.html").render(
        chapter=state.name,
        points=state.assignment.points,
        mark=mark,
        questions=questions,
        adjustments=[_described(adjustment, state.policy.zone) for adjustment in mark.adjustments],
        notes=[str(notice) for notice in mark.notices if notice.kind.value.for_student],
    )
