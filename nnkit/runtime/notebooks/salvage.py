"""Read what can still be read of a notebook that is cut short, has merge conflicts, or was damaged by hand."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from nnkit.runtime.notebooks.cells import HANDOUT, MOST_CELLS, Cell, Json, cell_from
from nnkit.runtime.notebooks.fingerprints import STAMP
from nnkit.runtime.notebooks.written_answers import is_prose

MARKER = re.compile(r"(<{7}|\|{7}|={7}|>{7})")
OPENING = re.compile(r'\{\s*"(?:attachments|cell_type|execution_count|id|metadata|outputs|source)"')
SOURCE = re.compile(r'(?<!\\)"source"\s*:\s*(\[?)')
STRING = re.compile(r'[\s,]*"((?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*)"?(?!\s*:)')
DECODER = json.JSONDecoder(strict=False)


def salvage(content: bytes, clean: list[Cell]) -> list[Cell]:
    """The cells, with both versions of each one that is in conflict. `clean` are the worksheet's own, if known."""
    ours, theirs = _sides(_text(content))
    cells = list(_cells(ours, clean))
    if theirs != ours:
        _interleave(cells, list(_cells(theirs, clean)))
    return cells


def salvage_handout(content: bytes) -> Json:
    """The copy that a notebook from `nnkit course handout` carries, if that much of it is whole."""
    return _value(_text(content), HANDOUT)


def _text(content: bytes) -> str:
    return content.decode(json.detect_encoding(content), errors="ignore")


def _sides(text: str) -> tuple[str, str]:
    """The two files that git could not merge. If there is no conflict, both are the text itself."""
    ours, theirs = [], []
    marker = ">"
    for line in text.split("\n"):
        if MARKER.match(line):
            marker = line[0]
            continue
        if marker in "<>":
            ours.append(line)
        if marker in "=>":
            theirs.append(line)
    return "\n".join(ours), "\n".join(theirs)


def _interleave(cells: list[Cell], others: list[Cell]) -> None:
    """Add each of the others that is new: after its other version if it has one, or else after its neighbour."""
    position = 0
    for other in others:
        same = [
            i for i, cell in enumerate(cells) if (cell.source, cell.attachments) == (other.source, other.attachments)
        ]
        versions = [i for i, cell in enumerate(cells) if other.id and cell.id == other.id]
        if versions or same:
            position = (versions or same)[0] + 1
        if not same:
            cells.insert(position, other)
            position += 1


def _cells(text: str, clean: list[Cell]) -> Iterator[Cell]:
    """The cells that are whole, and the remains of those that lie between them."""
    done, failures = 0, 0
    for opening in OPENING.finditer(text):
        if opening.start() < done or failures > MOST_CELLS:
            continue
        try:
            fields, end = DECODER.raw_decode(text, opening.start())
            cell = cell_from(fields)
        except (ValueError, LookupError, TypeError, RecursionError):
            failures += 1
            continue
        if "source" in fields:
            yield from _remains(text[done : opening.start()], clean)
            yield cell
            done = end
    yield from _remains(text[done:], clean)


def _remains(text: str, clean: list[Cell]) -> Iterator[Cell]:
    """Each source in a damaged stretch, as far as it goes. One that is only the start of a clean cell is left out."""
    sources = [_source(text, key) for key in SOURCE.finditer(text)]
    for source in sources:
        if any(cell.source.startswith(source.rstrip()) for cell in clean):
            continue
        if len(sources) > 1:  # there is no telling whose the other fields are
            yield cell_from({"source": source, "cell_type": "raw"})
            continue
        fields = {name: _value(text, name) for name in ("attachments", "cell_type", "id")}
        metadata = {"nbgrader": _value(text, "nbgrader"), STAMP: _value(text, STAMP)}
        cell = cell_from(fields | {"source": source, "metadata": metadata, "id": fields["id"] or ""})
        yield cell if fields["cell_type"] else replace(cell, code=not is_prose(replace(cell, code=True)))


def _source(text: str, key: re.Match[str]) -> str:
    """The string, or the list of strings, that follows a key."""
    is_list = bool(key[1])
    lines = []
    string = STRING.match(text, key.end())
    while string:
        lines.append(DECODER.decode(f'"{string[1]}"'))
        string = STRING.match(text, string.end()) if is_list else None
    return "".join(lines)


def _value(text: str, name: str) -> Json:
    """The value of the first key of that name, if it is whole."""
    key = re.search(rf'"{name}"\s*:\s*', text)
    if key:
        with suppress(ValueError, RecursionError):
            return DECODER.raw_decode(text, key.end())[0]
    return None
