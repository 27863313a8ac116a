"""Train one network or many, and resume a run. This is the quick way to do what `plain_train` does."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
from importlib.util import find_spec
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from nnkit import inputs
from nnkit.descent import Checkpoint, Options, Run
from nnkit.engine.devices import Device, choose_device, device_name
from nnkit.engine.job_group import JobGroup, NewStack
from nnkit.engine.jobs import Job, group_jobs, make_jobs, starting_points
from nnkit.engine.parallel import train_all
from nnkit.engine.stack import Stack
from nnkit.inputs import Array, Seed
from nnkit.mlp import MLP, require_network
from nnkit.optimizers import SGD, Optimizer

# Networks are trained together while their activations and parameters fit in this many bytes.
CACHE_BYTES, TORCH_CPU_BYTES, GPU_BYTES = 2**20, 2**23, 2**27


def train(
    net: MLP,
    X: ArrayLike,
    y: ArrayLike,
    optimizer: Optimizer | None = None,
    epochs: int = 1000,
    batch_size: int | None = None,
    seed: Seed = 0,
    backend: str = "numpy",
    progress: bool = True,
    *,
    loss: str = "log",
    validation: tuple[ArrayLike, ArrayLike] | None = None,
    snapshots: Iterable[int] = (),
    device: Device = "cpu",
    weight_decay: float = 0,
    dropout: float = 0,
    patience: int | None = None,
) -> Run:
    """Train a copy of `net` on X (n, d) and y: labels for loss="log", numbers for loss="squared".

    The default optimiser is SGD(lr=0.1). Without a `batch_size` an epoch is one step on all the data; with
    one, the examples are reshuffled for each epoch from `seed`. `validation` is a pair (X, y) that is
    measured but not trained on, and `snapshots` lists the epochs after which to keep the network.
    With backend="torch", `device` is "cpu", "cuda", "cuda:N", "mps", "auto" or a `torch.device`.

    `weight_decay * W` is added to each weight's gradient, and to no bias's. `dropout` is the probability that a
    hidden unit is dropped in a step. With `patience`, training stops once that many epochs in a row have brought no
    lower validation loss, and the best network is returned. Raises `Diverged` if the loss blows up.

    To go on with a run, call `resume`. Training `run.net` again takes new shuffles, but the optimiser starts afresh.
    """
    if isinstance(net, Run):
        raise ValueError("net must be an nnkit.MLP, not a Run: to go on with a run, call nnkit.resume(run, X, y)")
    require_network(net)
    (run,) = sweep(
        [net],
        X,
        y,
        optimizer,
        epochs,
        batch_size,
        seed,
        backend,
        progress,
        loss=loss,
        validation=validation,
        snapshots=snapshots,
        device=device,
        weight_decay=weight_decay,
        dropout=dropout,
        patience=patience,
    )
    return run


def sweep(
    nets: Iterable[MLP],
    X: ArrayLike,
    y: ArrayLike,
    optimizer: Optimizer | Sequence[Optimizer] | None = None,
    epochs: int = 1000,
    batch_size: int | None = None,
    seed: Seed = 0,
    backend: str = "numpy",
    progress: bool = True,
    *,
    loss: str = "log",
    validation: tuple[ArrayLike, ArrayLike] | None = None,
    snapshots: Iterable[int] = (),
    device: Device = "cpu",
    weight_decay: float | Iterable[float] = 0,
    dropout: float | Iterable[float] = 0,
    patience: int | None = None,
) -> list[Run]:
    """Train many networks at once: `sweep(nets, ...)[i]` is `train(nets[i], ...)`.

    To vary more than the start, give a list with an optimiser, a weight decay or a dropout for each network, or X
    of shape (networks, n, d) with a y for each network. The same goes for `validation`.
    A long sweep uses as many cores as NumPy may, and its results do not depend on how many that is.
    """
    nets = inputs.listed("nets", nets, "a list of one or more nnkit.MLP")
    if not nets or not all(isinstance(net, MLP) for net in nets):
        raise ValueError("nets must be a list of one or more nnkit.MLP")
    shared = Options(batch_size, loss, patience=patience, backend=backend, device=device_name(device))
    options = _changed([shared] * len(nets), {"weight_decay": weight_decay, "dropout": dropout})
    jobs = make_jobs(starting_points(nets, options, seed), X, y, SGD() if optimizer is None else optimizer, validation)
    return _train_jobs(jobs, epochs, snapshots, progress)


@overload
def resume(run: Run, *arguments: Any, **options: Any) -> Run: ...
@overload
def resume(run: Sequence[Run], *arguments: Any, **options: Any) -> list[Run]: ...
def resume(
    run: Run | Sequence[Run],
    X: ArrayLike,
    y: ArrayLike,
    optimizer: Optimizer | Sequence[Optimizer] | None = None,
    epochs: int = 1000,
    *,
    progress: bool = True,
    validation: tuple[ArrayLike, ArrayLike] | None = None,
    snapshots: Iterable[int] = (),
    **changes: Any,
) -> Run | list[Run]:
    """Go on with a run, or with a sweep's list of them, for `epochs` more, as if it had never paused.

    The optimiser with its state, the count of steps, the shuffles, the dropout masks and the options all carry on.
    A run holds no data, so give X, y and any `validation` again. Give an optimiser, or an option such as `dropout`,
    only to change it. The result has the whole history, and `snapshots` are counted from its start.
    """
    wanted = "a Run that train returned, or a list of them"
    runs = [run] if isinstance(run, Run) else inputs.listed("run", run, wanted)
    if not runs or not all(isinstance(each, Run) for each in runs):
        raise inputs.refusal("run", wanted, run)
    checkpoints: list[Checkpoint] = [each.checkpoint for each in runs if each.checkpoint]
    if len(checkpoints) < len(runs):
        raise ValueError("run has no checkpoint, as it comes from an older nnkit: give run.net to train instead")
    if optimizer is None:
        optimizer = [each.optimizer for each in checkpoints if each.optimizer]
        if len(optimizer) < len(runs):
            raise ValueError("optimizer must be given again, since the run's own could not be pickled with it")
    allowed = [option.name for option in fields(Options)]
    for name in changes:
        if name not in allowed:
            raise ValueError(f"resume cannot change {name}: it takes a new optimizer, {', '.join(allowed)}")
    if "device" in changes:
        changes["device"] = device_name(changes["device"])
    options = _changed([each.options for each in checkpoints], changes)
    starts = [replace(each, net=each.net.copy(), options=its) for each, its in zip(checkpoints, options)]
    later = _train_jobs(make_jobs(starts, X, y, optimizer, validation), epochs, snapshots, progress)
    joined = [_joined(*pair) for pair in zip(runs, later)]
    return joined[0] if isinstance(run, Run) else joined


def _changed(options: list[Options], changes: dict[str, Any]) -> list[Options]:
    """Make these changes to each network's options, and check them. Two of them may be lists."""
    shared, lists = dict(changes), {}
    for name in ("weight_decay", "dropout"):
        given = changes.get(name)
        if isinstance(given, Iterable) and not isinstance(given, str) and getattr(given, "shape", None) != ():
            wanted = "a number, or a list with one for each network"
            lists[name] = inputs.listed(name, shared.pop(name), wanted, len(options))
    distinct = {id(each): each for each in options}
    changed = {key: replace(each, **shared).checked() for key, each in distinct.items()}
    options = [changed[id(each)] for each in options]
    for name, values in lists.items():
        options = [replace(each, **{name: value}).checked() for each, value in zip(options, values)]
    return options


