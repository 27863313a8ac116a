"""Check one private exercise for `nnkit course check`, before the worksheet is tried."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from types import CellType, FunctionType

import numpy as np

from nnkit.checks import Exercise
from nnkit.checks.exercise import Case, Undecided
from nnkit.checks.observing import Observation, quiet
from nnkit.checks.trial import Trial, examples
from nnkit.checks.values import Plain
from nnkit.teach.course import private_exercises
from nnkit.teach.course.private_exercises import draws, sealing
from nnkit.teach.course.private_exercises.packing import Packer

ODD_RESULTS: dict[str, Plain] = {
    "one number": np.array(0.0),
    "an array of another shape": np.zeros((7, 1, 5)),
    "an empty list": [],
    "a string": "no",
}


@dataclass
class Findings:
    """`notes` say what students get, and are no cause for concern."""

    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _judge_warnings(exercise: Exercise) -> Iterator[str]:
    """Try the judge on odd results, since students return things that no list of mistakes foresees."""
    draw = examples(exercise, 0)
    for words, value in ODD_RESULTS.items():
        tried = [Trial(example, Observation(value)) for example in draw]
        if not any(trial.is_lost for trial in tried):
            broken = next((trial.fault.text for trial in tried if isinstance(trial.fault, Undecided)), None)
            outcome = f"{broken}, so that student would not be judged" if broken else "the judge lets it pass"
            yield f"{exercise.id}: if an answer returns {words}, {outcome}. Have it test the result's form first."
            return


def _captured(case: Case) -> Iterator[tuple[str, CellType, object]]:
    """Find the variables of `cases` that a case's functions use, each with the value that it has now."""
    for function in (value for value in case.values() if isinstance(value, FunctionType)):
        for name, variable in zip(function.__code__.co_freevars, function.__closure__ or ()):
            with suppress(ValueError):  # it has no value yet
                yield name, variable, variable.cell_contents


def _loop_faults(exercise: Exercise) -> Iterator[str]:
    """Find functions that are made in a loop and see only its last values, so that the cases would be alike."""
    for part in exercise.all_parts:
        captured = [each for case in part.cases(np.random.default_rng(0)) for each in _captured(case)]
        if late := dict.fromkeys(name for name, variable, value in captured if variable.cell_contents is not value):
            defaults = ", ".join(f"{name}={name}" for name in late)
            yield (
                f"{exercise.id}: a function in its cases uses {', '.join(late)}, which the loop goes on to change, so "
                f"every case gets the last value. Give the function defaults, as in `lambda x, {defaults}: ...`."
            )


def _report_shared_code(exercise: Exercise, found: Findings) -> None:
    """Report which of the instructor's functions go to students."""
    handed_out, of_the_reference = Packer(), Packer()
    cases = [case if exercise.public_judge else exercise.visible(case) for _, case in exercise.draw(0)]
    try:
        trace = exercise.curve.trace if exercise.curve and sealing.curve_of(exercise) else None
    except draws.Unusable as cause:
        trace = None
        found.warnings.append(f"{exercise.id} has no picture, since {cause}")
    try:
        handed_out.pack([exercise.observe, cases, trace, exercise.judge if exercise.public_judge else None])
        of_the_reference.pack(exercise.reference)
    except ValueError:  # the reference is never packed for real, and anything else is reported when it is
        pass
    if names := dict.fromkeys(name.replace("<lambda>", "a lambda") for name in handed_out.met.values()):
        found.notes.append(f"{exercise.id}: students get the code of {', '.join(names)}.")
    if shared := [name for code, name in handed_out.met.items() if code in of_the_reference.met]:
        found.warnings.append(f"{exercise.id}: students get the code of {', '.join(shared)}, which the reference uses.")


def examine(exercise: Exercise) -> Findings:
    """Check an exercise, and raise `UserError` if the instructor's code fails outright."""
    found = Findings()
    try:
        exercise = private_exercises.adapted(exercise)
        found.faults += [f"{exercise.id}: {fault}" for fault in draws.faults(exercise, found.warnings)]
        found.faults += _loop_faults(exercise)
        if found.faults:
            return found
        with quiet():
            _report_shared_code(exercise, found)
            found.warnings += _judge_warnings(exercise) if exercise.judge else []
            is_fixed = draws.never_vary(exercise)
    except (Exception, SystemExit) as error:
        raise private_exercises.unusable(exercise, error) from None
    if is_fixed and not exercise.judge:
        found.warnings.append(f"{exercise.id} always has the same cases, so students hold the results. Use `rng`.")
    if exercise.judge and not exercise.public_judge:
        found.notes.append(
            f"{exercise.id}: an answer unlike your reference and your mistakes is judged only at grading. "
            "Stock nbgrader gives it 0, so use `nnkit grade`."
        )
    return found
