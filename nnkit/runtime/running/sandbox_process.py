"""The program in which students' code runs. `processes` starts it, with its `Settings` as the one argument.

Given a control socket, this process loads the slow libraries once and forks a child for each submission. It never
sees a notebook, a seed or a mark, so no child inherits one. Without a control socket it is itself the one child.
"""

import ctypes
import gc
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil
from IPython.core.interactiveshell import InteractiveShell

from nnkit.checks import exercises
from nnkit.checks.seeding import seed_for_good
from nnkit.runtime.running import environment, handlers, scratch, wire
from nnkit.runtime.running.confine import Confinement, confine, lacks_memory, prepare
from nnkit.runtime.running.loading import load
from nnkit.runtime.running.processes import DYING_SECONDS, END_PATIENTLY, Settings
from nnkit.runtime.running.shell import new_shell, run_cell

PR_SET_PDEATHSIG = 1
KERNEL_MODULES: tuple[str, ...] = ("ipykernel.kernelapp", "ipykernel.debugger", "IPython.extensions.storemagic")
KERNEL_MODULES += ("IPython.core.completerlib", "IPython.core.debugger", "IPython.core.oinspect", "sqlite3")
KERNEL_MODULES += ("matplotlib.font_manager",)  # or it would list the fonts anew, and say so on stderr if that is slow


@dataclass(frozen=True)
class _Prepared:
    """What is made once, before any student's code runs. A process that is to become a kernel has no `shell`."""

    shell: InteractiveShell | None
    confinement: Confinement


def _end_with(grader: int) -> None:
    """Wait for the grader to end, however it does, and then end this process."""
    if os.name == "posix":
        while os.getppid() == grader:
            time.sleep(0.5)
    else:  # where a virtual environment's launcher stands between the two
        with suppress(psutil.NoSuchProcess):
            psutil.Process(grader).wait()
    os._exit(1)


def _serve(prepared: _Prepared, requests: IO[bytes], replies: IO[bytes], folder: Path, grader: int = 0) -> None:
    """Confine this process, and then do as asked until it is killed, or until the `grader` is gone."""
    os.chdir(folder / scratch.WORK)
    os.environ.update(HOME=str(folder), TMPDIR=str(folder))
    tempfile.tempdir = str(folder)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    short_of_memory = lacks_memory()
    off = confine(folder, prepared.confinement)
    if grader:  # only now, since a thread that had started earlier would not be confined
        threading.Thread(target=_end_with, args=[grader], daemon=True).start()
    wire.send(replies, wire.Ready(list(off), os.getpid(), short_of_memory))
    if prepared.shell is None:
        start = wire.request_from(requests.readline())
        assert isinstance(start, wire.StartKernel)
        _become_a_kernel(start, is_forked=not grader)
        return
    seed_for_good()
    for line in requests:
        request = wire.request_from(line)
        if isinstance(request, wire.RunCell):
            wire.send(replies, run_cell(prepared.shell, request.code))
        else:
            wire.send(replies, handlers.reply_to(request, prepared.shell))


def _become_a_kernel(start: wire.StartKernel, *, is_forked: bool) -> None:
    if not start.command:
        from ipykernel.kernelapp import IPKernelApp

        sys.path.append(sys.path.pop(0))  # nnkit's own folder, whose `tests` must not hide one beside the notebook
        sys.argv = ["ipykernel_launcher", "-f", start.connection_file, "--HistoryManager.hist_file=:memory:"]
        IPKernelApp.launch_instance()
        return
    command = [word.replace("{connection_file}", start.connection_file) for word in start.command]
    variables = environment.for_another_python(command[0]) | start.variables
    if is_forked:
        os.execve(command[0], command, variables)
    subprocess.run(command, env=variables)  # this process stays, to notice if the grader dies


def _fork_on_request(prepared: _Prepared, control: socket.socket) -> None:
    """Fork a child for each folder and pair of sockets. A word on the second, or the grader's death, ends it."""
    while True:
        message, sockets, _, _ = socket.recv_fds(control, 2**16, 2)
        if not sockets:
            return
        path, preload = json.loads(message)
        folder = Path(path)
        _preload(preload)
        channel, stop_socket = (socket.socket(fileno=number) for number in sockets)
        child = os.fork()
        if child == 0:
            try:
                control.close()
                stop_socket.close()
                _become_a_child()
                _serve(prepared, channel.makefile("rb"), channel.makefile("wb"), folder)
            finally:
                os._exit(0)
        channel.close()
        with suppress(OSError), stop_socket:
            try:
                status = _own_ending(child, DYING_SECONDS if stop_socket.recv(1) == END_PATIENTLY else 0)
            finally:
                _end(child)
                scratch.remove(folder)
            stop_socket.send(json.dumps(status).encode())


def _become_a_child() -> None:
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _own_ending(child: int, seconds: float) -> int | None:
    """Get the child's exit status, if it has ended or soon does. It is not reaped, so its id is not reused."""
    deadline = time.monotonic() + seconds
    while True:
        ended = os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        if ended:
            return ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status
        if time.monotonic() >= deadline:
            return None
        time.sleep(0.005)


def _end(child: int) -> None:
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError):
            kill(child, signal.SIGKILL)
    os.waitpid(child, 0)


def _preload(modules: Sequence[str]) -> None:
    """Import modules before the home folder is changed, so that matplotlib finds its list of fonts."""
    for module in modules:
        with suppress(Exception):  # the cell that imports it will say what is wrong
            load([module])


def _prepare(settings: Settings) -> _Prepared:
    hidden = [Path(path) for path in settings.hidden]
    confinement = prepare(hidden, settings.kernel_folders, is_kernel=settings.is_kernel)
    if settings.is_kernel:
        _preload([*KERNEL_MODULES, *settings.preload])
        return _Prepared(None, confinement)
    with tempfile.TemporaryDirectory() as profile:
        shell = new_shell(profile)
    exercises()
    _preload(settings.preload)
    return _Prepared(shell, confinement)


def main() -> None:
    """Serve one submission, or fork a child for each."""
    settings = Settings(**json.loads(sys.argv[1]))
    if settings.control is None:
        requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or what a library prints as it loads would be taken for a reply
        _serve(_prepare(settings), requests, replies, Path.cwd(), settings.grader)
        return
    prepared = _prepare(settings)
    gc.freeze()  # or each child's first collection would copy the libraries' pages
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that a child's folder is still removed
    _fork_on_request(prepared, socket.socket(fileno=settings.control))
