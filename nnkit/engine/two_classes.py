"""With two classes only the difference between their scores matters, so `Stack` trains the last layer as one row.

The two rows have opposite gradients. As long as those give opposite steps, the difference says where both rows are.
Rows are (2, networks, inputs + 1), and a difference is (1, networks, inputs + 1).
"""

import numpy as np

from nnkit.engine.jobs import Job
from nnkit.inputs import Array
from nnkit.mlp import MLP, flatten
from nnkit.optimizers import SGD, Adagrad, Adam, Momentum, RMSProp, State

SYMMETRIC = (SGD, Momentum, Adagrad, RMSProp, Adam)  # given opposite gradients, these take opposite steps


def can_fold(job: Job) -> bool:
    """Can this network's last layer be trained as one row?"""
    if job.options.loss != "log" or job.net.sizes[-1] != 2 or job.options.weight_decay:
        return False
    began_so = job.state is None or job.start.two_classes is not None  # or else the rows have unrelated states
    return began_so and type(job.optimizer) in SYMMETRIC and not callable(job.optimizer.lr)


def fold(rows: Array, jobs: list[Job]) -> tuple[Array, Array]:
    """The rows to measure from, and the difference. A resumed run takes up its own, to round as it would have."""
    origin, difference = rows.copy(), np.diff(rows, axis=0)
    for i, job in enumerate(jobs):
        held = job.start.two_classes
        if held is not None and np.array_equal(unfold(held[:2], held[2:]), rows[:, i]):  # nobody has edited it
            origin[:, i], difference[:, i] = held[:2], held[2:]
    return origin, difference


def unfold(origin: Array, difference: Array) -> Array:
    """The rows that have this difference, having moved from `origin` in opposite directions."""
    moved = (difference - np.diff(origin, axis=0)) / 2
    return origin + np.concatenate([-moved, moved])


def signs(net: MLP) -> Array:
    """-1 for the parameters of class 0's row, and 1 for all the others, in the order of `flatten`."""
    layers = [(np.ones_like(W), np.ones_like(b)) for W, b in net.layers]
    for array in layers[-1]:
        array[0] = -1
    return flatten(layers)


def mirror(job: Job, state: State, signs: Array) -> State:
    """The optimiser's state, had the gradients been multiplied by these signs. Means of squares do not change."""
    if state is not None and type(job.optimizer) is Momentum:
        return state * signs
    if state is not None and type(job.optimizer) is Adam:
        m, v, t = state
        return m * signs, v, t
    return state
