"""The way in which Windows and macOS run students' code, tried on whatever system this is."""

import os
import subprocess
import sys

import matplotlib
import psutil
import pytest

from nnkit.runtime.running import sandbox as sandboxes
from nnkit.runtime.running import wire
from nnkit.runtime.running.errors import Stopped
from nnkit.runtime.running.guards import Guard
from nnkit.runtime.running.sandbox import sandbox

pytestmark = pytest.mark.slow


def value(box, code):
    reply = box.ask(wire.RunCell(code), 60)
    assert isinstance(reply, wire.Done), reply
    return reply.result


def add_to_python_path(monkeypatch, *folders):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([*map(str, folders), os.environ["PYTHONPATH"]]))


def test_a_new_process_has_the_fonts_and_the_python_path_and_is_watched_for_memory(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    (tmp_path / "department.py").write_bytes(b"ROOM = 101")
    (tmp_path / "sitecustomize.py").write_bytes(  # a library that chatters, on a system that has no limits
        b"import nnkit.runtime.running.confine as c\n"
        b"confine, prepare = c.confine, c.prepare\n"
        b"c.prepare = lambda *given, **more: print('loading', flush=True) or prepare(*given, **more)\n"
        b"c.confine = lambda *given: [c.Guard.LIMITS, *confine(*given)]\n"
    )
    add_to_python_path(monkeypatch, tmp_path)
    monkeypatch.setattr(sandboxes, "MEMORY", 50 * 2**20)
    with sandbox((), ("nnkit.plots",)) as box:
        assert Guard.ENDING in box.off
        assert value(box, "import department; department.ROOM") == "101"
        assert value(box, "import matplotlib.pyplot; matplotlib.get_cachedir()") == repr(matplotlib.get_cachedir())
        assert value(box, "import os; os.listdir()") == "[]"
        with pytest.raises(Stopped, match="GB of memory"):
            box.ask(wire.RunCell("import time; pile = b'x' * 2**27; time.sleep(50)"), 60)
    assert not psutil.pid_exists(box.pid)


@pytest.mark.guards("files")
def test_only_the_modules_on_the_python_path_can_be_read_and_none_of_the_courses(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "fork")
    for name in ("shared/tables/__init__.py", "shared/marks.csv", "course/private/answers.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"ROOM = 101")
    add_to_python_path(monkeypatch, tmp_path / "shared", tmp_path / "course/private")
    with sandbox((str(tmp_path / "course"),), ()) as box:
        assert value(box, "import tables; tables.ROOM") == "101"
        for code in ("import answers", f"open({str(tmp_path / 'shared/marks.csv')!r})"):
            assert isinstance(box.ask(wire.RunCell(code), 60), wire.Failed)


GRADER = """
import os
from nnkit.runtime.running import wire
from nnkit.runtime.running.sandbox import sandbox
vars(os).pop("fork", None)
with sandbox((), ()) as box:
    wire.send(box._process.requests, wire.RunCell("while True: pass"))
    print(box.pid, flush=True)
    input()
"""


def test_an_endless_loop_does_not_outlive_a_grader_that_is_killed(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", GRADER], env=os.environ | {"TMPDIR": str(tmp_path)}, **pipes
    ) as grader:
        looping = psutil.Process(int(grader.stdout.readline()))
        if os.name == "posix":  # the terminal sends Ctrl-C to the grader's whole group
            assert os.getpgid(looping.pid) != os.getpgid(grader.pid)
        grader.kill()
    try:
        looping.wait(30)
    except psutil.TimeoutExpired:
        assert looping.status() == psutil.STATUS_ZOMBIE or looping.kill(), "it was still running"
