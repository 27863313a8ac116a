"""`nnkit course check`: prove that an assignment's solutions earn everything, and its blanks nothing."""

import json
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from nnkit.checks import Exercise
from nnkit.checks.sealed import SUFFIX
from nnkit.runtime.notebooks import shipped
from nnkit.runtime.notebooks.cells import Cell, cell_from, read
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.merge import merge
from nnkit.runtime.running.errors import NotJudged
from nnkit.runtime.running.marking import mark
from nnkit.runtime.running.task import TIMEOUT, Mark, Task
from nnkit.storage import atomic
from nnkit.teach.course import private_exercises
from nnkit.teach.course.assignment import Assignment, sources
from nnkit.teach.course.config import course_directory
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.handouts import cell_warnings, handout, private_exercise_check, release

DRAWS = 8  # that students' copy of a private exercise holds


@dataclass
class CheckReport:
    """An assignment is sound if it has no faults. A warning is about something that may have been meant."""

    chapter: str
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    points: float = 0
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        verdict = "not sound" if self.faults else f"sound, {self.points:g} points"
        warnings = [f"Warning: {warning}" for warning in self.warnings]
        return "\n  ".join([f"{self.chapter}: {verdict}", *self.faults, *warnings, *self.notes])


def with_sealed_exercises(root: Path, chapter: str) -> Assignment:
    """Load an assignment, and put the students' copy of each private exercise beside its source notebook."""
    assignment = Assignment(root, chapter)
    for exercise in assignment.private.values():
        _write_students_copy(assignment, exercise)
    return Assignment(root, chapter) if assignment.private else assignment


def _write_students_copy(assignment: Assignment, exercise: Exercise) -> None:
    sealed = private_exercises.recorded(exercise, range(DRAWS))
    atomic.write(assignment.source / f"{exercise.id}{SUFFIX}", json.dumps(sealed))


def _check_private(assignment: Assignment, exercise: Exercise, report: CheckReport) -> None:
    found = private_exercise_check.examine(exercise)
    report.faults += found.faults
    report.warnings += found.warnings
    report.notes += found.notes
    try:
        _write_students_copy(assignment, exercise)
    except UserError:
        if not found.faults:
            raise


def _is_tested(answer: Cell, cells: list[Cell]) -> bool:
    tests = [cell.source for cell in cells if cell.is_check]
    if not answer.defines:
        return bool(tests)
    return any(name in test for test in tests for name in answer.defines)


def _marks(task: Task, sheet: Worksheet, notebook: list[Cell], notes: list[str]) -> Iterator[tuple[str, Cell, Mark]]:
    """Grade a notebook as `nnkit grade` would, and yield each cell that ran, with its name and its mark.

    Any accident that the grader forgave is added to `notes`.
    """
    entries = merge(sheet.cells, notebook).entries
    result = mark(replace(task.of(entries, {}), allow_unconfined=True))  # the code is the instructor's own
    notes += map(str, result.notes)
    for i, found in result.marks.items():
        cell = entries[i].cell
        yield cell.grade_id or f"The cell that begins {cell.source[:40]!r}", cell, found


def _falls_short(cell: Cell, found: Mark) -> bool:
    return found.status != "passed" or (cell.is_check and found.score < cell.points)


def _code(cells: list[Cell]) -> list[str]:
    return [cell.source for cell in cells if cell.code]


def refuse_failing_solutions(assignment: Assignment) -> None:
    """Raise `UserError` at a test that the solutions fail. Code that is as nnkit ships it is not run."""
    ours = {path.name: path for path in shipped.notebooks("solutions")}
    for sheet in assignment.worksheets:
        solutions = [cell_from(cell) for cell in sheet.source.cells]
        if sheet.path.name in ours and _code(solutions) == _code(read(ours[sheet.path.name])):
            continue
        refusal = f"{assignment.name} cannot be handed out, since the solutions of {sheet.path.name}"
        task = assignment.blank_task(sheet, assignment.configured_timeout or TIMEOUT, secrets.token_hex())
        try:
            marks = list(_marks(task, sheet, solutions, []))
        except NotJudged as error:
            raise UserError(f"{refusal} could not be tried: {error}.") from None
        if failed := {name: found.message for name, cell, found in marks if _falls_short(cell, found)}:
            causes = [f"{name}: {message}" for name, message in failed.items()]
            raise UserError("\n  ".join([f"{refusal} fail at {', '.join(failed)}.", *causes]))


def _check_worksheet(assignment: Assignment, sheet: Worksheet, timeout: float, report: CheckReport) -> None:
    in_full = [cell_from(cell) for cell in sheet.full.cells]
    for cell in in_full:
        if cell.answer and cell.code and not cell.graded and not _is_tested(cell, in_full):
            report.faults.append(f"{cell.grade_id} has no test.")
    task = assignment.blank_task(sheet, timeout, secrets.token_hex())
    report.warnings += cell_warnings.for_worksheet(sheet, task)
    differences = {}
    accidents: list[str] = []
    for name, cell, found in _marks(task, sheet, [cell_from(cell) for cell in sheet.source.cells], accidents):
        if _falls_short(cell, found):
            report.faults.append(f"{name} earns {found.score:g} of {cell.points:g} with the solutions. {found.message}")
            if any(each in cell.source for each in assignment.private):
                report.faults.append("If you have changed this task, change its reference in private/ too.")
        if found.unlike_nbgrader:
            differences[name] = found.unlike_nbgrader
    report.faults += [f"The solutions do not run cleanly from top to bottom: {note}." for note in accidents]
    for name, cell, found in _marks(task, sheet, sheet.cells, []):
        if found.score:
            report.faults.append(f"{name} gives {found.score:g} of {cell.points:g} to a blank worksheet.")
        if found.unlike_nbgrader:
            differences[name] = found.unlike_nbgrader
    report.warnings += [f"nnkit and stock nbgrader will differ on {name}: {why}" for name, why in differences.items()]


def _check(root: Path, timeout: float, report: CheckReport) -> None:
    assignment = Assignment(root, report.chapter)
    report.points = assignment.points
    if not assignment.points:
        report.faults.append("No cell has any points.")
    for exercise in assignment.private.values():
        _check_private(assignment, exercise, report)
    if assignment.private:
        assignment = Assignment(root, report.chapter)  # with the students' copies among its files
        # The mistakes have been tried. One that no draw exposes must not keep the worksheet from being tried too.
        assignment.private = {name: replace(each, mistakes=()) for name, each in assignment.private.items()}
    handed_out = handout.contents(assignment)
    report.faults += handed_out.leaks
    report.notes += release.remove_secrets(assignment, handed_out)
    report.warnings += [f"The hand-out leaves out {name}, since {why}." for name, why in handed_out.kept_back.items()]
    for sheet in assignment.worksheets:
        _check_worksheet(assignment, sheet, timeout, report)


def check_assignments(root: Path, chapters: tuple[str, ...], timeout: float) -> Iterator[CheckReport]:
    """Check each chapter or, if none is named, every assignment of the course."""
    for chapter in chapters or sources(course_directory(root)):
        report = CheckReport(chapter)
        try:
            _check(root, timeout, report)
        except UserError as error:
            report.faults.append(str(error))
        except NotJudged as error:
            report.faults.append(f"It could not be graded, since {error}.")
        yield report
