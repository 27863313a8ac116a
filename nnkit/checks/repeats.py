"""For answers that draw random numbers: call them many times, and judge the results by their statistics."""

from copy import deepcopy
from typing import Any

from nnkit.checks.exercise import Answer, require
from nnkit.checks.values import Plain, difference, plain

REPEATS = 400
TWINS = 10
SIGMAS = 6.5  # standard errors that a statistic may stray: a normal one does so once in ten billion


def observe_repeats(answer: Answer, *arguments: object) -> list[Any]:
    """One result from a twin of the generator, which is the last argument, and then many from itself."""
    *others, rng = arguments
    for _ in range(TWINS):  # on a small case, two unrelated draws often agree by chance
        from_twin = plain(answer(*others, deepcopy(rng)))
        first = plain(answer(*others, rng))
        if difference(from_twin, first):
            break
    return [from_twin, first, *(answer(*others, rng) for _ in range(REPEATS - 1))]


def judge_generator_use(results: list[Plain]) -> None:
    """Require that the results of `observe_repeats` come from the generator that was passed."""
    text = "gave different results for two generators in the same state"
    require(not difference(results[0], results[1]), text, "generator_ignored")
