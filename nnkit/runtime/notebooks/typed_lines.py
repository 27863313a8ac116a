"""Tell what a student typed into a cell from what the cell came with."""

from collections import Counter

from nnkit.runtime.notebooks.cells import Cell
from nnkit.runtime.notebooks.fingerprints import fingerprint, fingerprints
from nnkit.runtime.notebooks.statements import statements


def _typed_lines(cell: Cell, model: Cell | None) -> set[int]:
    """The numbers of the lines that are neither in the course's version, `model`, nor in the student's release."""
    if model and cell.source == model.source:
        return set()
    given = Counter(cell.given) | Counter(fingerprints(model.source if model else ""))
    typed = set()
    for number, line in enumerate(cell.source.split("\n")):
        if given[fingerprint(line)]:
            given[fingerprint(line)] -= 1
        elif line.strip():
            typed.add(number)
    return typed


def typed_part(cell: Cell, model: Cell | None) -> Cell | None:
    """A cell with only what was typed, or None if nothing was. Code is cut between statements, so that it runs."""
    kept = _typed_lines(cell, model)
    if not kept:
        return None
    if cell.code:
        for statement in statements(cell.source) or []:
            if kept.intersection(statement.lines):
                kept.update(statement.lines)
    lines = cell.source.split("\n")
    chosen = [lines[i] for i in range(min(kept), max(kept) + 1) if i in kept or not lines[i].strip()]
    return Cell("\n".join(chosen), cell.code, attachments=cell.attachments, raw=cell.raw)


def is_blank(cell: Cell, model: Cell) -> bool:
    """Is an answer's cell empty, or still the stub of this release or another?"""
    if cell.attachments:
        return False
    if cell.source.strip() in ("", model.source.strip()):
        return True
    may_be_a_stub = not model.code or "raise NotImplementedError" in cell.source  # taking a line out can be an answer
    return may_be_a_stub and not _typed_lines(cell, model)
