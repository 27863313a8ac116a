"""A small made-up worksheet, and the things that students do to one."""

from dataclasses import replace

from hypothesis import strategies as st

from nnkit.runtime.notebooks.cells import Cell


def answer(name, source=None):
    return Cell(source or f"def {name}(t):\n    raise NotImplementedError()", grade_id=name, answer=True, id=name)


def check(name):
    return Cell(f'nnkit.check("{name}", {name})', grade_id=f"{name}_check", graded=True, points=1, id=f"{name}_check")


def text(name):
    return Cell(f"About {name}.", code=False, id=f"about-{name}")


SETUP = Cell("import numpy as np", grade_id="setup", id="setup")
EXPERIMENT = Cell("print(relu(1), tanh(1))", id="experiment")
WRITTEN = Cell("YOUR ANSWER HERE", code=False, grade_id="why", graded=True, answer=True, points=3, id="why")
COURSE = [
    *(text("the sheet"), SETUP),
    *(text("relu"), answer("relu"), check("relu")),
    *(text("tanh"), answer("tanh"), check("tanh")),
    *(EXPERIMENT, text("why"), WRITTEN),
]
EDITS = ["type", "delete", "move", "copy", "add code", "add text", "redefine", "lose ids", "change kind"]


@st.composite
def students_notebooks(draw, edits=EDITS):
    """The course's notebook after some edits. Each thing that is typed holds a word of its own, such as typed3."""
    cells = list(COURSE)
    for number, edit in enumerate(draw(st.lists(st.sampled_from(edits), max_size=10))):
        here, there = (draw(st.integers(0, len(cells) - 1)) for _ in range(2))
        cell, word = cells[here], f"typed{number}"
        if edit == "type":
            cells[here] = replace(cell, source=f"{cell.source}\n{word} = 1")
        elif edit == "delete":
            del cells[here]
        elif edit == "move":
            cells.insert(there, cells.pop(here))
        elif edit == "copy":
            cells.insert(there, replace(cell, source=f"{cell.source}\n{word} = 1", id=word))
        elif edit in ("add code", "add text"):
            cells.insert(there, Cell(f"{word} = 1", code=edit == "add code", id=word))
        elif edit == "redefine":
            cells.insert(there, Cell(f"def relu(t):\n    return '{word}'", id=word))
        elif edit == "lose ids":
            cells[here] = Cell(cell.source, cell.code)
        else:
            cells[here] = replace(cell, code=not cell.code)
    return cells
