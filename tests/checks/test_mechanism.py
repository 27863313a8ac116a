import pickle
import sys
import warnings

import numpy as np
import pytest
import scipy.special

import nnkit
from nnkit.checks import exercises, judge, observe
from tools.solutions import define


def failure(name, answer, part=None):
    with pytest.raises(nnkit.CheckFailed) as caught:
        nnkit.check(name, answer, part, seed=0)
    assert isinstance(caught.value, AssertionError)
    return caught.value


def test_a_stub_is_not_attempted():
    def relu(t):
        raise NotImplementedError()

    assert failure("relu", relu).status == "not attempted"


def test_a_crash_shows_the_students_line_and_none_of_ours():
    def relu(t):
        return np.maximum(t, undefined)  # noqa: F821

    error = failure("relu", relu)
    shown, _, last = "\n".join(error._render_traceback_()).rpartition("\n")
    assert error.status == "crashed"
    assert last == '  Stuck? Run nnkit.hint("relu") in a new cell.'
    assert "NameError" in shown and "return np.maximum(t, undefined)" in shown
    assert "nnkit" not in shown and "observ" not in shown


def test_a_wrong_answer_shows_the_input_the_result_and_the_hint():
    def sigmoid(t):
        return np.exp(t) / (1 + np.exp(t))

    nnkit.check("sigmoid", sigmoid, "formula")
    error = failure("sigmoid", sigmoid)
    assert error.mistake == "overflow"
    for words in ("passes: the formula", "fails: very large inputs", "1000.0", "nan]", "expected", "overflows"):
        assert words in str(error)


def test_an_unknown_mistake_gets_no_guess():
    assert failure("relu", lambda t: np.arctan(np.cos(t))).mistake is None


@pytest.mark.parametrize(
    ("name", "spoil", "slip"),
    [
        ("iris_features", lambda result: result.T, "transposed"),
        ("iris_features", lambda result: -result, "negated"),
        ("iris_features", lambda result: 3 * result, "rescaled"),
        ("iris_features", lambda result: result / len(result), "rescaled"),
        ("iris_features", lambda result: result.ravel(), "lost_axis"),
        ("iris_features", lambda result: None, "no_return"),
        ("neuron", lambda result: result[:, None], "spare_axis"),
        ("standardize", lambda result: result[::-1], "wrong_order"),
        ("standardize", lambda result: (result[0], -result[1]), "negated"),
        ("ramp", lambda result: result[::-1], "wrong_order"),
        ("error_rate", lambda result: 0.25, "constant"),
    ],
)
def test_slips_common_to_all_exercises(name, spoil, slip):
    right = define(name)
    assert failure(name, lambda *arguments: spoil(right(*arguments))).mistake == slip


def test_changing_an_argument_fails():
    assert failure("relu", lambda t: np.maximum(t, 0, out=t)).mistake == "changed_argument"


def imported_inside(t):
    from scipy.special import expit as renamed

    return renamed(t)


@pytest.mark.parametrize(
    "answer", [scipy.special.expit, imported_inside, lambda t: scipy.special.expit(t), lambda t: 1 - nnkit.sigmoid(-t)]
)
def test_a_ready_made_version_fails(answer):
    assert failure("sigmoid", answer).mistake == "ready_made"


def test_what_an_answer_prints_or_warns_stays_off_stderr(capfd):
    def relu(t):
        print("noise", file=sys.stderr)
        warnings.warn("noise", stacklevel=1)
        return np.maximum(t, 0) + np.exp(-np.exp(1000.0))

    assert nnkit.check("relu", relu) is None
    assert capfd.readouterr() == ("relu: passed\n", "")


def test_a_result_that_claims_to_equal_everything_fails():
    class Agreeable:
        def __eq__(self, other):
            return True

    assert failure("relu", lambda t: Agreeable()).status == "wrong"


def test_inputs_are_drawn_afresh():
    seen = []
    for _ in range(2):
        nnkit.check("relu", lambda t: seen.append(t) or np.maximum(t, 0))
    assert not np.array_equal(seen[0], seen[len(seen) // 2])


@pytest.mark.slow
@pytest.mark.parametrize("name", exercises())
def test_a_record_can_be_judged_without_the_answer(name):
    stored = pickle.dumps(observe(exercises()[name], 5, define(name)))
    assert judge(exercises()[name], 5, pickle.loads(stored)).status == "passed"


def test_a_misspelt_id_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean 'sigmoid'"):
        nnkit.check("sigmod", abs)
