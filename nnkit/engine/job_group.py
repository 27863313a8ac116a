"""One group of a sweep, with all that is needed to train it in this process or in another."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nnkit.descent import Run
from nnkit.engine.backend import Backend
from nnkit.engine.jobs import CALLS_SECONDS, Job, arithmetic_seconds
from nnkit.engine.loop import train_stack
from nnkit.engine.stack import Stack
from nnkit.optimizers import BUILT_IN

NewStack = Callable[[list[Job]], Backend]
Advance = Callable[[int], object]

MOST_SENT = 2**26  # bytes of examples, of which another process needs its own copy
MOST_MULTIPLICATIONS = 2**23  # in one layer's product. Beyond this, BLAS makes good use of the cores by itself.
# Another process must have the code that we have, though packages may be updated after we have imported them.
CODE_VERSION = sys.version, np.__version__, sorted(path.stat().st_mtime for path in Path(__file__).parent.glob("*.py"))


@dataclass(frozen=True)
class JobGroup:
    """The arguments of `train_stack`, with the means to make its stack."""

    new_stack: NewStack
    jobs: list[Job]
    epochs: int
    snapshot_epochs: set[int]

    def train(self, advance: Advance) -> list[Run]:
        """Train the networks, and return a run for each job."""
        with np.errstate(all="ignore"):
            return train_stack(self.new_stack(self.jobs), self.jobs, self.epochs, self.snapshot_epochs, advance)

    def seconds(self) -> float:
        """Estimate the time that `train` takes."""
        net, n = self.jobs[0].net, len(self.jobs[0].data.X)
        steps = math.ceil(n / (self.jobs[0].options.batch_size or n))
        return self.epochs * (steps * CALLS_SECONDS + len(self.jobs) * arithmetic_seconds(net, n))

    def can_be_sent(self) -> bool:
        """Could another process train it, and to advantage? It would not know a user's own optimiser or schedule."""
        job = self.jobs[0]
        if self.new_stack is not Stack or type(job.optimizer) not in BUILT_IN or callable(job.optimizer.lr):
            return False
        n = len(job.data.X)
        multiplications = min(job.options.batch_size or n, n) * max(W.size for W, _ in job.net.layers)
        arrays = {id(data.X): data.X for job in self.jobs for data in (job.data, job.validation) if data}
        return multiplications <= MOST_MULTIPLICATIONS and sum(X.nbytes for X in arrays.values()) <= MOST_SENT
