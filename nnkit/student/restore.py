"""`nnkit restore`: a clean worksheet that holds whatever the student typed that can still be read."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nnkit.runtime.notebooks import originals
from nnkit.runtime.notebooks.backups import next_backup
from nnkit.runtime.notebooks.cells import Cell, Damaged, Json, read
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.merge import Entry, answer_names, likeness, renewed
from nnkit.runtime.notebooks.salvage import salvage
from nnkit.runtime.notebooks.shipped import find_notebooks
from nnkit.storage import atomic


class NoCleanCopy(UserError):
    """The notebook is not a version of any worksheet that is at hand."""


@dataclass(frozen=True)
class _Saved:
    """A student's file, and as many of its cells as could be read."""

    content: bytes
    cells: list[Cell]
    damaged: bool


def restore(path: Path, newer: Path | None) -> str:
    """Restore a worksheet, or each one in a folder, and return a summary. `newer` is the clean copy to use."""
    if not path.is_dir():
        return _restore(path, newer)
    summaries = []
    for notebook in find_notebooks(path):
        if newer is None or not notebook.samefile(newer):
            with suppress(NoCleanCopy):
                summaries.append(_restore(notebook, newer))
    if not summaries:
        raise UserError(
            f"There is no worksheet in {path} that nnkit knows. Name one, and a clean copy with --from FILE."
        )
    return "\n\n".join(summaries)


def _restore(path: Path, newer: Path | None) -> str:
    saved = _open(path)
    notebook = _clean_copy(path, saved.cells, newer)
    clean = originals.cells_of(notebook)
    cells = salvage(saved.content, clean) if saved.damaged else saved.cells
    merged = renewed(clean, cells)
    restored = notebook | {"cells": [_as_json(entry, i, notebook) for i, entry in enumerate(merged.entries)]}
    if not saved.damaged and json.loads(saved.content) == restored:
        return f"{path} needs no mending, and was left as it is."

    backup = next_backup(path, ".txt" if saved.damaged else ".ipynb")  # JupyterLab opens a damaged one only as text
    try:
        atomic.write(backup, saved.content)
        atomic.write(path.resolve(), json.dumps(restored, indent=1).encode())
    except OSError as error:
        backup.unlink(missing_ok=True)
        raise UserError(f"{path} could not be restored: {error.strerror}. Nothing was changed.") from None
    return "\n".join(_summary(path, backup, merged.entries, damaged=saved.damaged))


def _open(path: Path) -> _Saved:
    try:
        cells = read(path)
    except Damaged:
        content = path.read_bytes()
        return _Saved(content, salvage(content, []), damaged=True)
    return _Saved(path.read_bytes(), cells, damaged=False)


def _clean_copy(path: Path, cells: list[Cell], newer: Path | None) -> originals.Notebook:
    if newer:
        names = answer_names(read(newer))
        has_answers = any(cell.answer or cell.defines for cell in cells)
        if not likeness(cells, names) and (has_answers or path.name != newer.name):
            raise NoCleanCopy(f"{newer} has none of the exercises in {path}. Nothing was changed.")
        return json.loads(newer.read_bytes())
    notebook = originals.original(path, cells)
    if notebook is None:
        raise NoCleanCopy(f"{path} is not one of nnkit's own worksheets. Name a clean copy with --from FILE.")
    return notebook


def _as_json(entry: Entry, number: int, notebook: originals.Notebook) -> Json:
    cell = entry.cell
    if entry.place is not None:
        fields = dict(notebook["cells"][entry.place])
        if not entry.edited:
            return fields
    elif cell.code:
        fields = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    else:
        fields = {"cell_type": "raw" if cell.raw else "markdown", "metadata": {}}
    if entry.place is None and notebook.get("nbformat_minor", 0) >= 5:  # older formats have no ids
        fields["id"] = f"mine-{number}"
    if cell.attachments and not cell.code:
        fields["attachments"] = cell.attachments
    return fields | {"source": cell.source.splitlines(keepends=True)}


def _summary(path: Path, backup: Path, entries: list[Entry], *, damaged: bool) -> list[str]:
    answers = [entry.cell.grade_id for entry in entries if entry.edited]
    lines = [f"Restored {path}, with your answers to: {', '.join(answers) or 'nothing'}."]
    if any(entry.place is None for entry in entries):
        lines.append("Everything else that you typed is in cells of its own, where you typed it.")
    if damaged:
        lines.append(
            "The file was damaged, so look through your answers. If it held two versions of one, both are kept."
        )
        checkpoint = path.parent / ".ipynb_checkpoints" / f"{path.stem}-checkpoint.ipynb"
        if checkpoint.exists():
            lines.append(f"If something is missing, JupyterLab's earlier copy may have it: {checkpoint}")
    lines.append(f"The old file is {backup}.")
    lines.append("If the notebook is open in JupyterLab, choose File > Reload Notebook from Disk.")
    return lines
