"""Lay pieces out as one worksheet: a title, the rules and one set-up cell, and then the tasks, numbered afresh."""

import re

from nnkit.runtime.notebooks.anchors import slug
from nnkit.runtime.notebooks.cells import Json, cell_from
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.fingerprints import STAMP, stamp
from nnkit.runtime.notebooks.originals import OWN_TITLE
from nnkit.runtime.notebooks.statements import statements
from nnkit.teach.authoring import lineage
from nnkit.teach.authoring.pieces import Origin, Piece
from nnkit.teach.authoring.threeway import starts_section
from nnkit.teach.course import notebook_json, totals

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
STAR = " · ★ *one-hour core*"
STYLE = "plots.use_style();"


def text_cell(cell_id: str, source: str) -> Json:
    return {"cell_type": "markdown", "id": cell_id, "metadata": {}, "source": source}


def graded_cell(kind: str, grade_id: str, source: str, **marks: object) -> Json:
    """A cell with nbgrader's metadata. It is read-only unless `marks` says that it is a solution."""
    plain = {"schema_version": 3, "grade": False, "solution": False, "task": False, "locked": "solution" not in marks}
    metadata = {"nbgrader": plain | marks | {"grade_id": grade_id}}
    return notebook_json.without_outputs([{"cell_type": kind, "id": grade_id, "metadata": metadata, "source": source}])[
        0
    ]


def notebook(cells: list[Json]) -> Json:
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def title_of(name: str) -> str:
    words = re.sub(r"[-_]+", " ", name).strip()
    return words[0].upper() + words[1:]


def _rules(pieces: list[Piece]) -> str:
    """Those of nnkit's own worksheets, which all have the same."""
    first = next(iter(lineage.releases()[-1].notebooks.values()))
    rules = totals.CORE.sub("", next(cell["source"] for cell in first.cells if totals.TOTALS.search(cell["source"])))
    if not all(totals.BYLINE.search(piece.text) for piece in pieces if piece.answer):
        rules = re.sub(r"\*\*About .*?\*\* ", "", rules, count=1)  # some task's time is not known
    return rules if _ends_in_an_experiment(pieces) else rules.replace("last Experiment", "last check")


def _ends_in_an_experiment(pieces: list[Piece]) -> bool:
    to_run = [piece for piece in pieces if not piece.is_written]
    return bool(to_run) and to_run[-1].is_experiment


def _setup(origins: list[Origin]) -> str:
    """Each statement once, and `import nnkit` in any case, since a hand-out is set up in the cell that has it."""
    lines = []
    for source in (source for origin in origins for source in origin.setup):
        found = statements(source)
        lines += [source] if found is None else [statement.source.strip() for statement in found]
    from_nnkit = [line for line in lines if re.fullmatch(r"from nnkit import [\w, ]+", line)]
    names = {name.strip() for line in from_nnkit for name in line.removeprefix("from nnkit import").split(",")}
    lines = [f"from nnkit import {', '.join(sorted(names))}" if line in from_nnkit else line for line in lines]
    text = "\n".join(line for line in dict.fromkeys([*lines, "import nnkit"]) if line != STYLE)
    return f"{text}\n\n{STYLE}" if STYLE in lines else text


def _about(name: str, origin: Origin, numbers: list[str]) -> str:
    """What the title's cell says of the tasks that come from one worksheet."""
    tasks = f"task {numbers[0]}" if len(numbers) == 1 else f"tasks {totals.listed(numbers)}"
    if name in lineage.releases()[-1].offered:
        lecture = f"[lecture {int(name.partition('-')[0])}](../../lectures/{name}.ipynb)"
        return f"**For {tasks},** see {lecture}. {origin.conventions}".strip()
    return f"**For {tasks}:** {origin.conventions}" if origin.conventions else ""


def _numbered(piece: Piece, number: int) -> list[Json]:
    cells = notebook_json.without_outputs(piece.cells)
    if not starts_section(cells[0]):
        cells.insert(0, text_cell(f"{slug(piece.id)}-heading", f"## {piece.id}"))
    text = cells[0]["source"].lstrip().replace(STAR, "")
    cells[0]["source"] = totals.HEADING.sub(lambda heading: f"## {number}. {heading['title']}", text, count=1)
    return cells


def _identify(cells: list[Json]) -> None:
    """Give each cell an id of its own, and stamp the lines that students are given."""
    graded = [cell_from(cell).grade_id for cell in cells if cell_from(cell).grade_id]
    if twice := sorted({name for name in graded if graded.count(name) > 1}):
        raise UserError(f"Two of the cells would have the ID {twice[0]}. Leave one out, or give it another ID.")
    taken = set(graded)
    for place, cell in enumerate(cells):
        described = cell_from(cell)
        cell["id"] = (described.grade_id or described.id or "cell")[:64]
        if not described.grade_id and cell["id"] in taken:
            cell["id"] = f"{cell['id'][:50]}-at-{place}"
        taken.add(cell["id"])
        cell["metadata"].pop(STAMP, None)
        if not (described.answer or described.graded or described.points):
            cell["metadata"][STAMP] = stamp(cell["source"])


def laid_out(title: str, chosen: list[tuple[str, Piece]], origins: dict[str, Origin]) -> list[Json]:
    """The worksheet's cells. `chosen` has each piece in its order, with the name of its origin."""
    body: list[Json] = []
    numbers: dict[str, list[str]] = {}
    for name, piece in chosen:
        if piece.answer:
            number = 1 + sum(map(len, numbers.values()))
            numbers.setdefault(name, []).append(str(number))
            body += _numbered(piece, number)
        else:
            body += notebook_json.without_outputs(piece.cells)
    opening = [f"# {title}", *(_about(name, origins[name], each) for name, each in numbers.items())]
    cells = [
        text_cell(f"{OWN_TITLE}{slug(title)}", "\n\n".join(filter(None, opening))),
        text_cell("rules", _rules([piece for _, piece in chosen])),
        graded_cell("code", "setup", _setup([origins[name] for name in numbers])),
        *body,
    ]
    totals.correct(cells, times=True)
    _identify(cells)
    return cells
