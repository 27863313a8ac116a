"""Run the Python files in a course's private/ folder. They may import one another, and nothing else sees them."""

import builtins
import importlib.util
import linecache
import sys
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any

_numbers = count()


class FolderImporter:
    """Its files become the modules of a package with a name of its own, so each reading starts afresh."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.package = f"_private_{next(_numbers)}"

    def module(self, name: str) -> ModuleType:
        """Import the module with this dotted name. The empty name is the folder itself."""
        full_name = f"{self.package}.{name}".rstrip(".")
        if full_name in sys.modules:
            return sys.modules[full_name]
        parent_name, _, last = name.rpartition(".")
        parent = self.module(parent_name) if name else None
        if self._place(name) is None:
            raise ModuleNotFoundError(f"No module named {name!r} in {self.path}")
        module = self.run(self._place(name) or self.path, full_name)
        if parent:
            setattr(parent, last, module)
        return module

    def run(self, place: Path, full_name: str) -> ModuleType:
        """Make a module of a file or a folder."""
        module = sys.modules[full_name] = ModuleType(full_name)
        file = place / "__init__.py" if place.is_dir() else place
        vars(module).update(
            __file__=str(file),
            __loader__=self,
            __package__=full_name if place.is_dir() else full_name.rpartition(".")[0],
            __builtins__=vars(builtins) | {"__import__": self._import},
        )
        if file.is_file():
            source = importlib.util.decode_source(file.read_bytes())
            linecache.cache[str(file)] = (len(source), None, source.splitlines(keepends=True), str(file))
            try:
                exec(compile(source, str(file), "exec"), vars(module))
            except BaseException:
                del sys.modules[full_name]
                raise
        return module

    def _place(self, name: str) -> Path | None:
        place = self.path.joinpath(*name.split("."))
        if name and place.with_name(f"{place.name}.py").is_file():
            return place.with_name(f"{place.name}.py")
        return place if place.is_dir() and (not name or any(place.rglob("*.py"))) else None

    def has(self, name: str, importer: dict[str, Any]) -> bool:
        """Does this import mean one of the folder's files? A file may be named after a library that it uses."""
        first = name.partition(".")[0]
        is_itself = importer.get("__name__") == f"{self.package}.{first}" and name == first
        if is_itself or first in sys.stdlib_module_names or first in ("nnkit", "numpy", "torch"):
            return False
        return first == self.path.name or self._place(first) is not None

    def _import(self, name: str, importer: Any = None, local: Any = None, wanted: Any = (), level: int = 0) -> Any:
        importer = importer or {}
        if level:
            inside = importlib.util.resolve_name("." * level + name, importer["__package__"]).partition(".")[2]
        elif not self.has(name, importer):
            return builtins.__import__(name, importer, local, wanted)
        else:
            inside = name.partition(".")[2] if name.partition(".")[0] == self.path.name else name
        module = self.module(inside)
        if not wanted:
            return self.module(name.partition(".")[0] if inside == name else "")
        for each in wanted:
            if not hasattr(module, each) and self._place(submodule := f"{inside}.{each}".lstrip(".")):
                self.module(submodule)
        return module
