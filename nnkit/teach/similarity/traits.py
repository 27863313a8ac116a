"""A trait is one small thing about an answer that another answer may have too."""

from enum import IntEnum
from typing import NamedTuple


class TraitKind(IntEnum):
    STRUCTURE = 0  # a piece of code, whatever its variables are called and wherever it stands
    NAME = 1  # a name that the writer chose
    LINE = 2  # a line of code just as it was typed
    PHRASE = 3  # three words in a row
    KEYWORD = 4  # a word, or two that stand near each other, whatever their endings
    BUG = 5  # the results of a wrong answer


class Trait(NamedTuple):
    """Equal traits have an equal `key`, within one process. `start` and `end` are its place in the answer's text."""

    key: int
    kind: TraitKind
    start: int
    end: int


def trait(kind: TraitKind, what: object, start: int, end: int) -> Trait:
    return Trait(hash((kind, what)), kind, start, end)
