"""The glossary's text, from each chapter's glossary.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from nnkit.runtime.notebooks.anchors import anchor

OPENING = """# Glossary

The terms that the lectures introduce, each with a link to the section that explains it. Other books and papers often \
have another word for the same thing, and those words are listed too. Back to the [opening page](index.ipynb)."""


@dataclass(frozen=True)
class Entry:
    """A paragraph of Markdown, and the word that it is filed under."""

    word: str
    text: str


def _sort_key(word: str) -> str:
    """Return the key to sort a word by. Case, accents, hyphens and markup make no difference."""
    plain = unicodedata.normalize("NFKD", word.casefold().replace("-", " "))
    return re.sub(r"[^\w ]", "", plain).strip()


def _initial(entry: Entry) -> str:
    first = _sort_key(entry.word)[:1].upper()
    return first if "A" <= first <= "Z" else "Symbols"


def _link(section: str, listed: Path, lectures: dict[str, Path]) -> str:
    heading = re.compile(rf"^#+ {re.escape(section)}$", re.MULTILINE)
    for name, source in lectures.items():
        if source.parent == listed.parent and heading.search(source.read_text(encoding="utf-8")):
            return f"[Lecture {int(name[:2])}: {section}]({name}.ipynb#{anchor(section)})"
    raise ValueError(f"{listed} names the section “{section}”, but its lecture has no such heading")


def _entries(listed: Path, lectures: dict[str, Path]) -> Iterator[Entry]:
    for term in tomllib.loads(listed.read_text(encoding="utf-8"))["term"]:
        word, others = term["word"], term.get("also", [])
        link = _link(term["section"], listed, lectures)
        also = f" (also *{', '.join(others)}*)" if others else ""
        yield Entry(word, f"**{word}**{also}. {term['meaning'].strip()} {link}")
        for other in others:
            yield Entry(other, f"**{other}**. See *{word}*. {link}")


def texts(lists: list[Path], lectures: dict[str, Path]) -> list[str]:
    """The opening, and then a text for each letter. `lectures` has each lecture's source by its name."""
    entries = [entry for listed in lists for entry in _entries(listed, lectures)]
    entries.sort(key=lambda entry: (_initial(entry) == "Symbols", _sort_key(entry.word)))
    letters = {letter: [entry.text for entry in group] for letter, group in groupby(entries, _initial)}
    jumps = " · ".join(f"[{letter}](#{letter})" for letter in letters)
    sections = ["\n\n".join([f"## {letter}", *paragraphs]) for letter, paragraphs in letters.items()]
    return [f"{OPENING}\n\n{jumps}", *sections]
