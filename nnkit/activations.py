"""Activations and their derivatives. Every derivative takes the activation's input, not its output."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nnkit.inputs import Array, floats, number

LEAKY_SLOPE = 0.01


def relu(t: ArrayLike) -> Array:
    """The larger of t and 0, entry by entry."""
    return np.maximum(floats("t", t), 0)


def relu_derivative(t: ArrayLike) -> Array:
    """1 where t > 0 and 0 elsewhere, the kink included."""
    return np.heaviside(floats("t", t), 0)


def leaky_relu(t: ArrayLike, negative_slope: float = LEAKY_SLOPE) -> Array:
    """t where t > 0, and negative_slope * t elsewhere."""
    t = floats("t", t)
    return t * leaky_relu_derivative(t, negative_slope)


def leaky_relu_derivative(t: ArrayLike, negative_slope: float = LEAKY_SLOPE) -> Array:
    """1 where t > 0 and negative_slope elsewhere, the kink included."""
    on = relu_derivative(t)
    return on + (1 - on) * number("negative_slope", negative_slope, zero=True)


def sigmoid(t: ArrayLike) -> Array:
    """The logistic function 1 / (1 + exp(-t)), entry by entry."""
    t = floats("t", t)
    small = np.exp(-np.abs(t))  # at most 1, so it cannot overflow
    return np.where(t >= 0, 1, small) / (1 + small)


def sigmoid_derivative(t: ArrayLike) -> Array:
    """The slope of the sigmoid at t, accurate far into both tails."""
    small = np.exp(-np.abs(floats("t", t)))
    return small / (1 + small) ** 2


def tanh(t: ArrayLike) -> Array:
    """The hyperbolic tangent, entry by entry."""
    return np.tanh(floats("t", t))


def tanh_derivative(t: ArrayLike) -> Array:
    """The slope of tanh at t."""
    return 4 * sigmoid_derivative(2 * floats("t", t))


def exp(t: ArrayLike) -> Array:
    """The exponential, held constant above t = 709 (88 in float32), where it would overflow."""
    t = floats("t", t)
    return np.exp(np.minimum(t, np.floor(np.log(np.finfo(t.dtype).max))))


def exp_derivative(t: ArrayLike) -> Array:
    """The exponential is its own derivative."""
    return exp(t)


def identity(t: ArrayLike) -> Array:
    """A copy of t: the activation that does nothing."""
    return floats("t", t).copy()


def identity_derivative(t: ArrayLike) -> Array:
    """1 everywhere."""
    return np.ones_like(floats("t", t))


def log_softmax(logits: ArrayLike) -> Array:
    """Log-probabilities over the last axis: (..., k) -> (..., k)."""
    logits = floats("logits", logits)
    if logits.ndim == 0 or logits.shape[-1] == 0:
        raise ValueError(f"logits needs a last axis with a score for each class, but has shape {logits.shape}")
    shifted = logits - logits.max(axis=-1, keepdims=True)  # keeps exp from overflowing
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def softmax(logits: ArrayLike) -> Array:
    """Probabilities over the last axis: (..., k) -> (..., k)."""
    return np.exp(log_softmax(logits))


def log_softmax_derivative(logits: ArrayLike) -> Array:
    """The Jacobian, (..., k) -> (..., k, k): entry [i, j] is d log p[i] / d logits[j]."""
    p = softmax(logits)
    return np.eye(p.shape[-1], dtype=p.dtype) - p[..., None, :]


def softmax_derivative(logits: ArrayLike) -> Array:
    """The Jacobian, (..., k) -> (..., k, k): entry [i, j] is d p[i] / d logits[j]."""
    return softmax(logits)[..., None] * log_softmax_derivative(logits)


@dataclass(frozen=True)
class Activation:
    """An elementwise function and its derivative."""

    function: Callable[[ArrayLike], Array]
    derivative: Callable[[ArrayLike], Array]


ACTIVATIONS = {
    "relu": Activation(relu, relu_derivative),
    "leaky_relu": Activation(leaky_relu, leaky_relu_derivative),
    "sigmoid": Activation(sigmoid, sigmoid_derivative),
    "tanh": Activation(tanh, tanh_derivative),
    "exp": Activation(exp, exp_derivative),
    "identity": Activation(identity, identity_derivative),
}
