"""Networks of one shape, stored together so that each NumPy call serves them all.

This is the arithmetic of `MLP.gradients`, arranged for speed; read that first. Four things differ. Each bias
is the last column of its weight matrix, and meets a constant row of ones. Arrays are laid out (units,
networks, examples). A pass is written down once, as a list of NumPy calls on fixed arrays, and replayed.
And with two classes only the difference between their scores matters, so the last layer is trained as one row.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from nnkit.engine import heads
from nnkit.engine.calls import Call, run
from nnkit.engine.passes import Model, Pass
from nnkit.inputs import Array
from nnkit.mlp import MLP
from nnkit.optimizers import SGD, Adagrad, Adam, Momentum, Optimizer

Data = tuple[Array, Array]

# Given opposite gradients, each of these takes opposite steps. Of a user's own optimiser we know nothing.
BUILT_IN = (SGD, Momentum, Adagrad, Adam)


class Stack:
    """The parameters of several networks as one vector `theta`, and the means to train them: a `Backend`."""

    def __init__(self, nets: Sequence[MLP], optimizers: Sequence[Optimizer], loss: str) -> None:
        self.m, optimizer = len(nets), optimizers[0]
        sizes = nets[0].sizes
        start = [_stacked(same_layer) for same_layer in zip(*(net.layers for net in nets))]
        head: Callable[..., heads.Head] = heads.log_loss if loss == "log" else heads.squared_loss
        self.two_classes = loss == "log" and sizes[-1] == 2 and type(optimizer) in BUILT_IN
        if self.two_classes:
            self._both_rows = start[-1]
            start[-1], sizes[-1], head = np.diff(start[-1], axis=0), 1, heads.two_class_loss
        self.theta = np.concatenate([layer.ravel() for layer in start])
        self.grad, self.lr = np.empty_like(self.theta), np.empty_like(self.theta)

        rates = np.array([[each.lr] for each in optimizers])
        weights, gradients, step_sizes = (self._layers(each, sizes) for each in (self.theta, self.grad, self.lr))
        for layer in step_sizes:
            layer[...] = rates
        if self.two_classes:  # the two rows move in opposite directions, so their difference moves twice as far
            step_sizes[-1] *= 2
        self._update: list[Call] = [_optimizer_call(optimizer, self.grad, self.lr)]
        scale = np.ones_like(rates)
        if type(optimizer) is SGD:  # its step size rides along in the gradient, which saves a pass over theta
            scale = rates
            self._update = [partial(np.add, gradients[-1], gradients[-1], gradients[-1])] if self.two_classes else []
        self._update.append(partial(np.subtract, self.theta, self.grad, self.theta))
        self._model = Model(weights, gradients, nets[0].activation, head, scale)
        self._passes: dict[tuple[int, int], tuple[Pass, list[Call]]] = {}

    def _layers(self, vector: Array, sizes: list[int]) -> list[Array]:
        """Views of the vector, one (outputs, networks, inputs + 1) for each layer."""
        shapes = [(fan_out, self.m, fan_in + 1) for fan_in, fan_out in pairwise(sizes)]
        ends = np.cumsum(np.prod(shapes, axis=1))
        parts = np.split(vector, ends[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, shapes)]

    def nets(self) -> list[MLP]:
        """Copies of the networks as they now stand."""
        weights = list(self._model.weights)
        if self.two_classes:
            moved = (weights[-1] - np.diff(self._both_rows, axis=0)) / 2
            weights[-1] = self._both_rows + np.concatenate([-moved, moved])
        nets = []
        for i in range(self.m):
            layers = [(stacked[:, i, :-1], stacked[:, i, -1]) for stacked in weights]
            nets.append(MLP.from_layers(layers, self._model.activation))
        return nets

    def load_data(self, X: Array, Y: Array) -> Data:
        """Take in inputs and targets, each (networks, examples, units), or (1, ...) if the networks share them.

        Y becomes minus the targets and then ones, or with two classes just signs, laid out as activations are.
        """
        dtype = self.theta.dtype
        Y = np.diff(Y) if self.two_classes else _with_ones(-Y, dtype)
        return _with_ones(X, dtype), np.ascontiguousarray(Y.transpose(2, 0, 1), dtype)

    def to_device(self, orders: Array) -> Array:
        """Take in the orders in which epochs visit the examples."""
        return orders

    def _pass(self, data: Data, rows: Array | None) -> tuple[Pass, list[Call]]:
        """The pass for these examples, or for all, with the examples in place; and all the calls of a step."""
        X, Y = data
        key = id(X), 0 if rows is None else len(rows)
        if key not in self._passes:
            batch = data if rows is None else (X.take(rows, 1), Y.take(rows, 2))
            new = Pass(self._model, *batch, fixed=rows is None)
            run(new.head.load)
            self._passes[key] = new, new.forward + new.backward + self._update
        found, whole_step = self._passes[key]
        if rows is not None:
            X.take(rows, 1, found.X, "clip")  # "clip" spares a copy; the rows are in range
            Y.take(rows, 2, found.Y, "clip")
            run(found.head.load)
        return found, whole_step

    def measure(self, data: Data, rows: Array | None) -> Array:
        """The losses on these examples, in a form that `fetch` takes."""
        found, _ = self._pass(data, rows)
        run(found.forward)
        return found.head.losses()

    def step(self, data: Data, rows: Array | None) -> Array:
        """Take a step on these examples, and return their losses before it, in a form that `fetch` takes."""
        found, whole_step = self._pass(data, rows)
        for call in whole_step:
            call()
        return found.head.step_losses()

    def fetch(self, losses: list[Array]) -> Array:
        """Each network's summed loss for each of these passes: (passes, networks)."""
        alike = defaultdict(list)
        for i, each in enumerate(losses):
            alike[each.shape].append(i)
        sums = np.empty((len(losses), self.m))
        for shape, places in alike.items():
            parts = np.array([losses[i] for i in places])
            if len(shape) == 3:  # these are margins
                parts = heads.two_class_loss_sum(parts, np.exp(parts))()
            sums[places] = parts.sum(axis=1, dtype=float)
        return sums


def _optimizer_call(optimizer: Optimizer, grad: Array, lr: Array) -> Call:
    """The call that replaces the gradient by what the optimiser would subtract from theta."""
    state = None

    def call() -> None:
        nonlocal state
        direction, state = optimizer.direction(grad, state)
        np.multiply(direction, lr, grad)

    return call


def _stacked(same_layer: Sequence[tuple[Array, Array]]) -> Array:
    """Each network's (W, b) -> (outputs, networks, inputs + 1)."""
    weights, biases = (np.stack(arrays, axis=1) for arrays in zip(*same_layer))
    return np.concatenate([weights, biases[..., None]], axis=2)


def _with_ones(A: Array, dtype: np.dtype) -> Array:
    """(networks, examples, units) -> (networks, examples, units + 1)."""
    return np.concatenate([A, np.ones((*A.shape[:2], 1), bool)], axis=2, dtype=dtype)
