"""Optimisers. Each turns a gradient into a direction, and the step is θ ← θ − lr · direction.

An optimiser holds only its settings. What it remembers between steps is a `state` that it is handed
and hands back, None at first, so one optimiser can serve any number of runs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nnkit import inputs
from nnkit.inputs import Array

State = Any  # each optimiser's own affair, a user's subclass included
Schedule = Callable[[int], float]  # the learning rate at each step, counted from 0


class ScheduledState(NamedTuple):
    """The state of an optimiser that has a schedule, and so must count its steps."""

    steps: int
    state: State


@dataclass(frozen=True)
class Optimizer:
    """What the optimisers share: the learning rate `lr`, which is a number or a function of the step, and `step`.

    For an optimiser of your own, override `step`. `train` and `sweep` call it for one network at a time, with all of
    its weights and biases in one vector, and with `self.lr` set to that step's number.
    """

    lr: float | Schedule

    def __post_init__(self) -> None:
        if not callable(self.lr):
            self._check("lr")

    def _check(self, name: str, *, zero: bool = True, below: float = np.inf) -> None:
        """Check a setting, and make it a plain float. NumPy's float64 would turn float32 arithmetic into float64."""
        object.__setattr__(self, name, inputs.number(name, getattr(self, name), zero=zero, below=below))

    def rate(self, step: int) -> float:
        """The learning rate at this step, counted from 0."""
        if not callable(self.lr):
            return self.lr
        try:
            rate = self.lr(step)
        except TypeError as error:
            raise ValueError(f"lr must be a number or a function of the step, but lr({step}) fails: {error}") from error
        return inputs.number(f"lr({step})", rate, zero=True)

    def direction(self, grad: Array, state: State) -> tuple[Array, State]:
        """The direction to move against, and the new state."""
        raise NotImplementedError(f"{type(self).__name__} must define step(self, theta, grad, state=None)")

    def direction_at(self, theta: Array, grad: Array, state: State) -> tuple[Array, State]:
        """The same, for an optimiser whose direction depends on theta too."""
        return self.direction(grad, state)

    def step(self, theta: ArrayLike, grad: ArrayLike, state: State = None) -> tuple[Array, State]:
        """One update: returns the new theta and the new state."""
        theta, grad = inputs.finite("theta", theta), inputs.finite("grad", grad)
        if grad.shape != theta.shape:
            raise ValueError(f"grad must be shaped like theta, {theta.shape}, not {grad.shape}")
        steps, state = state if isinstance(state, ScheduledState) else (0, state)
        try:
            direction, state = self.direction_at(theta, grad, state)
        except (TypeError, ValueError) as error:
            if state is None:
                raise
            raise inputs.refusal("state", "None, or what this optimiser's last step returned", state) from error
        return theta - self.rate(steps) * direction, ScheduledState(steps + 1, state) if callable(self.lr) else state


@dataclass(frozen=True)
class SGD(Optimizer):
    """Gradient descent: θ ← θ − ηg."""

    lr: float | Schedule = 0.1

    def direction(self, grad: Array, state: State) -> tuple[Array, State]:
        return grad, None


@dataclass(frozen=True)
class Momentum(Optimizer):
    """v ← βv + g, then θ ← θ − ηv."""

    lr: float | Schedule = 0.1
    beta: float = 0.9

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check("beta", below=1)

    def direction(self, grad: Array, state: State) -> tuple[Array, State]:
        velocity = self.beta * (0 if state is None else state) + grad
        return velocity, velocity


@dataclass(frozen=True)
class Adagrad(Optimizer):
    """G ← G + g², then θ ← θ − ηg / (√G + ε), for each coordinate."""

    lr: float | Schedule = 0.1
    eps: float = 1e-10

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check("eps", zero=False)

    def direction(self, grad: Array, state: State) -> tuple[Array, State]:
        accumulator = grad**2 if state is None else state + grad**2
        return grad / (accumulator**0.5 + self.eps), accumulator


@dataclass(frozen=True)
class RMSProp(Optimizer):
    """v ← αv + (1 − α)g², then θ ← θ − ηg / (√v + ε), for each coordinate."""

    lr: float | Schedule = 0.01
    alpha: float = 0.99
    eps: float = 1e-8

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check("alpha", below=1)
        self._check("eps", zero=False)

    def direction(self, grad: Array, state: State) -> tuple[Array, State]:
        v = self.alpha * (0 if state is None else state) + (1 - self.alpha) * grad**2
        return grad / (v**0.5 + self.eps), v


@dataclass(frozen=True)
class Adam(Optimizer):
    """θ ← θ − η m̂ / (√v̂ + ε), where m̂ and v̂ are bias-corrected running means of g and g²."""

    lr: float | Schedule = 0.001
    beta1: float = 0.9
    beta2: float = 0.999
    eps: float = 1e-8

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check("beta1", below=1)
        self._check("beta2", below=1)
        self._check("eps", zero=False)

    def direction(self, grad: Array, state: State) -> tuple[Array, State]:
        m, v, t = state or (0, 0, 0)
        m = self.beta1 * m + (1 - self.beta1) * grad
        v = self.beta2 * v + (1 - self.beta2) * grad**2
        t += 1
        m_hat, v_hat = m / (1 - self.beta1**t), v / (1 - self.beta2**t)
        return m_hat / (v_hat**0.5 + self.eps), (m, v, t)


@dataclass(frozen=True)
class AdamW(Adam):
    """θ ← (1 − ηλ)θ − η m̂ / (√v̂ + ε): Adam, with a decay that it does not rescale. As in PyTorch, biases decay too."""

    weight_decay: float = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check("weight_decay")

    def direction_at(self, theta: Array, grad: Array, state: State) -> tuple[Array, State]:
        direction, state = self.direction(grad, state)
        return direction + self.weight_decay * theta, state


# Each of these treats every coordinate by itself, so one call can serve many networks. Of a subclass we know nothing.
BUILT_IN = (SGD, Momentum, Adagrad, RMSProp, Adam, AdamW)
