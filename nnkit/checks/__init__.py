"""Check a student's answer: observe it on fresh inputs, then judge what was observed."""

import difflib
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from nnkit import inputs
from nnkit.checks import catalogue, history, pictures
from nnkit.checks.catalogue import exercises
from nnkit.checks.examining import examine
from nnkit.checks.exercise import Curve, Exercise, Fault, Mistake, Part, require
from nnkit.checks.observing import observe
from nnkit.checks.sealed import SUFFIX, sealed_in, unseal
from nnkit.checks.surroundings import under_nbgrader
from nnkit.checks.verdict import Verdict, judge

__all__ = [
    "CheckFailed",
    "Curve",
    "Exercise",
    "Fault",
    "Mistake",
    "Part",
    "Verdict",
    "check",
    "exercises",
    "judge",
    "observe",
    "require",
]


class CheckFailed(AssertionError):
    """An answer did not pass.

    `status` is "not attempted", "wrong", "crashed" or "stopped". `mistakes` names every cause that was recognised, and
    `mistake` is the first, or None. `lines` holds at most two lines of the answer that are blamed, the likeliest first.
    """

    def __init__(
        self,
        message: str,
        mistake: str | None = None,
        status: str = "wrong",
        mistakes: Sequence[str] = (),
        lines: Sequence[int] = (),
    ) -> None:
        super().__init__(message)
        self.mistake, self.status = mistake, status
        self.mistakes = list(mistakes or filter(None, [mistake]))
        self.lines = list(lines)
        self.advice: list[str] = []
        self.exercise_id = ""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [*str(self).splitlines(), *self.advice]


class NotJudgedHere(Exception):
    """Raised in a grader's process, where a check that came to no verdict would otherwise earn its marks."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.reason)
        self.verdict = verdict

    def _render_traceback_(self) -> list[str]:
        return [
            *self.verdict.message.splitlines(),
            "  nbgrader cannot judge this answer, and gives it 0. `nnkit grade` can.",
        ]


def _find(name: str) -> Exercise:
    """One of the workbook's exercises, or a private one that was handed out beside the notebook."""
    if not isinstance(name, str):
        raise ValueError(
            f'There is no exercise with the id {name!r}. The exercise_id comes first, as in check("relu", relu).'
        )
    exercise = catalogue.find(name)
    if exercise and not catalogue.is_private(name):
        return exercise
    if name in (private := sealed_in(Path(), name)):
        try:
            return unseal(private[name])
        except ImportError as error:
            raise ImportError(f"The check of {name} needs a library that is not installed. {error}.") from None
    close = difflib.get_close_matches(name, [*exercises(), *private], n=1)
    advice = f"Did you mean {close[0]!r}? " if close else ""
    advice += f"If it is your instructor's own, {name}{SUFFIX} must be in the notebook's folder."
    advice += " `nnkit course check` writes that file from the Exercise in private/ that has this id."
    raise ValueError(f"There is no exercise with the id {name!r}. {advice}")


def check(exercise_id: str, answer: object, part: str | None = None, *, seed: inputs.Seed = None) -> None:
    """Say that `answer` passes, or raise `CheckFailed` with what is wrong and why.

    `part` limits the verdict to one part of the exercise. Inputs are drawn afresh unless there is a `seed`.
    Of an answer to a private exercise, it may instead say that only grading can tell.
    """
    exercise = _find(exercise_id)
    seed = int(np.random.default_rng().integers(2**63)) if seed is None else inputs.whole_seed(seed)
    inputs.instance("part", part, str | None, "the name of a part")
    verdict = history.out_of_date(exercise_id, answer) or examine(exercise, seed, answer, part)
    history.remember(exercise, answer, part, verdict)
    if verdict.status == "not judged" and "NBGRADER_EXECUTION" in os.environ:
        raise NotJudgedHere(verdict)
    if verdict.status not in ("passed", "not judged"):
        failure = CheckFailed(verdict.message, verdict.mistake, verdict.status, verdict.mistakes, verdict.lines)
        failure.exercise_id = exercise_id
        if exercise.hints:
            failure.advice = [f'  Stuck? Run nnkit.hint("{exercise_id}") in a new cell.']
        if verdict.status == "wrong" and under_nbgrader():  # for its feedback; a student's kernel draws its own
            pictures.show(exercise, answer)
        raise failure from None
    print(verdict.message)
