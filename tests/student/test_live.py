"""One step off the path, in a real kernel that is sent cells as JupyterLab sends them."""

import json
import re
import time
import zipfile

import nbformat
import pytest

from nnkit.runtime.notebooks.cells import read
from tests.student.kernel import OpenNotebook
from tools.sources import ROOT

pytestmark = pytest.mark.slow

NEURON, IRIS = "02-neuron/neuron.ipynb", "09-iris/iris.ipynb"
EXPERIMENT = "experiment-your-neuron-learns-2"
RELU = "def relu(t):\n    return np.maximum(t, 0)"
ENDLESS = "def perceptron(X, y, epochs):\n    open('begun', 'w').close()\n    while True: epochs += 1"


def solved(name):
    return {cell.id: cell.source for cell in read(ROOT / "solutions" / name) if cell.answer and cell.code}


@pytest.fixture
def opened(tmp_path):
    """Open a worksheet, given by its name or as its JSON, in a workbook that has the lectures' files."""
    kernels = []

    def open_one(worksheet=NEURON, named=True, arguments=()):
        if isinstance(worksheet, str):
            worksheet = json.loads((ROOT / "exercises" / worksheet).read_bytes())
        path = tmp_path / "exercises/chapter/mine.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(worksheet))
        (tmp_path / "lectures").mkdir(exist_ok=True)
        (tmp_path / "lectures/02-neuron.ipynb").touch()
        kernels.append(OpenNotebook(path, named=named, arguments=arguments))
        return kernels[-1]

    yield open_one
    for kernel in kernels:
        kernel.close()


def released_worksheet():
    with zipfile.ZipFile(ROOT / "tests/releases/v1/graded-course.zip") as course:
        return json.loads(course.read(next(name for name in course.namelist() if f"release/{NEURON}" in name)))


@pytest.mark.parametrize("named", [True, False])
def test_a_check_that_is_run_too_early_says_which_cell_to_run(opened, named):
    sheet = opened(named=named)
    first = sheet.run("relu_check")
    assert first.status == "error" and "Traceback" not in first.error
    assert re.search("Run the set-up cell.*\n.*answer's cell under “1. ReLU”", first.error)
    sheet.run("relu", RELU)
    assert "Run the set-up cell" in sheet.run("relu_check").error
    assert "Run the set-up cell" in sheet.run(EXPERIMENT).error
    sheet.run("setup")
    said = sheet.run("tanh_check_large").error
    assert "“5. tanh without tanh”" in said and "set-up" not in said
    assert sheet.run("relu_check").printed == "relu: passed\n"


def test_a_released_worksheet_is_guided_from_the_first_cell_in_the_kernels_of_nnkit_start(opened):
    sheet = opened(released_worksheet(), arguments=["--ext=nnkit.student.live"])
    assert sheet.cells["relu_check"] == 'nnkit.check("relu", relu)'
    assert "Run the set-up cell" in sheet.run("relu_check").error
    assert "Run the set-up cell" in sheet.run("relu", f"ZERO = np.zeros(1)\n{RELU}").error
    ran = sheet.run_all()
    assert {each.status for each in ran.values()} == {"ok"}
    assert "Where you stand: 1 of 18 " in ran[EXPERIMENT].panel


def test_run_all_goes_through_a_half_done_sheet_and_says_what_is_next(opened):
    sheet = opened()
    sheet.cells |= {"relu": RELU, "sigmoid": "def sigmoid(t):\n    return 1 / (1 + np.exp(t))"}
    ran = sheet.run_all()
    assert {each.status for each in ran.values()} == {"ok"}
    failed = [name for name in ran if ran[name].error]
    assert failed == [name for name in ran if "_check" in name and name != "relu_check"] + [EXPERIMENT]
    assert "Not written yet: neuron, perceptron." in ran[EXPERIMENT].error
    assert "Not passing yet: sigmoid." in ran[EXPERIMENT].error
    assert (
        "Where you stand: 1 of 18 " in ran[EXPERIMENT].panel and "Next, write relu_derivative" in ran[EXPERIMENT].panel
    )
    assert "✓ Passed" in ran["relu_check"].of_type("text/html")
    wrong = ran["sigmoid_check_formula"]
    assert "✗ Not passing" in wrong.of_type("text/html") and wrong.of_type("image/png")
    assert "(../../lectures/02-neuron.ipynb#Overflow)" in wrong.of_type("text/markdown")


