"""Find an assignment's notebooks among a student's files, by their content. Nothing here writes."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from nnkit.runtime.notebooks.beside import TooManyFiles, other_files, visible_files
from nnkit.runtime.notebooks.cells import Cell, read
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.merge import Entry, likeness, merge
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.grading.submitted_folder import TIMESTAMP
from nnkit.teach.records.kinds import Problem

BACKUP = re.compile(r"[-_. (](checkpoint|backup|bak|autosave)(?![a-z])|~$", re.IGNORECASE)


@dataclass(frozen=True)
class Fault:
    """Why a file cannot be graded."""

    problem: Problem
    reason: str


@dataclass
class Submission:
    """A student's notebook, and the other files that came with it."""

    path: Path
    cells: list[Cell]
    sheet: Worksheet
    beside: dict[str, Path] = field(default_factory=dict)  # by the names that the notebook's code knows them by
    files: dict[str, str] = field(default_factory=dict)  # the same in base64, unless they are too large
    notes: list[str] = field(default_factory=list)
    others: list["Submission"] = field(default_factory=list)  # the versions that came with it, and do not count

    @cached_property
    def _typed(self) -> list[Entry]:
        entries = merge(self.sheet.cells, self.cells).entries
        return [entry for entry in entries if entry.edited or entry.place is None]

    @property
    def answered(self) -> set[str]:
        """The answers that were attempted, in their own cells or by a function of that name elsewhere."""
        in_place = {entry.cell.grade_id for entry in self._typed if entry.cell.answer}
        defined = {name for entry in self._typed for name in entry.cell.defines}
        return in_place | {cell.grade_id for cell in self.sheet.cells if cell.answer and cell.defines & defined}

    @property
    def is_blank(self) -> bool:
        return not self._typed

    @property
    def rank(self) -> tuple[bool, bool]:
        """Whichever is the later, work comes before a blank notebook, and then a notebook before a backup."""
        is_backup = self.path.name != self.sheet.path.name and bool(BACKUP.search(self.path.name))
        return not self.is_blank, not is_backup

    @property
    def digest(self) -> str:
        """Changes with the cells' text and with the files."""
        work = [[(cell.source, cell.code, cell.grade_id, cell.id) for cell in self.cells], self.files]
        return hashlib.sha256(json.dumps(work).encode()).hexdigest()


@dataclass
class Found:
    """The student's version of each worksheet, by its name, and what is wrong with their other notebooks."""

    submissions: dict[str, Submission] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)


def _is_as_good(cells: list[Cell], ours: set[str], other: set[str]) -> bool:
    """Assignments can share exercises. A helper that is named like another's exercise must not decide between them."""
    ids = {name for cell in cells for name in (cell.grade_id, cell.id)}
    if ids & (ours | other):
        return len(ids & ours) >= len(ids & other)
    return bool(ours) and likeness(cells, ours) == len(ours) and likeness(cells, other) < len(other)


def _original(path: Path, cells: list[Cell], assignment: Assignment) -> Path | None:
    """The source notebook that a student's is a version of. Where several fit, the assignment and the name decide."""
    ours = assignment.sources[assignment.name]

    def fit(source: Path) -> tuple[int, bool, bool]:
        return likeness(cells, assignment.names[source]), source in ours, source.name == path.name

    for source in ours:
        if source.name == path.name and not assignment.names[source]:  # it has no answers to be known by
            return source
    best = max(assignment.names, key=fit)
    nearest = max((source for source in ours if source in assignment.names), key=fit)
    if _is_as_good(cells, assignment.names[nearest], assignment.names[best]) and best not in ours:
        return nearest
    shared = likeness(cells, assignment.names[best])
    if best not in ours and not any(cell.grade_id for cell in cells) and 2 * shared < len(assignment.names[best]):
        return None  # a lecture, say, which defines a function that some worksheet asks for
    return best if shared else None


def _with_files(submission: Submission, folder: Path, paths: list[Path]) -> Submission:
    """A notebook that came in a folder, or in a zip, finds its neighbours where it left them."""
    home = submission.path.parent
    neighbours = [path for path in paths if path.is_relative_to(home)]
    others = [path for path in paths if path not in neighbours]
    for top, group in ((folder, others), (home, neighbours)):
        for path in group:
            if path.suffix.lower() != ".ipynb" and path.name != TIMESTAMP:
                submission.beside[path.relative_to(top).as_posix()] = path
    try:
        everything = other_files(folder, paths)
    except TooManyFiles as error:
        submission.notes.append(f"{error}, so the notebook ran without them")
    else:
        by_name = {name: path.relative_to(folder).as_posix() for name, path in submission.beside.items()}
        submission.files = {name: everything[stored] for name, stored in by_name.items() if stored in everything}
    return submission


def _one_of(versions: list[Submission], expected: str, folder: Path) -> Submission | Fault:
    """Of several different versions of the highest rank, only the one with the proper name can count."""
    if len(versions) == 1:
        return versions[0]
    highest = max(version.rank for version in versions)
    best = [version for version in versions if version.rank == highest]
    proper = [version for version in best if version.path == folder / expected]
    chosen = (proper or best)[0]
    chosen.others = [version for version in versions[::-1] if version is not chosen]
    different = [version for version in chosen.others if version.cells != chosen.cells]
    equals = [version.path.name for version in different if version.rank == highest]
    if equals and not proper:
        return Fault("ambiguous", f"{', '.join([chosen.path.name, *equals])} differ; name one of them {expected}")
    if different:
        chosen.notes.append(f"graded {chosen.path.name}, and not {', '.join(each.path.name for each in different)}")
    return chosen


def find(folder: Path, assignment: Assignment) -> Found:
    """Find the student's version of each worksheet. A result without submissions has at least one fault."""
    try:
        paths = visible_files(folder) if folder.is_dir() and not folder.is_symlink() else []
    except TooManyFiles as error:
        return Found(faults=[Fault("too-large", str(error))])
    found = Found()
    sheets = {sheet.path: sheet for sheet in assignment.worksheets}
    versions: dict[Path, list[Submission]] = {source: [] for source in sheets}
    for path in (path for path in paths if ".ipynb" in path.name.lower()):
        try:
            cells = read(path)
        except UserError as error:
            found.faults.append(Fault("unreadable", str(error).replace(str(path), path.name)))
            continue
        original = _original(path, cells, assignment)
        if original in versions:
            versions[original].append(Submission(path, cells, sheets[original]))
        elif original:
            chapter = next(name for name, sources in assignment.sources.items() if original in sources)
            found.faults.append(Fault("wrong-notebook", f"{path.name} is the worksheet for {chapter}"))
        else:
            found.faults.append(Fault("wrong-notebook", f"{path.name} is not a worksheet of this course"))
    for sheet in (sheet for sheet in assignment.worksheets if versions[sheet.path]):
        chosen = _one_of(versions[sheet.path], sheet.path.name, folder)
        if isinstance(chosen, Fault):
            found.faults.insert(0, chosen)
        else:
            found.submissions[sheet.name] = _with_files(chosen, folder, paths)
    if not found.submissions and not found.faults:
        names = ", ".join([path.name for path in sorted(folder.rglob("*")) if path.is_file()][:5])
        found.faults.append(Fault("missing", f"no worksheet among {names}" if names else "nothing was handed in"))
    return found
