"""Read an answer's code without running it: its shapes, its chosen names, and its comments."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from nnkit.runtime.notebooks.statements import statements
from nnkit.teach.similarity import words
from nnkit.teach.similarity.shapes import Shape, Shapes
from nnkit.teach.similarity.traits import Kind, Trait, trait

COMMENT_OR_STRING = re.compile(
    r"""\#(?P<comment>.*)|(?P<quotes>"{3}|'{3})(?P<docstring>[\s\S]*?)(?:(?P=quotes)|\Z)"""
    r"""|(?P<quote>["'])(?P<string>(?:\\.|(?!(?P=quote))[^\\\n])*+)(?P=quote)?"""
)


class Piece(NamedTuple):
    """A stretch of the answer's text. A name's `shape` is that of what it stands for."""

    text: str
    start: int
    end: int
    shape: Shape = ()


@dataclass
class Code:
    """`remarks` are the comments and strings, and `lines` the code without its comments and docstrings."""

    shapes: list[Piece] = field(default_factory=list)
    names: list[Piece] = field(default_factory=list)
    remarks: list[Piece] = field(default_factory=list)
    lines: list[Piece] = field(default_factory=list)


def _starts(text: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in text.split("\n"))]


def _parsed(text: str) -> Iterator[tuple[list[ast.stmt], str, int]]:
    """Statements, with the text that they came from and its place. Code with a syntax error is read line by line."""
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
    """Python counts columns in bytes."""

    def offset(number: int, column: int) -> int:
        return starts[number - 1] + len(lines[number - 1].encode()[:column].decode(errors="ignore"))

    where = vars(node)
    return offset(where["lineno"], where["col_offset"]), offset(where["end_lineno"], where["end_col_offset"])


def _read_shapes(text: str, code: Code) -> None:
    shapes = Shapes()
    for nodes, source, offset in _parsed(text):
        shapes.found, shapes.named = [], []
        with suppress(RecursionError):  # what was read of an endless formula still counts
            shapes.read(nodes)
        lines, starts = source.split("\n"), [offset + start for start in _starts(source)]
        code.shapes += [Piece("", *_place(node, lines, starts), shape) for shape, node in shapes.found]
        code.names += [Piece(name, *_place(node, lines, starts), shape) for name, shape, node in shapes.named]


def read(text: str) -> Code:
    """The text's lines must end in a plain line feed."""
    code = Code()
    _read_shapes(text, code)

    def without_remark(found: re.Match[str]) -> str:
        kind = next(kind for kind in ("comment", "docstring", "string") if found[kind] is not None)
        code.remarks.append(Piece(found[kind], *found.span(kind)))
        return found[0] if kind == "string" else re.sub(".", " ", found[0])

    for line in re.finditer(r"\S(?:.*\S)?", COMMENT_OR_STRING.sub(without_remark, text)):
        code.lines.append(Piece(line[0], *line.span()))
    return code


def traits(text: str) -> Iterator[Trait]:
    code = read(text)
    for piece in code.shapes:
        for description in dict.fromkeys(piece.shape[1:]):
            yield trait(Kind.SHAPE, description, piece.start, piece.end)
    for piece in code.names:
        yield trait(Kind.NAME, piece.text, piece.start, piece.end)
    for piece in code.lines:
        yield trait(Kind.LINE, piece.text, piece.start, piece.end)
    for piece in code.remarks:
        yield from words.traits(piece.text, piece.start)
