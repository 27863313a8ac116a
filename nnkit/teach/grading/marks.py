"""What a student's mark is, and whether it is ready. Every report and upload asks `mark_of`, and nothing else."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec

from nnkit.teach.course.adjustments import Adjustment
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.grading import choosing, graded_notebook, lateness
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.cache import NOT_HANDED_IN, Answers, Choice, ExerciseOutcome, NotebookGrades
from nnkit.teach.grading.graded_notebook import Graded
from nnkit.teach.grading.manual_marks import Answer, ManualMark
from nnkit.teach.grading.notices import Kind, Notice, notice
from nnkit.teach.records.kinds import Acceptance, HandIn, ImportedMarks, Problem

Status = Literal["graded", "excused", "not-graded", "not-judged"] | Problem
MOST_WITH_BONUS = 1.5  # times the points. An adjustment that gives more is likelier to be a percentage.


@dataclass(frozen=True)
class NotebookMark:
    """One worksheet's marks, by cell. A score that waits for a marker is None."""

    automatic: NotebookGrades
    by_hand: dict[str, ManualMark]
    scores: dict[str, float | None]
    graded_path: Path


@dataclass(frozen=True)
class StudentMark:
    """Only "graded" has a `total`."""

    assignment: str
    student: str
    name: str
    status: Status
    notices: list[Notice] = field(default_factory=list)
    total: float | None = None
    notebooks: dict[str, NotebookMark] = field(default_factory=dict)  # by the worksheet's name
    penalties: dict[str, float] = field(default_factory=dict)  # for lateness, by the worksheet's name
    adjustments: list[Adjustment] = field(default_factory=list)
    time: datetime | None = None  # of the work that counts
    unmarked: bool = False  # does the total still wait for a marker?

    @property
    def scores(self) -> dict[str, dict[str, float | None]]:
        return {name: notebook.scores for name, notebook in self.notebooks.items()}

    @property
    def by_hand(self) -> list[ManualMark]:
        return [mark for notebook in self.notebooks.values() for mark in notebook.by_hand.values()]

    @property
    def outcomes(self) -> list[tuple[str, ExerciseOutcome]]:
        """Each exercise with how it ended, if the mark came from running them."""
        notebooks = self.notebooks.values() if self.status == "graded" else []
        return [each for notebook in notebooks for each in notebook.automatic.outcomes.items()]

    @property
    def is_held(self) -> bool:
        """Is there a doubt about the mark that only the instructor can settle?"""
        return any(each.holds for each in self.notices)

    def is_ready(self, *, auto_only: bool = False) -> bool:
        """Can the total be uploaded? With `auto_only`, answers that nobody has marked count as 0."""
        return self.total is not None and not self.is_held and (auto_only or not self.unmarked)

    def worded(self, each: Notice) -> str:
        return each.worded(self.assignment, self.student)


def has_graded(state: AssignmentState, student: str) -> bool:
    """Are the cached automatic marks those of the chosen work, under the source as it stands?"""
    counted, notebooks = state.counted(student), state.cache[student].notebooks
    for sheet in state.assignment.worksheets:
        grades, work = notebooks.get(sheet.name), counted[sheet.name].digest if sheet.name in counted else NOT_HANDED_IN
        if not grades or (grades.answers.works[0], grades.source) != (work, state.assignment.marking_digest(sheet)):
            return False
    return True


def _notebook_mark(
    state: AssignmentState, student: str, sheet: Worksheet, grades: NotebookGrades, mates: list[str], path: Path
) -> NotebookMark:
    """A score by hand replaces the automatic one. No score is more than its points, but for extra credit."""
    by_hand, scores = {}, {}
    for cell in (cell.grade_id for cell in sheet.cells if cell.grade_id):
        points = sheet.worth.get(cell, 0)
        by_hand[cell] = mark = state.manual.of(Answer(student, sheet.name, cell, points, grades.answers, mates))
        score = grades.scores.get(cell) if mark.score is None else mark.score
        if cell in sheet.worth:
            scores[cell] = None if score is None and points else float(min(score or 0, points) + (mark.extra or 0))
    return NotebookMark(grades, by_hand, scores, path)


