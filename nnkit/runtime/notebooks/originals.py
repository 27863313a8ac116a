"""The worksheet that a student's notebook began as."""

import json
from functools import cache
from pathlib import Path

from nnkit.runtime.notebooks.carried import carrying, parcel_in
from nnkit.runtime.notebooks.cells import HANDOUT, Cell, Json, cell_from
from nnkit.runtime.notebooks.merge import answer_names, likeness
from nnkit.runtime.notebooks.releases import editions
from nnkit.runtime.notebooks.salvage import salvage_handout
from nnkit.runtime.notebooks.shipped import notebooks

Notebook = dict[str, Json]
OWN_TITLE = "own-assignment-"  # how the id of the first cell starts, in an assignment that an instructor has made


def cells_of(notebook: Notebook) -> list[Cell]:
    return [cell_from(cell) for cell in notebook["cells"]]


def _from_parcel(content: bytes) -> str:
    """Recover the blank worksheet from a standalone one's set-up cell, for when its metadata is lost."""
    parcel = parcel_in(content)
    return json.dumps(carrying(json.loads(parcel.worksheet), parcel)) if parcel else ""


def handed_out(path: Path) -> Notebook | None:
    """The copy that a notebook from `nnkit course handout` carries."""
    try:
        content = path.read_bytes()
        text = salvage_handout(content) or _from_parcel(content)
        notebook = json.loads(text)
        cells_of(notebook)  # raises if the copy is damaged
        notebook["metadata"][HANDOUT] = text
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return notebook


@cache
def _shipped() -> dict[str, Notebook]:
    return {path.name: json.loads(path.read_bytes()) for path in notebooks("exercises")}


def original(path: Path, cells: list[Cell]) -> Notebook | None:
    """The worksheet that the notebook with these cells began as: the copy that it carries, or else one of nnkit's."""
    carried = handed_out(path)
    if carried:
        return carried
    if any(cell.id.startswith(OWN_TITLE) for cell in cells):
        return None
    scores = {}
    for file_name, notebook in _shipped().items():
        scores[file_name] = likeness(cells, answer_names(cells_of(notebook)))
    best = max(scores, key=lambda file_name: scores[file_name])
    if not scores[best]:
        return None if any(cell.graded for cell in cells) else _shipped().get(path.name)
    ours = cells_of(_shipped()[best])
    if best != path.name and _is_lecture(cells, ours):
        return None
    return None if _is_variant(cells, ours) else _shipped()[best]


def _is_lecture(cells: list[Cell], worksheet: list[Cell]) -> bool:
    """Is it a lecture? A worksheet that has lost its metadata still defines half of the answers' functions."""
    names = {cell.grade_id for cell in worksheet if cell.answer}
    return not any(cell.grade_id for cell in cells) and 2 * likeness(cells, names) < len(names)


def _is_variant(cells: list[Cell], worksheet: list[Cell]) -> bool:
    """Has an instructor changed the points, or added a graded cell, beyond what any release did?"""
    known = {pair for edition in editions(worksheet) for pair in edition.points.items()}
    return any(cell.graded and (cell.grade_id, cell.points) not in known for cell in cells)
