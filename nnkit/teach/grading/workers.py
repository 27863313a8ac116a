"""Spread tasks over this computer's cores, or over a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from nnkit.engine import cores
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.running.errors import NotJudged, Unconfined
from nnkit.runtime.running.marking import mark
from nnkit.runtime.running.sandbox import sandbox
from nnkit.runtime.running.session import FOR_CHECKS
from nnkit.runtime.running.task import Result, Task

TRIES = 3
FEW = 3  # tasks that the first worker gets through sooner than a second one could start
MOST_ON_WINDOWS = 61  # processes that one pool can wait for
Key = TypeVar("Key")
Job = TypeVar("Job")
Made = TypeVar("Made")


def _follow_parent() -> None:
    """In a worker: leave Ctrl-C to the grader, and end when it does, however it does."""

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["OMP_NUM_THREADS"] = "1"
    threading.Thread(target=watch, daemon=True).start()


def _warm_up(hidden: tuple[str, ...]) -> None:
    """In a worker: load what students' code needs into the process that sandboxes are forked from."""
    with sandbox(hidden, FOR_CHECKS):
        pass


def _outcome(future: Future[Made]) -> Made | NotJudged:
    """Get a task's result. A student's code cannot raise anything here, so an exception means `NotJudged`."""
    try:
        return future.result()
    except BrokenExecutor:
        raise
    except NotJudged as fault:
        return fault
    except Exception as error:
        return NotJudged(f"{type(error).__name__}: {error}")


@dataclass(frozen=True)
class Workers:
    executor: Executor
    width: Callable[[], int]  # how many tasks it can run at once
    warming: Future[None] | None = None  # one worker's loading of the libraries

    def results(self, tasks: Iterable[tuple[Key, Task]]) -> Iterator[tuple[Key, Result | NotJudged]]:
        """Mark each notebook, and yield the results as they finish."""
        return self.outcomes(mark, tasks)

    def outcomes(
        self, work: Callable[[Job], Made], tasks: Iterable[tuple[Key, Job]]
    ) -> Iterator[tuple[Key, Made | NotJudged]]:
        """Yield what `work` makes of each task, as they finish. Only a few are drawn ahead, so memory stays flat.

        One that is not judged is tried again with nothing else running, in case a neighbour was the cause.
        """
        waiting = iter(tasks)
        first = list(islice(waiting, FEW + 1))
        is_few = self.warming is not None and len(first) <= FEW
        waiting = chain(first, waiting)
        running: dict[Future[Made], tuple[Key, Job]] = {}
        failed: list[tuple[Key, Job]] = []
        while True:
            if not running:
                for key, task in failed:
                    yield key, self._again(work, task)
                failed.clear()
            if not failed:
                ahead = 1 if is_few else 3 * self.width()
                for key, task in islice(waiting, max(0, ahead - len(running))):
                    if self.warming:  # or the task would go to a second worker, which has not started yet
                        wait([self.warming])
                    running[self.executor.submit(work, task)] = key, task
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                (key, task), outcome = running.pop(future), _outcome(future)
                if isinstance(outcome, NotJudged) and not isinstance(outcome, Unconfined):
                    failed.append((key, task))
                else:
                    yield key, outcome

    def _again(self, work: Callable[[Job], Made], task: Job) -> Made | NotJudged:
        for _ in range(TRIES - 1):
            outcome = _outcome(self.executor.submit(work, task))
            if not isinstance(outcome, NotJudged):
                break
        return outcome


@contextmanager
def started(jobs: int | None, scheduler: str | None, hidden: list[Path]) -> Iterator[Workers]:
    """Start `jobs` processes, by default one for each core, or connect to a Dask scheduler's workers.

    One process at once loads what students' code needs, while the caller loads nbgrader. It will not see `hidden`.
    """
    most = jobs or cores.allowed()
    if os.name == "nt":
        most = min(most, MOST_ON_WINDOWS)
    if scheduler is None:
        others = set(multiprocessing.active_children())
        pool = ProcessPoolExecutor(most, multiprocessing.get_context("spawn"), _follow_parent)
        try:
            folders = tuple(str(folder.resolve()) for folder in hidden)
            yield Workers(pool, lambda: most, pool.submit(_warm_up, folders))
        finally:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()  # without waiting for an endless loop's time to run out
            pool.shutdown(cancel_futures=True)
        return
    try:
        from distributed import Client
    except ImportError:
        raise UserError("--scheduler needs Dask: run `pip install distributed`, here and on the workers.") from None
    with Client(scheduler, timeout=10) as client:
        yield Workers(client.get_executor(pure=False), lambda: max(most, sum(client.nthreads().values())))
