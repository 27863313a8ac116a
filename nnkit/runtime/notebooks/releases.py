"""Recognise the cells of nnkit's worksheets, whichever release a student got them from.

A cell that was built after the first release carries its own fingerprints. Those of the first release are in past/,
where `python -m tools.past` put them.
"""

import json
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from nnkit.runtime.notebooks.cells import Cell, read
from nnkit.runtime.notebooks.fingerprints import fingerprints
from nnkit.runtime.notebooks.shipped import notebooks

PAST = Path(__file__).with_name("past")


@dataclass(frozen=True)
class Edition:
    """One release of one worksheet: the names of its answers, and each cell's fingerprints and points by its id."""

    answers: list[str]
    lines: dict[str, str]
    points: dict[str, float]

    @staticmethod
    def of(cells: list[Cell]) -> "Edition":
        """The record of a blank worksheet."""
        return Edition(
            answers=[cell.grade_id for cell in cells if cell.answer],
            lines={cell.id: " ".join(fingerprints(cell.source)) for cell in cells},
            points={cell.id: cell.points for cell in cells if cell.graded},
        )


@cache
def _all_editions() -> list[Edition]:
    found = [Edition.of(read(path)) for path in notebooks("exercises")]
    for path in sorted(PAST.glob("*.json")):
        found += [Edition(**fields) for fields in json.loads(path.read_bytes())]
    return found


def editions(course: list[Cell]) -> list[Edition]:
    """The releases of the worksheet that the course's is, or was made from."""
    answers = {cell.grade_id for cell in course if cell.answer}
    return [edition for edition in _all_editions() if answers.intersection(edition.answers)]


def with_given_lines(course: list[Cell], submitted: list[Cell]) -> list[Cell]:
    """The student's cells, with `given` filled in for those that came with some release of the worksheet."""
    if any(cell.given and not cell.grade_id for cell in submitted):  # only a stamp tells this of an ordinary cell
        return submitted
    given = [Counter(cell.given) for cell in submitted]
    for edition in editions(course):
        for i, lines in _origins(edition, submitted).items():
            given[i] |= lines
    return [replace(cell, given=tuple(lines.elements())) for cell, lines in zip(submitted, given)]


def _origins(edition: Edition, submitted: list[Cell]) -> dict[int, Counter[str]]:
    """The lines that each cell had in this edition. A cell that has lost its id is known by most of its lines."""
    originals = {name: Counter(lines.split()) for name, lines in edition.lines.items()}
    names = [cell.grade_id or cell.id for cell in submitted]
    found = {i: originals[name] for i, name in enumerate(names) if name in originals}
    unclaimed = [lines for name, lines in originals.items() if name not in names]
    for i, cell in enumerate(submitted):
        if unclaimed and i not in found:
            lines = Counter(fingerprints(cell.source))
            closest = max(unclaimed, key=lambda original: (original & lines).total() / original.total())
            if holds_most_of(lines, closest):
                found[i] = closest
                unclaimed.remove(closest)
    return found


def holds_most_of(lines: Counter[str], original: Counter[str]) -> bool:
    """Are more than half of the original's lines there?"""
    return 2 * (lines & original).total() > original.total()
