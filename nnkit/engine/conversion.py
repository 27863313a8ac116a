"""Networks to and from PyTorch. Both directions copy, and torch is imported only when one is called."""

from typing import TYPE_CHECKING

import numpy as np

from nnkit.activations import LEAKY_SLOPE
from nnkit.engine.devices import require_torch
from nnkit.inputs import Array
from nnkit.mlp import MLP, require_network

if TYPE_CHECKING:
    from torch import Tensor, nn


def _modules() -> dict[str, type["nn.Module"]]:
    """The torch module for each of our activations."""
    require_torch()
    from torch import nn

    from nnkit.torch_stack import Exp

    return {
        "relu": nn.ReLU,
        "leaky_relu": nn.LeakyReLU,
        "sigmoid": nn.Sigmoid,
        "tanh": nn.Tanh,
        "identity": nn.Identity,
        "exp": Exp,
    }


def to_torch(net: MLP) -> "nn.Sequential":
    """The same network as a `torch.nn.Sequential` on the CPU, in the same precision."""
    require_network(net)
    activation = _modules()[net.activation]
    import torch

    modules: list[torch.nn.Module] = []
    for W, b in net.layers:
        linear = torch.nn.Linear(W.shape[1], len(W), device="meta")  # draws no random numbers
        linear.weight = torch.nn.Parameter(torch.from_numpy(W.copy()))
        linear.bias = torch.nn.Parameter(torch.from_numpy(b.copy()))
        modules += [linear, activation()]
    return torch.nn.Sequential(*modules[:-1])  # the last layer has no activation


def from_torch(model: "nn.Sequential") -> MLP:
    """A `torch.nn.Sequential` of Linear layers, with one kind of activation between them, as an `MLP`."""
    names = {module: name for name, module in _modules().items()}
    import torch

    if not isinstance(model, torch.nn.Sequential):
        raise ValueError(f"model must be a torch.nn.Sequential, not {type(model).__name__}")
    modules = list(model)
    linears = [module for module in modules[::2] if type(module) is torch.nn.Linear]
    between = {type(module) for module in modules[1::2]}
    alternates = len(modules) == 2 * len(linears) - 1
    if not alternates or len(between) > 1 or not between <= names.keys():
        allowed = ", ".join(kind.__name__ for kind in names)
        found = ", ".join(type(module).__name__ for module in modules)
        raise ValueError(
            f"model must begin and end with Linear, with the same one of {allowed} between each two, "
            f"but it is [{found}]"
        )
    for module in modules:
        if isinstance(module, torch.nn.LeakyReLU) and module.negative_slope != LEAKY_SLOPE:
            raise ValueError(f"model has a {module}, but an MLP's leaky ReLU has the slope {LEAKY_SLOPE}")
    layers = []
    for linear in linears:
        W = _as_array(linear.weight)
        b = np.zeros(len(W), W.dtype) if linear.bias is None else _as_array(linear.bias)
        layers.append((W, b))
    return MLP.from_layers(layers, names[between.pop()] if between else "relu")


def _as_array(tensor: "Tensor") -> Array:
    """The tensor on the CPU, in at least float32."""
    import torch

    return tensor.detach().to("cpu", torch.promote_types(tensor.dtype, torch.float32)).numpy()
