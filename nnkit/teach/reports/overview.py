"""The class at a glance: one page with the spread of marks, and what went wrong for how many."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass

from nnkit.checks import exercises
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.grading.marks import StudentMark
from nnkit.teach.pages.markdown import template

BINS, SHOWN = 10, 12


@dataclass
class Fault:
    """Answers to one exercise that went wrong in one way, and the first of them."""

    exercise: str
    mistake: str | None
    code: str
    message: str
    count: int = 0


class Overview:
    """Counts that are added to one student at a time."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.outcomes: dict[str, Counter[str]] = defaultdict(Counter)
        self.faults: dict[tuple[str, str], Fault] = {}

    def add(self, mark: StudentMark) -> None:
        for name, outcome in mark.outcomes:
            self.outcomes[name][outcome.status] += 1
            if outcome.status in ("wrong", "crashed") and (kind := outcome.mistake or outcome.behaviour):
                example = Fault(name, outcome.mistake, outcome.code, outcome.message)
                self.faults.setdefault((name, kind), example).count += 1

    def _hint(self, fault: Fault) -> str:
        if fault.mistake == "ready_made":
            return "The task was handed to a library."
        exercise = self.assignment.private.get(fault.exercise) or exercises().get(fault.exercise)
        hints = {known.name: known.hint for known in exercise.mistakes} if exercise else {}
        return hints.get(fault.mistake or "", "")

    def page(self, marks: list[StudentMark], warnings: list[str]) -> str:
        """Render the page, which needs no network and runs no script."""
        points = self.assignment.points
        totals = [mark.total for mark in marks if mark.total is not None]
        bins = Counter(min(BINS - 1, int(BINS * total / (points or 1))) for total in totals)
        commonest = sorted(self.faults.values(), key=lambda fault: -fault.count)
        return template("reports/overview.html").render(
            chapter=self.assignment.name,
            points=points,
            marks=marks,
            warnings=warnings,
            graded=len(totals),
            median=statistics.median(totals) if totals else None,
            bins=[bins[i] for i in range(BINS)],
            outcomes=self.outcomes,
            named=[(fault, self._hint(fault)) for fault in commonest if fault.mistake][:SHOWN],
            unnamed=[fault for fault in commonest if not fault.mistake][:SHOWN],
        )
