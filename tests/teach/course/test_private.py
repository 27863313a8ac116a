"""Private exercises with judges, functions and hidden entries, on a student's computer and at grading."""

import json
import re
import sys
from dataclasses import replace

import pytest

import nnkit
from benchmarks import private_exercises as benchmark
from nnkit.checks import NotJudgedHere, history, pictures, sealed
from nnkit.runtime.notebooks.merge import merge
from nnkit.runtime.running import wire
from nnkit.runtime.running.errors import NotJudged
from nnkit.runtime.running.marking import mark
from nnkit.runtime.running.session import Session
from nnkit.student import progress, tutor
from nnkit.teach.course import private_exercises
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.private_exercises import draws
from nnkit.teach.handouts import course_check
from tests.teach.course import sources
from tools.solutions import as_a_cell
from tools.sources import ROOT

ACROSS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/private-exercises.md").read_text(encoding="utf-8"), re.S)[2]
HELPERS = "def line(slope):\n    return lambda x: slope * x\n"
OWN = """
import numpy as np
import helpers
from nnkit.checks import Curve, Exercise, Mistake, Part, require

def total(f, items, rng):
    scaled_sum = sum(f(item) for item in items) * 1.25
    return scaled_sum + rng.random()

def cases(n, rng):
    items = (x for x in rng.uniform(1, 2, n))
    yield {"f": helpers.line(rng.uniform(2, 3)), "items": items, "rng": np.random.default_rng(rng.integers(999))}

def trace(answer, x):
    return [answer(abs, [each], np.random.default_rng(0)) for each in x]

TOTAL = Exercise(
    "total", total, [Part("one", "one item", lambda rng: cases(1, rng)), Part("more", "more", lambda r: cases(3, r))],
    [Mistake("no_noise", "Add the noise.", lambda f, items, rng: 1.25 * sum(map(f, items)))],
    hints=["First hint.", "Second hint."], curve=Curve("one item", "x", -1, 1, trace),
)

def guess_cases(rng):
    x = rng.uniform(1, 2, 5)
    yield {"x": x, "truth": x * 2 + 0.0123456789}

def judge(observed, x, truth):
    require(np.shape(observed) == x.shape, "returned another shape")
    require(np.allclose(observed, truth, atol=0.1), "is too far off", "far")

GUESS = Exercise(
    "guess", lambda x: 2 * x, guess_cases, [Mistake("far", "Far off.", lambda x: x)], judge=judge, hidden=("truth",)
)
"""
SOLVED = {
    "total": "def total(f, items, rng):\n    s = 1.25 * sum(map(f, items))\n    return s + rng.random()",
    "across": "def across(v):\n    return np.array([-v[1], v[0]])",
    "guess": "def guess(x):\n    return x + x",
}
OTHER_WAY = "def across(v):\n    return np.array([v[1], -v[0]])"
WRONG = "def across(v):\n    return np.array([v[1], -2 * v[0]])"


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr(draws, "TRIES", 3)
    monkeypatch.setattr(course_check, "DRAWS", 3)
    history.attempts.clear()
    tutor._asked.clear()


def write(root, across=ACROSS, own=OWN):
    cells = [sources.cell("import numpy as np", "locked")]
    for name, code in SOLVED.items():
        solution = code.replace(":\n", ":\n    ### BEGIN SOLUTION\n", 1) + "\n    ### END SOLUTION"
        cells.append(sources.cell(solution, "answer", name))
        cells.append(sources.cell(f'nnkit.check("{name}", {name})', "tests", f"{name}_check"))
    (sources.write(root, *cells) / "private").mkdir(exist_ok=True)
    for name, text in {"across.py": across, "own.py": own, "helpers.py": HELPERS}.items():
        (root / "private" / name).write_text(text)
    return root


@pytest.fixture
def handed_out(tmp_path, monkeypatch):
    assignment = course_check.with_sealed_exercises(write(tmp_path), "hw")
    monkeypatch.chdir(assignment.source)
    return assignment


def defined(code):
    exec(as_a_cell(f"import numpy as np\n{code}"), namespace := {})
    return namespace[code.split()[1].partition("(")[0]]


def graded(assignment, **answers):
    """The mark of each private exercise. The answers that are not given are the solutions."""
    (sheet,) = assignment.worksheets
    codes = SOLVED | answers
    entries = merge(sheet.cells, [replace(cell, source=codes.get(cell.grade_id, cell.source)) for cell in sheet.cells])
    task = replace(assignment.blank_task(sheet, 30, "salt"), hidden=(), advice_seconds=1)
    marks = mark(task.of(entries.entries, {})).marks
    return {entries.entries[i].cell.grade_id.removesuffix("_check"): found for i, found in marks.items()}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["neuron", "descend", "hat", "shuffle_together"])
def test_one_of_ours_can_be_private(name, tmp_path, monkeypatch):
    monkeypatch.setattr(course_check, "mark", lambda task: mark(replace(task, hidden=())))  # which needs no new forker
    found = benchmark.examine(name, tmp_path)
    assert not found.faults and found.at_home["mistake", "named"] >= 3


def test_functions_generators_parts_hints_and_pictures_at_home(handed_out, capsys):
    nnkit.check("total", defined(SOLVED["total"]), "more")
    assert capsys.readouterr().out == "total: passed (more)\n"
    assert "Say which exercise" in nnkit.hint()
    answer = defined(SOLVED["total"].replace("s +", "s -"))
    with pytest.raises(nnkit.CheckFailed) as failure:
        nnkit.check("total", answer)
    assert failure.value.lines == [4] and "nnkit.hint" in failure.value.advice[0]
    heights = pictures.curves(history.attempts["total"].exercise, answer)
    assert heights.right - heights.mine == pytest.approx(2 * 0.6369616873214543)  # the first number of that generator
    first, second = nnkit.hint(), nnkit.hint(answer)
    assert "First hint." in first and "Second" not in first and "Second hint." in second and "solution" not in second


