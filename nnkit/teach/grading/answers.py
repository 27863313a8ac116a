"""A mark by hand belongs to the answer that was marked. When that changes it is set aside, until the answer is back."""

from dataclasses import dataclass

from nnkit.runtime.notebooks.cells import Cell
from nnkit.runtime.notebooks.merge import Entry
from nnkit.teach.pages import pictures
from nnkit.teach.records.handins import digest_of


@dataclass(frozen=True)
class HandMark:
    """What a marker entered for one cell."""

    score: float | None = None
    extra: float | None = None
    comment: str | None = None


NO_MARK = HandMark()


@dataclass(frozen=True)
class SetAside:
    cell: str
    answer: str  # its digest
    mark: HandMark


def added_after(entries: list[Entry], i: int) -> list[Cell]:
    """The student's own cells directly under an entry."""
    added = []
    for entry in entries[i + 1 :]:
        if entry.place is not None:
            break
        added.append(entry.cell)
    return added


def _digest(cells: list[Cell], files: dict[str, str]) -> str:
    """Spacing makes no other answer of a text, nor do empty lines of code."""
    parts: list[object] = []
    for cell in cells:
        if cell.code:
            parts.append([line.rstrip() for line in cell.source.splitlines() if line.strip()])
        else:
            parts.append(["".join(cell.source.split()), pictures.contents(cell, files)])
    return digest_of(parts)


def digests(entries: list[Entry], files: dict[str, str]) -> dict[str, str]:
    """For each cell that can be marked or commented on, a digest of the work that the marker has before them."""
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


def carry_over(
    marks: dict[str, HandMark], before: dict[str, str], now: dict[str, str], set_aside: list[SetAside]
) -> tuple[dict[str, HandMark], list[SetAside]]:
    """The marks for the answers as they are `now`, and all that is set aside. `marks` were given to those `before`."""
    waiting = {(each.cell, each.answer): each.mark for each in set_aside}
    kept = {}
    for cell, mark in marks.items():
        if cell not in before or before[cell] == now.get(cell):
            kept[cell] = mark
        else:
            waiting[cell, before[cell]] = mark
    for cell, answer in now.items():
        if cell not in kept and (cell, answer) in waiting:
            kept[cell] = waiting.pop((cell, answer))
    return kept, [SetAside(cell, answer, mark) for (cell, answer), mark in waiting.items()]
