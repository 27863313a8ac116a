"""A sweep on several cores gives what it gives on one, whatever becomes of the workers."""

import os
import pickle
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import nnkit
from nnkit.engine import cores, parallel, worker
from nnkit.engine.job_group import JobGroup

X, Y = nnkit.circles(50)
NETS = [nnkit.MLP([2, width, 2], seed=width) for width in (3, 4, 5, 6)]  # a group each


def sweep(optimizer=None):
    runs = nnkit.sweep(NETS, X, Y, optimizer, 20, 32, validation=(X[:9], Y[:9]), snapshots=[5], progress=False)
    arrays = [[run.losses, run.validation_losses, *run.net.layers[0], *run.snapshots[5].layers[1]] for run in runs]
    return [array.tobytes() for each in arrays for array in each]


@pytest.fixture(scope="module", autouse=True)
def no_worker_is_left():
    yield
    parallel.stop_workers()


@pytest.fixture
def sent(monkeypatch):
    """Allows two cores for any sweep, and lists the groups sent. Ours wait until the worker has been given one."""
    groups, train_there, train_here = [], worker.Worker.train, JobGroup.train

    def there(self, group, advance):
        groups.append(group)
        return train_there(self, group, advance)

    def here(self, advance):
        deadline = time.monotonic() + 60
        while parallel._workers and parallel._workers[0].lock.locked() and not groups and time.monotonic() < deadline:
            time.sleep(0.001)
        return train_here(self, advance)

    monkeypatch.setattr(worker.Worker, "train", there)
    monkeypatch.setattr(JobGroup, "train", lambda self, advance: time.sleep(0.02) or here(self, advance))
    monkeypatch.setattr(parallel, "SECONDS_PER_CORE", 1e-9)
    monkeypatch.setattr(cores, "available", lambda: 2)
    return groups


ALONE = sweep()


def test_the_results_are_the_same_to_the_bit_and_the_bar_is_filled(sent, monkeypatch):
    steps = []
    monkeypatch.setattr("nnkit.training.train_all", lambda groups, _: parallel.train_all(groups, steps.append))
    assert sweep() == ALONE
    assert sent
    assert sum(steps) == 4 * 20


def test_the_same_divergence_is_reported(sent, monkeypatch):
    optimizers, errors = [nnkit.SGD(lr) for lr in (0.1, 1e9, 1e9, 1e9)], []
    for count in (2, 1):
        monkeypatch.setattr(cores, "available", lambda count=count: count)
        with pytest.raises(nnkit.Diverged, match=r"nets\[1\]") as caught:
            sweep(optimizers)
        errors.append((str(caught.value), caught.value.step))
    assert sent
    assert errors[0] == errors[1]
    assert pickle.loads(pickle.dumps(caught.value)).step == caught.value.step


def test_the_group_of_a_worker_that_dies_is_trained_here(sent, monkeypatch):
    train = worker.Worker.train
    monkeypatch.setattr(worker.Worker, "train", lambda self, *given: self.kill() or train(self, *given))
    assert sweep() == ALONE
    assert sent


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("sys.executable", "/nowhere/python"),
        ("sys.executable", None),
        ("nnkit.engine.worker.PROGRAM", "print('Welcome')"),
        ("nnkit.engine.worker.CODE_VERSION", "before an update"),
    ],
)
def test_a_worker_that_cannot_be_used_is_done_without(sent, monkeypatch, capfd, name, value):
    parallel.stop_workers()
    monkeypatch.setattr(name, value)
    assert sweep() == ALONE
    assert not sent
    assert capfd.readouterr() == ("", "")


def test_a_users_own_optimiser_stays_in_this_process(sent):
    class Own(nnkit.SGD):
        pass

    assert len(sweep(Own(0.1))) == len(ALONE)
    assert not sent


def test_an_interrupt_stops_the_worker_and_the_next_sweep_is_right(sent):
    def interrupt(done):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("nnkit.training.train_all", lambda groups, _: parallel.train_all(groups, interrupt))
        nnkit.sweep(NETS, X, Y, epochs=10**7)
    assert parallel._workers[0].lock.acquire(timeout=10)  # its group would have taken minutes
    parallel._workers[0].lock.release()
    sent.clear()
    assert sweep() == ALONE
    assert sent


@pytest.mark.slow
def test_a_script_without_a_main_guard_runs_once_and_ends_quietly(tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(
        "import nnkit\n"
        "nnkit.engine.cores.available = lambda: 2\n"
        "print('begun')\n"
        "runs = nnkit.sweep([nnkit.MLP([2, 3, 2])] * 200, *nnkit.circles(50), epochs=2000, progress=False)\n"
        "print(len(runs), len(nnkit.engine.parallel._workers))\n"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(nnkit.__file__).parents[1])}
    done = subprocess.run([sys.executable, "-Wd", script], capture_output=True, text=True, env=environment, timeout=90)
    assert (done.stdout, done.stderr) == ("begun\n200 1\n", "")


@pytest.fixture
def eight_cores(monkeypatch, tmp_path):
    threadpoolctl = pytest.importorskip("threadpoolctl")
    for name in [*cores.THREAD_LIMITS, "CPU_LIMIT"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(8)), raising=False)
    monkeypatch.setattr("multiprocessing.parent_process", lambda: None)
    monkeypatch.setattr(cores, "CGROUPS", tmp_path)
    monkeypatch.setattr(cores, "OWN_CGROUPS", tmp_path / "own")
    with threadpoolctl.threadpool_limits(8):
        yield threadpoolctl


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [("OMP_NUM_THREADS", "1", 1), ("OMP_NUM_THREADS", "3,2", 3), ("MKL_NUM_THREADS", "", 8), ("CPU_LIMIT", "1.5", 2)],
)
def test_the_environment_limits_the_cores(eight_cores, monkeypatch, name, value, expected):
    monkeypatch.setenv(name, value)
    assert cores.available() == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu.max": "200000 100000"}, 2),
        ({"own": "0::/users/one\n", "users/cpu.max": "50000 100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8),
    ],
)
def test_a_containers_quota_limits_the_cores(eight_cores, tmp_path, files, expected):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cores.available() == expected


def test_the_affinity_and_numpys_thread_limit_do_too(eight_cores, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {0, 4, 5})
    assert cores.available() == 3
    if "accelerate" not in np.show_config("dicts")["Build Dependencies"]["blas"]["name"]:  # which has no such limit
        with eight_cores.threadpool_limits(2):
            assert cores.available() == 2
