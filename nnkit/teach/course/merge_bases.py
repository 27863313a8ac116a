"""Read and write nnkit-originals.json: each worksheet as nnkit gave it, by which edits are told from updates."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.shipped import BUILT, find_notebooks
from nnkit.storage import atomic
from nnkit.teach import files
from nnkit.teach.course import notebook_json

FILE = "nnkit-originals.json"
VERSION = 1


@dataclass(frozen=True)
class MergeBase:
    """The cells that a notebook began with, and what they were made from.

    That is a `chapter`, or else the `wanted` pieces, each a pair of an origin and an id. `own` has the cells of those
    origins that are not nnkit's, as they were at the time.
    """

    cells: list[Json]
    chapter: str = ""
    wanted: list[list[str]] = field(default_factory=list)
    own: dict[str, list[Json]] = field(default_factory=dict)


@dataclass
class MergeBases:
    """`notebooks` are known by "ASSIGNMENT/FILE". A chapter that was `offered` and is not there has been deleted."""

    notebooks: dict[str, MergeBase] = field(default_factory=dict)
    offered: list[str] = field(default_factory=list)


def shipped(solutions: Path = BUILT / "solutions") -> MergeBases:
    """Return the merge bases of a course that has just been made from these worksheets."""
    found = {}
    for path in find_notebooks(solutions):
        found[f"{path.parent.name}/{path.name}"] = MergeBase(notebook_json.read(path)["cells"], path.parent.name)
    return MergeBases(found, [base.chapter for base in found.values()])


def from_json(fields: Json) -> MergeBases:
    found = {name: MergeBase(**base) for name, base in fields["notebooks"].items()}
    for base in found.values():
        notebook_json.normalised({"cells": base.cells})
    return MergeBases(found, list(fields["offered"]))


def as_json(record: MergeBases) -> str:
    return json.dumps({"version": VERSION, **vars(record)}, default=vars, indent=1, sort_keys=True) + "\n"


def read(root: Path) -> MergeBases:
    """Read a course's merge bases. One of the first release has none, and nor has one that nnkit did not make."""
    fields = files.read_json(root / FILE)
    try:
        if fields is not None and fields["version"] > VERSION:
            raise UserError(f"{root / FILE} was written by a newer nnkit. Install that one.")
        return MergeBases() if fields is None else from_json(fields)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"{root / FILE} is damaged ({error!r}). Put it back from a backup of the course.") from None


def write(root: Path, record: MergeBases) -> None:
    atomic.write(root / FILE, as_json(record))
