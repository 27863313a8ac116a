"""A fault of the machine is never a mark, a student's own fault always is, and nothing is left behind."""

import base64
import errno
import io
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil
import pytest

from nnkit.runtime.running import machine_faults, processes, scratch, wire
from nnkit.runtime.running.errors import NotJudged, StopCause, Stopped
from nnkit.runtime.running.sandbox import sandbox
from tests.runtime.running.sheets import BLANK, FULL, SOLVED, changed, marked

pytestmark = [pytest.mark.slow, pytest.mark.guards("limits")]

MB = 2**20


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def raising(error):
    return changed(SOLVED, relu=f"def relu(t):\n    raise {error}")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


NO_SPACE = "OSError(28, 'No space left on device')"


@pytest.mark.parametrize(("free", "error"), [(0, "EOFError('the file is empty')"), (50 * MB, NO_SPACE)])
def test_a_full_disk_is_no_mark(monkeypatch, free, error):
    monkeypatch.setattr(machine_faults, "_free_space", lambda folder: free)
    with pytest.raises(NotJudged, match="is full"):
        marked(raising(error))
    assert marked(SOLVED).total == FULL


@pytest.mark.parametrize("error", [NO_SPACE, "MemoryError"])
def test_only_claiming_that_the_machine_failed_is_a_mark(monkeypatch, error):
    monkeypatch.setattr(machine_faults, "_free_space", lambda folder: 2**40)
    assert marked(raising(error)).total == FULL - 1


def test_no_room_for_the_students_files_is_no_mark(temporary, monkeypatch):
    def write_bytes(path, content):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    with pytest.raises(NotJudged, match="No space left"):
        marked(SOLVED, files={"data.csv": ""})
    assert list(temporary.iterdir()) == []


def test_a_file_whose_name_cannot_be_used_is_left_out():
    files = {name: base64.b64encode(b"0").decode() for name in ("x" * 300, "data", "data/zero.txt")}
    relu = "def relu(t): return np.maximum(t, int(open('data/zero.txt').read()))"
    assert marked(changed(SOLVED, relu=relu), files=files).total == FULL


def test_a_process_that_does_not_start_is_no_mark(monkeypatch):
    monkeypatch.setattr(processes, "_forkers", {})
    monkeypatch.setattr(processes, "_command", lambda settings: [sys.executable, "-c", ""])
    with pytest.raises(NotJudged):
        marked(SOLVED)


def test_a_set_up_that_this_computer_cannot_run_is_no_mark():
    with pytest.raises(NotJudged, match="No module named 'no_such'"):
        marked(SOLVED[1:], changed(BLANK, setup=f"import no_such\n{BLANK[0].source}"))


def test_too_few_processes_is_the_machines_fault_unless_the_code_took_them():
    with pytest.raises(NotJudged, match="no more processes"):
        marked(raising("BlockingIOError(11, 'Resource temporarily unavailable')"))
    greedy = "import subprocess\nmany = [subprocess.Popen(['sleep', '60']) for _ in range(600)]"
    assert marked(changed(SOLVED, relu=greedy)).total == FULL - 1


@pytest.mark.guards("files")
def test_a_pool_of_processes_that_confinement_refuses_is_no_mark():
    relu = "def relu(t):\n    import multiprocessing\n    multiprocessing.Pool(1).close()\n    return np.maximum(t, 0)"
    with pytest.raises(NotJudged, match="multiprocessing"):
        marked(changed(SOLVED, relu=relu))


def test_less_memory_than_is_promised_is_no_mark():
    code = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (3 * 2**29,) * 2)
from tests.runtime.running.sheets import SOLVED, changed, marked
marked(changed(SOLVED, relu="def relu(t): return np.maximum(t, np.zeros(3 * 2**26)[0])"))
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert "NotJudged: this computer could not give the code the 2 GB" in done.stderr


