"""Every notice about a student's mark: its code, its effect and its wording.

Logic looks only at a notice's kind and details, so its words can be changed here and nowhere else.
"""

from dataclasses import dataclass
from enum import Enum

import msgspec


@dataclass(frozen=True, eq=False)
class Wording:
    text: str
    advice: str = ""  # for the instructor, until they accept the mark
    holds: bool = False  # does it keep the student out of the upload?
    for_student: bool = False  # is it in the feedback too?
    doubtful: bool = False  # may the mark be wrong, though it is not held back? The term's summary then says so.
    facts: tuple[str, ...] = ()  # the details that an acceptance is for. If one changes, the student is held again.


CHOOSE = "choose one with `nnkit grade {assignment} handed-in/{assignment}/ID/NUMBER --student ID`"
SETTLE = "settle it in formgrader, or on grades/{assignment}-settle.html, which `nnkit mark {assignment}` writes"


class Kind(Enum):
    """A member's name is its code. Acceptances store it, so never rename one."""

    # No mark
    NOTHING_HANDED_IN = Wording("nothing was handed in")
    WITHDRAWN = Wording("their work was withdrawn", "handed-in/{assignment}/{student} still has it")
    NAMESAKES = Wording("several students have this name", "{hint}take each of {folders} in with --student ID")
    NEW_WORK = Wording("there is work that has not been graded yet", "run `nnkit grade {assignment}`", holds=True)
    OUT_OF_DATE = Wording(
        "the work or the worksheet has changed since it was graded", "run `nnkit grade {assignment}`", holds=True
    )
    NOT_JUDGED = Wording("not judged, through no fault of theirs: {reason}", "grade again to retry", holds=True)
    SOLUTIONS_FAIL = Wording(
        "{cell} is not judged, since your own solutions fail it here: {reason}",
        "put that right and grade again, or score it in formgrader",
        holds=True,
    )

    # Which hand-in counts
    ABOUT_FILES = Wording("{reason}")
    UNREADABLE_FILE = Wording("{reason}", holds=True)
    LATER_UNREADABLE = Wording(
        "the later {other} is {problem}, so the earlier work is graded: {reason}", holds=True, for_student=True
    )
    LATER_WITHOUT_WORK = Wording("a later attempt does not hold this worksheet: {reason}", for_student=True)
    LATER_BLANK = Wording("the later {other} has nothing typed in it, so {graded} is graded", for_student=True)
    LATER_BACKUP = Wording(
        "the later {other} is named as a backup, so {graded} is graded", holds=True, for_student=True
    )
    LACKS_ANSWERS = Wording("{graded} is graded, but lacks the answers to {cells} that {other} has", holds=True)
    PICKED_LACKS_ANSWERS = Wording(LACKS_ANSWERS.text)
    GROUP_DIFFERS = Wording("{one} and {other} are a group, and handed in different work", holds=True)
    GROUP_MATE_HAS_OTHER_WORK = Wording("the group's latest work is {one}'s, so {other}'s is not graded")
    GROUP_MATE_EARNS_MORE = Wording(GROUP_MATE_HAS_OTHER_WORK.text + ", though it earns more", CHOOSE, holds=True)
    MAY_BE_OLDER = Wording("{graded} is graded since it was taken in last, but may be older than {other}")
    MAY_BE_OLDER_AND_WORSE = Wording(MAY_BE_OLDER.text + ", whose automatic mark was higher", CHOOSE, holds=True)
    UNDATED_AFTER_DATED = Wording("{graded} has no time, so it may be older than {other}", "it is graded", holds=True)
    COPIES_TOOK_DIFFERENT_WORK = Wording(
        "{graded} is graded, but another copy of the course took in {other} meanwhile", CHOOSE, holds=True
    )
    COPIES_CORRECTED_HAND_IN = Wording(
        "two copies of the course disagree on the time of {graded}, or on whether it is withdrawn",
        "give its time with --student ID --at TIME, or withdraw it",
        holds=True,
    )

    # The work
    ACCIDENT = Wording("{reason}", for_student=True)
    STOPPED = Wording("{where}: {reason}", for_student=True)
    NOTEBOOK_NOT_HANDED_IN = Wording("{file} was not handed in, and counts as 0", for_student=True)
    CELLS_ABSENT = Wording(
        "the notebook has no cell for {cells}, so it may be an older version of the worksheet",
        holds=True,
        for_student=True,
        facts=("cells",),
    )
    CARRIES_SOLUTIONS = Wording("{reason}")
    IMPORTED_FOR_OLD_SOURCE = Wording(
        "the worksheet has changed since this was graded, and the work was not kept",
        "grade its download again",
        holds=True,
    )
    IMPORTED_TWICE = Wording("they were also graded as {other}", "take in the work that should count", holds=True)

    # Marks by hand
    ANSWER_CHANGED = Wording("the answer for {cell} has changed since it was given {score:g} by hand", "mark it again")
    POINTS_CHANGED = Wording(
        "{cell} was given {score:g} by hand out of {out_of:g}, and is now worth {points:g}",
        "mark it again",
        holds=True,
        facts=("cell", "score", "points"),
    )
    ABOVE_POINTS = Wording(
        "{cell} has {score:g} by hand, but is now worth {points:g}",
        "mark it again",
        holds=True,
        facts=("cell", "score", "points"),
    )
    MARKS_DISAGREE = Wording("the marks for {cell} disagree: {given}", SETTLE, holds=True, facts=("cell", "scores"))
    MARKER_ASKS = Wording("{marker} asks you to look at {cell}", SETTLE, holds=True, facts=("cell", "scores"))
    RUBRIC_DISAGREES = Wording(
        "the markers disagree on the points of a rubric item that {cell} was given",
        SETTLE,
        holds=True,
        facts=("cell", "scores"),
    )
    GROUP_MARKS_DIFFER = Wording(
        "others in the group have different marks for {cell}", "mark it here too", holds=True, facts=("cell",)
    )
    EXTRA_CREDIT_DIFFERS = Wording(
        "{cell} was given different amounts of extra credit, {given}, and has none for now",
        "give the right one in formgrader",
        holds=True,
        facts=("cell", "given"),
    )

    # Lateness
    LATE = Wording("{late}", for_student=True)
    LATE_PENALTY = Wording("{late}, which costs {cost:g}", for_student=True)
    LEAST_LATE_PENALTY = Wording("{late}, which costs at least {cost:g}", for_student=True)
    UNDATED = Wording(
        "the late penalty is not known, since {source} gives no time",
        "grade it again with --at TIME, or accept the work as on time",
        holds=True,
    )
    LATE_BY_HOW_MUCH = Wording(
        "the late penalty is not known, since {lms} says that it is late, but not by how much",
        "give its time with --student ID --at TIME",
        holds=True,
    )
    TIME_FROM_ANOTHER_ROSTER = Wording(
        "the late penalty is not known, since {source} was graded with a roster that was downloaded at another time",
        "grade it with its own roster, or give the time with --student ID --at TIME",
        holds=True,
    )
    NO_TIME_ZONE = Wording(
        "the late penalty is not known, since its time is local, and course.toml gives no timezone", holds=True
    )
    LATE_BUT_IN_TIME = Wording("{lms} says that it is late, but its time, {time}, is not")
    VERY_EARLY = Wording("its time, {time}, is {days} days before the due date")
    EARLIER_ON_TIME = Wording("the earlier {other} was on time")

    # The course's policy
    BONUS = Wording("row {row} of {file} makes the mark {total:g} out of {points:g}", doubtful=True)
    BONUS_TOO_HIGH = Wording(
        BONUS.text, "its value is in points, not in percent", holds=True, facts=("total", "points")
    )
    NOT_ON_ROSTER = Wording("not on the roster")


class Notice(msgspec.Struct, frozen=True):
    code: str
    details: dict[str, str | int | float]
    accepted: bool = False  # by the instructor, with --accept
    overridden: bool = False  # by a `total` row, which leaves no doubt about the mark

    @property
    def kind(self) -> Kind:
        return Kind[self.code]

    @property
    def holds(self) -> bool:
        return self.kind.value.holds and not (self.accepted or self.overridden)

    @property
    def facts(self) -> list[str | float]:
        return [self.details[name] for name in self.kind.value.facts]

    def worded(self, assignment: str, student: str) -> str:
        """Word it for the instructor."""
        wording = self.kind.value
        if self.accepted:
            return f"accepted as it stands: {self}"
        advice = wording.advice.format(assignment=assignment, student=student, **self.details)
        return f"{self}; {advice}" if advice and not self.overridden else str(self)

    def __str__(self) -> str:
        return self.kind.value.text.format(**self.details)


def notice(kind: Kind, **details: str | float) -> Notice:
    return Notice(kind.name, details)
