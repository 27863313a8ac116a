"""Another Python that trains groups, and the pipes to it.

Threads would wait for each other's turn at the interpreter, since NumPy's calls here last microseconds. A fork is
unsafe in a notebook and on macOS, and `multiprocessing` runs the user's script again. So this is a plain new process.
It serves one sweep after another, and ends when its pipe closes or it has been idle for a minute.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

from nnkit.descent import Diverged, Run
from nnkit.engine.cores import THREAD_LIMITS
from nnkit.engine.job_group import CODE_VERSION, Advance, JobGroup

IDLE_SECONDS = 60
PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from nnkit.engine.worker import serve; serve()"


class Worker:
    """A worker process. Hold `lock` while using it. If it cannot start or has died, any exception may be raised."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Start the process unless it is running, and wait until it has imported nnkit."""
        if self._process and self._process.poll() is None:
            return
        self.close()
        program = Path(sys.executable)
        if getattr(sys, "frozen", False) or not program.name.lower().startswith("python"):
            raise OSError(f"{program} is an application with Python inside, and must not be started again")
        self._process = subprocess.Popen(
            [program, "-P", "-c", PROGRAM, Path(__file__).parents[2], *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # Ctrl-C reaches it too, and one traceback is enough
            cwd=program.parent,  # Windows would not let the user rename a folder that it was working in
            env=os.environ | dict.fromkeys(THREAD_LIMITS, "1"),
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        if self._receive() != CODE_VERSION:
            raise OSError("the worker has imported other code")

    def train(self, group: JobGroup, advance: Advance) -> list[Run]:
        """Run `group.train(advance)` in the worker."""
        assert self._process and self._process.stdin
        _send(self._process.stdin, group)
        while isinstance(reply := self._receive(), int):
            advance(reply)
        if isinstance(reply, Diverged):
            raise reply
        assert isinstance(reply, list)
        return reply

    def _receive(self) -> object:
        assert self._process and self._process.stdout
        return pickle.load(self._process.stdout)

    def kill(self) -> None:
        """From any thread: end the process, so that whoever is talking to it gets an exception."""
        if process := self._process:
            process.kill()

    def close(self) -> None:
        """End the process, and close its pipes."""
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def serve() -> None:
    """Train groups, in the worker. When the parent has gone, the next read or write raises, and that ends it."""
    _send(sys.stdout.buffer, CODE_VERSION)
    while True:
        _train(_next_group())


def _next_group() -> JobGroup:
    idle = threading.Timer(IDLE_SECONDS, os._exit, [0])
    idle.start()
    try:
        return pickle.load(sys.stdin.buffer)
    finally:
        idle.cancel()


def _train(group: JobGroup) -> None:
    replies = sys.stdout.buffer
    try:
        _send(replies, group.train(lambda done: _send(replies, done)))
    except Diverged as error:
        _send(replies, error)
