"""What the gradebook holds for one student, before any policy is applied."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from nnkit.runtime.notebooks.cells import Json
from nnkit.teach.grading.answers import HandMark, SetAside
from nnkit.teach.records.handins import Notice

NOT_HANDED_IN = "none"


@dataclass(frozen=True)
class Repointed:
    """A score by hand that was given when its question was worth `points`."""

    score: float
    points: float


@dataclass(frozen=True)
class Facts:
    """What nnkit adds to nbgrader's tables about a graded notebook. It is entered with the marks, or not at all."""

    work: str = ""  # the digest of the hand-in; empty if another grader, or an older nnkit, gave the marks
    source: str = ""  # the digest of what in the source decides automatic marks
    basis: str = ""  # the digest of everything that went into the run, nnkit itself included
    answers: dict[str, str] = field(default_factory=dict)  # the digest of what each mark by hand belongs to
    notices: list[Notice] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
    repointed: dict[str, Repointed] = field(default_factory=dict)
    shares: dict[str, dict[str, float]] = field(default_factory=dict)  # of each test's points, for every `work` so far


def facts_from(fields: Json) -> Facts:
    return replace(
        Facts(**fields),
        notices=[Notice(**each) for each in fields["notices"]],
        set_aside=[SetAside(each["cell"], each["answer"], HandMark(**each["mark"])) for each in fields["set_aside"]],
        repointed={cell: Repointed(**each) for cell, each in fields["repointed"].items()},
    )


@dataclass
class Paper:
    """One notebook's marks, by the cells' names. An automatic score is None for a cell that a person must mark."""

    id: str
    penalty: float | None = None  # as nbgrader's own tools see it
    auto: dict[str, float | None] = field(default_factory=dict)
    by_hand: dict[str, HandMark] = field(default_factory=dict)
    facts: Facts = field(default_factory=Facts)


@dataclass
class Standing:
    """`papers` are by the worksheet's name. The time and the extension are nbgrader's, and the time is in UTC."""

    id: str
    time: datetime | None
    extension: timedelta | None
    papers: dict[str, Paper] = field(default_factory=dict)

    @property
    def is_inherited(self) -> bool:
        """Were the marks given without a kept hand-in, by `nbgrader autograde` or by an older nnkit?"""
        return bool(self.papers) and not any(paper.facts.work for paper in self.papers.values())
