"""Mark one submission.

The notebook runs in its own order, as it would under stock nbgrader. If a test then fails, and something other than
its answer may be to blame, it runs again in a new process with only what it needs. The better result counts.

Scores come from a run with the hidden tests and their files. Messages come from a run without them.
"""

from collections import defaultdict
from dataclasses import dataclass

from nnkit.runtime.notes import Note, NoteCode, quoted
from nnkit.runtime.running import blame
from nnkit.runtime.running.accidents import accident
from nnkit.runtime.running.errors import NotJudged
from nnkit.runtime.running.notebook_run import NotebookRun, is_judged_outside
from nnkit.runtime.running.outline import Outline, Role
from nnkit.runtime.running.schedule import AnswerGroup, SecondTry, Step, groups, in_order
from nnkit.runtime.running.session import Session, TimeBudget
from nnkit.runtime.running.task import Mark, Result, Status, Task

MOST_LINES = 10_000  # of code in a notebook whose answers may be tried alone
# Between results with the same score, the one that tells the student more about their answer is the better.
INFORMATIVENESS: dict[Status, int] = {"not attempted": 0, "error": 1, "stopped": 1, "crashed": 2, "wrong": 3}
INFORMATIVENESS |= {"not judged": 4, "passed": 5}


def mark(task: Task) -> Result:
    """Run the notebook, and mark its tests. Raises `NotJudged` if a mark would not be the student's doing."""
    marking = _Marking(task)
    try:
        return marking.result()
    except MemoryError:
        raise NotJudged("the grader itself ran out of memory") from None
    finally:
        marking.close()


@dataclass(frozen=True)
class _Attempt:
    """Marks with the hidden tests counted, and the run from which their messages come."""

    marks: dict[int, Mark]
    shown: NotebookRun


