"""The guards, against files, servers and processes that these tests set up."""

import os
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from nnkit.runtime.notebooks.merge import merge
from nnkit.runtime.running import confine, processes, wire
from nnkit.runtime.running.errors import Unconfined
from nnkit.runtime.running.guards import Guard
from nnkit.runtime.running.marking import mark
from nnkit.runtime.running.sandbox import sandbox
from nnkit.runtime.running.task import Task
from tests.guards import missing_guards
from tests.runtime.running.sheets import BLANK, SOLVED, changed


@pytest.fixture
def attempt():
    """Run code in a sandbox, and return its result or its error."""
    with sandbox((), ()) as box:

        def run(code):
            reply = box.ask(wire.RunCell(f"import os, socket, subprocess\n{code}"), 60)
            return reply.result if isinstance(reply, wire.Done) else str(reply)

        yield run


@pytest.mark.guards("limits")
def test_a_guard_is_off_only_if_this_computer_lacks_it():
    names = {"files": Guard.FILES, "signals": Guard.SIGNALS, "calls": Guard.CALLS}
    with sandbox((), ()) as box:
        assert set(box.off) == {names[guard] for guard in missing_guards()}


@pytest.mark.guards("files")
@pytest.mark.parametrize(
    "code",
    [
        "open(PATH).read()",
        "open(PATH, 'w')",
        "os.truncate(PATH, 0)",
        "os.remove(PATH)",
        "os.link(PATH, 'here')",
        "os.symlink(PATH, 'here'); open('here').read()",
        "os.listdir(os.path.dirname(PATH))",
        "open(PATH + '.new', 'w')",
        "subprocess.run(['cat', PATH], check=True)",
    ],
)
def test_files_outside_the_scratch_folder(attempt, tmp_path, code):
    (secret := tmp_path / "secret").write_text("marks")
    assert "Error" in attempt(f"PATH = {str(secret)!r}\n{code}")
    assert secret.read_text() == "marks" and list(tmp_path.iterdir()) == [secret]
    assert (
        attempt("open('mine', 'w').write('abc'); import shutil; open(shutil.copy2('mine', 'copy')).read()") == "'abc'"
    )


@pytest.mark.guards("calls")
def test_a_file_keeps_its_mode_and_date(attempt, tmp_path):
    (secret := tmp_path / "secret").touch()
    before = secret.stat()
    attempt(f"os.chmod({str(secret)!r}, 0); os.utime({str(secret)!r}, (0, 0))")
    assert secret.stat() == before


@pytest.mark.guards("calls")
def test_a_file_keeps_its_extended_attributes_against_the_newer_calls(attempt, tmp_path):
    (secret := tmp_path / "secret").touch()
    try:
        os.setxattr(secret, "user.kept", b"1")
    except OSError:
        pytest.skip("the temporary folder's file system has no extended attributes.")
    code = f"""
import ctypes
call, path, here = ctypes.CDLL(None).syscall, {os.fsencode(secret)!r}, -100
SETXATTRAT, REMOVEXATTRAT, empty_value = 463, 466, ctypes.create_string_buffer(16)
added = call(SETXATTRAT, here, path, 0, b"user.added", empty_value, ctypes.c_size_t(16))
added, call(REMOVEXATTRAT, here, path, 0, b"user.kept")
"""
    assert attempt(code) == "(0, 0)" and os.listxattr(secret) == ["user.kept"]


def test_a_course_inside_a_readable_folder_is_cut_out(tmp_path):
    for name in ("lib/numpy", "src/course/source", "src/other"):
        (tmp_path / name).mkdir(parents=True)
    assert set(confine._without(tmp_path, [tmp_path / "src/course"])) == {tmp_path / "lib", tmp_path / "src/other"}


