"""Write the made-up students' notebooks. Their answers are in the TOML files beside this one."""

import base64
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from nnkit.runtime.notebooks.cells import Cell, Json, read

SAVE_FIGURE = "import sys, matplotlib.pyplot; matplotlib.pyplot.savefig(sys.argv[1], dpi=80, bbox_inches='tight')"


def class_answers(chapter: str) -> list[dict[str, str]]:
    """Read what each student typed, by the id of its cell."""
    return tomllib.loads(Path(__file__).with_name(f"{chapter}.toml").read_text(encoding="utf-8"))["student"]


def _outputs_of(cells: list[Cell]) -> list[Json]:
    """Run these cells, and return what the last prints and draws, as Jupyter would save it."""
    program = "\n".join([*(cell.source for cell in cells), SAVE_FIGURE])
    environment = os.environ | {"MPLBACKEND": "agg", "PYTHONUTF8": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        figure = Path(scratch, "figure.png")
        printed = subprocess.check_output(
            [sys.executable, "-", figure], input=program, env=environment, encoding="utf-8"
        )
        picture = {"image/png": base64.b64encode(figure.read_bytes()).decode()}
    text = [{"output_type": "stream", "name": "stdout", "text": printed}] if printed else []
    return [*text, {"output_type": "display_data", "data": picture, "metadata": {}}]


class DemoWorksheet:
    """A chapter's blank worksheet. Its Experiment is run once, with the solutions, for the whole class."""

    def __init__(self, root: Path, chapter: str) -> None:
        self._blank = next((root / "release" / chapter).glob("*.ipynb"))
        self.name = self._blank.name
        source = read(root / "source" / chapter / self.name)
        self.solved = {cell.id: cell.source for cell in source if cell.answer}
        code = [cell for cell in source if cell.code and not cell.is_check]
        self._experiment, self._outputs = code[-1].id, _outputs_of(code)

    def filled(self, answers: dict[str, str]) -> str:
        notebook = json.loads(self._blank.read_bytes())
        for cell in notebook["cells"]:
            if answers.get(cell["id"], "").strip():
                cell["source"] = answers[cell["id"]]
            elif cell["id"] == self._experiment:
                cell["outputs"] = self._outputs
        return json.dumps(notebook)
