"""Early stopping for a group of networks, each of which has its own best epoch and its own last one."""

from typing import Generic

import numpy as np

from nnkit.descent import Best
from nnkit.engine.backend import Backend, T
from nnkit.engine.jobs import Job
from nnkit.inputs import Array


class EarlyStopping(Generic[T]):
    """Keeps each network's best parameters, and says whose patience has run out."""

    def __init__(self, stack: Backend[T], jobs: list[Job], patience: int) -> None:
        self.stack, self.patience = stack, patience
        self.first_epoch = jobs[0].start.epochs
        self.earlier = [job.start.best for job in jobs]  # from before the run was resumed
        self.best_losses = np.array([best.loss if best else np.inf for best in self.earlier])
        self.best_epochs = np.array([best.epoch if best else self.first_epoch - 1 for best in self.earlier])
        self.best_theta = stack.to_device(stack.to_host(stack.theta).copy())

    def record(self, epoch: int, losses: Array) -> None:
        """Take in each network's validation loss after this epoch, counted from 0. A tie is no improvement."""
        better = losses < self.best_losses
        count = np.count_nonzero(better)
        if count:
            self.best_losses[better], self.best_epochs[better] = losses[better], epoch
            places = ... if count == len(better) else self.stack.to_device(self.stack.places[better])
            self.best_theta[places] = self.stack.theta[places]

    def has_run_out(self, epoch: int) -> Array:
        """For each network, whether it stops after this epoch."""
        return self.best_epochs <= epoch - self.patience

    def best(self, which: list[int]) -> list[Best | None]:
        """The best epoch of each of these networks, if it has had one."""
        found: list[Best | None] = []
        for i, net in zip(which, self.stack.nets(which, self.best_theta)):
            epoch = int(self.best_epochs[i])
            found.append(Best(epoch, float(self.best_losses[i]), net) if epoch >= self.first_epoch else self.earlier[i])
        return found
