"""The model answers, and right answers in other styles, as the worksheets give them."""

import linecache
from functools import cache
from types import CodeType
from typing import Any

import jupytext

from nnkit.runtime.notebooks.cells import read
from nnkit.runtime.notebooks.shipped import notebooks
from tools.sources import CHAPTERS


@cache
def sources() -> dict[str, tuple[str, str]]:
    """For each exercise, the code of its worksheet's locked cells and of its model answer."""
    found: dict[str, tuple[str, str]] = {}
    for path in notebooks("solutions"):
        cells = [cell for cell in read(path) if cell.code and cell.grade_id and not cell.graded]
        given = "\n".join(cell.source for cell in cells if not cell.answer)
        found |= {cell.grade_id: (given, cell.source) for cell in cells if cell.answer}
    return found


@cache
def also_right() -> dict[str, list[str]]:
    """For each exercise, the code of its `also_right` cells, which the build leaves out of the notebooks."""
    found: dict[str, list[str]] = {}
    for path in sorted(CHAPTERS.glob("*/worksheet.py")):
        for cell in jupytext.read(path, fmt="py:percent").cells:
            if "also_right" in cell.metadata:
                found.setdefault(cell.metadata["also_right"], []).append(cell.source)
    return found


def as_a_cell(source: str) -> CodeType:
    """Compile code as a notebook does, so that tracebacks and checks can find its lines."""
    filename = f"<cell {hash(source):x}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    return compile(source, filename, "exec")


def define(name: str, code: str | CodeType | None = None) -> Any:
    """The model answer, or what other code defines in its place, with no other answer in sight."""
    given, answer = sources()[name]
    namespace: dict[str, Any] = {}
    exec(given, namespace)
    exec(code if isinstance(code, CodeType) else as_a_cell(code or answer), namespace)
    return namespace[name]
