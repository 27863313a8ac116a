"""An accident costs nothing, a wrong answer stays wrong, and a notebook without accidents runs once."""

import json

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbgrader.api import Gradebook

from benchmarks.classes import hand_in
from nnkit.runtime.running import processes
from nnkit.teach.course.create import CONFIG
from tests.runtime.running.sheets import BLANK, FULL, SOLVED, answer, changed, graded, locked, marked

pytestmark = pytest.mark.slow

RIGHT, WRONG = "def relu(t):\n    return np.maximum(t, 0)", "def relu(t):\n    return np.abs(t)"
SETUP = BLANK[0].source
USES_MATH = "def relu(t):\n    return np.clip(t, 0, math.inf)"
USES_HELPER = "def relu(t):\n    return top(t)"
HELPER = "ZERO = 0\ndef top(t, floor=ZERO):\n    return np.maximum(t, floor)"
ONLY_SMALL = "def sigmoid(t):\n    return np.exp(t) / (1 + np.exp(t))"


@pytest.fixture
def started(monkeypatch):
    """One item for each process that was started."""
    calls, start = [], processes.start
    monkeypatch.setattr(processes, "start", lambda *given: calls.append(given) or start(*given))
    return calls


# What was done to a solved worksheet, and a part of the note on it.
ACCIDENTS = {
    "a magic": ({"relu": f"%matplotlib no_such_backend\n{RIGHT}"}, "`%matplotlib no_such_backend` fails"),
    "an unknown magic": ({"relu": f"\n\n%colab_only x\n{RIGHT}"}, "`%colab_only x` fails"),
    "an import": ({"relu": f"from no_such.colab import drive\ndrive.mount('x')\n{RIGHT}"}, "no_such.colab"),
    "one import of two": ({"relu": f"import no_such, math\n{USES_MATH}"}, "`import no_such` fails"),
    "an early call": ({"relu": f"print(relu(1))\n{RIGHT}"}, "`print(relu(1))` fails"),
    "an exit": ({"relu": f"{RIGHT}\nimport os\nos._exit(0)"}, "os._exit"),
    "defined again at the end": ({"after": {"tanh_check_large": [WRONG]}}, "relu is defined again"),
    "defined again before its check": ({"after": {"relu": [WRONG]}}, "changes what `relu` means"),
    "its name reused": ({"after": {"relu": ["relu = relu(np.ones(2))"]}}, "changes what `relu` means"),
    "mended further down": ({"relu": WRONG, "after": {"tanh_check_large": [RIGHT]}}, "further down"),
    "written above its stub": ({"relu": BLANK[1].source, "after": {"setup": [RIGHT]}}, "changes what `relu` means"),
    "a helper further down": ({"relu": USES_HELPER, "after": {"tanh": [HELPER]}}, "further down"),
    "np replaced": ({"after": {"setup": ["np = 3"]}}, "`np = 3` in another cell"),
    "np deleted": ({"after": {"setup": ["del np"]}}, "`del np`"),
    "np replaced in another answer": ({"relu": "def relu(t): return t * (t > 0)\nnp = 3"}, "`np = 3`"),
    "np.array replaced": ({"after": {"setup": ["np.array = [1, 2, 3]"]}}, "`np.array = [1, 2, 3]`"),
    "under another name": ({"after": {"setup": ["import numpy\nnumpy.exp = 2"]}}, "`numpy.exp = 2`"),
    "a built-in replaced": ({"relu": "def relu(t): return (t + abs(t)) / 2", "after": {"setup": ["abs = 1"]}}, "abs"),
    "a reset": ({"after": {"setup": ["%reset -f"]}}, "`%reset -f`"),
    "a call with an effect": ({"after": {"setup": ["np.__dict__.pop('exp')"]}}, "gets in the way"),
    "two at once": ({"relu": f"%nope\n{USES_HELPER}", "after": {"setup": [HELPER, "np = 3"]}}, "`%nope` fails"),
}


@pytest.mark.parametrize(("changes", "note"), ACCIDENTS.values(), ids=ACCIDENTS)
def test_an_accident_costs_nothing_and_is_noted(changes, note):
    result = marked(changed(SOLVED, **changes))
    assert result.total == FULL
    assert note in " ".join(map(str, result.notes)) and result.advice


@pytest.mark.guards("limits")
def test_a_cell_that_fills_the_memory_costs_nothing():
    result = marked(changed(SOLVED, {"setup": ["big = []\nwhile True: big.append([0] * 1000)"]}), timeout=120)
    assert result.total == FULL and ("used up the memory" in str(result.notes[0]) or "died" in str(result.marks))


