"""A course's nbgrader configuration, read as `nbgrader` would read it if it were run in the course's folder."""

import logging
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory

from nnkit.runtime.notebooks.errors import UserError

SILENT = logging.Logger("nbgrader", logging.CRITICAL)


@contextmanager
def inside(root: Path) -> Iterator[None]:
    """Work in the course's folder, relative to which the configuration names its header and its plugins."""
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
    """Have nbgrader describe the course's folders. The result carries its whole configuration."""
    root = root.resolve()
    if not root.is_dir():
        raise not_a_course(root)
    reader = NbGrader(raise_config_file_errors=True, log=SILENT)
    with inside(root):
        try:
            reader.load_config_file(suppress_errors=False)
            reader.config.CourseDirectory.root = str(root)
            course = CourseDirectory(config=reader.config)
        except Exception as error:  # the file is the instructor's own Python
            raise UserError(f"nbgrader_config.py cannot be used: {error!r}") from None
    return course
