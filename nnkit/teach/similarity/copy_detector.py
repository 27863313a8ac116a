"""Write the note that `nnkit grade` leaves for the instructor on work that contains a solution's text."""

import json
from pathlib import Path

from nnkit.runtime.notebooks.carried import parcel_in
from nnkit.runtime.notebooks.cells import HANDOUT
from nnkit.runtime.notebooks.merge import Entry
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.similarity.answers import answers_in
from nnkit.teach.similarity.solution_matches import Copied, SolutionMatch, SolutionMatcher
from nnkit.teach.similarity.sources import Sources

NAMED = 3  # questions, before the rest are only counted
ALLOWED = ", which their hand-out let them ask for"


def some_of(questions: list[str]) -> str:
    rest = len(questions) - NAMED
    return ", ".join(questions[:NAMED]) + (f" and {rest} more" if rest > 0 else "")


def note(findings: list[SolutionMatch]) -> str:
    """Word some matches as one line."""
    parts = []
    for what in Copied:
        if questions := list(dict.fromkeys(each.answer.question for each in findings if each.what is what)):
            parts.append(f"{what.name.lower()}: {some_of(questions)}")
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


class CopyDetector:
    """Finds passages of the solutions in the work for one assignment."""

    def __init__(self, assignment: Assignment) -> None:
        self.sources = {worksheet.name: Sources(assignment, worksheet) for worksheet in assignment.worksheets}
        self.published = {name: SolutionMatcher(sources) for name, sources in self.sources.items()}

    def note_on(self, worksheet: Worksheet, entries: list[Entry], notebook: Path) -> str:
        """Return the note on a student's work, or "" if nothing is found.

        `entries` are the cells of the student's `notebook`, merged into the worksheet.
        """
        findings = self.published[worksheet.name].findings(answers_in(entries, worksheet.cells))
        if not findings:
            return ""
        could_ask = all(each.solution.is_public and each.what is not Copied.MARKERS for each in findings)
        return note(findings) + (ALLOWED if could_ask and _allows_solutions(notebook) else "")
