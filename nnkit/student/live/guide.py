"""Follow the cells that a kernel runs, through IPython's hooks, and add to what they show."""

import ast
import secrets
from dataclasses import dataclass, field
from functools import partial
from types import TracebackType
from typing import Any

from IPython.core.error import InputRejected
from IPython.core.interactiveshell import ExecutionResult
from IPython.display import display

from nnkit.checks import CheckFailed, catalogue, history, judge, observe, pictures
from nnkit.checks.observing import students_lines
from nnkit.runtime.notebooks.cells import Cell
from nnkit.student import tutor
from nnkit.student.live import advice, panels, sheet
from nnkit.student.live.board import Board
from nnkit.student.live.names import needed_by, reached_from
from nnkit.student.live.standing import Standing, State

BOLD, PLAIN = "\x1b[1m", "\x1b[0m"


class NotReady(InputRejected):
    """An Experiment is not run, because something that it needs is missing. The arguments are the message's lines."""

    def __str__(self) -> str:
        return "\n  ".join(self.args)

    def _render_traceback_(self) -> list[str]:
        return _shown(list(self.args))


def _shown(lines: list[str]) -> list[str]:
    """A headline and its details, as they stand in place of a traceback."""
    return [f"{BOLD}{lines[0]}{PLAIN}", *(f"  {line}" for line in lines[1:])]


@dataclass
class _Run:
    """One run of one cell.

    - `source`, `cell_id`: as the front end sent them. Only a front end at which a person sits sends an id.
    - `cell`: the worksheet's cell that it is, if it is one.
    - `failing`: lines about the answers with which an Experiment was run though they do not pass.
    - `go_on`: its error is only unfinished work, so the cells that wait behind it may run.
    """

    source: str = ""
    cell_id: str = ""
    cell: Cell | None = None
    failing: list[str] = field(default_factory=list)
    go_on: bool = False


