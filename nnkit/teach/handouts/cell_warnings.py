"""Warn of what nbgrader accepts in a source notebook, but its author probably did not mean."""

import re
from collections.abc import Iterator

from nbformat import NotebookNode

from nnkit.runtime.notebooks.cells import Cell, cell_from
from nnkit.runtime.notebooks.merge import merge
from nnkit.runtime.running.notebook_run import is_judged_outside
from nnkit.runtime.running.task import Task
from nnkit.teach.course import cell_errors
from nnkit.teach.course.worksheet import Worksheet

CALLS_CHECK = re.compile(r"""^[^#\n]*\b(?:nnkit(?:\.checks)?\.check\s*\(|(?<!\.)check\(\s*["'])""", re.MULTILINE)


def _check_warnings(in_full: Cell, task: Task) -> Iterator[str]:
    if not in_full.code or not CALLS_CHECK.search(in_full.source):
        return
    if not in_full.is_check:
        yield "calls nnkit.check, but earns no automatic marks. To make it count, make it Autograder tests."
    elif not is_judged_outside(task, in_full.source):
        yield (
            "holds nnkit.check, but all or part of it will be judged inside the student's process, where a result "
            "can be faked. Give the call a cell to itself, with its exercise and its part written out."
        )


def _type_and_points_warnings(cell: NotebookNode, shown: NotebookNode) -> Iterator[str]:
    written, theirs = cell_from(cell), cell_from(shown)
    if written.graded and not written.points:
        yield "is worth 0 points. Enter its points in the Create Assignment panel."
    if written.is_check and cell.cell_type == "raw":
        yield "is a raw cell, so its tests never run, and it waits to be marked by hand. Make it a code cell."
    has_lost_its_name = written.defines and not any(name in theirs.source for name in written.defines)
    if written.answer and not written.graded and has_lost_its_name:
        yield (
            f"is handed out without the line that names {', '.join(sorted(written.defines))}. "
            "Put ### BEGIN SOLUTION and ### END SOLUTION around the body alone."
        )


def for_worksheet(sheet: Worksheet, blank_task: Task) -> Iterator[str]:
    task = blank_task.of(merge(sheet.cells, sheet.cells).entries, {})
    for place, (cell, in_full, shown) in enumerate(zip(sheet.source.cells, sheet.full.cells, sheet.shown.cells)):
        for warning in (*_type_and_points_warnings(cell, shown), *_check_warnings(cell_from(in_full), task)):
            yield f"{cell_errors.cell_label(cell, place)} {warning}"
