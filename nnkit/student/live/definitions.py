"""Notice when a function in the kernel is no longer the one in its cell, because that cell failed or was changed."""

import difflib
import re
import traceback
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from nnkit.runtime.notebooks.statements import statements
from nnkit.student.live.names import Namespace, given_by, is_made_in, reached_from


@dataclass(frozen=True)
class CellRun:
    """One run of a cell: its code as plain Python, its id if the front end sent one, and the error that ended it."""

    code: str
    cell_id: str = ""
    error: BaseException | None = None

    def definitions(self) -> dict[str, str]:
        """Find the statement that gives each name, among those that came before the error."""
        done = statements(self.code) or []
        if self.error:
            frames = traceback.extract_tb(self.error.__traceback__)
            line = next((frame.lineno for frame in frames if frame.name == "<module>"), None) or 0
            done = [statement for statement in done if statement.lines.stop < line]
        return {name: statement.source for statement in done for name in given_by(statement.source)}


@dataclass
class _Definition:
    """A function, the id of the cell that made it if that is known, and what has gone wrong there since."""

    value: object
    cell_id: str
    statement: str
    problem: str = ""


def near_miss(name: str, others: Iterable[str]) -> str | None:
    """Find the name that is most likely a misspelling of `name`."""
    by_lower_case = {other.lower(): other for other in sorted(others) if other != name}
    close = difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.75)
    return by_lower_case[close[0]] if close else None


class Definitions:
    """Where each of a notebook's answers and functions came from, and whether it is out of date."""

    def __init__(self, namespace: Namespace) -> None:
        self.namespace = namespace
        self._known: dict[str, _Definition] = {}
        self._given_by_cell: dict[str, dict[str, str]] = {}

    def forget_cells(self, cell_ids: Collection[str]) -> None:
        """Forget deleted cells. Merging or moving a cell deletes it too, so its code may live on under another id."""
        for cell_id in cell_ids:
            self._given_by_cell.pop(cell_id, None)
        for definition in self._known.values():
            if definition.cell_id in cell_ids:
                definition.cell_id = ""

    def update(self, run: CellRun, answers: Collection[str], *, has_run: bool) -> None:
        """Take note of a cell that has run or is about to. `answers` are the names that the worksheet asks for."""
        given = run.definitions()
        if run.cell_id:
            self._given_by_cell[run.cell_id] = given
        known = {}
        new_names = {name for name in given if name not in answers}
        for name, value in list(self.namespace.items()):
            if name not in answers and not is_made_in(value, self.namespace):
                continue
            definition = self._known.get(name)
            if definition is None or definition.value is not value or (has_run and name in given):
                is_from_here = has_run and (name in given or _tries_to_define(run.code, name))
                definition = _Definition(value, run.cell_id if is_from_here else "", given.get(name, ""))
            elif name not in given:
                self._review(name, definition, run, new_names)
            known[name] = definition
        self._known = known

    def _review(self, name: str, definition: _Definition, run: CellRun, other_names: set[str]) -> None:
        """Mark a definition as out of date, if the cell that has just left it untouched is its own."""
        misspelt = near_miss(name, other_names)
        if definition.cell_id and run.cell_id:
            if definition.cell_id != run.cell_id:
                return
            for cell_id, given in self._given_by_cell.items():
                if given.get(name) == definition.statement:  # another cell has the very same code
                    definition.cell_id = cell_id
                    return
        elif not _looks_like_its_cell(name, misspelt, run):
            return
        if run.error and (not misspelt or _tries_to_define(run.code, name)):
            definition.problem = (
                f"The cell that defines `{name}` failed when you last ran it ({type(run.error).__name__})."
            )
        else:
            spelling = f" It defines `{misspelt}`: is that a slip in spelling?" if misspelt else ""
            definition.problem = f"The cell that defined `{name}` no longer does.{spelling}"

    def problem_with(self, names: list[str]) -> str:
        """Say why one of these functions, or one that they call, is out of date. Returns "" if none is."""
        for name in reached_from(names, self.namespace):
            definition = self._known.get(name)
            if definition and definition.problem and definition.value is self.namespace.get(name):
                return definition.problem
        return ""

    def problem_with_answer(self, exercise_id: str, answer: object) -> str:
        """Say why the function that was passed to a check is out of date. Returns "" if it is not."""
        names = [exercise_id, getattr(answer, "__name__", "")]
        return self.problem_with([name for name in names if self.namespace.get(name) is answer])


def _tries_to_define(code: str, name: str) -> bool:
    """Does the text hold a definition of the name, even if it does not parse?"""
    return bool(re.search(rf"^[ \t]*(?:def|class) +{re.escape(name)}\b", code, re.MULTILINE))


def _looks_like_its_cell(name: str, misspelt: str | None, run: CellRun) -> bool:
    """Tell a function's cell by its text, where there is no id. `relu2` beside `relu` is a second function."""
    if run.error and _tries_to_define(run.code, name):
        return True
    if misspelt is None or not _tries_to_define(run.code, misspelt):
        return False
    is_rearranged = sorted(misspelt.lower()) == sorted(name.lower())
    lacks_a_letter = any(name[:i] + name[i + 1 :] == misspelt for i in range(len(name)) if name[i].isalpha())
    return (is_rearranged or lacks_a_letter) and not re.search(rf"\b{re.escape(name)}\(", run.code)
