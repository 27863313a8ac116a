"""Gradescope's results give nothing away, and there always are some. Whatever is secret here holds the word CANARY."""

import json
import os
import subprocess
import zipfile

import pytest

from nnkit.runtime.running.marking import mark
from nnkit.teach.autograder import container, gradescope
from tests.teach.course import sources
from tests.teach.course.sources import cell

pytestmark = pytest.mark.slow

HIDDEN = (
    "### BEGIN HIDDEN TESTS\nassert double(open('word.txt').read()) == 'CANARYCANARY', 'CANARY'\n### END HIDDEN TESTS"
)


@pytest.fixture
def top(tmp_path):
    """/autograder, as Gradescope lays it out."""
    root = sources.write(
        tmp_path / "course",
        cell(HIDDEN, "tests", "hidden"),
        cell("assert double(3) == 6", "tests", "after"),
        cell("CANARY", "written"),
        files={"solution.py": "def double(x):\n    return 2 * x  # CANARY", "word.txt": "CANARY"},
    )
    gradescope.pack(root, "hw", tmp_path / "a.zip")
    zipfile.ZipFile(tmp_path / "a.zip").extractall(tmp_path / "source")
    for name in ("submission", "results"):
        (tmp_path / name).mkdir()
    return tmp_path


def graded(top, answer):
    (top / "submission/hw.ipynb").write_text(sources.notebook([cell(answer, "answer", "double") | {"id": "c1"}]))
    return gradescope.results(top, "hw")


@pytest.mark.parametrize(
    ("answer", "scores"),
    [
        ("def double(x):\n    return 2 * x", [1, 1, 1]),
        ("def double(x):\n    print(x)\n    return x / 0.5", [1, 0, 1]),
        ("def double(x):\n    raise ValueError(x)", [0, 0, 0]),
        ("from solution import double", [0, 0, 0]),
    ],
)
def test_the_results_hold_nothing_secret(top, answer, scores):
    results = graded(top, answer)
    assert [test["score"] for test in results["tests"]] == scores
    assert [test["visibility"] for test in results["tests"]] == ["visible", "after_published", "visible"]
    assert "CANARY" not in json.dumps(results) and "twice_as_much" not in json.dumps(results)


def test_a_test_that_the_solutions_fail_in_the_container_is_said_to_be_no_mark(top):
    (top / "source/course/source/hw/word.txt").unlink()
    outputs = [test["output"] for test in graded(top, "def double(x):\n    return x + 3")["tests"]]
    assert [output == gradescope.NOT_YOUR_MARK for output in outputs] == [False, True, False]


def test_the_course_is_not_on_the_disk_while_students_code_runs(top, monkeypatch):
    def on_disk():
        return {path: path.read_bytes() for path in (top / "source/course").rglob("*") if path.is_file()}

    before, meanwhile = on_disk(), []
    monkeypatch.setattr(gradescope, "mark", lambda task: meanwhile.append(on_disk()) or mark(task))
    graded(top, "def double(x):\n    return 2 * x")
    assert meanwhile == [{}] and on_disk() == before != {}


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def run(folder, name):
    env = {"AUTOGRADER": str(folder), "PATH": f"{folder}/bin:{os.defpath}"}
    return subprocess.run(["bash", "-c", container.scripts("hw", needs_torch=True)[name]], env=env).returncode


def test_a_run_that_dies_leaves_a_result_that_says_so(tmp_path):
    (tmp_path / "results").mkdir()
    script(tmp_path / "venv/bin/python", "exit 137")
    assert run(tmp_path, "run_autograder") == 137
    assert "not your mark" in json.loads((tmp_path / "results/results.json").read_text())["output"]


def test_an_image_with_an_old_python_gets_a_final_release(tmp_path):
    script(tmp_path / "bin/python3", 'test "$1" != -c')  # it fails the test of its version
    for program in ("tools/bin/uv", "venv/bin/python", "bin/apt-get"):
        script(tmp_path / program, f'echo {program} "$@" >> calls')
    assert run(tmp_path, "setup.sh") == 0
    calls = (tmp_path / "calls").read_text()
    assert calls.startswith("tools/bin/uv venv --seed --python 3.12 venv") and "apt-get" not in calls
    assert "torch==2.13.0+cpu --extra-index-url https://download.pytorch.org/whl/cpu" in calls  # not the 3 GB build
