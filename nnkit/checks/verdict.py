"""Judge what was observed. No code of the student's runs here, and nothing but the record decides the status."""

from dataclasses import dataclass, replace
from typing import Literal

from nnkit.checks import wording
from nnkit.checks.diagnosis import diagnose
from nnkit.checks.exercise import Exercise
from nnkit.checks.findings import Cause, Explanation, Place
from nnkit.checks.observing import STOPPED, Record, quiet
from nnkit.checks.trial import Example, Trial, examples

Status = Literal["passed", "not attempted", "wrong", "crashed", "stopped", "not judged"]

MOST_LINES = 2
HEADLINES: dict[Status, str] = {"wrong": "not yet", "crashed": "crashed", "stopped": "stopped"}


@dataclass(frozen=True)
class Verdict:
    """How a check ended, and what to tell the student.

    `mistakes` names the causes that were recognised, and `mistake` is the first. `lines` are those that are blamed.
    Only an answer to a private exercise can be "not judged". `reason` says in one sentence why it was, or was stopped.
    """

    status: Status
    message: str
    mistake: str | None = None
    mistakes: tuple[str, ...] = ()
    lines: tuple[int, ...] = ()
    reason: str = ""


def judge(
    exercise: Exercise, seed: int, record: Record, part: str | None = None, explanation: Explanation | None = None
) -> Verdict:
    """The verdict on a record that `observe` made with the same seed, for one part or for all.

    Without an explanation from the student's own code, only the exercise's known mistakes can be named.
    """
    with quiet():
        cases = examples(exercise, seed)
    return judge_on(exercise, cases, record, part, explanation)


def judge_on(
    exercise: Exercise, cases: list[Example], record: Record, part: str | None, explanation: Explanation | None = None
) -> Verdict:
    """Judge on cases that are drawn already. They remember what the reference did, so one set can serve a class."""
    if part is not None and part not in exercise.labels:
        raise ValueError(f"{exercise.id} has no part {part!r}; its parts are {list(exercise.labels)}")
    if all(seen.error == "NotImplementedError" for seen in record.observations):
        return _unfinished(exercise, record.observations[0].lines, explanation)
    if record.borrowed:
        advice = f"It hands the task to {record.borrowed}. The exercise is to write that yourself."
        place = explanation.causes[0].place if explanation and explanation.causes else None
        return _verdict(exercise, "wrong", f"{exercise.id}: not yet", [], [Cause("ready_made", advice, place)])
    with quiet():
        trials = [Trial(*pair) for pair in zip(cases, record.observations, strict=True)]
        failed = [trial for trial in trials if part in (None, trial.example.part) and trial.fault]
        if not failed:
            label = f" ({exercise.labels[part]})" if part else ""
            return Verdict("passed", f"{exercise.id}: passed{label}")
        if lost := [trial for trial in failed if trial.is_lost]:
            return _failure(record, trials, lost, explanation)
        return Verdict("not judged", wording.undecided(failed[0]), reason=wording.why_undecided(failed[0]))


def _unfinished(exercise: Exercise, lines: tuple[Place, ...], explanation: Explanation | None) -> Verdict:
    """Judge an answer that raises `NotImplementedError`, from its own stub or from another's that it calls."""
    functions = [place.function for place in lines if not place.function.startswith("<")]
    if len(set(functions)) > 1:
        missing = functions[-1]
        advice = f"It calls your `{missing}`, which is not written yet. Finish `{missing}`, and run its cell, first."
        cause = Cause("unfinished_helper", advice, lines[0])
        return _verdict(exercise, "crashed", f"{exercise.id}: waiting for {missing}", [], [cause])
    if explanation and explanation.causes:
        return _verdict(exercise, "not attempted", f"{exercise.id}: not attempted", [], list(explanation.causes))
    advice = "Write your answer in place of `raise NotImplementedError()`, run that cell, then check again."
    return Verdict("not attempted", f"{exercise.id}: not attempted\n  {advice}")


def _failure(record: Record, trials: list[Trial], failed: list[Trial], explanation: Explanation | None) -> Verdict:
    shown = wording.clearest(failed)
    status = _status(shown)
    if explanation is None:
        explanation = _from_the_record(record, trials, shown)
    for i, trial in enumerate(trials):
        if i == explanation.shown and any(trial is each for each in failed) and _status(trial) == status:
            shown = trial
    exercise = shown.example.exercise
    headline = f"{exercise.id}: {HEADLINES[status]}{wording.progress(trials)}"
    verdict = _verdict(exercise, status, headline, wording.evidence(shown), list(explanation.causes), explanation.notes)
    return replace(verdict, reason=wording.UNFINISHED) if status == "stopped" else verdict


def _status(trial: Trial) -> Status:
    if trial.seen.error == STOPPED:
        return "stopped"
    return "crashed" if trial.seen.error else "wrong"


def _from_the_record(record: Record, trials: list[Trial], shown: Trial) -> Explanation:
    causes = [Cause(mistake.name, mistake.hint) for mistake in diagnose(trials, shown.example.part)]
    if record.notebook_arrays and not causes:
        names = ", ".join(record.notebook_arrays)
        return Explanation(notes=(f"Note that it reads {names} from the notebook, not from its arguments.",))
    return Explanation(tuple(causes))


def _verdict(
    exercise: Exercise,
    status: Status,
    headline: str,
    evidence: list[str],
    causes: list[Cause],
    notes: tuple[str, ...] = (),
) -> Verdict:
    names = tuple(dict.fromkeys(cause.name for cause in causes if cause.name))
    lines = tuple(dict.fromkeys(cause.place.line for cause in causes if cause.place))
    message = wording.message(headline, [*evidence, *wording.advice(causes, exercise.id), *notes])
    return Verdict(status, message, names[0] if names else None, names, lines[:MOST_LINES])