class _Marking:
    """`decided_by` has, for each test, the run whose mark counts. Only the newest run has a live process."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.sources = {i: entry.cell.source for i, entry in enumerate(task.entries) if entry.cell.code}
        self.full_sources = {i: task.source_in_full(task.entries[i]) for i in self.sources}
        self.tests = [i for i in self.sources if task.entries[i].cell.is_check]
        self.in_kernel = not all(is_judged_outside(task, self.full_sources[test]) for test in self.tests)
        self.runs: list[NotebookRun] = []
        self.marks: dict[int, Mark] = {}
        self.decided_by: dict[int, NotebookRun] = {}
        self.rescued: dict[Note, list[str]] = defaultdict(list)  # the answers that each accident befell

    def result(self) -> Result:
        first = self._run_in_order()
        is_too_long = sum(source.count("\n") + 1 for source in self.sources.values()) > MOST_LINES
        if self._lost(self.tests, self.marks) and not is_too_long:
            self._try_alone(first)
        self._refuse_unless_the_students_doing()

        notes = self._notes(first)
        if self._lost(self.tests, self.marks) and is_too_long:
            notes.append(Note(NoteCode.TOO_LONG_FOR_SECOND_TRY, {"lines": MOST_LINES}))
        marks = self.marks | self._advised()
        return Result(marks, self.runs[0].session.off, notes, blame.missing_modules(self.task, self.runs))

    def close(self) -> None:
        for run in self.runs:
            run.session.close()

    def _run_in_order(self) -> NotebookRun:
        # Lines typed into a locked cell could change what a plain assert means, so there they run only if needed.
        full = in_order(self.task.entries, self.full_sources, with_locked_lines=not self.in_kernel)
        shown = in_order(self.task.entries, self.sources, with_locked_lines=not self.in_kernel)
        attempt = self._attempt(full, shown, None)
        self.marks, self.decided_by = attempt.marks, dict.fromkeys(self.tests, attempt.shown)
        return attempt.shown

    def _advised(self) -> dict[int, Mark]:
        """Add causes to the tests' marks. The search runs altered code, so it waits until nothing is at stake."""
        advised: dict[int, Mark] = {}
        for run in reversed(self.runs):
            advised |= {i: run.advised(i, self.marks[i]) for i in self.tests if self.decided_by[i] is run}
            run.session.close()
        return advised

    def _lost(self, tests: list[int], marks: dict[int, Mark]) -> list[int]:
        """List those of the tests that did not earn all their points."""
        return [i for i in tests if marks[i].status != "passed" or marks[i].score < self.task.entries[i].cell.points]

    def _new_run(self, task: Task, budget: TimeBudget | None) -> NotebookRun:
        self.close()
        self.runs.append(NotebookRun(Session(task, budget or TimeBudget.of(task), in_kernel=self.in_kernel)))
        return self.runs[-1]

    def _attempt(self, full_steps: list[Step], shown_steps: list[Step], budget: TimeBudget | None) -> _Attempt:
        """Run everything for the scores and, if there is a failure to word, once more without what is secret."""
        full = self._new_run(self.task, budget)
        full.run(full_steps)
        has_secrets = self.task.secret or self.task.secret_files
        if not has_secrets or all(found.status == "passed" for found in full.marks.values()):
            return _Attempt(dict(full.marks), full)
        shown = self._new_run(self.task.without_secrets(), budget)
        shown.run(shown_steps, stopped={i: found for i, found in full.marks.items() if found.stopped_by})
        marks = {i: _fit_to_show(found, shown.marks[i], is_test=i in self.tests) for i, found in full.marks.items()}
        return _Attempt(marks, shown)

    def _try_alone(self, first: NotebookRun) -> None:
        shown = Outline(self.task.entries, self.sources)
        full = Outline(self.task.entries, self.full_sources) if self.task.secret else shown
        budget = TimeBudget.of(self.task)  # for all the further tries together
        for group in groups(full):
            tried: list[list[Step]] = []
            for latest in (False, True):
                if not self._lost(sorted(group.tests), self.marks):
                    break
                alone = SecondTry(full, group, first.fatal, latest=latest)
                cause = accident(alone, group, first)
                if cause and alone.steps() not in tried:
                    tried.append(alone.steps())
                    shown_steps = SecondTry(shown, group, first.fatal, latest=latest).steps()
                    self._keep_if_better(group, self._attempt(alone.steps(), shown_steps, budget), cause)

    def _keep_if_better(self, group: AnswerGroup, attempt: _Attempt, cause: Note) -> None:
        def worth(marks: dict[int, Mark]) -> tuple[float, int]:
            return sum(marks[i].score for i in group.tests), sum(INFORMATIVENESS[marks[i].status] for i in group.tests)

        if worth(attempt.marks) > worth(self.marks):
            for i in group.tests:
                self.marks[i], self.decided_by[i] = attempt.marks[i], attempt.shown
            names = [self.task.entries[i].cell.grade_id for i in sorted(group.answers or group.tests)]
            self.rescued[cause] += [name.partition("_check")[0] for name in names]

    def _refuse_unless_the_students_doing(self) -> None:
        """Raise `NotJudged` if something else may have cost a mark, or if a check came to no verdict."""
        lost = [i for i in self._lost(self.tests, self.marks) if self.marks[i].status != "not attempted"]
        if lost and (cause := blame.outside_cause(self.task, self.runs)):
            raise NotJudged(cause)
        for i in lost:
            if self.marks[i].status == "not judged" and not self.task.is_trial:
                name = self.task.entries[i].cell.grade_id
                raise NotJudged(f"the course's test {name} came to no verdict: {self.marks[i].reason}")

    def _notes(self, first: NotebookRun) -> list[Note]:
        notes = []
        for cause, answers in self.rescued.items():
            notes.append(Note(cause.code, cause.parameters | {"answers": ", ".join(dict.fromkeys(answers))}))
        for i in sorted(first.fatal):
            entry = self.task.entries[i]
            if Role.of(entry) is Role.SCRATCH and first.marks[i].status != "stopped":
                notes.append(Note(NoteCode.CELL_USED_UP_MEMORY, {"line": quoted(entry.cell.source)}))
        rescued = {name for names in self.rescued.values() for name in names}
        for name, answer in self._defined_again():
            if answer not in rescued:
                notes.append(Note(NoteCode.DEFINED_AGAIN, {"name": name}))
        return notes

    def _defined_again(self) -> list[tuple[str, str]]:
        """List each function of a filled-in answer that a later cell of the student's defines, with the answer's id."""
        answered: dict[str, str] = {}
        again: dict[str, str] = {}
        for entry in self.task.entries:
            if entry.cell.answer and entry.edited:
                answered |= dict.fromkeys(entry.cell.defines, entry.cell.grade_id)
            elif entry.place is None:
                again |= {name: answered[name] for name in sorted(entry.cell.defines) if name in answered}
        return list(again.items())


def _fit_to_show(full: Mark, shown: Mark, *, is_test: bool) -> Mark:
    """Combine a cell's score from the full run with its message from the run that held no secret."""
    if full.status in ("passed", "not judged"):
        return full
    if (shown.status, shown.error) == (full.status, full.error):  # and not just for want of a secret file
        return shown
    if full.status == "stopped" and is_test:
        return Mark("stopped", "A hidden test was stopped. Does a loop never end?", reason="A hidden test was stopped")
    return Mark("wrong", "A hidden test fails.") if is_test else shown
