"""A course's nbgrader configuration, read as `nbgrader` would read it if it were run in the course's folder."""

import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Application

from nnkit.runtime.notebooks.errors import UserError


@contextmanager
def inside(root: Path) -> Iterator[None]:
    """The configuration names its header, its database and its plugins relative to the course's folder."""
    sys.path.append(str(root))
    try:
        with chdir(root):
            yield
    finally:
        sys.path.remove(str(root))


def not_a_course(root: Path) -> UserError:
    for above in root.parents:
        if (above / "nbgrader_config.py").is_file() and (above / "source").is_dir():
            return UserError(f"{root} is not a course. Run the command in {above}, or give that folder as --course.")
    return UserError(f"{root} is not a course. Give --course DIR, or make one with `nnkit course init DIR`.")


def course_directory(root: Path) -> CourseDirectory:
    """nbgrader's description of the course's folders. It carries the whole configuration, Jupyter's folders' too."""
    root = root.resolve()
    if not root.is_dir():
        raise not_a_course(root)
    reader = Application(raise_config_file_errors=True)
    with inside(root):
        try:
            reader.load_config_file("nbgrader_config", [str(root), *jupyter_config_path()])
            reader.config.CourseDirectory.root = str(root)
            course = CourseDirectory(config=reader.config)
        except Exception as error:  # the file is the instructor's own Python
            raise UserError(f"nbgrader_config.py cannot be used: {error!r}") from None
    scheme, _, database = course.db_url.partition(":///")
    if scheme == "sqlite":
        course.db_url = f"sqlite:///{root / database}"
    return course
