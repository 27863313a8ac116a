"""The environment variables that students' code gets: what Python and its libraries need, and no secret."""

import os
import sys
from pathlib import Path

FIXED = {"MPLBACKEND": "agg", "PIP_NO_INDEX": "1", "NBGRADER_EXECUTION": "autograde", "CUDA_VISIBLE_DEVICES": ""}
FIXED |= {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
FIXED |= {"PYTHONUTF8": "1"}  # so that a file is read alike on every system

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


def for_students_code() -> dict[str, str]:
    """This very nnkit comes first on the PYTHONPATH."""
    names = INHERITED + ON_WINDOWS if os.name == "nt" else INHERITED
    inherited = {name: os.environ[name] for name in names if name in os.environ}
    programs = [str(Path(sys.executable).parent), inherited.get("PATH", os.defpath)]
    modules = [str(folder) for folder in (Path(__file__).parents[3], *python_path())]
    return inherited | FIXED | {"PATH": os.pathsep.join(programs), "PYTHONPATH": os.pathsep.join(modules)}
