import json
import re
import shutil

import pytest

from nnkit.runtime.notebooks.shipped import BUILT
from tests.student.worksheets import SOLVED, edited


def test_a_solved_worksheet_passes_and_a_blank_one_does_not(command, tmp_path):
    assert "13/13  in all, and 4 more to be marked by hand" in command(tmp_path, "nnkit", "check", SOLVED)
    report = command(tmp_path, "nnkit", "check", BUILT / "exercises/09-iris", status=1)
    assert " 0/13  in all" in report and report.count("not attempted") == 7


def test_each_accident_costs_only_its_own_marks(command, tmp_path):
    path = edited(
        tmp_path,
        setup="%matplotlib inline\nimport numpy as np\nimport nnkit\n!echo hello",
        iris_features="def iris_features(M):\n    while True: pass",
        one_against_rest="import os\nos._exit(1)",
        error_rate="def error_rate(P, y):\n    return np.mean(P.argmax(axis=1) == y)",
        error_rate_check="pass",
        confusion_matrix="def confusion_matrix(y, predicted, k)\n    pass",
        reported_error_check=None,
    )
    before = path.read_bytes()
    report = command(tmp_path, "nnkit", "check", "--timeout", 5, status=1)
    assert dict(re.findall(r"0/\d  (\w+): (\w+)", report)) == {
        "iris_features": "stopped",
        "one_against_rest": "stopped",
        "error_rate": "wrong",
        "confusion_matrix": "error",
    }
    assert "the network gets right" in report and "SyntaxError" in report and "8/13  in all" in report
    assert re.findall(r"The check of (\w+) is changed or gone", report) == ["error_rate", "reported_error"]
    assert path.read_bytes() == before


def test_an_answer_that_leans_on_a_deleted_cell_fails(command, tmp_path):
    path = edited(tmp_path, error_rate="def error_rate(P, y):\n    return helper(P, y)")
    assert "name 'helper' is not defined" in command(tmp_path, "nnkit", "check", path, status=1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_saved_on_windows(command, tmp_path, encoding):
    (tmp_path / "Iris (1).IPYNB").write_text(SOLVED.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert "13/13" in command(tmp_path, "nnkit", "check")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a readable notebook"),
        ("<html>", "not a readable notebook"),
        ("[]", "list of cells"),
        ('{"cells": []}', "no check cells"),
    ],
)
def test_a_file_that_is_no_worksheet_is_named_and_the_others_are_still_checked(command, tmp_path, content, cause):
    (tmp_path / "bad.ipynb").write_text(content)
    shutil.copy(SOLVED, tmp_path)
    report = command(tmp_path, "nnkit", "check", "bad.ipynb", "iris.ipynb", status=1)
    assert cause in report and "bad.ipynb" in report and "13/13" in report and "Traceback" not in report


def test_a_pass_that_depended_on_a_deleted_cell_or_a_file_is_warned_of(command, tmp_path):
    path = edited(tmp_path, error_rate="import helpers\ndef error_rate(P, y):\n    return helper(P, y)")
    notebook = json.loads(path.read_bytes())
    saved = [{"output_type": "stream", "name": "stdout", "text": "error_rate: passed\n"}]
    next(cell for cell in notebook["cells"] if cell["id"] == "error_rate_check")["outputs"] = saved
    path.write_text(json.dumps(notebook))
    (tmp_path / "helpers.py").write_text("")
    report = command(tmp_path, "nnkit", "check", status=1)
    assert "error_rate passed in your notebook, but fails from a clean start" in report
    assert "imports helpers.py. Hand that file in too" in report


def test_accidents_cost_nothing_and_each_is_explained(command, tmp_path):
    cells = {cell["id"]: "".join(cell["source"]) for cell in json.loads(SOLVED.read_bytes())["cells"]}
    path = edited(
        tmp_path, setup=f"{cells['setup']}\nimport math", error_rate=f"import no_such_module\n{cells['error_rate']}"
    )
    notebook = json.loads(path.read_bytes())
    written = next(cell for cell in reversed(notebook["cells"]) if "nbgrader" in cell["metadata"])
    written["source"] = ""
    notebook["cells"].insert(notebook["cells"].index(written) + 1, {"cell_type": "markdown", "source": "Because."})
    notebook["cells"].append({"cell_type": "code", "source": "def iris_features(M): return M"})
    path.write_text(json.dumps(notebook))
    report = command(tmp_path, "nnkit", "check", path)
    assert "13/13" in report and "no answer yet" not in report and report.count("Warning") == 4
    for words in ("locked cell `setup`", "`import no_such_module` fails", "define iris_features again", "press Enter"):
        assert words in report


def test_an_instructors_worksheet_that_carries_no_copy_gets_the_same_care(command, tmp_path):
    path = edited(tmp_path)
    notebook = json.loads(path.read_bytes())
    places = {cell["id"]: i for i, cell in enumerate(notebook["cells"])}
    notebook["cells"][places["error_rate_check"]]["metadata"]["nbgrader"]["points"] += 7
    notebook["cells"].insert(places["setup"] + 1, {"cell_type": "code", "source": "np = 3"})
    path.write_text(json.dumps(notebook))
    report = command(tmp_path, "nnkit", "check", path)
    assert "20/20" in report and "`np = 3` in another cell" in report and "no answer yet" not in report


def test_an_answer_that_cannot_be_checked_is_told_why(command, tmp_path):
    path = edited(
        tmp_path,
        error_rate="def error_rates(P, y):\n    return np.mean(P.argmax(axis=1) != y)",
        one_against_rest="def one_against_rest(y, k):\n    raise NotImplementedError()\n    return y == k",
        confusion_matrix="def confusion_matrix(y, predicted, k)\n    pass",
    )
    report = command(tmp_path, "nnkit", "check", path, status=1)
    assert "defines error_rates. Your answer must be called error_rate" in report
    assert "in the cell of one_against_rest, but `raise NotImplementedError()` still runs" in report
    assert "(line 1 of the cell)" in report and "ipython-input" not in report


def test_an_answer_in_another_answers_cell_is_not_told_to_change_its_name(command, tmp_path):
    path = edited(tmp_path, error_rate="def one_against_rest(y, k):\n    return y == k")
    report = command(tmp_path, "nnkit", "check", path, status=1)
    assert "The cell of error_rate does not define it" in report and "must be called" not in report
