"""Mark one submission.

The notebook runs in its own order, as it would under stock nbgrader. If a test then fails, and something other than
its answer may be to blame, it runs again in a new process with only what it needs. The better result counts.
"""

from collections import defaultdict
from dataclasses import dataclass

from nnkit.runtime.notes import Note, NoteCode, quoted
from nnkit.runtime.running.accidents import accident
from nnkit.runtime.running.effects import effects_in
from nnkit.runtime.running.errors import NotJudged
from nnkit.runtime.running.notebook_run import NotebookRun, is_judged_outside
from nnkit.runtime.running.outline import Outline, Role
from nnkit.runtime.running.schedule import AnswerGroup, SecondTry, Step, groups, in_order
from nnkit.runtime.running.session import deadline_for
from nnkit.runtime.running.task import Mark, Result, Status, Task

MOST_LINES = 10_000  # of code in a notebook whose answers may be tried alone
# Between results with the same score, the one that tells the student more about their answer is the better.
TELLS: dict[Status, int] = {"not attempted": 0, "error": 1, "stopped": 1, "crashed": 2, "wrong": 3}
TELLS |= {"not judged": 4, "passed": 5}


def mark(task: Task) -> Result:
    """Run the notebook, and mark its tests. Raises `NotJudged` if the fault is ours or the machine's."""
    marking = _Marking(task)
    try:
        return marking.result()
    except MemoryError:
        raise NotJudged("the grader itself ran out of memory") from None
    finally:
        marking.close()


@dataclass(frozen=True)
class _Attempt:
    """Marks with the hidden tests counted, and the pass, without those, from which their messages come."""

    marks: dict[int, Mark]
    shown: NotebookRun


