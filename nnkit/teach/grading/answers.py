"""Digest a student's answers. A mark by hand belongs to the answer with that digest, so these must never change."""

from nnkit.runtime.notebooks.cells import Cell
from nnkit.runtime.notebooks.merge import Entry
from nnkit.teach.pages import pictures
from nnkit.teach.records.digests import digest_of


def added_after(entries: list[Entry], i: int) -> list[Cell]:
    """List the student's own cells directly under an entry."""
    added = []
    for entry in entries[i + 1 :]:
        if entry.place is not None:
            break
        added.append(entry.cell)
    return added


def _digest(cells: list[Cell], files: dict[str, str]) -> str:
    """Digest some cells, ignoring the spacing of a text and the empty lines of code."""
    parts: list[object] = []
    for cell in cells:
        if cell.code:
            parts.append([line.rstrip() for line in cell.source.splitlines() if line.strip()])
        else:
            parts.append(["".join(cell.source.split()), pictures.contents(cell, files)])
    return digest_of(parts)


def digests(entries: list[Entry], files: dict[str, str]) -> dict[str, str]:
    """Digest, for each cell that can be marked or commented on, the work that the marker has before them."""
    found = {}
    tested: list[Cell] = []  # the answers above the test at hand, back to the tests before those
    after_test = False
    for i, entry in enumerate(entries):
        cell, added = entry.cell, added_after(entries, i) if entry.cell.grade_id else []
        if cell.answer:
            work = [cell, *(own for own in added if own.code == cell.code)]
            tested, after_test = work if after_test else tested + work, False
        elif cell.is_check:
            work, after_test = tested, True
        else:  # one of nbgrader's tasks, which is answered in cells of the student's own
            work = added
        if cell.grade_id:
            found[cell.grade_id] = _digest(work, files)
    return found
