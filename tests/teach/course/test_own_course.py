"""An instructor's own course, made by following the manual."""

import csv
import json
import os
import re
import shlex
import shutil
import site
import subprocess
import sys
import zipfile

import nbformat
import pytest

from tools.sources import ROOT

MANUAL = (ROOT / "docs/private-exercises.md").read_text(encoding="utf-8")
PRIVATE, CHECK, *_ = re.findall(r"```python\n(.*?)```", MANUAL, re.S)
RIGHT = "def huber(r, delta):\n    m = np.minimum(abs(r), delta)\n    return m * (abs(r) - m / 2)"
SQUARED = "def huber(r, delta):\n    return 0.5 * r * r"
COPIED = """def huber(r, delta):
    from nnkit.checks import sealed
    from pathlib import Path
    return sealed.unseal(sealed.sealed_in(Path())["huber"]).reference(r, delta)"""


def change(path, drop=(), add=(), **sources):
    notebook = json.loads(path.read_bytes())
    kept = [cell for cell in notebook["cells"] if cell["id"] not in drop]
    notebook["cells"] = [cell | {"source": sources.get(cell["id"], cell["source"])} for cell in kept] + list(add)
    path.write_text(json.dumps(notebook))
    return notebook


@pytest.fixture
def own(course):
    """Chapter 2 has 18 automatic points. This course drops relu's 1, and adds huber's 3."""
    (course.root / "private").mkdir()
    (course.root / "private/huber.py").write_text(PRIVATE)
    solution = RIGHT.replace(":\n", ":\n    ### BEGIN SOLUTION\n") + "\n    ### END SOLUTION"
    answer = course.cell(solution, "huber", solution=True, locked=False, grade=False, task=False)
    check = course.cell(CHECK, "huber_check", grade=True, points=3, task=False)
    change(course.source, drop=("relu", "relu_check"), add=[answer, check])
    return course


def handed_out(course, *options):
    course.run("nnkit", "course", "handout", "02", *options)
    zipfile.ZipFile(course.root / "handout.zip").extractall(course.root / "home")
    return course.root / "home/exercises/02-neuron/neuron.ipynb"


def test_students_check_a_private_exercise_without_its_reference_and_are_graded_on_other_inputs(own):
    said = own.run("nnkit", "course", "check")
    assert "02-neuron: sound, 23 points\n  Warning: the task '1. ReLU' has no points" in said
    assert "09-iris: sound" in said
    path = handed_out(own)
    nbformat.validate(nbformat.read(path, 4))
    texts = {file.name: file.read_text(encoding="utf-8") for file in (own.root / "home").rglob("*.*")}
    assert texts.keys() == {"neuron.ipynb", "huber.check.json", "02-neuron.ipynb", "START-HERE.txt"}
    assert not re.search(r"abs\(r\)|SOLUTION|Model answer|Marking guide", "".join(texts.values()))
    for student, answer in {"right": RIGHT, "copied": COPIED, "squared": SQUARED}.items():
        own.hand_in(student, change(path, huber=answer))
    said = own.run("nnkit", "check", path, status=1)
    assert "Large residuals are still squared" in said and "0/20  in all" in said and " relu:" not in said
    assert {student: row["score"] for student, row in own.grade().items()} == {
        "right": "3",
        "copied": "0",
        "squared": "0",
    }
    feedback = (own.root / "feedback/right/02-neuron/neuron.html").read_text(encoding="utf-8")
    assert "never settle?" in feedback and "&lt;details" not in feedback
    assert "Large residuals are still squared" in (own.root / "grades/02-neuron.html").read_text(encoding="utf-8")

    change(path, drop=["huber_check"], huber=RIGHT)
    own.run("nnkit", "restore", path)
    said = own.run("nnkit", "check", path, status=1)
    assert "3/20  in all" in said and "Warning" not in said

    (own.root / "private/huber.py").write_text(PRIVATE.replace("return np.where", "return 2 * np.where"))
    assert own.grade()["right"]["status"] == "not-judged" and "your own solutions fail it" in own.said


@pytest.mark.parametrize(
    ("options", "said"), [([], "turned the worked solutions off"), (["--allow-solutions"], "def tanh")]
)
def test_a_hand_out_in_a_real_kernel(own, options, said):
    from nbclient import NotebookClient

    path = handed_out(own, *options)
    notebook = nbformat.read(path, 4)
    setup = next(cell for cell in notebook.cells if cell.id == "setup")
    notebook.cells = [setup, nbformat.v4.new_code_cell(f"{RIGHT}\n{CHECK}nnkit.solution('tanh')")]
    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    printed, shown = notebook.cells[1].outputs
    assert printed.text == "huber: passed\n" and said in shown.data["text/markdown"]


