"""Nothing secret is handed out. Whatever must not go out here holds the word CANARY."""

import json
import shutil
import zipfile

import nbformat
import pytest
from nbgrader.utils import compute_checksum

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.authoring.folder import Folder
from nnkit.teach.course import solution_markers
from nnkit.teach.handouts import handout
from nnkit.teach.handouts.course_check import with_sealed_exercises
from tests.teach.course import sources
from tests.teach.course.sources import cell, text

HIDDEN = "assert True\n### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"


def handed_out(root, *include):
    """The zip's files by name, and what the command says."""
    lines = handout.write([with_sealed_exercises(root, "hw")], root / "out.zip", solutions=False, include=include)
    with zipfile.ZipFile(root / "out.zip") as packed:
        files = {name.removeprefix("exercises/hw/"): packed.read(name).decode() for name in packed.namelist()}
    assert "nnkit start" in files.pop("START-HERE.txt")
    return files, "\n".join(lines)


def pictures(**contents):
    return {"attachments": {f"{name}.png": {"image/png": content} for name, content in contents.items()}}


def test_a_notebook_holds_only_what_is_allowed(tmp_path):
    model = "![](attachment:a.png)\n=== BEGIN SOLUTION ===\nCANARY ![](attachment:b.png)\n=== END SOLUTION ==="
    ran = {"outputs": [{"output_type": "stream", "name": "stdout", "text": "CANARY"}], "execution_count": 3}
    notes = {"note": "CANARY", "tags": ["CANARY", "raises-exception"], "jupyter": {"x": "CANARY"}}
    sources.write(
        tmp_path,
        cell(model, "written") | pictures(a="QUESTION", b="CANARY"),
        cell("CANARY ![](attachment:a.png)", "written", "whole") | pictures(a="CANARY"),
        text("![](attachment:my%20a.png)") | pictures(**{"my a": "FIGURE", "deleted": "CANARY"}),
        cell("raw", cell_type="raw") | pictures(a="CANARY"),
        cell("print(double(1))") | ran | {"metadata": notes},
        cell("x = 'CANARY'", "answer", "unmarked"),
        cell(HIDDEN.format("'CANARY'"), "tests"),
        cell("Draw it.\n=== BEGIN MARK SCHEME ===\nCANARY\n=== END MARK SCHEME ===", "task"),
        widgets={"application/vnd.jupyter.widget-state+json": {"state": {"a": "CANARY"}}},
        nnkit_handout="CANARY",
        language_info={"name": "python", "path": "CANARY"},
        unheard_of={"x": "CANARY"},
    )
    files, _ = handed_out(tmp_path)
    assert list(files) == ["hw.ipynb"] and "CANARY" not in files["hw.ipynb"]
    notebook = nbformat.reads(files["hw.ipynb"], 4)
    nbformat.validate(notebook)
    assert json.loads(notebook.metadata.nnkit_handout)["cells"] == json.loads(files["hw.ipynb"])["cells"]
    assert [each.attachments for each in notebook.cells if "attachments" in each] == [
        {"a.png": {"image/png": "QUESTION"}},
        {"my a.png": {"image/png": "FIGURE"}},
    ]
    assert notebook.cells[7].metadata == {"tags": ["raises-exception"], "jupyter": {}}
    assert all(each.metadata.nbgrader.checksum == compute_checksum(each) for each in notebook.cells[1:5])


