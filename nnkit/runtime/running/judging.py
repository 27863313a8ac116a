"""Turn a reply from a student's process into a mark. An `nnkit.check` is only observed there, and is judged here."""

import hashlib
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import cast, get_args

from nnkit.checks import Exercise, NotJudgedHere
from nnkit.checks.findings import Explanation
from nnkit.checks.observing import quiet
from nnkit.checks.sealed import Sealed, unseal
from nnkit.checks.trial import Example, examples
from nnkit.checks.values import show
from nnkit.checks.verdict import judge_on
from nnkit.runtime.notebooks.check_calls import CheckCall
from nnkit.runtime.running import wire
from nnkit.runtime.running.errors import NotJudged, Stopped
from nnkit.runtime.running.task import Mark, Status

MOST_REMEMBERED, MOST_EXERCISES = 2000, 200
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)

_JUDGING = threading.Lock()  # judging redirects the whole process's output, and a Dask worker has threads
_remembered: dict[tuple[int, int, str | None, bytes], tuple[Exercise, Mark]] = {}
_drawn: dict[tuple[int, int], list[Example]] = {}  # each holds its exercise, whose id therefore stays its own
_unsealed: dict[str, Exercise] = {}


@dataclass(frozen=True)
class FailedCheck:
    """A check that did not pass, with what was observed."""

    call: CheckCall
    seed: int
    reply: wire.Observed


def private_exercise(sealed: Sealed) -> Exercise:
    """Open the grader's copy of a private exercise, once for the class."""
    with _JUDGING:
        key = sealed["checksum"]
        if key not in _unsealed:
            if len(_unsealed) >= MOST_EXERCISES:
                _unsealed.clear()
            try:
                _unsealed[key] = unseal(sealed)
            except Exception as error:
                raise NotJudged(f"the private exercise {sealed['id']} could not be loaded: {error!r}") from None
        return _unsealed[key]


def examined_mark(reply: wire.Examined, points: float) -> Mark:
    """Mark a check in a student's own trial, where there is nobody to deceive."""
    status = cast(Status, reply.status if reply.status in get_args(Status) else "error")
    return Mark(status, wire.text(reply.message), points if status == "passed" else 0, reason=wire.text(reply.reason))


def judged_mark(exercise: Exercise, seed: int, part: str | None, reply: wire.Observed) -> Mark:
    """Judge an observation, which a student's process may have forged. The mark has no score yet.

    A class has the same inputs, so most right answers give the very same observation, which is judged only once.
    """
    with _JUDGING:
        try:
            key = (id(exercise), seed, part, hashlib.sha256(json.dumps(reply.record).encode()).digest())
            if key not in _remembered:
                if len(_remembered) >= MOST_REMEMBERED:
                    _remembered.clear()
                _remembered[key] = exercise, _judged(exercise, seed, part, reply)  # keeping it keeps its id its own
            return _remembered[key][1]
        except MALFORMED:
            advice = "What it returned is nothing like the result that is asked for."
            return Mark("wrong", f"{exercise.id}: not yet\n  {advice}")


def _examples(exercise: Exercise, seed: int) -> list[Example]:
    """Draw an exercise's cases once for the class."""
    key = id(exercise), seed
    if key not in _drawn:
        if len(_drawn) >= MOST_EXERCISES:
            _drawn.clear()
        with quiet():
            _drawn[key] = examples(exercise, seed)
    return _drawn[key]


def _judged(exercise: Exercise, seed: int, part: str | None, reply: wire.Observed) -> Mark:
    record = wire.unpack(reply.record)
    verdict = judge_on(exercise, _examples(exercise, seed), record, part)
    results = [seen.error or show(seen.value, 5) for seen in record.observations]
    behaviour = hashlib.sha256(repr(results).encode()).hexdigest()[:12]
    return Mark(verdict.status, wire.text(verdict.message), 0, verdict.mistake, behaviour, reason=verdict.reason)


def explained_mark(mark: Mark, exercise: Exercise, check: FailedCheck, explanation: Explanation) -> Mark:
    """Reword a mark with what an explanation has found."""
    with _JUDGING, suppress(*MALFORMED):
        record = wire.unpack(check.reply.record)
        verdict = judge_on(exercise, _examples(exercise, check.seed), record, check.call.part, explanation)
        return replace(mark, message=wire.text(verdict.message), mistake=verdict.mistake)
    return mark


def error_mark(reply: wire.Reply) -> Mark:
    """Mark a request that was not met."""
    if isinstance(reply, wire.Unable):
        reason = f"the check itself could not be loaded: {wire.text(reply.error)}"
        return Mark("not judged", f"Not judged\n  This is no fault of your answer: {reason}", reason=reason)
    if not isinstance(reply, wire.Failed):
        return Mark("error", "The code sent a reply that makes no sense.")
    if reply.kind == NotJudgedHere.__name__:
        return Mark("not judged", "Not judged\n  Only grading can judge this answer.", reason=wire.text(reply.message))
    status: Status = "not attempted" if reply.kind == "NotImplementedError" else "error"
    return Mark(status, str(reply), error=wire.text(reply.kind), missing=reply.missing)


def stopped_mark(stopped: Stopped) -> Mark:
    """Mark a cell whose process was stopped."""
    return Mark("stopped", str(stopped), reason=stopped.reason, stopped_by=stopped.cause)


def scored_mark(reply: wire.Reply) -> Mark:
    """Mark a test that ran in a kernel, from the score that nbgrader gave it."""
    if not isinstance(reply, wire.Scored):
        return error_mark(reply)
    if reply.stderr:
        return Mark("error", f"The test fails, since it wrote to stderr:\n{reply.stderr.rstrip()}")
    return Mark(score=reply.score, unlike_nbgrader=reply.unlike_nbgrader)
