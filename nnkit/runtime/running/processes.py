"""Start and end the process in which a student's code runs: forked from a warm one on Linux, and new elsewhere."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Protocol

import psutil

from nnkit.runtime.running import environment
from nnkit.runtime.running.errors import NotJudged
from nnkit.runtime.running.guards import Guard
from nnkit.runtime.running.kernels import Kernel

DYING_SECONDS = 2  # for a process that has stopped answering to finish dying, so that the cause is known
END_NOW, END_PATIENTLY = b"-", b"?"


@dataclass(frozen=True)
class Settings:
    """What `sandbox_process` is started with: the folders to hide, and the modules to load.

    One that `is_kernel` becomes a Jupyter kernel, and may also read the `kernel_folders`.
    One that forks gets its `control` socket's number. Any other gets the id of the `grader`, which it must not outlive.
    """

    hidden: Sequence[str]
    is_kernel: bool = False
    kernel_folders: Sequence[str] = ()
    preload: Sequence[str] = ()
    control: int | None = None
    grader: int = 0


class Process(Protocol):
    """A process that serves requests. `off` lists the guards that this way of starting it cannot give."""

    requests: IO[bytes]
    replies: IO[bytes]
    off: list[Guard]

    def interrupt(self) -> None:
        """From another thread: make a read or a write that is waiting fail."""

    def end(self, *, patiently: bool) -> int | None:
        """End it, and all that it started. If it had ended already, returns its status, or minus its signal."""


def start(hidden: tuple[str, ...], preload: tuple[str, ...], scratch: Path, kernel: Kernel | None) -> Process:
    """Start a process that works in `scratch`, cannot see the `hidden` folders, and can become the `kernel`."""
    settings = Settings(hidden, kernel is not None, kernel.folders if kernel else ())
    if kernel and kernel.command:  # another program would not inherit the modules
        preload = ()
    if sys.platform == "linux" and hasattr(os, "fork"):
        return _Forked(_forker(settings), preload, scratch)
    return _Fresh(replace(settings, preload=preload), scratch)


def family(pid: int) -> list[int]:
    """List the process, and those that it has started."""
    members = {pid}
    if sys.platform == "linux":
        for other in psutil.pids():
            with suppress(OSError):
                if os.getpgid(other) == pid:
                    members.add(other)
    else:
        with suppress(psutil.Error):
            members.update(child.pid for child in psutil.Process(pid).children(recursive=True))
    return list(members)


def processor_time(pids: list[int]) -> float:
    """Add up the seconds that these processes have used, with those of their children that have ended."""
    seconds = 0.0
    for pid in pids:
        with suppress(psutil.Error):
            used = psutil.Process(pid).cpu_times()
            seconds += used.user + used.system + used.children_user + used.children_system
    return seconds


def _command(settings: Settings) -> list[str]:
    # The option -P would also keep the current folder out of the path, but a kernel would then never put it back.
    program = "import sys; del sys.path[0]; from nnkit.runtime.running.sandbox_process import main; main()"
    return [sys.executable, "-c", program, json.dumps(vars(settings))]


@dataclass(frozen=True)
class _Forker:
    """A process that forks sandboxes, one at a time. It ends when its control socket closes, however we end."""

    process: subprocess.Popen[bytes]
    control: socket.socket


_forkers: dict[object, _Forker] = {}


def _forker(settings: Settings) -> _Forker:
    """Get this thread's forking process, which is started anew if it has died."""
    key = (settings, os.getpid(), threading.get_ident())
    if key in _forkers and _forkers[key].process.poll() is None:
        return _forkers[key]
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            _command(replace(settings, control=theirs.fileno())),
            env=environment.for_students_code(is_kernel=settings.is_kernel),
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    _forkers[key] = _Forker(process, ours)
    return _forkers[key]


class _Forked:
    """A forked child, with one socket for its requests. On another, the forker is told to end it."""

    def __init__(self, forker: _Forker, preload: tuple[str, ...], scratch: Path) -> None:
        self.off: list[Guard] = []
        self._channel, their_channel = socket.socketpair()
        self._stop_socket, their_stop_socket = socket.socketpair()
        with their_channel, their_stop_socket:
            message = json.dumps([str(scratch), preload]).encode()
            socket.send_fds(forker.control, [message], [their_channel.fileno(), their_stop_socket.fileno()])
        self.requests: IO[bytes] = self._channel.makefile("wb")
        self.replies: IO[bytes] = self._channel.makefile("rb")

    def interrupt(self) -> None:
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)

    def end(self, *, patiently: bool) -> int | None:
        try:
            self._stop_socket.settimeout(60)
            self._stop_socket.send(END_PATIENTLY if patiently else END_NOW)
            return json.loads(self._stop_socket.recv(100))
        except (OSError, ValueError):
            raise NotJudged("the process that watches over students' code was killed") from None
        finally:
            with suppress(OSError), self._stop_socket, self._channel, self.replies, self.requests:
                pass


class _Fresh:
    """A newly started process. It has a group of its own, so a Ctrl-C meant for us is not taken for its fault."""

    def __init__(self, settings: Settings, scratch: Path) -> None:
        self.off = [Guard.ENDING]
        self._process = subprocess.Popen(
            _command(replace(settings, grader=os.getpid())),
            env=environment.for_students_code(is_kernel=settings.is_kernel),
            cwd=scratch,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same, on Windows
        )
        assert self._process.stdin and self._process.stdout
        self.requests, self.replies = self._process.stdin, self._process.stdout
        self._killed_by_us = False
        self._offspring: list[psutil.Process] = []

    def interrupt(self) -> None:
        if self._process.poll() is None:
            self._killed_by_us = True
            with suppress(psutil.Error):  # on Windows, a virtual environment's Python is itself among these
                self._offspring = psutil.Process(self._process.pid).children(recursive=True)
            for process in self._offspring:
                with suppress(psutil.Error):
                    process.kill()
            self._process.kill()
        if sys.platform != "win32":
            with suppress(OSError):  # what it left behind may hold our pipe open
                os.killpg(self._process.pid, signal.SIGKILL)

    def end(self, *, patiently: bool) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(DYING_SECONDS if patiently else 0)
        self.interrupt()
        with suppress(OSError), self._process:
            pass
        if sys.platform == "win32":  # where a folder cannot be removed while a process is in it
            with suppress(psutil.Error):
                psutil.wait_procs(self._offspring, DYING_SECONDS)
        return None if self._killed_by_us else self._process.returncode


def was_killed_from_outside(status: int | None) -> bool:
    """Did a person, a scheduler or a lack of memory end it? Confined code cannot send itself these signals."""
    return status is not None and os.name == "posix" and -status in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP)
