"""What the training loop asks of a backend. `Stack` answers with NumPy, and `TorchStack` with PyTorch."""

from typing import Protocol, Self, TypeVar

from nnkit.inputs import Array
from nnkit.mlp import MLP


class DeviceArray(Protocol):
    """A NumPy array or a torch tensor. The loop only slices these, adds them up and hands them back."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int | slice, /) -> Self: ...
    def __add__(self, other: Self, /) -> Self: ...


T = TypeVar("T", bound=DeviceArray)


class Backend(Protocol[T]):
    """Several networks of one shape, with their optimisers. `rows` picks a batch, and None is all the examples."""

    def load_data(self, X: Array, Y: Array) -> tuple[T, T]:
        """Take in inputs and targets, each (networks, examples, units), or (1, ...) if the networks share them."""

    def to_device(self, orders: Array, /) -> T:
        """Take in the orders in which epochs visit the examples."""

    def measure(self, data: tuple[T, T], rows: T | None) -> T:
        """The losses on these examples, in a form that `fetch` takes."""

    def step(self, data: tuple[T, T], rows: T | None) -> T:
        """Take a step on these examples, and return their losses before it as `measure` does."""

    def fetch(self, losses: list[T]) -> Array:
        """Each network's summed loss for each of these passes: (passes, networks)."""

    def nets(self) -> list[MLP]:
        """Copies of the networks as they now stand."""
