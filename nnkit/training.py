"""Train one network, or many."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec

import numpy as np
from numpy.typing import ArrayLike

from nnkit import inputs
from nnkit.descent import Run
from nnkit.engine.devices import Device, choose_device, device_name
from nnkit.engine.job_group import JobGroup, NewStack
from nnkit.engine.jobs import group_jobs, make_jobs
from nnkit.engine.parallel import train_all
from nnkit.engine.stack import Stack
from nnkit.inputs import Seed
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
) -> Run:
    """Train a copy of `net` on X (n, d) and y: labels for loss="log", numbers for loss="squared".

    The default optimiser is SGD(lr=0.1). Without a `batch_size` an epoch is one step on all the data; with
    one, the examples are reshuffled for each epoch from `seed`. `validation` is a pair (X, y) that is
    measured but not trained on, and `snapshots` lists the epochs after which to keep the network.
    With backend="torch", `device` is "cpu", "cuda", "cuda:N", "mps", "auto" or a `torch.device`.
    Raises `Diverged` if the loss blows up.
    """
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
) -> list[Run]:
    """Train many networks at once: `sweep(nets, ...)[i]` is `train(nets[i], ...)`.

    To vary more than the start, give a list with an optimiser for each network, or X of shape
    (networks, n, d) with a y for each network. The same goes for `validation`.
    A long sweep uses as many cores as NumPy may, and its results do not depend on how many that is.
    """
    epochs = inputs.count("epochs", epochs, least=0)
    if batch_size is not None:
        batch_size = inputs.count("batch_size", batch_size)
    progress = inputs.flag("progress", progress)
    snapshots = inputs.listed("snapshots", snapshots, "a list of epochs, such as [0, 10, 100]")
    snapshot_epochs = {inputs.count("each of snapshots", epoch, least=0) for epoch in snapshots}
    if max(snapshot_epochs, default=0) > epochs:
        raise ValueError(f"snapshots asks for epoch {max(snapshot_epochs)}, but there are only {epochs} epochs")
    jobs = make_jobs(nets, X, y, SGD() if optimizer is None else optimizer, loss, validation)
    rng = inputs.generator(seed)
    new_stack, max_bytes = _backend(backend, device, float64=any(job.net.dtype == np.float64 for job in jobs))
    grouped = group_jobs(jobs, batch_size, max_bytes, for_cores=backend == "numpy")
    groups = [JobGroup(new_stack, alike, loss, epochs, batch_size, rng, snapshot_epochs) for alike in grouped]
    runs: dict[int | None, Run] = {}
    with _progress_bar(len(jobs) * epochs, progress) as advance:
        for group, results in zip(groups, train_all(groups, advance)):
            for job, run in zip(group.jobs, results):
                runs[job.index] = run
    return [runs[job.index] for job in jobs]


def _backend(backend: str, device: Device, *, float64: bool) -> tuple[NewStack, int]:
    """Choose the class of the stacks, and the most bytes that one of them may take."""
    inputs.choice("backend", backend, dict.fromkeys(("numpy", "torch")))
    if backend == "numpy":
        if device_name(device) != "cpu":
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