@pytest.mark.parametrize(
    "leaky",
    [
        cell(HIDDEN.lower().format("CANARY"), "tests"),
        cell(HIDDEN.replace("TESTS", "TEST").format("CANARY"), "tests"),
        cell(HIDDEN.replace("BEGIN HIDDEN", "BEGIN HIDEN").format("CANARY"), "tests"),
        cell(HIDDEN.format("CANARY")),
        cell(HIDDEN.format("CANARY"), "locked", cell_type="raw"),
        cell("Draw.\n=== Begin Mark Scheme ===\nCANARY\n=== End Mark Scheme ===", "task"),
        cell("Draw.\n**BEGIN MARKING SCHEME**\nCANARY", "task"),
        cell("BEGIN SOLUTION\nx\nEND SOLUTION\nBEGIN MARK SCHEME\nCANARY\nEND MARK SCHEME", "written"),
        cell("BEGIN SOLUTION\nx\nEND SOLUTION\nbegin mark scheme\nCANARY\nend mark scheme", "written"),
        text("<!-- begin solution -->\nCANARY\n<!-- end solution -->"),
        cell("### BEGIN SOLUTION\nCANARY\n### END SOLUTION"),
        cell("### BEGIN_SOLUTION\nCANARY\n### END_SOLUTION"),
        cell("### BEGIN SOLUTION\na\n### END SOLUTION\nCANARY\n### END SOLUTION", "answer"),
        cell("# begin solution\nx = 'CANARY'\n# end solution", "answer"),
        cell(HIDDEN.replace("HIDDEN", "HIDEN").format("CANARY"), "tests"),
        cell(HIDDEN.replace("HIDDEN TESTS", "TESTS HIDDEN").format("CANARY"), "tests"),
        cell(f"{sources.SOLVED}\n### BEGIN SOLUTON\nCANARY\n### END SOLUTON", "answer"),
        cell("assert True\n### HIDDEN TESTS\nassert 'CANARY'", "tests"),
        cell("def relu(t):\n    return 'CANARY'"),
    ],
)
def test_a_secret_that_is_not_marked_as_nbgrader_needs_is_refused_by_its_cell(tmp_path, leaky):
    sources.write(tmp_path, leaky, cell('nnkit.check("relu", relu)', "tests", "relu_check"))
    with pytest.raises(UserError, match="Cell 4 "):
        handed_out(tmp_path)
    assert not (tmp_path / "out.zip").exists()


@pytest.mark.parametrize("marker", ["BEGIN SOLUTION", "BEGIN HIDDEN TESTS", "BEGIN MARK SCHEME"])
def test_every_slip_of_one_key_in_a_marker_is_found(marker):
    cuts = [(marker[:i], marker[i:]) for i in range(len(marker))]
    slips = [start + typed + rest[1:] for start, rest in cuts for typed in ("", "X", rest[0] * 2)]
    slips += [start + rest[1] + rest[0] + rest[2:] for start, rest in cuts[:-1]]
    assert [slip for slip in slips if not solution_markers.first_in(f"    ### {slip}")] == []


def test_other_words_for_a_marker_are_found_and_ordinary_lines_are_not():
    meant = ["### START HIDDEN", "# hidden tests begin", "=== BEGIN ANSWER ===", "x = 1  # BEGN SOLUTON (part 2)"]
    meant += ["### BEGINING OF THE SOLUTIONS", "<!-- end rubric -->", "### BEGIN PRIVATE TESTS", "# BEGINSOLUTION"]
    assert [line for line in meant if not solution_markers.first_in(line)] == []
    ordinary = ["Start solutions from zero.", "At the end solutions are compared.", "## Solutions", "# Find solution"]
    ordinary += ["# begin hidden layer", "### START CODE HERE ###", "# END OF YOUR CODE", "# begin convolution"]
    ordinary += ["# hidden tests follow", "YOUR ANSWER HERE", "end = solution", "start, hidden = 0, 4", "# BEGIN TESTS"]
    ordinary += ["    return solution[end]", "hidden[start]", "def start(hidden):", "end_solution = solve(start)"]
    assert [line for line in ordinary if solution_markers.first_in(line)] == []


def test_only_the_files_that_the_worksheet_names_go_out(tmp_path):
    wanted = {"helper.py": "import deeper", "deeper.py": "", "pkg/tools.py": "", "notes.txt": ""}
    wanted |= {"figure.png": "", "days/1.txt": "", "day7.json": "", "high_resolution.csv": ""}
    secret = [
        *("solution.py", "solutions/helper.py", "answers.csv", "days/answer key.txt", "scratch.py", "Untitled.png"),
        *("hw.py", "hw.html", "hw.ipynb.bak", "hw.ipynb~", "helper.py.orig", "helper - Copy.py", "unnamed.csv.old"),
        *("class_list.csv", "expected.npy", "truth.csv", "cases/1.csv", "exam.check.json", "../../private/other.py"),
        *(".ipynb_checkpoints/hw-checkpoint.ipynb", "__pycache__/helper.cpython-311.pyc", ".git/config"),
    ]
    files = wanted | dict.fromkeys(secret, "# CANARY")
    files["hw.ipynb.bak"] = sources.notebook([cell(sources.SOLVED + "# CANARY", "answer")])
    files["pasted.py"] = "def double(x):  # CANARY\n  twice_as_much = x + x\n  return twice_as_much"
    sources.write(
        tmp_path,
        cell("import os, helper\nfrom pkg import tools\nimport pasted\nos.listdir('days')\nopen(f'day{7}.json')"),
        text("Read notes.txt and high_resolution.csv, and do not call your file solution.py. ![](./figure.png)"),
        cell(HIDDEN.format("open('truth.csv'), os.listdir('cases/')"), "tests"),
        files=files,
    )
    (tmp_path / "source/hw/link.csv").symlink_to(tmp_path / "private/other.py")
    files, said = handed_out(tmp_path)
    assert files.keys() == {"hw.ipynb", *wanted} and "CANARY" not in "".join(files.values())
    assert "Left out truth.csv, since only solutions or hidden tests use it" in said
    assert handed_out(tmp_path, "*.png")[0].keys() - files.keys() == {"Untitled.png"}
    with pytest.raises(UserError, match="fits no file"):
        handed_out(tmp_path, "figures/*")


