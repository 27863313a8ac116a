"""Find a cause of a lost mark that is not the student's doing. With one, the notebook is not judged."""

import base64
import re
from pathlib import PurePosixPath

from nnkit.runtime.notes import quoted
from nnkit.runtime.running import wire
from nnkit.runtime.running.effects import effects_in
from nnkit.runtime.running.newer_python import has_newer_syntax
from nnkit.runtime.running.notebook_run import NotebookRun
from nnkit.runtime.running.task import Task


def outside_cause(task: Task, runs: list[NotebookRun]) -> str | None:
    """Word such a cause, if these runs show one. The first of them is of the whole notebook."""
    faults = (run.session.fault for run in runs if run.session.fault)
    return next(faults, None) or _broken_set_up(task, runs) or _newer_syntax(task, runs[0])


def missing_modules(task: Task, runs: list[NotebookRun]) -> list[str]:
    """List the modules that the student's code names, and that could not be imported."""
    missing = {error.missing for error in _errors(runs) if error.kind == "ModuleNotFoundError" and error.missing}
    if not missing:
        return []
    sources = [entry.cell.source for entry in task.entries if entry.is_students and entry.cell.code]
    sources += [_text(task, name) for name in task.students_files if name.endswith(".py")]
    words = set(re.findall(r"\w+", "\n".join(sources)))
    return sorted(module for module in missing if words.issuperset(module.split(".")))


def _errors(runs: list[NotebookRun]) -> list[wire.Failed]:
    return [error for run in runs for errors in run.errors.values() for error in errors]


def _text(task: Task, name: str) -> str:
    return base64.b64decode(task.files[name]).decode(errors="replace")


def _broken_set_up(task: Task, runs: list[NotebookRun]) -> str | None:
    """Blame a cell of the course's that lacked a module or time before the student's code ran, if it was missed."""
    if any(name.endswith((".py", ".pyc", ".so")) for name in task.files):  # one may hide a library
        return None
    undefined = {error.missing for error in _errors(runs) if error.kind == "NameError"}
    for i, found in runs[0].marks.items():
        entry = task.entries[i]
        if entry.is_students or entry.cell.is_check:
            break
        has_failed = found.status == "stopped" or found.error in ("ImportError", "ModuleNotFoundError")
        if has_failed and any(statement.binds & undefined for statement in effects_in(entry.cell.source)):
            return f"the course's cell {quoted(entry.cell.source)} fails on this computer: {found.message}"
    return None


def _newer_syntax(task: Task, run: NotebookRun) -> str | None:
    """Blame this Python for refusing a cell or a file of the student's that a newer one accepts."""
    if task.is_trial:  # this Python is the student's own
        return None
    refused = {}
    for i, errors in run.errors.items():
        for error in (error for error in errors if error.kind == "SyntaxError"):
            if task.entries[i].is_students:
                refused[f"the cell that begins {quoted(task.entries[i].cell.source)}"] = task.entries[i].cell.source
            named = [name for name in task.students_files if f"({PurePosixPath(name).name}," in error.message]
            refused |= {name: _text(task, name) for name in named}
    for where, source in refused.items():
        if has_newer_syntax(source):
            return f"{where} is written for a newer Python than the one that ran it. Grade it with a newer one"
    return None
