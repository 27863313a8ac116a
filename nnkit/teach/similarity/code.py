"""Read an answer's code without running it: its structure, its chosen names, and its comments."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from nnkit.runtime.notebooks.statements import statements
from nnkit.teach.similarity import words
from nnkit.teach.similarity.structure import Structure, StructureReader
from nnkit.teach.similarity.traits import Trait, TraitKind, trait

COMMENT_OR_STRING = re.compile(
    r"""\#(?P<comment>.*)|(?P<quotes>"{3}|'{3})(?P<docstring>[\s\S]*?)(?:(?P=quotes)|\Z)"""
    r"""|(?P<quote>["'])(?P<string>(?:\\.|(?!(?P=quote))[^\\\n])*+)(?P=quote)?"""
)


class Fragment(NamedTuple):
    """A stretch of the answer's text. The `structure` of a name is that of the expression it stands for."""

    text: str
    start: int
    end: int
    structure: Structure = ()


@dataclass
class ParsedCode:
    """The parts of an answer's code. `remarks` are its comments and strings; `lines` omit comments and docstrings."""

    structures: list[Fragment] = field(default_factory=list)
    names: list[Fragment] = field(default_factory=list)
    remarks: list[Fragment] = field(default_factory=list)
    lines: list[Fragment] = field(default_factory=list)


def _starts(text: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in text.split("\n"))]


def _parsed(text: str) -> Iterator[tuple[list[ast.stmt], str, int]]:
    """Yield statements with their source text and its offset. Code with a syntax error is read line by line."""
    whole = statements(text)
    if whole is not None:
        yield [node for statement in whole for node in statement.tree.body], text, 0
        return
    for line, start in zip(text.split("\n"), _starts(text)):
        bare = line.partition("#")[0].strip()
        for ending in ("", " pass", ": pass", ")"):
            if found := statements(bare + ending):
                yield found[0].tree.body, bare, start + line.index(bare)
                break


def _place(node: ast.AST, lines: list[str], starts: list[int]) -> tuple[int, int]:
    """Return a node's start and end in characters. Python's own columns count bytes."""

    def offset(number: int, column: int) -> int:
        return starts[number - 1] + len(lines[number - 1].encode()[:column].decode(errors="ignore"))

    where = vars(node)
    return offset(where["lineno"], where["col_offset"]), offset(where["end_lineno"], where["end_col_offset"])


def _read_structures(text: str, code: ParsedCode) -> None:
    reader = StructureReader()
    for nodes, source, offset in _parsed(text):
        reader.found, reader.named = [], []
        with suppress(RecursionError):  # what was read of an endless formula still counts
            reader.read(nodes)
        lines, starts = source.split("\n"), [offset + start for start in _starts(source)]
        code.structures += [Fragment("", *_place(node, lines, starts), structure) for structure, node in reader.found]
        code.names += [
            Fragment(name, *_place(node, lines, starts), structure) for name, structure, node in reader.named
        ]


@lru_cache(maxsize=512)  # many in a class give the same answer
def read(text: str) -> ParsedCode:
    """Split code into its parts. Its lines must end in a plain line feed."""
    code = ParsedCode()
    _read_structures(text, code)

    def without_remark(found: re.Match[str]) -> str:
        kind = next(kind for kind in ("comment", "docstring", "string") if found[kind] is not None)
        code.remarks.append(Fragment(found[kind], *found.span(kind)))
        return found[0] if kind == "string" else re.sub(".", " ", found[0])

    for line in re.finditer(r"\S(?:.*\S)?", COMMENT_OR_STRING.sub(without_remark, text)):
        code.lines.append(Fragment(line[0], *line.span()))
    return code


def traits(text: str) -> Iterator[Trait]:
    """Yield the traits of a piece of code."""
    code = read(text)
    for fragment in code.structures:
        for description in dict.fromkeys(fragment.structure[1:]):
            yield trait(TraitKind.STRUCTURE, description, fragment.start, fragment.end)
    for fragment in code.names:
        yield trait(TraitKind.NAME, fragment.text, fragment.start, fragment.end)
    for fragment in code.lines:
        yield trait(TraitKind.LINE, fragment.text, fragment.start, fragment.end)
    for fragment in code.remarks:
        yield from words.traits(fragment.text, fragment.start)
