"""Choose which of the files beside a source notebook go to students, and which to the grader.

A file goes to students only if what they can see of the worksheet asks for it. Every other file is named, with why not.
"""

import base64
import re
from dataclasses import dataclass, field
from enum import Enum
from fnmatch import fnmatch
from pathlib import PurePosixPath
from urllib.parse import unquote

from nnkit.checks.sealed import SUFFIX
from nnkit.teach.course import solution_markers
from nnkit.teach.course.assignment import Assignment

BACKUP = re.compile(
    r"\.ipynb\W|~$|#$|\.(?:bak|backup|old|orig|tmp|swp|save|pyc)\d*$|\W(?:copy|checkpoint) ?\d*\.", re.I
)
SECRET_WORDS = "sols?|solns?|solved|answers?|key|marks|marking|grades|rubric|secret|private|hidden"
SECRET_NAME = re.compile(rf"(?<!re)solution|(?<![a-z])(?:{SECRET_WORDS})(?![a-z])", re.I)
COMMENT = re.compile(r"(?:^|\s)#.*", re.MULTILINE)
LINK = re.compile(r"""(?:\]\(<?|\b(?:src|href) *= *["'])([^)>"'\n]+)""")
SAVED = re.compile(
    r"""(?:save\w*|\.to_(?:csv|json|parquet|pickle))\(\s*["']([^"']+)|\bopen\(\s*["']([^"']+)["'], *["']wb?["']"""
)
SEARCHED = 200_000  # bytes of a file in which markers are looked for. Longer files are data.
SHORTEST_SOLUTION = 30  # characters. Less could be in another file by chance.


class Reason(Enum):
    """Why a file is not handed out."""

    UNUSED_EXERCISE = "no test uses that exercise, and the file can be deleted"
    IGNORED = "nbgrader is set to ignore it"
    COPY = "it is a backup or a copy"
    SECRET_NAME = "its name suggests that it is secret"
    HOLDS_SOLUTION = "it holds a solution"
    OUTPUT = "the notebook writes it, so it may show your results"
    SECRET_USE = "only solutions or hidden tests use it"
    NOT_NAMED = "the worksheet does not name it"
    NO_WORKSHEET = "it has no answers or points, so it is no worksheet"

    def __str__(self) -> str:
        return self.value


@dataclass
class Materials:
    """The files that go out, and why each of the others does not, by their names."""

    sent: dict[str, bytes] = field(default_factory=dict)
    kept_back: dict[str, Reason] = field(default_factory=dict)
    leaks: list[str] = field(default_factory=list)  # nothing may be handed out until these are put right


def _text(content: bytes) -> str:
    return content.decode(errors="replace")


def _secret_lines(written: str, shown: str) -> list[str]:
    """List the lines of a cell that students do not get."""
    theirs = set(shown.splitlines())
    lines = [line.strip() for line in written.splitlines() if line not in theirs]
    return [line for line in lines if line and not solution_markers.first_in(line)]


def _links(markdown: str) -> str:
    """List the files that some Markdown shows or links to, each on a line."""
    return "".join(f"\n{unquote(target)}" for target in LINK.findall(markdown))


def mentions(text: str, name: str) -> bool:
    """Does the text give this file's path, or import it?"""
    if re.search(rf"(?<![\w.-])(?<!\w/){re.escape(name)}(?![\w-]|\.\w)", text):
        return True
    if not name.endswith(".py"):
        return False
    if name.endswith("/__init__.py"):  # importing anything from a package runs this
        folder = re.escape(name.removesuffix("/__init__.py").replace("/", "."))
        return bool(re.search(rf"\b(?:from|import) +{folder}\b", text))
    *packages, module = map(re.escape, name.removesuffix(".py").split("/"))
    package, dotted = r"\.".join(packages), r"\.".join([*packages, module])
    imported = rf"\bfrom +{dotted} +import|(?:^|[`;])[ \t]*import +(?:[\w. ]+, *)*{dotted}(?![\w.])"
    from_its_package = rf"\bfrom +(?:{package}|\.) +import[\w ,(]*\b{module}\b|\bfrom +\.{module} +import"
    return bool(re.search(f"{imported}|{from_its_package}", text, re.MULTILINE))


def _patterns(text: str) -> list[str]:
    """List the quoted paths in a text, with * for whatever an f-string would fill in."""
    literals = re.findall(r"""(?=["'`]([\w./*{}:-]+)["'`])""", text)
    return [re.sub(r"\{.*?\}", "*", literal).removeprefix("./").rstrip("/") for literal in literals]


def _mentions_its_folder(text: str, name: str) -> bool:
    return any(name.startswith(f"{pattern}/") for pattern in _patterns(text))


def _mentions_its_kind(text: str, name: str) -> bool:
    """Does the text give the file's folder, or a pattern that it fits, such as "day{i}.txt" or "*.png"?"""
    fits = any(re.search(r"[^\W_]", pattern) and fnmatch(name, pattern) for pattern in _patterns(text))
    return fits or _mentions_its_folder(text, name)


def asks_for(text: str, name: str) -> bool:
    """Could code with this text open the file?"""
    return mentions(text, name) or _mentions_its_kind(text, name)


def _is_a_copy(name: str, assignment: Assignment) -> bool:
    """Is it a backup, or a notebook in another format, as Jupytext and nbconvert write it?"""
    stem = PurePosixPath(name).name.partition(".")[0]
    is_converted = name.endswith((".py", ".md", ".html", ".pdf", ".tex", ".Rmd", ".qmd", ".txt"))
    return bool(BACKUP.search(name)) or (is_converted and any(stem == sheet.name for sheet in assignment.worksheets))


