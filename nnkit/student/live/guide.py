"""Follow the cells that a kernel runs, through IPython's hooks, and add to what they show."""

import ast
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from types import TracebackType
from typing import Any

from IPython.core.error import InputRejected
from IPython.core.interactiveshell import ExecutionResult
from IPython.display import display

from nnkit.checks import CheckFailed, catalogue, history, judge, observe, pictures
from nnkit.checks.observing import students_lines
from nnkit.checks.surroundings import cell_id_in
from nnkit.runtime.notebooks.cells import Cell
from nnkit.student import tutor
from nnkit.student.live import advice, open_worksheet, panels
from nnkit.student.live.definitions import CellRun, Definitions
from nnkit.student.live.displayed_panels import DisplayedPanels
from nnkit.student.live.marks import LiveMarks, State
from nnkit.student.live.names import needed_by, reached_from

BOLD, PLAIN = "\x1b[1m", "\x1b[0m"


class NotReady(InputRejected):
    """An Experiment is not run, because something that it needs is missing. The arguments are the message's lines."""

    def __str__(self) -> str:
        return "\n  ".join(self.args)

    def _render_traceback_(self) -> list[str]:
        return _shown(list(self.args))


def _shown(lines: list[str]) -> list[str]:
    """Format a headline and its details, to stand in place of a traceback."""
    return [f"{BOLD}{lines[0]}{PLAIN}", *(f"  {line}" for line in lines[1:])]


@dataclass
class _Execution:
    """One run of one cell.

    - `source`, `cell_id`: as the front end sent them. Only a front end at which a person sits sends an id.
    - `cell`: the worksheet's cell that it is, if it is one.
    - `failing`: lines about the answers with which an Experiment was run though they do not pass.
    - `continue_queue`: its error is only unfinished work, so the cells that wait behind it may run.
    """

    source: str = ""
    cell_id: str = ""
    cell: Cell | None = None
    failing: list[str] = field(default_factory=list)
    continue_queue: bool = False


