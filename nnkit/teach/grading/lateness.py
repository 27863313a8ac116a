"""The late penalty. When the work came is often known only between bounds, and so may the penalty be."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache, partial

from msgspec.structs import replace
from nbgrader.preprocessors import AssignLatePenalties

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course.adjustments import Adjustment
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.config import inside
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.notices import Kind, Notice, notice
from nnkit.teach.records.kinds import HandIn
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
    doubt: Notice | None = None


def _due(state: AssignmentState, student: str, extensions: list[Adjustment]) -> tuple[datetime | None, datetime | None]:
    """Return the class's due date, and the student's, which is the latest that any extension gives."""
    usual = state.due
    dates = [each.until for each in extensions if each.until]
    if usual:
        dates.append(usual + state.nbgraders_extension(student))
        dates += [each.extended(usual, state.policy.zone) for each in extensions]
    return usual, max(dates, default=None)


def due_date(state: AssignmentState, student: str) -> datetime | None:
    """Return when this student's work is due, if that is known."""
    extensions = [each for each in state.adjustments.get(student, []) if each.kind == "extension"]
    return _due(state, student, extensions)[1]


def _delay(
    hand_in: HandIn, state: AssignmentState, usual: datetime | None, due: datetime | None, extended: bool
) -> _Delay:
    when, zone = hand_in.when, state.policy.zone
    if when and due and (when.tzinfo or zone):
        delay = times.in_zone(when, zone) - due
        return _Delay(delay, delay)
    if when and due:
        delay = when.replace(tzinfo=UTC) - due
        return _Delay(delay - EAST, delay + WEST, notice(Kind.NO_TIME_ZONE))
    at_most = datetime.fromisoformat(hand_in.taken) - due if due else A_YEAR
    if hand_in.late:
        if usual and due:  # the deadline may have been put back since the LMS spoke
            missed = min(usual, datetime.fromisoformat(hand_in.late_for)) if hand_in.late_for else usual
            at_least = missed + JUST - due
        elif extended:
            at_least = NOT_LATE
        else:
            at_least = JUST
        return _Delay(min(at_least, at_most), at_most, notice(Kind.LATE_BY_HOW_MUCH, lms=hand_in.lms))
    if hand_in.late is None and due:
        return _Delay(NOT_LATE, at_most, notice(Kind.UNDATED, source=hand_in.source_name))
    return _Delay()


@lru_cache(maxsize=1)
def _plugin(assignment: Assignment) -> Callable[[str, float, float], float | None]:
    """Load nbgrader's rule, which the course's configuration may have replaced with one of its own."""
    with inside(assignment.root):
        step = AssignLatePenalties(config=assignment.config)
        step.init_plugin()
    return step.plugin_inst.late_submission_penalty


def _days_begun(delay: timedelta, due: datetime | None, zone: tzinfo | None) -> int:
    """Count the days late by the course's clocks, on which a day can have 23 hours or 25."""
    if due and zone:
        delay = (due + delay).astimezone(zone) - due.astimezone(zone)  # within one zone, Python subtracts clock times
    return max(1, math.ceil(delay / A_DAY))


def _lost(state: AssignmentState, student: str, earned: dict[str, float], delay: timedelta) -> dict[str, float]:
    policy = state.policy
    if delay <= policy.grace:
        return {}
    if policy.per_day is not None:
        share = min(1, policy.per_day * _days_begun(delay, due_date(state, student), policy.zone))
        return {name: share * marks for name, marks in earned.items()}
    lost = {}
    for name, marks in earned.items():
        try:
            asked = float(_plugin(state.assignment)(student, marks, delay.total_seconds()) or 0)
        except Exception as error:  # the plugin is the instructor's own code
            raise UserError(f"The late-submission plugin in nbgrader's configuration failed: {error!r}") from None
        lost[name] = min(max(asked, 0), marks)
    return lost


