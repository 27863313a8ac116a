"""One pass over a batch, as lists of calls. It uses the letters of `MLP.gradients`; read that first."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from nnkit.activations import ACTIVATIONS, LEAKY_SLOPE
from nnkit.engine.calls import SMALL, Call, aligned_array, copy, product
from nnkit.engine.heads import Head
from nnkit.inputs import Array

FEW = 8  # a matrix with up to this many rows or columns is cheap to transpose


class Model(NamedTuple):
    """What all of a stack's passes share. `scale` is each network's factor on its gradients: (networks, 1)."""

    weights: list[Array]
    gradients: list[Array]
    activation: str
    head: Callable[[Array, Array, Array, Array], Head]
    scale: Array
    dropout: float


class Pass:
    """The calls that go `forward` over X, and those for `training`, which go forward and back to fill in the gradients.

    X is (1 or networks, examples, inputs + 1). If it is not `fixed`, other examples may be copied into X and Y.
    """

    def __init__(self, model: Model, X: Array, Y: Array, *, fixed: bool) -> None:
        self.X, self.Y = X, Y
        m, n = len(model.scale), X.shape[1]
        first = X.transpose(2, 0, 1)
        z = [first.copy() if fixed and len(first) <= FEW else first]  # each layer's input, and then the outputs
        z += [aligned_array((len(W) + 1, m, n), X.dtype, 1) for W in model.weights]
        u = [layer[:-1] for layer in z[1:]]  # the activation overwrites u[t], which makes it z[t + 1]
        du = [aligned_array(layer.shape, X.dtype) for layer in u]
        hidden = [_activation(model.activation, layer) for layer in u[:-1]]
        self.head = model.head(z[-1], Y, du[-1], aligned_array(du[-1].shape, X.dtype, model.scale / n))

        self.forward = _forward(model, z, hidden, self.head)
        if model.dropout:
            self._masks = [aligned_array((len(layer), 1, n), X.dtype) for layer in u[:-1]]
            self._enlargement = np.array(1 / (1 - model.dropout), X.dtype)
            hidden = [_with_dropout(*each) for each in zip(hidden, u, self._masks)]
        self.training = _forward(model, z, hidden, self.head) + self.head.backward + _backward(model, X, z, du, hidden)

    def set_masks(self, kept: Sequence[Array]) -> None:
        """Say which units of each hidden layer the next step keeps: booleans (examples, units)."""
        for stays, mask in zip(kept, self._masks):
            np.multiply(stays.T, self._enlargement, mask[:, 0])


def _forward(model: Model, z: list[Array], hidden: list["_Activation"], head: Head) -> list[Call]:
    calls: list[Call] = []
    for t, W in enumerate(model.weights):
        calls.append(product(W, z[t], z[t + 1][:-1]))
        calls += hidden[t].forward if t < len(hidden) else head.forward
    return calls


def _backward(model: Model, X: Array, z: list[Array], du: list[Array], hidden: list["_Activation"]) -> list[Call]:
    calls: list[Call] = []
    for t in reversed(range(1, len(model.weights))):
        calls += _weight_gradient(du[t], z[t], model.gradients[t]) + hidden[t - 1].find_slope
        transposed, slope = model.weights[t][..., :-1].swapaxes(0, 2), hidden[t - 1].slope
        if len(hidden) == 1 and len(du[t]) == 1 and slope.size > SMALL:
            return calls + _under_one_output(transposed, du[t], slope, X, model.gradients[0])
        calls += [product(transposed, du[t], du[t - 1]), partial(np.multiply, du[t - 1], slope, du[t - 1])]
    return [*calls, product(du[0], X.swapaxes(0, 1), model.gradients[0])]


def _weight_gradient(du: Array, z: Array, dW: Array) -> list[Call]:
    """dW = du zᵀ. With a few outputs of a wide layer, BLAS is several times quicker at the transpose, z duᵀ."""
    if not (1 < len(du) <= FEW and len(z) > 64 * FEW):
        return [product(du, z.swapaxes(0, 2), dW)]
    du_transposed, dW_transposed = np.empty(du.shape[::-1], du.dtype), np.empty(dW.shape[::-1], du.dtype)
    return [copy(du.T, du_transposed), product(z, du_transposed, dW_transposed), copy(dW_transposed.T, dW)]


def _under_one_output(w: Array, du: Array, slope: Array, X: Array, dW: Array) -> list[Call]:
    """The first layer's gradient, if its units feed a single output through the weights w.

    dW[i, j] is the sum over examples e of w[i] du[e] slope[i, e] X[e, j]. So w can wait until after the sum, and du
    can go with whichever of slope and X is much the smaller.
    """
    calls: list[Call]
    if len(slope) > FEW * X.shape[2]:
        weighted = np.empty((du.shape[1], *X.shape[1:]), X.dtype)
        calls = [partial(np.multiply, X, du[0, ..., None], weighted), product(slope, weighted.swapaxes(0, 1), dW)]
    else:
        calls = [partial(np.multiply, slope, du, slope), product(slope, X.swapaxes(0, 1), dW)]
    return [*calls, partial(np.multiply, dW, w, dW)]


class _Activation(NamedTuple):
    """`forward` replaces u by its activation. Once `find_slope` has run too, `slope` holds the derivative."""

    forward: list[Call]
    find_slope: list[Call]
    slope: Array


def _with_dropout(activation: _Activation, u: Array, mask: Array) -> _Activation:
    """The activation times a mask. The slope is found first, since it may need the activation as it was."""
    slope = activation.slope
    masking: list[Call] = [partial(np.multiply, u, mask, u), partial(np.multiply, slope, mask, slope)]
    return _Activation(activation.forward + activation.find_slope + masking, [], slope)


def _activation(name: str, u: Array) -> _Activation:
    slope = aligned_array(u.shape, u.dtype)
    zero, one = np.zeros((), u.dtype), np.ones((), u.dtype)
    forward: list[Call]
    if name in ("relu", "leaky_relu"):
        on = aligned_array(u.shape, np.dtype(bool))
        forward = [partial(np.greater, u, zero, on), copy(on, slope)]
        if name == "leaky_relu":
            forward.append(partial(np.maximum, slope, np.array(LEAKY_SLOPE, u.dtype), out=slope))
        return _Activation([*forward, partial(np.multiply, u, slope, u)], [], slope)
    if name == "tanh":  # the slope is 1 - z²
        forward = [partial(np.tanh, u, u)]
        return _Activation(forward, [partial(np.square, u, slope), partial(np.subtract, one, slope, slope)], slope)
    if name == "sigmoid":  # the slope is (1 - z) z
        forward = [partial(np.negative, u, u), partial(np.exp, u, u), partial(np.add, u, one, u)]
        forward.append(partial(np.divide, one, u, u))
        return _Activation(forward, [partial(np.subtract, one, u, slope), partial(np.multiply, slope, u, slope)], slope)
    activation = ACTIVATIONS[name]

    def activate() -> None:
        slope[...] = activation.derivative(u)
        u[...] = activation.function(u)

    return _Activation([activate], [], slope)
