"""Set up a stock nbgrader course."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.shipped import BUILT, notebooks
from nnkit.storage import atomic
from nnkit.teach.course import adjustments, database, merge_bases, policy
from nnkit.teach.course.config import course_directory
from nnkit.teach.records import store
from nnkit.teach.records.store import Records

CONFIG = """\
from pathlib import Path

from sqlalchemy import URL

c = get_config()
c.CourseDirectory.course_id = "nnkit"
c.CourseDirectory.root = str(Path(__file__).parent)
c.CourseDirectory.db_url = str(URL.create("sqlite", database=str(Path(__file__).with_name("gradebook.db"))))
c.Execute.timeout = 120  # seconds for one cell
"""
PARTS = ("source", "release", "gradebook.db", "nbgrader_config.py")
DERIVED = ("gradebook.db*", ".nnkit-grade.lock", "handed-in/", "grades/", "slides/")


def generate(root: Path) -> None:
    """Have nbgrader make `release/` from `source/`, and enter the assignments in `gradebook.db`."""
    (root / "nbgrader_config.py").write_text(CONFIG, encoding="utf-8")
    command = [sys.executable, "-m", "nbgrader", "generate_assignment", "*"]
    database.begin(database.url(course_directory(root)))
    done = subprocess.run(command, cwd=root, capture_output=True, encoding="locale", errors="replace")
    if done.returncode:
        raise UserError(f"nbgrader could not generate the assignments:\n{done.stderr}")


def refuse_if_taken(folder: Path, names: tuple[str, ...]) -> None:
    if taken := [name for name in names if (folder / name).exists()]:
        raise UserError(f"{folder} already has {', '.join(taken)}. Nothing was changed; choose another folder.")


def ignore_derived(course: CourseDirectory) -> None:
    """Add to the course's .gitignore all that nnkit makes from the records."""
    path, steps = Path(course.root, ".gitignore"), ("submitted", "autograded", "feedback")
    lines = path.read_bytes().splitlines() if path.exists() else []
    derived = [*DERIVED, *(f"{getattr(course, f'{step}_directory')}/" for step in steps)]
    wanted = ["# nnkit makes these again from records/ and source/.", *(f"/{name}" for name in derived)]
    wanted += ["# Jupyter and Python leave these.", ".ipynb_checkpoints/", "__pycache__/"]
    atomic.write(path, b"\n".join([*lines, *(line.encode() for line in wanted if line.encode() not in lines), b""]))


def make_private(folder: Path) -> None:
    """Make a course's folder, and keep the computer's other users out of it. It will hold solutions and marks."""
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)


def begin_records(folder: Path) -> None:
    Records(folder).begin()
    ignore_derived(course_directory(folder))


def init(folder: Path) -> list[str]:
    """Make a course in `folder`, and return the names of its assignments."""
    refuse_if_taken(folder, (*PARTS, store.FOLDER))
    make_private(folder)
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
    begin_records(folder)
    return [path.parent.name for path in notebooks("solutions")]