class _FileUses:
    """What the visible and the secret parts of an assignment's notebooks say about its files."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.secrets: list[list[str]] = []  # for each cell, its lines that students do not get
        self.shown = ""  # all that students read
        self.needs = ""  # of that, the code without its comments, and the pictures and links
        self.solutions = ""  # the code that students must write for themselves
        self.hidden = ""  # hidden tests, model answers in words, and mark schemes
        for sheet in assignment.worksheets:
            for written, theirs in zip(sheet.source.cells, sheet.cells):
                self.secrets.append(_secret_lines(written.source, theirs.source))
                secret = "".join(f"\n{line}" for line in self.secrets[-1])
                self.shown += f"\n{theirs.source}"
                self.needs += f"\n{COMMENT.sub('', theirs.source)}" if theirs.code else _links(theirs.source)
                if theirs.code and theirs.answer:
                    self.solutions += secret
                else:
                    self.hidden += secret + _links(secret)
        self.saved = {"".join(names).removeprefix("./") for names in SAVED.findall(self.needs + self.solutions)}
        code = self.needs + self.solutions + self.hidden
        self.picked = {name for name in assignment.files if self._singles_out(code, name)}  # and not its whole folder

    def add_module(self, code: str) -> None:
        """Count a module that students get among the code that they see."""
        self.shown += f"\n{code}"
        self.needs += f"\n{COMMENT.sub('', code)}"

    def _holds_a_solution(self, content: bytes) -> bool:
        lines = {line.strip() for line in _text(content).splitlines()}
        return any(len("".join(secret)) >= SHORTEST_SOLUTION and lines >= set(secret) for secret in self.secrets)

    def why_secret(self, name: str, content: bytes) -> Reason | None:
        """Say why a file is not for students, whatever their worksheet says."""
        if name.endswith(SUFFIX):
            return None if name.removesuffix(SUFFIX) in self.assignment.private else Reason.UNUSED_EXERCISE
        if any(fnmatch(part, pattern) for part in name.split("/") for pattern in self.assignment.course.ignore):
            return Reason.IGNORED
        if BACKUP.search(name) or (_is_a_copy(name, self.assignment) and not mentions(self.shown, name)):
            return Reason.COPY
        if SECRET_NAME.search(name):
            return Reason.SECRET_NAME
        return Reason.HOLDS_SOLUTION if self._holds_a_solution(content) else None

    def _singles_out(self, text: str, name: str) -> bool:
        """Does the text mention this very file, perhaps by joining its name to its folder's?"""
        folder, _, own = name.rpartition("/")
        return mentions(text, name) or (mentions(text, own) and mentions(self.shown + "\n" + text, folder))

    def _is_for_hidden_parts(self, name: str) -> bool:
        """Do they name the file, or a word of its name as in load("test"), which students' own code need not?"""
        words = set(re.split(r"[\W_]", PurePosixPath(name).stem)) - set(_patterns(self.needs + self.solutions))
        is_picked = not words.isdisjoint(_patterns(self.hidden)) and not self._singles_out(self.shown, name)
        return (is_picked or self._singles_out(self.hidden, name)) and not self._singles_out(self.solutions, name)

    def _is_one_of_many(self, name: str) -> bool:
        """Does the worksheet ask for a set of files that has this one? "*.csv" alone says too little."""
        for pattern in _patterns(self.shown):
            if re.search(r"[^\W_]", pattern.partition(".")[0]) and fnmatch(name, pattern):
                return True
        if not _mentions_its_folder(self.shown, name):
            return False
        return name in self.picked or name.rpartition("/")[0] not in {each.rpartition("/")[0] for each in self.picked}

    def why_unneeded(self, name: str) -> Reason | None:
        """Say why students need not have a file."""
        if name in self.saved:
            return Reason.OUTPUT
        if name.endswith(SUFFIX) or self._singles_out(self.needs, name):
            return None
        if self._is_for_hidden_parts(name):
            return Reason.SECRET_USE
        if self._singles_out(self.shown, name) or self._is_one_of_many(name):
            return None
        return Reason.SECRET_USE if asks_for(self.solutions + self.hidden, name) else Reason.NOT_NAMED


def for_students(assignment: Assignment, include: tuple[str, ...] = ()) -> Materials:
    """Choose the students' files. `include` has patterns for further ones that the instructor asks for."""
    uses, found = _FileUses(assignment), Materials()
    contents = {name: base64.b64decode(content) for name, content in assignment.files.items()}
    waiting = list(contents)
    while waiting:
        name = waiting.pop(0)
        reason = uses.why_secret(name, contents[name]) or uses.why_unneeded(name)
        if reason and not any(fnmatch(name, pattern) for pattern in include):
            found.kept_back[name] = reason
            continue
        found.sent[name] = contents[name]
        if name.endswith(".py"):  # it may name files that were passed over
            uses.add_module(_text(contents[name]))
            waiting += found.kept_back
            found.kept_back = {}
    for name, content in contents.items():
        if (name in found.sent or not _is_a_copy(name, assignment)) and solution_markers.first_in(
            _text(content[:SEARCHED])
        ):
            found.leaks.append(f"{name} would hold a solution. Take it out of source/, or put it in an answer cell.")
    return found


def for_grading(assignment: Assignment) -> list[str]:
    """The files that students' code may find beside it: all but the secrets that no cell of the source asks for."""
    uses = _FileUses(assignment)
    source = "\n".join(cell.source for sheet in assignment.worksheets for cell in sheet.source.cells)
    for name, content in assignment.files.items():
        if name.endswith(".py") and mentions(source, name):
            source += "\n" + _text(base64.b64decode(content))
    needed = []
    for name, content in assignment.files.items():
        if asks_for(source, name) or not uses.why_secret(name, base64.b64decode(content)):
            needed.append(name)
    return needed
