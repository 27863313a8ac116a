"""Check the arguments of `sweep`, make a job for each network, and group the jobs that can be trained together."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nnkit import inputs
from nnkit.descent import Checkpoint, Options
from nnkit.inputs import Array, Seed
from nnkit.losses import LOSSES
from nnkit.mlp import MLP
from nnkit.optimizers import BUILT_IN, Optimizer, State
from nnkit.randomness import RandomPosition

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
    start: Checkpoint
    optimizer: Optimizer
    data: Data
    validation: Data | None

    @property
    def net(self) -> MLP:
        return self.start.net

    @property
    def options(self) -> Options:
        return self.start.options

    @property
    def optimizer_name(self) -> str:
        """The optimiser's class, by a name that stays the same if a notebook's cell defines it again."""
        return f"{type(self.optimizer).__module__}.{type(self.optimizer).__qualname__}"

    @property
    def state(self) -> State:
        """The optimiser's state to begin with. What another kind of optimiser remembered is of no use to it."""
        return self.start.state if self.start.optimizer_name == self.optimizer_name else None


def starting_points(nets: Sequence[MLP], options: Sequence[Options], seed: Seed) -> list[Checkpoint]:
    """Begin a run for each network. One that was last trained with this seed goes on through its random numbers."""
    unused = RandomPosition.at_start(inputs.generator(seed))
    starts = []
    for net, its_options in zip(nets, options):
        position = net.random_position or unused
        starts.append(Checkpoint(net.copy(), its_options, position if position.start == unused.start else unused))
    return starts


def make_jobs(
    starts: list[Checkpoint],
    X: ArrayLike,
    y: ArrayLike,
    optimizer: Optimizer | Sequence[Optimizer],
    validation: tuple[ArrayLike, ArrayLike] | None = None,
) -> list[Job]:
    """Check the arguments, and pair each network with its optimiser and data."""
    wanted = "an optimiser such as nnkit.SGD(lr=0.1), or a list with one for each network"
    if isinstance(optimizer, Optimizer):
        optimizers = [optimizer] * len(starts)
    else:
        optimizers = inputs.listed("optimizer", optimizer, wanted, len(starts))
    if not all(isinstance(each, Optimizer) for each in optimizers):
        raise inputs.refusal("optimizer", wanted, optimizer)
    if validation is not None and not (isinstance(validation, Sequence) and len(validation) == 2):
        raise ValueError("validation must be a pair (X, y)")
    if validation is None and any(start.options.patience for start in starts):
        raise ValueError("patience needs validation=(X, y), the examples on which to judge each epoch")

    data = _datasets("", X, y, starts)
    held_out: Sequence[Data | None] = [None] * len(starts)
    if validation is not None:
        held_out = _datasets("validation ", *validation, starts)
    jobs = []
    for i, start in enumerate(starts):
        jobs.append(Job(i if len(starts) > 1 else None, start, optimizers[i], data[i], held_out[i]))
    return jobs


def _datasets(prefix: str, X: ArrayLike, y: ArrayLike, starts: list[Checkpoint]) -> list[Data]:
    """Check the data for each network. Data that they share is not copied."""

    def checked(suffix: str, X: Array, y: Array, d: int, k: int, loss: str) -> Data:
        X = inputs.matrix(f"{prefix}X{suffix}", X, d)
        return Data(X, LOSSES[loss].targets(f"{prefix}y{suffix}", y, len(X), k))

    X, y = inputs.floats(f"{prefix}X", X), inputs.floats(f"{prefix}y", y)
    needs = [(start.net.sizes[0], start.net.sizes[-1], start.options.loss) for start in starts]
    if X.ndim != 3:
        shared = {need: checked("", X, y, *need) for need in set(needs)}
        return [shared[need] for need in needs]
    if len(X) != len(starts) or y.shape[:1] != X.shape[:1]:
        raise ValueError(
            f"{prefix}X has shape {X.shape} and {prefix}y has shape {y.shape}: "
            f"give X as (n, d), or one X and one y for each of the {len(starts)} networks"
        )
    return [checked(f"[{i}]", X[i], y[i], *need) for i, need in enumerate(needs)]


def _kind(job: Job) -> Hashable:
    """What the jobs of one group have in common."""
    start, optimizer = job.start, job.optimizer
    updates: Hashable = None  # a user's optimisers serve one network at a time, so any of them can share a group
    if type(optimizer) in BUILT_IN:
        schedule = id(optimizer.lr) if callable(optimizer.lr) else None
        counts = tuple(part for part in parts_of(job.state) if not isinstance(part, np.ndarray))
        updates = replace(optimizer, lr=1), schedule, counts
    shape = tuple(job.net.sizes), job.net.activation, job.net.dtype
    return shape, updates, job.options, start.random_position, start.epochs, start.steps


def parts_of(state: State) -> tuple[State, ...]:
    """The arrays and counts in the state of a built-in optimiser."""
    return state if isinstance(state, tuple) else (state,)


def group_jobs(jobs: list[Job], max_bytes: int, *, for_cores: bool) -> Iterator[list[Job]]:
    """Put jobs that differ only in their numbers into even groups, whose arrays fit in `max_bytes`.

    `for_cores` asks for enough groups to keep several cores busy. How many cores there are has no say, because rounding
    may depend on which networks are stacked together.
    """
    alike = defaultdict(list)
    for job in jobs:
        alike[_kind(job)].append(job)
    for group in alike.values():
        net, n = group[0].net, len(group[0].data.X)
        examples = min(group[0].options.batch_size or n, n)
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