@pytest.mark.parametrize("victim", ["child", "forker"])
def test_being_killed_from_outside_is_no_mark_and_the_next_student_is_marked(temporary, victim):
    def kill():
        [note] = wait_for(lambda: list(temporary.glob("*/work/pid-*")))
        child = psutil.Process(int(note.name.removeprefix("pid-")))
        (child if victim == "child" else child.parent()).kill()

    killer = threading.Thread(target=kill)
    killer.start()
    with pytest.raises(NotJudged, match="killed"):
        marked(changed(SOLVED, relu="import os, time\nopen(f'pid-{os.getpid()}', 'w')\ntime.sleep(60)"), timeout=60)
    killer.join()
    assert list(temporary.iterdir()) == [] and marked(SOLVED).total == FULL


@pytest.mark.guards("calls")
@pytest.mark.parametrize("code", ["os.kill(os.getpid(), 9)", "os.killpg(0, 15)", "signal.raise_signal(9)"])
def test_code_that_kills_itself_gets_its_mark(code):
    assert marked(changed(SOLVED, relu=f"import os, signal\ndef relu(t): {code}")).total == FULL - 1


@pytest.mark.parametrize(
    "within", ["for i in range(2): open(str(i), 'w').truncate(100 * 2**20)", "for i in range(5000): open(str(i), 'w')"]
)
def test_what_is_written_is_capped_at_the_stated_size_and_count(within):
    with sandbox((), ()) as box:
        assert box.ask(wire.RunCell(within), 60) == wire.Done()
        with pytest.raises(Stopped, match="200 MB, or 5,000 files"):
            box.ask(wire.RunCell("open('more', 'w').truncate(1)"), 60)


def test_a_file_and_a_reply_are_capped_at_their_stated_sizes():
    with sandbox((), ()) as box:
        assert "too large" in box.ask(wire.RunCell("open('big', 'w').truncate(100 * 2**20 + 1)"), 60).message
    reply = b'["Done", {}]'
    assert wire.receive(io.BytesIO(reply.ljust(wire.MOST_BYTES) + b"\n")) == wire.Done()
    with pytest.raises(ValueError, match="too long"):
        wire.receive(io.BytesIO(reply.ljust(wire.MOST_BYTES + 1) + b"\n"))


@pytest.mark.parametrize(
    "code",
    [
        "for i in range(10**4): open(str(i), 'w').truncate(2**20); time.sleep(0.001)",
        "held = [tempfile.TemporaryFile() for _ in range(3)]\nfor file in held: file.truncate(90 * 2**20)",
        "for _ in range(3000): os.mkdir('deep'); os.chdir('deep')",
    ],
    ids=["a loop", "deleted files", "deep folders"],
)
def test_a_cell_that_writes_too_much_is_stopped_and_costs_nothing(temporary, code):
    result = marked(changed(SOLVED, {"setup": [f"import os, tempfile, time\n{code}\ntime.sleep(60)"]}))
    assert result.total == FULL and result.marks[1].stopped_by is StopCause.DISK and list(temporary.iterdir()) == []


GRADER = """
from nnkit.runtime.running import wire
from nnkit.runtime.running.sandbox import sandbox
with sandbox((), ()) as box:
    (box.folder / "work.py").touch()
    print(box.pid, flush=True)
    box.ask(wire.RunCell("while True: pass"), 600)
"""


def grader_in(folder):
    """A process that is grading, and the process that runs its student's code."""
    environment = os.environ | {"TMPDIR": str(folder)}
    grader = subprocess.Popen([sys.executable, "-c", GRADER], env=environment, stdout=subprocess.PIPE)
    return grader, psutil.Process(int(grader.stdout.readline()))


def test_a_killed_grader_leaves_nothing(tmp_path):
    grader, child = grader_in(tmp_path)
    with grader:
        assert list(tmp_path.glob("*/work/work.py"))
        grader.kill()
    wait_for(lambda: not list(tmp_path.iterdir()) and not child.is_running())


def test_after_a_power_cut_the_next_run_sweeps_up_but_leaves_a_live_run_alone(temporary):
    grader, child = grader_in(temporary)
    with grader:
        scratch.sweep(temporary)
        everyone = [child.parent(), grader]
        for process in everyone:
            process.send_signal(signal.SIGSTOP)
        for process in everyone:
            process.kill()
    assert list(temporary.glob("*/work/work.py"))
    assert marked(SOLVED).total == FULL and list(temporary.iterdir()) == []
