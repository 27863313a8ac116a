"""The grader's handle on a confined process that runs one student's code."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from nnkit.checks.stopwatch import Stopwatch
from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.running import processes, scratch, wire
from nnkit.runtime.running.errors import NotJudged, StopCause, Stopped
from nnkit.runtime.running.guards import Guard
from nnkit.runtime.running.kernels import Kernel
from nnkit.runtime.running.limits import MEMORY
from nnkit.runtime.running.loading import load, skip_url_grammar
from nnkit.runtime.running.machine_faults import Conditions

if TYPE_CHECKING:
    from nnkit.runtime.running.kernel_client import KernelClient

KERNEL_CLIENT = "nnkit.runtime.running.kernel_client"
START_SECONDS = 60
TICK = 0.05  # seconds between looks at the time used and at the scratch folder


class Sandbox:
    """A process that is ready for requests. Its code works in `folder`.

    `off` lists the guards that this computer could not give it. `fault` says what was wrong with the computer, if
    something was that may have made the student's code fail. `seconds_used` is the time of the latest request.
    """

    def __init__(self, process: processes.Process, home: Path) -> None:
        self.off: list[Guard] = []
        self.fault: str | None = None
        self.pid = 0
        self.seconds_used = 0.0
        self.folder = home / scratch.WORK
        self._process, self._home = process, home
        self._kernel: KernelClient | None = None
        self._conditions = Conditions(home)
        self._limit: float | None = None  # while a request is under way
        self._stopwatch = Stopwatch(0)
        self._most_memory = math.inf
        self._halted: Stopped | NotJudged | None = None
        self._ended = threading.Event()

    def await_ready(self) -> None:
        """Wait until the process is confined."""
        try:
            threading.Thread(target=self._watch, daemon=True).start()
            ready = self._within(START_SECONDS, lambda: wire.receive(self._process.replies))
        except (Stopped, RuntimeError):
            raise NotJudged("a process for students' code could not be started; is the disk or memory full?") from None
        assert isinstance(ready, wire.Ready)
        self.off = [Guard(words) for words in ready.off] + self._process.off
        self._stopwatch = Stopwatch(processes.processor_time([ready.pid]))
        self.pid, self._conditions.short_of_memory = ready.pid, ready.short_of_memory
        if Guard.LIMITS in self.off:  # then we look ourselves, or one loop could fill the computer's memory
            self._most_memory = _memory_of(self.pid) + MEMORY

    def start_kernel(self, kernel: Kernel, nbgrader_config: Json) -> None:
        """Have the process become a Jupyter kernel, through which all later requests go."""
        from nnkit.runtime.running.kernel_client import KernelClient

        def start() -> wire.Reply:
            client = self._kernel = KernelClient(self._home, self._is_running, nbgrader_config)
            request = wire.StartKernel(str(client.connection_file), list(kernel.command), dict(kernel.variables))
            wire.send(self._process.requests, request)
            return client.connect()

        with suppress(Stopped):
            if isinstance(self._within(START_SECONDS, start), wire.Done):
                return
        raise NotJudged(f"the notebook's kernel, `{' '.join(kernel.command) or 'ipykernel'}`, did not start")

    def ask(self, request: wire.Request, seconds: float) -> wire.Reply:
        """Get the reply to a request, which is not to be trusted. After `Stopped`, the process is gone."""
        return self._within(seconds, lambda: self._exchange(request))

    def close(self, *, patiently: bool = False) -> int | None:
        """End the process. Returns its exit status if it had ended by itself."""
        if self._ended.is_set():
            return None
        self._ended.set()
        if self._kernel:
            self._kernel.close()
        return self._process.end(patiently=patiently)

    def _exchange(self, request: wire.Request) -> wire.Reply:
        if self._kernel:
            return self._kernel.exchange(request)
        wire.send(self._process.requests, request)
        return wire.receive(self._process.replies)

    def _within(self, seconds: float, exchange: Callable[[], wire.Reply]) -> wire.Reply:
        self.seconds_used, self._limit = 0, seconds
        try:
            reply = exchange()
        except (OSError, ValueError):
            raise self._why_silent() from None
        finally:
            self._limit = None
        errors = "\n".join(map(str, wire.errors_in(reply)))
        self._check_room(processes.family(self.pid) if errors else [])
        self.fault = self.fault or self._conditions.fault(errors)
        if self._halted:
            raise self._why_silent()
        return reply

    def _is_running(self) -> bool:
        with suppress(psutil.Error):
            return not self._halted and psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE
        return False

    def _why_silent(self) -> Stopped | NotJudged:
        self._limit = None
        halted = self._halted
        status = self.close(patiently=halted is None)
        if processes.was_killed_from_outside(status):
            return NotJudged("the process that ran the code was killed from outside, perhaps for want of memory")
        self.fault = self.fault or self._conditions.fault("" if halted else "MemoryError")
        return halted or Stopped(StopCause.DIED)

    def _watch(self) -> None:
        while not self._ended.wait(TICK):
            family = processes.family(self.pid) if self.pid else []
            passed, limit = self._stopwatch.read(processes.processor_time(family)), self._limit
            if limit is not None:
                self.seconds_used += passed
                if self.seconds_used > limit:
                    self._halt(Stopped(StopCause.CELL_TIME, limit))
            if family:
                self._check_room(family)

    def _check_room(self, family: list[int]) -> None:
        try:
            self._conditions.look(family)
            if scratch.is_overfull(self._home, family):
                self._halt(Stopped(StopCause.DISK))
            elif self._most_memory < math.inf and max(map(_memory_of, [self.pid, *family])) > self._most_memory:
                self._halt(Stopped(StopCause.MEMORY))
        except OSError as error:
            self._halt(NotJudged(f"the temporary folder could not be read: {error.strerror}"))

    def _halt(self, reason: Stopped | NotJudged) -> None:
        self._halted = self._halted or reason
        self._process.interrupt()


def _memory_of(pid: int) -> int:
    """Measure a process in bytes. Windows moves a growing one out to disk, so there it is all that it was given."""
    try:
        memory = psutil.Process(pid).memory_info()
    except psutil.Error:
        return 0
    return getattr(memory, "private", memory.rss)


@contextmanager
def sandbox(
    hidden: tuple[str, ...], preload: tuple[str, ...], meanwhile: tuple[str, ...] = (), kernel: Kernel | None = None
) -> Iterator[Sandbox]:
    """Start a process that cannot see the `hidden` folders, and that can become the `kernel`. It is ended on leaving.

    It imports the modules in `preload`. While it does, this process imports those in `meanwhile`.
    """
    with ExitStack() as stack:
        try:
            home = stack.enter_context(scratch.temporary_folder())
            (home / scratch.WORK).mkdir()
            box = Sandbox(processes.start(hidden, preload, home, kernel), home)
            stack.callback(_close_quietly, box)
            skip_url_grammar()
            with suppress(Exception):  # whatever needs a broken module will say so
                load(meanwhile)
            box.await_ready()
        except OSError as error:
            raise NotJudged(f"a place for the code to run could not be made: {error}") from None
        yield box


def _close_quietly(box: Sandbox) -> None:
    with suppress(NotJudged):  # all that was asked has been answered
        box.close()
