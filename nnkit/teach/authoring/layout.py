"""Lay sections out as one worksheet: a title, the rules and one set-up cell, and then the tasks, numbered afresh."""

import re

from nnkit.runtime.notebooks.anchors import slug
from nnkit.runtime.notebooks.cells import Json, cell_from
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.fingerprints import STAMP, stamp
from nnkit.runtime.notebooks.originals import OWN_TITLE
from nnkit.runtime.notebooks.shipped import BUILT
from nnkit.runtime.notebooks.statements import statements
from nnkit.teach.authoring import find_base
from nnkit.teach.authoring.merge_notebooks import starts_section
from nnkit.teach.authoring.split_worksheet import Section, SplitWorksheet
from nnkit.teach.course import notebook_json, totals

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
STAR = " · ★ *one-hour core*"
TIME = "**About {minutes} minutes in all.**"
STYLE = "plots.use_style();"


def text_cell(cell_id: str, source: str) -> Json:
    return {"cell_type": "markdown", "id": cell_id, "metadata": {}, "source": source}


def graded_cell(kind: str, grade_id: str, source: str, **marks: object) -> Json:
    """Make a cell with nbgrader's metadata. It is read-only unless `marks` says that it is a solution."""
    plain = {"schema_version": 3, "grade": False, "solution": False, "task": False, "locked": "solution" not in marks}
    metadata = {"nbgrader": plain | marks | {"grade_id": grade_id}}
    cell = {"cell_type": kind, "id": grade_id, "metadata": metadata, "source": source}
    return notebook_json.without_outputs([cell])[0]


def notebook(cells: list[Json]) -> Json:
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def title_of(name: str) -> str:
    words = re.sub(r"[-_]+", " ", name).strip()
    return words[0].upper() + words[1:]


def rules(time: str, automatic: int, written: int, last: str) -> str:
    """Write a worksheet's rules. `time` is their opening sentence, and `last` names the last cell that is run."""
    template = (BUILT / "chapters/rules.md").read_text(encoding="utf-8")
    return template.format(time=time, automatic=automatic, written=written, last=last).strip()


def _rules_for(sections: list[Section]) -> str:
    """Write the rules with zeros for their figures, which `totals.correct` fills in."""
    is_time_known = all(totals.BYLINE.search(section.text) for section in sections if section.answer)
    last = "Experiment" if _ends_in_an_experiment(sections) else "check"
    return rules(TIME.format(minutes=0) if is_time_known else "", 0, 0, last)


def _ends_in_an_experiment(sections: list[Section]) -> bool:
    to_run = [section for section in sections if not section.is_written]
    return bool(to_run) and to_run[-1].is_experiment


def _setup(worksheets: list[SplitWorksheet]) -> str:
    """Join the set-up cells, each statement once. `import nnkit` is always there, since a hand-out looks for it."""
    lines = []
    for source in (source for worksheet in worksheets for source in worksheet.setup):
        found = statements(source)
        lines += [source] if found is None else [statement.source.strip() for statement in found]
    from_nnkit = [line for line in lines if re.fullmatch(r"from nnkit import [\w, ]+", line)]
    names = {name.strip() for line in from_nnkit for name in line.removeprefix("from nnkit import").split(",")}
    lines = [f"from nnkit import {', '.join(sorted(names))}" if line in from_nnkit else line for line in lines]
    text = "\n".join(line for line in dict.fromkeys([*lines, "import nnkit"]) if line != STYLE)
    return f"{text}\n\n{STYLE}" if STYLE in lines else text


def _about(name: str, worksheet: SplitWorksheet, numbers: list[str]) -> str:
    """Write what the title's cell says of the tasks that come from one worksheet."""
    tasks = f"task {numbers[0]}" if len(numbers) == 1 else f"tasks {totals.listed(numbers)}"
    if name in find_base.releases()[-1].offered:
        lecture = f"[lecture {int(name.partition('-')[0])}](../../lectures/{name}.ipynb)"
        return f"**For {tasks},** see {lecture}. {worksheet.conventions}".strip()
    return f"**For {tasks}:** {worksheet.conventions}" if worksheet.conventions else ""


def _numbered(section: Section, number: int) -> list[Json]:
    cells = notebook_json.without_outputs(section.cells)
    if not starts_section(cells[0]):
        cells.insert(0, text_cell(f"{slug(section.id)}-heading", f"## {section.id}"))
    text = cells[0]["source"].lstrip().replace(STAR, "")
    cells[0]["source"] = totals.HEADING.sub(lambda heading: f"## {number}. {heading['title']}", text, count=1)
    return cells


def _assign_ids(cells: list[Json]) -> None:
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


def lay_out(title: str, chosen: list[Section], worksheets: dict[str, SplitWorksheet]) -> list[Json]:
    """Return the new worksheet's cells. `worksheets` are those that the chosen sections come from."""
    body: list[Json] = []
    numbers: dict[str, list[str]] = {}
    for section in chosen:
        if section.answer:
            number = 1 + sum(map(len, numbers.values()))
            numbers.setdefault(section.worksheet, []).append(str(number))
            body += _numbered(section, number)
        else:
            body += notebook_json.without_outputs(section.cells)
    opening = [f"# {title}", *(_about(name, worksheets[name], each) for name, each in numbers.items())]
    cells = [
        text_cell(f"{OWN_TITLE}{slug(title)}", "\n\n".join(filter(None, opening))),
        text_cell("rules", _rules_for(chosen)),
        graded_cell("code", "setup", _setup([worksheets[name] for name in numbers])),
        *body,
    ]
    totals.correct(cells, times=True)
    _assign_ids(cells)
    return cells
