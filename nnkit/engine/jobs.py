"""Check the arguments of `sweep`, make a job for each network, and group the jobs that can be trained together."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from numpy.typing import ArrayLike

from nnkit import inputs
from nnkit.inputs import Array
from nnkit.losses import LOSSES
from nnkit.mlp import MLP
from nnkit.optimizers import Optimizer

MOST_CORES = 16  # that one sweep uses
# Rough costs: of starting a step's NumPy calls, and then of each unit and each parameter for each example.
CALLS_SECONDS, UNIT_SECONDS, PARAMETER_SECONDS = 1e-5, 1e-9, 1e-10
LEAST_ARITHMETIC = 12  # a group is split only if its arithmetic takes this many times as long as starting its calls


class Data(NamedTuple):
    """Inputs (n, d) and targets (n, k)."""

    X: Array
    Y: Array


@dataclass(frozen=True)
class Job:
    """One network with its optimiser and data, all checked. `index` is its place in a sweep, or None if it is alone."""

    index: int | None
    net: MLP
    optimizer: Optimizer
    data: Data
    validation: Data | None


def make_jobs(
    nets: Iterable[MLP],
    X: ArrayLike,
    y: ArrayLike,
    optimizer: Optimizer | Sequence[Optimizer],
    loss: str,
    validation: tuple[ArrayLike, ArrayLike] | None,
) -> list[Job]:
    """Check the arguments, and pair each network with its optimiser and data."""
    nets = inputs.listed("nets", nets, "a list of one or more nnkit.MLP")
    if not nets or not all(isinstance(net, MLP) for net in nets):
        raise ValueError("nets must be a list of one or more nnkit.MLP")
    nets = [MLP.from_layers(net.layers, net.activation) for net in nets]  # the layers may have been edited
    wanted = "an optimiser such as nnkit.SGD(lr=0.1), or a list with one for each network"
    if isinstance(optimizer, Optimizer):
        optimizers = [optimizer] * len(nets)
    else:
        optimizers = inputs.listed("optimizer", optimizer, wanted, len(nets))
    if not all(isinstance(each, Optimizer) for each in optimizers):
        raise inputs.refusal("optimizer", wanted, optimizer)
    if validation is not None and not (isinstance(validation, Sequence) and len(validation) == 2):
        raise ValueError("validation must be a pair (X, y)")

    data = _datasets("", X, y, nets, loss)
    held_out: Sequence[Data | None] = [None] * len(nets)
    if validation is not None:
        held_out = _datasets("validation ", *validation, nets, loss)
    jobs = []
    for i, net in enumerate(nets):
        jobs.append(Job(i if len(nets) > 1 else None, net, optimizers[i], data[i], held_out[i]))
    return jobs


def _datasets(prefix: str, X: ArrayLike, y: ArrayLike, nets: list[MLP], loss: str) -> list[Data]:
    """Check the data for each network. Data that they share is not copied."""
    targets = inputs.choice("loss", loss, LOSSES).targets

    def checked(suffix: str, X: Array, y: Array, d: int, k: int) -> Data:
        X = inputs.matrix(f"{prefix}X{suffix}", X, d)
        return Data(X, targets(f"{prefix}y{suffix}", y, len(X), k))

    X, y = inputs.floats(f"{prefix}X", X), inputs.floats(f"{prefix}y", y)
    inputs_and_outputs = [(net.sizes[0], net.sizes[-1]) for net in nets]
    if X.ndim != 3:
        shared = {(d, k): checked("", X, y, d, k) for d, k in set(inputs_and_outputs)}
        return [shared[d, k] for d, k in inputs_and_outputs]
    if len(X) != len(nets) or y.shape[:1] != X.shape[:1]:
        raise ValueError(
            f"{prefix}X has shape {X.shape} and {prefix}y has shape {y.shape}: "
            f"give X as (n, d), or one X and one y for each of the {len(nets)} networks"
        )
    return [checked(f"[{i}]", X[i], y[i], d, k) for i, (d, k) in enumerate(inputs_and_outputs)]


def group_jobs(jobs: list[Job], batch_size: int | None, max_bytes: int, *, for_cores: bool) -> Iterator[list[Job]]:
    """Put jobs that differ only in their numbers into even groups, whose arrays fit in `max_bytes`.

    `for_cores` asks for enough groups to keep several cores busy. How many cores there are has no say, because rounding
    may depend on which networks are stacked together.
    """
    alike = defaultdict(list)
    for job in jobs:
        without_lr = replace(job.optimizer, lr=1)
        alike[tuple(job.net.sizes), job.net.activation, job.net.dtype, without_lr].append(job)
    for group in alike.values():
        net, n = group[0].net, len(group[0].data.X)
        examples = min(batch_size or n, n)
        bytes_each = (sum(net.sizes[1:]) * examples + net.n_parameters) * net.dtype.itemsize
        parts = math.ceil(len(group) / max(1, max_bytes // bytes_each))
        if for_cores:
            worthwhile = int(len(group) * arithmetic_seconds(net, examples) / (LEAST_ARITHMETIC * CALLS_SECONDS))
            parts = max(parts, min(worthwhile, MOST_CORES))
            if worthwhile > 0:  # an odd number would leave one of two cores idle
                parts = min(parts + parts % 2, len(group))
        edges = [len(group) * part // parts for part in range(parts + 1)]
        for start, end in pairwise(edges):
            yield group[start:end]


def arithmetic_seconds(net: MLP, examples: int) -> float:
    """Estimate the time that one network adds to a step."""
    return examples * (UNIT_SECONDS * sum(net.sizes[1:]) + PARAMETER_SECONDS * net.n_parameters)
