"""Small made-up courses, written without nbgrader's help."""

import json

SOLVED = (
    "def double(x):\n    ### BEGIN SOLUTION\n    twice_as_much = x + x\n    return twice_as_much\n    ### END SOLUTION"
)
KINDS = {
    "answer": {"solution": True},
    "tests": {"grade": True, "locked": True, "points": 1},
    "written": {"solution": True, "grade": True, "points": 1},
    "task": {"task": True, "locked": True, "points": 1},
    "locked": {"locked": True},
}


def cell(source, kind=None, name=None, cell_type=None, without=(), **marks):
    """`kind` is its type in the Create Assignment panel."""
    cell_type = cell_type or ("markdown" if kind in ("written", "task") else "code")
    made = {"cell_type": cell_type, "source": source, "metadata": {}}
    if cell_type == "code":
        made |= {"outputs": [], "execution_count": None}
    if kind:
        plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "grade_id": name or kind}
        marks = plain | KINDS[kind] | marks
        made["metadata"]["nbgrader"] = {key: value for key, value in marks.items() if key not in without}
    return made


def text(source):
    return cell(source, cell_type="markdown")


def notebook(cells, **metadata):
    numbered = [{"id": f"c{i}"} | each for i, each in enumerate(cells)]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    return json.dumps({"cells": numbered, "metadata": kernel | metadata, "nbformat": 4, "nbformat_minor": 5})


def write(root, *cells, files=None, **metadata):
    """A course whose assignment `hw` has a sound exercise, and then these cells. `files` lie beside the notebook."""
    sound = [cell("import nnkit"), cell(SOLVED, "answer", "double"), cell("assert double(2) == 4", "tests", "first")]
    for name, content in {"hw.ipynb": notebook([*sound, *cells], **metadata), **(files or {})}.items():
        path = root / "source/hw" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
    return root
