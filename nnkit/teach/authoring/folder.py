"""A course's folder, for commands that change its source. release/ and the gradebook are kept in step with that."""

import logging
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from copy import deepcopy
from pathlib import Path

import sqlalchemy as sql
from filelock import FileLock, Timeout
from nbgrader import api
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.exc import DatabaseError

from nnkit.runtime.notebooks.errors import UserError
from nnkit.storage import atomic
from nnkit.teach.course.assignment import Assignment, folders, sources
from nnkit.teach.course.config import course_directory, inside
from nnkit.teach.grading.gradebook import Gradebook
from nnkit.teach.handouts import handout, release
from nnkit.teach.handouts.course_check import with_sealed_exercises
from nnkit.teach.records import handins

SILENT = logging.Logger("nbgrader, making a release", logging.CRITICAL)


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

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            with FileLock(self.root / ".nnkit-grade.lock", timeout=0):
                yield
        except Timeout:
            raise UserError(f"Another command is at work in {self.root}. Try again when it has finished.") from None

    def has_work(self, name: str) -> bool:
        """Has anybody's work for this assignment been taken in or graded, by nnkit or by nbgrader?"""
        kept = self.root / handins.FOLDER / name
        if any(path.is_dir() and not path.name.startswith(".") for path in kept.glob("*")):
            return True
        if folders(self.course, "submitted", "*", name) or folders(self.course, "autograded", "*", name):
            return True
        return self._is_in_gradebook(name)

    def _is_in_gradebook(self, name: str) -> bool:
        scheme, _, database = self.course.db_url.partition(":///")
        if scheme == "sqlite" and not Path(database).exists():
            return False
        assignments, submissions = api.Assignment.__table__, api.SubmittedAssignment.__table__
        engine = sql.create_engine(self.course.db_url)
        try:
            with engine.connect() as db:
                query = sql.select(submissions.c.id).join(assignments).where(assignments.c.name == name)
                return sql.inspect(db).has_table(submissions.name) and db.execute(query).first() is not None
        except DatabaseError as error:
            raise UserError(f"The gradebook cannot be read: {error.orig}.") from None
        finally:
            engine.dispose()

    def publish(self, name: str) -> Assignment:
        """Do what `nbgrader generate_assignment` does, even if there are submissions."""
        assignment = with_sealed_exercises(self.root, name)
        with tempfile.TemporaryDirectory() as scratch:
            made, handed_out = self._release(name, Path(scratch)), handout.contents(assignment)
            handout.refuse_leaks(assignment, handed_out)
            try:
                with closing(Gradebook(assignment)):
                    pass  # opening it has brought it up to date
            except DatabaseError as error:
                raise UserError(f"The gradebook cannot be written: {error.orig}.") from None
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
