"""Bring a class's automatic marks up to date with its hand-ins. Only this process writes to the course.

The instructor's own solutions run first, just as the students' work will. A test that they fail judges nobody.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from nnkit.runtime.notebooks.cells import cell_from
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.merge import merge
from nnkit.runtime.running.errors import NotJudged, Unconfined
from nnkit.runtime.running.task import Result, Task
from nnkit.storage import atomic
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.grading import choosing, graded_notebook, notebook_grades, views, workers
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.choosing import Chosen, Version
from nnkit.teach.grading.marks import has_graded
from nnkit.teach.grading.notebook_grades import Attempt
from nnkit.teach.grading.workers import Workers
from nnkit.teach.records.digests import digest_of

REFUSAL = (
    "No student's code was run, since this computer cannot keep it from reading and changing your files. That takes "
    "Linux 6.2 or newer. The work has been taken in. Copy the course to such a computer or virtual machine, or give "
    "--scheduler for a cluster of them, or use `nnkit course gradescope`. To run the code here with all your own "
    "rights, give `nnkit grade --unconfined`, once for the course."
)


@dataclass
class GradingSummary:
    unchanged: int = 0
    off: list[str] = field(default_factory=list)  # the guards that this computer could not give


@dataclass
class _StudentJob:
    """A student's notebooks that count, and their `rivals`, which are run only to compare the marks."""

    student: str
    attempts: list[Attempt]
    rivals: list[Attempt]
    totals: dict[str, dict[str, float]]  # those known already, by worksheet and work
    fault: str = ""

    @property
    def to_run(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts + self.rivals if attempt.version]


def blank_task(state: AssignmentState, sheet: Worksheet, hidden: list[Path]) -> Task:
    """Make what is the same in every student's task. Their code sees neither the course nor the `hidden` folders."""
    task = state.assignment.blank_task(sheet, state.timeout, state.seed, *hidden)
    return replace(task, allow_unconfined=bool(state.course.records.course.setting("unconfined")))


def _attempt(sheet: Worksheet, version: Version | None) -> Attempt:
    return Attempt(sheet, version, merge(sheet.cells, version.submission.cells if version else sheet.cells))


