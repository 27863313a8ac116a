"""Build NumPy calls once, to be made at every step. A call's last argument is the array that it writes to.

Arrays have three axes, and the networks are the middle one. It has length 1 in an array that they all share.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from nnkit.inputs import Array

Call = Callable[[], object]

SMALL = 4096  # with up to this many entries, making a call costs more than its arithmetic
CACHE_LINE = 64  # bytes


def aligned_array(shape: tuple[int, ...], dtype: np.dtype, fill: ArrayLike | None = None) -> Array:
    """Allocate an array at the start of a cache line, so that no vector straddles two lines."""
    size = math.prod(shape) * dtype.itemsize
    buffer = np.empty(size + CACHE_LINE, np.uint8)
    start = -buffer.ctypes.data % CACHE_LINE
    array = buffer[start : start + size].view(dtype).reshape(shape)
    if fill is not None:
        array[...] = fill
    return array


def run(calls: list[Call]) -> None:
    for call in calls:
        call()


def copy(source: Array, out: Array) -> Call:
    """`out[...] = source`, which is the quickest way to convert or broadcast an array."""
    return partial(out.__setitem__, ..., source)


def product(A: Array, B: Array, out: Array) -> Call:
    """Build the call that multiplies each network's matrices."""
    is_outer = len(B) == 1  # a column times a row, for which `matmul` is slow
    if A.shape[1] == 1:
        A, B, out = A[:, 0], B[:, 0], out[:, 0]
        # `dot` starts sooner than `matmul`, but it clears its output first, and copies a matrix that has gaps.
        is_small = out.size <= SMALL and all(M.flags.forc or M.size <= SMALL // 8 for M in (A, B))
        return partial(A.dot, B, out) if is_small or is_outer else partial(np.matmul, A, B, out)
    if is_outer:
        return partial(np.multiply, A, B, out)
    if B.shape[1] == 1:  # one B serves every network, so one product does
        return partial(np.matmul, _all_rows(A), B[:, 0], _all_rows(out))
    return partial(np.matmul, A.swapaxes(0, 1), B.swapaxes(0, 1), out.swapaxes(0, 1))


def _all_rows(A: Array) -> Array:
    """A view of every network's rows as one matrix: (rows, networks, columns) -> (rows × networks, columns)."""
    return A.reshape(-1, A.shape[2])


def combine(operation: np.ufunc, rows: Array, out: Array) -> list[Call]:
    """Build the calls that combine the rows. For two or three, that is quicker one by one than with `reduce`."""
    if len(rows) == 2:
        return [partial(operation, rows[0], rows[1], out=out)]
    if len(rows) == 3:
        return [partial(operation, rows[0], rows[1], out=out), partial(operation, out, rows[2], out=out)]
    return [partial(operation.reduce, rows, 0, None, out)]
