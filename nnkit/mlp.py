"""The fully connected network, with backpropagation written out."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from nnkit import inputs
from nnkit.activations import ACTIVATIONS, softmax
from nnkit.inputs import Array, Seed
from nnkit.losses import LOSSES
from nnkit.randomness import RandomPosition

Layer = tuple[Array, Array]

# The variance of a weight, from its layer's inputs and outputs and whether that layer is the first.
VARIANCES: dict[str, Callable[[int, int, bool], float]] = {
    "default": lambda fan_in, fan_out, first: (1 if first else 2) / (fan_in + 1),
    "he": lambda fan_in, fan_out, first: 2 / fan_in,
    "glorot": lambda fan_in, fan_out, first: 2 / (fan_in + fan_out),
}


class MLP:
    """A network with the given layer sizes, inputs first: MLP([2, 10, 3]) has 10 hidden units.

    `layers` is a list of (W, b), with W of shape (outputs, inputs). The last layer has no activation.
    Weights are normal. With init="default" the biases are drawn like them; "he" and "glorot" set them to 0.
    """

    random_position: RandomPosition | None = None  # where training left its shuffles and dropout masks

    def __init__(
        self,
        sizes: Sequence[int],
        activation: str = "relu",
        seed: Seed = 0,
        dtype: DTypeLike = np.float64,
        init: str = "default",
    ) -> None:
        if inputs.floats("sizes", sizes).ndim != 1 or len(sizes) < 2:
            raise ValueError(f"sizes must list the inputs, any hidden widths and the outputs, not {sizes!r}")
        sizes = [inputs.count(f"sizes[{t}]", size) for t, size in enumerate(sizes)]
        dtype = inputs.precision("dtype", dtype)
        inputs.choice("activation", activation, ACTIVATIONS)
        variance = inputs.choice("init", init, VARIANCES)
        rng = inputs.generator(seed)
        self.activation = activation
        self.layers: list[Layer] = []
        for t, (fan_in, fan_out) in enumerate(pairwise(sizes)):
            std = np.sqrt(variance(fan_in, fan_out, t == 0))
            W = rng.normal(0, std, (fan_out, fan_in))
            b = rng.normal(0, std, fan_out) if init == "default" else np.zeros(fan_out)
            self.layers.append((W.astype(dtype), b.astype(dtype)))

    @classmethod
    def from_layers(cls, layers: Iterable[tuple[ArrayLike, ArrayLike]], activation: str = "relu") -> "MLP":
        """A network with copies of these (W, b); in float32 if the first W is, otherwise in float64."""
        inputs.choice("activation", activation, ACTIVATIONS)
        net = cls.__new__(cls)
        net.activation, net.layers = activation, []
        for t, layer in enumerate(inputs.listed("layers", layers, "a list of pairs (W, b)")):
            weights, bias = inputs.listed(f"layers[{t}]", layer, "a pair (W, b)", 2)
            W, b = inputs.finite(f"layers[{t}][0]", weights), inputs.finite(f"layers[{t}][1]", bias)
            if W.ndim != 2 or b.shape != W.shape[:1]:
                raise ValueError(
                    f"layers[{t}] needs shapes (outputs, inputs) and (outputs,), not {W.shape} and {b.shape}"
                )
            if t > 0 and W.shape[1] != net.sizes[-1]:
                raise ValueError(f"layers[{t}] takes {W.shape[1]} inputs, but the layer before gives {net.sizes[-1]}")
            dtype = net.dtype if t > 0 else W.dtype
            net.layers.append((W.astype(dtype), b.astype(dtype)))
        if not net.layers:
            raise ValueError("layers is empty")
        return net

    def copy(self) -> "MLP":
        """An independent copy. Its layers are checked, since they may have been edited."""
        net = MLP.from_layers(self.layers, self.activation)
        if self.random_position:
            net.random_position = self.random_position
        return net

    @property
    def sizes(self) -> list[int]:
        """The number of inputs, then the width of each layer."""
        return [self.layers[0][0].shape[1]] + [len(b) for _, b in self.layers]

    @property
    def dtype(self) -> np.dtype:
        """The type in which the network computes."""
        return self.layers[0][0].dtype

    @property
    def n_edges(self) -> int:
        """The number of weights, which is the number of multiplications for one example."""
        return sum(W.size for W, _ in self.layers)

    @property
    def n_parameters(self) -> int:
        """The number of weights and biases."""
        return self.n_edges + sum(b.size for _, b in self.layers)

    def __repr__(self) -> str:
        return f"MLP({self.sizes}, activation={self.activation!r})"

    def _forward(self, X: ArrayLike, masks: Sequence[Array] = ()) -> tuple[list[Array], list[Array]]:
        """For each layer, its input z[t] and its affine output u[t]."""
        z = [inputs.matrix("X", X, self.sizes[0]).astype(self.dtype, copy=False)]
        u: list[Array] = []
        for t, (W, b) in enumerate(self.layers):
            if t > 0:
                h = ACTIVATIONS[self.activation].function(u[-1])
                z.append(h * masks[t - 1] if masks else h)
            u.append(z[-1] @ W.T + b)
        return z, u

    def __call__(self, X: ArrayLike) -> Array:
        """The last layer's outputs, which are a classifier's logits: (n, d) -> (n, k)."""
        _, u = self._forward(X)
        return u[-1]

    def hidden(self, X: ArrayLike) -> list[Array]:
        """The activations of each hidden layer: (n, d) -> [(n, width), ...]."""
        z, _ = self._forward(X)
        return z[1:]

    def probabilities(self, X: ArrayLike) -> Array:
        """The softmax of the outputs: (n, d) -> (n, k)."""
        return softmax(self(X))

    def predict(self, X: ArrayLike) -> Array:
        """The most probable class, or the value itself if there is only one output: (n, d) -> (n,)."""
        outputs = self(X)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs.argmax(axis=1)

    def loss(self, X: ArrayLike, y: ArrayLike, loss: str = "log") -> float:
        """The mean "log" or "squared" loss on these examples."""
        return inputs.choice("loss", loss, LOSSES).function(self(X), y)

    def gradients(self, X: ArrayLike, y: ArrayLike, loss: str = "log") -> list[Layer]:
        """The gradient of the mean loss by backpropagation: [(dW, db), ...], shaped like `layers`."""
        _, gradients = self.backpropagate(X, y, loss)
        return gradients

    def backpropagate(
        self, X: ArrayLike, y: ArrayLike, loss: str = "log", masks: Sequence[Array] = ()
    ) -> tuple[Array, list[Layer]]:
        """The outputs and the `gradients`. For dropout, `masks` has a factor (n, width) for each hidden layer."""
        z, u = self._forward(X, masks)
        du = inputs.choice("loss", loss, LOSSES).gradient(u[-1], y)
        gradients = []
        for t in reversed(range(len(self.layers))):
            gradients.append((du.T @ z[t], du.sum(axis=0)))
            if t > 0:
                dz = du @ self.layers[t][0]
                if masks:
                    dz *= masks[t - 1]
                du = dz * ACTIVATIONS[self.activation].derivative(u[t - 1])
        return u[-1], gradients[::-1]


def flatten(layers: Iterable[Layer]) -> Array:
    """All the layers' numbers as one vector: the first W row by row, its b, the second W, and so on."""
    return np.concatenate([array.ravel() for layer in layers for array in layer])


def unflatten(theta: Array, sizes: Sequence[int]) -> list[Layer]:
    """The layers that `flatten` made this vector from, for a network with these sizes."""
    layers = []
    for fan_in, fan_out in pairwise(sizes):
        W, b, theta = np.split(theta, [fan_out * fan_in, fan_out * (fan_in + 1)])
        layers.append((W.reshape(fan_out, fan_in), b))
    return layers


def require_network(net: object) -> None:
    """Refuse an argument `net` that is not a network."""
    inputs.instance("net", net, MLP, "an nnkit.MLP")
