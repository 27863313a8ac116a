"""A notebook's state, kept alive across the deaths of the process that holds it."""

import re
from contextlib import ExitStack
from dataclasses import dataclass

from nnkit.checks.catalogue import chapter_of
from nnkit.runtime.running import kernels, scratch, wire
from nnkit.runtime.running.errors import StopCause, Stopped, Unconfined
from nnkit.runtime.running.guards import Guard
from nnkit.runtime.running.sandbox import KERNEL_CLIENT, Sandbox, sandbox
from nnkit.runtime.running.task import Task

SPARE_TIMEOUTS = 10  # a submission has a minute, one timeout for each test, and this many more
FOR_CHECKS = ("nnkit.plots",)
TORCH = ("torch", "torch._dynamo")  # making an optimiser imports the second
TORCH_CHAPTER = "10-pytorch"
# Libraries that are slow to load, and that start no thread in loading, so that a process which has them can fork.
SLOW_LIBRARIES = "nnkit|numpy|matplotlib|pandas|scipy|seaborn|sklearn|sympy|torch"
SLOW_IMPORT = re.compile(rf"^(?:import|from) +((?:{SLOW_LIBRARIES})\b[\w.]*)", re.MULTILINE)


@dataclass
class TimeBudget:
    """The seconds that a notebook's cells may still use between them, as a `Stopwatch` counts them."""

    seconds: float

    @staticmethod
    def of(task: Task) -> "TimeBudget":
        """Work out the time for one run of the whole notebook."""
        tests = sum(entry.cell.is_check for entry in task.entries)
        return TimeBudget(60 + task.timeout * (tests + SPARE_TIMEOUTS))


class Session:
    """Runs cells in the course's kernel, or else in a bare IPython shell, which is all that `nnkit.check` needs.

    Once its process has died or been closed, the next request starts a new one and replays the finished cells.
    """

    def __init__(self, task: Task, budget: TimeBudget, *, in_kernel: bool = False) -> None:
        self.task = task
        self.budget = budget
        self.off: list[Guard] = []  # the guards that this computer could not give
        self.fault: str | None = None  # what was wrong with the computer, if anything
        self.finished: list[str] = []
        self._in_kernel = in_kernel
        self._box: Sandbox | None = None
        self._cleanup = ExitStack()

    def run(self, request: wire.RunCell | wire.RunTest) -> wire.Reply:
        """Run a cell."""
        reply = self.ask(request)
        self.finished.append(request.code)
        return reply

    def undo(self) -> None:
        """Go on as though the last cell had never run."""
        self.finished.pop()
        self.close()

    def ask(self, request: wire.Request) -> wire.Reply:
        """Get the reply to a request. Raises `Stopped` if the process runs out of time, or dies."""
        try:
            if self._box is None:
                for source in list(self.finished):
                    self._send(wire.RunCell(source))
            return self._send(request)
        except Stopped:
            self.close()
            raise

    def close(self) -> None:
        """End the process, and all that it started."""
        self._cleanup.close()
        self._box = None

    def _send(self, request: wire.Request) -> wire.Reply:
        if self.budget.seconds <= 0:
            raise Stopped(StopCause.NOTEBOOK_TIME)
        box = self._box = self._box or self._start()
        try:
            return box.ask(request, self.task.timeout)
        finally:
            self.budget.seconds -= box.seconds_used
            self.fault = self.fault or box.fault

    def _start(self) -> Sandbox:
        task, kernel = self.task, kernels.find(self.task.kernel) if self._in_kernel else None
        box = self._cleanup.enter_context(sandbox(task.hidden, self._slow_imports(), self._own_imports(), kernel))
        self.off = box.off
        if Guard.FILES in box.off and not task.allow_unconfined:
            raise Unconfined("this computer cannot keep students' code away from your files")
        scratch.place(box.folder, task.files_with_notebook(), task.executables | task.students_files)
        if kernel:
            box.start_kernel(kernel, task.nbgrader_config)
        return box

    def _slow_imports(self) -> tuple[str, ...]:
        """List what the course's cells will import, so that it is loaded once for the class."""
        given = "\n".join(entry.cell.source for entry in self.task.entries if entry.cell.code and not entry.is_students)
        modules: list[str] = SLOW_IMPORT.findall(given) if self._in_kernel else list(FOR_CHECKS)
        if "import torch" in given:
            modules += TORCH
        return tuple(dict.fromkeys(modules))

    def _own_imports(self) -> tuple[str, ...]:
        """List what our own side will need, in order to run the references or to talk to a kernel."""
        chapters = {chapter_of(entry.cell.grade_id) for entry in self.task.entries if entry.cell.answer}
        modules = TORCH if TORCH_CHAPTER in chapters and "torch" in self._slow_imports() else ()
        return (*modules, KERNEL_CLIENT) if self._in_kernel else modules
