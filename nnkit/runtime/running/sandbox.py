"""The grader's handle on a confined process that runs one student's code."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from nnkit.runtime.running import processes, scratch, wire
from nnkit.runtime.running.errors import NotJudged, StopCause, Stopped
from nnkit.runtime.running.guards import Guard
from nnkit.runtime.running.limits import MEMORY
from nnkit.runtime.running.loading import load
from nnkit.runtime.running.machine_faults import Conditions

START_SECONDS = 300
TICK = 0.05  # seconds between looks at the clock and the scratch folder


class Sandbox:
    """A process that is ready for requests.

    `off` lists the guards that this computer could not give it. `fault` says what was wrong with the computer, if
    something was that may have made the student's code fail.
    """

    def __init__(self, process: processes.Process, folder: Path) -> None:
        self.off: list[Guard] = []
        self.fault: str | None = None
        self.pid = 0
        self._process, self._folder = process, folder
        self._conditions = Conditions(folder)
        self._deadline, self._seconds = math.inf, 0.0
        self._most_memory = math.inf
        self._halted: Stopped | NotJudged | None = None
        self._ended = threading.Event()

    def await_ready(self) -> None:
        """Wait until the process is confined."""
        try:
            threading.Thread(target=self._watch, daemon=True).start()
            ready = self.ask(None, START_SECONDS)
        except (Stopped, RuntimeError):
            raise NotJudged("a process for students' code could not be started; is the disk or memory full?") from None
        assert isinstance(ready, wire.Ready)
        self.off = [Guard(words) for words in ready.off] + self._process.off
        self.pid, self._conditions.cramped = ready.pid, ready.cramped
        if Guard.LIMITS in self.off:  # then we look ourselves, or one loop could fill the computer's memory
            self._most_memory = _memory_of(self.pid) + MEMORY

    def ask(self, request: wire.Request | None, seconds: float) -> wire.Reply:
        """The reply to a request, which is not to be trusted. After `Stopped`, the process is gone."""
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        try:
            if request is not None:
                wire.send(self._process.requests, request)
            reply = wire.receive(self._process.replies)
        except (OSError, ValueError):
            raise self._why_silent() from None
        finally:
            self._deadline = math.inf
        errors = "\n".join(map(str, wire.errors_in(reply)))
        self._look(processes.family(self.pid) if errors else [])
        self.fault = self.fault or self._conditions.fault(errors)
        if self._halted:
            raise self._why_silent()
        return reply

    def close(self, *, patiently: bool = False) -> int | None:
        """End the process. Returns its exit status if it had ended by itself."""
        if self._ended.is_set():
            return None
        self._ended.set()
        return self._process.end(patiently=patiently)

    def _why_silent(self) -> Stopped | NotJudged:
        self._deadline = math.inf
        halted = self._halted
        status = self.close(patiently=halted is None)
        if processes.was_killed_from_outside(status):
            return NotJudged("the process that ran the code was killed from outside, perhaps for want of memory")
        self.fault = self.fault or self._conditions.fault("" if halted else "MemoryError")
        return halted or Stopped(StopCause.DIED)

    def _watch(self) -> None:
        while not self._ended.wait(TICK):
            if time.monotonic() > self._deadline:
                self._halt(Stopped(StopCause.CELL_TIME, self._seconds))
            elif self.pid:
                self._look(processes.family(self.pid))

    def _look(self, family: list[int]) -> None:
        try:
            self._conditions.look(family)
            if scratch.is_overfull(self._folder, family):
                self._halt(Stopped(StopCause.DISK))
            elif self._most_memory < math.inf and _memory_of(self.pid) > self._most_memory:
                self._halt(Stopped(StopCause.MEMORY))
        except OSError as error:
            self._halt(NotJudged(f"the temporary folder could not be read: {error.strerror}"))

    def _halt(self, reason: Stopped | NotJudged) -> None:
        self._halted = self._halted or reason
        self._process.interrupt()


def _memory_of(pid: int) -> int:
    """In bytes. Windows moves a growing process out to disk, so there it is all that the process has been given."""
    try:
        memory = psutil.Process(pid).memory_info()
    except psutil.Error:
        return 0
    return getattr(memory, "private", memory.rss)


@contextmanager
def sandbox(
    hidden: tuple[str, ...],
    preload: tuple[str, ...],
    files: dict[str, str] | None = None,
    meanwhile: tuple[str, ...] = (),
) -> Iterator[Sandbox]:
    """A new process that has these `files`, and cannot see the `hidden` folders. It is ended on leaving.

    It imports the modules in `preload`. While it does, this process imports those in `meanwhile`.
    """
    with ExitStack() as stack:
        try:
            folder = stack.enter_context(scratch.temporary_folder())
            box = Sandbox(processes.start(hidden, preload, folder), folder)
            stack.callback(_close_quietly, box)
            with suppress(Exception):  # whatever needs a broken module will say so
                load(meanwhile)
            box.await_ready()
            scratch.place(folder, files or {})  # only now is there a process that clears up if this one is killed
        except OSError as error:
            raise NotJudged(f"a place for the code to run could not be made: {error}") from None
        yield box


def _close_quietly(box: Sandbox) -> None:
    with suppress(NotJudged):  # all that was asked has been answered
        box.close()
