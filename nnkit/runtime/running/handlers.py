"""Meet the grader's requests to observe or explain an answer. This runs in the student's process."""

import pkgutil
from dataclasses import asdict
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import publish_display_data

from nnkit.checks import Exercise, catalogue
from nnkit.checks.examining import examine
from nnkit.checks.explaining import explain_if_possible
from nnkit.checks.observing import observe, observe_cases, quiet
from nnkit.checks.sealed import sealed_in, unseal
from nnkit.runtime.running import wire


def reply_to(request: wire.Request, shell: InteractiveShell) -> wire.Reply:
    """Meet a request about the notebook that has run in this shell."""
    match request:
        case wire.Observe() | wire.Examine():
            return _observe(request, shell)
        case wire.Explain():
            return _explain(request, shell)
        case wire.Call():
            return _call(request)
    raise TypeError(f"{type(request).__name__} has no handler")


def reply_in_kernel(line: bytes) -> None:
    """Meet a request that has come as a kernel's cell, and display the reply."""
    reply = reply_to(wire.request_from(line), InteractiveShell.instance())
    publish_display_data({wire.MIME: wire.encode(reply).decode()})


def _exercise(name: str) -> Exercise:
    exercise = catalogue.find(name)
    assert exercise
    return exercise


def _call(request: wire.Call) -> wire.Reply:
    try:
        with quiet():
            return wire.Returned(pkgutil.resolve_name(request.function)(*request.arguments))
    except (Exception, SystemExit) as error:
        return wire.Failed.of(error)


def _observe(request: wire.Observe | wire.Examine, shell: InteractiveShell) -> wire.Reply:
    try:
        answer = eval(request.name, shell.user_ns)
    except Exception as error:
        return wire.Failed.of(error)
    try:
        exercise = _exercise(request.exercise) if isinstance(request.exercise, str) else unseal(request.exercise)
    except Exception as error:
        return wire.Unable(str(wire.Failed.of(error)))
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
            exercise, record = _exercise(request.exercise), wire.unpack(request.record)
    except Exception as error:
        return wire.Failed.of(error)
    found = explain_if_possible(exercise, request.seed, answer, record, seconds=request.seconds)
    return wire.Explained(asdict(found)) if found else wire.Done()
