"""Time training in another process, which may have fewer cores, or the package as it was at another commit."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self
from zipfile import ZipFile

from benchmarks.workloads import LR, Work
from nnkit.engine.cores import THREAD_LIMITS

ROOT = Path(__file__).parents[1]

# It uses only what every release has, and times what `with_nnkit` does.
PROGRAM = """
import hashlib, os, pickle, sys, time
folder, clock, *cores = sys.argv[1:]
if cores:
    os.sched_setaffinity(0, map(int, cores))
sys.path.insert(0, folder)
import numpy as np, nnkit
assert nnkit.__file__.startswith(folder)
reply = "ready"
while True:
    pickle.dump(reply, sys.stdout.buffer)
    sys.stdout.flush()
    if not sys.stdin.buffer.peek():
        break
    sizes, starts, X, y, optimizer, lr, epochs, batch_size = pickle.load(sys.stdin.buffer)
    start = getattr(time, clock)()
    nets = [nnkit.MLP(sizes, seed=seed, dtype=np.float32) for seed in range(starts)]
    runs = nnkit.sweep(nets, X, y, getattr(nnkit, optimizer)(lr), epochs, batch_size, progress=False)
    taken = getattr(time, clock)() - start
    arrays = [array for run in runs for layer in [[run.losses], *run.net.layers] for array in layer]
    reply = taken, hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
"""


@contextmanager
def checked_out(commit: str) -> Iterator[Path]:
    """A temporary folder that holds the package as it was at that commit."""
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, "nnkit.zip")
        if subprocess.run(["git", "archive", "--output", archive, commit, "nnkit"], cwd=ROOT).returncode:
            sys.exit(f"This needs a clone that has the commit {commit}. `--only libraries` does not.")
        with ZipFile(archive) as files:
            files.extractall(scratch)
        yield Path(scratch)


class Runner:
    """A process with the nnkit in `folder`, held to these cores. `fingerprint` stands for its latest results."""

    def __init__(self, folder: Path, cores: list[int], *, cpu_time: bool = False) -> None:
        self.fingerprint = ""
        self._process = subprocess.Popen(
            [sys.executable, "-c", PROGRAM, folder, "process_time" if cpu_time else "perf_counter", *map(str, cores)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | dict.fromkeys(THREAD_LIMITS, str(len(cores) or 1)),
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        pickle.load(self._replies)  # so that its imports slow nobody else

    def seconds(self, work: Work, optimizer: str = "SGD") -> float:
        request = work.sizes, work.starts, work.X, work.y, optimizer, LR, work.epochs, work.batch_size
        pickle.dump(request, self._requests)
        self._requests.flush()
        taken, self.fingerprint = pickle.load(self._replies)
        return taken

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()
