"""Read and write a notebook as plain JSON, for commands that edit it. Nothing is validated, repaired or dropped."""

import json
from pathlib import Path

from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.notebooks.errors import UserError
from nnkit.storage import atomic


def normalised(notebook: Json) -> Json:
    """Give each cell metadata and a string for its source, and return the notebook."""
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
        cell["metadata"] = dict(cell.get("metadata") or {})
        if cell["cell_type"] not in ("code", "markdown", "raw"):
            raise ValueError(f"it has a cell of the type {cell['cell_type']!r}")
    return notebook


def read(path: Path) -> Json:
    try:
        return normalised(json.loads(path.read_bytes()))
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise UserError(f"{path} is not a readable notebook ({error}). Open it in JupyterLab, and mend it.") from None


def write(path: Path, notebook: Json) -> None:
    """Write a notebook, laid out as Jupyter would."""
    cells = [cell | {"source": cell["source"].splitlines(keepends=True)} for cell in notebook["cells"]]
    atomic.write(path, json.dumps(notebook | {"cells": cells}, indent=1, sort_keys=True, ensure_ascii=False) + "\n")


def without_outputs(cells: list[Json]) -> list[Json]:
    """Copy the cells, as if they had never been run."""
    unrun: Json = {"outputs": [], "execution_count": None}
    return json.loads(json.dumps([cell | unrun if cell["cell_type"] == "code" else cell for cell in cells]))
