"""What the notebook shows changes no mark, for today's worksheet or for the released one."""

import shutil
import zipfile

import nbformat
import pytest
from nbgrader.api import Gradebook

from nnkit.student.check import check_sheet
from nnkit.teach.course.create import generate
from tools.sources import ROOT

pytestmark = pytest.mark.slow

NEURON = "02-neuron/neuron.ipynb"
# Right, but it warns; right only for small inputs; wrong; and the rest are blank.
SOME_WRONG = {
    "sigmoid": "def sigmoid(t):\n    return 1 / (1 + np.exp(-t))",
    "tanh": "def tanh(t):\n    return (np.exp(t) - np.exp(-t)) / (np.exp(t) + np.exp(-t))",
    "relu": "def relu(t):\n    return abs(t)",
}


def hand_in(path, answers, *, released=False):
    """Write a made-up student's worksheet."""
    if released:
        with zipfile.ZipFile(ROOT / "tests/releases/v1/graded-course.zip") as course:
            notebook = nbformat.reads(course.read(f"release/{NEURON}").decode(), 4)
    else:
        notebook = nbformat.read(ROOT / "exercises" / NEURON, 4)
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path


def test_nbgrader_marks_solved_wrong_and_blank_worksheets(command, tmp_path):
    shutil.copytree(ROOT / "solutions/02-neuron", tmp_path / "source/02-neuron")
    generate(tmp_path)
    cells = nbformat.read(ROOT / "solutions" / NEURON, 4).cells
    solved = {cell.id: cell.source for cell in cells if cell.cell_type == "code"}
    students = {"solved": solved, "wrong": SOME_WRONG, "blank": {}, "released": SOME_WRONG}
    for name, answers in students.items():
        hand_in(tmp_path / "submitted" / name / NEURON, answers, released=name == "released")
    command(tmp_path, "nbgrader", "autograde", "02-neuron")
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db", "nnkit") as book:
        submissions = {name: book.find_submission("02-neuron", name) for name in students}
        scores = {name: submission.score for name, submission in submissions.items()}
        assert not any(submission.needs_manual_grade for submission in submissions.values())  # none has written
    assert scores == {"solved": 18, "wrong": 3, "blank": 0, "released": 3}
    assert "marks so far" not in (tmp_path / "autograded/wrong" / NEURON).read_text(encoding="utf-8")
    assert "relu: not yet" in command(tmp_path, "nbgrader", "validate", f"submitted/wrong/{NEURON}")


@pytest.mark.parametrize("released", [False, True])
def test_nnkit_check_gives_the_same_marks_and_no_warning(tmp_path, released):
    sheet = check_sheet(hand_in(tmp_path / NEURON, SOME_WRONG, released=released), timeout=30)
    assert sum(outcome.score for outcome in sheet.outcomes) == 3
    assert sheet.warnings == [] and sheet.unwritten == ["never_settles"]
