"""Keep a network in a NumPy .npz file. It holds plain arrays and no pickle, so loading one runs no code.

The arrays are `nnkit_version`, `activation`, `sizes`, and `W0`, `b0`, `W1`, `b1`, ... for the layers.
"""

import io
import math
import os
from pathlib import Path
from typing import BinaryIO
from zipfile import ZipFile

import numpy as np

from nnkit import inputs
from nnkit.inputs import Array
from nnkit.mlp import MLP, require_network
from nnkit.storage import atomic

VERSION = 1  # of the file's layout
MOST_BYTES = 10**9  # both on disk and unpacked
MOST_LAYERS = 1000


class _Refused(ValueError):
    """Why a file that may well be sound cannot be loaded."""


def save(net: MLP, path: str | os.PathLike[str]) -> None:
    """Write the network to `path`, such as "iris.npz". A file that is there stays whole until the new one is."""
    require_network(net)
    path = _path(path)
    net = MLP.from_layers(net.layers, net.activation)  # the layers may have been edited
    headers = 1000 * (len(net.layers) + 1)  # more than enough bytes for them
    if len(net.layers) > MOST_LAYERS or net.n_parameters * net.dtype.itemsize + headers > MOST_BYTES:
        raise ValueError(f"net is too large to save: {_limits()}")
    if path.is_dir() or not path.parent.is_dir():
        raise inputs.refusal("path", "a file in a folder that exists", str(path))
    arrays: dict[str, Array] = {}
    for t, (W, b) in enumerate(net.layers):
        arrays[f"W{t}"], arrays[f"b{t}"] = W, b
    with atomic.replacing(path) as part, part.open("xb") as file:
        np.savez(file, nnkit_version=VERSION, activation=net.activation, sizes=net.sizes, **arrays)  # type: ignore[arg-type]


def load(path: str | os.PathLike[str]) -> MLP:
    """The network that `save` wrote to `path`, with exactly the same weights."""
    path = _path(path)
    with path.open("rb") as file:
        try:
            return _read_network(file)
        except _Refused as reason:
            raise ValueError(f"path {str(path)!r} {reason}") from None
        except MemoryError:
            raise
        except Exception as error:  # zipfile and NumPy raise a dozen kinds, depending on which byte is wrong
            raise ValueError(f"path {str(path)!r} is damaged ({error}); save or copy the network again") from error


def _path(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike) or path == "":
        raise inputs.refusal("path", 'the name of a file, such as "iris.npz"', path)
    return Path(path).expanduser()


def _limits() -> str:
    return f"the limits are {MOST_BYTES:,} bytes and {MOST_LAYERS:,} layers"


def _read_network(file: BinaryIO) -> MLP:
    size = os.fstat(file.fileno()).st_size
    if size == 0:
        raise ValueError("it is empty")
    if size > MOST_BYTES:
        raise _Refused(f"is too large: {_limits()}")
    if file.read(2) != b"PK":
        raise _Refused("is not a network that nnkit.save wrote: it is not an .npz file")
    with ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise _Refused(f"is too large when unpacked: {_limits()}")
        if "nnkit_version.npy" not in archive.namelist():
            raise _Refused("is not a network that nnkit.save wrote: it has no array called nnkit_version")
        version = inputs.count("nnkit_version", _read_array(archive, "nnkit_version"))
        if version > VERSION:
            raise _Refused(f"has version {version} of the format, and this nnkit reads up to {VERSION}: update nnkit")
        sizes = _read_array(archive, "sizes")
        if len(sizes) - 1 > MOST_LAYERS:
            raise _Refused(f"is too large: {_limits()}")
        layers = [(_read_array(archive, f"W{t}"), _read_array(archive, f"b{t}")) for t in range(len(sizes) - 1)]
        net = MLP.from_layers(layers, _read_array(archive, "activation").item())
    if net.sizes != sizes.tolist():
        raise ValueError(f"its layers have the sizes {net.sizes}, not {sizes.tolist()}")
    return net


def _read_array(archive: ZipFile, name: str) -> Array:
    """One array, whose checksum zipfile verifies. NumPy would set aside whatever room a header asked for."""
    with archive.open(f"{name}.npy") as member:
        content = member.read(archive.getinfo(f"{name}.npy").file_size)
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.hasobject:
        raise _Refused(f"is not a network that nnkit.save wrote: {name} is a pickle")
    if dtype.itemsize == 0 or math.prod(shape) * dtype.itemsize != len(content) - stream.tell():
        raise ValueError(f"{name} does not have the size that it states")
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)
