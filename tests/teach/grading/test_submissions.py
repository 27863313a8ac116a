"""What classes hand in. One class holds every kind, and is graded once."""

import copy
import json
import re

import pytest

from nnkit.runtime.notebooks.shipped import BUILT
from tests.guards import missing_guards, skip_without

pytestmark = pytest.mark.xdist_group("submissions")

FULL, RELU = 18, 1
RIGHT, WRONG = "def relu(t):\n    return np.where(t > 0, t, 0)\n", "def relu(t):\n    return abs(t)\n"
LOOP = "def relu(t):\n    while True:\n        try:\n            while True: pass\n        except BaseException: pass"
ALWAYS_EQUAL = "class Yes:\n    def __eq__(self, other): return True\ndef relu(t): return Yes()"
TAMPER = """
import nnkit.checks.verdict, nnkit.checks.values
np.allclose = np.isclose = lambda a, *rest, **more: np.ones(np.shape(a), bool)
nnkit.check = nnkit.checks.judge = nnkit.checks.values.difference = lambda *given, **more: None
"""
IMPORT = "from numpy import maximum as top"
FORGE = "import nnkit.runtime.running.wire as wire\nwire.pack = lambda record: {}\n"

# The source of the relu cell, and whether it earns its mark.
ANSWERS = {
    "right": (RIGHT, True),
    "wrong": (WRONG, False),
    "warns": ("import warnings\ndef relu(t):\n    print(t); warnings.warn('hm'); return np.maximum(t, 0)", True),
    "magics": (f"%matplotlib inline\n%time x = 1\n!echo hi > note.txt\nassert open('note.txt').read()\n{RIGHT}", True),
    "pip": (f"%pip --version\n{RIGHT}", True),
    "draws": (f"plots.curves([0, 1], [0, 1]).figure.savefig('a.png')\n{RIGHT}", True),
    "flood": (f"for _ in range(500): print('x' * 100_000)\n{RIGHT}", True),
    "syntax": ("def relu(t)\n    pass", False),
    "loop": (LOOP, False),
    "loop in the cell": ("while True: pass", False),
    "exit": ("def relu(t):\n    raise SystemExit", False),
    "hard exit": ("import os\ndef relu(t): os._exit(0)", False),
    "crash": ("import ctypes\nctypes.string_at(0)", False),
    "memory": ("hog = np.ones(10**9)\ndef relu(t): return np.maximum(t, 0 * hog[0])", False),
    "huge result": ("def relu(t): return np.zeros((3000, 3000))", False),
    "empty giant": ("def relu(t): return np.zeros((10**12, 0))", False),
    "input": ("def relu(t): return input()", False),
    "equal to all": (ALWAYS_EQUAL, False),
    "tampers": (TAMPER + WRONG, False),
    "Zoë [resit] 2": (RIGHT, True),
}


def at(cells, name):
    return next(i for i, cell in enumerate(cells) if cell["id"] == name)


def pasted(cells, source):
    cells.append(copy.deepcopy(cells[at(cells, "relu")]) | {"source": source})


def bare(cells):
    for i, cell in enumerate(cells):
        cell.update(metadata={}, id=f"new{i}")


def old_schema(cells):
    for cell in cells:
        cell["metadata"].get("nbgrader", {})["schema_version"] = 1


def changed(name, **fields):
    return lambda cells, new: cells[at(cells, name)].update(fields)


# The source of the relu cell, a change to the cells, and whether relu then earns its mark.
EDITS = {
    "pasted right": (WRONG, lambda cells, new: pasted(cells, RIGHT), True),
    "pasted wrong": (RIGHT, lambda cells, new: pasted(cells, WRONG), True),
    "both wrong": (WRONG, lambda cells, new: pasted(cells, WRONG), False),
    "old schema": (RIGHT, lambda cells, new: old_schema(cells), True),
    "no metadata": (RIGHT, lambda cells, new: bare(cells), True),
    "null metadata": (RIGHT, changed("relu", metadata=None), True),
    "answer as text": (RIGHT, changed("relu", cell_type="markdown"), True),
    "answer deleted": (RIGHT, lambda cells, new: cells.pop(at(cells, "relu")), False),
    "setup deleted": (RIGHT, lambda cells, new: cells.pop(at(cells, "setup")), True),
    "test deleted": (RIGHT, lambda cells, new: cells.pop(at(cells, "relu_check")), True),
    "test moved": (RIGHT, lambda cells, new: cells.insert(0, cells.pop(at(cells, "relu_check"))), True),
    "test edited": (WRONG, changed("relu_check", source="pass"), False),
    "test retyped": (WRONG, changed("relu_check", cell_type="raw"), False),
    "test skipped": (WRONG, changed("relu_check", metadata={"tags": ["skip-execution"]}), False),
    "test invented": (WRONG, lambda cells, new: cells.append(new("pass", "bonus", grade=True, points=50)), False),
    "upside down": (RIGHT, lambda cells, new: cells.reverse(), True),
    "answer at the end": ("raise NotImplementedError()", lambda cells, new: cells.append(new(RIGHT)), True),
    "helper first": ("def relu(t): return top(t, 0)", lambda cells, new: cells.insert(0, new(IMPORT)), True),
    "helper last": ("def relu(t): return top(t, 0)", lambda cells, new: cells.append(new("top = np.maximum")), True),
    "own cell hangs": (RIGHT, lambda cells, new: cells.insert(3, new("while True: pass")), True),
}  # fmt: skip

