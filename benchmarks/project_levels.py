"""How far each kind of model lies from the project's levels: `python -m benchmarks.project_levels [DRAWS]`."""

import sys
import time
from functools import partial

import numpy as np

import nnkit
from nnkit.checks.exercise import Answer
from nnkit.exercises.ch12_project.fit import LEVELS, TEST, TRAINING
from nnkit.inputs import Array
from tools import solutions


def least_squares(X: Array, y: Array) -> Answer:
    W = np.linalg.lstsq(X, np.eye(10)[y], rcond=None)[0]
    return lambda X_new: (X_new @ W).argmax(axis=1)


def network(X: Array, y: Array, hidden: tuple[int, ...] = (), epochs: int = 30) -> Answer:
    net = nnkit.MLP([64, *hidden, 10], dtype=np.float32)
    return nnkit.train(net, X, y, nnkit.Adam(0.005), epochs, 100, progress=False).net.predict


def regularised(X: Array, y: Array) -> Answer:
    net = nnkit.MLP([64, 512, 10], dtype=np.float32)
    return nnkit.train_regularised(net, X, y, {}, lr=0.3, decay=0.001, dropout=0.3, epochs=40).net.predict


def kernel_machine(X: Array, y: Array) -> Answer:
    alpha = np.linalg.solve(nnkit.rbf_kernel(X, X, 0.12) + 0.05 * np.eye(len(X)), np.eye(10)[y])
    return lambda X_new: (nnkit.rbf_kernel(X_new, X, 0.12) @ alpha).argmax(axis=1)


def with_shifts(X: Array, y: Array) -> Answer:
    shifted = np.vstack([np.roll(X, shift, axis=1) for shift in range(64)])
    return network(shifted, np.tile(y, 64), (128, 64), epochs=3)


def models() -> dict[str, Answer]:
    """Each kind of model's `fit`, from the weakest to the strongest."""
    return {
        "least squares": least_squares,
        "logistic regression": network,
        "MLP, 32 units": partial(network, hidden=(32,)),
        "MLP, 100 units": partial(network, hidden=(100,)),
        "MLP, 512 units, regularised": regularised,
        "MLP, 256 and 256 units": partial(network, hidden=(256, 256), epochs=15),
        "RBF kernel machine": kernel_machine,
        "MLP on every shift": with_shifts,
        "MLP on the stroke, cut out": solutions.define("fit", solutions.also_right()["fit"][0]),
        "the model answer": solutions.define("fit"),
    }


def accuracy(fit: Answer, seed: int) -> float:
    """Train and test on as many signals as the check does, drawn from this seed."""
    rng = np.random.default_rng(int(np.random.default_rng(seed).integers(2**63)))
    X, y = nnkit.signals(TRAINING + TEST, seed=rng)
    y = rng.permutation(10)[y]
    return float(np.mean(fit(X[:TRAINING], y[:TRAINING])(X[TRAINING:]) == y[TRAINING:]))


def main(draws: int = 30) -> None:
    print("levels:", ", ".join(f"{name} {level:.0%}" for name, level in LEVELS.items()))
    for name, fit in models().items():
        start = time.process_time()
        found = np.array([accuracy(fit, seed) for seed in range(draws)])
        seconds = (time.process_time() - start) / draws
        margin = min(abs(found.mean() - level) for level in LEVELS.values()) / found.std(ddof=1)
        print(
            f"{name:>28}: {found.mean():.1%}, from {found.min():.1%} to {found.max():.1%};",
            f"{margin:4.1f} standard deviations from a level; {seconds:.2f} s of CPU",
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
