"""The environment variables that students' code gets: what Python and its libraries need, and no secret."""

import os
import sys
from pathlib import Path

FIXED = {"PIP_NO_INDEX": "1", "NBGRADER_EXECUTION": "autograde", "CUDA_VISIBLE_DEVICES": ""}
FIXED |= {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
FIXED |= {"PYTHONUTF8": "1"}  # so that a file is read alike on every system
FIXED |= {"PYTHONHASHSEED": "0"}  # so that a set of strings has the same order on every run
FIXED |= {"MALLOC_ARENA_MAX": "1"}  # or each thread would reserve 64 MB of the memory that the code may use
FIXED |= {"JOBLIB_MULTIPROCESSING": "0"}  # confined, it has no pool of processes, and would say so on stderr
FIXED |= {"PYDEVD_DISABLE_FILE_VALIDATION": "1"}  # or ipykernel's debugger prints a warning as it loads
FIXED |= {"USER": "student"}  # for `getpass.getuser`, which may not read the list of users

# Where packages, compiled libraries and matplotlib's list of fonts are.
INHERITED = ["HOME", "TMPDIR", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONUSERBASE"]
INHERITED += ["MPLCONFIGDIR", "XDG_CACHE_HOME"]
# Windows keeps the same in these. PyTorch also asks for the user's name, and conda's libraries are found by the PATH.
ON_WINDOWS = ["USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP", "USERNAME", "PATH", "PATHEXT", "COMSPEC"]
ON_WINDOWS += ["SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "PROGRAMFILES", "PROCESSOR_ARCHITECTURE"]


def python_path() -> list[Path]:
    """The folders in PYTHONPATH. One that is not given in full would be another folder where the code runs."""
    folders = map(Path, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return [folder for folder in folders if folder.is_absolute()]


def for_students_code(*, is_kernel: bool) -> dict[str, str]:
    """Make the environment of a sandbox's process. This very nnkit comes first on its PYTHONPATH."""
    names = INHERITED + ON_WINDOWS if os.name == "nt" else INHERITED
    inherited = {name: os.environ[name] for name in names if name in os.environ}
    programs = [str(Path(sys.executable).parent), inherited.get("PATH", os.defpath)]
    modules = [str(folder) for folder in (Path(__file__).parents[3], *python_path())]
    paths = {"PATH": os.pathsep.join(programs), "PYTHONPATH": os.pathsep.join(modules)}
    backend = "module://matplotlib_inline.backend_inline" if is_kernel else "agg"  # the first is ipykernel's own choice
    return inherited | FIXED | paths | {"MPLBACKEND": backend}


def for_another_python(program: str) -> dict[str, str]:
    """Adapt a sandbox's own environment to a kernel that has other libraries than ours."""
    _ours, *modules = os.environ["PYTHONPATH"].split(os.pathsep)
    programs = [str(Path(program).parent), os.environ["PATH"]]
    variables = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    return variables | {"PATH": os.pathsep.join(programs), "PYTHONPATH": os.pathsep.join(modules)}
