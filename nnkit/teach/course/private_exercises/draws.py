"""Try a private exercise's mistakes on draws of its cases. A draw that lacks an edge lets a mistake pass."""

import time
from collections import Counter
from collections.abc import Iterator

from nnkit.checks import Exercise, Mistake
from nnkit.checks.diagnosis import diagnose
from nnkit.checks.exercise import Answer, Undecided
from nnkit.checks.observing import changed_argument, quiet
from nnkit.checks.recorded import digest
from nnkit.checks.trial import Example, Trial, examples
from nnkit.checks.values import plain

TRIES = 300  # an edge that one draw in twenty lacks is missed with probability 0.95**300, or once in five million
SECONDS = 10.0  # of processor time, after which no further draw is tried


class Unusable(ValueError):
    """Why an exercise cannot be private, in words for its author."""


def trials(draw: list[Example], answer: Answer) -> list[Trial]:
    """Run the reference or a mistake on a draw. As for a student's answer, a costly run is not repeated."""
    found: list[Trial] = []
    for example in draw:
        exercise = example.exercise
        if exercise.costly and found and not changed_argument(exercise.visible(example.case), found[-1].example.case):
            found.append(Trial(example, found[-1].seen))
        else:
            found.append(Trial(example, example.result_of(answer)))
    return found


def _failed_parts(tried: list[Trial]) -> list[str]:
    return [trial.example.part for trial in tried if trial.is_lost]


def wrong_answers(exercise: Exercise) -> list[tuple[Mistake, Answer]]:
    return [(mistake, wrong) for mistake in exercise.mistakes for wrong in mistake.answers]


def _judge_failure(tried: list[Trial]) -> str:
    """Say how the judge failed to decide, if it did."""
    return next((trial.fault.text for trial in tried if isinstance(trial.fault, Undecided)), "")


def fault_of_reference(draw: list[Example], reference: Answer) -> str:
    """Say why the reference does not pass, if it does not."""
    if not draw or {example.part for example in draw} != set(draw[0].exercise.labels):
        return "it draws no cases" + (" for one of its parts" if draw else "")
    tried = trials(draw, reference)
    if failure := _judge_failure(tried):
        return f"given its reference's result, {failure}"
    # A reference may change its arguments, since it gets copies.
    failed = [trial for trial in tried if trial.seen.error or trial.example.fault_in(trial.value)]
    return f"its reference {failed[0].fault.text}" if failed and failed[0].fault else ""


def exposing_seeds(exercise: Exercise, seeds: list[int]) -> list[int]:
    """For each seed, find the first from it on whose draw exposes every mistake. None is taken twice."""
    wrong = [] if exercise.costly else wrong_answers(exercise)
    chosen: list[int] = []
    for first in seeds:
        missed: Counter[str] = Counter()
        start, deadline = max(first, chosen[-1] + 1) if chosen else first, time.process_time() + 6 * SECONDS
        for seed in range(start, start + TRIES):
            with quiet():
                draw = examples(exercise, seed) if wrong else []
                passing = [mistake.name for mistake, answer in wrong if not _is_exposed(draw, answer)]
            missed.update(passing)
            if not passing or time.process_time() > deadline:
                break
        if passing:
            raise Unusable(f"the mistake {missed.most_common(1)[0][0]} can pass. Add a case that exposes it.")
        chosen.append(seed)
    return chosen


def _is_exposed(draw: list[Example], answer: Answer) -> bool:
    return any(Trial(example, example.result_of(answer)).fault for example in draw)


def faults(exercise: Exercise, warnings: list[str] | None = None) -> Iterator[str]:
    """Report what goes wrong on any of many draws. If there is time for only some, that is added to `warnings`."""
    passes: dict[str, set[int]] = {mistake.name: set() for mistake in exercise.mistakes}
    misnamed: set[str] = set()
    deadline = time.process_time() + SECONDS
    for seed in range(TRIES):
        with quiet():
            draw = examples(exercise, seed)
            broken = fault_of_reference(draw, exercise.reference)
            for mistake, answer in [] if broken else wrong_answers(exercise):
                tried = trials(draw, answer)
                failed = _failed_parts(tried)
                if failure := _judge_failure(tried):
                    broken = f"given the result of the mistake {mistake.name}, {failure}"
                elif not failed:
                    passes[mistake.name].add(seed)
                elif mistake not in diagnose(tried, failed[0]):
                    misnamed.add(mistake.name)
        if broken:
            yield f"on draw {seed}, {broken.rstrip('.')}."
            return
        if time.process_time() > deadline:
            break
    tried_draws = seed + 1
    if tried_draws < TRIES and warnings is not None:
        warnings.append(f"{exercise.id} is slow, so its mistakes were tried on {tried_draws} of {TRIES} draws.")
    for name in passes:
        if passes[name]:
            advice = "Add a case that exposes it on every draw."
            yield f"the mistake {name} can pass, and did on {len(passes[name])} of {tried_draws} draws. {advice}"
        elif name in misnamed:
            advice = "Have the judge name it in its Fault." if exercise.judged_alone else "Add a case."
            yield f"the mistake {name} is not always told from the others. {advice}"


def _comparable(value: object) -> object:
    """Replace a random generator with its state, by which two of them differ."""
    return repr(value.bit_generator.state) if hasattr(value, "bit_generator") else value


def never_vary(exercise: Exercise) -> bool:
    """Are the cases the same on every draw, so that students would hold the secret one?"""

    def drawn(seed: int) -> str:
        return digest(plain([list(map(_comparable, case.values())) for _, case in exercise.draw(seed)]))

    first = drawn(0)
    return all(drawn(seed) == first for seed in range(1, 8))
