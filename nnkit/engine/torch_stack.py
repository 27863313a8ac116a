"""`Stack` for PyTorch: many networks as batched matrix products, on any device.

A step waits for the device only if the optimiser is a user's own, whose `step` is given NumPy's arrays.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nnkit.activations import LEAKY_SLOPE
from nnkit.engine.jobs import Job
from nnkit.engine.updates import SeparateUpdate, SharedUpdate, constant_rates, weight_decay_calls
from nnkit.inputs import Array
from nnkit.mlp import MLP
from nnkit.optimizers import BUILT_IN, State

Data = tuple[Tensor, Tensor]


class Activation(NamedTuple):
    """An activation, and its slope in terms of its output."""

    function: Callable[[Tensor], Tensor]
    slope: Callable[[Tensor], Tensor | int]


ACTIVATIONS = {
    "relu": Activation(torch.relu, torch.sign),
    "leaky_relu": Activation(torch.nn.LeakyReLU(LEAKY_SLOPE), lambda z: z.sign().clamp_(min=LEAKY_SLOPE)),
    "sigmoid": Activation(torch.sigmoid, lambda z: z * (1 - z)),
    "tanh": Activation(torch.tanh, lambda z: 1 - z * z),
    "exp": Activation(torch.exp, lambda z: z),
    "identity": Activation(lambda u: u, lambda z: 1),
}


class TorchStack:
    """The parameters of several networks as one vector `theta`. Activations are (networks, units, examples)."""

    def __init__(self, jobs: list[Job], device: str) -> None:
        self.activation, self.dtype = jobs[0].net.activation, jobs[0].net.dtype
        self.options, self.device = jobs[0].options, device
        self.m = len(jobs)
        arrays = []  # each layer's weights (networks, outputs, inputs), and then its biases (networks, outputs, 1)
        for same_layer in zip(*(job.net.layers for job in jobs)):
            arrays.append(np.stack([W for W, _ in same_layer]))
            arrays.append(np.stack([b[:, None] for _, b in same_layer]))
        self.shapes = [array.shape for array in arrays]
        self.theta = self.to_device(np.concatenate([array.ravel() for array in arrays]))
        self.grad = torch.empty_like(self.theta)
        self.layers, self.gradients = self._layers(self.theta), self._layers(self.grad)
        self._optimizer: SharedUpdate[Tensor] | SeparateUpdate[Tensor]
        if type(jobs[0].optimizer) in BUILT_IN:
            rates = constant_rates(jobs).astype(self.dtype)
            lr = self.to_device(np.concatenate([rates.repeat(array[0].size) for array in arrays]))
            self._optimizer = SharedUpdate(self, jobs[0], lr, [job.state for job in jobs])
        else:
            self._optimizer = SeparateUpdate(self, jobs)
        self._update = [*weight_decay_calls(self, jobs[0]), self._optimizer]

    def _layers(self, vector: Tensor) -> list[tuple[Tensor, Tensor]]:
        """Views of the vector as (W, b) for each layer."""
        parts = vector.split([math.prod(shape) for shape in self.shapes])
        views = [part.view(shape) for part, shape in zip(parts, self.shapes)]
        return list(zip(views[::2], views[1::2]))

    @cached_property
    def places(self) -> Array:
        """Where in `theta` each network's parameters lie, in the order of `flatten`: (networks, parameters)."""
        layers = self._layers(torch.arange(len(self.theta), device="cpu"))
        return torch.hstack([part.flatten(1) for layer in layers for part in layer]).numpy()

    def to_device(self, array: Array) -> Tensor:
        """The array on the device."""
        return torch.from_numpy(array).to(self.device)

    def to_host(self, array: Tensor) -> Array:
        """The tensor in NumPy."""
        return array.cpu().numpy()

    def load_data(self, X: Array, Y: Array) -> Data:
        """Take in inputs and targets, each (networks, examples, units), or (1, ...) if the networks share them."""
        # A fresh copy, since torch refuses the negative strides of a reversed array.
        inputs, targets = (self.to_device(np.array(array, self.dtype, order="C")) for array in (X, Y))
        return inputs, targets

    def nets(self, which: Iterable[int], theta: Tensor | None = None) -> list[MLP]:
        """Copies of these networks, as they now stand or as they stood at an earlier `theta`."""
        on_host = (self.theta if theta is None else theta).cpu()
        stacked = [(W.numpy(), b.numpy()) for W, b in self._layers(on_host)]
        nets = []
        for i in which:
            layers = [(W[i], b[i, :, 0]) for W, b in stacked]
            nets.append(MLP.from_layers(layers, self.activation))
        return nets

    def states(self, which: Iterable[int]) -> list[tuple[State, Array | None]]:
        """For each of these networks, the `state` and the `two_classes` of its checkpoint."""
        return [(state, None) for state in self._optimizer.states(which)]

    def _forward(
        self, data: Data, rows: Tensor | None, masks: Sequence[Tensor] = ()
    ) -> tuple[list[Tensor], list[Tensor], Tensor, Tensor]:
        """Each layer's input, the activations before dropout, each network's summed loss, and its gradient at u."""
        X, Y = data
        if rows is not None:
            X, Y = X.index_select(1, rows), Y.index_select(1, rows)
        X, Y = X.mT, Y.mT
        z, h = [X.expand(self.m, -1, -1)], []
        for t, (W, b) in enumerate(self.layers[:-1]):
            h.append(ACTIVATIONS[self.activation].function(torch.baddbmm(b, W, z[-1])))
            z.append(h[t] * masks[t] if masks else h[t])
        W, b = self.layers[-1]
        u = torch.baddbmm(b, W, z[-1])
        if self.options.loss == "log":
            logs = u.log_softmax(dim=1)
            return z, h, -(logs * Y).sum((1, 2)), logs.exp() - Y
        residuals = u - Y
        return z, h, residuals.square().sum((1, 2)), 2 * residuals

    def measure(self, data: Data, rows: Tensor | None) -> Tensor:
        """The losses on these examples, in a form that `fetch` takes."""
        _, _, losses, _ = self._forward(data, rows)
        return losses

    def step(self, data: Data, rows: Tensor | None, kept: Sequence[Array] = ()) -> Tensor:
        """Take a step on these examples, and return their losses before it as `measure` does."""
        masks = [self.to_device(stays).to(self.theta.dtype).T / (1 - self.options.dropout) for stays in kept]
        z, h, losses, du = self._forward(data, rows, masks)
        du /= du.shape[2]
        for t in reversed(range(len(self.layers))):
            W, _ = self.layers[t]
            dW, db = self.gradients[t]
            torch.bmm(du, z[t].mT, out=dW)
            torch.sum(du, 2, keepdim=True, out=db)
            if t > 0:
                du = torch.bmm(W.mT, du).mul_(ACTIVATIONS[self.activation].slope(h[t - 1]))
                if masks:
                    du *= masks[t - 1]
        for call in self._update:
            call()
        return losses

    def descend(self, direction: Tensor, lr: Tensor) -> None:
        """Subtract lr times the direction from `theta`."""
        self.theta.addcmul_(direction, lr, value=-1)

    def fetch(self, losses: list[Tensor]) -> Array:
        """Each network's summed loss for each of these passes: (passes, networks)."""
        return torch.stack(losses).cpu().numpy().astype(float)
