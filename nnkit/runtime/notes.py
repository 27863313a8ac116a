"""Notes on how a notebook was merged and run, and all their wording. Logic reads a note's code, never its sentence."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import ClassVar


class NoteCode(StrEnum):
    """What a note is about."""

    TYPED_INTO_LOCKED_CELL = auto()
    ANSWERED_TWICE = auto()
    ANSWER_SPLIT = auto()
    ANSWER_MERGED = auto()
    ANSWERED_BESIDE_CELL = auto()
    DEFINED_AGAIN = auto()
    CELL_USED_UP_MEMORY = auto()
    TOO_LONG_FOR_SECOND_TRY = auto()
    # The accidents that a second try works around
    LINE_NEVER_ENDS = auto()
    LINE_FAILS = auto()
    NEEDED_FROM_BELOW = auto()
    NEEDED_FROM_LOCKED_CELL = auto()
    NAME_OVERWRITTEN = auto()
    LINE_INTERFERES = auto()
    TIME_USED_UP = auto()
    ROOM_USED_UP = auto()


# For each accident, its cause, worded to follow "because", and what the student can do about it.
_ACCIDENTS = {
    NoteCode.LINE_NEVER_ENDS: (
        "{line} or a line near it never ends, or uses up the memory",
        "Take that out, or make it smaller.",
    ),
    NoteCode.LINE_FAILS: ("{line} fails ({error}), so the rest of its cell does not run", "Take that line out."),
    NoteCode.NEEDED_FROM_BELOW: (
        "{line} is further down the notebook than where it is needed",
        "Move it into your answer's cell.",
    ),
    NoteCode.NEEDED_FROM_LOCKED_CELL: ("{line} was typed into a locked cell", "Move it into your answer's cell."),
    NoteCode.NAME_OVERWRITTEN: (
        "{line} in another cell changes what `{name}` means",
        "If that is your answer, move it into its own cell. If not, delete it or rename it.",
    ),
    NoteCode.LINE_INTERFERES: ("{line} in another cell gets in the way", "Delete that line."),
    NoteCode.TIME_USED_UP: ("other cells used up the notebook's time", "Take out the slow cells that you added."),
    NoteCode.ROOM_USED_UP: (
        "other cells left too little room",
        "Take out the cells that make very large arrays or files.",
    ),
}

_FOR_THE_INSTRUCTOR = {
    NoteCode.TYPED_INTO_LOCKED_CELL: "lines were typed into the locked cell {cell}, and are kept below it",
    NoteCode.ANSWERED_TWICE: "{cell} is answered more than once",
    NoteCode.ANSWER_SPLIT: "the cell of {cell} was split, and its pieces are read as one",
    NoteCode.ANSWER_MERGED: "the cell of {cell} was merged with its neighbour, and is read apart from it",
    NoteCode.ANSWERED_BESIDE_CELL: "{cell} was answered beside its own cell",
    NoteCode.DEFINED_AGAIN: "{name} is defined again outside its own cell; the better version counts",
    NoteCode.CELL_USED_UP_MEMORY: "the cell that begins {line} used up the memory",
    NoteCode.TOO_LONG_FOR_SECOND_TRY: "no answer was tried on its own, since there are over {lines:,} lines of code",
} | {
    code: "{answers}: marked apart from the rest of the notebook, because " + cause
    for code, (cause, _) in _ACCIDENTS.items()
}

_FOR_THE_STUDENT = {
    NoteCode.TYPED_INTO_LOCKED_CELL: (
        "You have typed lines into the locked cell `{cell}`. They count here, but are safer in a cell of your own, "
        "where `nnkit restore` puts them."
    ),
    NoteCode.ANSWERED_TWICE: (
        "There are two cells for {cell}. `nnkit restore` leaves one, and keeps all that you typed. "
        "If they hold two different answers, first empty the one that you do not mean."
    ),
    NoteCode.ANSWER_SPLIT: "The cell of {cell} is split. The grader reads it as one, and `nnkit restore` joins it.",
    NoteCode.ANSWER_MERGED: (
        "The cell of {cell} is merged with its neighbour. The grader reads them apart, and `nnkit restore` parts them."
    ),
    NoteCode.ANSWERED_BESIDE_CELL: (
        "Your answer to {cell} is not in the cell that is meant for it. The marker will still see it, but it is safer "
        "there: click that cell, press Enter, and paste your answer in."
    ),
    NoteCode.DEFINED_AGAIN: (
        "You define {name} again in another cell. The grader takes the better version, but JupyterLab uses whichever "
        "you ran last. Keep one in the answer's cell, and delete the other."
    ),
} | {
    code: "Run from top to bottom, your notebook goes wrong for {answers}, because "
    + f"{cause}. The grader works around that, but JupyterLab will not. {remedy}"
    for code, (cause, remedy) in _ACCIDENTS.items()
}


@dataclass(frozen=True)
class Note:
    """Something unusual about a notebook. `str` words it for the instructor."""

    code: NoteCode
    parameters: dict[str, str | int] = field(default_factory=dict, hash=False)
    wording: ClassVar[dict[NoteCode, str]] = _FOR_THE_INSTRUCTOR

    def __str__(self) -> str:
        return self.wording[self.code].format_map(self.parameters)


class Advice(Note):
    """A note that `str` words for the student, with what to do about it."""

    wording = _FOR_THE_STUDENT


def advice_on(notes: list[Note]) -> list[Advice]:
    """Return the advice for each of these notes that the student can act on."""
    return [Advice(note.code, note.parameters) for note in notes if note.code in Advice.wording]


def quoted(source: str) -> str:
    """Quote the start of some code, for a note."""
    line = source.strip().partition("\n")[0]
    return f"`{line[:60]}...`" if len(line) > 60 else f"`{line}`"
