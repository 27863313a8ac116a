"""A notebook's state, kept alive across the deaths of the process that holds it."""

import time
from contextlib import ExitStack

from nnkit.checks.catalogue import chapter_of
from nnkit.runtime.running import wire
from nnkit.runtime.running.errors import StopCause, Stopped, Unconfined
from nnkit.runtime.running.guards import Guard
from nnkit.runtime.running.sandbox import Sandbox, sandbox
from nnkit.runtime.running.task import Task

SPARE_TIMEOUTS = 10  # a submission has a minute, one timeout for each test, and this many more
TORCH = ("torch", "torch._dynamo")  # making an optimiser imports the second
TORCH_CHAPTER = "10-pytorch"


def deadline_for(task: Task) -> float:
    """When a pass over the notebook that starts now must be over, by `time.monotonic`."""
    tests = sum(entry.cell.is_check for entry in task.entries)
    return time.monotonic() + 60 + task.timeout * (tests + SPARE_TIMEOUTS)


class Session:
    """Once its process has died or been closed, the next request starts a new one and replays the finished cells."""

    def __init__(self, task: Task, deadline: float) -> None:
        self.task = task
        self.deadline = deadline
        self.off: list[Guard] = []  # the guards that this computer could not give
        self.fault: str | None = None  # what was wrong with the computer, if anything
        self.finished: list[str] = []
        self._box: Sandbox | None = None
        self._cleanup = ExitStack()

    def run(self, source: str) -> wire.Reply:
        """Run a cell."""
        reply = self.ask(wire.RunCell(source))
        self.finished.append(source)
        return reply

    def undo(self) -> None:
        """Go on as though the last cell had never run."""
        self.finished.pop()
        self.close()

    def ask(self, request: wire.Request) -> wire.Reply:
        """The reply to a request. Raises `Stopped` if the process runs out of time, or dies."""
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
        if time.monotonic() > self.deadline:
            raise Stopped(StopCause.NOTEBOOK_TIME)
        if self._box is None:
            box = sandbox(self.task.hidden, self._slow_imports(), self.task.files, self._imports_for_judging())
            self._box = self._cleanup.enter_context(box)
            self.off = self._box.off
            if Guard.FILES in self.off and not self.task.allow_unconfined:
                self.close()
                raise Unconfined("this computer cannot keep students' code away from your files")
        try:
            return self._box.ask(request, self.task.timeout)
        finally:
            self.fault = self.fault or self._box.fault

    def _slow_imports(self) -> tuple[str, ...]:
        """What every student's set-up cell will import, so that it is loaded once for the class."""
        locked = [entry.cell for entry in self.task.entries if entry.cell.grade_id and not entry.cell.answer]
        if any("import torch" in cell.source for cell in locked):
            return ("nnkit.plots", *TORCH)
        return ("nnkit.plots",)

    def _imports_for_judging(self) -> tuple[str, ...]:
        """What our own side will need, in order to run the references."""
        chapters = {chapter_of(entry.cell.grade_id) for entry in self.task.entries if entry.cell.answer}
        return TORCH if TORCH_CHAPTER in chapters and "torch" in self._slow_imports() else ()