SOLUTION = "### BEGIN SOLUTION\n{}\n### END SOLUTION"
FILES = ["train.csv", "y_train.csv", "y_test.csv", "class_list.csv", "my plot.png"]


@pytest.mark.parametrize(
    ("shown", "solution", "hidden", "sent"),
    [
        (text("Load DIR/train.csv. We test on DIR/y_test.csv."), "'DIR/train.csv'", "'DIR/y_test.csv'", ["train.csv"]),
        (cell("open('DIR/train.csv')  # not DIR/y_test.csv"), "", "'DIR/y_test.csv'", ["train.csv"]),
        (cell("D = Path('DIR')\nD / 'train.csv'"), "", "D / 'y_test.csv'", ["train.csv"]),
        (cell("load = lambda part: f'DIR/y_{part}.csv'"), "load('train')", "load('test')", ["y_train.csv"]),
        (cell("load = lambda name: f'{name}.csv'"), "", "", []),
        (text("Save it as `DIR/train.csv`."), "frame.to_csv('DIR/train.csv')", "", []),
        (text("![](DIR/my%20plot.png)"), "", "", ["my plot.png"]),
    ],
)
@pytest.mark.parametrize("folder", ["", "data/"])
def test_data_goes_out_only_if_students_need_it(tmp_path, folder, shown, solution, hidden, sent):
    cells = [shown, cell(SOLUTION.format(solution), "answer"), cell(HIDDEN.format(hidden), "tests")]
    cells = [each | {"source": each["source"].replace("DIR/", folder).replace("DIR", folder)} for each in cells]
    sources.write(tmp_path, *cells, files={folder + name: "" for name in FILES})
    assert handed_out(tmp_path)[0].keys() == {"hw.ipynb", *(folder + name for name in sent)}


def test_release_keeps_no_picture_of_a_model_answer_and_no_file_of_a_hidden_test(tmp_path):
    model = "![](attachment:a.png)\n" + SOLUTION.format("![](attachment:b.png) ![](sketch.png)")
    cells = [cell(model, "written") | pictures(a="QUESTION", b="CANARY"), cell(HIDDEN.format("'y.csv'"), "tests")]
    sources.write(tmp_path, text("Call it sketch.png."), *cells, files={"sketch.png": "CANARY", "y.csv": "CANARY"})

    def released():
        return "".join(path.read_text() for path in (tmp_path / "release/hw").iterdir())

    Folder(tmp_path).publish("hw")
    assert "QUESTION" in released() and "CANARY" not in released()
    shutil.copy(tmp_path / "source/hw/sketch.png", tmp_path / "release/hw")  # as stock nbgrader would
    for folder in ("source", "release"):
        (tmp_path / folder / "hw/class_list.csv").write_text("CANARY")
    assert "Took out of release/" in handed_out(tmp_path)[1] and "CANARY" not in released()
    assert (tmp_path / "source/hw/sketch.png").exists()


def test_a_file_with_markers_is_refused_even_if_it_is_asked_for(tmp_path):
    sources.write(tmp_path, files={"helper.py": "# Begin Hidden Tests\nCANARY"})
    with pytest.raises(UserError, match=r"helper\.py would hold a solution"):
        handed_out(tmp_path, "*")


def test_a_notebook_that_is_no_worksheet_stays_behind(tmp_path):
    second = sources.notebook([cell(sources.SOLVED, "answer")])
    sources.write(tmp_path, files={"second.ipynb": second, "try.ipynb": sources.notebook([cell("'CANARY'")])})
    files, said = handed_out(tmp_path)
    assert files.keys() == {"hw.ipynb", "second.ipynb"} and "Left out try.ipynb" in said
    assert "try.ipynb" in handed_out(tmp_path, "try.*")[0]
