"""Cut an answer out of a notebook, with all that it uses and without its comments. Nothing is run here."""

import ast
import io
import tokenize

from nnkit.runtime.notebooks.cells import Cell
from nnkit.runtime.notebooks.statements import MAGIC, is_bare_string
from nnkit.runtime.running.outline import CellStatement, Outline, Role
from nnkit.teach.viva.questions import Listing

MOST_LINES, MOST_CHARACTERS = 400, 20_000


class Unusable(Exception):
    """An answer that nothing can be asked about. The message says why, and follows the answer's name."""


class Blank(Unusable):
    """An answer in which the student has written nothing."""


def bare_lines(source: str) -> list[str]:
    """The code without comments, docstrings and empty lines, any of which could give an answer away."""
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    lines = source.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            lines[token.start[0] - 1] = lines[token.start[0] - 1][: token.start[1]]
    for node in ast.walk(ast.parse(source)):
        for block in (getattr(node, part, None) for part in ("body", "orelse")):
            for text in filter(is_bare_string, block if isinstance(block, list) else []):
                first, last = text.lineno - 1, text.end_lineno - 1
                before = lines[first].encode()[: text.col_offset].decode()
                after = lines[last].encode()[text.end_col_offset :].decode()
                is_needed = len(block) == 1 or before.strip() or after.strip()  # type: ignore[arg-type]
                lines[first : last + 1] = [before + "pass" + after if is_needed else ""] + [""] * (last - first)
    return [line.rstrip() for line in lines if line.strip()]


def _definition(outline: Outline, answer: int, name: str) -> list[CellStatement]:
    """The statements that make the answer: in its own cell, or else wherever the student last defined it."""
    entry = outline.entries[answer]
    own = [piece for piece in outline.pieces[answer] if name in piece.does.touches] if entry.edited else []
    if any(name in piece.does.binds for piece in own):
        return _from_last_definition(own)
    if rivals := [piece for piece in outline.rivals(name, answer) if piece.does.defines]:
        return rivals[-1:]
    if not entry.edited:
        raise Blank
    raise Unusable("is not defined" if outline.pieces[answer] else "has a syntax error")


def _from_last_definition(pieces: list[CellStatement]) -> list[CellStatement]:
    """Drop a function's earlier drafts, and the lines that try it out."""
    binders = [piece for piece in pieces if piece.does.binds]
    if binders and (binders[-1].does.imports or binders[-1].does.defines):
        return binders[-1:]
    return pieces


def _providers(outline: Outline, name: str, reader: CellStatement) -> list[CellStatement]:
    found = outline.within_cell(name, reader)
    if not any(name in piece.does.binds for piece in found):
        found = outline.providers(name, reader.cell, latest=False)
    return _from_last_definition([piece for piece in found if MAGIC not in piece.does.source])


def _needed(outline: Outline, first: list[CellStatement], names: set[str]) -> list[CellStatement]:
    """The first pieces and all that they or the `names` need, but for the course's imports."""
    taken = set(first)
    waiting = [(name, piece) for piece in first for name in piece.does.reads] + [(name, first[-1]) for name in names]
    while waiting:
        for piece in _providers(outline, *waiting.pop()):
            if piece not in taken and (piece.is_students or not piece.does.imports):
                taken.add(piece)
                waiting += [(name, piece) for name in piece.does.reads]
    # What stands below a function in the notebook has run by the time that it is called, so the order can stay.
    return sorted(taken, key=lambda piece: (piece.cell, piece.number))


def listing(outline: Outline, answer: int, name: str, given: list[Cell], also: set[str]) -> Listing:
    """What the answer in this entry defines as `name`. `given` are the cells as handed out.

    `also` are the names that the calls use, which may be the student's other answers.
    """
    imports = ["import numpy as np"]
    for pieces in outline.pieces.values():
        imports += [piece.does.source for piece in pieces if piece.does.imports and not piece.is_students]
    handed_out = {line.strip() for cell in given if cell.code for line in cell.source.split("\n")}
    lines: list[str] = []
    own: list[int] = []
    for piece in _needed(outline, _definition(outline, answer, name), also - {name}):
        if piece.does.source in imports:
            continue
        if len(piece.does.source) > MOST_CHARACTERS or len(lines) > MOST_LINES:
            raise Unusable("is too long")
        try:
            bare = bare_lines(piece.does.source)
        except (SyntaxError, tokenize.TokenError, RecursionError):
            raise Unusable("has a line that only IPython can run") from None
        place = outline.entries[piece.cell].place
        stub = {line.strip() for line in given[place].source.split("\n")} if place is not None else set()
        for line in bare:
            lines.append(line)
            if piece.is_students and line.strip() not in (stub if piece.role is Role.ANSWER else handed_out):
                own.append(len(lines))
    if not own:
        raise Blank
    return Listing(name, lines, own, imports)
