"""Words that an instructor may spell in several ways."""

import difflib
import re
from collections.abc import Iterable

from nnkit.runtime.notebooks.errors import UserError


def plain(word: str) -> str:
    """The same for "Due date", "due_date" and "due-date"."""
    return re.sub(r"[\s_-]+", "_", word.strip().lower())


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing if none is near, or several ids are equally so."""
    by_plain = {plain(each): each for each in known}
    near = difflib.get_close_matches(plain(word), by_plain, n=2)
    likeness = {difflib.SequenceMatcher(a=each, b=plain(word)).ratio() for each in near}
    if len(likeness) < len(near) and near[0].isdigit():
        return ""
    return f" Did you mean {by_plain[near[0]]}?" if near else ""


class Vocabulary:
    """Some words, each with its other spellings. `kind` says what they are, such as "setting"."""

    def __init__(self, kind: str, /, **spellings: str) -> None:
        self.kind = kind
        self.words = list(spellings)
        self._meanings = {other: word for word, others in spellings.items() for other in (word, *others.split())}

    def __contains__(self, word: str) -> bool:
        return plain(word) in self._meanings

    def meaning(self, word: str) -> str:
        if word not in self:
            advice = suggestion(word, self._meanings) or f" Use one of: {', '.join(self.words)}."
            raise UserError(f"{word!r} is no {self.kind}.{advice}")
        return self._meanings[plain(word)]


def assignments_called(chapter: str, names: Iterable[str]) -> list[str]:
    """Those that "02-neuron", "02" or "neuron" could mean. So could "2", which a spreadsheet makes of "02"."""
    names, number = list(names), chapter.removesuffix(".0")
    if chapter in names:
        return [chapter]
    # Numbered assignments come first, so that "week-2" and "quiz-neuron" take no short name from "02-neuron".
    numbered = [name for name in names if name.partition("-")[0].isdigit()]
    by_number = [name for name in numbered if name.partition("-")[0].lstrip("0") == number.lstrip("0")]
    by_part = [name for name in names if chapter.lower() in (name.lower(), *name.lower().split("-", 1))]
    return [name for name in by_part if name in numbered] or (by_number if number.isdigit() else []) or by_part


def assignment_called(chapter: str, names: Iterable[str]) -> str:
    found = assignments_called(chapter, names)
    if len(found) != 1:
        raise UserError(f"There is no assignment {chapter!r}. The course has {', '.join(names)}.")
    return found[0]