class Guide:
    """The hooks into IPython, and the state that they keep between cells."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        # IPython has room for one handler of errors, and Colab has installed its own.
        self.earlier_errors = shell.custom_exceptions
        self.earlier_handler = getattr(shell, "CustomTB", None)
        self.marks: LiveMarks | None = None
        self.definitions = Definitions(shell.user_ns)
        self.displayed = DisplayedPanels()
        self.execution = _Execution()
        self.before_cell()  # the cell that imports nnkit has already begun

    def register(self) -> None:
        history.watchers.append(self.definitions.problem_with_answer)
        self.shell.events.register("pre_run_cell", self.before_cell)
        self.shell.ast_transformers.append(self)
        self.shell.set_custom_exc((Exception, KeyboardInterrupt, *self.earlier_errors), self.show_error)
        self.shell.events.register("post_run_cell", self.after_cell)

    def before_cell(self, info: object = None) -> None:
        """Find out which cell this is."""
        history.recent.clear()
        request = self.shell.get_parent() or {}
        execution = self.execution = _Execution(request.get("content", {}).get("code", ""), cell_id_in(request))
        if self.marks is None or self.marks.worksheet.locate(execution.source, execution.cell_id) is None:
            found = open_worksheet.find(execution.source, execution.cell_id)
            if found and (self.marks is None or found is not self.marks.worksheet):
                self.marks, self.displayed = LiveMarks(found, self.definitions), DisplayedPanels()
        if self.marks:
            execution.cell = self.marks.worksheet.locate(execution.source, execution.cell_id)
        self.definitions.forget_cells(request.get("metadata", {}).get("deletedCells") or [])
        self._follow_definitions(None, has_run=False)  # the cell may itself end in a check

    def _follow_definitions(self, error: BaseException | None, *, has_run: bool) -> None:
        request = self.shell.get_parent() or {}  # IPython does not announce an empty cell, so ask afresh
        code = request.get("content", {}).get("code", "")
        with suppress(Exception):  # IPython reports a cell that it cannot turn into Python
            code = self.shell.input_transformer_manager.transform_cell(code)
        answers = self.marks.worksheet.answers if self.marks else {}
        self.definitions.update(CellRun(code, cell_id_in(request), error), answers, has_run=has_run)

    # Experiments

    def visit(self, tree: ast.Module) -> ast.Module:
        """Hold back an Experiment that could not work. IPython calls this with each cell's code before it runs."""
        if self.marks and self.execution.cell in self.marks.worksheet.experiments:
            try:
                self._hold_unless_ready(self.marks, needed_by(ast.unparse(tree)))
            except KeyboardInterrupt as error:
                raise NotReady(*advice.interrupted(error)) from None
        return tree

    def _hold_unless_ready(self, marks: LiveMarks, needed: list[str]) -> None:
        answers = [name for name in needed if name in marks.worksheet.answers]
        states = {row.name: row.state for row in marks.by_answer() if row.name in answers}
        others = [name for name in reached_from(needed, marks.namespace) if name not in states]
        to_run = advice.cells_to_run(others, marks.worksheet, self.execution.cell, marks.namespace)
        for name, state in states.items():
            if state in ("changed", "not checked"):
                states[name] = _state_if_checked(name, marks.namespace[name])
        problems = advice.problems(states)
        if to_run or {"not run", "out of date", "not written", "never ends"} & set(states.values()):
            self.execution.continue_queue = True
            raise NotReady("This Experiment is waiting", *problems, *to_run, "When that is done, run this cell again.")
        self.execution.failing = problems
        if problems:
            print("This Experiment uses your answers, so what it shows may be wrong.", *problems)

    # Errors

    def show_error(
        self, shell: Any, kind: type[BaseException], error: Any, traceback: TracebackType, tb_offset: int | None = None
    ) -> None:
        """Show an error, reworded if that helps. It stays an error output, by which graders know it."""
        if lines := self._friendly_traceback(error):
            error._render_traceback_ = lambda: lines
        elif self.earlier_handler and isinstance(error, self.earlier_errors):
            self.earlier_handler(kind, error, traceback, tb_offset=tb_offset)
            return
        shell.showtraceback((kind, error, traceback), running_compiled_code=bool(students_lines(error)))

    def _friendly_traceback(self, error: BaseException) -> list[str]:
        """Return the lines to show in place of the traceback, or none to keep it."""
        if isinstance(error, CheckFailed):
            headline, *details = str(error).splitlines() or [""]
            return [*_shown([headline]), *details, *(f"  {line}" for line in self._to_run_for(error))]
        if self.marks is None:
            return []
        if isinstance(error, KeyboardInterrupt):
            return _shown(advice.interrupted(error))
        if isinstance(error, NameError) and error.name:
            lines = advice.undefined_name(error.name, self.marks.worksheet, self.execution.cell, self.shell.user_ns)
            if lines:
                return _shown(lines)
        if self.execution.failing:
            self.execution.continue_queue = True
            crash = [f"{type(error).__name__}: {error}", f"It was running {advice.last_line(error)}"]
            return _shown(
                ["This Experiment crashed", *crash, *self.execution.failing, "Mend that first, and run it again."]
            )
        places = students_lines(error)
        if isinstance(error, NotImplementedError) and places and places[-1].function in self.marks.worksheet.answers:
            step = "Write your answer in place of `raise NotImplementedError()`, and run that cell first."
            return _shown([f"{places[-1].function} is not written yet", step])
        return []

    def _to_run_for(self, failure: CheckFailed) -> list[str]:
        """Name the cells that a crashed answer needs, and that have not been run."""
        if self.marks is None or failure.status != "crashed":
            return []
        needed = reached_from(needed_by(self.execution.source), self.shell.user_ns)
        return advice.cells_to_run(needed, self.marks.worksheet, self.execution.cell, self.shell.user_ns)

    # Hints and marks

    def after_cell(self, result: ExecutionResult | None) -> None:
        execution, self.execution = self.execution, _Execution()
        if result is None:
            return
        error = result.error_before_exec or result.error_in_exec
        self._follow_definitions(error, has_run=True)
        if isinstance(error, CheckFailed):
            try:
                _show_help(error)
            except KeyboardInterrupt as interrupt:  # drawing the picture runs the answer again
                error = interrupt
        if self.marks is None:
            return
        self._show_marks(self.marks, execution, error, result.result)
        is_test = execution.cell is not None and execution.cell.is_check
        is_unfinished = isinstance(error, Exception) and not isinstance(error, NameError)
        if execution.cell_id and (execution.continue_queue or (is_test and is_unfinished)):
            # The error has been shown. If the kernel also replied with it, Run All would stop here.
            result.error_before_exec = result.error_in_exec = None

    def _show_marks(self, marks: LiveMarks, execution: _Execution, error: BaseException | None, value: object) -> None:
        tests = marks.worksheet.tests_with(execution.source)
        if not tests and error is None:
            tests = marks.worksheet.tests_settled_by(execution.source)
        state = _state_after(error)
        for test in tests:
            marks.record(test, state, _score(value, test.cell.points) if state == "passed" else 0)
        place = execution.cell_id or execution.source
        self.displayed.forget(place)
        self.displayed.refresh()
        for test in tests:
            self.displayed.add(place, partial(panels.status_line, marks, test))
        if execution.cell == marks.worksheet.last_to_run:
            self.displayed.add(place, partial(panels.summary, marks))


def _show_help(failure: CheckFailed) -> None:
    """Show a failed check's picture, if it has one, and its hints."""
    attempt = history.attempts.get(failure.exercise_id)
    if attempt is None or history.out_of_date(failure.exercise_id, attempt.answer):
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
    """Score a test that passed. As in nbgrader, one that ends in a number earns that many of its points."""
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= points:
        return value
    return points


def _state_if_checked(name: str, answer: object) -> State:
    """Run an answer's check silently, and return its state. An instructor's own exercise is not run."""
    exercise = catalogue.find(name)
    if exercise is None or catalogue.is_private(name):
        return "not checked"
    seed = secrets.randbits(64)
    status = judge(exercise, seed, observe(exercise, seed, answer)).status
    if status == "passed":
        return "passed"
    return "never ends" if status == "stopped" else "not passing"
