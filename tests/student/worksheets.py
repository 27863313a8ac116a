"""A made-up student's worksheet."""

import json

from nnkit.runtime.notebooks.shipped import BUILT

SOLVED = BUILT / "solutions/09-iris/iris.ipynb"


def edited(folder, **sources):
    """The solved Iris worksheet with some cells replaced, or removed if given None."""
    notebook = json.loads(SOLVED.read_bytes())
    cells = [cell | {"source": sources.get(cell["id"], cell["source"])} for cell in notebook["cells"]]
    path = folder / "mine.ipynb"
    path.write_text(json.dumps(notebook | {"cells": [cell for cell in cells if cell["source"] is not None]}))
    return path
