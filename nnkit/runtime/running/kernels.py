"""Find the Jupyter kernel that a course's notebook names."""

import os
import shutil
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template

from nnkit.runtime.running.errors import NotJudged

IPYKERNEL = ("-m", "ipykernel_launcher", "-f", "{connection_file}")
THIS_PYTHON = ("python", "python3", f"python3.{sys.version_info.minor}")  # as Jupyter takes these names


@dataclass(frozen=True)
class Kernel:
    """How to start a kernel, and the folders that hold its program and its libraries.

    Without a `command` it is this Python's ipykernel, which can be forked from a process that has already loaded it.
    """

    command: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()
    folders: tuple[str, ...] = ()


@cache
def find(name: str) -> Kernel:
    """Look up an installed kernel by its name. The empty name stands for this Python's."""
    if not name:
        return Kernel()
    from jupyter_client.kernelspec import NoSuchKernel
    from jupyter_client.manager import KernelManager

    try:
        spec = KernelManager(kernel_name=name).kernel_spec  # which also knows the old name "python"
        assert spec
    except NoSuchKernel:
        raise NotJudged(
            f"the notebook's kernel, {name}, is not installed. Install it, or put "
            'c.ExecutePreprocessor.kernel_name = "python3" into nbgrader_config.py'
        ) from None
    program, *arguments = (word.replace("{resource_dir}", spec.resource_dir) for word in spec.argv)
    program = sys.executable if program in THIS_PYTHON else shutil.which(program) or program
    is_ipykernel = tuple(word for word in arguments if word != "-Xfrozen_modules=off") == IPYKERNEL
    if is_ipykernel and _is_this_python(Path(program)) and not spec.env:
        return Kernel()
    variables = tuple((key, Template(value).safe_substitute(os.environ)) for key, value in spec.env.items())
    prefixes = {path.parent.parent for path in (Path(program), Path(program).resolve())}
    folders = [str(prefix / part) for prefix in sorted(prefixes) for part in ("lib", "bin", "share", "pyvenv.cfg")]
    return Kernel((program, *arguments), variables, (*folders, spec.resource_dir))


def _is_this_python(program: Path) -> bool:
    ours = Path(sys.executable)
    return program.parent == ours.parent and program.resolve() == ours.resolve()
