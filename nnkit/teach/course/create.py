"""Set up a stock nbgrader course."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.shipped import BUILT, notebooks
from nnkit.storage import atomic
from nnkit.teach.course import adjustments, database, merge_bases, policy

CONFIG = """\
from pathlib import Path

c = get_config()
c.CourseDirectory.course_id = "nnkit"
c.CourseDirectory.root = str(Path(__file__).parent)
c.Execute.timeout = 120  # seconds for one cell
"""
PARTS = ("source", "release", "gradebook.db", "nbgrader_config.py")


def generate(root: Path) -> None:
    """Have nbgrader make `release/` from `source/`, and enter the assignments in `gradebook.db`."""
    (root / "nbgrader_config.py").write_text(CONFIG, encoding="utf-8")
    command = [sys.executable, "-m", "nbgrader", "generate_assignment", "*"]
    database.begin(f"sqlite:///{root / 'gradebook.db'}")
    done = subprocess.run(command, cwd=root, capture_output=True, encoding="locale", errors="replace")
    if done.returncode:
        raise UserError(f"nbgrader could not generate the assignments:\n{done.stderr}")


def refuse_if_taken(folder: Path, names: tuple[str, ...]) -> None:
    if taken := [name for name in names if (folder / name).exists()]:
        raise UserError(f"{folder} already has {', '.join(taken)}. Nothing was changed; choose another folder.")


def init(folder: Path) -> list[str]:
    """Make a course in `folder`, and return the names of its assignments."""
    refuse_if_taken(folder, PARTS)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:  # an interrupted set-up leaves no half-made course
        root = Path(scratch)
        shutil.copytree(
            BUILT / "solutions", root / "source", ignore=shutil.ignore_patterns(".*"), copy_function=shutil.copyfile
        )
        generate(root)
        for name in PARTS:
            if (root / name).is_dir():
                shutil.copytree(root / name, folder / name)
            else:
                shutil.copy(root / name, folder / name)
    for name, text in ((policy.FILE, policy.TEMPLATE), (adjustments.FILE, adjustments.TEMPLATE)):
        if not (folder / name).exists():
            atomic.write(folder / name, text)
    merge_bases.write(folder, merge_bases.shipped())
    return [path.parent.name for path in notebooks("solutions")]
