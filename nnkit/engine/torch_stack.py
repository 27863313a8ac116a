"""`Stack` for PyTorch: many networks as batched matrix products, on any device. Only `fetch` and `nets` wait for it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor

from nnkit.inputs import Array
from nnkit.mlp import MLP
from nnkit.optimizers import Optimizer

Data = tuple[Tensor, Tensor]


class Activation(NamedTuple):
    """An activation, and its slope in terms of its output."""

    function: Callable[[Tensor], Tensor]
    slope: Callable[[Tensor], Tensor | int]


ACTIVATIONS = {
    "relu": Activation(torch.relu, torch.sign),
    "sigmoid": Activation(torch.sigmoid, lambda z: z * (1 - z)),
    "tanh": Activation(torch.tanh, lambda z: 1 - z * z),
    "exp": Activation(torch.exp, lambda z: z),
    "identity": Activation(lambda u: u, lambda z: 1),
}


class TorchStack:
    """The parameters of several networks as one vector `theta`. Activations are (networks, units, examples)."""

    def __init__(self, nets: Sequence[MLP], optimizers: Sequence[Optimizer], loss: str, device: str) -> None:
        self.activation, self.dtype = nets[0].activation, nets[0].dtype
        self.loss, self.device = loss, device
        self.m = len(nets)
        arrays = []  # each layer's weights (networks, outputs, inputs), and then its biases (networks, outputs, 1)
        for same_layer in zip(*(net.layers for net in nets)):
            arrays.append(np.stack([W for W, _ in same_layer]))
            arrays.append(np.stack([b[:, None] for _, b in same_layer]))
        rates = np.array([optimizer.lr for optimizer in optimizers], nets[0].dtype)
        self.theta = self.to_device(np.concatenate([array.ravel() for array in arrays]))
        self.lr = self.to_device(np.concatenate([rates.repeat(array[0].size) for array in arrays]))
        self.grad = torch.empty_like(self.theta)
        self.layers, self.gradients = _layers(self.theta, arrays), _layers(self.grad, arrays)
        self.optimizer = optimizers[0]
        self.state = None

    def to_device(self, array: Array) -> Tensor:
        """The array on the device."""
        return torch.from_numpy(array).to(self.device)

    def load_data(self, X: Array, Y: Array) -> Data:
        """Take in inputs and targets, each (networks, examples, units), or (1, ...) if the networks share them."""
        # A fresh copy, since torch refuses the negative strides of a reversed array.
        inputs, targets = (self.to_device(np.array(array, self.dtype, order="C")) for array in (X, Y))
        return inputs, targets

    def nets(self) -> list[MLP]:
        """Copies of the networks as they now stand."""
        stacked = [(W.cpu().numpy(), b.cpu().numpy()) for W, b in self.layers]
        nets = []
        for i in range(self.m):
            layers = [(W[i], b[i, :, 0]) for W, b in stacked]
            nets.append(MLP.from_layers(layers, self.activation))
        return nets

    def _forward(self, data: Data, rows: Tensor | None) -> tuple[list[Tensor], Tensor, Tensor]:
        """Each layer's input, each network's summed loss, and that sum's gradient at the outputs."""
        X, Y = data
        if rows is not None:
            X, Y = X.index_select(1, rows), Y.index_select(1, rows)
        X, Y = X.mT, Y.mT
        z = [X.expand(self.m, -1, -1)]
        for W, b in self.layers[:-1]:
            z.append(ACTIVATIONS[self.activation].function(torch.baddbmm(b, W, z[-1])))
        W, b = self.layers[-1]
        u = torch.baddbmm(b, W, z[-1])
        if self.loss == "log":
            logs = u.log_softmax(dim=1)
            return z, -(logs * Y).sum((1, 2)), logs.exp() - Y
        residuals = u - Y
        return z, residuals.square().sum((1, 2)), 2 * residuals

    def measure(self, data: Data, rows: Tensor | None) -> Tensor:
        """The losses on these examples, in a form that `fetch` takes."""
        _, losses, _ = self._forward(data, rows)
        return losses

    def step(self, data: Data, rows: Tensor | None) -> Tensor:
        """Take a step on these examples, and return their losses before it as `measure` does."""
        z, losses, du = self._forward(data, rows)
        du /= du.shape[2]
        for t in reversed(range(len(self.layers))):
            W, _ = self.layers[t]
            dW, db = self.gradients[t]
            torch.bmm(du, z[t].mT, out=dW)
            torch.sum(du, 2, keepdim=True, out=db)
            if t > 0:
                du = torch.bmm(W.mT, du).mul_(ACTIVATIONS[self.activation].slope(z[t]))
        # An optimiser's arithmetic is written for NumPy, and works on tensors too.
        direction, self.state = self.optimizer.direction(cast(Array, self.grad), self.state)
        self.theta.addcmul_(cast(Tensor, direction), self.lr, value=-1)
        return losses

    def fetch(self, losses: list[Tensor]) -> Array:
        """Each network's summed loss for each of these passes: (passes, networks)."""
        return torch.stack(losses).cpu().numpy().astype(float)


def _layers(vector: Tensor, like: list[Array]) -> list[tuple[Tensor, Tensor]]:
    """Views of the vector as (W, b) for each layer."""
    parts = vector.split([array.size for array in like])
    views = [part.view(array.shape) for part, array in zip(parts, like)]
    return list(zip(views[::2], views[1::2]))
