"""Find what, apart from the answer itself, may have made its tests fail. Without such a cause nothing runs twice."""

from dataclasses import dataclass

from nnkit.runtime.running.outline import Outline, Piece, Role
from nnkit.runtime.running.passes import Pass
from nnkit.runtime.running.sandbox import DIED, OVERFULL, OVERGROWN
from nnkit.runtime.running.schedule import Alone, Group
from nnkit.runtime.running.session import OUT_OF_TIME

ONLY_SHOW = {"nnkit", "plots", "plt", "time"}  # calling on these changes no result


@dataclass(frozen=True)
class Accident:
    """`cause` is worded to follow "because", and `remedy` tells the student what to do."""

    cause: str
    remedy: str


def quoted(source: str) -> str:
    """The start of some code, for a note."""
    line = source.strip().partition("\n")[0]
    return f"`{line[:60]}...`" if len(line) > 60 else f"`{line}`"


def accident(alone: Alone, group: Group, first: Pass) -> Accident | None:
    """Why running the group alone may end otherwise than the `first` pass, in the notebook's order, did."""
    left_out = []
    for i, pieces in alone.outline.pieces.items():
        if i in first.marks and i < max(group.tests):
            left_out += [piece for piece in pieces if piece.is_students and piece not in alone.before]
    return (
        _cut_short(alone, first)
        or _out_of_place(alone, first)
        or _clobbered(alone, left_out)
        or _crowded_out(group, first, left_out)
    )


def _in_order(pieces: set[Piece]) -> list[Piece]:
    return sorted(pieces, key=lambda piece: (piece.cell, piece.number))


def _cut_short(alone: Alone, first: Pass) -> Accident | None:
    """A needed statement was lost to another in its cell, which failed first or took the whole process with it."""
    last_needed = {piece.cell: piece for piece in _in_order(alone.needed) if piece.is_students}
    for cell, needed in last_needed.items():
        pieces = alone.outline.pieces[cell]
        if cell in first.fatal:
            spare = [piece for piece in pieces if piece not in alone.before and not _is_inert(piece)]
            if spare:
                cause = f"{quoted(spare[-1].does.source)} or a line near it never ends, or uses up the memory"
                return Accident(cause, "Take that out, or make it smaller.")
        elif cell in first.failed_at:
            on_that_line = [piece for piece in pieces if first.failed_at[cell] in piece.does.lines]
            for failed in on_that_line:
                if failed.number < needed.number and (failed not in alone.needed or failed.does.imports):
                    error = first.marks[cell].message.partition("\n")[0][:100]
                    cause = f"{quoted(failed.does.source)} fails ({error}), so the rest of its cell does not run"
                    return Accident(cause, "Take that line out.")
    return None


def _out_of_place(alone: Alone, first: Pass) -> Accident | None:
    """A needed statement had not run yet."""
    for piece in _in_order(alone.needed):
        code = quoted(piece.does.source)
        if alone.before[piece] < piece.cell:
            cause = f"{code} is further down the notebook than where it is needed"
            return Accident(cause, "Move it into your answer's cell.")
        if piece.cell not in first.marks:
            return Accident(f"{code} was typed into a locked cell", "Move it into your answer's cell.")
    return None


def _clobbered(alone: Alone, left_out: list[Piece]) -> Accident | None:
    """A statement that is not needed may have changed what a needed name stands for."""
    read = {name for piece in alone.needed for name in piece.does.reads}
    settled = {name: piece.cell for piece in _in_order(alone.needed) for name in piece.does.binds}
    sources = {piece.does.source for piece in alone.before}
    for piece in reversed(left_out):
        does, code = piece.does, quoted(piece.does.source)
        if does.imports and does.source in sources:
            continue
        for name in sorted(read & (does.binds | does.alters)):
            if piece.cell > settled.get(name, -1):
                cause = f"{code} in another cell changes what `{name}` means"
                return Accident(
                    cause, "If that is your answer, move it into its own cell. If not, delete it or rename it."
                )
    for piece in reversed(left_out):
        if _may_meddle(alone.outline, piece, read):
            return Accident(f"{quoted(piece.does.source)} in another cell gets in the way", "Delete that line.")
    return None


def _may_meddle(outline: Outline, piece: Piece, read: set[str]) -> bool:
    does = piece.does
    if does.opaque:
        return not does.source.startswith(("%matplotlib", "%time", "!", "%pip"))
    if any(map(outline.is_imported, does.alters)):
        return True
    called_on = does.calls_on - ONLY_SHOW
    return piece.role is Role.SCRATCH and any(name in read or outline.is_imported(name) for name in called_on)


def _crowded_out(group: Group, first: Pass, left_out: list[Piece]) -> Accident | None:
    """Other cells may have used up what the answer then lacked."""
    messages = [first.marks[test].message for test in group.tests]
    if OUT_OF_TIME in messages:
        return Accident("other cells used up the notebook's time", "Take out the slow cells that you added.")
    ran_short = any(message in (DIED, OVERFULL, OVERGROWN) or "MemoryError" in message for message in messages)
    if ran_short and not all(map(_is_inert, left_out)):
        return Accident("other cells left too little room", "Take out the cells that make very large arrays or files.")
    return None


def _is_inert(piece: Piece) -> bool:
    return piece.does.defines or piece.does.imports
