"""The program in which students' code runs. `processes` starts it, with its `Settings` as the one argument.

Given a control socket, this process loads the slow libraries once and forks a child for each submission. It never
sees a notebook, a seed or a mark, so no child inherits one. Without a control socket it is itself the one child.
"""

import ctypes
import gc
import importlib
import json
import numbers
import os
import pkgutil
import signal
import socket
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

import psutil
from IPython.core.interactiveshell import InteractiveShell

from nnkit.checks import Exercise, exercises
from nnkit.checks.examining import examine
from nnkit.checks.explaining import explain_if_possible
from nnkit.checks.observing import observe, observe_cases, quiet
from nnkit.checks.sealed import sealed_in, unseal
from nnkit.runtime.running import scratch, wire
from nnkit.runtime.running.confine import Confinement, confine, is_cramped, prepare
from nnkit.runtime.running.processes import DYING_SECONDS, END_PATIENTLY, Settings
from nnkit.runtime.running.shell import new_shell

PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class _Prepared:
    """What is made once, before any student's code runs."""

    shell: InteractiveShell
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
    os.chdir(folder)
    os.environ.update(HOME=str(folder), TMPDIR=str(folder))
    tempfile.tempdir = str(folder)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    cramped = is_cramped()
    off = confine(folder, prepared.confinement)
    if grader:  # only now, since a thread that had started earlier would not be confined
        threading.Thread(target=_end_with, args=[grader], daemon=True).start()
    wire.send(replies, wire.Ready(list(off), os.getpid(), cramped))
    for line in requests:
        wire.send(replies, _meet(wire.request_from(line), prepared.shell))


def _meet(request: wire.Request, shell: InteractiveShell) -> wire.Reply:
    match request:
        case wire.RunCell():
            return _run(request, shell)
        case wire.Observe() | wire.Examine():
            return _observe(request, shell)
        case wire.Explain():
            return _explain(request, shell)
        case wire.Call():
            return _call(request)


def _call(request: wire.Call) -> wire.Reply:
    try:
        with quiet():
            return wire.Returned(pkgutil.resolve_name(request.function)(*request.arguments))
    except (Exception, SystemExit) as error:
        return _failed(error)


def _run(request: wire.RunCell, shell: InteractiveShell) -> wire.Reply:
    with quiet():
        result = shell.run_cell(request.code)
        error = result.error_before_exec or result.error_in_exec
        if error is not None:
            return _failed(error, _line_in_cell(error, request.code))
        if result.result is None or shell.displayhook.semicolon_at_end_of_expression(request.code):
            return wire.Done()
        return wire.Done(wire.text(repr(result.result)), _number(result.result))


def _failed(error: BaseException, line: int | None = None) -> wire.Failed:
    return wire.Failed(type(error).__name__, wire.text(error), line)


def _line_in_cell(error: BaseException, code: str) -> int | None:
    blank_lines = code[: len(code) - len(code.lstrip())].count("\n")  # IPython drops those at the top
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_name == "<module>":
            return blank_lines + line - 1
    return None


def _number(value: Any) -> float | None:
    """The value of a single number of any library's. A truth value is none."""
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        value = value.item()
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        with suppress(OverflowError):
            return float(value)
    return None


def _observe(request: wire.Observe | wire.Examine, shell: InteractiveShell) -> wire.Reply:
    try:
        answer = eval(request.name, shell.user_ns)
    except Exception as error:
        return _failed(error)
    try:
        exercise = exercises()[request.exercise] if isinstance(request.exercise, str) else unseal(request.exercise)
    except Exception as error:
        return wire.Unable(str(_failed(error)))
    if isinstance(request, wire.Examine):
        verdict = examine(exercise, request.seed, answer, request.part, request.seconds)
        return wire.Examined(verdict.status, verdict.message, verdict.reason)
    cases = exercise.draw(request.seed) if request.cases is None else wire.unpack_cases(request.cases)
    record = observe_cases(exercise, cases, answer, request.seconds)
    return wire.Observed(wire.pack(record))


def _explain(request: wire.Explain, shell: InteractiveShell) -> wire.Reply:
    exercise: Exercise
    try:
        answer = eval(request.name, shell.user_ns)
        if request.record is None:
            exercise = unseal(sealed_in(Path(), request.exercise)[request.exercise])
            record = observe(exercise, request.seed, answer, seconds=1)
        else:
            exercise, record = exercises()[request.exercise], wire.unpack(request.record)
    except Exception as error:
        return _failed(error)
    found = explain_if_possible(exercise, request.seed, answer, record, seconds=request.seconds)
    return wire.Explained(asdict(found)) if found else wire.Done()


def _fork_on_request(prepared: _Prepared, control: socket.socket) -> None:
    """A folder and two sockets start a child. A word on the leash, or the grader's death, ends that child."""
    while True:
        path, sockets, _, _ = socket.recv_fds(control, 2**13, 2)
        if not sockets:
            return
        folder = Path(os.fsdecode(path))
        channel, leash = (socket.socket(fileno=number) for number in sockets)
        child = os.fork()
        if child == 0:
            try:
                control.close()
                leash.close()
                _become_a_child()
                _serve(prepared, channel.makefile("rb"), channel.makefile("wb"), folder)
            finally:
                os._exit(0)
        channel.close()
        with suppress(OSError), leash:
            try:
                status = _own_ending(child, DYING_SECONDS if leash.recv(1) == END_PATIENTLY else 0)
            finally:
                _end(child)
                scratch.remove(folder)
            leash.send(json.dumps(status).encode())


def _become_a_child() -> None:
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _own_ending(child: int, seconds: float) -> int | None:
    """The child's exit status, if it has ended or soon does. It is not reaped, so its id stays its group's."""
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


def _load(settings: Settings) -> _Prepared:
    """This comes before the home folder is changed, so matplotlib finds the list of fonts that it has made before."""
    with tempfile.TemporaryDirectory() as profile:
        prepared = _Prepared(new_shell(profile), prepare([Path(path) for path in settings.hidden]))
    exercises()
    for module in settings.preload:
        importlib.import_module(module)
    return prepared


def main(settings: Settings) -> None:
    if settings.control is None:
        requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or what a library prints as it loads would be taken for a reply
        _serve(_load(settings), requests, replies, Path.cwd(), settings.grader)
        return
    prepared = _load(settings)
    gc.freeze()  # or each child's first collection would copy the libraries' pages
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that a child's folder is still removed
    _fork_on_request(prepared, socket.socket(fileno=settings.control))


if __name__ == "__main__":
    main(Settings(**json.loads(sys.argv[1])))
