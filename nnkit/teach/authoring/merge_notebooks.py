"""Merge nnkit's newer version of a worksheet into the instructor's, cell by cell.

nbdime does not know tasks. It reports a conflict where an instructor has only repriced, moved or deleted one.
"""

import difflib
from collections.abc import Collection
from copy import deepcopy
from dataclasses import dataclass, field

from nnkit.runtime.notebooks.cells import Json, cell_from
from nnkit.teach.authoring.match_cells import pairs
from nnkit.teach.authoring.merge_cells import CellChange, CellVersions, editable_fields
from nnkit.teach.course import totals

ALL = "all"


@dataclass(frozen=True)
class Resolutions:
    """The conflicts in which the instructor wants to `keep` their own cell, or to `take` nnkit's."""

    keep: Collection[str] = ()
    take: Collection[str] = ()

    def takes(self, name: str) -> bool:
        return name in self.take or (ALL in self.take and name not in self.keep)

    def keeps(self, name: str) -> bool:
        return name in self.keep or ALL in self.keep


@dataclass
class NotebookMerge:
    """The merged `cells`, and the `base` for the next merge, in which an open conflict is still open.

    `changes` has the names of the cells with each kind of change, and `conflicts` a diff of each open one by its name.
    """

    cells: list[Json] = field(default_factory=list)
    base: list[Json] = field(default_factory=list)
    changes: dict[CellChange, list[str]] = field(default_factory=dict)
    conflicts: dict[str, str] = field(default_factory=dict)
    resolved: list[str] = field(default_factory=list)


def starts_section(cell: Json) -> bool:
    described = cell_from(cell)
    return not (described.code or described.answer) and bool(totals.HEADING.match(described.source.lstrip()))


def _sections(row: list[CellVersions], version: str) -> list[list[CellVersions]]:
    sections: list[list[CellVersions]] = []
    for each in row:
        if not sections or starts_section(getattr(each, version)):
            sections.append([])
        sections[-1].append(each)
    return sections


def _interleave(order: list[CellVersions], others: list[CellVersions], *, are_own: bool) -> list[CellVersions]:
    """Put each of the `others` that `order` lacks behind the cell that it followed.

    The instructor's own section does not come between a task and a cell that nnkit has added to it.
    """
    merged, place = list(order), 0
    for each in others:
        if each not in merged:
            while are_own and starts_section(each.own) and place < len(merged) and _is_an_addition(merged[place]):
                place += 1
            merged.insert(place, each)
        place = merged.index(each) + 1
    return merged


def _is_an_addition(each: CellVersions) -> bool:
    return each.own is None and each.base is None and not starts_section(each.newer)


def _align(base: list[Json], own: list[Json], newer: list[Json]) -> tuple[list[CellVersions], ...]:
    """Match the cells of the three versions. Returns each version as a list, and the lists share their objects."""
    own_row = [CellVersions(None, cell, None) for cell in own]
    in_own, base_row = pairs(base, own), []
    for place, cell in enumerate(base):
        base_row.append(own_row[in_own[place]] if place in in_own else CellVersions(None, None, None))
        base_row[-1].base = cell
    known = {there: base_row[here] for here, there in pairs(base, newer).items()}
    added = [each for each in own_row if each.base is None]
    fresh = [place for place in range(len(newer)) if place not in known]
    for here, there in pairs([each.own for each in added], [newer[place] for place in fresh]).items():
        known[fresh[there]] = added[here]
    newer_row = [known.get(place) or CellVersions(None, None, None) for place in range(len(newer))]
    for each, cell in zip(newer_row, newer):
        each.newer = cell
    return base_row, own_row, newer_row


def _leave_deleted_tasks_deleted(newer_row: list[CellVersions]) -> None:
    for section in _sections(newer_row, "newer"):
        old = [each for each in section if each.base]
        vital = [each for each in old if cell_from(each.base).answer] or old
        if vital and not any(each.own for each in vital):
            for each in section:
                each.is_in_deleted_task = True


def _edited_dropped_tasks(base_row: list[CellVersions], resolutions: Resolutions) -> list[CellVersions]:
    """List the cells of the tasks that nnkit has dropped and the instructor has edited. They stay whole."""
    kept = []
    for section in _sections(base_row, "base"):
        dropped = [each for each in section if each.own and not each.newer]
        if any(each.merge()[0] is CellChange.CONFLICT and not resolutions.takes(each.name) for each in dropped):
            kept += dropped
    return kept


def _shown(cell: Json) -> list[str]:
    if cell is None:
        return []
    return [
        *editable_fields(cell)["source"].split("\n"),
        f"({cell['cell_type']}, {totals.in_words(cell_from(cell).points)})",
    ]


def _difference(each: CellVersions, originals: dict[int, Json]) -> str:
    own, newer = (_shown(originals.get(id(cell))) for cell in (each.own, each.newer))
    lines = list(difflib.unified_diff(own, newer, lineterm="", n=1))[2:]
    return "\n".join(line for line in lines if not line.startswith("@@"))


def _with_unique_ids(cells: list[Json]) -> list[Json]:
    taken: set[str] = set()
    for cell in cells:
        while cell.get("id") in taken:
            cell["id"] = f"{cell['id'][:50]}-{len(taken)}"
        if "id" in cell:
            taken.add(cell["id"])
    return cells


def merge(base: list[Json], own: list[Json], newer: list[Json], resolutions: Resolutions) -> NotebookMerge:
    """Merge three versions, changing none. The totals in the text are left out, and worked out afterwards."""
    given = [*base, *own, *newer]
    base, own, newer = deepcopy(base), deepcopy(own), deepcopy(newer)
    originals = {id(copy): cell for copy, cell in zip([*base, *own, *newer], given)}
    totals.correct(own)
    times = not totals.has_own_times(own)
    for cells in (base, own, newer):
        totals.blank_out(cells, times=times)

    base_row, own_row, newer_row = _align(base, own, newer)
    _leave_deleted_tasks_deleted(newer_row)
    kept = _edited_dropped_tasks(base_row, resolutions)
    is_reordered = [each for each in own_row if each.base] != [each for each in base_row if each.own]
    row = (
        _interleave(own_row, newer_row, are_own=False)
        if is_reordered
        else _interleave(newer_row, own_row, are_own=True)
    )

    result, still_open = NotebookMerge(), []
    for each in row:
        change, cell = each.merge()
        if change is CellChange.REMOVED and each in kept:
            change, cell = CellChange.SAME, each.own
        if change is CellChange.CONFLICT and (resolutions.takes(each.name) or resolutions.keeps(each.name)):
            result.resolved.append(each.name)
            if resolutions.takes(each.name):
                change, cell = (CellChange.UPDATED if each.newer else CellChange.REMOVED), each.newer
            else:
                change = CellChange.SAME
        if change is CellChange.CONFLICT:
            still_open.append(each)
            result.conflicts[each.name] = _difference(each, originals)
        elif change is not CellChange.SAME:
            result.changes.setdefault(change, []).append(each.name)
        if cell is not None:
            result.cells.append(cell)

    if any(each in kept for each in still_open):
        still_open += kept
    for each in _interleave(newer_row, base_row, are_own=False):
        if cell := (each.base if each in still_open else each.newer):
            result.base.append(originals[id(cell)])
    totals.correct(_with_unique_ids(result.cells), times=times)
    return result
