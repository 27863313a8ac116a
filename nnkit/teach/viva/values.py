"""Look at a value as a person with a pencil would: is it small and round enough to work with, and how is it written?"""

import math
import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np

MOST_ENTRIES, MOST_LETTERS, DEEPEST = 24, 30, 5
LARGEST_WHOLE, LARGEST_FRACTION = 150, 20
DECIMALS, THIRDS = (2, 4, 5, 8, 10), 3

Entry = float | str | None


class _Hard(Exception):
    """Too large, or not round."""


class _Opaque(Exception):
    """No data: a function, a module, an iterator or some other object."""


@dataclass(frozen=True)
class ValueSummary:
    """A value at one moment.

    - `text`: how it is written, or "" if it cannot be asked for.
    - `entries`: its numbers and strings, in order.
    - `is_hard`: nobody could be expected to work with it by hand.
    - `is_discrete`: it holds truth values or integers, which can decide a shape or a branch.
    """

    text: str = ""
    entries: tuple[Entry, ...] = ()
    shape: tuple[int, ...] | None = None
    is_hard: bool = False
    is_discrete: bool = False


def is_array(value: object) -> bool:
    """Is it NumPy's or torch's?"""
    return isinstance(value, np.ndarray) or any(kind.__name__ == "Tensor" for kind in type(value).__mro__)


def _number(value: float) -> str:
    """Write a round number. Only exact values count, so rounding never decides a comparison that is asked about."""
    if abs(value) <= LARGEST_WHOLE and value == round(value):
        return str(round(value))
    if abs(value) <= LARGEST_FRACTION:
        if any(value == round(value * parts) / parts for parts in DECIMALS):
            return f"{value:g}"
        if value == round(value * THIRDS) / THIRDS:
            return f"{round(value * THIRDS)}/{THIRDS}"
    raise _Hard


def _written(value: Any, entries: list[Entry], depth: int) -> str:
    if len(entries) >= MOST_ENTRIES or depth > DEEPEST:
        raise _Hard
    if is_array(value) or isinstance(value, np.generic):
        if math.prod(max(1, length) for length in value.shape) > MOST_ENTRIES:
            raise _Hard
        return _written(value.tolist(), entries, depth + 1)
    if isinstance(value, list | tuple | set | frozenset | dict):
        return _collection(value, entries, depth)
    if isinstance(value, str) and (len(value) > MOST_LETTERS or "`" in value):
        raise _Hard
    if isinstance(value, str | bool | None):
        entries.append(value)
        return repr(value)
    if isinstance(value, numbers.Real):
        if value != value:  # an entry of `np.empty` that is still to be filled
            entries.append("?")
            return "?"
        text = _number(math.inf if isinstance(value, int) and abs(value) >= 1e9 else float(value))
        entries.append(float(value))
        return text
    raise _Hard if isinstance(value, numbers.Number) else _Opaque


def _collection(value: Any, entries: list[Entry], depth: int) -> str:
    if len(value) > MOST_ENTRIES:
        raise _Hard
    if isinstance(value, dict):
        pairs = [f"{_written(key, [], depth + 1)}: {_written(item, entries, depth + 1)}" for key, item in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, set | frozenset):
        members = [_written(item, entries, depth + 1) for item in sorted(value, key=repr)]
        return "{" + ", ".join(members) + "}" if members else "set()"
    items = ", ".join(_written(item, entries, depth + 1) for item in value)
    if isinstance(value, list):
        return f"[{items}]"
    return f"({items},)" if len(value) == 1 else f"({items})"


def summarise(value: Any, *, may_be_unfilled: bool = False) -> ValueSummary:
    """Summarise a value. One that holds nan is hard, unless it is an array that `may_be_unfilled`."""
    shape, is_discrete = None, isinstance(value, numbers.Integral | np.bool_ | set | frozenset)
    if is_array(value):
        shape, is_discrete = tuple(value.shape), "float" not in str(value.dtype)
    entries: list[Entry] = []
    try:
        text = _written(value, entries, 0)
    except _Opaque:
        return ValueSummary()
    except (_Hard, RuntimeError):  # torch raises for a tensor that has no plain list
        return ValueSummary(shape=shape, is_hard=True, is_discrete=is_discrete)
    if "?" in entries:
        return ValueSummary(shape=shape, is_hard=not may_be_unfilled, is_discrete=is_discrete)
    return ValueSummary(text, tuple(entries), shape, False, is_discrete)