def _on_earlier_work(state: AssignmentState, student: str, earned: dict[str, float]) -> list[Notice]:
    """Handing in again after the due date can cost more than it gains."""
    order = choosing.in_order(state.hand_ins(student), state.policy.zone)
    for hand_in in reversed(order[:-1]):
        is_known = hand_in.time or hand_in.late is False
        is_other = hand_in.content != order[-1].content
        if is_known and is_other and not lateness.penalty(state, student, [hand_in], earned).notices:
            return [notice(Kind.EARLIER_ON_TIME, other=hand_in.label)]
    return []


def _added_up(
    state: AssignmentState, mark: StudentMark, counted: list[HandIn], grades: dict[str, NotebookGrades], folder: Path
) -> StudentMark:
    """Apply the marks by hand, the late penalty and the adjustments. `folder` has the graded notebooks."""
    student, notebooks, notices = mark.student, {}, list(mark.notices)
    mates = state.group_mates(student, counted)
    for sheet in state.assignment.worksheets:
        own = grades.get(sheet.name, NotebookGrades({}, Answers()))
        notebook = notebooks[sheet.name] = _notebook_mark(state, student, sheet, own, mates, folder / sheet.path.name)
        notices += [*own.notices, *(each for by_hand in notebook.by_hand.values() for each in by_hand.notices)]
        for cell in (cell for cell in own.not_judged if notebook.scores[cell] is None):
            notices.append(notice(Kind.SOLUTIONS_FAIL, cell=cell, reason=own.not_judged[cell]))
    if any(each.kind is Kind.SOLUTIONS_FAIL for each in notices):
        return replace(mark, status="not-judged", notices=notices, notebooks=notebooks)
    earned = {name: sum(filter(None, notebook.scores.values())) for name, notebook in notebooks.items()}
    penalty = lateness.penalty(state, student, counted, earned)
    lost, added = sum(penalty.lost.values()), sum(each.marks for each in mark.adjustments if each.kind == "marks")
    times = [time for each in counted if (time := choosing.time_of(each, state.policy.zone))]
    return replace(
        mark,
        notices=notices + penalty.notices + (_on_earlier_work(state, student, earned) if lost else []),
        total=round(max(0, sum(earned.values()) - lost + added), 4),
        notebooks=notebooks,
        penalties=penalty.lost,
        time=max(times, default=None),
        unmarked=any(None in notebook.scores.values() for notebook in notebooks.values()),
    )


def _on_order(state: AssignmentState, student: str, choice: Choice) -> Iterator[Notice]:
    """Name the work that perhaps should count instead. That holds the student back if it earns more."""
    for sheet, hand_in in state.counted(student).items():
        totals = state.cache[student].notebooks[sheet].totals
        for work, label in choice.unordered.get(sheet, {}).items():
            is_worse = work not in totals or totals[work] > totals[hand_in.digest]
            if mate := choice.group_mates.get(work):
                kind = Kind.GROUP_MATE_EARNS_MORE if is_worse else Kind.GROUP_MATE_HAS_OTHER_WORK
                yield notice(kind, one=hand_in.student, other=mate)
            else:
                kind = Kind.MAY_BE_OLDER_AND_WORSE if is_worse else Kind.MAY_BE_OLDER
                yield notice(kind, graded=hand_in.label, other=label)


def _tests_have_changed(sheet: Worksheet, graded: Graded) -> bool:
    """Does a graded notebook have other tests, or other points for them, than the source now has?"""
    then = {each.cell.grade_id: each.cell for each in graded.cells if each.cell.is_check}
    texts = {cell["source"] for form in (sheet.shown, sheet.full) for cell in form["cells"]}
    tests = [cell for cell in sheet.cells if cell.is_check]
    old = [then.get(cell.grade_id) for cell in tests]
    return any(not was or was.points != cell.points or was.source not in texts for was, cell in zip(old, tests))


def _imported(
    state: AssignmentState, mark: StudentMark, records: list[ImportedMarks], choice: Choice | None
) -> StudentMark:
    """Another grader's marks stand until readable work comes."""
    record = records[-1]
    folder, notices, grades = state.records.files_folder(record.digest), [], {}
    for sheet in state.assignment.worksheets:
        name, graded = sheet.name, graded_notebook.read(folder / sheet.path.name)
        if name not in record.scores or (graded and _tests_have_changed(sheet, graded)):
            notices.append(notice(Kind.IMPORTED_FOR_OLD_SOURCE))
        if name in record.scores:
            answers = Answers([record.works[name]], record.answers[name])
            outcomes = graded_notebook.outcomes(graded.cells if graded else [])
            grades[name] = NotebookGrades(record.scores[name], answers, outcomes=outcomes)
    notices += [notice(Kind.IMPORTED_TWICE, other=each.student) for each in records if each.scores != record.scores]
    if choice and choice.problem:
        kind = Kind.LATER_UNREADABLE if choice.problem in choosing.MAY_HIDE_WORK else Kind.LATER_WITHOUT_WORK
        notices += [notice(kind, other="hand-in", problem=choice.problem, reason=str(each)) for each in choice.notices]
    unknown = HandIn(route="submitted", origin="", time=record.time, late=False, taken=record.made)
    return _added_up(state, replace(mark, notices=notices), [unknown], grades, folder)


