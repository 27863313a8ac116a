"""Say which cells of two versions of a notebook are the same cell."""

from collections.abc import Callable
from difflib import SequenceMatcher

from nnkit.runtime.notebooks.cells import Json, cell_from

ALIKE = 0.6  # the share of their words that two cells must have in common, if nothing else ties them


def _grade_id(cell: Json) -> str:
    return cell_from(cell).grade_id


def _text(cell: Json) -> str:
    return cell["source"].strip()


def _id(cell: Json) -> str:
    return cell.get("id", "")


SIGNS: list[Callable[[Json], str]] = [_grade_id, _text, _id]  # a text's id follows its place, so its words come first


def _likeness(first: Json, second: Json) -> float:
    if first["cell_type"] != second["cell_type"] or _grade_id(first) or _grade_id(second):
        return 0
    words = SequenceMatcher(None, first["source"].split(), second["source"].split())
    return words.ratio() if words.real_quick_ratio() >= ALIKE else 0


def pairs(old: list[Json], new: list[Json]) -> dict[int, int]:
    """For each old cell that is still there, its place among the new. A cell that was cut and pasted has a new id."""
    found: dict[int, int] = {}
    free = dict(enumerate(new))
    for sign in SIGNS:
        by_sign = {sign(cell): place for place, cell in reversed(free.items()) if sign(cell)}
        for place, cell in enumerate(old):
            if place not in found and sign(cell) in by_sign:
                found[place] = by_sign.pop(sign(cell))
                del free[found[place]]
    for place, cell in enumerate(old):
        if place not in found and free:
            likeness, nearest = max((_likeness(cell, other), i) for i, other in free.items())
            if likeness >= ALIKE:
                found[place] = nearest
                del free[nearest]
    return found
