"""Pack objects together with just the code that they need, for `checks.unpacking` to rebuild on another computer.

This is pickling, but an instructor's functions and classes go as source, which every version of Python can run, and
in which one can see what is handed out. cloudpickle would send bytecode.
"""

import ast
import base64
import inspect
import io
import pickle
import sys
from collections import namedtuple
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from types import CellType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from nnkit.checks import unpacking
from nnkit.checks.unpacking import Packed
from nnkit.checks.watch import is_students
from nnkit.teach.course.private_exercises import source_code

PROTOCOL = 4


class GivenAway(ValueError):
    """What was to be packed uses something secret."""


@dataclass(frozen=True)
class _Source:
    text: str


@dataclass(frozen=True)
class _Installed:
    """A module, and those inside it that importing it may not load."""

    name: str
    submodules: tuple[str, ...]


def _is_installed(module: ModuleType | None) -> bool:
    """Will another computer have it? nnkit's exercises hold references, and a standalone notebook lacks them."""
    if module is None or module.__name__.startswith("nnkit.exercises"):
        return False
    place = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", [])), None)
    return place is None or not is_students(place)


def is_importable(thing: Any) -> bool:
    """Can this function or class be imported there?"""
    found: Any = sys.modules.get(getattr(thing, "__module__", None) or "")
    if not _is_installed(found):
        return False
    for name in thing.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is thing


def code_of(thing: Any) -> CodeType | None:
    """Find the code that does a function's work, under any partial, decorator or object that wraps it."""
    while True:
        inner = thing.func if isinstance(thing, partial) else getattr(thing, "pyfunc", None)
        inner = inner or getattr(thing, "__func__", None) or getattr(thing, "__wrapped__", None)
        if inner is None:
            break
        thing = inner
    if not inspect.isroutine(thing) and not inspect.isclass(thing):
        thing = getattr(type(thing), "forward", None) or inspect.getattr_static(type(thing), "__call__", None)
    return thing.__code__ if inspect.isfunction(thing) else None


class Packer(pickle.Pickler):
    """`secrets` says what each piece of code is that must not be packed. Afterwards `met` has all that was."""

    def __init__(self, secrets: Mapping[CodeType, str] | None = None) -> None:
        self._file = io.BytesIO()
        super().__init__(self._file, PROTOCOL)
        self.secrets = secrets or {}
        self.met: dict[CodeType, str] = {}
        self._code: list[str] = []
        self._namespaces: dict[int, dict[str, Any]] = {}  # functions of one module still share their globals

    def pack(self, objects: object) -> Packed:
        try:
            self.dump(objects)
        except (pickle.PicklingError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError(f"it holds something that cannot be sent to another process ({error})") from None
        return {"code": self._code, "objects": base64.b64encode(self._file.getvalue()).decode()}

    def persistent_id(self, thing: Any) -> int | None:
        if not isinstance(thing, _Source):
            return None
        if thing.text not in self._code:
            self._code.append(thing.text)
        return self._code.index(thing.text)

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, _Installed):
            return unpacking.module, (thing.name, *thing.submodules)
        if isinstance(thing, ModuleType):
            if not _is_installed(thing):
                raise ValueError(f"it passes the whole module {thing.__name__} around. Pass its functions instead")
            return unpacking.module, (thing.__name__,)
        if isinstance(thing, CellType):
            return self._cell(thing)
        if hasattr(type(thing), "cache_info") and not is_importable(thing):
            return partial, (thing.__wrapped__,)
        if inspect.isfunction(thing) and not is_importable(thing):
            return self._function(thing)
        if inspect.isclass(thing) and not _is_installed(inspect.getmodule(thing)):
            return self._class(thing)
        return NotImplemented

    def _meet(self, function: FunctionType) -> None:
        code = function.__code__
        if code in self.secrets:
            raise GivenAway(self.secrets[code])
        self.met[code] = code.co_name

    @staticmethod
    def _cell(cell: CellType) -> Any:
        try:
            contents = cell.cell_contents
        except ValueError:  # it has no value yet
            return unpacking.new_cell, ()
        return unpacking.new_cell, (), (contents,), None, None, unpacking.fill_cell

    def _function(self, function: FunctionType) -> Any:
        self._meet(function)
        node, namespace = source_code.function_node(function), function.__globals__
        source, used = _source_and_globals(node, namespace, function.__code__.co_freevars)
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
        attributes = {name: getattr(function, name) for name in ("__name__", "__defaults__", "__kwdefaults__")}
        shared = self._namespaces.setdefault(id(namespace), {})
        state = used, attributes | vars(function)
        return unpacking.new_function, (source, shared, cells), state, None, None, unpacking.fill_function

    def _class(self, kind: type) -> Any:
        if kind.__bases__ == (tuple,) and hasattr(kind, "_fields") and not inspect.get_annotations(kind):
            return namedtuple, (kind.__name__, kind._fields)
        for method in source_code.methods(kind):
            self._meet(method)
        node, visible = source_code.class_node(kind)
        source, used = _source_and_globals(node, visible, (kind.__name__,))
        return unpacking.new_class, (source, kind.__name__, used)


def _source_and_globals(node: ast.AST, visible: dict[str, Any], own: tuple[str, ...]) -> tuple[_Source, dict[str, Any]]:
    """Return the node's source, and the value of each name that it reads and that is not its `own`."""
    hoister = source_code.Hoister(visible)
    source = ast.unparse(hoister.visit(node))
    visible, attributes = visible | hoister.imported, source_code.attributes_read(node)
    code = compile(source, "", "exec") if isinstance(node, ast.ClassDef) else unpacking.compiled(source, own)
    names = [name for name in source_code.globals_read(code) if name in visible and name not in own]
    return _Source(source), {name: _as_needed(visible[name], attributes) for name in names}


def _as_needed(value: Any, attributes: set[str], depth: int = 3) -> Any:
    """Cut one of the course's own modules down to the `attributes` that the code mentions."""
    if not isinstance(value, ModuleType):
        return value
    if _is_installed(value):
        inside = (f"{value.__name__}.{name}" for name in sorted(attributes))
        return _Installed(value.__name__, tuple(name for name in inside if name in sys.modules))
    names = sorted(attributes & vars(value).keys()) if depth else []
    return SimpleNamespace(**{name: _as_needed(getattr(value, name), attributes, depth - 1) for name in names})