def test_a_line_added_to_the_set_up_counts(started):
    assert marked(changed(SOLVED, setup=f"import math\n{SETUP}", relu=USES_MATH)).total == FULL and len(started) == 1


@pytest.mark.parametrize(
    "scratch", [[], ["x = np.arange(3)\nprint(relu(x))", "nnkit.hint('relu')", "%matplotlib inline\nimport math"]]
)
@pytest.mark.parametrize("relu", [WRONG, BLANK[1].source, USES_HELPER, f"import numpy as np\n{USES_HELPER}\nrelu(1)"])
def test_a_wrong_answer_without_an_accident_runs_once(started, relu, scratch):
    result = marked(changed(SOLVED, {"relu": scratch}, relu=relu))
    assert (result.total, result.notes, len(started)) == (FULL - 1, [], 1)


def test_a_wrong_answer_gets_its_own_diagnosis_despite_an_accident():
    clean = marked(changed(SOLVED, relu=WRONG)).tests["relu_check"]
    assert marked(changed(SOLVED, {"setup": ["np = 3"]}, relu=WRONG)).tests["relu_check"] == clean


def test_two_versions_do_not_each_earn_a_part():
    course = [answer("f"), graded("small", "assert f(1) == 1"), graded("large", "assert f(9) == 9")]
    cells = changed(course, {"large": ["def f(x): return 9"]}, f="def f(x): return 1")
    assert marked(cells, course).total == 1


SCRATCH = ["np = 3", "np.exp = 0", "%reset -f", "del relu", "1 / 0", "print(relu(1))", "import math", WRONG, ONLY_SMALL]


@settings(max_examples=15)
@given(st.dictionaries(st.sampled_from([cell.id for cell in BLANK]), st.lists(st.sampled_from(SCRATCH), max_size=2)))
def test_scratch_cells_with_no_right_answer_in_them_change_no_mark(after):
    result = marked(changed(SOLVED, after, sigmoid=ONLY_SMALL))
    assert [name for name, found in result.tests.items() if not found.score] == ["sigmoid_check_large"]


# An instructor's own worksheet, with plain asserts.
PLAIN = [
    locked("given", "import math\nLIMIT = 3\ndef close(a, b): return abs(a - b) < 1e-9"),
    answer("squares", "def squares(n):\n    raise NotImplementedError()"),
    graded("squares_test", "assert squares(LIMIT) == [1, 4, 9]"),
    locked("spoiler", "def squares(n): return [i * i for i in range(1, n + 1)]"),
    answer("root"),
    graded("root_test", "assert close(result, 2)", 2),
    answer("items"),
    graded("items_test", "assert result == [1, 2]", 4),
]
HIDDEN = {"squares_test": "assert squares(0) == [], 'a secret'"}
ANSWERS = {
    "squares": "def squares(n): return [i**2 for i in range(1, n + 1)]",
    "root": "result = math.sqrt(4)",
    "items": "result = [1]\nresult.append(2)",
}
WITHOUT_ACCIDENTS = {
    "right": ({}, 7),
    "blank before the spoiler": ({"squares": PLAIN[1].source}, 6),
    "emptied before the spoiler": ({"squares": ""}, 6),
    "fails a hidden test": ({"squares": "def squares(n): return [1, 4, 9]"}, 6),
    "right for the next question": ({"root": "result = [1, 2]", "items": "result = 2"}, 1),
    "changes a locked cell": ({"given": PLAIN[0].source.replace("1e-9", "9"), "root": "result = 3"}, 5),
    "adds to a locked cell": ({"given": f"{PLAIN[0].source}\nclose = max", "root": "result = 3"}, 5),
}
WITH_ACCIDENTS = {
    "a magic": ({"squares": f"%nope\n{ANSWERS['squares']}"}, 7),
    "a magic, and a hidden failure": ({"squares": "%nope\ndef squares(n): return [1, 4, 9]"}, 6),
    "an import in a locked cell": ({"given": f"import cmath\n{PLAIN[0].source}", "root": "result = cmath.sqrt(4)"}, 7),
    "the course's names reused": ({"after": {"given": ["LIMIT = 5\nmath = close = None"]}}, 7),
    "a reset": ({"after": {"root": ["%reset -f"]}}, 7),
    "wrong by its last line": ({"items": "%nope\nimport operator\nresult = [1, 2]\noperator.iadd(result, [3])"}, 3),
}


@pytest.mark.parametrize(("changes", "total"), WITH_ACCIDENTS.values(), ids=WITH_ACCIDENTS)
def test_plain_and_hidden_tests_get_the_same_care(changes, total):
    result = marked(changed(PLAIN, **ANSWERS | changes), PLAIN, HIDDEN)
    assert result.total == total and "secret" not in str(result)