def _joined(earlier: Run, later: Run) -> Run:
    """One run with both histories. An epoch that was not measured on validation has NaN."""

    def held_out(run: Run) -> Array:
        return np.full(len(run.losses), np.nan) if run.validation_losses is None else run.validation_losses

    measured = earlier.validation_losses is not None or later.validation_losses is not None
    return replace(
        later,
        losses=np.concatenate([earlier.losses, later.losses]),
        validation_losses=np.concatenate([held_out(earlier), held_out(later)]) if measured else None,
        snapshots=earlier.snapshots | later.snapshots,
    )


def _train_jobs(jobs: list[Job], epochs: int, snapshots: Iterable[int], progress: bool) -> list[Run]:
    """Group the jobs, and train them on the first one's backend."""
    epochs, progress = inputs.count("epochs", epochs, least=0), inputs.flag("progress", progress)
    snapshots = inputs.listed("snapshots", snapshots, "a list of epochs, such as [0, 10, 100]")
    done = [job.start.epochs for job in jobs]
    snapshot_epochs = {inputs.count("each of snapshots", epoch, least=min(done)) for epoch in snapshots}
    if max(snapshot_epochs, default=0) > (total := max(done) + epochs):
        raise ValueError(f"snapshots asks for epoch {max(snapshot_epochs)}, but there are only {total} epochs")
    backend, device = jobs[0].options.backend, jobs[0].options.device
    new_stack, max_bytes = _backend(backend, device, float64=any(job.net.dtype == np.float64 for job in jobs))
    grouped = group_jobs(jobs, max_bytes, for_cores=backend == "numpy")
    groups = [JobGroup(new_stack, alike, epochs, snapshot_epochs) for alike in grouped]
    runs: dict[int | None, Run] = {}
    with _progress_bar(len(jobs) * epochs, progress) as advance:
        for group, results in zip(groups, train_all(groups, advance)):
            for job, run in zip(group.jobs, results):
                runs[job.index] = run
    return [runs[job.index] for job in jobs]


def _backend(backend: str, device: str, *, float64: bool) -> tuple[NewStack, int]:
    """Choose the class of the stacks, and the most bytes that one of them may take."""
    if backend == "numpy":
        if device != "cpu":
            raise ValueError(f'device={device!r} needs backend="torch": NumPy runs only on the CPU')
        return Stack, CACHE_BYTES
    device = choose_device(device, float64=float64)
    from nnkit.engine.torch_stack import TorchStack

    max_bytes = TORCH_CPU_BYTES if device == "cpu" else GPU_BYTES
    return partial(TorchStack, device=device), max_bytes


@contextmanager
def _progress_bar(total: int, show: bool) -> Iterator[Callable[[int], object]]:
    """Yield a function that advances a bar, which appears only once the run has lasted a second."""
    if not show or find_spec("tqdm") is None:  # a standalone notebook may be run without it
        yield lambda done: None
        return
    from tqdm import tqdm

    # A notebook paints stderr red, and nbgrader takes it for a failure.
    stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
    with tqdm(total=total, unit="epoch", desc="Training", delay=1, file=stream) as bar:
        yield bar.update