def test_for_a_program_a_failed_check_is_still_an_error(opened):
    sheet = opened()
    sheet.run("setup")
    sheet.run("relu")
    assert sheet.run("relu_check", with_id=False).status == "error"
    assert sheet.run("own", 'nnkit.check("relu", abs)\nprint("reached")').status == "error"
    caught = sheet.run("own", 'try:\n    nnkit.check("relu", abs)\nexcept nnkit.CheckFailed as e:\n    print(e.status)')
    assert caught.printed == "wrong\n" and len(caught.outputs) == 1
    for source in ("1 / 0", "misspelt", "def f(:"):
        ordinary = sheet.run("own", source)
        assert ordinary.status == "error" and source in ordinary.error and "nnkit/" not in ordinary.error
    assert "relu is not written yet" in sheet.run("own", "relu(1)").error


def test_a_pass_is_withdrawn_when_the_answer_or_its_helper_is_redefined(opened):
    sheet = opened()
    sheet.run("setup")
    sheet.run("helper", "def larger(a, b):\n    return np.maximum(a, b)")
    sheet.run("relu", "def relu(t):\n    return larger(t, 0)")
    for name, source in (("helper", "larger = np.minimum"), ("relu", "def relu(t):\n    return t")):
        check = sheet.run("relu_check")
        sheet.run("own", "t = a = maximum = 3")
        assert check.panel == "✓ Passed · 1 of 1 here · 1 of 18 automatic marks so far"
        sheet.run(name, source)
        assert check.panel == "↻ Changed since its check · 0 of 1 here · 0 of 18 automatic marks so far"
        sheet.run("relu", RELU)
    assert sheet.run("own", 'nnkit.check("relu", lambda t: t * (t > 0))').panel == ""
    sheet.run("sigmoid", solved(NEURON)["sigmoid"])
    assert "2 of 18" in sheet.run("own", 'nnkit.check("sigmoid", sigmoid)').panel


@pytest.mark.parametrize("with_id", [True, False])
def test_a_check_is_about_the_answer_on_the_screen(opened, with_id):
    sheet = opened()
    sheet.run("setup")

    def check_after(*runs):
        for name, source in (("relu", RELU), *runs):
            sheet.run(name, source, with_id)
        return sheet.run("relu_check", with_id=with_id)

    larger = "def larger(a, b):\n    return np.maximum(a, b)"
    with_helper = [("helper", larger), ("relu", "def relu(t):\n    return larger(t, 0)")]
    old = [
        ("(IndentationError)", [("relu", RELU.replace("    ", ""))]),
        ("(SyntaxError)", [("relu", RELU.replace(":", ""))]),
        ("(ModuleNotFoundError)", [("relu", f"import no_such_module\n{RELU}")]),
        ("It defines `rleu`", [("relu", RELU.replace("relu", "rleu"))]),
        ("It defines `ReLU`", [("relu", RELU.replace("relu", "ReLU"))]),
        ("`larger` failed", [*with_helper, ("helper", larger.replace(":", ""))]),
    ]
    if with_id:
        old += [("no longer does", [("relu", source)]) for source in ("# later", " ", RELU.replace("relu", "f"))]
        old += [("`larger` no longer", [*with_helper, ("helper", "x = 1")])]
    for words, runs in old:
        check = check_after(*runs)
        assert words in check.error and not check.printed and "0 of 18" in check.panel, runs
    current = [
        [],
        [("relu", f"{RELU}\n1 / 0")],
        [("relu", f"%%time\n{RELU}")],
        [("own", "relu(1, 2)"), ("own", "relu(")],
        [("own", RELU.replace("relu", "relu2"))],
        [("own", RELU), ("relu", "# see below")],
        [("own", RELU), ("own", "x = 1")],
        [("own", RELU.replace("relu", "mine")), *[("relu", "\n\n%pwd\nrelu = mine\n1 / 0")] * 2],
    ]
    for runs in current:
        assert check_after(*runs).printed == "relu: passed\n", runs
    passed = check_after()
    sheet.run("relu", "def relu(t:", with_id)
    assert passed.panel.startswith("✗ Its cell failed")
    assert "`rleu`" in sheet.run("relu", RELU.replace("relu", "rleu") + '\nnnkit.check("relu", relu)', with_id).error
    sheet.run("neuron", "def nueron(X, w, activation):\n    pass", with_id)
    assert "You have defined `nueron`" in sheet.run("own", 'nnkit.check("neuron", neuron)', with_id).error


