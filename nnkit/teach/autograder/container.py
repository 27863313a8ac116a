"""The container in which Gradescope runs an autograder: the two scripts that it needs, and what it does not guard."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

START = '#!/usr/bin/env bash\nset -euo pipefail\ncd "${AUTOGRADER:-/autograder}"\n'
SETUP = """\
if python3 -c 'import sys; sys.exit(sys.version_info < (3, 11) or sys.version_info.releaselevel != "final")'; then
  if ! python3 -c 'import ensurepip'; then apt-get update && apt-get install -y python3-venv; fi
  python3 -m venv venv
else
  # Ubuntu 22.04's own python3.11 is a release candidate, on which PyTorch fails.
  if ! python3 -m pip --version; then apt-get update && apt-get install -y python3-pip; fi
  python3 -m pip install --quiet --target tools uv
  UV_PYTHON_INSTALL_DIR="$PWD/python" tools/bin/uv venv --seed --python 3.12 venv
fi
venv/bin/python -m pip install --quiet -r source/requirements.txt
"""
TORCH = """\
venv/bin/python -m pip install --quiet torch==2.13.0+cpu --extra-index-url https://download.pytorch.org/whl/cpu
# If PyTorch cannot train here, the build fails, and no student's run does.
venv/bin/python -c 'import torch; torch.optim.SGD(torch.nn.Linear(1, 1).parameters()).step()'
"""
UNFINISHED = {
    "score": 0,
    "output": "The autograder did not finish, so this 0 is not your mark. Please tell your instructor.",
}


def scripts(chapter: str, *, needs_torch: bool) -> dict[str, str]:
    """Write each script, by its name. A result is saved from the start, so a run that dies still explains itself."""
    run = (
        f"echo {shlex.quote(json.dumps(UNFINISHED))} > results/results.json\n"
        f'PYTHONPATH="$PWD/source" venv/bin/python -m nnkit.teach.autograder.gradescope "$PWD" {shlex.quote(chapter)}\n'
    )
    setup = SETUP + TORCH if needs_torch else SETUP
    return {"setup.sh": START + setup, "run_autograder": START + run}


@contextmanager
def emptied(course: Path) -> Iterator[None]:
    """Hold the course's files in memory alone, since a container may lack the guard that keeps students' code out.

    Every run has a container of its own, so a run that is killed meanwhile costs the next one nothing.
    """
    is_unpacked = (course.parent / "run_autograder").exists()  # and so not anybody's only copy
    paths = course.rglob("*") if is_unpacked else []
    contents = {path: path.read_bytes() for path in paths if path.is_file()}
    try:
        for path in contents:
            path.unlink()
        yield
    finally:
        for path, content in contents.items():
            path.write_bytes(content)
