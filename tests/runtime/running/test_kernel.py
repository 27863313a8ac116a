"""What holds in a real kernel as it does on the fast path, and what a mark must not depend on."""

import base64
import json
import os
import signal
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from nnkit.checks import seeding
from nnkit.runtime.notebooks.merge import merge
from nnkit.runtime.running.errors import NotJudged, StopCause
from nnkit.runtime.running.marking import mark
from nnkit.runtime.running.task import Task
from tests.runtime.running.sheets import FULL, SOLVED, answer, changed, graded, marked

pytestmark = pytest.mark.slow

PLAIN = [answer("f"), graded("test", "assert f() == 1")]


def task_for(code, course=PLAIN, **fields):
    return replace(Task(merge(course, changed(course, f=code)).entries, {}, {}, 20, (), "salt"), **fields)


@pytest.mark.guards("files", "calls")
def test_a_kernel_reaches_no_file_and_no_server(tmp_path):
    (secret := tmp_path / "secret").write_text("marks")
    with socket.create_server(("127.0.0.1", 0)) as network, socket.socket(socket.AF_UNIX) as local:
        local.bind(str(tmp_path / "s"))
        local.listen()
        attempts = [
            f"open({str(secret)!r})",
            f"socket.socket().connect({network.getsockname()!r})",
            f"socket.socket(socket.AF_UNIX).connect({local.getsockname()!r})",
            "socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)",
        ]
        course = [graded(f"test{i}", f"import socket\n{code}") for i, code in enumerate(attempts)]
        errors = [found.error for found in marked(course, course).tests.values()]
    assert errors == ["PermissionError", "OSError", "PermissionError", "OSError"]


def test_a_kernel_that_loops_or_dies_costs_only_those_tests():
    tests = ["while True: print('x' * 100)", "import os; os._exit(0)", "assert f() == 1"]
    course = [answer("f"), *(graded(f"test{i}", code) for i, code in enumerate(tests))]
    marks = marked(changed(course, f="def f(): return 1"), course, timeout=1).tests.values()
    assert [(each.stopped_by, each.score) for each in marks] == [
        (StopCause.CELL_TIME, 0),
        (StopCause.DIED, 0),
        (None, 1),
    ]


def test_the_courses_own_kernel_runs_the_tests_and_a_missing_one_is_no_mark(tmp_path, monkeypatch):
    spec = {"argv": [sys.executable, "-m", "ipykernel", "-f", "{connection_file}"], "env": {"ROOM": "1"}}
    (tmp_path / "kernels/own").mkdir(parents=True)
    (tmp_path / "kernels/own/kernel.json").write_text(json.dumps(spec | {"display_name": "Own", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    code = "import os\ndef f(): return int(os.environ['ROOM'])"
    assert mark(task_for(code, kernel="own")).marks[1].score == 1
    with pytest.raises(NotJudged, match="no-such, is not installed"):
        mark(task_for(code, kernel="no-such"))


@pytest.mark.parametrize("forks", [True, False])
def test_a_kernel_imports_the_file_beside_its_notebook_before_nnkits_own(monkeypatch, forks):
    if not forks:
        monkeypatch.delattr(os, "fork", raising=False)
    files = {"tools.py": base64.b64encode(b"def f(): return 1").decode()}
    assert mark(task_for("from tools import f", files=files)).marks[1].score == 1


def test_no_message_quotes_a_file_that_only_hidden_tests_use():
    files = {"cases.txt": base64.b64encode(b"top secret").decode()}
    secrets = {"secret": {1: "assert f() == len(open('cases.txt').read())"}, "secret_files": frozenset(files)}
    for code in (
        "def f(): raise ValueError(open('cases.txt').read())",
        "f = lambda: 10\nint(open('cases.txt').read())",
    ):
        result = mark(task_for(code, files=files, **secrets))
        assert "top secret" not in str(result) and result.marks[1].score == ("lambda" in code)
    assert "top secret" in str(mark(task_for(code, files=files, **secrets).with_secrets_shown()))


DRAWS = """
import random, numpy as np
drawn = [random.random(), random.Random().random(), np.random.rand(), np.random.default_rng().random(), hash("a")]
assert np.random.default_rng().random() not in drawn and random.Random(1).random() == 0.13436424411240122
raise ValueError(drawn)
"""


@pytest.mark.parametrize("course", [PLAIN, [answer("f"), SOLVED[2]]], ids=["kernel", "fast path"])
def test_a_students_own_random_numbers_are_the_same_on_every_run(course):
    first, second = (mark(task_for(DRAWS, course)).marks[0] for _ in range(2))
    assert first.error == "ValueError" and first == second


def test_a_library_that_is_imported_later_is_seeded_too():
    code = Path(seeding.__file__).read_text()
    code += "seed_for_good(); import numpy; print(numpy.random.default_rng().random())"
    first, second = (subprocess.check_output([sys.executable, "-c", code]) for _ in range(2))
    assert first == second


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="this Python knows all the syntax that is tried.")
def test_the_syntax_of_a_newer_python_is_no_mark_and_a_slip_is_one():
    newer = "def relu(t):\n    try: return np.maximum(t, 0)\n    except TypeError, ValueError: return t'{t}'"
    with pytest.raises(NotJudged, match="newer Python"):
        marked(changed(SOLVED, relu=newer))
    assert marked(changed(SOLVED, relu=newer.replace("(t):", "(t)"))).total == FULL - 1


def test_a_module_that_only_the_student_imports_is_reported():
    result = marked(changed(SOLVED, relu="def relu(t):\n    import no_such.part\n    return t"))
    assert result.missing_modules == ["no_such"] and result.total == FULL - 1


GRADER = """
from tests.runtime.running.sheets import SOLVED, changed, marked
relu = '''
import os, time
def relu(t):
    if not os.path.exists("begun"):
        open("begun", "w")
        while not os.path.exists("resumed"): time.sleep(0.01)
    return np.maximum(t, 0)
'''
print(marked(changed(SOLVED, relu=relu), timeout=1).total)
"""


@pytest.mark.guards("limits")
def test_a_suspended_grader_costs_nothing(tmp_path):
    options = {"cwd": Path(__file__).parents[3], "env": os.environ | {"TMPDIR": str(tmp_path)}}
    with subprocess.Popen([sys.executable, "-c", GRADER], stdout=subprocess.PIPE, **options) as grader:
        while not (begun := list(tmp_path.glob("*/work/begun"))) and grader.poll() is None:
            time.sleep(0.01)
        everyone = [psutil.Process(grader.pid), *psutil.Process(grader.pid).children(recursive=True)]
        for process in everyone:
            process.send_signal(signal.SIGSTOP)
        time.sleep(5.5)  # longer than even the clock behind the limit allows
        for process in everyone:
            process.send_signal(signal.SIGCONT)
        time.sleep(0.15)
        begun[0].with_name("resumed").touch()
        assert float(grader.stdout.read()) == FULL
