"""Which of the files beside a source notebook go to students.

A file goes out if the students' worksheet names it, or if it is data. Everything else stays, and is said to.
"""

import base64
import re
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import PurePosixPath

from nnkit.checks.sealed import SUFFIX
from nnkit.teach.course import student_version
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.worksheet import Worksheet

DATA = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".npy", ".npz", ".parquet")
BACKUP = re.compile(
    r"\.ipynb\W|~$|#$|\.(?:bak|backup|old|orig|tmp|swp|save|pyc)\d*$|\W(?:copy|checkpoint) ?\d*\.", re.I
)
SECRET_WORDS = "sols?|solns?|solved|answers?|key|marks|marking|grades|rubric|secret|private|hidden"
SECRET_NAME = re.compile(rf"(?<!re)solution|(?<![a-z])(?:{SECRET_WORDS})(?![a-z])", re.I)
DOUBTFUL_NAME = re.compile(r"expected|reference|result|output|draft|roster|gradebook", re.I)
SHORTEST_SOLUTION = 30  # characters. Less could be in another file by chance.


@dataclass
class Materials:
    """The files that go out, and why each of the others does not, by their names."""

    sent: dict[str, bytes] = field(default_factory=dict)
    kept_back: dict[str, str] = field(default_factory=dict)
    leaks: list[str] = field(default_factory=list)  # nothing may be handed out until these are put right


def _text(content: bytes) -> str:
    return content.decode(errors="replace")


def _secret_lines(sheet: Worksheet) -> list[list[str]]:
    """For each cell, its lines that students do not get."""
    found = []
    for cell, theirs in zip(sheet.source.cells, sheet.cells):
        shown = set(theirs.source.splitlines())
        lines = [line for line in cell.source.splitlines() if line not in shown and not student_version.marker_in(line)]
        found.append([line.strip() for line in lines if line.strip()])
    return found


def names(text: str, name: str) -> bool:
    """Does the text give this file's path, or import it?"""
    if re.search(rf"(?<![\w.-])(?<!\w/){re.escape(name)}(?![\w-]|\.\w)", text):
        return True
    if not name.endswith(".py"):
        return False
    *packages, module = map(re.escape, name.removesuffix(".py").split("/"))
    package, dotted = r"\.".join(packages), r"\.".join([*packages, module])
    imported = rf"\bfrom +{dotted} +import|(?:^|[`;])[ \t]*import +(?:[\w. ]+, *)*{dotted}(?![\w.])"
    from_its_package = rf"\bfrom +(?:{package}|\.) +import[\w ,(]*\b{module}\b|\bfrom +\.{module} +import"
    return bool(re.search(f"{imported}|{from_its_package}", text, re.MULTILINE))


def _names_its_kind(text: str, name: str) -> bool:
    """Does the text give the file's folder, or a pattern that it fits, such as "day{i}.txt" or "*.png"?"""
    for literal in re.findall(r"""(?=["'`]([\w./*{}:-]+)["'`])""", text):
        pattern = re.sub(r"\{.*?\}", "*", literal).removeprefix("./").rstrip("/")
        if re.search(r"[^\W_]", pattern) and (fnmatch(name, pattern) or name.startswith(f"{pattern}/")):
            return True
    return False


def asks_for(text: str, name: str) -> bool:
    return names(text, name) or _names_its_kind(text, name)


def _is_a_copy(name: str, assignment: Assignment) -> bool:
    """A backup, or a notebook in another format, as Jupytext and nbconvert write it."""
    stem = PurePosixPath(name).name.partition(".")[0]
    is_converted = name.endswith((".py", ".md", ".html", ".pdf", ".tex", ".Rmd", ".qmd", ".txt"))
    return bool(BACKUP.search(name)) or (is_converted and any(stem == sheet.name for sheet in assignment.worksheets))


class _Sorter:
    """What an assignment's notebooks say about its files."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.shown = "\n".join(cell.source for sheet in assignment.worksheets for cell in sheet.cells)
        self.secrets = [lines for sheet in assignment.worksheets for lines in _secret_lines(sheet)]
        self.secret = "\n".join(line for lines in self.secrets for line in lines)

    def _holds_a_solution(self, content: bytes) -> bool:
        lines = {line.strip() for line in _text(content).splitlines()}
        return any(len("".join(secret)) >= SHORTEST_SOLUTION and lines >= set(secret) for secret in self.secrets)

    def why_secret(self, name: str, content: bytes) -> str:
        """Why a file is not for students, whatever their worksheet says."""
        parts = PurePosixPath(name).parts
        if name.endswith(SUFFIX):
            is_used = name.removesuffix(SUFFIX) in self.assignment.private
            return "" if is_used else "no test uses that exercise, and the file can be deleted"
        if any(fnmatch(part, pattern) for part in parts for pattern in self.assignment.course.ignore):
            return "nbgrader is set to ignore it"
        if BACKUP.search(name) or (_is_a_copy(name, self.assignment) and not names(self.shown, name)):
            return "it is a backup or a copy"
        if SECRET_NAME.search(name):
            return "its name suggests that it is secret"
        if self._holds_a_solution(content):
            return "it holds a solution"
        return ""

    def why_unneeded(self, name: str) -> str:
        """Why students need not have a file."""
        if name.endswith(SUFFIX) or names(self.shown, name):
            return ""
        if names(self.secret, name) or (_names_its_kind(self.secret, name) and not _names_its_kind(self.shown, name)):
            return "only solutions or hidden tests use it"
        is_data = name.lower().endswith(DATA) and not DOUBTFUL_NAME.search(name)
        return "" if is_data or _names_its_kind(self.shown, name) else "the worksheet does not name it"


def for_students(assignment: Assignment, include: tuple[str, ...] = ()) -> Materials:
    """`include` has patterns for the files that the instructor vouches for."""
    sorter, found = _Sorter(assignment), Materials()
    contents = {name: base64.b64decode(content) for name, content in assignment.files.items()}
    waiting = list(contents)
    while waiting:
        name = waiting.pop(0)
        reason = sorter.why_secret(name, contents[name]) or sorter.why_unneeded(name)
        if reason and not any(fnmatch(name, pattern) for pattern in include):
            found.kept_back[name] = reason
            continue
        found.sent[name] = contents[name]
        if name.endswith(".py"):  # it may name files that were passed over
            sorter.shown += "\n" + _text(contents[name])
            waiting += found.kept_back
            found.kept_back = {}
    for name, content in contents.items():
        if (name in found.sent or not _is_a_copy(name, assignment)) and student_version.marker_in(_text(content)):
            found.leaks.append(f"{name} would hold a solution. Take it out of source/, or put it in an answer cell.")
    return found


def for_grading(assignment: Assignment) -> list[str]:
    """The files that students' code may find beside it: all but the secrets that no cell of the source asks for."""
    sorter = _Sorter(assignment)
    source = "\n".join(cell.source for sheet in assignment.worksheets for cell in sheet.source.cells)
    for name, content in assignment.files.items():
        if name.endswith(".py") and names(source, name):
            source += "\n" + _text(base64.b64decode(content))
    needed = []
    for name, content in assignment.files.items():
        if asks_for(source, name) or not sorter.why_secret(name, base64.b64decode(content)):
            needed.append(name)
    return needed