class Guide:
    """The hooks, and what they remember between cells."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.standing: Standing | None = None
        self.board = Board()
        self.run = _Run()
        self.before_cell()  # the cell that imports nnkit has already begun

    def register(self) -> None:
        self.shell.events.register("pre_run_cell", self.before_cell)
        self.shell.ast_transformers.append(self)
        self.shell.set_custom_exc((Exception, KeyboardInterrupt), self.show_error)
        self.shell.events.register("post_run_cell", self.after_cell)

    def before_cell(self, info: object = None) -> None:
        """Find out which cell this is."""
        history.recent.clear()
        request = self.shell.get_parent() or {}
        run = self.run = _Run(request.get("content", {}).get("code", ""), request.get("metadata", {}).get("cellId", ""))
        if self.standing is None or self.standing.sheet.locate(run.source, run.cell_id) is None:
            found = sheet.find(run.source, run.cell_id)
            if found and (self.standing is None or found is not self.standing.sheet):
                self.standing, self.board = Standing(found, self.shell.user_ns), Board()
        if self.standing:
            run.cell = self.standing.sheet.locate(run.source, run.cell_id)

    # Experiments

    def visit(self, tree: ast.Module) -> ast.Module:
        """IPython calls this with a cell's code before it runs. An Experiment that could not work is held back."""
        if self.standing and self.run.cell in self.standing.sheet.experiments:
            try:
                self._hold_unless_ready(self.standing, needed_by(ast.unparse(tree)))
            except KeyboardInterrupt as error:
                raise NotReady(*advice.interrupted(error)) from None
        return tree

    def _hold_unless_ready(self, standing: Standing, needed: list[str]) -> None:
        answers = [name for name in needed if name in standing.sheet.answers]
        states = {row.name: row.state for row in standing.rows() if row.name in answers}
        others = [name for name in reached_from(needed, standing.namespace) if name not in states]
        to_run = advice.cells_to_run(others, standing.sheet, self.run.cell, standing.namespace)
        for name, state in states.items():
            if state in ("changed", "not checked"):
                states[name] = _state_if_checked(name, standing.namespace[name])
        troubles = advice.troubles(states)
        if to_run or {"not run", "not written", "never ends"} & set(states.values()):
            self.run.go_on = True
            raise NotReady("This Experiment is waiting", *troubles, *to_run, "When that is done, run this cell again.")
        self.run.failing = troubles
        if troubles:
            print("This Experiment uses your answers, so what it shows may be wrong.", *troubles)

    # Errors

    def show_error(
        self, shell: Any, kind: type[BaseException], error: Any, traceback: TracebackType, tb_offset: int | None = None
    ) -> None:
        """Every error stays an error output, by which graders know it. Only its words may change."""
        if lines := self._words_for(error):
            error._render_traceback_ = lambda: lines
        shell.showtraceback((kind, error, traceback), running_compiled_code=bool(students_lines(error)))

    def _words_for(self, error: BaseException) -> list[str]:
        """No words leave the usual traceback."""
        if isinstance(error, CheckFailed):
            headline, *details = str(error).splitlines() or [""]
            return [*_shown([headline]), *details, *(f"  {line}" for line in self._to_run_for(error))]
        if self.standing is None:
            return []
        if isinstance(error, KeyboardInterrupt):
            return _shown(advice.interrupted(error))
        if isinstance(error, NameError) and error.name:
            lines = advice.too_early(error.name, self.standing.sheet, self.run.cell, self.shell.user_ns)
            if lines:
                return _shown(lines)
        if self.run.failing:
            self.run.go_on = True
            crash = [f"{type(error).__name__}: {error}", f"It was running {advice.last_line(error)}"]
            return _shown(["This Experiment crashed", *crash, *self.run.failing, "Mend that first, and run it again."])
        places = students_lines(error)
        if isinstance(error, NotImplementedError) and places and places[-1].function in self.standing.sheet.answers:
            step = "Write your answer in place of `raise NotImplementedError()`, and run that cell first."
            return _shown([f"{places[-1].function} is not written yet", step])
        return []

    def _to_run_for(self, failure: CheckFailed) -> list[str]:
        """An answer may have crashed for want of a cell that has not been run."""
        if self.standing is None or failure.status != "crashed":
            return []
        needed = reached_from(needed_by(self.run.source), self.shell.user_ns)
        return advice.cells_to_run(needed, self.standing.sheet, self.run.cell, self.shell.user_ns)

    # Hints and marks

    def after_cell(self, result: ExecutionResult | None) -> None:
        run, self.run = self.run, _Run()
        if result is None:
            return
        error = result.error_before_exec or result.error_in_exec
        if isinstance(error, CheckFailed):
            try:
                _show_help(error)
            except KeyboardInterrupt as interrupt:  # drawing the picture runs the answer again
                error = interrupt
        if self.standing is None:
            return
        self._show_marks(self.standing, run, error, result.result)
        is_test = run.cell is not None and run.cell.is_check
        is_unfinished = isinstance(error, Exception) and not isinstance(error, NameError)
        if run.cell_id and (run.go_on or (is_test and is_unfinished)):
            # The error has been shown. If the kernel also replied with it, Run All would stop here.
            result.error_before_exec = result.error_in_exec = None

    def _show_marks(self, standing: Standing, run: _Run, error: BaseException | None, value: object) -> None:
        tests = standing.sheet.tests_with(run.source)
        if not tests and error is None:
            tests = standing.sheet.tests_settled_by(run.source)
        state = _state_after(error)
        for test in tests:
            standing.record(test, state, _score(value, test.cell.points) if state == "passed" else 0)
        place = run.cell_id or run.source
        self.board.forget(place)
        self.board.refresh()
        for test in tests:
            self.board.add(place, partial(panels.strip, standing, test))
        if run.cell == standing.sheet.last_to_run:
            self.board.add(place, partial(panels.summary, standing))


def _show_help(failure: CheckFailed) -> None:
    """The picture, if there is one, and the hints."""
    attempt = history.attempts.get(failure.exercise_id)
    if attempt is None:
        return
    exercise = attempt.exercise
    if failure.status == "wrong":
        pictures.show(exercise, attempt.answer)
    if hints := tutor.folded_hints(exercise, tutor.lectures_nearby(exercise.id), attempt.failure):
        display({"text/markdown": hints, "text/plain": f'For a hint, run nnkit.hint("{exercise.id}").'}, raw=True)


def _state_after(error: BaseException | None) -> State:
    if error is None:
        return "not judged" if any(verdict.status == "not judged" for verdict in history.recent) else "passed"
    if isinstance(error, KeyboardInterrupt | NameError):
        return "not checked"
    return "never ends" if isinstance(error, CheckFailed) and error.status == "stopped" else "not passing"


def _score(value: object, points: float) -> float:
    """As in nbgrader, a test that ends in a number earns that many of its points."""
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= points:
        return value
    return points


def _state_if_checked(name: str, answer: object) -> State:
    """How an answer would fare in its check. An instructor's own exercise is given the benefit of the doubt."""
    exercise = catalogue.find(name)
    if exercise is None or catalogue.is_private(name):
        return "not checked"
    seed = secrets.randbits(64)
    status = judge(exercise, seed, observe(exercise, seed, answer)).status
    if status == "passed":
        return "passed"
    return "never ends" if status == "stopped" else "not passing"
