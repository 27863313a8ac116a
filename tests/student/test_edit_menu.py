"""Each command of JupyterLab's Edit menu, applied to a worksheet's file as JupyterLab 4.7's source applies it."""

import ast
import json
import os
import random
from copy import deepcopy
from dataclasses import replace

import nbformat
import pytest

from nnkit.runtime.notebooks.cells import Cell, cell_from, read
from nnkit.runtime.notebooks.merge import merge
from nnkit.runtime.notebooks.shipped import BUILT, notebooks
from nnkit.student.restore import restore
from tests.student.test_restore import loaded, named, saved
from tools.sources import ROOT

# NNKIT_SHEETS=12 tries each command on every cell of every worksheet, and not of one.
SHEETS = {path.stem: path for path in notebooks("exercises")}


def worked(name):
    """A worksheet with the model answers typed in."""
    notebook = loaded(SHEETS[name])
    for model in read(BUILT / "solutions" / SHEETS[name].relative_to(BUILT / "exercises")):
        if model.answer:
            lines = [line for line in model.source.split("\n") if " SOLUTION" not in line]
            named(notebook, model.id)["source"] = "\n".join(lines)
    return notebook


def allows(cell, what):
    return cell["metadata"].get(what, True)


def copy_of(cell, **fields):
    return deepcopy(cell) | {"id": "new"} | fields


def split(cells, i, cursor):
    if allows(cells[i], "editable"):
        top, bottom = cells[i]["source"][:cursor].strip("\n"), cells[i]["source"][cursor:].strip("\n")
        cells[i : i + 1] = [copy_of(cells[i], source=top), cells[i] | {"source": bottom}]


def merge_cells(cells, first, last, active):
    chosen = cells[max(first, 0) : last + 1]
    if len(chosen) > 1 and all(allows(cell, "editable") for cell in chosen):
        cells[max(first, 0) : last + 1] = [copy_of(cells[active], source="\n\n".join(c["source"] for c in chosen))]


def delete(cells, i, rng):
    if allows(cells[i], "deletable"):
        del cells[i]


def paste_and_replace(cells, i, rng):
    pasted = copy_of(rng.choice(cells))
    delete(cells, i, rng)
    cells.insert(i, pasted)


def cut_and_paste(cells, i, rng):
    pasted = copy_of(cells[i])
    delete(cells, i, rng)
    cells.insert(rng.randrange(len(cells)), pasted)


# Undo, Redo, Copy, Select, Find, Go to Line and Clear Outputs change no cell's text or place, or only change it back.
COMMANDS = {
    "Delete or Cut": delete,
    "Cut and Paste": cut_and_paste,
    "Paste Below": lambda cells, i, rng: cells.insert(i + 1, copy_of(cells[i])),
    "Paste Above": lambda cells, i, rng: cells.insert(i, copy_of(cells[i])),
    "Paste and Replace": paste_and_replace,
    "Move Up": lambda cells, i, rng: cells.insert(max(i - 1, 0), cells.pop(i)),
    "Move Down": lambda cells, i, rng: cells.insert(i + 1, cells.pop(i)),
    "Split": lambda cells, i, rng: split(cells, i, rng.randint(0, len(cells[i]["source"]))),
    "Merge Above": lambda cells, i, rng: merge_cells(cells, i - 1, i, i),
    "Merge Below": lambda cells, i, rng: merge_cells(cells, i, i + 1, i),
    "Merge Selected": lambda cells, i, rng: merge_cells(cells, i - 1, i + 1, i),
}


def gist(source, is_code):
    """A cell's text, less what a cut may change without changing its meaning."""
    if not is_code:
        return "".join(source.split())
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return source
    return "".join(ast.unparse(tree).replace("\\n", "").split()).replace("'''", "'").replace('"""', "'")


def gists(cells):
    return [(cell.id, gist(cell.source, cell.code)) for cell in cells]