@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
@pytest.mark.guards("calls")
def test_no_server_is_reached(attempt, tmp_path, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as server:
        server.bind(("127.0.0.1", 0) if family == "AF_INET" else str(tmp_path / "s"))
        if kind == "SOCK_STREAM":
            server.listen()
        assert "PermissionError" in attempt(
            f"socket.socket(socket.{family}, socket.{kind}).connect({server.getsockname()!r})"
        )
        if family == "AF_UNIX":
            assert "Error" in attempt(
                f"socket.socketpair(type=socket.{kind})[0].sendto(b'x', {server.getsockname()!r})"
            )


@pytest.mark.guards("files", "signals", "calls")
def test_another_process_is_out_of_reach(attempt):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        limit = f"import resource; resource.prlimit({other.pid}, resource.RLIMIT_NOFILE, (1, 1))"
        for code in (f"os.kill({other.pid}, 9)", f"open('/proc/{other.pid}/environ').read()", limit):
            assert "PermissionError" in attempt(code)
        other.communicate(b"\n")
    assert other.returncode == 0


@pytest.mark.guards("limits")
def test_limits_hold_and_cannot_be_raised(attempt):
    assert "MemoryError" in attempt("bytearray(3 * 2**30)")
    assert "too large" in attempt("open('big', 'w').truncate(200 * 2**20)")
    assert "Error" in attempt("import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))")
    assert "BlockingIOError" in attempt("many = [subprocess.Popen(['sleep', '60']) for _ in range(600)]")


@pytest.mark.guards("calls")
def test_nothing_outlives_the_sandbox():
    code = "import os, time\nif (pid := os.fork()) == 0:\n try: os.setsid()\n finally: time.sleep(60); os._exit(0)\npid"
    with sandbox((), ()) as box:
        child = psutil.Process(int(box.ask(wire.RunCell(code), 60).result))
        scratch = Path(child.cwd())
    deadline = time.monotonic() + 20
    while scratch.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    time.sleep(0.2)
    assert not scratch.exists() and (not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.guards("files")
def test_the_course_and_the_environment_are_out_of_sight(course):
    paths = [course.source, course.root / "gradebook.db", course.hand_in("classmate")]
    spy = f"""
import os
seen = os.environ.get("TOKEN", "") + open("/proc/self/environ").read()
for path in {list(map(str, paths))}:
    try: seen += "opened" + open(path, "rb").name
    except PermissionError: pass
def relu(t):
    assert "PATH" in seen and "opened" not in seen and "hunter2" not in seen
    return np.maximum(t, 0)
"""
    course.hand_in("spy", course.solved(relu=spy))
    row = course.grade(env={"TOKEN": "hunter2"})["spy"]
    assert row["score"] == "18" and "marked apart" not in row["notes"]


def test_without_fork_grading_works_and_says_so(course, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import os, random; del os.fork")
    course.hand_in("right")
    course.hand_in("loops", course.solved(relu="while True: pass"))
    # Without a warm process to fork from, the set-up cell's imports have to fit in the time limit as well.
    rows = course.grade("--timeout", 8, env={"PYTHONPATH": f"{tmp_path}{os.pathsep}{os.environ['PYTHONPATH']}"})
    assert [rows[student]["score"] for student in ("right", "loops")] == ["18", "17"]
    assert course.said.count("there is no fork") == 1


def test_where_files_cannot_be_guarded_no_code_runs_without_consent(monkeypatch, tmp_path):
    (tmp_path / "py_landlock.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{os.environ['PYTHONPATH']}")
    monkeypatch.setattr(processes, "_forkers", {})
    witness = tmp_path / "ran"
    entries = merge(BLANK, changed(SOLVED, {"setup": [f"open({str(witness)!r}, 'w')"]})).entries
    task = Task(entries, {}, {}, 20, (), "salt")
    with pytest.raises(Unconfined):
        mark(task)
    assert not witness.exists()
    assert Guard.FILES in mark(replace(task, allow_unconfined=True)).off and witness.exists()


def test_a_missing_guard_is_named(monkeypatch, tmp_path):
    for module in ("py_landlock", "pyseccomp"):
        monkeypatch.setitem(sys.modules, module, None)
    assert confine.prepare([]).reading is None
    assert confine._landlock(tmp_path, None) + confine._seccomp() == [Guard.FILES, Guard.SIGNALS, Guard.CALLS]
    monkeypatch.setattr(sys, "platform", "darwin")
    assert len(confine.confine(tmp_path, confine.prepare([]))) == 4
