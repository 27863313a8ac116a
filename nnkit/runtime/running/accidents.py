"""Find what, apart from the answer itself, may have made its tests fail. Without such a cause nothing runs twice."""

from nnkit.runtime.notes import Note, NoteCode, quoted
from nnkit.runtime.running.errors import StopCause
from nnkit.runtime.running.notebook_run import NotebookRun
from nnkit.runtime.running.outline import CellStatement, Outline, Role
from nnkit.runtime.running.schedule import AnswerGroup, SecondTry

ONLY_SHOW = {"nnkit", "plots", "plt", "time"}  # calling on these changes no result
OUT_OF_ROOM = {StopCause.DIED, StopCause.DISK, StopCause.MEMORY}


def accident(alone: SecondTry, group: AnswerGroup, first: NotebookRun) -> Note | None:
    """Find why running the group alone may end otherwise than the `first` run, in the notebook's order, did."""
    left_out = []
    for i, pieces in alone.outline.pieces.items():
        if i in first.marks and i < max(group.tests):
            left_out += [piece for piece in pieces if piece.is_students and piece not in alone.before]
    return (
        _cut_short(alone, first)
        or _out_of_place(alone, first)
        or _overwritten_name(alone, left_out)
        or _resources_used_up(group, first, left_out)
    )


def _in_order(pieces: set[CellStatement]) -> list[CellStatement]:
    return sorted(pieces, key=lambda piece: (piece.cell, piece.number))


def _cut_short(alone: SecondTry, first: NotebookRun) -> Note | None:
    """Find a needed statement that was lost to another in its cell, which failed first or ended the process."""
    last_needed = {piece.cell: piece for piece in _in_order(alone.needed) if piece.is_students}
    for cell, needed in last_needed.items():
        pieces = alone.outline.pieces[cell]
        if cell in first.fatal:
            spare = [piece for piece in pieces if piece not in alone.before and not _only_defines(piece)]
            if spare:
                return Note(NoteCode.LINE_NEVER_ENDS, {"line": quoted(spare[-1].does.source)})
        elif cell in first.failed_at:
            on_that_line = [piece for piece in pieces if first.failed_at[cell] in piece.does.lines]
            for failed in on_that_line:
                if failed.number < needed.number and (failed not in alone.needed or failed.does.imports):
                    error = first.marks[cell].message.partition("\n")[0][:100]
                    return Note(NoteCode.LINE_FAILS, {"line": quoted(failed.does.source), "error": error})
    return None


def _out_of_place(alone: SecondTry, first: NotebookRun) -> Note | None:
    """Find a needed statement that had not run yet."""
    for piece in _in_order(alone.needed):
        code = quoted(piece.does.source)
        if alone.before[piece] < piece.cell:
            return Note(NoteCode.NEEDED_FROM_BELOW, {"line": code})
        if piece.cell not in first.marks:
            return Note(NoteCode.NEEDED_FROM_LOCKED_CELL, {"line": code})
    return None


def _overwritten_name(alone: SecondTry, left_out: list[CellStatement]) -> Note | None:
    """Find a statement that is not needed, and may have changed what a needed name stands for."""
    read = {name for piece in alone.needed for name in piece.does.reads}
    settled = {name: piece.cell for piece in _in_order(alone.needed) for name in piece.does.binds}
    sources = {piece.does.source for piece in alone.before}
    for piece in reversed(left_out):
        does, code = piece.does, quoted(piece.does.source)
        if does.imports and does.source in sources:
            continue
        for name in sorted(read & (does.binds | does.alters)):
            if piece.cell > settled.get(name, -1):
                return Note(NoteCode.NAME_OVERWRITTEN, {"line": code, "name": name})
    for piece in reversed(left_out):
        if _may_interfere(alone.outline, piece, read):
            return Note(NoteCode.LINE_INTERFERES, {"line": quoted(piece.does.source)})
    return None


def _may_interfere(outline: Outline, piece: CellStatement, read: set[str]) -> bool:
    does = piece.does
    if does.opaque:
        return not does.source.startswith(("%matplotlib", "%time", "!", "%pip"))
    if any(map(outline.is_imported, does.alters)):
        return True
    called_on = does.calls_on - ONLY_SHOW
    return piece.role is Role.SCRATCH and any(name in read or outline.is_imported(name) for name in called_on)


def _resources_used_up(group: AnswerGroup, first: NotebookRun, left_out: list[CellStatement]) -> Note | None:
    """Find whether other cells may have used up the time or the room that the answer then lacked."""
    stops = {first.marks[test].stopped_by for test in group.tests}
    if StopCause.NOTEBOOK_TIME in stops:
        return Note(NoteCode.TIME_USED_UP)
    errors = {error.kind for test in group.tests for error in first.errors[test]}
    if (stops & OUT_OF_ROOM or "MemoryError" in errors) and not all(map(_only_defines, left_out)):
        return Note(NoteCode.ROOM_USED_UP)
    return None


def _only_defines(piece: CellStatement) -> bool:
    return piece.does.defines or piece.does.imports
