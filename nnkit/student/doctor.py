"""Find the usual faults in a set-up. It imports nothing of nnkit's, so it runs where `import nnkit` is broken."""

import importlib.metadata
import importlib.util
import io
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

PIP = f'"{sys.executable}" -m pip'


@dataclass(frozen=True)
class Finding:
    """One thing about the set-up, with what to do if it is a problem."""

    kind: Literal["ok", "note", "problem"]
    message: str


def _import_error(python: str, code: str) -> str:
    """Run code in a Python, away from the current folder. Returns the last line of its error, or ""."""
    try:
        done = subprocess.run(
            [python, "-c", code], cwd=sys.prefix, capture_output=True, encoding="locale", errors="replace", timeout=120
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if done.returncode == 0:
        return ""
    lines = done.stderr.strip().splitlines()
    return lines[-1] if lines else "it crashes"


def _check_package() -> Finding:
    again = f"in the repository, run {PIP} install --force-reinstall --no-deps --editable ."
    if any(importlib.metadata.distributions(name="nnkit")):
        return Finding(
            "problem", f"The unrelated package `nnkit` from PyPI is installed. Run {PIP} uninstall nnkit; then, {again}"
        )
    if failure := _import_error(sys.executable, "from nnkit import check"):
        return Finding("problem", f"nnkit cannot be imported ({failure}). To mend it, {again}")
    return Finding("ok", f"nnkit is installed for {sys.executable}")


def _check_kernel() -> Finding:
    mend = f'Run "{sys.executable}" -m ipykernel install --user, and restart JupyterLab.'
    try:
        from jupyter_client.kernelspec import get_kernel_spec

        spec = get_kernel_spec("python3")
    except (ImportError, KeyError):
        return Finding("problem", f"There is no Jupyter kernel for Python 3. Run {PIP} install ipykernel")
    python = spec.argv[0]
    if python in ("python", "python3", f"python3.{sys.version_info.minor}"):  # Jupyter reads these as its own Python
        python = sys.executable
    if Path(python).parent != Path(sys.executable).parent and (
        failure := _import_error(python, "from nnkit import check")
    ):
        return Finding(
            "problem", f"The kernel in {spec.resource_dir} runs {python}, which has no nnkit ({failure}). {mend}"
        )
    return Finding("ok", f"The Python 3 kernel runs {python}")


def _check_torch() -> Finding:
    if importlib.util.find_spec("torch") is None:
        return Finding(
            "note", f"PyTorch is missing, and chapter 10 needs it. Run `python start.py torch`, or {PIP} install torch"
        )
    if failure := _import_error(sys.executable, "import torch"):
        return Finding("problem", f"PyTorch cannot be imported ({failure}). Run {PIP} install --force-reinstall torch")
    return Finding("ok", "PyTorch is installed")


def findings() -> Iterator[Finding]:
    """Run every check of the set-up."""
    yield _check_package()
    yield _check_kernel()
    jupyter = shutil.which("jupyter")
    if jupyter and Path(sys.prefix).resolve() not in Path(jupyter).resolve().parents:
        yield Finding(
            "note", f"{jupyter} belongs to another environment. Open the workbook with `nnkit start` instead."
        )
    yield _check_torch()
    for folder in (".", "lectures", "exercises/*", "workbook/lectures", "workbook/exercises/*"):
        for name in ("nnkit", "numpy", "torch", "matplotlib", "random"):
            for path in Path().glob(f"{folder}/{name}.py"):
                yield Finding("problem", f"{path} hides the real {name} from the notebooks beside it. Rename it.")


def main() -> int:
    """Print the findings. The exit status is 1 if there is a problem."""
    status = 0
    for finding in findings():
        print(f"{finding.kind:>7}  {finding.message}", flush=True)
        if finding.kind == "problem":
            status = 1
    return status


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows may lack a letter of a folder's name
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(main())
