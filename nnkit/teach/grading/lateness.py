"""The late penalty. When the work came is often known only between bounds, and so may the penalty be."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from nbgrader.preprocessors import AssignLatePenalties

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course.adjustments import Adjustment
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.config import inside
from nnkit.teach.grading.books import Books
from nnkit.teach.records.handins import HandIn, Notice
from nnkit.teach.tables import times

NOT_LATE, JUST, A_YEAR, A_DAY = timedelta(), timedelta(seconds=1), timedelta(days=365), timedelta(days=1)
EAST, WEST = timedelta(hours=14), timedelta(hours=12)  # how far any time zone is from UTC


@dataclass(frozen=True)
class Penalty:
    """The marks that each worksheet loses. Where that is in doubt, it is the least that it could be."""

    lost: dict[str, float] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class _Delay:
    """By how much work missed the student's due date, at the least and at the most, and why the two differ."""

    least: timedelta = NOT_LATE
    most: timedelta = NOT_LATE
    doubt: str = ""
    holds: bool = True  # if the doubt matters to the mark


def _due(books: Books, student: str, extensions: list[Adjustment]) -> tuple[datetime | None, datetime | None]:
    """The class's due date, and the student's, which is the latest that any extension gives."""
    usual = books.policy.due or books.gradebook.due
    dates = [each.until for each in extensions if each.until]
    if usual:
        standing = books.standings.get(student)
        dates.append(usual + ((standing and standing.extension) or NOT_LATE))
        dates += [each.extended(usual, books.policy.zone) for each in extensions]
    return usual, max(dates, default=None)


def due_date(books: Books, student: str) -> datetime | None:
    """When this student's work is due, if that is known."""
    extensions = [each for each in books.adjustments.get(student, []) if each.kind == "extension"]
    return _due(books, student, extensions)[1]


def _delay(hand_in: HandIn, books: Books, usual: datetime | None, due: datetime | None, extended: bool) -> _Delay:
    when, zone = hand_in.when, books.policy.zone
    if when and due and (when.tzinfo or zone):
        delay = times.in_zone(when, zone) - due
        return _Delay(delay, delay)
    if when and due:
        delay = when.replace(tzinfo=UTC) - due
        return _Delay(delay - EAST, delay + WEST, "its time is local, and course.toml gives no timezone")
    at_most = datetime.fromisoformat(hand_in.taken) - due if due else A_YEAR
    if hand_in.late:
        if usual and due:  # the deadline may have been put back since the LMS spoke
            missed = min(usual, datetime.fromisoformat(hand_in.late_for)) if hand_in.late_for else usual
            at_least = missed + JUST - due
        elif extended:
            at_least = NOT_LATE
        else:
            at_least = JUST
        return _Delay(min(at_least, at_most), at_most, f"{hand_in.lms} says that it is late, but not by how much")
    if hand_in.late is None and due:
        return _Delay(NOT_LATE, at_most, "it came without a time", holds=hand_in.route == "single")
    return _Delay()


@lru_cache(maxsize=1)
def _plugin(assignment: Assignment) -> Callable[[str, float, float], float | None]:
    """nbgrader's rule, which the course's configuration may have replaced with one of its own."""
    with inside(assignment.root):
        step = AssignLatePenalties(config=assignment.config)
        step.init_plugin()
    return step.plugin_inst.late_submission_penalty


def _lost(books: Books, student: str, earned: dict[str, float], delay: timedelta) -> dict[str, float]:
    policy = books.policy
    if delay <= policy.grace:
        return {}
    if policy.per_day is not None:
        share = min(1, policy.per_day * math.ceil(delay / A_DAY))
        return {name: share * marks for name, marks in earned.items()}
    lost = {}
    for name, marks in earned.items():
        try:
            asked = float(_plugin(books.assignment)(student, marks, delay.total_seconds()) or 0)
        except Exception as error:  # the plugin is the instructor's own code
            raise UserError(f"The late-submission plugin in nbgrader's configuration failed: {error!r}") from None
        lost[name] = min(max(asked, 0), marks)
    return lost


def _as_timed(hand_in: HandIn, kept: list[HandIn]) -> HandIn:
    """Work that an LMS calls late may have come before by e-mail, at a time that is known."""
    timed = [each for each in kept if each.time and each.content == hand_in.content]
    return timed[-1] if timed and hand_in.late and not hand_in.time else hand_in


def _odd_times(hand_ins: list[HandIn], books: Books, usual: datetime | None) -> Iterator[Notice]:
    """A mistyped time would take a penalty away, and nobody would see it."""
    for hand_in in hand_ins:
        if usual and hand_in.when:
            early = usual - times.in_zone(hand_in.when, books.policy.zone or UTC)
            if hand_in.late and early >= NOT_LATE:
                yield Notice(f"{hand_in.lms} says that it is late, but its time, {hand_in.when:%Y-%m-%d %H:%M}, is not")
            elif early > A_YEAR / 2:
                yield Notice(f"its time, {hand_in.when:%Y-%m-%d %H:%M}, is {early.days} days before the due date")


def penalty(books: Books, student: str, hand_ins: list[HandIn], earned: dict[str, float]) -> Penalty:
    """`hand_ins` are those that count, and `earned` has the marks for each worksheet."""
    adjustments = books.adjustments.get(student, [])
    if not hand_ins or any(each.kind == "waive" for each in adjustments):
        return Penalty()
    hand_ins = [_as_timed(each, books.hand_ins(student)) for each in hand_ins]
    extensions = [each for each in adjustments if each.kind == "extension"]
    usual, due = _due(books, student, extensions)
    delays = [_delay(hand_in, books, usual, due, bool(extensions)) for hand_in in hand_ins]
    least, worst = max(delay.least for delay in delays), max(delays, key=lambda delay: delay.most)
    lost = _lost(books, student, earned, least)
    total, at_most = sum(lost.values()), sum(_lost(books, student, earned, worst.most).values())
    notices = list(_odd_times(hand_ins, books, usual))
    if least > books.policy.grace:
        text = f"late by {times.in_words(least)}" if least == worst.most else "late"
        costs = "costs" if math.isclose(total, at_most) else "costs at least"
        notices.append(Notice(f"{text}, which {costs} {round(total, 4):g}" if total else text, for_student=True))
    if not math.isclose(total, at_most):
        advice = "give its time with --student ID --at TIME" if worst.holds else "it counts as on time"
        notices.append(Notice(f"the late penalty is not known, since {worst.doubt}; {advice}", worst.holds))
    return Penalty(lost, notices)