class _Marking:
    """`decided_by` has, for each test, the pass whose mark counts. Only the newest pass has a live process."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.sources = {i: entry.cell.source for i, entry in enumerate(task.entries) if entry.cell.code}
        places = {i: task.entries[i].place for i in self.sources}
        self.secret = {i: task.secret[place] for i, place in places.items() if place in task.secret}
        self.tests = [i for i in self.sources if task.entries[i].cell.is_check]
        self.passes: list[NotebookRun] = []
        self.marks: dict[int, Mark] = {}
        self.decided_by: dict[int, NotebookRun] = {}
        self.rescued: dict[Note, list[str]] = defaultdict(list)  # the answers that each accident befell

    def result(self) -> Result:
        in_full = self.sources | self.secret
        # Lines typed into a locked cell could change what a plain assert means, so there they run only if needed.
        harmless = all(is_judged_outside(self.task, in_full[test]) for test in self.tests)
        shown = in_order(self.task.entries, self.sources, with_locked_lines=harmless)
        full = in_order(self.task.entries, in_full, with_locked_lines=harmless)
        attempt = self._attempt(shown, full, None)
        first = attempt.shown
        self.marks, self.decided_by = attempt.marks, dict.fromkeys(self.tests, first)
        is_too_long = sum(source.count("\n") + 1 for source in self.sources.values()) > MOST_LINES
        if self._lost(self.tests) and not is_too_long:
            self._try_alone(first)
        self._blame_the_machine(first)
        self._blame_the_check()

        result = Result(self.marks | self._advised(), first.session.off)
        self._note(result, first)
        if self._lost(self.tests) and is_too_long:
            result.notes.append(Note(NoteCode.TOO_LONG_FOR_SECOND_TRY, {"lines": MOST_LINES}))
        return result

    def close(self) -> None:
        for each in self.passes:
            each.session.close()

    def _advised(self) -> dict[int, Mark]:
        """The tests' marks with their causes. The search runs altered code, so it waits until nothing is at stake."""
        advised: dict[int, Mark] = {}
        for each in reversed(self.passes):
            advised |= {i: each.advised(i, self.marks[i]) for i in self.tests if self.decided_by[i] is each}
            each.session.close()
        return advised

    def _lost(self, tests: list[int]) -> list[int]:
        """Those that did not earn all their points."""
        marks, entries = self.marks, self.task.entries
        return [i for i in tests if marks[i].status != "passed" or marks[i].score < entries[i].cell.points]

    def _pass(self, steps: list[Step], deadline: float | None) -> NotebookRun:
        self.close()
        self.passes.append(NotebookRun(self.task, deadline or deadline_for(self.task)))
        self.passes[-1].run(steps)
        return self.passes[-1]

    def _attempt(self, shown_steps: list[Step], full_steps: list[Step], deadline: float | None) -> _Attempt:
        """Hidden tests run in a second process, from which only scores are kept, so that no message can quote them."""
        shown = self._pass(shown_steps, deadline)
        marks = dict(shown.marks)
        hidden = [i for i in self.secret if i in marks]
        if hidden:
            known_to_stop = shown.fatal & marks.keys()
            full = self._pass([step for step in full_steps if step.cell not in known_to_stop], deadline)
            for i in hidden:
                marks[i] = _with_hidden_part(marks[i], full.marks.get(i, marks[i]))
        return _Attempt(marks, shown)

    def _try_alone(self, first: NotebookRun) -> None:
        shown = Outline(self.task.entries, self.sources)
        full = Outline(self.task.entries, self.sources | self.secret) if self.secret else shown
        deadline = deadline_for(self.task)  # for all the further tries together
        for group in groups(full):
            tried: list[list[Step]] = []
            for latest in (False, True):
                if not self._lost(sorted(group.tests)):
                    break
                alone = SecondTry(full, group, first.fatal, latest=latest)
                cause = accident(alone, group, first)
                if cause and alone.steps() not in tried:
                    tried.append(alone.steps())
                    shown_steps = SecondTry(shown, group, first.fatal, latest=latest).steps()
                    self._keep_if_better(group, self._attempt(shown_steps, alone.steps(), deadline), cause)

    def _keep_if_better(self, group: AnswerGroup, attempt: _Attempt, cause: Note) -> None:
        def worth(marks: dict[int, Mark]) -> tuple[float, int]:
            return sum(marks[i].score for i in group.tests), sum(TELLS[marks[i].status] for i in group.tests)

        if worth(attempt.marks) > worth(self.marks):
            for i in group.tests:
                self.marks[i], self.decided_by[i] = attempt.marks[i], attempt.shown
            names = [self.task.entries[i].cell.grade_id for i in sorted(group.answers or group.tests)]
            self.rescued[cause] += [name.partition("_check")[0] for name in names]

    def _blame_the_machine(self, first: NotebookRun) -> None:
        """A fault matters only if it may have cost a mark."""
        lost = [i for i in self._lost(self.tests) if self.marks[i].status != "not attempted"]
        if not lost:
            return
        for each in self.passes:
            if each.session.fault:
                raise NotJudged(each.session.fault)
        broken = self._broken_set_up(first)
        if broken is None:
            return
        errors = [error for each in self.passes for errors in each.errors.values() for error in errors]
        promised = {name for statement in effects_in(self.sources[broken]) for name in statement.binds}
        if any(error.kind == "NameError" and error.missing in promised for error in errors):
            start = quoted(self.sources[broken])
            raise NotJudged(f"the course's cell {start} fails on this computer: {first.marks[broken].message}")

    def _blame_the_check(self) -> None:
        """A private exercise's check that came to no verdict must not be entered as a 0."""
        for i in self.tests:
            if self.marks[i].status == "not judged" and not self.task.is_trial:
                name = self.task.entries[i].cell.grade_id
                raise NotJudged(f"the course's test {name} came to no verdict: {self.marks[i].reason}")

    def _broken_set_up(self, first: NotebookRun) -> int | None:
        """The course's cell that failed for want of a module or of time, before any of the student's code ran."""
        if any(name.endswith((".py", ".pyc", ".so")) for name in self.task.files):  # one may hide a library
            return None
        for i, found in first.marks.items():
            entry = self.task.entries[i]
            if entry.is_students or entry.cell.is_check:
                break
            if found.status == "stopped" or found.error in ("ImportError", "ModuleNotFoundError"):
                return i
        return None

    def _note(self, result: Result, first: NotebookRun) -> None:
        for cause, befallen in self.rescued.items():
            names = ", ".join(dict.fromkeys(befallen))
            result.notes.append(Note(cause.code, cause.parameters | {"answers": names}))
        for i in sorted(first.fatal):
            entry = self.task.entries[i]
            if Role.of(entry) is Role.SCRATCH and first.marks[i].status != "stopped":
                result.notes.append(Note(NoteCode.CELL_USED_UP_MEMORY, {"line": quoted(entry.cell.source)}))
        rescued = {name for names in self.rescued.values() for name in names}
        for name, answer in self._defined_again():
            if answer not in rescued:
                result.notes.append(Note(NoteCode.DEFINED_AGAIN, {"name": name}))

    def _defined_again(self) -> list[tuple[str, str]]:
        """Each function of a filled-in answer that a later cell of the student's defines too, with the answer's id."""
        answered: dict[str, str] = {}
        again: dict[str, str] = {}
        for entry in self.task.entries:
            if entry.cell.answer and entry.edited:
                answered |= dict.fromkeys(entry.cell.defines, entry.cell.grade_id)
            elif entry.place is None:
                again |= {name: answered[name] for name in sorted(entry.cell.defines) if name in answered}
        return list(again.items())


def _with_hidden_part(shown: Mark, full: Mark) -> Mark:
    if full.status in ("passed", "not judged"):
        return full
    if shown.status != "passed":
        return shown
    if full.status == "stopped":
        return Mark("stopped", "A hidden test was stopped. Does a loop never end?", reason="A hidden test was stopped")
    return Mark("wrong", "A hidden test fails.")