def _as_timed(hand_in: HandIn, kept: list[HandIn]) -> HandIn:
    """Give work that an LMS calls late the time at which the same work came by e-mail, if it did."""
    timed = [each for each in kept if each.time and each.content == hand_in.content]
    return timed[-1] if timed and hand_in.late and not hand_in.time else hand_in


def _is_dated_as_other_work(hand_in: HandIn, kept: list[HandIn]) -> bool:
    """Has changed work the very time of the work before it, as it has if the time is from an old roster?"""
    earlier = [each for each in kept if each.taken < hand_in.taken and each.content != hand_in.content]
    return any((each.participant, each.time) == (hand_in.participant, hand_in.time) for each in earlier)


def _possible_times(hand_in: HandIn, kept: list[HandIn]) -> list[str]:
    """List the times that a hand-in may have, where the time is a roster's, which may not go with the download."""
    if not (hand_in.route == "download" and hand_in.time and hand_in.participant) or hand_in.replaces:
        return [hand_in.time]
    if _is_dated_as_other_work(hand_in, kept):
        return [hand_in.time, hand_in.taken]
    same = [each for each in kept if each.time and (each.paths, each.content) == (hand_in.paths, hand_in.content)]
    return [each.time for each in same if not _is_dated_as_other_work(each, kept)] or [hand_in.time]


def _delay_between(hand_in: HandIn, possible: list[str], delay_of: Callable[[HandIn], _Delay]) -> _Delay:
    delays = [delay_of(replace(hand_in, time=time)) for time in dict.fromkeys(possible)]
    if len(delays) == 1:
        return delays[0]
    doubt = notice(Kind.TIME_FROM_ANOTHER_ROSTER, source=hand_in.source_name)
    return _Delay(min(each.least for each in delays), max(each.most for each in delays), doubt)


def _odd_times(hand_ins: list[HandIn], state: AssignmentState, usual: datetime | None) -> Iterator[Notice]:
    """Point out a time that may be mistyped, since that would take a penalty away unseen."""
    for hand_in in hand_ins:
        if usual and hand_in.when:
            early = usual - times.in_zone(hand_in.when, state.policy.zone or UTC)
            if hand_in.late and early >= NOT_LATE:
                yield notice(Kind.LATE_BUT_IN_TIME, lms=hand_in.lms, time=f"{hand_in.when:%Y-%m-%d %H:%M}")
            elif early > A_YEAR / 2:
                yield notice(Kind.VERY_EARLY, time=f"{hand_in.when:%Y-%m-%d %H:%M}", days=early.days)


def penalty(state: AssignmentState, student: str, hand_ins: list[HandIn], earned: dict[str, float]) -> Penalty:
    """Work out the late penalty. `hand_ins` are those that count, and `earned` has the marks for each worksheet."""
    adjustments = state.adjustments.get(student, [])
    if not hand_ins or any(each.kind == "waive" for each in adjustments):
        return Penalty()
    hand_ins = [_as_timed(each, state.hand_ins(student)) for each in hand_ins]
    extensions = [each for each in adjustments if each.kind == "extension"]
    usual, due = _due(state, student, extensions)
    delay_of = partial(_delay, state=state, usual=usual, due=due, extended=bool(extensions))
    delays = [_delay_between(each, _possible_times(each, state.hand_ins(student)), delay_of) for each in hand_ins]
    least, worst = max(delay.least for delay in delays), max(delays, key=lambda delay: delay.most)
    lost = _lost(state, student, earned, least)
    total, at_most = sum(lost.values()), sum(_lost(state, student, earned, worst.most).values())
    notices = list(_odd_times(hand_ins, state, usual))
    if least > state.policy.grace:
        late = f"late by {times.in_words(least)}" if least == worst.most else "late"
        kind = Kind.LATE_PENALTY if math.isclose(total, at_most) else Kind.LEAST_LATE_PENALTY
        notices.append(notice(kind if total else Kind.LATE, late=late, cost=round(total, 4)))
    if worst.doubt and not math.isclose(total, at_most):
        notices.append(worst.doubt)
    return Penalty(lost, notices)
