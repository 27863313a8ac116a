"""Small inputs for the workbook's exercises: valid, round, and with a different length on each axis where possible.

An exercise that has no line here gets its own cases, rounded.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from nnkit.inputs import Array
from nnkit.teach.viva.calls import Argument


class SmallNumbers:
    """Numbers to work with by hand."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def pick(self, *options: Any) -> Any:
        return options[self.rng.integers(len(options))]

    def of(self, options: list[float], *shape: int) -> Array:
        """As few repeats as the options allow."""
        return np.resize(self.rng.permutation(np.array(options, float)), shape)

    def __call__(self, *shape: int) -> Array:
        return self.of([-2, -1, 1, 2, 3], *shape)

    def with_zero(self, n: int) -> Array:
        return self.rng.permutation([0.0, -self.pick(1, 2, 3), *self.of([1, 2, 3, -4], n - 2)])

    def tiny(self, *shape: int) -> Array:
        return self.of([-1, 0, 1, 2, 1], *shape)

    def positive(self, *shape: int) -> Array:
        return self.of([1, 2, 3, 4, 5], *shape)

    def rising(self, n: int) -> Array:
        return self.pick(-2, 0, 1) + np.cumsum(self.of([1, 2, 4], n))

    def number(self) -> float:
        return self.pick(-2.0, -1.0, 2.0, 3.0)

    def labels(self, n: int, k: int) -> Array:
        return self.rng.permutation(np.resize(self.rng.permutation(k), n))

    def probabilities(self, n: int) -> Array:
        return np.array([self.rng.permutation(self.pick([0.5, 0.25, 0.25], [0.75, 0.25, 0])) for _ in range(n)])

    def gram(self) -> Array:
        """With a ridge of 1, its inverse is round too."""
        return np.array(self.pick([[1, 1], [1, 2]], [[2, 1], [1, 2]], [[2, -1], [-1, 1]], [[2, 2], [2, 3]]), float)

    def generator(self) -> Argument:
        return Argument(f"np.random.default_rng({self.rng.integers(100)})")

    def program(self, *operations: str) -> list[tuple[str, str, tuple[str, str]]]:
        return [("u", "mul", ("x", "w")), ("f", self.pick(*operations), self.pick(("u", "x"), ("w", "u")))]


def _backward(d: SmallNumbers) -> list[Any]:
    from nnkit import programs

    program = d.program("add", "sub", "mul")
    return [program, programs.run(program, {"x": d.pick(2.0, 3.0), "w": d.pick(-2.0, 4.0)})]


def _chart(d: SmallNumbers) -> list[Any]:
    training = np.array(d.pick([1, 0.75, 0.25], [1, 0.5, 0.25], [1, 1.5, 0.5]))
    curves = {"training": training, "validation": np.array(d.pick([1, 0.8, 0.5], [1, 1.25, 2]))}
    return [{"k": d.pick(3, 4), **curves, "fresh": d.pick(0.5, 2.0), "dead": d.pick(0.25, 0.75), "gradient_gap": 0.0}]


def _stack(d: SmallNumbers) -> list[tuple[Array, Array]]:
    return [(d.tiny(2, 1), d(2)), (d.tiny(1, 2), d(1))]


def _smooth(d: SmallNumbers) -> list[Any]:
    return [d.pick(d.with_zero(3), np.zeros(1), d(3))]


def _attention(d: SmallNumbers) -> list[Any]:
    return [d.tiny(3, 1), d.tiny(1, 2), d.tiny(1, 2), d(1, 2)]


RELU, DOUBLE = Argument("lambda t: np.maximum(t, 0)"), Argument("lambda t: 2 * t")
KERNEL = Argument("lambda A, B: A @ B.T")
ADD = Argument("add_gradient", "def add_gradient(theta, grad):\n    grad += theta")
FIT = Argument("lambda X, y: lambda Z: np.full((len(Z), 2), 0.5)")
EVALUATE = Argument("lambda ps: (np.sum(ps[0] ** 2), [2 * ps[0]])")
MODEL = Argument("model", "model = torch.nn.Linear(2, 4)")
OPTIMIZER = Argument("torch.optim.SGD(model.parameters(), lr=0.5)")
LINES = [("u", "mul", ("x", "w")), ("v", "sin", ("u",)), ("f", "add", ("v", "u"))]

