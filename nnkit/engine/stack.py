"""Networks of one shape, stored together so that each NumPy call serves them all.

This is the arithmetic of `MLP.gradients`, arranged for speed; read that first. Four things differ. Each bias
is the last column of its weight matrix, and meets a constant row of ones. Arrays are laid out (units,
networks, examples). A pass is written down once, as a list of NumPy calls on fixed arrays, and replayed.
And with two classes only the difference between their scores matters, so the last layer is trained as one row.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from nnkit.engine import heads, two_classes
from nnkit.engine.calls import Call, run
from nnkit.engine.jobs import Job
from nnkit.engine.passes import Model, Pass
from nnkit.engine.updates import SeparateUpdate, SharedUpdate, constant_rates, weight_decay_calls
from nnkit.inputs import Array
from nnkit.mlp import MLP
from nnkit.optimizers import BUILT_IN, SGD, State

Data = tuple[Array, Array]


class Stack:
    """The parameters of several networks as one vector `theta`, and the means to train them: a `Backend`."""

    def __init__(self, jobs: list[Job]) -> None:
        self.m, self._job = len(jobs), jobs[0]
        net, options, optimizer = jobs[0].net, jobs[0].options, jobs[0].optimizer
        self._sizes = net.sizes
        start = [_stacked(same_layer) for same_layer in zip(*(job.net.layers for job in jobs))]
        head: Callable[..., heads.Head] = heads.log_loss if options.loss == "log" else heads.squared_loss
        self.two_classes = all(map(two_classes.can_fold, jobs))
        if self.two_classes:
            self._origin, start[-1] = two_classes.fold(start[-1], jobs)
            self._sizes[-1], head = 1, heads.two_class_loss
        self.theta = np.concatenate([layer.ravel() for layer in start])
        self.grad = np.empty_like(self.theta)
        weights, gradients = self._layers(self.theta), self._layers(self.grad)

        self._optimizer: SharedUpdate[Array] | SeparateUpdate[Array] | None = None
        self._update: list[Call]
        if type(optimizer) is SGD and not callable(optimizer.lr) and not options.weight_decay:
            scale = constant_rates(jobs)[:, None]  # the rate rides along in the gradient, which saves a pass over theta
            self._update = [partial(np.add, gradients[-1], gradients[-1], gradients[-1])] if self.two_classes else []
            self._update.append(partial(np.subtract, self.theta, self.grad, self.theta))
        else:
            scale = np.ones((self.m, 1))
            self._optimizer = self._shared_update(jobs) if type(optimizer) in BUILT_IN else SeparateUpdate(self, jobs)
            self._update = [*weight_decay_calls(self, jobs[0]), self._optimizer.__call__]
        self._model = Model(weights, gradients, net.activation, head, scale, options.dropout)
        self._passes: dict[Hashable, tuple[Pass, list[Call]]] = {}

    def _shared_update(self, jobs: list[Job]) -> SharedUpdate[Array]:
        lr = np.empty_like(self.theta)
        rates = self._layers(lr)
        for layer in rates:
            layer[...] = constant_rates(jobs)[:, None]
        if self.two_classes:  # the two rows move in opposite directions, so their difference moves twice as far
            rates[-1] *= 2
        return SharedUpdate(self, jobs[0], lr, self._mirrored([job.state for job in jobs]))

    def _mirrored(self, states: list[State]) -> list[State]:
        """Convert states to or from the form in which class 0's row has class 1's."""
        if not self.two_classes:
            return states
        signs = two_classes.signs(self._job.net)
        return [two_classes.mirror(self._job, state, signs) for state in states]

    def _layers(self, vector: Array) -> list[Array]:
        """Views of the vector, one (outputs, networks, inputs + 1) for each layer."""
        layers, start = [], 0
        for fan_in, fan_out in pairwise(self._sizes):
            end = start + fan_out * self.m * (fan_in + 1)
            layers.append(vector[start:end].reshape(fan_out, self.m, fan_in + 1))
            start = end
        return layers

    @cached_property
    def places(self) -> Array:
        """Where in `theta` each network's parameters lie. With two classes, both rows lie in the same place."""
        layers = self._layers(np.arange(len(self.theta)))
        if self.two_classes:
            layers[-1] = layers[-1].repeat(2, axis=0)
        parts = [part for layer in layers for part in (layer[..., :-1], layer[..., -1])]
        return np.hstack([part.swapaxes(0, 1).reshape(self.m, -1) for part in parts])

    def nets(self, which: Iterable[int], theta: Array | None = None) -> list[MLP]:
        """Copies of these networks, as they now stand or as they stood at an earlier `theta`."""
        weights = self._layers(self.theta if theta is None else theta)
        if self.two_classes:
            weights[-1] = two_classes.unfold(self._origin, weights[-1])
        nets = []
        for i in which:
            layers = [(stacked[:, i, :-1], stacked[:, i, -1]) for stacked in weights]
            nets.append(MLP.from_layers(layers, self._model.activation))
        return nets

    def states(self, which: Iterable[int]) -> list[tuple[State, Array | None]]:
        """For each of these networks, the `state` and the `two_classes` of its checkpoint."""
        which = list(which)
        states = self._mirrored(self._optimizer.states(which)) if self._optimizer else [None] * len(which)
        if not self.two_classes:
            return [(state, None) for state in states]
        held = np.concatenate([self._origin, self._model.weights[-1]])
        return [(state, held[:, i].copy()) for i, state in zip(which, states)]

    def load_data(self, X: Array, Y: Array) -> Data:
        """Take in inputs and targets, each (networks, examples, units), or (1, ...) if the networks share them.

        Y becomes minus the targets and then ones, or with two classes just signs, laid out as activations are.
        """
        dtype = self.theta.dtype
        Y = np.diff(Y) if self.two_classes else _with_ones(-Y, dtype)
        return _with_ones(X, dtype), np.ascontiguousarray(Y.transpose(2, 0, 1), dtype)

    def to_device(self, array: Array) -> Array:
        """The array itself, since NumPy has no other device."""
        return array

    to_host = to_device

    def _pass(self, data: Data, rows: Array | None) -> tuple[Pass, list[Call]]:
        """The pass for these examples, or for all, with the examples in place; and all the calls of a step."""
        X, Y = data
        key = id(X) if rows is None else (id(X), len(rows))
        found, _ = known = self._passes.get(key) or self._new_pass(key, data, rows)
        if rows is not None:
            X.take(rows, 1, found.X, "clip")  # "clip" spares a copy; the rows are in range
            Y.take(rows, 2, found.Y, "clip")
            for call in found.head.load:
                call()
        return known

    def _new_pass(self, key: Hashable, data: Data, rows: Array | None) -> tuple[Pass, list[Call]]:
        X, Y = data
        batch = data if rows is None else (X.take(rows, 1), Y.take(rows, 2))
        new = Pass(self._model, *batch, fixed=rows is None)
        run(new.head.load)
        self._passes[key] = new, new.training + self._update
        return self._passes[key]

    def measure(self, data: Data, rows: Array | None) -> Array:
        """The losses on these examples, in a form that `fetch` takes."""
        found, _ = self._pass(data, rows)
        run(found.forward)
        return found.head.losses()

    def step(self, data: Data, rows: Array | None, kept: Sequence[Array] = ()) -> Array:
        """Take a step on these examples, and return their losses before it, in a form that `fetch` takes."""
        found, whole_step = self._pass(data, rows)
        if kept:
            found.set_masks(kept)
        for call in whole_step:
            call()
        return found.head.step_losses()

    def descend(self, direction: Array, lr: Array) -> None:
        """Subtract lr times the direction from `theta`."""
        np.multiply(direction, lr, self.grad)
        np.subtract(self.theta, self.grad, self.theta)

    def fetch(self, losses: list[Array]) -> Array:
        """Each network's summed loss for each of these passes: (passes, networks)."""
        shapes = [each.shape for each in losses]
        kinds = set(shapes)
        if len(kinds) == 1:
            return _summed(losses)
        sums = np.empty((len(losses), self.m))
        for kind in kinds:  # an epoch's last batch may be short
            alike = [i for i, shape in enumerate(shapes) if shape == kind]
            sums[alike] = _summed([losses[i] for i in alike])
        return sums


def _summed(losses: list[Array]) -> Array:
    """Add up losses that a head gave in one form: (passes, networks)."""
    parts = np.array(losses)
    if parts.ndim == 4:  # these are margins
        parts = heads.two_class_loss_sum(parts, np.exp(parts))()
    return np.add.reduce(parts, 1, float)


def _stacked(same_layer: Sequence[tuple[Array, Array]]) -> Array:
    """Each network's (W, b) -> (outputs, networks, inputs + 1)."""
    weights, biases = (np.stack(arrays, axis=1) for arrays in zip(*same_layer))
    return np.concatenate([weights, biases[..., None]], axis=2)


def _with_ones(A: Array, dtype: np.dtype) -> Array:
    """(networks, examples, units) -> (networks, examples, units + 1)."""
    return np.concatenate([A, np.ones((*A.shape[:2], 1), bool)], axis=2, dtype=dtype)
