"""What the options of `train` cost, in processor time on one core, on the circles network in float32.

Run: python -m benchmarks.training_options [--against COMMIT]

Targets: a run with none of them is no slower than at the last release, and a run with all of them is at least five
times as quick as the same run in a PyTorch loop.
"""

import argparse
import math
import time
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from threadpoolctl import threadpool_limits

import nnkit
from benchmarks.runner import ROOT, Runner, checked_out
from benchmarks.training_speed import best_of, each_step, ratio, row, show
from benchmarks.workloads import Work, seconds, table

LAST_RELEASE = "955b8dc"
DECAY, DROPOUT = 0.001, 0.1
POINTS, RINGS = nnkit.circles(25, seed=1)
VALIDATION = nnkit.standardize(POINTS).astype(np.float32), RINGS


def schedule(step: int) -> float:
    return 0.01 / (1 + step / 1000)


def with_nnkit(work: Work) -> None:
    """The patience never runs out, so that both loops take the same steps."""
    net = nnkit.MLP(work.sizes, "leaky_relu", dtype=np.float32)
    given = (net, work.X, work.y, nnkit.AdamW(schedule), work.epochs, work.batch_size)
    nnkit.train(
        *given, progress=False, validation=VALIDATION, weight_decay=DECAY, dropout=DROPOUT, patience=work.epochs
    )


def with_torch_loop(work: Work) -> None:
    """The same run, as a careful user would write it."""
    first, activation, last = nnkit.to_torch(nnkit.MLP(work.sizes, "leaky_relu", dtype=np.float32))
    model = torch.nn.Sequential(first, activation, torch.nn.Dropout(DROPOUT), last)
    X, y, X_held_out, y_held_out = map(torch.tensor, (work.X, work.y, *VALIDATION))
    optimizer = torch.optim.AdamW(model.parameters(), lr=1)
    scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, schedule)
    weights = [layer.get_parameter("weight") for layer in (first, last)]
    best_loss, best_weights = math.inf, model.state_dict()
    for _ in range(work.epochs):
        model.train()
        for rows in torch.randperm(len(X)).split(work.batch_size) if work.batch_size else [slice(None)]:
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(X[rows]), y[rows]).backward()
            for W in weights:
                assert W.grad is not None
                W.grad.add_(W.detach(), alpha=DECAY)
            optimizer.step()
            scheduler.step()
        model.eval()
        with torch.no_grad():
            loss = torch.nn.functional.cross_entropy(model(X_held_out), y_held_out).item()
        if loss < best_loss:
            best_loss, best_weights = loss, {name: each.clone() for name, each in model.state_dict().items()}
    model.load_state_dict(best_weights)


def without_options(work: Work, optimizer: str, earlier: Runner, now: Runner) -> str:
    timers = {"earlier": partial(earlier.seconds, work, optimizer), "now": partial(now.seconds, work, optimizer)}
    best = best_of(15, timers)
    before, after = best["earlier"], best["now"]
    results = "the same" if earlier.fingerprint == now.fingerprint else "different"
    times = each_step(before, work), each_step(after, work)
    return row(f"{work.name}, {optimizer}", *times, f"{before / after:.2f}x", results)


def with_all_options(work: Work) -> str:
    jobs = {"loop": partial(with_torch_loop, work), "nnkit": partial(with_nnkit, work)}
    best = best_of(3, {name: partial(seconds, job, time.process_time) for name, job in jobs.items()})
    loop, ours = best["loop"], best["nnkit"]
    return row(work.name, each_step(loop, work), each_step(ours, work), ratio(loop / ours))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", default=LAST_RELEASE, metavar="COMMIT")
    against = parser.parse_args().against
    circles, iris, _, digits, _, starts = table()
    in_batches = replace(circles, name=f"{circles.name}, batches of 25", epochs=750, batch_size=25)

    plain = [(work, "SGD") for work in (circles, in_batches, iris, digits, replace(starts, epochs=1000))]
    with (
        checked_out(against) as folder,
        Runner(folder, [], cpu_time=True) as earlier,
        Runner(ROOT, [], cpu_time=True) as now,
    ):
        rows = (without_options(*each, earlier, now) for each in [*plain, (circles, "Adam")])
        show(["No options", against, "Now", "Speed-up", "Results, to the bit"], rows)

    torch.set_num_threads(1)
    with threadpool_limits(1):
        works = [replace(circles, epochs=1000), replace(in_batches, epochs=250)]
        show(["All options", "PyTorch loop", "nnkit", "Speed-up"], map(with_all_options, works))


if __name__ == "__main__":
    main()
