"""What the training loop asks of a backend. `Stack` answers with NumPy, and `TorchStack` with PyTorch."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol, Self, TypeVar

from nnkit.inputs import Array
from nnkit.mlp import MLP
from nnkit.optimizers import State


class DeviceArray(Protocol):
    """A NumPy array or a torch tensor, with the operations that are written alike for both."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: Any, /) -> Self: ...
    def __setitem__(self, index: Any, value: Any, /) -> None: ...
    def __add__(self, other: Self, /) -> Self: ...
    def __mul__(self, other: Self, /) -> Self: ...


T = TypeVar("T", bound=DeviceArray)


class Backend(Protocol[T]):
    """Several networks of one shape, with their optimisers. `rows` picks a batch, and None is all the examples."""

    theta: T  # the parameters of all the networks, in an order that suits the backend
    grad: T

    @property
    def places(self) -> Array:
        """Where in `theta` each network's parameters lie, in the order of `flatten`: (networks, parameters)."""

    def load_data(self, X: Array, Y: Array) -> tuple[T, T]:
        """Take in inputs and targets, each (networks, examples, units), or (1, ...) if the networks share them."""

    def to_device(self, array: Array, /) -> T:
        """The array on the device. It may share its memory."""

    def to_host(self, array: T, /) -> Array:
        """The array in NumPy. It may share its memory."""

    def measure(self, data: tuple[T, T], rows: T | None) -> T:
        """The losses on these examples, in a form that `fetch` takes."""

    def step(self, data: tuple[T, T], rows: T | None, kept: Sequence[Array] = ()) -> T:
        """Take a step on these examples, and return their losses before it as `measure` does.

        With dropout, `kept` says for each hidden layer which units stay: booleans (examples, units).
        """

    def descend(self, direction: T, lr: T) -> None:
        """Subtract lr times the direction from `theta`."""

    def fetch(self, losses: list[T]) -> Array:
        """Each network's summed loss for each of these passes: (passes, networks)."""

    def nets(self, which: Iterable[int], theta: T | None = None) -> list[MLP]:
        """Copies of these networks, as they now stand or as they stood at an earlier `theta`."""

    def states(self, which: Iterable[int]) -> list[tuple[State, Array | None]]:
        """For each of these networks, the `state` and the `two_classes` of its checkpoint."""
