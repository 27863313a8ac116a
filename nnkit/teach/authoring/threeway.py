"""Merge nnkit's newer version of a worksheet into the instructor's, cell by cell."""

import difflib
from collections.abc import Collection
from copy import deepcopy
from dataclasses import dataclass, field

from nnkit.runtime.notebooks.cells import Json, cell_from
from nnkit.teach.authoring.pairing import pairs
from nnkit.teach.authoring.versions import Fate, Versions, facts
from nnkit.teach.course import totals

ALL = "all"


@dataclass(frozen=True)
class Settled:
    """The conflicts in which the instructor wants to `keep` their own cell, or to `take` nnkit's."""

    keep: Collection[str] = ()
    take: Collection[str] = ()

    def takes(self, name: str) -> bool:
        return name in self.take or (ALL in self.take and name not in self.keep)

    def keeps(self, name: str) -> bool:
        return name in self.keep or ALL in self.keep


@dataclass
class Merge:
    """The merged `cells`, and the `base` for the next merge, in which an open conflict is still open.

    `fates` has the names of the cells that met each fate, and `conflicts` shows each open one by its name.
    """

    cells: list[Json] = field(default_factory=list)
    base: list[Json] = field(default_factory=list)
    fates: dict[Fate, list[str]] = field(default_factory=dict)
    conflicts: dict[str, str] = field(default_factory=dict)
    settled: list[str] = field(default_factory=list)


def starts_section(cell: Json) -> bool:
    described = cell_from(cell)
    return not (described.code or described.answer) and bool(totals.HEADING.match(described.source.lstrip()))


def _sections(row: list[Versions], version: str) -> list[list[Versions]]:
    sections: list[list[Versions]] = []
    for each in row:
        if not sections or starts_section(getattr(each, version)):
            sections.append([])
        sections[-1].append(each)
    return sections


def _woven(order: list[Versions], others: list[Versions], *, are_own: bool) -> list[Versions]:
    """Each of the others that `order` lacks is put behind the cell that it followed.

    The instructor's own section does not come between a task and a cell that nnkit has added to it.
    """
    woven, place = list(order), 0
    for each in others:
        if each not in woven:
            while are_own and starts_section(each.own) and place < len(woven) and _is_an_addition(woven[place]):
                place += 1
            woven.insert(place, each)
        place = woven.index(each) + 1
    return woven


def _is_an_addition(each: Versions) -> bool:
    return each.own is None and each.base is None and not starts_section(each.newer)


def _lined_up(base: list[Json], own: list[Json], newer: list[Json]) -> tuple[list[Versions], ...]:
    """The cells of each of the three, as objects that the three lists share."""
    own_row = [Versions(None, cell, None) for cell in own]
    in_own, base_row = pairs(base, own), []
    for place, cell in enumerate(base):
        base_row.append(own_row[in_own[place]] if place in in_own else Versions(None, None, None))
        base_row[-1].base = cell
    known = {there: base_row[here] for here, there in pairs(base, newer).items()}
    added = [each for each in own_row if each.base is None]
    fresh = [place for place in range(len(newer)) if place not in known]
    for here, there in pairs([each.own for each in added], [newer[place] for place in fresh]).items():
        known[fresh[there]] = added[here]
    newer_row = [known.get(place) or Versions(None, None, None) for place in range(len(newer))]
    for each, cell in zip(newer_row, newer):
        each.newer = cell
    return base_row, own_row, newer_row


def _leave_deleted_tasks_deleted(newer_row: list[Versions]) -> None:
    for section in _sections(newer_row, "newer"):
        old = [each for each in section if each.base]
        vital = [each for each in old if cell_from(each.base).answer] or old
        if vital and not any(each.own for each in vital):
            for each in section:
                each.is_unwanted = True


def _held_back(base_row: list[Versions], settled: Settled) -> list[Versions]:
    """A task that nnkit has dropped stays whole if the instructor has edited any of it."""
    held = []
    for section in _sections(base_row, "base"):
        dropped = [each for each in section if each.own and not each.newer]
        if any(each.outcome()[0] is Fate.CONFLICT and not settled.takes(each.name) for each in dropped):
            held += dropped
    return held


def _shown(cell: Json) -> list[str]:
    if cell is None:
        return []
    return [*facts(cell)["source"].split("\n"), f"({cell['cell_type']}, {totals.in_words(cell_from(cell).points)})"]


def _difference(each: Versions, originals: dict[int, Json]) -> str:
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


def merge(base: list[Json], own: list[Json], newer: list[Json], settled: Settled) -> Merge:
    """None of the three is changed. The totals in the text are left out of the merge, and worked out afterwards."""
    given = [*base, *own, *newer]
    base, own, newer = deepcopy(base), deepcopy(own), deepcopy(newer)
    originals = {id(copy): cell for copy, cell in zip([*base, *own, *newer], given)}
    totals.correct(own)
    times = not totals.has_own_times(own)
    for cells in (base, own, newer):
        totals.blank_out(cells, times=times)

    base_row, own_row, newer_row = _lined_up(base, own, newer)
    _leave_deleted_tasks_deleted(newer_row)
    held = _held_back(base_row, settled)
    is_reordered = [each for each in own_row if each.base] != [each for each in base_row if each.own]
    row = _woven(own_row, newer_row, are_own=False) if is_reordered else _woven(newer_row, own_row, are_own=True)

    result, still_open = Merge(), []
    for each in row:
        fate, cell = each.outcome()
        if fate is Fate.REMOVED and each in held:
            fate, cell = Fate.SAME, each.own
        if fate is Fate.CONFLICT and (settled.takes(each.name) or settled.keeps(each.name)):
            result.settled.append(each.name)
            if settled.takes(each.name):
                fate, cell = (Fate.UPDATED if each.newer else Fate.REMOVED), each.newer
            else:
                fate = Fate.SAME
        if fate is Fate.CONFLICT:
            still_open.append(each)
            result.conflicts[each.name] = _difference(each, originals)
        elif fate is not Fate.SAME:
            result.fates.setdefault(fate, []).append(each.name)
        if cell is not None:
            result.cells.append(cell)

    if any(each in held for each in still_open):
        still_open += held
    for each in _woven(newer_row, base_row, are_own=False):
        if cell := (each.base if each in still_open else each.newer):
            result.base.append(originals[id(cell)])
    totals.correct(_with_unique_ids(result.cells), times=times)
    return result
