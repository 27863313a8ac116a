"""Turn nbgrader's AUTOTEST lines into tests, by running the instructor's solutions."""

import hashlib
import json
from pathlib import Path

import nbformat
from nbgrader.preprocessors import InstantiateTests
from traitlets.config import Config

from nnkit.runtime.notebooks.beside import visible_files
from nnkit.runtime.notebooks.errors import UserError
from nnkit.storage import atomic

CACHE = ".nnkit-cache"


def instantiate(notebook: nbformat.NotebookNode, path: Path, config: Config) -> None:
    """Write the tests out in the notebook, which was read from `path`. The working folder must be the course's.

    They are kept until the source changes. That saves starting a kernel, and the whole class gets the same tests.
    """
    step = InstantiateTests(config=config)
    if not any(cell.cell_type == "code" and step.autotest_delimiter in cell.source for cell in notebook.cells):
        return
    digest = hashlib.sha256(json.dumps([cell.source for cell in notebook.cells]).encode())
    for used in [*visible_files(path.parent), *Path().glob(step.autotest_filename)]:
        if used.suffix != ".ipynb":
            digest.update(used.read_bytes())
    kept = Path(CACHE, f"autotests-{digest.hexdigest()[:20]}.json")
    if not kept.exists():
        try:
            step.preprocess(notebook, {"metadata": {"path": str(path.parent)}})
        except Exception as error:  # nbgrader raises the plain Exception too
            raise UserError(f"The AUTOTEST lines of {path} cannot be made into tests: {error!r}") from None
        atomic.write(kept, json.dumps([cell.source for cell in notebook.cells]))
    for cell, source in zip(notebook.cells, json.loads(kept.read_bytes())):
        cell.source = source
