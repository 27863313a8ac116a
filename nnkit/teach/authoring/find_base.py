"""Find the base of each of a course's notebooks: what it began as, even if it was renamed or has no record."""

import gzip
import json
from functools import cache
from pathlib import Path

from nnkit.runtime.notebooks.cells import Json, cell_from
from nnkit.teach.authoring.merge_cells import editable_fields
from nnkit.teach.course import merge_bases
from nnkit.teach.course.merge_bases import MergeBase, MergeBases

PAST = Path(__file__).with_name("past")  # what a release that wrote no record would have written


@cache
def releases() -> list[MergeBases]:
    """Load the worksheets of each release of nnkit, from the oldest to this one."""
    past = [json.loads(gzip.decompress(path.read_bytes())) for path in sorted(PAST.glob("*.json.gz"))]
    return [*map(merge_bases.from_json, past), merge_bases.shipped()]


def _answers(cells: list[Json]) -> set[str]:
    return {cell.grade_id for cell in map(cell_from, cells) if cell.answer}


def _is_derived_from(key: str, cells: list[Json], base_key: str, base: MergeBase) -> bool:
    """Did a notebook begin as this base? One that only borrows some exercises lacks its name and its title."""
    ours, theirs = _answers(cells), _answers(base.cells)
    has_its_title = any(cell.get("id") == base.cells[0]["id"] for cell in cells)
    has_its_name = Path(key).name == Path(base_key).name
    is_nearly_it = 4 * len(ours & theirs) > 3 * len(ours | theirs)
    return bool(ours & theirs) and (has_its_title or has_its_name or is_nearly_it)


def _overlap(cells: list[Json], base: MergeBase) -> int:
    """Count the lines that the two share, with a small penalty for those that only the base has."""
    ours, theirs = (
        {line for cell in each for line in editable_fields(cell)["source"].split("\n")} for each in (cells, base.cells)
    )
    return len(ours & theirs) - len(theirs - ours) // 4


def base_of(key: str, cells: list[Json], record: MergeBases) -> MergeBase | None:
    """Find a notebook's base, or None if it is the instructor's own. `key` is "ASSIGNMENT/FILE"."""
    recorded = record.notebooks.get(key)
    if recorded and _answers(cells) & _answers(recorded.cells):
        past = [base for release in releases()[:-1] for base in release.notebooks.values()]
        candidates = [recorded, *(base for base in past if base.chapter == recorded.chapter)]  # a backup may be back
    else:
        known = [each for source in (record, *releases()) for each in source.notebooks.items()]
        candidates = [base for base_key, base in known if _is_derived_from(key, cells, base_key, base)]
    return max(candidates, key=lambda base: _overlap(cells, base), default=None)


def offered(record: MergeBases, found: list[MergeBase]) -> list[str]:
    """List the chapters that the course has been given, whether or not it still has them.

    Without a record, they are those of the earliest release that it has a worksheet from. A course with no worksheet of
    nnkit's has turned them all down.
    """
    if record.offered:
        return list(record.offered)
    for release in releases():
        if any(base in found for base in release.notebooks.values()):
            return list(release.offered)
    return list(releases()[-1].offered)
