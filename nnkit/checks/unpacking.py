"""Rebuild what `course.packing` has packed: a private exercise's cases, and the functions that go with them.

This runs the code that they hold. Hand-outs name the functions of this module, so keep their names and arguments.
"""

import ast
import base64
import builtins
import importlib
import io
import pickle
from collections.abc import Collection
from pathlib import Path
from types import CellType, CodeType, FunctionType
from typing import Any, TypedDict

FILENAME = str(Path(__file__).with_name("<your instructor's code>"))  # among ours, so it is never taken for a student's


class Packed(TypedDict):
    """`objects` is a pickle in base64. It has no bytecode, and names each piece of source by its place in `code`."""

    code: list[str]
    objects: str


class _Unpickler(pickle.Unpickler):
    def __init__(self, packed: Packed) -> None:
        super().__init__(io.BytesIO(base64.b64decode(packed["objects"])))
        self.code = packed["code"]

    def persistent_load(self, place: int) -> str:
        return self.code[place]


def unpack(packed: Packed) -> Any:
    """A new copy of what was packed."""
    return _Unpickler(packed).load()


def _inner(code: CodeType) -> CodeType:
    return next(constant for constant in code.co_consts if isinstance(constant, CodeType))


def compiled(source: str, outer_names: Collection[str]) -> CodeType:
    """The code of a `def` or a `lambda`, which finds these names in a function around it, and others in its module."""
    (statement,) = ast.parse(source).body
    name = getattr(statement, "name", None)
    opening = f"global {name}" if name and name not in outer_names else "pass"
    around: Any = ast.parse(f"def around({', '.join(outer_names)}): {opening}")
    around.body[0].body.append(statement)
    return _inner(_inner(compile(around, FILENAME, "exec")))


def new_function(source: str, namespace: dict[str, Any], cells: dict[str, CellType]) -> FunctionType:
    """Make a function from its code. `cells` has the variables of the functions around it."""
    code = compiled(source, cells)
    namespace.setdefault("__builtins__", builtins)
    return FunctionType(code, namespace, None, None, tuple(cells[name] for name in code.co_freevars))


def fill_function(function: FunctionType, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
    """Set the parts of a function that may refer to the function itself."""
    used, attributes = state
    function.__globals__.update(used)
    for name, value in attributes.items():
        setattr(function, name, value)


def new_cell() -> CellType:
    return CellType()


def fill_cell(cell: CellType, contents: tuple[Any]) -> None:
    (cell.cell_contents,) = contents


def new_class(source: str, name: str, used: dict[str, Any]) -> type:
    """The class that a `class` statement makes."""
    namespace: dict[str, Any] = used | {"__name__": __name__}
    exec(compile(source, FILENAME, "exec"), namespace)
    return namespace[name]


def module(name: str, *submodules: str) -> Any:
    """An installed module."""
    for submodule in submodules:
        importlib.import_module(submodule)
    return importlib.import_module(name)
