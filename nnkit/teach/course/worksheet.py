"""One source notebook of an assignment, in the forms that students and the grader see."""

import re
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import nbformat
from nbgrader import preprocessors
from traitlets.config import Config

from nnkit.runtime.notebooks.cells import Cell, cell_from
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course import autotests, cell_errors, student_version, totals
from nnkit.teach.course.config import inside


@dataclass(frozen=True)
class Worksheet:
    path: Path
    full: nbformat.NotebookNode  # with the hidden tests, but without the solutions
    shown: nbformat.NotebookNode  # as students get it
    cells: list[Cell]  # of `shown`
    secret: dict[int, str]  # in full, each test that has a hidden part, by its place
    source: nbformat.NotebookNode  # with the solutions too

    @property
    def name(self) -> str:
        """What nbgrader's gradebook calls it."""
        return self.path.stem

    @cached_property
    def worth(self) -> dict[str, float]:
        """The points of each cell that takes a score, by its name."""
        described = (cell["metadata"].get("nbgrader", {}) for cell in self.shown["cells"])
        return {each["grade_id"]: float(each["points"]) for each in described if each.get("grade") or each.get("task")}

    @property
    def tests(self) -> dict[str, float]:
        """The points of each cell that earns some automatically, by its name."""
        return {cell.grade_id: cell.points for cell in self.cells if cell.is_check and cell.code and cell.points}

    @property
    def points(self) -> float:
        return sum(cell.points for cell in self.cells)

    @property
    def checked(self) -> set[str]:
        """The exercises that its tests hand to `nnkit.check`."""
        text = "\n".join(cell.source for cell in self.full.cells)
        return set(re.findall(r"""check\(\s*["'](\w+)""", text))


def _preprocessed(notebook: nbformat.NotebookNode, steps: list[str], config: Config) -> nbformat.NotebookNode:
    """Copy the notebook, and put it through some of the steps of `nbgrader generate_assignment`."""
    notebook = deepcopy(notebook)
    for step in [*steps, "ComputeChecksums"]:
        notebook, _ = getattr(preprocessors, step)(config=config).preprocess(notebook, {})
    return notebook


def _whole_source(path: Path, config: Config) -> nbformat.NotebookNode:
    """Read the source notebook, add its header and footer, write out its AUTOTEST lines, and correct its totals."""
    source = nbformat.read(path, 4)
    language = source.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise UserError(f"{path} is in {language}, and nnkit runs only Python. Grade it with `nbgrader autograde`.")
    with inside(Path(config.CourseDirectory.root)):
        source, _ = preprocessors.IncludeHeaderFooter(config=config).preprocess(source, {})
        if errors := cell_errors.find(source, config):
            raise UserError("\n  ".join([f"{path} cannot be used.", *errors]))
        autotests.instantiate(source, path, config)
    totals.correct(source.cells)
    return source


def load(path: Path, config: Config) -> Worksheet:
    """Read a source notebook in all its forms. `config` is the course's nbgrader configuration."""
    try:
        source = _whole_source(path, config)
        full = _preprocessed(source, ["LockCells", "ClearSolutions", "ClearOutput", "CheckCellMetadata"], config)
        shown = student_version.notebook(_preprocessed(full, ["ClearHiddenTests", "ClearMarkScheme"], config))
    except (RuntimeError, ValueError, nbformat.ValidationError) as error:
        raise UserError(f"{path} cannot be used: {error}") from None
    cells = [cell_from(cell) for cell in shown.cells]
    secret = {}
    for place, (cell, in_full) in enumerate(zip(cells, full.cells)):
        if cell.is_check and cell.code and cell.source != in_full.source:
            secret[place] = in_full.source
    return Worksheet(path, full, shown, cells, secret, source)
