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
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol

import psutil

from nnkit.runtime.running import environment
from nnkit.runtime.running.errors import NotJudged
from nnkit.runtime.running.guards import Guard

DYING_SECONDS = 2  # for a process that has stopped answering to finish dying, so that the cause is known
END_NOW, END_PATIENTLY = b"-", b"?"


@dataclass(frozen=True)
class Settings:
    """What `sandbox_process` is started with: the folders to hide, and the modules to load.

    One that forks gets its `control` socket's number. Any other gets the id of the `grader`, which it must not outlive.
    """

    hidden: Sequence[str]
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


def start(hidden: tuple[str, ...], preload: tuple[str, ...], scratch: Path) -> Process:
    """A new process that works in `scratch`, and cannot see the `hidden` folders."""
    if sys.platform == "linux" and hasattr(os, "fork"):
        return _Forked(_forker(hidden, preload), scratch)
    return _Fresh(hidden, preload, scratch)


def family(pid: int) -> list[int]:
    """The process, and those in its group."""
    members = {pid}
    if sys.platform == "linux":
        for other in psutil.pids():
            with suppress(OSError):
                if os.getpgid(other) == pid:
                    members.add(other)
    return list(members)


def _command(settings: Settings) -> list[str]:
    return [sys.executable, "-P", "-m", "nnkit.runtime.running.sandbox_process", json.dumps(vars(settings))]


@dataclass(frozen=True)
class _Forker:
    """A process that forks sandboxes, one at a time. It ends when its control socket closes, however we end."""

    process: subprocess.Popen[bytes]
    control: socket.socket


_forkers: dict[object, _Forker] = {}


def _forker(hidden: tuple[str, ...], preload: tuple[str, ...]) -> _Forker:
    """This thread's forking process, which is started anew if it has died."""
    key = (hidden, preload, os.getpid(), threading.get_ident())
    if key in _forkers and _forkers[key].process.poll() is None:
        return _forkers[key]
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            _command(Settings(hidden, preload, theirs.fileno())),
            env=environment.for_students_code(),
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    _forkers[key] = _Forker(process, ours)
    return _forkers[key]


class _Forked:
    """The child gets one socket for its requests. The forker gets another, the leash, on which it is told to end it."""

    def __init__(self, forker: _Forker, scratch: Path) -> None:
        self.off: list[Guard] = []
        self._channel, their_channel = socket.socketpair()
        self._leash, their_leash = socket.socketpair()
        with their_channel, their_leash:
            socket.send_fds(forker.control, [os.fsencode(scratch)], [their_channel.fileno(), their_leash.fileno()])
        self.requests: IO[bytes] = self._channel.makefile("wb")
        self.replies: IO[bytes] = self._channel.makefile("rb")

    def interrupt(self) -> None:
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)

    def end(self, *, patiently: bool) -> int | None:
        try:
            self._leash.settimeout(60)
            self._leash.send(END_PATIENTLY if patiently else END_NOW)
            return json.loads(self._leash.recv(100))
        except (OSError, ValueError):
            raise NotJudged("the process that watches over students' code was killed") from None
        finally:
            with suppress(OSError), self._leash, self._channel, self.replies, self.requests:
                pass


class _Fresh:
    """It is in a group of its own, so that a Ctrl-C which is meant for us is not taken for a fault of the code's."""

    def __init__(self, hidden: tuple[str, ...], preload: tuple[str, ...], scratch: Path) -> None:
        self.off = [Guard.ENDING]
        self._process = subprocess.Popen(
            _command(Settings(hidden, preload, grader=os.getpid())),
            env=environment.for_students_code(),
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
    """These are the signals of a person, a scheduler, and a system that is out of memory. Confined code has none."""
    return status is not None and os.name == "posix" and -status in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP)