def _of_work(state: AssignmentState, mark: StudentMark) -> StudentMark:
    """Return the mark that the student's work earns, or why it has none."""
    student, hand_ins, cached = mark.student, state.hand_ins(mark.student), state.cache[mark.student]
    choice = cached.choice if hand_ins else None
    if hand_ins and (not choice or choice.among != choosing.digest_among(hand_ins, state.store)):
        return replace(mark, status="not-graded", notices=[notice(Kind.NEW_WORK)])
    if choice and choice.counted:
        if has_graded(state, student):
            mark = replace(mark, notices=[*choice.notices, *_on_order(state, student, choice)])
            folder = state.assignment.folder("autograded", student)
            return _added_up(state, mark, list(state.counted(student).values()), cached.notebooks, folder)
        if cached.fault:
            return replace(
                mark, status="not-judged", notices=[notice(Kind.NOT_JUDGED, reason=cached.fault.rstrip("."))]
            )
        return replace(mark, status="not-graded", notices=[notice(Kind.OUT_OF_DATE)])
    if imported := state.about(student, ImportedMarks):
        return _imported(state, mark, imported, choice)
    if choice and choice.problem:
        return replace(mark, status=choice.problem, notices=choice.notices)
    why = Kind.WITHDRAWN if state.store.of(student) else Kind.NOTHING_HANDED_IN
    return replace(mark, status="missing", notices=[notice(why)])


def _adjusted(mark: StudentMark, points: float) -> StudentMark:
    """Apply an excusal or a total, which leave no doubt about the mark, and look at any mark above the points."""
    if any(each.kind == "excused" for each in mark.adjustments):
        return replace(mark, status="excused", total=None, notices=[], unmarked=False)
    if totals := [each.marks for each in mark.adjustments if each.kind == "total"]:
        notices = [msgspec.structs.replace(each, overridden=True) for each in mark.notices]
        mark = replace(mark, status="graded", total=totals[-1], notices=notices, unmarked=False)
    raising = [each for each in mark.adjustments if each.marks > 0]
    if not raising or mark.total is None or mark.total <= points:
        return mark
    kind = Kind.BONUS_TOO_HIGH if mark.total > MOST_WITH_BONUS * points else Kind.BONUS
    doubt = notice(kind, row=raising[-1].line, file=raising[-1].file, total=mark.total, points=points)
    return replace(mark, notices=[*mark.notices, doubt])


def contents(state: AssignmentState, student: str) -> list[str]:
    """Name the work for which a notice is accepted. New work brings the notice back."""
    return sorted({each.content for each in state.hand_ins(student)})


def mark_of(state: AssignmentState, student: str) -> StudentMark:
    person, rows = state.people.by_id[student], state.adjustments.get(student, [])
    applied = [row for row in rows if row.kind != "marks" or state.has_work(student)]
    mark = _of_work(state, StudentMark(state.name, student, person.name, "graded", adjustments=applied))
    mark = _adjusted(mark, state.assignment.points)
    accepted = [
        (each.code, each.facts)
        for each in state.about(student, Acceptance)
        if each.contents == contents(state, student)
    ]
    notices: list[Notice] = []
    for each in mark.notices:
        if mark.status == "graded" and each.holds and (each.code, each.facts) in accepted:
            each = msgspec.structs.replace(each, accepted=True)
        if each not in notices:
            notices.append(each)
    if not person.enrolled and mark.status != "excused" and state.people.has_roster:
        notices.append(notice(Kind.NOT_ON_ROSTER))
    return replace(mark, notices=notices)


def class_marks(state: AssignmentState) -> list[StudentMark]:
    return [mark_of(state, student) for student in state.students()]
