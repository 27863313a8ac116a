"""False alarms and missed errors of `check_gradient`, beside torch's `gradcheck` on the same networks.

Run: python -m benchmarks.gradient_checker [NETWORKS]
"""

import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable

import numpy as np
import torch

import nnkit
from nnkit.inputs import Array

Theta = dict[str, Array]


def problem(seed: int, dtype: type[np.floating]) -> tuple[Callable[..., torch.Tensor], Theta]:
    """The log loss of a network with two ReLU layers and zero biases, in torch, and its parameters."""
    rng = np.random.default_rng(seed)
    d, p, k, n = rng.integers([2, 3, 2, 4], [6, 9, 5, 40])
    net = nnkit.MLP([d, p, p, k], seed=rng, dtype=dtype, init="he")
    X, y = torch.tensor(rng.normal(size=(n, d)).astype(dtype)), torch.tensor(rng.integers(k, size=n))

    def loss(*parameters: torch.Tensor) -> torch.Tensor:
        W1, b1, W2, b2, W3, b3 = parameters
        first = (X @ W1.T + b1).relu()
        second = (first @ W2.T + b2).relu()
        return torch.nn.functional.cross_entropy(second @ W3.T + b3, y)

    theta = {}
    for t, (W, b) in enumerate(net.layers):
        theta[f"W{t}"], theta[f"b{t}"] = W, b
    return loss, theta


def trial(seed: int, dtype: type[np.floating], error: float) -> dict[str, Callable[[], bool]]:
    """Set up the experiments: each checker on the right gradient, and ours on one with a single wrong coordinate."""
    loss, theta = problem(seed, dtype)

    def tensors(theta: Theta) -> list[torch.Tensor]:
        return [torch.tensor(array, requires_grad=True) for array in theta.values()]

    def f(theta: Theta) -> float:
        return loss(*map(torch.from_numpy, theta.values())).item()

    def grad(theta: Theta) -> Theta:
        parameters = tensors(theta)
        return {key: g.numpy() for key, g in zip(theta, torch.autograd.grad(loss(*parameters), parameters))}

    def caught(least: float) -> bool:
        """Spoil a random coordinate, among those above `least` times the largest."""
        right = grad(theta)
        largest = max(np.abs(g).max() for g in right.values())
        places = []
        for key, g in right.items():
            places += [(key, tuple(index)) for index in np.argwhere(np.abs(g) > least * largest)]
        key, index = places[np.random.default_rng(seed).integers(len(places))]

        def spoilt(theta: Theta) -> Theta:
            gradient = grad(theta)
            gradient[key][index] *= 1 + error
            return gradient

        worst = nnkit.check_gradient(f, spoilt, theta).worst
        return (worst.status, worst.parameter, worst.index) == ("wrong", key, index)

    return {
        "false alarms, torch": lambda: not torch.autograd.gradcheck(loss, tensors(theta), raise_exception=False),
        "false alarms, nnkit": lambda: not nnkit.check_gradient(f, grad, theta).passed,
        "caught, any nonzero coordinate": lambda: caught(0),
        "caught, coordinate above 1% of the largest": lambda: caught(0.01),
    }


def main(networks: int) -> None:
    warnings.simplefilter("ignore")  # gradcheck warns of float32
    torch.set_num_threads(1)
    for dtype, error in ((np.float64, 0.001), (np.float32, 0.1)):
        start, totals = time.perf_counter(), Counter[str]()
        for seed in range(networks):
            totals.update({name: int(experiment()) for name, experiment in trial(seed, dtype, error).items()})
        print(f"{dtype.__name__}, {networks} networks, error {error:.1%}, {time.perf_counter() - start:.0f} s")
        for name, total in totals.items():
            print(f"  {name}: {total}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
