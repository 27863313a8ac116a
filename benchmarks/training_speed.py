"""Training beside PyTorch, scikit-learn, an earlier commit and, if it is installed, JAX: float32, best of three.

Run: python -m benchmarks.training_speed [--against COMMIT] [--cpu-time]

It prints the tables of docs/measurements.md. All is on one core, except the sweep on two, which needs Linux.
"""

import argparse
import importlib.util
import os
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from benchmarks.runner import ROOT, Runner, checked_out
from benchmarks.workloads import LR, Clock, Work, seconds, table, with_nnkit, with_torch_loop
from nnkit.inputs import Array
from nnkit.mlp import Layer

FIRST_RELEASE = "ad3d5bc"


def with_sklearn(work: Work) -> None:
    options = {"solver": "sgd", "momentum": 0, "alpha": 0, "learning_rate_init": LR, "shuffle": bool(work.batch_size)}
    limits = {"batch_size": work.batch_size or len(work.X), "max_iter": work.epochs, "n_iter_no_change": work.epochs}
    with warnings.catch_warnings(action="ignore"):  # that it stopped at max_iter
        MLPClassifier(work.sizes[1:-1], random_state=0, **options, **limits).fit(work.X, work.y)


def compile_jax(work: Work) -> Callable[[], object]:
    """The whole run as one compiled program: `scan` over the steps, `vmap` over the starts. No short batches."""
    import jax

    def loss(layers: list[Layer], X: Array, Y: Array) -> Array:
        for W, b in layers[:-1]:
            X = jax.nn.relu(X @ W.T + b)
        W, b = layers[-1]
        return -(jax.nn.log_softmax(X @ W.T + b) * Y).sum(axis=1).mean()

    def run(layers: list[Layer], X: Array, Y: Array, batches: Array | None) -> tuple[list[Layer], Array]:
        def step(layers: list[Layer], rows: Array | None) -> tuple[list[Layer], Array]:
            batch = (X, Y) if rows is None else (X[rows], Y[rows])
            value, gradients = jax.value_and_grad(loss)(layers, *batch)
            return jax.tree.map(lambda theta, gradient: theta - LR * gradient, layers, gradients), value

        return jax.lax.scan(step, layers, batches, length=work.steps // work.starts)

    rng, starts = np.random.default_rng(0), [net.layers for net in work.nets()]
    batches = rng.integers(len(work.X), size=(work.steps, work.batch_size)) if work.batch_size else None
    layers = starts[0] if work.starts == 1 else jax.tree.map(lambda *arrays: np.stack(arrays), *starts)
    given = (layers, work.X, np.eye(work.sizes[-1], dtype=np.float32)[work.y], batches)
    compiled = jax.jit(run if work.starts == 1 else jax.vmap(run, (0, None, None, None))).lower(*given).compile()
    return lambda: jax.block_until_ready(compiled(*given))


def best_of(rounds: int, timers: Mapping[str, Callable[[], float]]) -> dict[str, float]:
    """Each one's least time. They take turns, so that a busy moment slows them alike."""
    best = dict.fromkeys(timers, np.inf)
    for _ in range(rounds):
        for name, timer in timers.items():
            best[name] = min(best[name], timer())
    return best


def beside_others(work: Work, clock: Clock) -> tuple[str, str]:
    """The work's row in the table of libraries, and in the table of times to the result."""

    def timer(job: Callable[[], object], repeats: int = 1) -> Callable[[], float]:
        return lambda: seconds(job, clock) * repeats

    one = replace(work, starts=1)
    timers = {
        "loop": timer(partial(with_torch_loop, one), work.starts),
        "nnkit": timer(partial(with_nnkit, work)),
        "nnkit on torch": timer(partial(with_nnkit, work, "torch")),
        "scikit-learn": timer(partial(with_sklearn, one), work.starts),
    }
    compiling = 0.0
    if importlib.util.find_spec("jax"):
        importlib.import_module("jax").numpy.zeros(1)  # starting JAX up is not counted
        start = clock()
        timers["JAX"] = timer(compile_jax(work))
        compiling = clock() - start
    best = best_of(3, timers)
    loop = best.pop("loop")
    cells = [f"{ratio(loop / taken)}, {each_step(taken, work)}" for taken in best.values()]
    jax = f"{compiling:.2f} + {best['JAX']:.2f} s" if "JAX" in best else ""
    return row(work.name, each_step(loop, work), *cells), row(work.name, f"{best['nnkit']:.2f} s", jax)


def beside_earlier(work: Work, earlier: Runner, now: Runner) -> str:
    best = best_of(5, {"earlier": partial(earlier.seconds, work), "now": partial(now.seconds, work)})
    before, after = best["earlier"], best["now"]
    return row(work.name, each_step(before, work), each_step(after, work), f"{before / after:.2f}x")


def on_two_cores(work: Work, cores: list[int]) -> str:
    """A process's first sweep has to start its worker, so that is given apart."""
    with Runner(ROOT, cores[:1]) as one, Runner(ROOT, cores[:2]) as two:
        first = one.seconds(work) / two.seconds(work)
        best = best_of(5, {"one": partial(one.seconds, work), "two": partial(two.seconds, work)})
        same = "the same" if one.fingerprint == two.fingerprint else "DIFFERENT"
    times = f"{best['one']:.2f} s", f"{best['two']:.2f} s"
    return row(work.name, *times, f"{best['one'] / best['two']:.2f}x", f"{first:.2f}x", same)


def ratio(value: float) -> str:
    return f"{value:.0f}x" if value >= 10 else f"{value:.1f}x"


def each_step(taken: float, work: Work) -> str:
    microseconds = taken / work.steps * 1e6
    return f"{microseconds:.3g} µs" if microseconds < 999 else f"{microseconds / 1000:.3g} ms"


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def show(titles: list[str], rows: Iterable[str]) -> None:
    print(f"\n{row(*titles)}\n|{'---|' * len(titles)}")
    for each in rows:
        print(each, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", default=FIRST_RELEASE, metavar="COMMIT")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy computer; leaves out the two cores")
    parser.add_argument("--only", choices=["earlier", "cores", "libraries"], help="one table")
    options = parser.parse_args()
    works = table()
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []

    if options.only in (None, "earlier"):
        with (
            checked_out(options.against) as folder,
            Runner(folder, cores[:1], cpu_time=options.cpu_time) as earlier,
            Runner(ROOT, cores[:1], cpu_time=options.cpu_time) as now,
        ):
            show(["Work", options.against, "Now", "Speed-up"], (beside_earlier(work, earlier, now) for work in works))

    if options.only in (None, "cores") and len(cores) > 1 and not options.cpu_time:
        sweeps = [works[-1], replace(works[-1], name="1,000 starts of 2-3-2", starts=1000)]
        titles = ["Work", "One core", "Two cores", "Speed-up", "In a new process", "Results"]
        show(titles, (on_two_cores(work, cores) for work in sweeps))

    if options.only in (None, "libraries"):
        if cores:  # JAX has no setting for its threads
            os.sched_setaffinity(0, cores[:1])
        torch.set_num_threads(1)
        with threadpool_limits(1):
            rows = [beside_others(work, time.process_time if options.cpu_time else time.perf_counter) for work in works]
        titles = ["Work", "PyTorch loop", "nnkit", "nnkit on torch", "scikit-learn", "JAX, compiled"]
        show(titles, (speeds for speeds, _ in rows))
        show(["Time to the result", "nnkit", "JAX: compiling + running"], (waits for _, waits in rows))


if __name__ == "__main__":
    main()
