"""One assignment of an nbgrader course, as its source stands now."""

import glob
import hashlib
import importlib.util
import json
import os
import re
from contextlib import suppress
from functools import cached_property
from itertools import permutations
from pathlib import Path
from typing import Any, Literal

from nbgrader.coursedir import CourseDirectory

from nnkit.checks.sealed import SUFFIX
from nnkit.runtime.notebooks.beside import TooManyFiles, course_files, other_files
from nnkit.runtime.notebooks.cells import cell_from, read
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.merge import answer_names
from nnkit.runtime.notebooks.shipped import PACKAGE, find_notebooks
from nnkit.runtime.running.task import Task, seed_for
from nnkit.teach.course import private_exercises, worksheet
from nnkit.teach.course.config import course_directory, not_a_course
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.records.hand_ins import digest_of
from nnkit.teach.tables.spelling import assignment_called

Step = Literal["source", "release", "submitted", "autograded", "feedback"]
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")
COPY = re.compile(r"[-_. ]+(?:\(\d+\)|\(?(?:[^()]*conflicted )?(?:copy|old|bak|backup|orig)(?![a-z]).*)", re.IGNORECASE)
LONGEST = 3600  # seconds for a cell, in a course that sets no limit at all


def folders(course: CourseDirectory, step: Step, student: str, chapter: str) -> dict[str, Path]:
    """Find the folders of a step, each by the name that stands where `student` or `chapter` is "*"."""
    layout = course.directory_structure.format(
        nbgrader_step=getattr(course, f"{step}_directory"), student_id=student, assignment_id=chapter
    )
    before, _, after = str(Path(course.root, layout)).rpartition("*")
    found = {}
    for path in sorted(glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")):
        if Path(path).is_dir():
            found[path.removeprefix(before).removesuffix(after)] = Path(path)
    return found


def sources(course: CourseDirectory) -> dict[str, list[Path]]:
    """Find each assignment's source notebooks. As in nbgrader, those in folders further down are no worksheets."""
    found = {}
    for name, folder in folders(course, "source", ".", "*").items():
        notebooks = find_notebooks(folder)
        if notebooks:
            found[name] = [path for path in notebooks if path.parent == folder] or notebooks
    if not found:
        raise not_a_course(Path(course.root))
    return found


def _refuse_copies(worksheets: list[Worksheet]) -> None:
    """Refuse a spare copy of a worksheet, which would double the points, and which nobody would hand in."""
    for sheet, other in permutations(worksheets, 2):
        is_called_so = other.name.startswith(sheet.name) and COPY.fullmatch(other.name.removeprefix(sheet.name))
        if is_called_so and sheet.worth.keys() & other.worth.keys():
            raise UserError(
                f"{other.path} looks like a copy of {sheet.path.name}, and would count as a second worksheet. "
                "Move it out of that folder or, if it is meant, give it a name of its own."
            )


class Assignment:
    """Its `worksheets`, the `files` that lie beside them, and the `private` exercises that they check."""

    def __init__(self, root: Path, chapter: str) -> None:
        self.root = root.resolve()
        self.course = course_directory(root)
        self.config = self.course.config
        self.sources = sources(self.course)
        self.name = assignment_called(chapter, list(self.sources))
        self.source = self.folder("source", ".")
        self.worksheets = [worksheet.load(path, self.config) for path in self.sources[self.name]]
        _refuse_copies(self.worksheets)
        try:
            self.files = other_files(self.source, course_files(self.source))
        except TooManyFiles as error:
            raise UserError(f"{self.source} cannot be used: {error}") from None
        checked = set[str]().union(*(sheet.checked for sheet in self.worksheets))
        self.private = {
            name: exercise for name, exercise in private_exercises.load(self.root).items() if name in checked
        }

    @property
    def points(self) -> float:
        return sum(sheet.points for sheet in self.worksheets)

    @cached_property
    def names(self) -> dict[Path, set[str]]:
        """The `answer_names` of every source notebook in the course."""
        names = {sheet.path: answer_names(sheet.cells) for sheet in self.worksheets}
        for path in (path for paths in self.sources.values() for path in paths if path not in names):
            with suppress(UserError):  # a damaged source of another assignment must not stop this one
                names[path] = answer_names(read(path))
        return names

    @cached_property
    def illustrations(self) -> dict[str, Path]:
        """The pictures beside the source that its text shows, which formgrader looks for beside a graded notebook."""
        text = "".join(cell.source for sheet in self.worksheets for cell in sheet.cells if not cell.code)
        return {name: self.source / name for name in self.files if name.lower().endswith(PICTURES) and name in text}

    @cached_property
    def editable(self) -> set[str]:
        """The files beside the source that nbgrader is told to leave as the student handed them in."""
        return set(self.config.Autograde.get("exclude_overwriting", {}).get(self.name, []))

    @property
    def configured_timeout(self) -> float | None:
        """nbgrader's limit for one cell. It holds for an assignment that has none of nnkit's checks."""
        if any(sheet.checked for sheet in self.worksheets) or "timeout" not in self._execution:
            return None
        seconds = self._execution["timeout"]
        return seconds if seconds and seconds > 0 else LONGEST

    @cached_property
    def _execution(self) -> dict[str, Any]:
        """The settings of nbgrader's `Execute`, with those that it inherits from the classes that it extends."""
        return {**self.config.NotebookClient, **self.config.ExecutePreprocessor, **self.config.Execute}

    @cached_property
    def needs_torch(self) -> bool:
        return any("import torch" in cell.source for sheet in self.worksheets for cell in sheet.cells)

    def blank_task(self, sheet: Worksheet, timeout: float, salt: str, *hidden: Path) -> Task:
        """What is the same in every student's task. Their code sees neither the course nor the `hidden` folders."""
        if self.needs_torch and importlib.util.find_spec("torch") is None:
            raise UserError(f"Grading {self.name} needs PyTorch: run `pip install torch`.")
        own = {name: exercise for name, exercise in self.private.items() if name in sheet.checked}
        sealed = {
            name: private_exercises.recorded(each, [seed_for(salt, name)], secret=True) for name, each in own.items()
        }
        folders = tuple(str(folder.resolve()) for folder in (self.root, *hidden))
        from nnkit.teach.course import materials  # which imports this module

        files = {name: self.files[name] for name in materials.for_grading(self)}
        return Task(
            entries=[],
            secret=sheet.secret,
            files=files,
            timeout=timeout,
            hidden=folders,
            salt=salt,
            private=sealed,
            secret_files=frozenset(files.keys() - materials.for_students(self).sent.keys()),
            executables=frozenset(name for name in files if os.access(self.source / name, os.X_OK)),
            notebook_name=sheet.path.name,
            kernel=self._execution.get("kernel_name") or sheet.source.metadata.get("kernelspec", {}).get("name", ""),
            nbgrader_config={"IgnorePattern": dict(self.config.IgnorePattern)},
        )

    @cached_property
    def _private_code(self) -> list[str]:
        return [path.read_bytes().hex() for path in private_exercises.files(self.root)] if self.private else []

    @cached_property
    def _marking_digests(self) -> dict[str, str]:
        given = {name: content for name, content in self.files.items() if not name.endswith(SUFFIX)}
        digests = {}
        for sheet in self.worksheets:
            cells = [cell_from(cell) for cell in sheet.full["cells"]]
            code = [(cell.grade_id, cell.source, cell.is_check and cell.points) for cell in cells if cell.code]
            digests[sheet.name] = digest_of([code, list(sheet.worth), given, self._private_code])
        return digests

    def marking_digest(self, sheet: Worksheet) -> str:
        """Changes when the instructor changes what decides automatic marks. New wording does not change it."""
        return self._marking_digests[sheet.name]

    def digest(self, sheet: Worksheet, task: Task) -> str:
        """Changes whenever a mark might: with the notebook, its files and exercises, the time limit, or nnkit."""
        code = [path.read_text(encoding="utf-8") for path in sorted(PACKAGE.rglob("*.py"))]
        cells = [(cell.source, cell.metadata.get("nbgrader")) for cell in sheet.full.cells]
        own = [self._private_code, [sealed["draws"] for sealed in task.private.values()]]
        return hashlib.sha256(json.dumps([cells, self.files, own, task.timeout, code]).encode()).hexdigest()

    def folder(self, step: Step, student: str) -> Path:
        """Return a student's folder for a step, or the assignment's own if `student` is a dot."""
        return Path(self.course.format_path(getattr(self.course, f"{step}_directory"), student, self.name))
