"""The graded notebook that formgrader shows. It holds no hidden test, and nothing of the student's in it is live."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from nnkit.runtime.notebooks.cells import Cell, Json, cell_from
from nnkit.runtime.notebooks.merge import Entry
from nnkit.runtime.running import wire
from nnkit.runtime.running.task import Mark
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.grading.cache import ExerciseOutcome
from nnkit.teach.pages import pictures
from nnkit.teach.pages.sanitize import inert

MOST_OUTPUTS, MOST_PICTURE, LONGEST_EXAMPLE = 20, 2 * 2**20, 1500
ADDED = "added-"  # begins the id of a cell that the student added


@dataclass(frozen=True)
class GradedCell:
    """A cell of a graded notebook, with its text as the student wrote it."""

    cell: Cell
    added: bool = False
    task: bool = False  # is it one of nbgrader's tasks?
    mark: Mark | None = None  # how it ended, if it ran; its score is in the gradebook


def _saved_outputs(outputs: Json) -> list[Json]:
    """Keep the text and PNG figures that the student saved, which a marker needs for a question about an experiment."""
    kept: list[Json] = []
    for output in outputs[:MOST_OUTPUTS] if isinstance(outputs, list) else []:
        try:
            data = output.get("data", {})
            picture, text = "".join(data.get("image/png", "")), "".join(output.get("text", data.get("text/plain", "")))
        except (AttributeError, TypeError):
            continue
        if len(picture) <= MOST_PICTURE and re.fullmatch(r"[A-Za-z0-9+/=\n]+", picture):
            kept.append({"output_type": "display_data", "data": {"image/png": picture}, "metadata": {}})
        elif text:
            kept.append({"output_type": "stream", "name": "stdout", "text": wire.text(text)})
    return kept


def _outputs(cell: Cell, mark: Mark | None) -> list[Json]:
    if mark and mark.status != "passed":
        return [{"output_type": "error", "ename": mark.status, "evalue": mark.message, "traceback": [mark.message]}]
    if mark and cell.is_check:
        return [{"output_type": "stream", "name": "stdout", "text": mark.message}] if mark.message else []
    return _saved_outputs(cell.outputs)


def _cell(model: Json, cell: Cell, mark: Mark | None, files: dict[str, str]) -> Json:
    """Make a cell. `model` is the course's version of the cell, or a blank for one that the student added."""
    made = {**model, "source": cell.source, "metadata": dict(model["metadata"])}
    if cell.code:
        made |= {"execution_count": None, "outputs": _outputs(cell, mark)}
    elif cell.source != model.get("source") or (cell.answer and cell.attachments):
        shown = pictures.redraw(cell, files)
        made |= {"cell_type": "markdown", "source": inert(shown.text), "attachments": shown.attachments}
        if made["source"] != shown.text:
            made["metadata"]["nnkit_text"] = shown.text
    if mark:
        made["metadata"]["nnkit"] = {"status": mark.status, "mistake": mark.mistake, "behaviour": mark.behaviour}
    return made


def notebook(sheet: Worksheet, entries: list[Entry], marks: dict[int, Mark], files: dict[str, str]) -> str:
    """Write the graded notebook, from the student's sources, pictures and plain outputs. `files` lay beside it."""
    cells = []
    for i, entry in enumerate(entries):
        if entry.place is None:
            model: Json = {"cell_type": "code" if entry.cell.code else "markdown", "id": f"{ADDED}{i}", "metadata": {}}
        else:
            model = {"id": f"cell-{entry.place}", **sheet.shown["cells"][entry.place]}
        cells.append(_cell(model, entry.cell, marks.get(i), files))
    metadata = {**sheet.shown["metadata"], "nnkit": {}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5})


def _graded_cell(cell: Json) -> GradedCell:
    metadata, mark = cell["metadata"], None
    if "nnkit" in metadata:
        errors = [output["evalue"] for output in cell["outputs"] if output["output_type"] == "error"]
        ended = metadata["nnkit"]
        mark = Mark(ended["status"], "".join(errors), mistake=ended["mistake"], behaviour=ended["behaviour"])
    as_written = cell_from(cell | {"source": metadata.get("nnkit_text", cell["source"])})
    is_task = bool(metadata.get("nbgrader", {}).get("task"))
    return GradedCell(as_written, as_written.id.startswith(ADDED), is_task, mark)


@dataclass(frozen=True)
class Graded:
    cells: list[GradedCell]
    ours: bool  # one that `nbgrader autograde` made holds the hidden tests, and is not for students' eyes
    work: str  # the digest of the submission, if the notebook says it


def outcomes(cells: list[GradedCell]) -> dict[str, ExerciseOutcome]:
    """Say how each exercise ended, by the first of its tests that fails."""
    answers, found = {each.cell.grade_id: each.cell.source for each in cells if each.cell.answer}, {}
    for each in reversed(cells):
        name, mark = each.cell.grade_id.split("_check")[0], each.mark
        if each.cell.is_check and mark and mark.status != "passed":
            code = answers.get(name, "")[:LONGEST_EXAMPLE]
            found[name] = ExerciseOutcome(mark.status, mark.mistake, mark.behaviour, mark.message, code)
        elif each.cell.is_check and mark:
            found.setdefault(name, ExerciseOutcome("passed"))
    return dict(reversed(found.items()))


def read(path: Path) -> Graded | None:
    """Read a graded notebook, unless it is gone or damaged."""
    try:
        saved = json.loads(path.read_bytes())
        ours = saved["metadata"].get("nnkit")
        return Graded([_graded_cell(cell) for cell in saved["cells"]], ours is not None, (ours or {}).get("work", ""))
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
        return None