INPUTS: dict[str, Callable[[SmallNumbers], list[Any]]] = {
    "power_features": lambda d: [d.of([-2, 2, 3], 2), d.pick(2, 2, 3)],
    "count_monomials": lambda d: [d.pick(2, 3, 4), d.pick(2, 3)],
    "quadratic_features": lambda d: [d.pick(d(1, 2), d(3, 1))],
    "rbf_kernel": lambda d: [*d.pick((d(1, 2), d(3, 2)), (d(2, 1), d(3, 1))), d.pick(0.5, 2.0)],
    "kernel_weights": lambda d: [d.gram(), d(2), d.pick(1.0, 2.0)],
    "kernel_predict": lambda d: [KERNEL, d(3, 1), d(3), d(2, 1)],
    "feature_distance": lambda d: [KERNEL, d(2, 1), d(3, 1)],
    "leave_one_out": lambda d: [d.gram(), d(2), 1.0],
    "relu": lambda d: [d.with_zero(4)],
    "relu_derivative": lambda d: [d.with_zero(4)],
    "sigmoid": _smooth,
    "sigmoid_derivative": _smooth,
    "tanh": _smooth,
    "neuron": lambda d: [d(*(shape := d.pick((3, 2), (2, 1)))), d(shape[1] + 1), d.number(), d.number(), RELU],
    "smooth_step": lambda d: [d.number(), low := d.number(), low + d.pick(2, 4, 8), d.pick(1.0, 2.0, 3.0)],
    "perceptron": lambda d: [d(n := d.pick(2, 3), 1), 2 * d.labels(n, 2) - 1, d.pick(1, 1, 2)],
    "ramp": lambda d: [P := d.tiny(2), P + np.array([1, d.number()]), P + np.array([0, d.pick(1, 2)]), d.number()],
    "two_layer": lambda d: [d(2, 1), d(3, 1), d(3), d.tiny(3), d.number()],
    "kink_positions": lambda d: [d.of([0, 1, -2, 2], 4), 2 * d(4), d.with_zero(4)],
    "slope_at": lambda d: [d(2), d(3), d(3), d(3)],
    "hat": lambda d: d.rising(3).tolist(),
    "interpolate": lambda d: [d.rising(3), 2 * d(3)],
    "units_needed": lambda d: [d.pick(1.0, 4.0), d.pick(3.0, 5.0, 7.0), d.pick(0.5, 2.0)],
    "max_of_two": lambda d: [d(2), d(2)],
    "count_regions": lambda d: [d.rng.permutation([[1, 0], [0, 1], [1, 1], [1, -1]])[:3], d(3).astype(int)],
    "layer": lambda d: [d(1, 2), d(3, 2), d(3), d.pick(RELU, DOUBLE)],
    "count_parameters": lambda d: [d.positive(d.pick(3, 4)).astype(int).tolist()],
    "forward": lambda d: [d(3, 1), _stack(d), d(1), d.number(), RELU],
    "mean_squared_error": lambda d: [d(n := d.pick(2, 3), 1), d(n)],
    "softmax": lambda d: [d(2, 3)],
    "collapse": lambda d: [[*_stack(d), (d(3, 1), d(3))][: d.pick(2, 3)]],
    "triple_fold": lambda d: [d.pick(2, 3)],
    "square_network": lambda d: [d.pick(1, 2)],
    "scalar_gradients": lambda d: [d.number(), d.number(), d.pick(0.0, 0.0, 2.0), d.pick(2.0, 4.0), d.number()],
    "numerical_gradient": lambda d: [Argument("lambda t: np.sum(t**2)"), d(2), d.pick(1.0, 2.0)],
    "log_loss": lambda d: [d(2, 3), d.labels(2, 3)],
    "log_loss_gradient": lambda d: d.pick([d(2, 3), d.labels(2, 3)], [np.zeros((2, 4)), d.labels(2, 4)]),
    "affine_backward": lambda d: [d(2, 1), d(2, 3), d(1, 3)],
    "two_layer_gradients": lambda d: [d(1, 2), d.labels(1, 2), d.tiny(3, 2), d(3), d.tiny(2, 3), d(2)],
    "softmax_backward": lambda d: [d.probabilities(n := d.pick(1, 2)), 4 * d.tiny(n, 3)],
    "layer_norm_backward": lambda d: [d(n := d.pick(1, 3), 1) + d.of([0, 4], n, 2), d(n, 2)],
    "sweep_by_hand": lambda d: [d.pick(0.0, 2.0, 3.0), d.pick(2.0, 4.0)],
    "run_program": lambda d: [d.program("add", "sub", "mul"), {"x": d.pick(2.0, 3.0), "w": d.pick(-2.0, 4.0)}],
    "local_derivatives": lambda d: [d.pick("mul", "div", "div", "sub"), [d.pick(3.0, 6.0, 8.0), d.pick(2.0, -2.0)]],
    "backward": _backward,
    "order_lines": lambda d: [[LINES[i] for i in d.pick((2, 0, 1), (1, 2, 0), (2, 1, 0), (1, 0, 2))]],
    "unbroadcast": lambda d: d.pick([d(2, 3), d.pick((3,), (2, 1), (1,))], [d(2, 3, 2), d.pick((3, 1), (1, 2))]),
    "lookup_backward": lambda d: [d(3, 2), d.labels(3, 2) * d.pick(1, 2), d.pick(3, 4)],
    "descend": lambda d: [ADD, 4 * d(2), 0.5, d.pick(2, 3)],
    "differentiate": lambda d: [[("u", d.pick("mul", "add", "sub"), ("x", "w"))], d.pick("x", "w")],
    "shuffle_together": lambda d: [d(3, 2), d.labels(3, 3), d.generator()],
    "minibatches": lambda d: [5, d.pick(2, 3), d.generator()],
    "sgd_epoch": lambda d: [
        Argument("lambda theta, batch: theta - np.array(batch)[:, None]"),
        2 * d(1),
        [np.array(d.pick([2, 0], [0, 2])), np.array([1])],
        0.5,
    ],
    "largest_stable_step": lambda d: [d.pick(d(2, 1), d.tiny(4, 2))],
    "momentum_step": lambda d: [d(2), 2 * d(2), d(2), d.pick(0.5, 2.0), 0.5],
    "adagrad_step": lambda d: [d(2), d.pick(0.0, 9.0) * np.ones(2), d.of([4, -4], 2), d.pick(0.5, 2.0)],
    "adam_step": lambda d: [d(2), d.pick(0, 10) * d(2), np.zeros(2), 1, 10 * d.of([-1, 1], 2), 0.5],
    "batch_variance": lambda d: [d(2) + 3 * d.tiny(3, 2), 2],
    "class_probabilities": lambda d: [d(1, 2), d.tiny(3, 2), d(3), d.tiny(2, 3), d(2)],
    "standardize": lambda d: [d(3) + np.array([[0, 0, 0], d.rng.permutation([0, 2, 4])]), d(1, 3)],
    "init_parameters": lambda d: [3, d.pick(1, 7), 2, d.generator()],
    "gradient_descent": lambda d: [EVALUATE, [d.of([-4, 4, 8], 1)], 0.25, d.pick(2, 3)],
    "dead_units": lambda d: [d(2, 1), d(3, 1), d(3) - 2],
    "starts_needed": lambda d: [d.pick(0.5, 0.25, 0.75), d.pick(0.75, 0.875)],
    "enclose": lambda d: [d(2), d.pick(1.0, 2.0)],
    "iris_features": lambda d: [
        np.hstack([d.of([4, 8], 3, 1), d.positive(3, 1), d.of([2, 4], 3, 1), d.positive(3, 1)])
    ],
    "one_against_rest": lambda d: [d.labels(5, 3), d.pick(0, 1, 2)],
    "error_rate": lambda d: [d.probabilities(4), d.labels(4, 3)],
    "confusion_matrix": lambda d: [d.labels(4, 2), d.rng.integers(2, size=4), 2],
    "stratified_split": lambda d: [d.rng.permutation([0, 0, 0, 0, 1, 1]), 0.5, d.generator()],
    "reported_error": lambda d: [d.positive(4) / 10, d.positive(4) / 10, d.positive(4) / 10],
    "cross_validate": lambda d: [2 * d(5, 1), np.array([0, 1, 1, 0, 1]), d.labels(5, 2), FIT],
    "gradient_of": lambda d: [Argument("lambda t: (t**2).sum()"), d(2)],
    "summed_loss": lambda d: [d(2, 3), d.labels(2, 3)],
    "make_network": lambda d: [d(3, 1), d(3), d(2, 3), d(2)],
    "training_step": lambda d: [MODEL, OPTIMIZER, d(3, 2), d.labels(3, 4)],
    "convolve": lambda d: [d(2, 3), d.pick(d(1, 2), d.tiny(2, 2))],
    "attention": _attention,
    "scaled_attention": _attention,
    "residual_stack": lambda d: [d(2, 1), [(d.tiny(3, 1), d(3), d.tiny(1, 3), d(1))]],
    "swiglu": lambda d: [d(1, 2), d.tiny(3, 2), d.tiny(3, 2), d.tiny(1, 3)],
    "causal_attention": lambda d: [*_attention(d), 2],
    "bias_and_variance": lambda d: [d(3) + 2 * d.tiny(2, 3), d(3)],
    "decay_step": lambda d: [4 * d(1, 2), d(1), 2 * d(1, 2), 2 * d(1), 0.5, d.pick(0.5, 1.0)],
    "early_stop": lambda d: [np.array([6, *d.positive(4)]), d.pick(1, 2)],
    "dropout_mask": lambda d: [d.pick((1, 4), (2, 3)), d.pick(0.5, 0.75), d.generator()],
    "dropout_backward": lambda d: [d(1, 4), d.with_zero(4)[None], d.of([0, 2, 2, 2], 1, 4)],
    "mean_squares": lambda d: [d.of([2, 4, 6, 8], 4).astype(int), d.of([0.5, 1, 2], 3)],
    "steady_variance": lambda d: [d.pick(2, 4, 5), d.pick(0.0, 0.5), d.pick(0.5, 0.75)],
    "diagnose_run": _chart,
    "baseline_accuracy": lambda d: [d.labels(4, 3), d.labels(5, 3)],
    "worst_pair": lambda d: [d.of([0, 1, 2, 3, 5, 7, 1, 0], 3, 3).astype(int)],
    "paired_gain": lambda d: [d.positive(4) / 8, d.positive(4) / 8],
    "shift_signals": lambda d: [d.positive(2, 3), d.of([-1, 1, 2], 2).astype(int)],
    "strongest_response": lambda d: [d(1, 4), d.tiny(d.pick(1, 2), 2)],
    "filter_gradient": lambda d: [d(1, 4), d.tiny(1, 2), d(1, 1)],
    "fit": lambda d: [Argument("np.ones((20, 64))"), Argument("np.arange(20) % 10")],
}
