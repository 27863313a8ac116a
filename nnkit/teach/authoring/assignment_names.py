"""Check the name of a new assignment."""

import re

from nnkit.checks import catalogue
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.authoring.folder import Folder
from nnkit.teach.tables.spelling import assignments_called

LONGEST = 50
RESERVED = re.compile(
    r"all|term|total|student|name|term-upload", re.IGNORECASE
)  # words of adjustments.csv and term.csv
DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d", re.IGNORECASE)  # Windows allows no folder of such a name
REPORT = re.compile(r".+-(?:files|upload|feedback|similar|viva|marking)", re.IGNORECASE)  # as in grades/


def _number(name: str) -> int | None:
    start = name.partition("-")[0]
    return int(start) if start.isdecimal() else None


def clash(name: str, folder: Folder) -> str:
    """Say why a name cannot stand beside the course's others, or return ""."""
    if folder.source(name).exists():
        return f"{folder.source(name)} is there already"
    for other in folder.sources:
        if other.lower() == name.lower():
            return f"the course has {other} already"
        if _number(name) is not None and _number(name) == _number(other):
            return f"{name.partition('-')[0]} is short for {other}"
    if len(meant := assignments_called(name, folder.sources)) == 1:
        return f"{name} is short for {meant[0]}"
    if folder.has_work(name):
        return "the course still has students' work for an assignment of that name"
    return ""


def _fault(name: str, folder: Folder) -> str:
    if not re.fullmatch(r"[^\W_][\w-]*", name) or len(name) > LONGEST:
        return f"a name has at most {LONGEST} letters, digits, - and _, and starts with a letter or a digit"
    if name.isdecimal():
        return "a number is short for a chapter"
    if RESERVED.fullmatch(name) or DEVICE.fullmatch(name):
        return "that word has another meaning"
    if REPORT.fullmatch(name):
        return "its reports would be called as another assignment's are"
    if reason := clash(name, folder):
        return reason
    if name.lower() in map(catalogue.chapter_of, catalogue.ids()):
        return f"that is a chapter of nnkit's, which `nnkit course update {name}` adds"
    return ""


def refuse_unless_free(name: str, folder: Folder) -> None:
    if fault := _fault(name, folder):
        raise UserError(f"An assignment cannot be called {name!r}, since {fault}. Choose a name such as week-3.")
