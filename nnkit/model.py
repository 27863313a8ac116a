"""A network together with what it takes to use it on new data: the scaling of its inputs, and their names."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nnkit import inputs
from nnkit.data import mean_and_std
from nnkit.inputs import Array
from nnkit.mlp import MLP, require_network


class Model:
    """A copy of `net` that takes raw examples, and gives the network (X - mean) / std.

    `columns` names the inputs. From a table, the columns with those names are taken, in whatever order it has them.
    """

    def __init__(
        self,
        net: MLP,
        mean: ArrayLike | None = None,
        std: ArrayLike | None = None,
        columns: Iterable[str] | None = None,
    ) -> None:
        require_network(net)
        self.net, d = net.copy(), net.sizes[0]
        self.mean = np.zeros(d, net.dtype) if mean is None else inputs.shaped("mean", mean, d).copy()
        self.std = np.ones(d, net.dtype) if std is None else inputs.shaped("std", std, d).copy()
        if (self.std <= 0).any():
            raise inputs.refusal("std", "above 0 in every column", self.std)
        self.columns = None if columns is None else _checked_names(columns, d)

    @classmethod
    def standardized(cls, net: MLP, X_train: ArrayLike, columns: Iterable[str] | None = None) -> "Model":
        """The model of a network that was trained on `standardize(X_train)`. A table brings its own column names."""
        require_network(net)
        mean, std = mean_and_std(inputs.matrix("X_train", X_train, net.sizes[0]))
        return cls(net, mean, std, _column_names(X_train) if columns is None else columns)

    def __repr__(self) -> str:
        return f"Model({self.net!r}, columns={self.columns})"

    def scale(self, X: ArrayLike) -> Array:
        """Raw examples as the network takes them: (n, d) -> (n, d)."""
        names = _column_names(X)
        if self.columns and names:
            table: Any = X
            counts = Counter(names)
            if missing := [name for name in self.columns if not counts[name]]:
                raise ValueError(f"X lacks the columns {missing}; it has {names}")
            if repeated := [name for name in self.columns if counts[name] > 1]:
                raise ValueError(f"X has more than one column called {repeated[0]!r}")
            labels = dict(zip(names, table.columns))
            X = table[[labels[name] for name in self.columns]]
        return (inputs.matrix("X", X, len(self.mean)) - self.mean) / self.std

    def __call__(self, X: ArrayLike) -> Array:
        """The network's outputs for raw examples: (n, d) -> (n, k)."""
        return self.net(self.scale(X))

    def probabilities(self, X: ArrayLike) -> Array:
        """The softmax of the outputs: (n, d) -> (n, k)."""
        return self.net.probabilities(self.scale(X))

    def predict(self, X: ArrayLike) -> Array:
        """The most probable class, or the value itself if there is only one output: (n, d) -> (n,)."""
        return self.net.predict(self.scale(X))

    def loss(self, X: ArrayLike, y: ArrayLike, loss: str = "log") -> float:
        """The mean "log" or "squared" loss on these raw examples."""
        return self.net.loss(self.scale(X), y, loss)


def _column_names(X: object) -> list[str] | None:
    """A table's column names as text. An array has none, and nor has a table whose columns are just 0, 1, 2, ..."""
    labels = list(getattr(X, "columns", []))
    return None if labels == list(range(len(labels))) else [str(label) for label in labels]


def _checked_names(columns: Iterable[str], d: int) -> list[str]:
    wanted = f"a list of {d} different names, one for each input"
    names = inputs.listed("columns", columns, wanted, d)
    if isinstance(columns, str | set) or not all(isinstance(name, str) for name in names) or len(set(names)) < d:
        raise inputs.refusal("columns", wanted, columns)
    return [str(name) for name in names]
