"""`nnkit start`: give a student a copy of the notebooks, and find it again."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from nnkit.runtime.notebooks.cells import HANDOUT
from nnkit.runtime.notebooks.shipped import BUILT, START_PAGE, find_notebooks, notebooks
from nnkit.storage import atomic
from nnkit.student import lab

OPENING_PAGE = "lectures/index.ipynb"
USUAL_NAME = "workbook"


def is_checkout(folder: Path) -> bool:
    """Is it a copy of nnkit's repository, whose notebooks are the originals and the solutions?"""
    return (folder / OPENING_PAGE).exists() and (folder / "chapters").is_dir()


def is_handout(folder: Path) -> bool:
    """Does it hold only what an instructor handed out? The first release's hand-outs have no start page."""
    if (folder / OPENING_PAGE).exists() or not (folder / "exercises").is_dir():
        return False
    worksheets = folder.glob("exercises/*/*.ipynb")
    return (folder / START_PAGE).exists() or any(HANDOUT.encode() in path.read_bytes() for path in worksheets)


def default_folder() -> Path:
    """Find the workbook that the current folder is in, or that of its repository, or else ./workbook."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / OPENING_PAGE).exists() or is_handout(folder):
            return Path(os.path.relpath(folder / USUAL_NAME if is_checkout(folder) else folder))
    return Path(USUAL_NAME)


def locate(path: Path) -> Path:
    """Resolve a path from the current folder or, if nothing is there, from the top of the workbook."""
    workbook = default_folder()
    within = path.relative_to(USUAL_NAME) if path.is_relative_to(USUAL_NAME) else path
    is_an_original = is_checkout(Path()) and path.is_relative_to("exercises")
    if (is_an_original or not path.exists()) and (workbook / within).exists():
        return workbook / within
    return path


def copy_out(folder: Path) -> tuple[int, int]:
    """Give `folder` the lectures and worksheets that it lacks. Returns how many were added and how many kept.

    Nothing is added to a hand-out, since its instructor has chosen what it holds.
    """
    if is_handout(folder):
        return 0, len(find_notebooks(folder))
    sources = [*notebooks("lectures"), *notebooks("exercises")]
    missing = [source for source in sources if not (folder / source.relative_to(BUILT)).exists()]
    for source in missing:
        target = folder / source.relative_to(BUILT)
        target.parent.mkdir(parents=True, exist_ok=True)
        atomic.write(target, source.read_bytes())
    return len(missing), len(sources) - len(missing)


def launch(folder: Path) -> int:
    """Run JupyterLab until it ends, and return its exit status. `nnkit` is on the PATH of its terminals."""
    programs = [sysconfig.get_path("scripts"), *os.get_exec_path()]
    if Path(sys.argv[0]).stem == "nnkit":  # `pip install --user` puts the command elsewhere
        programs.insert(0, str(Path(sys.argv[0]).absolute().parent))
    page = "" if is_handout(folder) else OPENING_PAGE
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{page}", *lab.options()]
    if os.name == "posix" and not sys.stdout.isatty():  # Jupyter would start a login shell, which sets the PATH anew
        shell = {"shell_command": [os.environ.get("SHELL") or "sh"]}
        command.append(f"--ServerApp.terminado_settings={shell!r}")
    if os.name == "posix" and os.geteuid() == 0:  # a container often has no other user
        command.append("--allow-root")
    with subprocess.Popen(command, cwd=folder, env=os.environ | {"PATH": os.pathsep.join(programs)}) as server:
        while True:
            try:
                return server.wait()
            except KeyboardInterrupt:  # JupyterLab hears Ctrl-C too, and asks before it stops
                continue
