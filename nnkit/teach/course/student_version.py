"""What students may see of a notebook. It is built anew from what is allowed, so all else stays behind."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from traitlets.config import Config

from nnkit.runtime.notebooks.cells import Json, cell_from
from nnkit.runtime.notebooks.check_calls import check_calls
from nnkit.teach.course import cell_errors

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

# A line that was meant as a marker, however it is spelt
SECRET = r"(?:solutions?|hidden[\W_]*tests?|mark(?:ing)?[\W_]*schemes?)"
MARKER = re.compile(
    rf"(?:^|#|<!--)[\W_]*(?:begin|end)[\W_]*{SECRET}\b"
    rf"|^[\W_]*(?:(?:start|end)[\W_]*(?:of )?{SECRET}|{SECRET}[\W_]*(?:begin|start|end)s?)[\W_]*$",
    re.IGNORECASE,
)


def _allowed(metadata: Json, allowed: dict[str, tuple[str, ...]]) -> Json:
    kept = {}
    for section, names in allowed.items():
        if isinstance(metadata.get(section), dict):
            kept[section] = {name: value for name, value in metadata[section].items() if name in names}
    return kept


def _shown_attachments(cell: NotebookNode) -> Json:
    """A pasted picture stays in its cell when the line that showed it is taken out."""
    text = unquote(cell.source)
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
    elif attachments := _shown_attachments(cell):
        kept["attachments"] = attachments
    return kept


def notebook(cleared: NotebookNode) -> NotebookNode:
    """The students' version of a notebook from which nbgrader has taken the secret lines."""
    return nbformat.from_dict(
        {
            "cells": [_cell(cell) for cell in cleared.cells],
            "metadata": _allowed(cleared.metadata, NOTEBOOK_METADATA),
            "nbformat": cleared.nbformat,
            "nbformat_minor": cleared.nbformat_minor,
        }
    )


def marker_in(text: str) -> str | None:
    """The first line that looks like the beginning or the end of something secret."""
    return next((line.strip() for line in text.splitlines() if MARKER.search(line[:200])), None)


def _ends_unopened(cell: NotebookNode, region: cell_errors.Region) -> bool:
    """nbgrader drops such an end without a word, and hands out the lines above it."""
    is_open = False
    for line in cell.source.split("\n"):
        if region.begin in line:
            is_open = True
        elif region.end in line:
            if not is_open:
                return True
            is_open = False
    return False


def leaks(source: NotebookNode, shown: NotebookNode, config: Config) -> Iterator[str]:
    """The cells whose text would give something away, because it is not marked as nbgrader needs it to be."""
    regions = cell_errors.regions(config)
    cells = [cell_from(cell) for cell in shown.cells]
    asked_for = {call.answer for cell in cells if cell.is_check for call in check_calls(cell.source)}
    asked_for -= {name for cell in cells if cell.answer for name in cell.defines}
    for place, (cell, theirs) in enumerate(zip(source.cells, cells)):
        name = cell_errors.cell_label(cell, place)
        if utils.is_solution(cell) and regions[0].begin not in cell.source:
            continue  # none of it is handed out
        unopened = [region for region in regions if _ends_unopened(cell, region)]
        if marker := marker_in(theirs.source):
            spellings = ", ".join(region.begin for region in regions)
            yield f"{name} would be handed out with {marker!r} and what it marks. nbgrader knows only {spellings}."
        elif unopened:
            yield f"{name} has {unopened[0].end} with no {unopened[0].begin}, so the lines above would be handed out."
        elif given_away := ", ".join(sorted(theirs.defines & asked_for)):
            yield f"{name} would hand out the solution to {given_away}. Make it an Autograded answer."
