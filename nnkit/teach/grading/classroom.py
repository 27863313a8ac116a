"""Bring a class's automatic marks up to date with its kept hand-ins. Only this process writes to the course."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from tqdm import tqdm

from nnkit.runtime.notebooks.merge import merge
from nnkit.runtime.running.errors import NotJudged
from nnkit.runtime.running.task import TIMEOUT, Result, Task
from nnkit.teach.course import materials
from nnkit.teach.grading import choosing, entering, submitted
from nnkit.teach.grading.books import Books
from nnkit.teach.grading.choosing import Chosen
from nnkit.teach.grading.entering import Attempt
from nnkit.teach.grading.marks import is_up_to_date
from nnkit.teach.grading.workers import Workers
from nnkit.teach.records.handins import HandIn, digest_of


@dataclass
class Run:
    """What one run did."""

    unchanged: int = 0
    off: list[str] = field(default_factory=list)  # the guards that this computer could not give


@dataclass(frozen=True)
class _Job:
    """One notebook to run, and all of that student's, which are entered together."""

    student: str
    attempt: Attempt
    attempts: list[Attempt]


def time_limit(books: Books, given: float | None) -> float:
    """The one that was last given holds for the assignment, so that a late file is graded as the class was."""
    ledger = books.store.ledger
    if given is not None and given != ledger.timeout:
        ledger.timeout = given
        books.store.save_ledger()
    return ledger.timeout or books.assignment.configured_timeout or TIMEOUT


def _show_in_submitted(books: Books, student: str, chosen: Chosen) -> None:
    """Put what counts in submitted/, under the names that nbgrader expects. Work that is unreadable goes as it is."""
    store, zone, record = books.store, books.policy.zone, books.store.record(student)
    order = choosing.in_order(books.hand_ins(student), zone)
    if order and order[-1].route == "submitted" and record.placed == submitted.label(order[-1:], order[-1].when):
        return  # the instructor put it there
    shown: list[HandIn] = [each for each in order if each in chosen.choice.counted.values()] or order[-1:]
    time = choosing.time_of(shown[-1], zone) if shown else None
    label = submitted.label(shown, time)
    if label == record.placed or not (shown or record.placed):
        return
    work: dict[str, Path] = store.files_of(shown[-1]) if shown and not chosen.submissions else {}
    for sheet in books.assignment.worksheets:
        if submission := chosen.submissions.get(sheet.name):
            work |= submission.beside | {sheet.path.name: submission.path}
    submitted.place(store, student, books.assignment.folder("submitted", student), work, time, label)


class _Class:
    """One run over the students."""

    def __init__(self, books: Books, timeout: float, hidden: list[Path], graded: Callable[[str], None]) -> None:
        self.books, self.graded, self.run = books, graded, Run()
        assignment, salt = books.assignment, books.gradebook.assignment_id  # the same secret inputs for the whole class
        needed = {name: assignment.files[name] for name in materials.for_grading(assignment)}
        self.blanks = {}
        for sheet in assignment.worksheets:
            self.blanks[sheet.name] = replace(assignment.blank_task(sheet, timeout, salt, *hidden), files=needed)
        self.basis = digest_of([assignment.digest(sheet, self.blanks[sheet.name]) for sheet in assignment.worksheets])
        self.choice_basis = digest_of([self.basis, str(books.policy.zone)])
        self.students = sorted(books.people.by_id.keys() & {*books.store.records, *books.groups})
        self.bar = tqdm(total=len(self.students), unit="student", desc=assignment.name, disable=None)

    def _is_graded(self, student: str) -> bool:
        """Would running the chosen work again change nothing?"""
        if not is_up_to_date(self.books, student):
            return False
        papers, sheets = self.books.standings[student].papers, self.books.assignment.worksheets
        return all(
            papers[sheet.name].facts.basis == self.basis and self.books.graded_path(student, sheet).exists()
            for sheet in sheets
        )

    def _attempts(self, student: str) -> list[Attempt]:
        """Choose the work that counts, and return it if it must be graded."""
        books, record, hand_ins = self.books, self.books.store.record(student), self.books.hand_ins(student)
        choice = record.choice
        if choice and (choice.among, choice.basis) == (digest_of(hand_ins), self.choice_basis):
            if not choice.counted:
                return []
            if self._is_graded(student):
                self.run.unchanged += 1
                return []
        chosen = choosing.choose(hand_ins, books.assignment, books.store, books.policy.zone, self.choice_basis)
        _show_in_submitted(books, student, chosen)
        record.choice, record.not_judged = chosen.choice, ""
        books.store.save(student)
        if not chosen.submissions:
            return []
        if self._is_graded(student):
            self.run.unchanged += 1
            return []
        attempts = []
        for sheet in books.assignment.worksheets:
            submission = chosen.submissions.get(sheet.name)
            merged = merge(sheet.cells, submission.cells if submission else sheet.cells)
            attempts.append(Attempt(sheet, chosen.choice.counted.get(sheet.name), submission, merged))
        return attempts

    def jobs(self) -> Iterator[tuple[_Job, Task]]:
        for student in self.students:
            attempts = self._attempts(student)
            if not attempts:
                self.bar.update()
            for attempt in (attempt for attempt in attempts if attempt.submission):
                task = self.blanks[attempt.sheet.name].of(attempt.merged.entries, attempt.files)
                own = {name: attempt.files[name] for name in self.books.assignment.editable & attempt.files.keys()}
                yield _Job(student, attempt, attempts), replace(task, files=task.files | own)

    def finish(self, job: _Job, outcome: Result | NotJudged) -> None:
        if isinstance(outcome, NotJudged):
            self.books.store.record(job.student).not_judged = str(outcome) or "the worker failed"
            self.books.store.save(job.student)
            self.bar.update()
            return
        job.attempt.result = outcome
        self.run.off += [str(guard) for guard in outcome.off if str(guard) not in self.run.off]
        if all(attempt.result or not attempt.submission for attempt in job.attempts):
            entering.enter(self.books, job.student, job.attempts, self.basis)
            self.graded(job.student)
            self.bar.update()


def grade(books: Books, workers: Workers, timeout: float, hidden: list[Path], graded: Callable[[str], None]) -> Run:
    """Students' code cannot see the `hidden` folders. `graded` is told of each student whose marks are in."""
    run = _Class(books, timeout, hidden, graded)
    with run.bar:
        for job, outcome in workers.results(run.jobs()):
            run.finish(job, outcome)
    return run.run