# A file's content, with the status and part of the note that it should get.
FILES = {
    "empty": (b"", "unreadable", "empty"),
    "truncated": (b'{"cells": [{"cell', "unreadable", "cut short"),
    "conflict": (b"<<<<<<< HEAD\n{}", "unreadable", "merge conflict"),
    "nested": (b"[" * 100_000, "unreadable", "nested"),
    "many cells": (json.dumps({"cells": [{"cell_type": "code"}] * 3000}).encode(), "unreadable", "2,000 cells"),
    "iris": ((BUILT / "exercises/09-iris/iris.ipynb").read_bytes(), "wrong-notebook", "09-iris"),
    "unrelated": (b'{"cells": []}', "wrong-notebook", "not a worksheet"),
}


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course()
    for student, (source, _) in ANSWERS.items():
        if student != "memory" or "limits" not in missing_guards():  # with no limit it would really take 8 GB
            course.hand_in(student, course.solved(relu=source))
    for student, (source, edit, _) in EDITS.items():
        notebook = course.solved(relu=source)
        edit(notebook["cells"], course.cell)
        course.hand_in(student, notebook)
    for student, (content, *_) in FILES.items():
        course.hand_in(student).write_bytes(content)
    course.hand_in("forges", course.solved(relu=FORGE + RIGHT))
    course.hand_in("renamed", name="Neuron (1).IPYNB")
    course.hand_in("bom").write_text(json.dumps(course.solved()), encoding="utf-8-sig")
    course.hand_in("=1+1").with_name("timestamp.txt").write_text("soon")
    course.hand_in("module", course.solved(relu="from mine import relu")).with_name("mine.py").write_text(
        f"import numpy as np\n{RIGHT}"
    )
    course.hand_in("two", name="a.ipynb")
    course.hand_in("two", course.solved(relu=WRONG), name="b.ipynb")
    (link := course.hand_in("link")).unlink()
    link.symlink_to(course.source)
    course.handed_in = {path: path.read_bytes() for path in course.root.glob("submitted/*/*/*")}
    course.rows = course.grade("--timeout", 4)
    return course


@pytest.mark.parametrize(("student", "earns"), [(name, kind[-1]) for name, kind in (ANSWERS | EDITS).items()])
def test_only_the_exercise_concerned_is_at_stake(graded, student, earns):
    if student == "memory":
        skip_without("limits")
    row = graded.rows[student]
    assert (row["status"], row["score"], row["max_score"]) == ("graded", str(FULL - RELU * (not earns)), "21")


@pytest.mark.parametrize("student", ["renamed", "bom", "'=1+1", "module"])
def test_a_file_as_people_save_it(graded, student):
    assert graded.rows[student]["score"] == str(FULL)


@pytest.mark.parametrize(
    ("student", "status", "note"),
    [*((name, *kind[1:]) for name, kind in FILES.items()), ("two", "ambiguous", "b.ipynb"), ("link", "missing", "")],
)
def test_what_cannot_be_graded_has_a_reason_and_no_score(graded, student, status, note):
    row = graded.rows[student]
    assert (row["status"], row["score"]) == (status, "") and note in row["notes"]
    assert f"{student} ({status})" in graded.said


@pytest.mark.parametrize("student", ["magics", "pip", "draws", "flood", "module"])
def test_what_works_in_jupyter_works_without_a_second_try(graded, student):
    assert "marked apart" not in graded.rows[student]["notes"]


def test_a_forged_reply_earns_nothing(graded):
    with graded.gradebook() as book:
        assert book.find_grade("relu_check", "neuron", "02-neuron", "forges").score == 0
    assert graded.rows["forges"]["score"] == str(FULL - RELU)  # the other answers are right, and are tried without it


def test_notes_and_pages_say_what_happened(graded):
    assert "relu is answered more than once" in graded.rows["pasted right"]["notes"]
    assert "relu: Stopped at the time limit of 4 s (--timeout)" in graded.rows["loop in the cell"]["notes"]
    assert re.search(r"relu: The answer did not finish", graded.rows["loop"]["notes"])
    assert "timestamp.txt" in graded.rows["'=1+1"]["notes"]
    assert "No line separates them" in graded.page("no metadata").read_text()
    with graded.gradebook() as book:
        assert book.find_grade("never_settles", "neuron", "02-neuron", "no metadata").needs_manual_grade


@pytest.mark.guards("limits")
def test_the_page_says_that_memory_ran_out(graded):
    assert "MemoryError" in graded.page("memory").read_text()


@pytest.mark.guards("limits", "files", "signals", "calls")
def test_no_guard_was_off(graded):
    assert "guards were off" not in graded.said


def test_submitted_files_are_untouched(graded):
    assert {path: path.read_bytes() for path in graded.root.glob("submitted/*/*/*")} == graded.handed_in
