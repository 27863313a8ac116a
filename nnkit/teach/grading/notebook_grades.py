"""Turn the result of running a student's notebook into its automatic marks, and notices about it."""

from dataclasses import dataclass

from nnkit.runtime.notebooks.merge import Entry, Merged
from nnkit.runtime.running.task import Result
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.grading import answers, graded_notebook
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.cache import NOT_HANDED_IN, Answers, NotebookGrades
from nnkit.teach.grading.choosing import Version
from nnkit.teach.grading.graded_notebook import GradedCell
from nnkit.teach.grading.notices import Kind, Notice, notice
from nnkit.teach.pages import pictures


@dataclass
class Attempt:
    """A student's version of one worksheet, on its way to a mark. Without a version, it is the blank worksheet."""

    sheet: Worksheet
    version: Version | None
    merged: Merged
    result: Result | None = None

    @property
    def files(self) -> dict[str, str]:
        return self.version.submission.files if self.version else {}

    @property
    def work(self) -> str:
        return self.version.hand_in.digest if self.version else NOT_HANDED_IN


def _is_blank(entries: list[Entry], i: int, sheet: Worksheet) -> bool:
    """Is an answer untouched? One that may be in a picture, or in a text cell below, is for a person to look at."""
    cell, place = entries[i].cell, entries[i].place
    assert place is not None
    if cell.source.strip() not in ("", sheet.cells[place].source.strip()):
        return False
    has_text_below = any(not own.code for own in answers.added_after(entries, i))
    has_picture = pictures.contents(cell, {}) != pictures.contents(sheet.cells[place], {})
    return not (cell.graded and has_text_below) and not (has_picture and cell.attachments)


def _scores(attempt: Attempt, result: Result) -> tuple[dict[str, float | None], set[str]]:
    """Return the automatic scores, and the names of the blank answers."""
    entries, scores = attempt.merged.entries, dict[str, float | None]()
    blank = {e.cell.grade_id for i, e in enumerate(entries) if e.cell.answer and _is_blank(entries, i, attempt.sheet)}
    for i, entry in enumerate(entries):
        cell = entry.cell
        if not attempt.version or cell.grade_id in blank:
            scores[cell.grade_id] = 0
        elif cell.is_check and cell.code:
            scores[cell.grade_id] = result.marks[i].score
    return scores, blank


def _earns_everything(name: str, entries: list[Entry], result: Result) -> bool:
    """Do the tests under an answer pass, as they may if the student has written it somewhere else?"""
    start = next(i for i, entry in enumerate(entries) if entry.cell.grade_id == name)
    tests = []
    for i in range(start + 1, len(entries)):
        if entries[i].cell.answer:
            break
        if entries[i].cell.is_check and i in result.marks:
            tests.append(result.marks[i].status)
    return set(tests) == {"passed"} and not entries[start].cell.graded


def _notices(state: AssignmentState, attempt: Attempt, result: Result) -> list[Notice]:
    entries = attempt.merged.entries
    if not attempt.version:
        return [notice(Kind.NOTEBOOK_NOT_HANDED_IN, file=attempt.sheet.path.name)]
    notices = [notice(Kind.ACCIDENT, reason=str(note)) for note in attempt.merged.notes + result.notes]
    for i, mark in sorted(result.marks.items()):
        if mark.status == "stopped":
            where = entries[i].cell.grade_id.split("_check")[0] or "a cell of their own"
            notices.append(notice(Kind.STOPPED, where=where, reason=mark.reason))
    if absent := [name for name in attempt.merged.absent if not _earns_everything(name, entries, result)]:
        notices.append(notice(Kind.CELLS_ABSENT, cells=", ".join(absent)))
    if copied := state.copy_detector.note_on(attempt.sheet, entries, attempt.version.submission.path):
        notices.append(notice(Kind.CARRIES_SOLUTIONS, reason=copied))
    return notices


def total(attempt: Attempt) -> float:
    """Add up the automatic marks."""
    scores, _ = _scores(attempt, attempt.result or Result())
    return round(sum(scores.get(cell) or 0 for cell in attempt.sheet.tests), 4)


def grades(
    state: AssignmentState, attempt: Attempt, failing: dict[str, str], totals: dict[str, float]
) -> NotebookGrades:
    """Work out a notebook's automatic marks. The tests in `failing`, which the solutions fail, get none."""
    result, version = attempt.result or Result(), attempt.version
    scores, blank = _scores(attempt, result)
    not_judged = failing if version else {}
    has_lost_marks = any((scores.get(cell) or 0) < points for cell, points in attempt.sheet.tests.items())
    works = [attempt.work, *([version.submission.digest] if version else [])]
    judged = [(i, entry.cell) for i, entry in enumerate(attempt.merged.entries) if entry.cell.grade_id not in failing]
    return NotebookGrades(
        outcomes=graded_notebook.outcomes([GradedCell(cell, mark=result.marks.get(i)) for i, cell in judged]),
        scores={cell: score for cell, score in scores.items() if cell not in not_judged},
        answers=Answers(works, answers.digests(attempt.merged.entries, attempt.files)),
        source=state.assignment.marking_digest(attempt.sheet),
        blank=sorted(blank),
        notices=_notices(state, attempt, result),
        not_judged=not_judged,
        missing_modules=result.missing_modules if has_lost_marks else [],
        totals=totals,
    )
