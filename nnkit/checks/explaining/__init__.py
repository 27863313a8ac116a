"""Explain a wrong answer from its own code. This runs beside the student's code, and can never change a mark.

The steps, from the surest: the exercise's known mistakes, confirmed on fresh cases; the kind of a crash; one small
edit that mends the answer; two; an edit after which it makes a known mistake; the values that it gets right on the
way; and, if no cause is found, an example to work by hand. It points and asks, and never prints a mended line.
"""

from nnkit.checks.alarm import Overtime, within
from nnkit.checks.exercise import Exercise
from nnkit.checks.explaining import program as programs
from nnkit.checks.explaining import symptoms
from nnkit.checks.explaining.cause_finder import CauseFinder
from nnkit.checks.findings import Explanation
from nnkit.checks.observing import Record, quiet
from nnkit.checks.watch import is_students

SECONDS = 1.1
OVERRUN = 2.0  # seconds past the deadline, after which the advice is given up


def explain(
    exercise: Exercise, seed: int, answer: object, record: Record, part: str | None = None, seconds: float = SECONDS
) -> Explanation:
    """What is wrong with an answer whose record fails, as far as can be found in about `seconds`."""
    program = programs.read(answer, is_students)
    if all(seen.error == "NotImplementedError" for seen in record.observations):
        cause = symptoms.stub_left_in(program) if program else None
    elif record.borrowed:
        cause = symptoms.ready_made(program, record.borrowed) if program else None
    else:
        with quiet():
            return CauseFinder(exercise, seed, answer, record, part, program, seconds).explanation()
    return Explanation((cause,) if cause else ())


def explain_if_possible(
    exercise: Exercise, seed: int, answer: object, record: Record, part: str | None = None, seconds: float = SECONDS
) -> Explanation | None:
    """As `explain`, but None if it fails or overruns. A student's values can do anything when they are looked at."""
    try:
        return within(seconds + OVERRUN, lambda: explain(exercise, seed, answer, record, part, seconds))
    except (Exception, Overtime):
        return None