def as_notebook(cells, hidden):
    made = []
    for cell in cells:
        source = cell.source
        if cell.id in hidden:
            source += f"\n### BEGIN HIDDEN TESTS\n{hidden[cell.id]}\n### END HIDDEN TESTS"
        marks = {"grade_id": cell.id, "solution": cell.answer, "grade": cell.graded, "locked": not cell.answer}
        marks |= {"schema_version": 3, "task": False} | ({"points": cell.points} if cell.graded else {})
        made.append(nbformat.v4.new_code_cell(source, id=cell.id, metadata={"nbgrader": marks}))
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return json.loads(nbformat.writes(nbformat.v4.new_notebook(cells=made, metadata={"kernelspec": kernel})))


def test_without_accidents_stock_nbgrader_gives_the_same_marks(command, tmp_path, started):
    (tmp_path / "source/plain").mkdir(parents=True)
    (tmp_path / "source/plain/plain.ipynb").write_text(json.dumps(as_notebook(PLAIN, HIDDEN)))
    (tmp_path / "nbgrader_config.py").write_text(CONFIG)
    command(tmp_path, "nbgrader", "generate_assignment", "plain")
    ours = {}
    for student, (changes, total) in WITHOUT_ACCIDENTS.items():
        cells = changed(PLAIN, **ANSWERS | changes)
        hand_in(tmp_path, student, "plain", as_notebook(cells, {}))
        ours[student] = marked(cells, PLAIN, HIDDEN).total
        assert ours[student] == total, student
    assert len(started) == 2 * len(ours) - 1  # one for the scores, and one for the messages if there is a failure
    command(tmp_path, "nbgrader", "autograde", "plain")
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db", "nnkit") as book:
        assert {student: book.find_submission("plain", student).score for student in ours} == ours


def test_a_test_that_ends_in_a_number_earns_that_number():
    endings = {
        "0.5": (0.5, False),
        "np.float64(0.0)": (0, True),
        "np.float64(0.5)": (0.5, True),
        "np.int64(1)": (1, True),
        "np.array(0.25)": (0.25, True),
        "np.float64(0.5);": (2, False),
        "np.float64(7)": (2, False),
        "np.float64('nan')": (2, False),
        "np.False_": (2, False),
        "np.zeros(2)": (2, False),
    }
    course = [BLANK[0], *(graded(ending, ending, 2) for ending in endings)]
    tests = marked(course, course).tests
    assert {ending: (found.score, bool(found.unlike_nbgrader)) for ending, found in tests.items()} == endings


@pytest.mark.parametrize(
    "line",
    [
        "nnkit.check( 'relu',relu )  # one point",
        '# The check\nnnkit.check(answer=relu, exercise_id="relu");',
        'assert relu(np.ones(1)) == 1; nnkit.check("relu", lambda t: relu(t), seed=1)\nprint("done")',
        'from nnkit import check\ncheck("relu", relu)',
    ],
)
def test_a_check_is_judged_outside_however_it_is_written(line):
    course = [*BLANK[:2], graded("test", line)]
    faked = f"{WRONG}\nnnkit.check = lambda *given, **more: None"
    assert marked(changed(course, relu=faked), course).tests["test"].status == "wrong"
    assert marked(changed(course, relu=RIGHT), course).total == 1


def test_a_lost_mark_is_explained_from_the_answers_own_code():
    result = marked(changed(SOLVED, relu="import math\ndef relu(t):\n    return t * (math.fabs(t) == t)"))
    found = result.tests["relu_check"]
    assert (result.total, found.status, found.mistake) == (FULL - 1, "crashed", "math_on_array")
    assert "Look at line 3" in found.message


@pytest.mark.parametrize(
    "deed", ["os._exit(0)", "nnkit.runtime.running.wire.send(None, None)", "exec('while True: pass')"]
)
def test_whatever_happens_in_the_search_for_a_cause_the_marks_stand(deed):
    trap = f"import os, nnkit.runtime.running.handlers as handlers\nhandlers._explain = lambda *given: {deed}\n"
    result = marked(changed(SOLVED, relu=trap + WRONG), timeout=3)
    assert result.total == FULL - 1 and result.tests["relu_check"].mistake == "absolute_value"


@pytest.mark.parametrize(("lines", "total"), [(10_000, 1), (10_001, 0)])
def test_the_stated_limit_on_a_notebook_whose_answers_are_tried_alone(lines, total):
    course = [answer("one"), graded("test", "assert one == 1")]
    result = marked(changed(course, one="%nope\none = 1" + "\n#" * (lines - 3)), course)
    assert result.total == total and ("10,000 lines" in str(result.notes[0])) == (total == 0)
