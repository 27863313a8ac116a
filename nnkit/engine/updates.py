"""The end of a step, for either backend: add the weight decay to the gradient, and let the optimiser move theta."""

import operator
import weakref
from collections.abc import Iterable
from copy import copy, deepcopy
from typing import Generic, cast

import numpy as np

from nnkit import inputs
from nnkit.engine.backend import Backend, T
from nnkit.engine.calls import Call
from nnkit.engine.jobs import Job, parts_of
from nnkit.inputs import Array
from nnkit.mlp import flatten
from nnkit.optimizers import Optimizer, State


def _borrowed(stack: Backend[T]) -> Backend[T]:
    """The stack holds its updates. If they held it too, its arrays would linger until Python looked for cycles."""
    return weakref.proxy(stack)


def weight_decay_calls(stack: Backend[T], job: Job) -> list[Call]:
    """Build the call, if one is needed, that adds `weight_decay * W` to each weight's gradient."""
    if not job.options.weight_decay:
        return []
    factors = np.empty(len(stack.theta), job.net.dtype)
    factors[stack.places] = flatten(
        (np.full_like(W, job.options.weight_decay), np.zeros_like(b)) for W, b in job.net.layers
    )
    decay, theta, grad = stack.to_device(factors), stack.theta, stack.grad
    return [lambda: operator.iadd(grad, decay * theta)]


class SharedUpdate(Generic[T]):
    """A built-in optimiser's step, taken for all the networks at once. `lr` has an entry for each of theta's.

    `states` is each network's state to begin with, for the parameters in the order of `flatten`.
    """

    def __init__(self, stack: Backend[T], job: Job, lr: T, states: list[State]) -> None:
        self.stack, self.optimizer, self.lr = _borrowed(stack), job.optimizer, lr
        self.steps, self.has_schedule = job.start.steps, callable(job.optimizer.lr)
        parts = []
        for same_part in zip(*map(parts_of, states)):
            part = same_part[0]  # a count or None, which is the same for all
            if isinstance(part, np.ndarray):
                vector = np.empty(len(stack.theta), job.net.dtype)
                vector[stack.places] = same_part
                part = stack.to_device(vector)
            parts.append(part)
        self.state = _whole(parts)

    def __call__(self) -> None:
        stack = self.stack
        if self.has_schedule:
            self.lr[...] = self.optimizer.rate(self.steps)
            self.steps += 1
        # An optimiser's arithmetic is written for NumPy, and works on tensors too.
        direction, self.state = self.optimizer.direction_at(stack.theta, stack.grad, self.state)  # type: ignore[arg-type]
        stack.descend(direction, self.lr)  # type: ignore[arg-type]

    def states(self, which: Iterable[int]) -> list[State]:
        """Each of these networks' own state."""
        stack = self.stack
        parts = [part if isinstance(part, int | None) else stack.to_host(part) for part in parts_of(self.state)]
        return [
            _whole([part[stack.places[i]] if isinstance(part, np.ndarray) else part for part in parts]) for i in which
        ]


def _whole(parts: list[State]) -> State:
    """The opposite of `parts_of`."""
    return tuple(parts) if len(parts) > 1 else parts[0]


class SeparateUpdate(Generic[T]):
    """The `step` of a user's own optimiser, called for one network at a time, with NumPy's arrays."""

    def __init__(self, stack: Backend[T], jobs: list[Job]) -> None:
        self.stack, self.steps = _borrowed(stack), jobs[0].start.steps
        self.optimizers = [job.optimizer for job in jobs]
        self._states = [deepcopy(job.state) for job in jobs]  # `step` may change a state in place

    def __call__(self) -> None:
        stack = self.stack
        theta, grad = stack.to_host(stack.theta), stack.to_host(stack.grad)
        for i, places in enumerate(stack.places):
            own_theta, own_grad = theta[places], grad[places]
            if np.isfinite(own_theta).all() and np.isfinite(own_grad).all():
                theta[places], self._states[i] = self._step(self.optimizers[i], own_theta, own_grad, self._states[i])
            else:  # `step` would refuse these. The next loss will show that the network has diverged.
                theta[places] = np.nan
        stack.theta[...] = stack.to_device(theta)
        self.steps += 1

    def _step(self, optimizer: Optimizer, theta: Array, grad: Array, state: State) -> tuple[Array, State]:
        if callable(optimizer.lr):  # so that `step` finds a number in self.lr
            rate, optimizer = optimizer.rate(self.steps), copy(optimizer)
            object.__setattr__(optimizer, "lr", rate)
        name = f"{type(optimizer).__name__}.step"
        result = cast(object, optimizer.step(theta, grad, state))
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise inputs.refusal(f"the result of {name}", "a pair: the new theta and the new state", result)
        moved = inputs.floats(f"the theta that {name} returns", result[0])
        if moved.shape != theta.shape:
            raise ValueError(f"{name} must return a theta of shape {theta.shape}, not {moved.shape}")
        return moved, result[1]

    def states(self, which: Iterable[int]) -> list[State]:
        """Each of these networks' own state."""
        return [deepcopy(self._states[i]) for i in which]


def constant_rates(jobs: list[Job]) -> Array:
    """Each network's learning rate, or 0 where a schedule will set it: (networks,)."""
    return np.array([0 if callable(job.optimizer.lr) else job.optimizer.lr for job in jobs], float)
