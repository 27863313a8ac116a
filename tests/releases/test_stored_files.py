"""What users stored with any release opens whole, and keeps its marks. Every student here is made up."""

import csv
import json
import pickle
import re
import zipfile
from pathlib import Path

import pytest
from nbgrader.api import Gradebook
from numpy.testing import assert_allclose

import nnkit
from tools.release import HUBER, RELU, SIGMOID, WRITTEN

RELEASES = sorted(Path(__file__).parent.glob("v*"))

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def column(path, key, value):
    with path.open(encoding="utf-8-sig") as file:
        return {row[key]: row[value] for row in csv.DictReader(file)}


def test_a_pickled_run(release):
    stored = pickle.loads((release / "run.pickle").read_bytes())
    run, (X, y) = stored["run"], nnkit.circles(10)
    assert stored["optimizers"] == [nnkit.SGD(0.2), nnkit.Momentum(0.1, 0.8), nnkit.Adagrad(0.3), nnkit.Adam(0.01)]
    assert type(run) is nnkit.Run and len(run.losses) == 20
    assert_allclose(run.net(X), stored["outputs"])
    assert_allclose(run.validation_losses[9], run.snapshots[10].loss(X, y))
    assert_allclose(nnkit.train(run.snapshots[0], X, y, stored["optimizers"][-1], 20).losses, run.losses)


def test_a_half_done_worksheet_keeps_its_marks_and_its_answers(release, command, tmp_path):
    path = tmp_path / "neuron.ipynb"
    path.write_bytes((release / "half-done.ipynb").read_bytes())

    def marks():
        report = command(tmp_path, "nnkit", "check", path, status=1)
        assert "Warning" not in report and "no answer yet" not in report
        return re.findall(r"([1-9]\d*)/\d+  (\w+)", report)

    assert marks() == [("1", "relu"), ("1", "sigmoid"), ("2", "in")]
    command(tmp_path, "nnkit", "restore", path)
    assert marks() == [("1", "relu"), ("1", "sigmoid"), ("2", "in")]
    assert {RELU, SIGMOID, WRITTEN} <= {"".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]}


def test_a_graded_course_keeps_its_marks_and_comments(release, command, tmp_path):
    zipfile.ZipFile(release / "graded-course.zip").extractall(tmp_path)
    neuron = {"101": "20.75", "102": "18.5", "103": "1", "104": ""}

    def uploaded(chapter, title, *options):
        command(tmp_path, "nnkit", "export", chapter, "--roster", "roster.csv", *options)
        marks = column(tmp_path / f"grades/{chapter}-upload.csv", "ID", title)
        return {student: mark for student, mark in marks.items() if student}

    assert uploaded("02-neuron", "Neuron (1)") == neuron
    command(tmp_path, "nnkit", "grade", "02", "download.zip", "--roster", "roster.csv")
    assert column(tmp_path / "grades/02-neuron.csv", "student", "score") == neuron
    assert uploaded("02-neuron", "Neuron (1)") == neuron
    assert "Well argued." in (tmp_path / "feedback/101/02-neuron/neuron.html").read_text(encoding="utf-8")
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db", "nnkit") as book:
        assert book.find_grade("never_settles", "neuron", "02-neuron", "101").manual_score == 2.5
        assert book.find_comment("never_settles", "neuron", "02-neuron", "101").comment == "Well argued."

    command(tmp_path, "nnkit", "grade", "09")
    assert uploaded("09-iris", "Iris (2)", "--auto-only") == {"101": "13", "102": "0", "103": "", "104": ""}


def test_marks_by_hand_from_a_release_stay_with_their_answers(release, command, tmp_path):
    """The release kept no hand-ins from a download, so its graded notebooks say what was marked."""
    zipfile.ZipFile(release / "graded-course.zip").extractall(tmp_path)

    def scores(*words):
        command(tmp_path, "nnkit", "grade", "02", *words)
        listed = column(tmp_path / "grades/02-neuron.csv", "student", "score")
        assert listed.pop("104", "") == ""  # who handed in nothing, and is listed only if the release kept the roster
        return listed

    assert scores() == {"101": "20.75", "102": "18.5", "103": "1"}
    with zipfile.ZipFile(tmp_path / "download.zip") as old, zipfile.ZipFile(tmp_path / "new.zip", "w") as new:
        reworded, recoded, damaged = old.namelist()
        new.writestr(reworded, old.read(reworded).replace(b"No line separates", b"No plane separates"))
        new.writestr(recoded, old.read(recoded).replace(b"def relu(t):", b"def relu(t):  # again"))
        new.writestr(damaged, "{")
    assert scores("new.zip") == {"101": "18.25", "102": "18.5", "103": "1"}
    assert column(tmp_path / "grades/02-neuron.csv", "student", "notes")["103"].startswith("held back")


def test_a_hand_out_with_a_private_exercise_is_checked_and_graded(release, command, tmp_path):
    zipfile.ZipFile(release / "private-course.zip").extractall(tmp_path / "course")
    zipfile.ZipFile(tmp_path / "course/handout.zip").extractall(tmp_path / "home")
    path = tmp_path / "home/exercises/02-neuron/neuron.ipynb"
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = {"huber": HUBER, "relu": RELU}.get(cell["id"], cell["source"])
    path.write_text(json.dumps(notebook))
    assert "4/21  in all" in command(tmp_path, "nnkit", "check", path, status=1)

    (tmp_path / "handed-in").mkdir()
    (tmp_path / "handed-in/made-up.ipynb").write_text(json.dumps(notebook))
    command(tmp_path / "course", "nnkit", "grade", "02", tmp_path / "handed-in")
    assert column(tmp_path / "course/grades/02-neuron.csv", "student", "score") == {"made-up": "4"}