class _Grader:
    """One run over some students."""

    def __init__(self, state: AssignmentState, hidden: list[Path], on_graded: Callable[[str], object]) -> None:
        self.state, self.on_graded, self.summary = state, on_graded, GradingSummary()
        self.sheets = state.assignment.worksheets
        self.blanks = {sheet.name: blank_task(state, sheet, hidden) for sheet in self.sheets}
        digests = [state.assignment.digest(sheet, self.blanks[sheet.name]) for sheet in self.sheets]
        self.basis = digest_of([digests, state.seed])
        self.choice_basis = digest_of([self.basis, str(state.policy.zone)])
        self.failing: dict[str, dict[str, str]] = {}  # by worksheet, the tests that the solutions fail, each with why

    def _is_graded(self, student: str) -> bool:
        """Would running the chosen work again change nothing? It might, once the computer has what it lacked."""
        cached = self.state.cache[student]
        if cached.basis != self.basis or not cached.choice or not has_graded(self.state, student):
            return False
        return all(
            self.state.graded_path(student, sheet).exists()
            and not (grades := cached.notebooks[sheet.name]).not_judged
            and not grades.missing_modules
            and cached.choice.unordered.get(sheet.name, {}).keys() <= grades.totals.keys()
            for sheet in self.sheets
        )

    def _choose(self, student: str) -> Chosen | None:
        """Choose the work that counts, and return it if it must be run."""
        state, cached, hand_ins = self.state, self.state.cache[student], self.state.hand_ins(student)
        among = choosing.digest_among(hand_ins, state.store)
        is_chosen = cached.choice and (cached.choice.among, cached.choice_basis) == (among, self.choice_basis)
        if not (is_chosen and self._is_graded(student)):
            chosen = choosing.choose(hand_ins, state.assignment, state.store, state.policy.zone)
            cached.choice, cached.choice_basis, cached.fault = chosen.choice, self.choice_basis, ""
            state.cache.save(student)
            if not self._is_graded(student):
                return chosen if chosen.versions else None
        self.summary.unchanged += 1
        return None

    def _job(self, student: str, chosen: Chosen) -> _StudentJob:
        cached = self.state.cache[student]
        totals = {name: dict(each.totals) for name, each in cached.notebooks.items() if cached.basis == self.basis}
        attempts = [_attempt(sheet, chosen.versions.get(sheet.name)) for sheet in self.sheets]
        rivals = [_attempt(sheet, version) for sheet in self.sheets for version in chosen.rivals.get(sheet.name, [])]
        unknown = [each for each in rivals if each.work not in totals.get(each.sheet.name, {})]
        return _StudentJob(student, attempts, unknown, totals)

    def _students_tasks(
        self, students: list[str], bar: tqdm
    ) -> Iterator[tuple[tuple[_StudentJob | None, Attempt], Task]]:
        for student in students:
            chosen = self._choose(student)
            if chosen is None:
                bar.update()
                continue
            job = self._job(student, chosen)
            for attempt in job.to_run:
                task = self.blanks[attempt.sheet.name].of(attempt.merged.entries, attempt.files)
                own = {name: attempt.files[name] for name in self.state.assignment.editable & attempt.files.keys()}
                yield (job, attempt), replace(task, files=task.files | own)

    def _solutions_tasks(self) -> Iterator[tuple[tuple[_StudentJob | None, Attempt], Task]]:
        for sheet in self.sheets:
            solved = [cell_from(cell) for cell in sheet.source["cells"]]
            cells = [
                replace(blank, source=own.source) if blank.answer else blank for blank, own in zip(sheet.cells, solved)
            ]
            attempt = Attempt(sheet, None, merge(sheet.cells, cells))
            yield (None, attempt), self.blanks[sheet.name].of(attempt.merged.entries, {}).with_secrets_shown()

    def _note_failing(self, attempt: Attempt, outcome: Result | NotJudged) -> None:
        tests = attempt.sheet.tests
        if isinstance(outcome, NotJudged):
            self.failing[attempt.sheet.name] = dict.fromkeys(tests, str(outcome))
            return
        ended = {attempt.merged.entries[i].cell.grade_id: mark for i, mark in outcome.marks.items()}
        self.failing[attempt.sheet.name] = {
            cell: " ".join(ended[cell].message.split())[:300].rstrip(":.")
            for cell in tests
            if ended[cell].status != "passed"
        }

    def _finish(self, job: _StudentJob) -> None:
        """Write a student's graded notebooks and their cached marks. In between, they count as not graded."""
        state, cached = self.state, self.state.cache[job.student]
        cached.notebooks, cached.fault = {}, job.fault
        state.cache.save(job.student)
        if job.fault:
            return
        for attempt in job.attempts + job.rivals:
            job.totals.setdefault(attempt.sheet.name, {})[attempt.work] = notebook_grades.total(attempt)
        for attempt in job.attempts:
            sheet, entries, failing = attempt.sheet, attempt.merged.entries, self.failing[attempt.sheet.name]
            marks = attempt.result.marks if attempt.result else {}
            marks = {i: mark for i, mark in marks.items() if entries[i].cell.grade_id not in failing}
            notebook = graded_notebook.notebook(sheet, entries, marks, attempt.files)
            atomic.write(state.graded_path(job.student, sheet), notebook, durable=False)
            cached.notebooks[sheet.name] = notebook_grades.grades(state, attempt, failing, job.totals[sheet.name])
        cached.basis = self.basis
        state.cache.save(job.student)
        self.on_graded(job.student)

    def run(self, students: list[str], pool: Workers) -> None:
        """The solutions run beside the first students' work, whose marks wait for them."""
        finished: list[_StudentJob] = []
        with tqdm(total=len(students), unit="student", desc=self.state.name, disable=None) as bar:
            tasks = self._students_tasks(students, bar)
            first = next(tasks, None)
            for (job, attempt), outcome in pool.results(
                chain(self._solutions_tasks(), [first], tasks) if first else []
            ):
                if isinstance(outcome, Unconfined):
                    raise UserError(REFUSAL)
                if job is None:
                    self._note_failing(attempt, outcome)
                else:
                    if isinstance(outcome, NotJudged):
                        job.fault, outcome = str(outcome) or "the worker failed", Result()
                    attempt.result = outcome
                    self.summary.off += [str(guard) for guard in outcome.off if str(guard) not in self.summary.off]
                    finished += [job] if all(each.result for each in job.to_run) else []
                while finished and len(self.failing) == len(self.sheets):
                    self._finish(finished.pop(0))
                    bar.update()


def grade(
    state: AssignmentState, pool: Workers, hidden: list[Path], on_graded: Callable[[str], object]
) -> GradingSummary:
    """Grade all the work that is new or out of date. `on_graded` is told of each student whose marks are in."""
    grader = _Grader(state, hidden, on_graded)
    grader.run([student for student in state.students() if state.hand_ins(student)], pool)
    return grader.summary


def rebuild(state: AssignmentState, only: list[str] | None = None) -> None:
    """Grade the work of which this copy of the course has no result, as in a new clone or after a deletion."""

    def is_lost(student: str) -> bool:
        cached = state.cache[student]
        if not cached.choice or (cached.choice.counted and not cached.notebooks and not cached.fault):
            return True
        paths = [state.graded_path(student, sheet) for sheet in state.assignment.worksheets]
        return has_graded(state, student) and not all(path.exists() for path in paths)

    if students := [student for student in only or state.students() if state.hand_ins(student) and is_lost(student)]:
        with workers.started(None, None, [state.root]) as pool:
            _Grader(state, [], lambda student: views.update_student(state, student)).run(students, pool)