def test_without_its_judge_a_check_neither_passes_nor_fails_an_answer_that_it_does_not_know(
    handed_out, capsys, monkeypatch
):
    for code, said in [(SOLVED["across"], "passed"), (OTHER_WAY, "not judged"), (WRONG, "not judged")]:
        nnkit.check("across", defined(code))
        assert capsys.readouterr().out.startswith(f"across: {said}")
    for code, mistake in [("v[::-1]", "no_minus"), ("np.array([-v[1], v[2]])", "index")]:
        with pytest.raises(nnkit.CheckFailed) as failure:
            nnkit.check("across", defined(f"def across(v):\n    return {code}"))
        assert mistake in failure.value.mistake and failure.value.lines == [3]
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    with pytest.raises(NotJudgedHere):
        nnkit.check("across", defined(WRONG))


def test_one_hint_needs_no_list(tmp_path):
    root = write(tmp_path, own=OWN.replace('["First hint.", "Second hint."]', '"The only hint."'))
    assert list(private_exercises.load(root)["total"].hints) == ["The only hint."]


def test_a_students_own_trial_says_what_waits_for_grading(handed_out):
    notebook = json.loads((handed_out.source / "hw.ipynb").read_bytes())
    notebook["cells"][6]["source"] = OTHER_WAY
    (handed_out.source / "mine.ipynb").write_text(json.dumps(notebook))
    said = []
    assert not progress.report([handed_out.source / "mine.ipynb"], 30, said.append, brief=False)
    assert "0+/1  across: not judged" in said[0] and "1/1  total\n" in said[0] and "3+/4  in all" in said[0]


def test_a_public_judge_decides_at_home_unless_it_uses_the_reference(tmp_path, monkeypatch):
    public = ACROSS.replace("judge=judge", "judge=judge, public_judge=True")
    monkeypatch.chdir(course_check.with_sealed_exercises(write(tmp_path, public), "hw").source)
    nnkit.check("across", defined(OTHER_WAY))
    assert history.attempts["across"].failure is None
    with pytest.raises(nnkit.CheckFailed, match="not at right angles"):
        nnkit.check("across", defined(WRONG))
    (found,) = course_check.check_assignments(
        write(tmp_path, public.replace("np.any(result)", "np.any(result * across(v))")), (), 30
    )
    assert "its public judge uses the reference" in found.faults[0]


@pytest.mark.slow
@pytest.mark.parametrize("forks", [True, False])
def test_at_grading_the_judge_decides_and_the_students_process_is_sent_no_secret(handed_out, monkeypatch, forks):
    sent, ask = [], Session.ask
    monkeypatch.setattr(Session, "ask", lambda self, request: sent.append(request) or ask(self, request))
    if not forks:
        monkeypatch.delattr(sys.modules["os"], "fork", raising=False)
    total, guess = SOLVED["total"].replace("s +", "s -"), "def guess(x):\n    return x * 3"
    marks = graded(handed_out, across=OTHER_WAY, total=total, guess=guess)
    assert [marks[name].score for name in SOLVED] == [0, 1, 0]
    assert "Look at line 3" in marks["total"].message and marks["guess"].mistake == "far"
    observed = {request.exercise["id"]: request.exercise for request in sent if isinstance(request, wire.Observe)}
    for exercise in observed.values():
        assert not re.search("scaled_sum|require|results|rulings", str(exercise))
    assert list(sealed.unseal(observed["guess"]).draw(0)[0][1]) == ["x"]


@pytest.mark.parametrize(("slip", "said"), [("1 / 0", "ZeroDivisionError"), ("return False", "returned False")])
def test_a_judge_that_breaks_gives_no_mark(tmp_path, slip, said):
    broken = ACROSS.replace("def judge(result, v):", f"def judge(result, v):\n    if result[1] < 0: {slip}")
    assignment = Assignment(write(tmp_path, broken), "hw")
    with pytest.raises(NotJudged, match=f"across_check came to no verdict: the judge.*{said}"):
        graded(assignment, across=OTHER_WAY)
    assert graded(assignment, across="def across(v):\n    pass")["across"].status == "wrong"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            "hints=[",
            "observe=lambda f, *a: f(*a) + 0 * total(abs, [], a[2]), hints=[",
            "its observe uses the reference",
        ),
        ("helpers.line(rng.uniform(2, 3))", "lambda x: x + 0 * id(total)", "a case uses the reference"),
        (
            '    yield {"f": helpers.line(rng.uniform(2, 3)),',
            '    for a in (2, 3):\n        yield {"f": lambda x: a * x,',
            "as in `lambda x, a=a: ...`",
        ),
        ("require(np.allclose", "assert observed[0] > x[0]; require(np.allclose", "judge raised AssertionError"),
        ("x = rng.uniform(1, 2, 5)", "x = rng.uniform(1, 2, 5)[7]", "own.py, line 24: IndexError"),
        ("rng.uniform(1, 2, 5)", "rng.uniform(1, 2, 200_000)", "too large for the grader"),
        ("+ rng.random()", "+ np.random.random()", "Does it draw random numbers of its own"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(tmp_path, old, new, said):
    (found,) = course_check.check_assignments(write(tmp_path, own=OWN.replace(old, new)), (), 30)
    assert said in found.faults[0]


@pytest.mark.parametrize(("change", "said"), [({"labels": {}}, "damaged"), ({"version": 99}, "newer nnkit")])
def test_a_changed_file_is_not_believed(handed_out, change, said):
    path = handed_out.source / "across.check.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(ValueError, match=said):
        nnkit.check("across", defined(OTHER_WAY))
