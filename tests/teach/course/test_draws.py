"""A private exercise whose cases sometimes lack an edge."""

import numpy as np
import pytest

from nnkit.checks import Exercise, Mistake, Part, judge, observe
from nnkit.checks.sealed import unseal
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course import private_exercises
from nnkit.teach.course.private_exercises import draws

NO_SIGN = Mistake("no_sign", "Negative numbers stay negative.", lambda x: x)


def lacking(share):
    """Cases of which this share of the draws has no negative number."""

    def cases(rng):
        yield {"x": rng.uniform(1, 2, 2) * [1, 1 if rng.random() < share else -1]}

    return cases


def size(cases, reference=np.abs):
    return Exercise("size", lambda x: reference(x), cases, [NO_SIGN])


def passes(exercise, seed):
    return judge(exercise, seed, observe(exercise, seed, lambda x: x)).status == "passed"


@pytest.mark.slow
@pytest.mark.parametrize("offset", range(5))
def test_an_edge_that_one_draw_in_twenty_lacks_is_found(offset):
    def cases(rng):
        rng.random(offset)
        yield from lacking(0.05)(rng)

    (fault,) = draws.faults(size(cases))
    assert "the mistake no_sign can pass" in fault


def test_sound_cases_have_no_fault_and_keep_their_seeds():
    exercise = size(lacking(0))
    assert list(draws.faults(exercise)) == [] and not draws.never_vary(exercise)
    assert draws.exposing_seeds(exercise, [3, 2**60]) == [3, 2**60]
    assert draws.never_vary(size(lambda rng: [{"x": np.array([-1.0])}]))


def test_a_reference_that_fails_on_a_rare_draw_is_found():
    exercise = size(lacking(0.05), lambda x: np.abs(x) + 0 * x[x < 0][0])
    assert "its reference raised IndexError" in next(draws.faults(exercise))


@pytest.mark.parametrize("cases", [lacking(0.7), [Part("a", "a", lacking(0.5)), Part("b", "b", lacking(0.5))]])
def test_no_recorded_draw_lets_a_mistake_pass(cases):
    exercise = size(cases)
    assert any(passes(exercise, seed) for seed in range(8))
    for_students = private_exercises.recorded(exercise, range(8))
    assert len({str(draw) for draw in for_students["draws"]}) == 8
    assert not any(passes(unseal(for_students), seed) for seed in range(60))
    assert not any(passes(unseal(private_exercises.recorded(exercise, [secret])), 0) for secret in range(20))


def test_a_mistake_that_no_draw_exposes_is_refused():
    with pytest.raises(UserError, match="no_sign can pass"):
        private_exercises.recorded(size(lacking(1)), [0])
