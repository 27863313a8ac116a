"""Read a worksheet's cells."""

import hashlib
import json
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from nnkit.runtime.notebooks.carried import without_package
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.fingerprints import STAMP, fingerprints

Json = Any  # what `json.loads` gave, before anything is known about it

MOST_BYTES = 100 * 2**20
MOST_CELLS = 2000
MOST_SOURCE = 2 * 10**6  # characters, in all the cells together, not counting pasted pictures
PASTED_PICTURE = re.compile(r"data:image/[\w.+-]{1,20};base64,[A-Za-z0-9+/=]*")  # as Colab writes one into a text

HANDOUT = "nnkit_handout"  # in a notebook's metadata: the notebook as an instructor handed it out
DEFINITION = re.compile(r"^(?:def +(\w+)|class +(\w+)|(\w+) *= *lambda\b)", re.MULTILINE)


class Damaged(UserError):
    """The file cannot be read as a notebook, though some of its cells may be there."""


@dataclass(frozen=True)
class Cell:
    """A cell, with what its nbgrader metadata says of it.

    - `code`: it is a code cell, and not text.
    - `grade_id`: nbgrader's name for it. Ordinary cells have none.
    - `graded`: it carries `points`, as a check or a written answer does.
    - `answer`: the student is asked to fill it in.
    - `id`: Jupyter's name for it.
    - `outputs` and `attachments` (pictures pasted into text, by name) are as they were saved, and unchecked.
    - `raw`: it is text that Jupyter does not format.
    - `given`: the fingerprints of the lines that it was handed out with, as far as its notebook tells.
    """

    source: str
    code: bool = True
    grade_id: str = ""
    graded: bool = False
    answer: bool = False
    points: float = 0
    id: str = ""
    outputs: Json = field(default=None, compare=False)
    attachments: Json = field(default=None, compare=False)
    raw: bool = field(default=False, compare=False)
    given: tuple[str, ...] = field(default=(), compare=False, repr=False)

    @property
    def editable(self) -> bool:
        """Is it an answer, or code that nbgrader does not lock?"""
        return self.answer or (self.code and not self.grade_id)

    @property
    def without_pictures(self) -> str:
        """Its source, less the pictures that are pasted into a text as `data:` addresses."""
        return self.source if self.code else PASTED_PICTURE.sub("", self.source)

    @cached_property
    def defines(self) -> frozenset[str]:
        """The functions and classes that it defines at the top level."""
        if not self.code:
            return frozenset()
        return frozenset("".join(groups) for groups in DEFINITION.findall(self.source))

    @property
    def is_check(self) -> bool:
        """Does running it decide marks?"""
        return self.graded and not self.answer


def read(path: Path) -> list[Cell]:
    """The cells of a notebook file, in order."""
    if path.stat().st_size > MOST_BYTES:
        raise UserError(f"{path} is over {MOST_BYTES // 2**20} MB. Clear its outputs in JupyterLab and save it again.")
    content = path.read_bytes()
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        cause = _why_unreadable(content, error)
        raise Damaged(
            f"{path} is not a readable notebook: {cause}. `nnkit restore` keeps what is left of it."
        ) from None
    try:
        cells = [cell_from(cell) for cell in notebook["cells"][: MOST_CELLS + 1]]
    except (KeyError, TypeError, ValueError, AttributeError):
        raise Damaged(f"{path} is JSON, but does not hold a notebook's list of cells.") from None
    if len(cells) > MOST_CELLS or sum(len(cell.without_pictures) for cell in cells) > MOST_SOURCE:
        raise UserError(f"{path} has more than {MOST_CELLS:,} cells, or {MOST_SOURCE:,} characters in them.")
    handed_out = {cell.id: cell for cell in _handed_out(notebook) if cell.id}
    for i, cell in enumerate(cells):
        if cell.id in handed_out:
            cells[i] = replace(cell, given=fingerprints(handed_out[cell.id].source))
    return cells


def _handed_out(notebook: Json) -> list[Cell]:
    try:
        return [cell_from(cell) for cell in json.loads(notebook["metadata"][HANDOUT])["cells"][:MOST_CELLS]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def _why_unreadable(content: bytes, error: Exception) -> str:
    if b"<<<<<<<" in content:
        return "it has merge conflict markers"
    if not content.strip():
        return "it is empty"
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    return f"it is cut short or is not JSON ({error})"


def _object(value: Json) -> dict[str, Json]:
    return value if isinstance(value, dict) else {}


def cell_from(fields: Json) -> Cell:
    """A cell from its JSON. Metadata that makes no sense counts as none, and a carried nnkit is left out."""
    metadata = _object(fields.get("metadata"))
    marks = _object(metadata.get("nbgrader"))
    has_points = isinstance(marks.get("points"), int | float) and (marks.get("grade") or marks.get("task"))
    source = without_package("".join(fields.get("source") or ""))
    cell = Cell(
        source=source.encode(errors="replace").decode(),  # half of a surrogate pair could not be written out again
        code=fields["cell_type"] == "code",
        grade_id=str(marks.get("grade_id", "")),
        graded=bool(marks.get("grade")),
        answer=bool(marks.get("solution")),
        points=marks["points"] if has_points else 0,
        id=str(fields.get("id", "")),
        outputs=fields.get("outputs"),
        attachments=_object(fields.get("attachments")) or None,
        raw=fields["cell_type"] == "raw",
        given=tuple(str(metadata.get(STAMP) or "").split()),
    )
    if _has_its_checksum(cell, marks):
        return replace(cell, given=fingerprints(cell.source))
    return cell


def notebook_text(cells: list[Cell], kernel: str) -> str:
    """Write cells as a notebook's file, with their nbgrader metadata and without outputs."""
    written = []
    for number, cell in enumerate(cells):
        kind = "code" if cell.code else "raw" if cell.raw else "markdown"
        fields: Json = {"cell_type": kind, "id": cell.id or f"cell-{number}", "metadata": {}}
        fields["source"] = cell.source.splitlines(keepends=True)
        if cell.code:
            fields |= {"execution_count": None, "outputs": []}
        if cell.grade_id:
            marks = {"grade_id": cell.grade_id, "grade": cell.graded, "solution": cell.answer, "schema_version": 3}
            marks |= {"locked": not cell.answer, "task": bool(cell.points) and not cell.graded}
            fields["metadata"]["nbgrader"] = marks | ({"points": cell.points} if cell.graded or cell.points else {})
        written.append(fields)
    kernelspec = {"name": kernel or "python3", "display_name": kernel or "Python 3", "language": "python"}
    return json.dumps({"cells": written, "metadata": {"kernelspec": kernelspec}, "nbformat": 4, "nbformat_minor": 5})


def _has_its_checksum(cell: Cell, marks: dict[str, Json]) -> bool:
    """Is the cell just as nbgrader released it? This repeats `nbgrader.utils.compute_checksum`."""
    if "checksum" not in marks or abs(cell.points) > 1e300:
        return False
    locked = not cell.answer and (cell.graded or bool(marks.get("locked")))
    kind = "code" if cell.code else "markdown"
    text = f"{cell.source}{kind}{cell.graded}{cell.answer}{locked}{cell.grade_id}"
    if cell.graded:
        text += str(float(cell.points))
    return hashlib.md5(text.encode(errors="replace"), usedforsecurity=False).hexdigest() == marks["checksum"]
