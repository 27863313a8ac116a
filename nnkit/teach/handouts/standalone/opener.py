"""Runs in a student's kernel, from the set-up cell of a standalone notebook, before nnkit can be imported."""

import atexit
import importlib.util
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode("latin-1"))


def _install(parcel: dict[str, Any]) -> None:
    """The package becomes real files, because a check reads the source of the reference to explain a mistake."""
    folder = Path(tempfile.mkdtemp(prefix="nnkit-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name, text in parcel["package"].items():
        _write(folder / name, text)
    if parcel["worksheet"]:
        _write(folder / "nnkit/built/carried.ipynb", parcel["worksheet"])
    if importlib.util.find_spec("ipywidgets") is None:
        (folder / "nnkit/play/no_widgets.py").replace(folder / "nnkit/play/__init__.py")
    sys.path.insert(0, str(folder))


def unpack(parcel: dict[str, Any]) -> None:
    """Make nnkit importable, unless this kernel has it already, and put the notebook's files in the current folder."""
    if "NBGRADER_EXECUTION" in os.environ:  # the grader has its own nnkit, and its own files
        return
    if "nnkit" not in sys.modules:
        _install(parcel)
    for name, text in parcel["beside"].items():
        # A student may have edited any other file. A private exercise's check must be this worksheet's own.
        if name.endswith(".check.json") or not Path(name).exists():
            _write(Path(name), text)
    if not parcel["solutions"]:
        importlib.import_module("nnkit").withhold_solutions()