def test_an_unsound_course_is_told_why(own):
    free = own.cell("assert True", "free", grade=True, points=2, task=False)
    wrong = "def tanh(t):\n    ### BEGIN SOLUTION\n    return t\n    ### END SOLUTION"
    change(own.source, drop=["ramp_check"], add=[free], tanh=wrong)
    (own.root / "private/huber.py").write_text(PRIVATE.replace("[-2, -0.5, 0.5, 2]", "0.5"))
    said = own.run("nnkit", "course", "check", "02", status=1)
    assert "free gives 2 of 2 to a blank worksheet" in said and "ramp has no test" in said
    assert re.search(r"tanh_check\w* earns 0 of", said) and "the mistake no_tails can pass" in said
    for old, new, cause in [
        ("import numpy as np", "import nonsense", "huber.py, line 1: ModuleNotFoundError"),
        ('"delta": delta', '"delta": abs', "its reference raised TypeError"),
        ('Exercise("huber"', 'Exercise("relu"', "the id 'relu' is taken"),
    ]:
        (own.root / "private/huber.py").write_text(PRIVATE.replace(old, new))
        assert cause in own.run("nnkit", "course", "check", "02", status=1)


def test_a_hand_out_whose_solutions_fail_is_not_written(own):
    (own.root / "private/huber.py").write_text(PRIVATE.replace("return np.where", "return 2 * np.where"))
    assert "the solutions of neuron.ipynb fail at huber_check" in own.run("nnkit", "course", "handout", "02", status=1)
    assert not (own.root / "handout.zip").exists()


def test_a_solution_in_a_file_beside_the_notebook_is_not_handed_out(own):
    own.source.with_name("draft.py").write_text("### BEGIN SOLUTION\n")
    assert "draft.py would hold a solution" in own.run("nnkit", "course", "handout", "02", status=1)
    assert not (own.root / "handout.zip").exists()


def test_the_gradescope_scripts_on_the_documented_layout(own, tmp_path):
    assert "points to 20" in own.run("nnkit", "course", "gradescope", "02")
    with zipfile.ZipFile(own.root / "autograder.zip") as packed:
        assert packed.getinfo("run_autograder").external_attr >> 16 & 0o111
        packed.extractall(tmp_path / "source")
    shutil.copy(tmp_path / "source/run_autograder", tmp_path)
    libraries = tmp_path / f"venv/lib/python3.{sys.version_info.minor}/site-packages"
    for folder in (libraries, tmp_path / "submission", tmp_path / "results"):
        folder.mkdir(parents=True)
    (libraries / "ours.pth").write_text(site.getsitepackages()[0])  # so that pip has nothing to download
    env = {"AUTOGRADER": str(tmp_path), "PATH": f"{os.path.dirname(sys.executable)}:{os.defpath}", "PIP_NO_INDEX": "1"}

    def results():
        subprocess.run(["bash", tmp_path / "run_autograder"], env=env, check=True, cwd="/")
        return json.loads((tmp_path / "results/results.json").read_bytes())

    subprocess.run(["bash", tmp_path / "source/setup.sh"], env=env, check=True, cwd="/")
    assert "nothing was handed in" in results()["output"]
    notebook = own.solved()
    notebook["cells"].append(own.cell(SQUARED))
    (tmp_path / "submission/neuron (1).ipynb").write_text(json.dumps(notebook))
    tests = results()["tests"]
    assert (sum(test["score"] for test in tests), sum(test["max_score"] for test in tests)) == (17, 20)
    assert [test["name"] for test in tests if test["status"] == "failed"] == ["huber_check"]
    assert "still squared" in tests[-1]["output"]


def test_the_manuals_walk_through(tmp_path, command, page):
    manual = (ROOT / "docs/instructors.md").read_text(encoding="utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", manual, re.S))
    folder, said = tmp_path, ""
    for program, *words in filter(None, (shlex.split(line, comments=True) for line in re.split(r"\n|&&", script))):
        if program == "cd":
            folder = folder.joinpath(*words)
        else:
            said += command(folder, program, *words)
    assert (
        "28 graded, 1 unreadable, 1 missing" in said and "Filled 28 of 30" in said and "scaled from 21 to 100" in said
    )
    with (tmp_path / "demo/grades/02-neuron-upload.csv").open() as file:
        marks = [row[-1] for row in csv.reader(file)][2:]
    assert [i for i, mark in enumerate(marks, start=1) if not mark] == [2, 30] and len(set(marks)) > 5
    page.goto((tmp_path / "demo/grades/02-neuron.html").as_uri())
    assert re.search(r"\d+ of 29 in \w+: ", page.inner_text("body")) and page.locator("script, link, img").count() == 0

    def rows(name):
        with (tmp_path / "demo/grades" / name).open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    assert [row["student"] for row in rows("02-neuron.csv") if "carries text" in row["notes"]] == ["107"]
    assert [(row["student"], row["other"]) for row in rows("02-neuron-similar.csv")] == [("114", "121")]
    weeks = [rows(f"{name}.csv")[0] for name in ("02-neuron", "03-piecewise-linear", "04-deep-forward")]
    total = sum(100 * float(week["score"]) / float(week["max_score"]) for week in weeks) / 3
    assert float(rows("term-upload.csv")[1]["Term total (9099)"]) == pytest.approx(total, abs=0.01)
    assert (tmp_path / "next-year/source/warm-up").is_dir() and not (tmp_path / "next-year/submitted").exists()
