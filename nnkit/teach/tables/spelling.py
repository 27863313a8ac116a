"""Match the words and assignments' names that an instructor types with those that nnkit knows."""

import difflib
import re
from collections.abc import Iterable

from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.notebooks.errors import UserError


def normalised(word: str) -> str:
    """Make "Due date", "due_date" and "due-date" the same."""
    return re.sub(r"[\s_-]+", "_", word.strip().lower())


def suggestion(word: str, known: Iterable[str]) -> str:
    """Offer the nearest known word in a sentence. Return "" if none is near, or several ids are equally so."""
    by_spelling = {normalised(each): each for each in known}
    near = difflib.get_close_matches(normalised(word), by_spelling, n=2)
    likeness = {difflib.SequenceMatcher(a=each, b=normalised(word)).ratio() for each in near}
    if len(likeness) < len(near) and near[0].isdigit():
        return ""
    return f" Did you mean {by_spelling[near[0]]}?" if near else ""


class Vocabulary:
    """Some words, each with its other spellings. `kind` says what they are, such as "setting"."""

    def __init__(self, kind: str, /, **spellings: str) -> None:
        self.kind = kind
        self.words = list(spellings)
        self._meanings = {other: word for word, others in spellings.items() for other in (word, *others.split())}

    def __contains__(self, word: str) -> bool:
        return normalised(word) in self._meanings

    def meaning(self, word: str) -> str:
        if word not in self:
            advice = suggestion(word, self._meanings) or f" Use one of: {', '.join(self.words)}."
            raise UserError(f"{word!r} is no {self.kind}.{advice}")
        return self._meanings[normalised(word)]

    def by_meaning(self, table: dict[str, Json]) -> dict[str, Json]:
        """Give each key of a table its main spelling, and refuse two keys that mean the same."""
        found = {}
        for word, value in table.items():
            if self.meaning(word) in found:
                raise UserError(f"{self.meaning(word)} is set twice, once as {word}. Keep one of them.")
            found[self.meaning(word)] = value
        return found


def assignments_called(chapter: str, names: Iterable[str]) -> list[str]:
    """Find the assignments that "02-neuron", "02", "neuron" or "2", as a spreadsheet saves "02", could mean."""
    names, number = list(names), chapter.removesuffix(".0")
    if chapter in names:
        return [chapter]
    # Numbered assignments come first, so that "week-2" and "quiz-neuron" take no short name from "02-neuron".
    numbered = [name for name in names if name.partition("-")[0].isdigit()]
    by_number = [name for name in numbered if name.partition("-")[0].lstrip("0") == number.lstrip("0")]
    by_part = [name for name in names if chapter.lower() in (name.lower(), *name.lower().split("-", 1))]
    return [name for name in by_part if name in numbered] or (by_number if number.isdigit() else []) or by_part


def assignment_called(chapter: str, names: Iterable[str]) -> str:
    """Find the one assignment that a name or a number means."""
    found = assignments_called(chapter, names)
    if len(found) > 1:
        raise UserError(f"{chapter!r} could be {' or '.join(found)}. Give the assignment's whole name.")
    if not found:
        raise UserError(f"There is no assignment {chapter!r}. The course has {', '.join(names)}.")
    return found[0]
