"""The options of gradient descent, and how it ends: in a `Run` that can be resumed, or by diverging."""

import pickle
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from nnkit import inputs
from nnkit.inputs import Array
from nnkit.losses import LOSSES
from nnkit.mlp import MLP
from nnkit.optimizers import Optimizer, State
from nnkit.randomness import RandomPosition


class Diverged(ArithmeticError):
    """The loss blew up. `step` is the number of updates that had been made by then."""

    def __init__(self, message: str, step: int = 0) -> None:
        super().__init__(message)
        self.step = step


@dataclass(frozen=True)
class Options:
    """The arguments of `train` that a run keeps when it is resumed."""

    batch_size: int | None = None
    loss: str = "log"
    weight_decay: float = 0
    dropout: float = 0
    patience: int | None = None
    backend: str = "numpy"
    device: str = "cpu"

    def checked(self) -> "Options":
        """The same options as plain numbers, if they are sound."""
        inputs.choice("loss", self.loss, LOSSES)
        inputs.choice("backend", self.backend, dict.fromkeys(("numpy", "torch")))
        return replace(
            self,
            batch_size=None if self.batch_size is None else inputs.count("batch_size", self.batch_size),
            weight_decay=inputs.number("weight_decay", self.weight_decay, zero=True),
            dropout=inputs.number("dropout", self.dropout, zero=True, below=1),
            patience=None if self.patience is None else inputs.count("patience", self.patience),
        )


class Best(NamedTuple):
    """The epoch with the lowest validation loss so far, counted from 0, with that loss and that network."""

    epoch: int
    loss: float
    net: MLP


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """All that training needs in order to go on as if it had never paused, but for the data."""

    net: MLP  # after the last step, even if an earlier one was better
    options: Options
    random_position: RandomPosition
    epochs: int = 0
    steps: int = 0
    optimizer: Optimizer | None = None
    optimizer_name: str = ""  # of the class that made `state`
    state: State = None  # for the parameters in the order of `flatten`
    starting_loss: float | None = None  # against which divergence is judged
    best: Best | None = None  # with patience
    two_classes: Array | None = None  # the last layer as the engine held it, if that was as one row

    def __getstate__(self) -> dict[str, object]:
        """Leave out an optimiser that cannot be pickled, such as one with a lambda, so that the run still can be."""
        try:
            pickle.dumps(self.optimizer)
        except (pickle.PicklingError, AttributeError, TypeError):
            return vars(self) | {"optimizer": None}
        return vars(self)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        """Keep the optimiser, which `__getstate__` might leave out."""
        return type(self)(**deepcopy(vars(self), memo))


@dataclass(frozen=True, eq=False)
class Run:
    """A trained network and its history.

    `losses[e]` is the mean loss met during epoch e, each batch measured just before its step.
    `validation_losses[e]` is measured after epoch e. `snapshots[e]` is the network after e epochs.
    With patience, `net` is the best network, whose validation loss is `validation_losses[best_epoch]`, and
    `stopped_early` says whether the patience ran out.
    """

    net: MLP
    losses: Array = field(repr=False)
    validation_losses: Array | None = field(default=None, repr=False)
    snapshots: dict[int, MLP] = field(default_factory=dict, repr=False)
    best_epoch: int | None = field(default=None, repr=False)
    stopped_early: bool = field(default=False, repr=False)
    checkpoint: Checkpoint | None = field(default=None, repr=False)
