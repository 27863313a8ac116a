"""Join the pieces of a cell that a student has split.

Jupyter gives each piece the cell's metadata and drops the line breaks at the cut, which may be in the middle of a word.
"""

import ast
import builtins
from collections import Counter
from dataclasses import replace
from itertools import groupby, product
from textwrap import dedent

from nnkit.checks.names import global_names_in
from nnkit.runtime.notebooks.cells import Cell
from nnkit.runtime.notebooks.fingerprints import fingerprint, fingerprints
from nnkit.runtime.notebooks.statements import compiles, statements, without_magics

MOST_PIECES = 6  # of one answer; each cut doubles the ways to join them


def rejoined(course: list[Cell], submitted: list[Cell]) -> tuple[list[Cell], list[str]]:
    """Return the cells with each split one made whole, and the ids of the answers among those."""
    answers = {model.grade_id: model for model in course if model.answer}
    cells: list[Cell] = []
    split = []
    for name, group in groupby(
        _with_loose_pieces(submitted), key=lambda cell: cell.grade_id if cell.grade_id in answers else ""
    ):
        pieces = list(group)
        if not name:
            cells += _rejoin_given(pieces)
        elif len(pieces) > 1 and (whole := _whole_answer(answers[name], pieces)):
            cells.append(whole)
            split.append(name)
        else:
            cells += pieces
    return cells, split


def _with_loose_pieces(submitted: list[Cell]) -> list[Cell]:
    """Give an answer's id to a cell below it that is the rest of its function. Some editors copy no metadata."""
    cells = list(submitted)
    for i in range(1, len(cells)):
        above, cell = cells[i - 1], cells[i]
        is_loose = above.answer and above.code and cell.code and not cell.grade_id and cell.source.startswith(" ")
        if is_loose and not compiles(dedent(cell.source)) and compiles(f"{above.source}\n{cell.source}"):
            cells[i] = replace(above, source=cell.source, id=cell.id)
    return cells


def _rejoin_given(cells: list[Cell]) -> list[Cell]:
    """Join neighbours that came as one text or Experiment, and that have its lines between them only once."""
    joined: list[Cell] = []
    for cell in cells:
        above = joined[-1] if joined else None
        if above and cell.given and (above.given, above.code) == (cell.given, cell.code):
            seam = above.source.rpartition("\n")[2] + cell.source.partition("\n")[0]
            is_cut_in_a_line = fingerprint(seam) in cell.given
            source = ("" if is_cut_in_a_line else "\n").join([above.source, cell.source])
            given = Counter(cell.given)
            repeats = (Counter(fingerprints(source)) - given).keys() & given.keys()
            both_have_lines = all(given.keys() & set(fingerprints(piece.source)) for piece in (above, cell))
            if not repeats and (is_cut_in_a_line or both_have_lines):
                attachments = (above.attachments or {}) | (cell.attachments or {})
                joined[-1] = replace(cell, source=source, attachments=attachments or None)
                continue
        joined.append(cell)
    return joined


def _whole_answer(model: Cell, pieces: list[Cell]) -> Cell | None:
    """Join the cells that have one answer's id, or return None if they are separate attempts at it."""
    if not model.code:  # two texts are joined in any case, but the halves of the stub are no answer
        is_the_stub = "".join("".join(piece.source for piece in pieces).split()) == "".join(model.source.split())
        return replace(pieces[-1], source=model.source) if is_the_stub else None
    defined = [name for piece in pieces for name in piece.defines & model.defines]
    sources = [piece.source for piece in pieces if piece.source]
    is_copied = len(defined) > len(set(defined)) or len(sources) > len(set(sources))
    # A pasted copy goes below the cell that has the id. Of a split cell's pieces, the last has it.
    is_whole = pieces[0].id == model.id and pieces[0].defines >= model.defines and all(map(compiles, sources))
    if is_copied or is_whole or not 0 < len(sources) <= MOST_PIECES:
        return None
    if ways := [source for source in _ways_to_join(sources) if compiles(source)]:
        return replace(pieces[-1], source=min(ways, key=_signs_of_a_cut))
    if all(source[0].isspace() for source in sources[1:]):  # the answer has a syntax error of its own
        return replace(pieces[-1], source="\n".join(sources))
    return None


def _ways_to_join(sources: list[str]) -> list[str]:
    """List each way to join the pieces with a line break or with nothing, the likeliest first."""
    choices = [("", "\n") if source.endswith((" ", "\t")) else ("\n", "") for source in sources[:-1]]
    return ["".join(map(str.__add__, sources, (*breaks, ""))) for breaks in product(*choices)]


def _signs_of_a_cut(source: str) -> tuple[int, int]:
    """Count what a wrong join leaves: unknown names such as `imum`, and top-level lines that do nothing, as `- 1`."""
    names = global_names_in(without_magics(source))
    unknown = set(names.read) - names.assigned - set(dir(builtins))
    nodes = [node for statement in statements(source) or [] for node in statement.tree.body]
    return len(unknown), sum(isinstance(node, ast.Expr) and not isinstance(node.value, ast.Call) for node in nodes)