@pytest.mark.parametrize("named", [True, False])
def test_the_marks_are_the_worksheets_own_and_its_text_stays_text(opened, named):
    notebook = nbformat.read(ROOT / "exercises" / NEURON, 4)
    notebook.cells = [cell for cell in notebook.cells if not cell.id.startswith(("ramp", "tanh"))]
    cells = {cell.id: cell for cell in notebook.cells}
    cells["relu_check"].metadata.nbgrader.points = 7.5
    marks = {"grade_id": "<b>extra</b>", "grade": True, "points": 4}
    notebook.cells.insert(
        5, nbformat.v4.new_code_cell("3 * relu(1.0).item()", id="extra", metadata={"nbgrader": marks})
    )
    notebook.cells.insert(
        6, nbformat.v4.new_code_cell("assert 0", id="no", metadata={"nbgrader": marks | {"grade_id": "<i>"}})
    )
    sheet = opened(notebook, named=named)
    sheet.cells["relu"] = RELU
    end = sheet.run_all()[EXPERIMENT]
    assert "Where you stand: 10.5 of 27.5 automatic marks so far\n" in end.panel
    assert "&lt;i&gt;" in end.of_type("text/html") and "<i>" not in end.of_type("text/html")
    sheet.run("no", "pass")
    assert "10.5 of 27.5" in end.panel


def test_an_interrupt_shows_the_students_line_and_an_endless_answer_holds_the_experiment(opened):
    sheet = opened()
    for name, source in ({"setup": None} | solved(NEURON) | {"perceptron": ENDLESS}).items():
        sheet.run(name, source)
    sheet.send("perceptron_check")
    while not sheet.path.with_name("begun").exists():
        time.sleep(0.05)
    time.sleep(0.3)
    sheet.manager.interrupt_kernel()
    ran = sheet.collect()
    assert ran.status == "error" and len(ran.error.splitlines()) == 3, ran.error
    assert "line 3 of perceptron: while True: epochs += 1" in ran.error
    assert "would run for ever here: perceptron." in sheet.run(EXPERIMENT).error


def test_an_experiment_says_what_it_waits_for_and_which_answers_are_wrong(opened):
    sheet = opened(IRIS)
    first, second = (name for name in sheet.cells if name.startswith("experiment"))
    sheet.run("setup")
    said = sheet.run(first).error
    assert all(name in said for name in ("iris_features", "stratified_split", "one_against_rest", "error_rate"))
    for name, source in solved(IRIS).items():
        sheet.run(name, source)
    assert "that begins `measurements, y = nnkit.iris()`, which defines" in sheet.run(second).error
    sheet.run("iris_features", "def iris_features(table):\n    return None")
    crashed = sheet.run(first)
    assert "Not passing yet: iris_features." in crashed.error and "nnkit/" not in crashed.error
    sheet.run("iris_features", "def iris_features(table):\n    return table[:, :2]")
    misled = sheet.run(first)
    assert "Not passing yet: iris_features." in misled.printed and misled.of_type("image/png") and not misled.error
