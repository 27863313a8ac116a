"""A course's folder, for commands that change its source. release/ and the gradebook are kept in step with that."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory

from nnkit.runtime.notebooks.errors import UserError
from nnkit.storage import atomic
from nnkit.teach.course import database
from nnkit.teach.course.assignment import Assignment, folders, sources
from nnkit.teach.course.config import SILENT, course_directory, inside
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.course_state import open_course
from nnkit.teach.grading.views import STEPS
from nnkit.teach.handouts import handout, release
from nnkit.teach.handouts.course_check import with_sealed_exercises
from nnkit.teach.records.store import Records


class Folder:
    """`sources` has each assignment's notebooks. A course whose assignments have all been deleted is still a course."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.course = course_directory(root)
        try:
            self.sources = sources(self.course)
        except UserError:
            if not (self.root / "nbgrader_config.py").is_file():
                raise
            self.sources = {}

    def source(self, name: str) -> Path:
        return Path(self.course.format_path(self.course.source_directory, ".", name))

    def has_work(self, name: str) -> bool:
        """Has anybody's work for this assignment been taken in or graded, by nnkit or by nbgrader?"""
        has_folders = any(folders(self.course, step, "*", name) for step in STEPS)
        return has_folders or Records(self.root).has_work(name) or name in database.graded_assignments(self.course)

    def publish(self, name: str) -> Assignment:
        """Do what `nbgrader generate_assignment` does, even if there are submissions."""
        assignment = with_sealed_exercises(self.root, name)
        with tempfile.TemporaryDirectory() as scratch:
            made, handed_out = self._release(name, Path(scratch)), handout.contents(assignment)
            handout.refuse_leaks(assignment, handed_out)
            with open_course(self.root) as course:
                if name in database.graded_assignments(self.course):
                    AssignmentState(course, name)  # which records the marks as they were given, and then does the same
                else:
                    course.gradebook.follow(assignment)
            for path in made.rglob("*"):
                if path.is_file():
                    atomic.write(assignment.folder("release", ".") / path.relative_to(made), path.read_bytes())
            release.remove_secrets(assignment, handed_out)
        return assignment

    def _release(self, name: str, scratch: Path) -> Path:
        """nbgrader deletes a release that it fails to make, so it is given another place for it."""
        config = deepcopy(self.course.config)
        config.CourseDirectory.update(assignment_id=name, release_directory=str(scratch), notebook_id="*")
        config.SaveCells.enabled = False
        course = CourseDirectory(config=config)
        with inside(self.root):
            try:
                GenerateAssignment(course, config=config, no_database=True, force=True, log=SILENT).start()
            except NbGraderException:
                raise UserError(f"nbgrader cannot release {name}. `nnkit course check {name}` may say why.") from None
        return Path(course.format_path(str(scratch), ".", name))

    @contextmanager
    def adding(self, name: str) -> Iterator[Path]:
        """Where to write a new assignment. It is then published or, if anything fails, taken away again."""
        source = self.source(name)
        source.mkdir(parents=True)
        try:
            yield source
            self.publish(name)
        except BaseException:
            shutil.rmtree(source)
            raise
