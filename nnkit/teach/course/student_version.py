"""Build the students' version of a notebook anew from what is allowed, so that all else stays behind."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from traitlets.config import Config

from nnkit.runtime.notebooks.cells import Json, cell_from
from nnkit.runtime.notebooks.check_calls import check_calls
from nnkit.teach.course import cell_errors, solution_markers

NOTEBOOK_METADATA = {"kernelspec": ("name", "display_name", "language"), "language_info": ("name",)}
CELL_METADATA = {
    "nbgrader": (
        "schema_version",
        "grade",
        "solution",
        "locked",
        "task",
        "grade_id",
        "points",
        "checksum",
        "cell_type",
    ),
    "jupyter": ("source_hidden", "outputs_hidden"),
    "slideshow": ("slide_type",),
}
CELL_SWITCHES = ("deletable", "editable")
TAGS = ("raises-exception", "skip-execution", "parameters", "hide-input", "hide-output", "hide-cell")


def _allowed(metadata: Json, allowed: dict[str, tuple[str, ...]]) -> Json:
    kept = {}
    for section, names in allowed.items():
        if isinstance(metadata.get(section), dict):
            kept[section] = {name: value for name, value in metadata[section].items() if name in names}
    return kept


def shown_attachments(cell: Json) -> Json:
    """Keep the pasted pictures that a cell's text shows. nbgrader leaves one in when it takes out its line."""
    text = unquote(cell["source"])
    pictures = cell.get("attachments", {}).items()
    return {name: data for name, data in pictures if re.search(rf"attachment:{re.escape(name)}(?![^\s)>\"'])", text)}


def _cell(cell: NotebookNode) -> Json:
    metadata = _allowed(cell.metadata, CELL_METADATA)
    metadata |= {name: bool(cell.metadata[name]) for name in CELL_SWITCHES if name in cell.metadata}
    if tags := [tag for tag in cell.metadata.get("tags", []) if tag in TAGS]:
        metadata["tags"] = tags
    kept = {"cell_type": cell.cell_type, "metadata": metadata, "source": cell.source}
    if "id" in cell:
        kept["id"] = cell.id
    if cell.cell_type == "code":
        kept |= {"execution_count": None, "outputs": []}
    elif attachments := shown_attachments(cell):
        kept["attachments"] = attachments
    return kept


def notebook(cleared: NotebookNode) -> NotebookNode:
    """Make the students' version of a notebook from which nbgrader has taken the secret lines."""
    return nbformat.from_dict(
        {
            "cells": [_cell(cell) for cell in cleared.cells],
            "metadata": _allowed(cleared.metadata, NOTEBOOK_METADATA),
            "nbformat": cleared.nbformat,
            "nbformat_minor": cleared.nbformat_minor,
        }
    )


def leaks(source: NotebookNode, shown: NotebookNode, config: Config) -> Iterator[str]:
    """Name the cells whose text would give something away, because it is not marked as nbgrader needs it to be."""
    regions = solution_markers.regions(config)
    cells = [cell_from(cell) for cell in shown.cells]
    asked_for = {call.answer for cell in cells if cell.is_check for call in check_calls(cell.source)}
    asked_for -= {name for cell in cells if cell.answer for name in cell.defines}
    for place, (cell, theirs) in enumerate(zip(source.cells, cells)):
        name = cell_errors.cell_label(cell, place)
        if leak := solution_markers.leak(cell, theirs.source, regions):
            yield f"{name} {leak}"
        elif given_away := ", ".join(sorted(theirs.defines & asked_for)):
            yield f"{name} would hand out the solution to {given_away}. Make it an Autograded answer."