@pytest.mark.parametrize("command", COMMANDS)
def test_the_grader_sees_the_same_work_after_each_command(command):
    rng = random.Random(command)
    for name in rng.sample(sorted(SHEETS), int(os.environ.get("NNKIT_SHEETS", 1))):
        course = read(SHEETS[name])
        for notebook in (worked(name), loaded(SHEETS[name])):
            before = gists(map(cell_from, notebook["cells"]))
            for i in range(len(course)):
                cells = list(notebook["cells"])
                COMMANDS[command](cells, i, rng)
                entries = merge(course, list(map(cell_from, cells))).entries
                assert gists(entry.cell for entry in entries if entry.place is not None) == before, (name, i)


@pytest.mark.parametrize("command", COMMANDS)
def test_restore_undoes_each_command(tmp_path, command):
    rng, notebook, path = random.Random(1), worked("neuron"), tmp_path / "neuron.ipynb"
    ids = [cell["id"] for cell in notebook["cells"]]
    for name in ("relu-1", "relu", "relu_check", *ids[-4:]):
        cells = list(notebook["cells"])
        COMMANDS[command](cells, ids.index(name), rng)
        path.write_bytes(saved(notebook | {"cells": cells}))
        restore(path, None)
        nbformat.validate(json.loads(path.read_bytes()))
        assert gists(read(path)) == gists(map(cell_from, notebook["cells"])), name


def test_an_answer_is_made_whole_wherever_it_is_cut():
    body = "    # the larger\n    top = np.maximum(t, 0) * 10 - 0\n    return top / 10"
    source = f"import math\n\n\ndef relu(t):\n{body}\n\nrelu(1)"
    course = read(SHEETS["neuron"])[3:6]
    whole = named(loaded(), "relu") | {"source": source}
    for cursor in range(len(source) + 1):
        cells = [whole]
        split(cells, 0, cursor)
        merged = merge(course, list(map(cell_from, cells)))
        assert gists(entry.cell for entry in merged.entries)[1:-1] == [("relu", gist(source, True))], cursor


def test_a_piece_without_metadata_is_joined_but_a_scratch_cell_is_not():
    course = read(SHEETS["neuron"])[4:6]
    top = replace(course[0], source="def relu(t):\n    t = t + 0")
    assert merge(course, [top, Cell("    return t")]).entries[0].cell.source == f"{top.source}\n    return t"
    for scratch in (Cell("    print(1)"), Cell("relu("), replace(top, source="print(relu(1))", id="pasted")):
        assert merge(course, [top, scratch]).entries[0].cell == top


@pytest.mark.parametrize("release", ["v1", "v2"])
@pytest.mark.parametrize("command", ["Merge Above", "Merge Below"])
def test_an_older_worksheets_cells_are_parted_too(release, command):
    course, notebook = read(SHEETS["neuron"]), loaded(ROOT / "tests/releases" / release / "half-done.ipynb")

    def answers(cells):
        return gists(entry.cell for entry in merge(course, list(map(cell_from, cells))).entries if entry.edited)

    for i in range(len(notebook["cells"])):
        cells = list(notebook["cells"])
        COMMANDS[command](cells, i, None)
        assert answers(cells) == answers(notebook["cells"]), i


def test_notes_in_a_question_stay_out_of_the_answer_that_was_merged_with_it():
    cells = worked("neuron")["cells"]
    cells[3]["source"] += "\n\nI must ask about this."
    cells[4]["source"] = answer = "import math\n\n\ndef relu(t):\n    return t"
    merge_cells(cells, 3, 4, 3)
    entries = merge(read(SHEETS["neuron"]), list(map(cell_from, cells))).entries
    assert [entry.cell.source for entry in entries[4:6]] == ["I must ask about this.", answer]


@pytest.mark.slow
def test_nnkit_check_and_the_grader_agree_on_a_split_and_a_merge(command, course, tmp_path):
    notebook = worked("neuron")
    cells = notebook["cells"]
    i = cells.index(named(notebook, "sigmoid"))
    split(cells, i, cells[i]["source"].index("\n"))
    merge_cells(cells, 3, 4, 3)
    (tmp_path / "neuron.ipynb").write_bytes(saved(notebook))
    report = command(tmp_path, "nnkit", "check", "neuron.ipynb")
    assert "18/18" in report and report.count("Warning") == report.count("`nnkit restore`") == 2
    course.hand_in("made-up", nbformat.from_dict(notebook))
    assert course.grade()["made-up"]["score"] == "18"
