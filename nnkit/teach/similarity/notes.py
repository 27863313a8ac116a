"""The note that `nnkit grade` leaves for the instructor on work that carries a solution's text."""

import json
from pathlib import Path

from nnkit.runtime.notebooks.carried import parcel_in
from nnkit.runtime.notebooks.cells import HANDOUT
from nnkit.runtime.notebooks.merge import Entry
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.similarity.answers import answers_in
from nnkit.teach.similarity.published import Finding, Published
from nnkit.teach.similarity.sources import Sources

STRONGEST_FIRST = ("sentences", "comments", "lines", "names", "markers")
NAMED = 3  # questions, before the rest are only counted
ALLOWED = ", which their hand-out let them ask for"


def some_of(questions: list[str]) -> str:
    rest = len(questions) - NAMED
    return ", ".join(questions[:NAMED]) + (f" and {rest} more" if rest > 0 else "")


def note(findings: list[Finding]) -> str:
    parts = []
    for what in STRONGEST_FIRST:
        if questions := list(dict.fromkeys(each.answer.question for each in findings if each.what == what)):
            parts.append(f"{what}: {some_of(questions)}")
    is_public = all(finding.solution.is_public for finding in findings)
    return f"carries text of {'the published' if is_public else 'your own'} solutions ({'. '.join(parts)})"


def _allows_solutions(notebook: Path) -> bool:
    """Does a student's file say that it was handed out with --allow-solutions?"""
    content = notebook.read_bytes()
    if parcel := parcel_in(content):
        return bool(parcel.solutions)
    try:
        return "withhold_solutions" not in json.loads(content)["metadata"][HANDOUT]
    except (LookupError, TypeError):
        return False


class Lookout:
    """Watches one assignment's work for the solutions' text."""

    def __init__(self, assignment: Assignment) -> None:
        self.sources = {sheet.name: Sources(assignment, sheet) for sheet in assignment.worksheets}
        self.published = {name: Published(sources) for name, sources in self.sources.items()}

    def note_on(self, sheet: Worksheet, entries: list[Entry], notebook: Path) -> str:
        """Empty for nearly all work. `entries` are the student's `notebook`, merged into the worksheet."""
        findings = self.published[sheet.name].findings(answers_in(entries, sheet.cells))
        if not findings:
            return ""
        could_ask = all(each.solution.is_public and each.what != "markers" for each in findings)
        return note(findings) + (ALLOWED if could_ask and _allows_solutions(notebook) else "")
