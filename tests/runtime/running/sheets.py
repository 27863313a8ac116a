"""Mark a made-up student's cells in this process."""

from dataclasses import replace

from nnkit.runtime.notebooks.cells import Cell, read
from nnkit.runtime.notebooks.merge import merge
from nnkit.runtime.notebooks.shipped import BUILT
from nnkit.runtime.running.marking import mark
from nnkit.runtime.running.task import Task

NAMES = ("setup", "relu", "sigmoid", "tanh")  # a part of the worksheet is quicker than all of it
FULL = 5


def _part(folder):
    cells = read(BUILT / folder / "02-neuron/neuron.ipynb")
    return [cell for cell in cells if cell.grade_id.partition("_check")[0] in NAMES]


BLANK, SOLVED = _part("exercises"), _part("solutions")


def changed(cells, after=None, **sources):
    """The cells with some sources replaced, and with the student's own cells `after` some of the course's."""
    result = []
    for cell in cells:
        result.append(replace(cell, source=sources[cell.id], given=()) if cell.id in sources else cell)
        result += [Cell(source) for source in (after or {}).get(cell.id, [])]
    return result


def marked(cells, course=BLANK, hidden=None, timeout=20, files=None):
    """The result, with the `scores` by test and the `total`. `hidden` has the hidden lines of tests, by their ids."""
    hidden = hidden or {}
    secret = {i: f"{cell.source}\n{hidden[cell.id]}" for i, cell in enumerate(course) if cell.id in hidden}
    entries = merge(course, cells).entries
    result = mark(Task(entries, secret, files or {}, timeout, (), "salt"))
    result.tests = {entries[i].cell.id: found for i, found in result.marks.items() if entries[i].cell.is_check}
    result.total = sum(found.score for found in result.tests.values())
    return result


def locked(name, source):
    return Cell(source, grade_id=name, id=name)


def answer(name, source="raise NotImplementedError()"):
    return Cell(source, grade_id=name, id=name, answer=True)


def graded(name, source, points=1):
    return Cell(source, grade_id=name, id=name, graded=True, points=points)
