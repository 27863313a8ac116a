"""The training loop, for a group of networks at once and for either backend."""

from collections.abc import Callable
from itertools import pairwise
from typing import Generic

import numpy as np

from nnkit.descent import Diverged, Run
from nnkit.engine.backend import Backend, T
from nnkit.engine.jobs import Data, Job
from nnkit.inputs import Array
from nnkit.mlp import MLP

BLOW_UP = 1e8  # a loss this many times the starting loss (or 1, if larger) has diverged
# The losses are looked at after a chunk of whole epochs, of about this many steps or multiplications.
CHUNK_STEPS, CHUNK_WORK = 500, 10**9
LEAST_MEASURED = 256  # examples in one pass, when no step is taken


def _batches(order: T, size: int) -> list[T | None]:
    return [order[start : start + size] for start in range(0, len(order), size)]


class _Examples(Generic[T]):
    """Each network's data, handed to the stack once. One copy serves all the networks if they share it."""

    def __init__(self, stack: Backend[T], datasets: list[Data], batch_size: int) -> None:
        first = datasets[0]
        self.stack = stack
        self.n = len(first.X)
        if all(data is first for data in datasets):
            self.data = stack.load_data(first.X[None], first.Y[None])
        else:
            self.data = stack.load_data(
                np.stack([data.X for data in datasets]), np.stack([data.Y for data in datasets])
            )
        self.batches: list[T | None] = [None]
        measured_size = max(batch_size, LEAST_MEASURED)
        if self.n > measured_size:
            self.batches = _batches(stack.to_device(np.arange(self.n)), measured_size)

    def measure(self) -> T:
        """Return every network's summed loss, still on the device."""
        total = self.stack.measure(self.data, self.batches[0])
        for rows in self.batches[1:]:
            total = total + self.stack.measure(self.data, rows)
        return total

    def means(self, measured: list[T]) -> Array:
        """Fetch the mean losses: (measurements, networks)."""
        return self.stack.fetch(measured) / self.n


def train_stack(
    stack: Backend[T],
    jobs: list[Job],
    epochs: int,
    batch_size: int | None,
    rng: np.random.Generator,
    snapshot_epochs: set[int],
    advance: Callable[[int], object],
) -> list[Run]:
    """Train the jobs' networks, which `stack` holds. `snapshot_epochs` lists the epochs to take snapshots after."""
    m, n = len(jobs), len(jobs[0].data.X)
    size = min(batch_size or n, n)
    batch_sizes = np.diff([*range(0, n, size), n])  # the last batch may be short
    steps_per_epoch = len(batch_sizes)

    training = _Examples(stack, [job.data for job in jobs], size)
    held_out = [job.validation for job in jobs if job.validation is not None]
    validation = _Examples(stack, held_out, size) if held_out else None
    starting_losses = training.means([training.measure()])
    limits = np.minimum(BLOW_UP * np.maximum(starting_losses, 1), np.finfo(jobs[0].net.dtype).max)

    losses = np.empty((m, epochs))
    validation_losses = np.empty((m, epochs if validation else 0))
    snapshots: dict[int, list[MLP]] = {}
    if 0 in snapshot_epochs:
        snapshots[0] = [job.net for job in jobs]

    chunk = _epochs_per_chunk(steps_per_epoch, work_per_epoch=m * n * jobs[0].net.n_parameters)
    stops = sorted({0, *range(0, epochs, chunk), *snapshot_epochs, epochs})
    for first, last in pairwise(stops):
        step_sums, measured = _train_chunk(training, validation, last - first, size, rng)
        sums = stack.fetch(step_sums).reshape(last - first, steps_per_epoch, m)
        step_losses = (sums / batch_sizes[:, None]).reshape(-1, m)
        _raise_if_diverged(jobs, step_losses, limits, first_step=first * steps_per_epoch)
        losses[:, first:last] = sums.sum(axis=1).T / n
        if validation:
            validation_losses[:, first:last] = validation.means(measured).T
        if (
            last in snapshot_epochs or last == epochs
        ):  # these networks are handed out, and their last step is not yet measured
            _raise_if_diverged(jobs, training.means([training.measure()]), limits, first_step=last * steps_per_epoch)
        if last in snapshot_epochs:
            snapshots[last] = stack.nets()
        advance(m * (last - first))

    runs = []
    for i, net in enumerate(stack.nets()):
        its_snapshots = {epoch: nets[i] for epoch, nets in snapshots.items()}
        runs.append(Run(net, losses[i], validation_losses[i] if validation else None, its_snapshots))
    return runs


def _epochs_per_chunk(steps_per_epoch: int, work_per_epoch: int) -> int:
    return max(1, min(CHUNK_STEPS // steps_per_epoch, CHUNK_WORK // work_per_epoch))


def _train_chunk(
    training: _Examples[T], validation: _Examples[T] | None, epochs: int, size: int, rng: np.random.Generator
) -> tuple[list[T], list[T]]:
    """Train without waiting for the device. Returns the losses met at each step, and each epoch's on validation."""
    stack = training.stack
    orders = None
    if size < training.n:
        orders = stack.to_device(np.array([rng.permutation(training.n) for _ in range(epochs)]))
    step_sums, measured = [], []
    for epoch in range(epochs):
        if orders is None:
            step_sums.append(stack.step(training.data, None))
        else:
            for rows in _batches(orders[epoch], size):
                step_sums.append(stack.step(training.data, rows))
        if validation:
            measured.append(validation.measure())
    return step_sums, measured


def _raise_if_diverged(jobs: list[Job], losses: Array, limits: Array, first_step: int) -> None:
    """Raise `Diverged` at the first of these steps whose loss is past its limit: (steps, networks)."""
    within = losses <= limits  # which NaN is not
    if within.all():
        return
    row, i = np.argwhere(~within)[0]
    job, step = jobs[i], first_step + int(row)
    advice = f"Try a smaller step size, such as lr={job.optimizer.lr / 10:g}, and standardise X."
    name = "Training" if job.index is None else f"Training nets[{job.index}]"
    raise Diverged(f"{name} diverged at step {step}: the loss reached {losses[row, i]:.3g}. {advice}", step)
