"""Match the cells of two versions of a notebook."""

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


MATCH_KEYS: list[Callable[[Json], str]] = [_grade_id, _text, _id]  # a text's id shifts with its place


def _similarity(first: Json, second: Json) -> float:
    if first["cell_type"] != second["cell_type"] or _grade_id(first) or _grade_id(second):
        return 0
    words = SequenceMatcher(None, first["source"].split(), second["source"].split())
    return words.ratio() if words.real_quick_ratio() >= ALIKE else 0


def pairs(old: list[Json], new: list[Json]) -> dict[int, int]:
    """Map the place of each old cell that is still there to its place among the new.

    Ids alone would not do, since a cell that was cut and pasted has a new one.
    """
    found: dict[int, int] = {}
    free = dict(enumerate(new))
    for key_of in MATCH_KEYS:
        by_key = {key_of(cell): place for place, cell in reversed(free.items()) if key_of(cell)}
        for place, cell in enumerate(old):
            if place not in found and key_of(cell) in by_key:
                found[place] = by_key.pop(key_of(cell))
                del free[found[place]]
    for place, cell in enumerate(old):
        if place not in found and free:
            similarity, nearest = max((_similarity(cell, other), i) for i, other in free.items())
            if similarity >= ALIKE:
                found[place] = nearest
                del free[nearest]
    return found
