import numpy as np
import pytest

import nnkit
from benchmarks.gradient_checker import trial

THETA = {"W": np.array([[0.3, -1.2], [2.0, 0.7]]), "b": np.array([0.5, -0.4])}


def f(theta):
    return np.sin(theta["W"]).sum() * (theta["b"] ** 2).sum()


def grad(theta):
    return {"W": np.cos(theta["W"]) * (theta["b"] ** 2).sum(), "b": 2 * theta["b"] * np.sin(theta["W"]).sum()}


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 58, 173])  # the last two have a second kink very near theta
@pytest.mark.parametrize(("dtype", "error"), [(np.float64, 0.001), (np.float32, 0.1)])
def test_relu_networks_with_zero_biases(seed, dtype, error):
    found = trial(seed, dtype, error)
    assert not found["false alarms, nnkit"]()
    assert found["caught, coordinate above 1% of the largest"]()


def test_a_right_gradient_passes_and_shows_as_a_table():
    report = nnkit.check_gradient(f, grad, THETA)
    assert report.passed
    assert report._repr_html_().count("<tr>") == 3


@pytest.mark.parametrize(("factor", "words"), [(-1, "the sign is wrong"), (2, "factor of 2"), (0, "zero everywhere")])
def test_a_sign_or_factor_is_named(factor, words):
    report = nnkit.check_gradient(f, lambda theta: grad(theta) | {"b": factor * grad(theta)["b"]}, THETA)
    assert (report.passed, report.worst.parameter, report.factor) == (False, "b", factor)
    assert words in report.summary


def test_the_worst_coordinate_is_named():
    spoilt = lambda theta: grad(theta) | {"W": grad(theta)["W"] * [[1, 1], [1.001, 1]]}  # noqa: E731
    assert nnkit.check_gradient(f, spoilt, THETA).worst.name == "W[1, 0]"


@pytest.mark.parametrize(("slope", "passed"), [(0, True), (0.5, True), (1, True), (1.5, False), (-0.5, False)])
def test_on_a_kink_any_slope_between_the_sides_passes(slope, passed):
    assert (
        nnkit.check_gradient(lambda x: nnkit.relu(x).sum(), lambda x: np.heaviside(x, slope), [0, 1]).passed is passed
    )


@pytest.mark.parametrize(
    ("function", "gradient"),
    [
        (lambda x: 1e30 + x.sum(), np.zeros_like),
        (lambda x: 1e30 + x.sum(), lambda x: 2 * np.ones_like(x)),
        (lambda x: x.sum() + np.random.default_rng(x.view(np.uint64)).normal(), np.ones_like),
        (lambda x: x.sum(), lambda x: x * np.nan),
    ],
)
def test_what_cannot_be_measured_does_not_pass(function, gradient):
    assert not nnkit.check_gradient(function, gradient, [0.3, 0.4]).passed


def test_float32_inside_a_float64_function():
    def single(x):
        return float(np.tanh(x.astype(np.float32)).sum())

    x = np.linspace(-1, 1.3, 5)
    assert nnkit.check_gradient(single, nnkit.tanh_derivative, x).passed
    assert not nnkit.check_gradient(single, lambda x: nnkit.tanh_derivative(x) * [1, 1, 1.1, 1, 1], x).passed


def test_a_parameters_name_stays_text():
    report = nnkit.check_gradient(lambda t: t["<b>"].sum(), lambda t: {"<b>": np.zeros(1)}, {"<b>": [1.0]})
    assert "<b>" not in report._repr_html_()


def test_a_gradient_of_the_wrong_shape_is_refused():
    with pytest.raises(ValueError, match=r"grad\(theta\) has shape \(2, 1\)"):
        nnkit.check_gradient(np.sum, lambda x: np.ones((2, 1)), [1, 2])
