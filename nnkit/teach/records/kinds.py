"""The kinds of record. A record is a fact that cannot be worked out again, and all else in a course is derived.

These classes are the stored format. Add a field only with a default, and never rename one or change its meaning.
"""

from datetime import datetime
from pathlib import PureWindowsPath
from typing import Literal

import msgspec

from nnkit.teach.records.edits import Edit

FORMAT = 3

Problem = Literal["missing", "unreadable", "wrong-notebook", "too-large", "ambiguous"]
Route = Literal["download", "single", "submitted"]  # in a class's download, on its own, or found in submitted/
SettingName = Literal["seed", "timeout", "unconfined", "due", "extension", "markers", "overlap", "queue", "lms-file"]


class Record(msgspec.Struct, frozen=True, kw_only=True, tag=True, tag_field="kind"):
    """The store fills in `id`, a digest of all the rest, and `made`, an ISO time that one command's records share."""

    format: int = FORMAT
    id: str = ""
    made: str = ""
    student: str = ""  # whom it is about, by the id that they had at the time
    replaces: list[str] = []  # the ids of the records that it supersedes


class Identity(Record, frozen=True, kw_only=True):
    """Who somebody is. `people.Person` explains the fields."""

    name: str = ""
    other_ids: list[str] = []
    enrolled: bool = False
    listed: bool = False
    registered: bool = False


class Erasure(Record, frozen=True, kw_only=True):
    """All that is left of an erased person: salted digests of their ids, and the ids of records that named them."""

    salt: str
    digests: list[str]
    records: list[str] = []


class Setting(Record, frozen=True, kw_only=True):
    """One value, for the course, for an assignment, or for one student's work on it."""

    name: SettingName
    value: str | float | None


class HandIn(Record, frozen=True, kw_only=True):
    """One attempt. A correction of it is a new record with the same `key`, which replaces this one."""

    route: Route
    origin: str  # the download, file or folder that it was taken from
    paths: list[str] = []  # its files' names there
    lms: str = ""
    time: str = ""  # when it was handed in, if that is known; without a zone, it is in the course's
    attempt: int = 0  # the LMS's own order, where it gives no time
    late: bool | None = None  # what the LMS says, if it says
    late_for: str = ""  # the class's due date when the LMS said that it was late
    cleared: bool = False  # the LMS has since taken that back
    participant: str = ""  # the LMS's number, which tells namesakes apart
    group: str = ""  # a digest that the hand-ins of one group share
    doubt: Literal["", "namesake", "guessed"] = ""  # why it may be somebody else's
    chosen: bool = False  # the instructor put it in place of all that came before, whatever their times
    problem: Problem | None = None  # found while it was taken in
    note: str = ""  # what that problem is, or anything else that was odd
    status: Literal["kept", "withdrawn", "moved"] = "kept"  # "moved" if it turned out to be somebody else's
    # The rest is filled in when it is kept.
    key: str = ""  # equal in two copies of the course that take in the same work
    taken: str = ""
    after: list[str] = []  # the keys of the student's hand-ins that the course had by then
    files: dict[str, str] = {}  # each file's digest, by its name
    digest: str = ""  # of `files`
    content: str = ""  # the same, whatever the notebooks are called
    number: int = 0  # worked out on reading, since a merge can change it

    @property
    def when(self) -> datetime | None:
        return datetime.fromisoformat(self.time) if self.time else None

    @property
    def source_name(self) -> str:
        return PureWindowsPath(self.origin).name  # which knows both kinds of slash

    @property
    def label(self) -> str:
        """What the instructor knows it as."""
        return f"hand-in {self.number} (from {self.source_name})"


class Download(Record, frozen=True, kw_only=True):
    """What is still unclear about a download: the digests of the files that are nobody's, and other doubts."""

    origin: str
    unmatched_files: dict[str, str] = {}
    dismissed: list[str] = []  # the digests of such files that the instructor has dealt with
    doubts: list[str] = []


class ImportedMarks(Record, frozen=True, kw_only=True):
    """Automatic marks that another grader gave to work which the course does not have. All are by worksheet."""

    scores: dict[str, dict[str, float | None]]
    answers: dict[str, dict[str, str]]
    works: dict[str, str]
    time: str
    digest: str  # of the graded notebooks, which are kept as a hand-in's files are


class Withdrawal(Record, frozen=True, kw_only=True):
    """Takes the imported marks that it replaces out of the count."""


class AnswerRecord(Record, frozen=True, kw_only=True):
    """What is about one answer. It holds while that answer, or the work that had it, is the one that counts."""

    sheet: str
    cell: str
    answer: str  # a digest of the answer
    work: str  # a digest of the whole hand-in, since a new source may cut the same work into other answers


class Remark(msgspec.Struct, frozen=True):
    """One part of a comment. If it has `points`, it is a rubric item, which was earned or `missed`."""

    text: str
    points: float = 0
    missed: bool = False


class Score(AnswerRecord, frozen=True, kw_only=True):
    """The instructor's score. It is `final`, and no marker can change it, if it was given in sight of theirs."""

    value: float | None
    out_of: float
    final: bool = False
    remarks: list[Remark] = []  # those that go with it, since the markers' no longer count if it is final
    edit: Edit | None = None  # the decision on that page


class ExtraCredit(AnswerRecord, frozen=True, kw_only=True):
    value: float | None


class Comment(AnswerRecord, frozen=True, kw_only=True):
    """What the instructor typed in formgrader, and the texts of the markers' remarks that they deleted there."""

    value: str
    deleted: list[str] = []


class Deal(AnswerRecord, frozen=True, kw_only=True):
    """Puts an answer on a card, which is what markers see. Identical answers share one."""

    card: str


class Allocation(Record, frozen=True, kw_only=True):
    """Which markers have a card."""

    card: str
    markers: list[int]


class MarkerEdit(Record, frozen=True, kw_only=True):
    """A marker's verdict on a card, or a version of a rubric item."""

    edit: Edit


class Acceptance(Record, frozen=True, kw_only=True):
    """The instructor lets a mark go in spite of a notice, for as long as the student's work has these `contents`."""

    code: str
    facts: list[str | float]
    contents: list[str]


class Export(Record, frozen=True, kw_only=True):
    """A mark as it was written into an upload."""

    total: float


AnyRecord = (
    Identity | Erasure | Setting | HandIn | Download | ImportedMarks | Withdrawal
    | Score | ExtraCredit | Comment | Deal | Allocation | MarkerEdit | Acceptance | Export
)  # fmt: skip
