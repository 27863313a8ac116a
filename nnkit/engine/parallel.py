"""Train a sweep's groups on several cores, with the results and the errors that one core would give.

This process takes groups from a queue, and so does each worker once it is ready. Nobody waits for a worker to start,
and the group of one that fails goes back into the queue, so a sweep never depends on them.
"""

import atexit
import os
import threading
from collections import deque
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from nnkit.descent import Diverged, Run
from nnkit.engine import cores
from nnkit.engine.job_group import Advance, JobGroup
from nnkit.engine.jobs import MOST_CORES

if TYPE_CHECKING:
    from nnkit.engine.worker import Worker

SECONDS_PER_CORE = 0.1  # less work than this does not repay starting a worker

_workers: list["Worker"] = []


def train_all(groups: list[JobGroup], advance: Advance) -> list[list[Run]]:
    """Train each group, and return its runs. If several diverge, the first of those is reported."""
    wanted = min(len(groups), MOST_CORES, int(sum(group.seconds() for group in groups) / SECONDS_PER_CORE))
    is_main = threading.current_thread() is threading.main_thread()  # NumPy's thread limit is the whole process's
    if wanted > 1 and is_main and all(group.can_be_sent() for group in groups):
        processes = min(wanted, cores.available())
        if processes > 1:
            with cores.one_thread():
                return _ParallelSweep(groups, advance).train(start_workers(processes - 1))
    return [group.train(advance) for group in groups]


def start_workers(count: int) -> list["Worker"]:
    """Return `count` workers, making those that are missing. Each starts its process when it is first fed."""
    from nnkit.engine.worker import Worker

    while len(_workers) < count:
        _workers.append(Worker())
    return _workers[:count]


@atexit.register
def stop_workers() -> None:
    """End the workers. The next long sweep starts new ones."""
    while _workers:
        worker = _workers.pop()
        worker.kill()
        if worker.lock.acquire(timeout=1):
            worker.close()
            worker.lock.release()


if hasattr(os, "register_at_fork"):  # a forked copy of this process must not talk on our pipes
    os.register_at_fork(after_in_child=_workers.clear)


class _ParallelSweep:
    """The queue of one sweep, in which a group is known by its index. `changed` guards all shared state."""

    def __init__(self, groups: list[JobGroup], advance: Advance) -> None:
        self.groups, self.advance = groups, advance
        self.changed = threading.Condition()
        self.waiting = deque(sorted(range(len(groups)), key=lambda i: groups[i].seconds(), reverse=True))
        self.busy: dict[int, Worker] = {}
        self.runs: dict[int, list[Run]] = {}
        self.needed = len(groups)  # only the groups before this one still matter
        self.diverged: Diverged | None = None
        self.done = [0] * len(groups)  # epochs of one network
        self.shown = 0

    def train(self, workers: list["Worker"]) -> list[list[Run]]:
        try:
            for worker in workers:
                with suppress(RuntimeError):  # no more threads are allowed
                    threading.Thread(target=self._feed_worker, args=[worker], daemon=True).start()
            while (i := self._next_local_group()) is not None:
                try:
                    self._finish(i, self.groups[i].train(partial(self._count_and_show, i)))
                except Diverged as error:
                    self._finish(i, error)
        finally:  # on Ctrl-C too
            with self.changed:
                self.needed = 0
                for worker in self.busy.values():
                    worker.kill()
        if self.diverged:
            raise self.diverged
        return [self.runs[i] for i in range(len(self.groups))]

    def _take(self) -> int | None:
        while self.waiting:
            i = self.waiting.popleft()
            if i < self.needed:
                self.done[i] = 0
                return i
        return None

    def _next_local_group(self) -> int | None:
        """Wait for a group to train in this process. Returns None once all that matter are trained."""
        while True:
            with self.changed:
                i = self._take()
                if i is not None or not any(other < self.needed for other in self.busy):
                    break
                self.changed.wait(0.1)  # without a limit, Windows would not notice Ctrl-C
            self._show()
        self._show()
        return i

    def _feed_worker(self, worker: "Worker") -> None:
        """Send groups to one worker until there are none, or it fails. This runs in a thread."""
        with worker.lock:
            try:
                worker.start()
                while self._send_group(worker):
                    pass
            except Exception:  # whatever it was, this process will do the work, and meet any real error itself
                worker.close()

    def _send_group(self, worker: "Worker") -> bool:
        with self.changed:
            i = self._take()
            if i is None:
                return False
            self.busy[i] = worker
        outcome: list[Run] | Diverged | None = None
        try:
            outcome = worker.train(self.groups[i], partial(self._count, i))
        except Diverged as error:
            outcome = error
        finally:
            self._finish(i, outcome)
        return True

    def _finish(self, i: int, outcome: list[Run] | Diverged | None) -> None:
        with self.changed:
            self.busy.pop(i, None)
            if outcome is None:
                self.waiting.append(i)
            elif not isinstance(outcome, Diverged):
                self.runs[i] = outcome
            elif i < self.needed:
                self.needed, self.diverged = i, outcome
            self.changed.notify()

    def _count(self, i: int, epochs: int) -> None:
        self.done[i] += epochs

    def _count_and_show(self, i: int, epochs: int) -> None:
        self._count(i, epochs)
        self._show()

    def _show(self) -> None:
        """Advance the progress bar. Only the main thread does, as a notebook may lose what others print."""
        more = sum(self.done) - self.shown
        if more > 0:
            self.shown += more
            self.advance(more)
