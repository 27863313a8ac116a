"""Slips in the Create Assignment panel."""

import re

import nbformat
import pytest
from click.testing import CliRunner
from nbgrader import preprocessors

from nnkit.cli import main
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.handouts import cell_warnings
from tests.teach.course import sources
from tests.teach.course.sources import cell

PICTURE = "BEGIN MARK SCHEME\n![](attachment:a.png)\nEND MARK SCHEME"
SLIPS = [
    (cell("1", "tests", without=["points"]), r"\(tests\) has no points"),
    (cell("1", "tests", points=None), r"\(tests\) has no points"),
    (cell("1", "tests", points=-1), "has -1 for its points"),
    (cell("1", "written", points="2"), "has '2' for its points"),
    (cell("assert x", "tests", without=["grade_id"]), r"\(which begins 'assert x'\) has no ID"),
    (cell("", "answer", grade_id=""), r"\(which is empty\) has no ID"),
    (cell("1", "tests", "question 1"), "has an ID that nbgrader refuses"),
    (cell("1", "tests", "first"), "has the same ID as cell 3"),
    (cell("1", "tests", cell_type="markdown"), "cannot be Autograder tests"),
    (cell("1", "answer", cell_type="markdown"), "cannot be an Autograded answer"),
    (cell("1", "task", cell_type="code"), "must be Markdown"),
    (cell("1", "tests", schema_version=1), "nbgrader update"),
    (cell("1", "tests", without=["locked"]), "damaged: 'locked' is a required"),
    (cell("### BEGIN SOLUTION", "answer"), "with no END SOLUTION"),
    (cell("### BEGIN HIDDEN TESTS\n" * 2, "tests"), "has BEGIN HIDDEN TESTS twice"),
    (cell(sources.SOLVED), "should be Autograded answer"),
    (cell("BEGIN HIDDEN TESTS\nEND HIDDEN TESTS", "locked"), "should be Autograder tests"),
    (cell(PICTURE, "task"), "picture in its mark scheme"),
]


@pytest.mark.parametrize(("slip", "cause"), SLIPS)
def test_what_nbgrader_refuses_is_told_by_its_cell_and_its_cause(tmp_path, capfd, slip, cause):
    with pytest.raises(UserError, match=f"Cell 4 .*{cause}"):
        Assignment(sources.write(tmp_path, slip), "hw")
    assert capfd.readouterr().err == ""
    notebook = nbformat.read(tmp_path / "source/hw/hw.ipynb", 4)
    with pytest.raises(Exception, match=r"(?i)validate|schema|solution|hidden|attachment"):
        for step in ("ClearSolutions", "CheckCellMetadata", "ClearHiddenTests", "ClearMarkScheme"):
            getattr(preprocessors, step)().preprocess(notebook, {})


@pytest.mark.parametrize("words", ["course check", "course handout", "course gradescope", "grade", "export"])
def test_every_command_tells_every_slip(tmp_path, monkeypatch, words):
    monkeypatch.chdir(sources.write(tmp_path, SLIPS[0][0], cell("1", "tests", "first")))
    (tmp_path / "r.csv").write_text("ID,Marks\n1,\n")
    roster = ["--roster", "r.csv"] if words == "export" else []
    done = CliRunner().invoke(main, [*words.split(), "hw", *roster])
    assert done.exit_code == 1
    assert "Cell 4 (tests) has no points" in done.output and "Cell 5 (first) has the same ID" in done.output


@pytest.mark.parametrize(
    ("doubtful", "caution"),
    [
        (cell("1", "tests", points=0), "is worth 0 points"),
        (cell("1", "tests", cell_type="raw"), "never run"),
        (cell("def f(x):\n    return x", "answer"), "without the line that names f"),
        (cell('nnkit.check("relu", relu)', "locked"), "earns no automatic marks"),
        (cell('for _ in range(2):\n    nnkit.check("relu", relu)', "tests"), "inside the student's process"),
        (cell('name = "relu"\nnnkit.check(name, relu)', "tests"), "inside the student's process"),
        (cell('import nnkit\n# ReLU\nnnkit.check( "relu",relu )  # 1 point', "tests"), None),
        (cell('nnkit.check("relu", relu)\nnnkit.check("tanh", tanh)', "tests"), None),
        (cell('# not nnkit.check("relu", relu)\nassert True', "tests"), None),
    ],
)
def test_what_nbgrader_accepts_but_was_hardly_meant(tmp_path, doubtful, caution):
    assignment = Assignment(sources.write(tmp_path, doubtful), "hw")
    (sheet,) = assignment.worksheets
    found = list(cell_warnings.for_worksheet(sheet, assignment.blank_task(sheet, 30, "")))
    if caution:
        assert len(found) == 1 and found[0].startswith("Cell 4 ") and caution in found[0]
    else:
        assert found == []


@pytest.mark.slow
def test_a_numpy_result_is_a_warning_that_the_graders_differ(tmp_path, monkeypatch):
    share = "import numpy as np\nnp.mean([double(1) == 2, double(2) == 4])"
    hidden = f"### BEGIN HIDDEN TESTS\n{share}\n### END HIDDEN TESTS"
    plain = share.replace("np.mean(", "float(np.mean(") + ")"
    cells = [cell(share, "tests", "share"), cell(hidden, "tests", "hidden"), cell(plain, "tests", "plain")]
    monkeypatch.chdir(sources.write(tmp_path, *cells))
    done = CliRunner().invoke(main, ["course", "check"])
    assert done.exit_code == 0 and "hw: sound, 4 points" in done.output
    assert re.findall(r"nnkit and stock nbgrader will differ on (\w+)", done.output) == ["share", "hidden"]


@pytest.mark.slow
def test_solutions_that_pass_only_because_an_accident_is_forgiven_are_unsound(tmp_path, monkeypatch):
    broken = cell("import no_such_module\n" + sources.SOLVED.replace("double", "twice"), "answer", "twice")
    monkeypatch.chdir(sources.write(tmp_path, broken, cell("assert twice(3) == 6", "tests", "second")))
    result = CliRunner().invoke(main, ["course", "check", "hw"])
    assert result.exit_code == 1
    assert "do not run cleanly from top to bottom" in result.output
    assert "no_such_module" in result.output
