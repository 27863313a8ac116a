"""Reverse-mode automatic differentiation over arrays.

Arithmetic on a `Node` computes a value, and records one line of a program: which nodes it read, and for
each a rule that turns the gradient for the result into a gradient for that node. `gradients` runs the
lines backward. Nothing is stored on the nodes, so one pass cannot disturb the next.
"""

import sys
from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import count
from typing import Any, NoReturn, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from nnkit import activations, inputs
from nnkit.inputs import Array

Rule = Callable[[Array], Array]
Operand: TypeAlias = "Node | ArrayLike"

_clock = count()


class Node:
    """An array that remembers how it was made. `Node(2.0, "w")` is an input; plain arrays are constants.

    Both are copied, so changing your array afterwards changes no value and no gradient.
    """

    __slots__ = ("born", "name", "operation", "rules", "value")
    __array_ufunc__ = None  # so that `array * node` is left to Node, and is recorded
    __pandas_priority__ = 5000  # the same for `column * node`

    def __init__(self, value: ArrayLike, name: str = "") -> None:
        self._record(inputs.floats("value", value).copy(), name, "", [])

    def _record(self, value: Array, name: str, operation: str, rules: list[tuple["Node", Rule]]) -> None:
        self.value, self.name, self.operation, self.rules = value, name, operation, rules
        self.born = next(_clock)

    def named(self, name: str) -> "Node":
        """Give this node a name for drawings, and return it."""
        self.name = name
        return self

    def __repr__(self) -> str:
        return f"Node({self.value})"

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the value."""
        return self.value.shape

    @property
    def ndim(self) -> int:
        """The number of the value's axes."""
        return self.value.ndim

    # A comparison has no slope, so it gives plain booleans: `x * (x > 0)` is ReLU.
    def __lt__(self, other: Operand) -> Array:
        return self.value < _value(other)

    def __le__(self, other: Operand) -> Array:
        return self.value <= _value(other)

    def __gt__(self, other: Operand) -> Array:
        return self.value > _value(other)

    def __ge__(self, other: Operand) -> Array:
        return self.value >= _value(other)

    def __add__(self, other: Operand) -> "Node":
        return _line("+", self.value + _value(other), (self, lambda g: g), (other, lambda g: g))

    def __sub__(self, other: Operand) -> "Node":
        return _line("−", self.value - _value(other), (self, lambda g: g), (other, lambda g: -g))

    def __rsub__(self, other: Operand) -> "Node":
        return _line("−", _value(other) - self.value, (self, lambda g: -g))

    def __neg__(self) -> "Node":
        return 0 - self

    def __pos__(self) -> "Node":
        return self

    def __abs__(self) -> "Node":
        a = self.value
        return _line("abs", np.abs(a), (self, lambda g: g * np.sign(a)))

    def __mul__(self, other: Operand) -> "Node":
        a, b = self.value, _value(other)
        return _line("×", a * b, (self, lambda g: g * b), (other, lambda g: g * a))

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Operand) -> "Node":
        a, b = self.value, _value(other)
        return _line("÷", a / b, (self, lambda g: g / b), (other, lambda g: -g * a / b**2))

    def __rtruediv__(self, other: Operand) -> "Node":
        return self**-1 * other

    def __pow__(self, other: Operand) -> "Node":
        return _power(self, other)

    def __rpow__(self, other: Operand) -> "Node":
        return _power(other, self)

    def __matmul__(self, other: Operand) -> "Node":
        return _matmul(self, other)

    def __rmatmul__(self, other: Operand) -> "Node":
        return _matmul(other, self)

    @property
    def __array_interface__(self) -> NoReturn:
        """NumPy looks here to convert a node. In `table @ node` pandas tries that, and never our `__rmatmul__`."""
        caller = sys._getframe(1)
        if caller.f_code.co_name == "dot" and caller.f_globals.get("__name__", "").startswith("pandas."):
            raise ValueError("pandas cannot multiply a table by a Node: write table.to_numpy() @ node")
        raise AttributeError("a Node is not an array")

    def __array_function__(self, function: Callable, types: object, arguments: tuple, options: dict) -> Any:
        """NumPy hands `np.max(node)` and its like over to this. Those that are not recorded are refused."""
        name = function.__name__
        if name in ("shape", "ndim"):
            return getattr(self, name)
        if name in ("sum", "mean", "max", "min", "reshape"):
            return getattr(self, name)(*arguments[1:], **options)
        raise TypeError(f"np.{name} does not take a Node: use the operators, or the functions of nnkit.autodiff")

    def __getitem__(self, index: Any) -> "Node":  # whatever NumPy takes as an index
        index = deepcopy(index)  # it may hold the caller's arrays

        def scatter(g: Array) -> Array:
            gradient = np.zeros_like(self.value)
            np.add.at(gradient, index, g)  # an entry that was read twice hears from both readers
            return gradient

        return _line("index", self.value[index], (self, scatter))

    @property
    def T(self) -> "Node":
        """The transpose."""
        return _line("transpose", self.value.T, (self, lambda g: g.T))

    def reshape(self, *shape: Any) -> "Node":  # numbers or a tuple, as in NumPy
        """The same entries in another shape."""
        return _line("reshape", self.value.reshape(*shape), (self, lambda g: g.reshape(self.value.shape)))

    def sum(self, axis: int | None = None, keepdims: bool = False) -> "Node":
        """The sum of all entries, or along an axis."""
        total = _reduce(np.sum, self.value, axis, keepdims)

        def spread(g: Array) -> Array:
            return np.broadcast_to(_with_axis(g, axis, keepdims), self.value.shape)

        return _line("sum", total, (self, spread))

    def mean(self, axis: int | None = None, keepdims: bool = False) -> "Node":
        """The mean of all entries, or along an axis."""
        total = self.sum(axis, keepdims)
        return total / (self.value.size // total.value.size)

    def max(self, axis: int | None = None, keepdims: bool = False) -> "Node":
        """The largest entry, or the largest along an axis. Entries that tie share the gradient equally."""
        return self._extreme(np.max, axis, keepdims)

    def min(self, axis: int | None = None, keepdims: bool = False) -> "Node":
        """The smallest entry, or the smallest along an axis. Entries that tie share the gradient equally."""
        return self._extreme(np.min, axis, keepdims)

    def _extreme(self, function: Callable, axis: int | None, keepdims: bool) -> "Node":
        a = self.value
        extreme = _reduce(function, a, axis, keepdims)

        def share(g: Array) -> Array:
            winners = (a == _with_axis(extreme, axis, keepdims)).astype(a.dtype)
            return _with_axis(g, axis, keepdims) * winners / winners.sum(axis, keepdims=True)

        return _line(function.__name__, extreme, (self, share))


def _reduce(function: Callable, a: Array, axis: int | None, keepdims: bool) -> Array:
    keepdims = inputs.flag("keepdims", keepdims)
    try:
        return function(a, axis=axis, keepdims=keepdims)
    except TypeError:
        raise inputs.refusal("axis", "a whole number or None", axis) from None


def _with_axis(reduced: Array, axis: int | None, keepdims: bool) -> Array:
    """Put back the axis that a sum or a maximum took away, so that the result broadcasts against its source."""
    return reduced if axis is None or keepdims else np.expand_dims(reduced, axis)


def _value(x: Operand, name: str = "a constant") -> Array:
    if isinstance(x, Node):
        return x.value
    if isinstance(x, int | float):
        return cast(Array, x)  # as a float64 array, it would turn float32 arithmetic into float64
    return inputs.floats(name, x).copy()  # a rule may read it long after the caller has changed it


def _line(operation: str, value: Array, *rules: tuple[Operand, Rule]) -> Node:
    node = Node.__new__(Node)  # the value is ours already, and needs no copy
    node._record(inputs.floats("value", value), "", operation, [(x, rule) for x, rule in rules if isinstance(x, Node)])
    return node


def _power(base: Operand, exponent: Operand) -> Node:
    a, m = _value(base), _value(exponent)
    power = a**m

    def to_base(g: Array) -> Array:
        lowered = m - (m != 0)  # the slope of a⁰ is 0 even at a = 0, where a⁻¹ is infinite
        return g * m * a**lowered

    def to_exponent(g: Array) -> Array:
        return g * power * np.log(a + (a == 0), dtype=power.dtype)  # 0 ** m is flat, though log 0 is infinite

    is_number = not isinstance(exponent, Node) and np.ndim(m) == 0
    return _line(f"power {m:g}" if is_number else "power", power, (base, to_base), (exponent, to_exponent))


def _matmul(left: Operand, right: Operand) -> Node:
    a, b = _value(left), _value(right)
    product = a @ b
    # A vector acts as a matrix with one row (on the left) or one column (on the right).
    A = a[None] if a.ndim == 1 else a
    B = b[:, None] if b.ndim == 1 else b
    shape = (*np.broadcast_shapes(A.shape[:-2], B.shape[:-2]), A.shape[-2], B.shape[-1])

    def to_left(g: Array) -> Array:
        return _unbroadcast(g.reshape(shape) @ B.mT, A.shape).reshape(a.shape)

    def to_right(g: Array) -> Array:
        return _unbroadcast(A.mT @ g.reshape(shape), B.shape).reshape(b.shape)

    return _line("@", product, (left, to_left), (right, to_right))


def _elementwise(name: str, function: Callable[[Array], Array], derivative: Rule) -> Callable[[Operand], Node]:
    def apply(x: Operand) -> Node:
        a = _value(x, "x")
        return _line(name, function(a), (x, lambda g: g * derivative(a)))

    apply.__name__, apply.__doc__ = name, f"{name} of each entry of a node."
    return apply


exp = _elementwise("exp", np.exp, np.exp)
log = _elementwise("log", np.log, np.reciprocal)
sin = _elementwise("sin", np.sin, np.cos)
cos = _elementwise("cos", np.cos, lambda a: -np.sin(a))
sqrt = _elementwise("sqrt", np.sqrt, lambda a: 0.5 / np.sqrt(a))
tanh = _elementwise("tanh", np.tanh, lambda a: 1 - np.tanh(a) ** 2)
sigmoid = _elementwise("sigmoid", activations.sigmoid, activations.sigmoid_derivative)
relu = _elementwise("relu", activations.relu, lambda a: a > 0)


def leaky_relu(x: Operand, negative_slope: float = activations.LEAKY_SLOPE) -> Node:
    """x where it is above 0, and negative_slope * x elsewhere."""
    a = _value(x, "x")
    slope = activations.leaky_relu_derivative(a, negative_slope)
    return _line("leaky relu", a * slope, (x, lambda g: g * slope))


def maximum(x: Operand, y: Operand) -> Node:
    """The larger of x and y, entry by entry. Where they tie, each gets half the gradient."""
    return _choose(np.maximum, x, y)


def minimum(x: Operand, y: Operand) -> Node:
    """The smaller of x and y, entry by entry. Where they tie, each gets half the gradient."""
    return _choose(np.minimum, x, y)


def _choose(function: np.ufunc, x: Operand, y: Operand) -> Node:
    a, b = _value(x, "x"), _value(y, "y")
    try:
        chosen = function(a, b)
    except ValueError:
        raise ValueError(f"x and y must broadcast, but have shapes {np.shape(a)} and {np.shape(b)}") from None
    share = np.where(a == b, 0.5, chosen == a).astype(chosen.dtype)  # x's
    return _line(function.__name__, chosen, (x, lambda g: g * share), (y, lambda g: g * (1 - share)))


def softmax(x: Operand) -> Node:
    """Probabilities over the last axis."""
    return exp(log_softmax(x))


def log_softmax(x: Operand) -> Node:
    """Log-probabilities over the last axis."""
    scores = _value(x, "x")
    if np.shape(scores)[-1:] in ((), (0,)):
        raise ValueError(f"x needs a last axis with a score for each class, but has shape {np.shape(scores)}")
    result = activations.log_softmax(scores)
    return _line("log softmax", result, (x, lambda g: g - np.exp(result) * g.sum(axis=-1, keepdims=True)))


def _unbroadcast(gradient: Array, shape: tuple[int, ...]) -> Array:
    """Broadcasting uses an entry many times, so its gradient is the sum over those uses."""
    if gradient.shape == shape:
        return gradient
    padded = (1,) * (gradient.ndim - len(shape)) + shape
    stretched = tuple(axis for axis, size in enumerate(padded) if size == 1)
    return gradient.sum(axis=stretched).reshape(shape)


def lines(output: Node) -> list[Node]:
    """The output and every node that it depends on, in the order in which they were computed."""
    inputs.instance("output", output, Node, "a Node")
    found, waiting = {output}, [output]
    while waiting:
        for parent, _ in waiting.pop().rules:
            if parent not in found:
                found.add(parent)
                waiting.append(parent)
    return sorted(found, key=lambda node: node.born)


def gradients(output: Node, nodes: Sequence[Node]) -> list[Array]:
    """The gradient of a one-number output with respect to each of the nodes, shaped like its value."""
    if not isinstance(output, Node) or output.value.size != 1:
        raise ValueError("output must be a Node that holds one number; take its .sum() or .mean()")
    if isinstance(nodes, Node):
        raise ValueError("nodes must be a list of Node")
    nodes = inputs.listed("nodes", nodes, "a list of Node")
    if not all(isinstance(node, Node) for node in nodes):
        raise inputs.refusal("nodes", "a list of Node", nodes)
    wanted = set(nodes)
    adjoint = {output: np.ones_like(output.value)}
    for node in reversed(lines(output)):  # all of a node's users come later, so its adjoint is now complete
        g = adjoint[node] if node in wanted else adjoint.pop(node)
        for parent, rule in node.rules:
            share = _unbroadcast(rule(g), parent.value.shape)
            adjoint[parent] = adjoint[parent] + share if parent in adjoint else share
    return [np.array(adjoint[node]) if node in adjoint else np.zeros_like(node.value) for node in nodes]


def value_and_gradients(f: Callable[..., Node], *arrays: ArrayLike) -> tuple[float, list[Array]]:
    """f(*arrays) as a number, and its gradient with respect to each array."""
    inputs.instance("f", f, Callable, "a function of nodes")
    nodes = [Node(inputs.floats(f"arrays[{i}]", array)) for i, array in enumerate(arrays)]
    output = f(*nodes)
    found = gradients(output, nodes)
    return output.value.item(), found
