"""Name the known mistake that does what an answer did. Without a match, none is named."""

import re

from nnkit.checks import slips
from nnkit.checks.exercise import Answer, Mistake
from nnkit.checks.observing import Observation
from nnkit.checks.trial import Trial
from nnkit.checks.values import difference

CHANGED_ARGUMENT = Mistake(
    "changed_argument",
    "The result is right, but the caller's data is overwritten. `-=` and `x[i] = ...` work in place.",
)


def diagnose(trials: list[Trial], part: str) -> list[Mistake]:
    """Explain all the trials or, since an answer can hold two mistakes, at least those of the failing part."""
    of_the_part = [trial for trial in trials if trial.example.part == part]
    found = recognise(trials)
    if not found and len(of_the_part) < len(trials):
        return recognise(of_the_part)
    return found


def recognise(trials: list[Trial]) -> list[Mistake]:
    """The mistake that explains every one of these trials. There are two if both list the same wrong answer."""
    faults = [trial.fault for trial in trials if trial.fault]
    if not faults:
        return []
    crashed = any(trial.seen.error for trial in trials)
    if not crashed and not any(trial.example.fault_in(trial.value) for trial in trials if trial.fault):
        return [CHANGED_ARGUMENT]
    if alike := _behaving_alike(trials):
        return alike
    if crashed:
        return []
    if slip := slips.recognise(trials):
        return [slip]
    # Where many outputs are right, there are many ways to make each mistake, and the judge names it.
    suspects = set.intersection(*(fault.suspects for fault in faults))
    named = [mistake for mistake in trials[0].example.exercise.mistakes if mistake.name in suspects]
    return named if len(named) == 1 else []


def _behaving_alike(trials: list[Trial]) -> list[Mistake]:
    """The known mistakes that behave as the answer does, unless these cases cannot tell different ones apart."""
    exercise = trials[0].example.exercise
    if exercise.judged_alone:
        return []
    matches = []
    for mistake in exercise.mistakes:
        if wrong := next((each for each in mistake.answers if _behaves_as(each, trials)), None):
            matches.append((mistake, wrong))
    if any(wrong is not matches[0][1] for _, wrong in matches):
        return []
    return [mistake for mistake, _ in matches]


def _behaves_as(wrong: Answer, trials: list[Trial]) -> bool:
    """Does the wrong answer do on every case what the student's did?"""
    same_errors, same_wrong_value = True, False
    for trial in trials:
        theirs = trial.example.result_of(wrong)
        if bool(theirs.error) != bool(trial.seen.error) or difference(trial.seen.value, theirs.value):
            return False
        same_errors &= _gist(theirs) == _gist(trial.seen)
        same_wrong_value |= not theirs.error and trial.fault is not None
    return same_errors or same_wrong_value  # that two answers both crash is in itself no evidence


def _gist(observation: Observation) -> tuple[str | None, str]:
    return observation.error, re.sub(r"\s+", " ", observation.message)
