"""Every hand-in of an assignment, as the course keeps it.

`handed-in/CHAPTER/STUDENT/` has a numbered folder for each hand-in, and `record.json`, which says when and how each
came. A hand-in's files never change. The record is written last, so a hand-in is kept wholly or not at all.
"""

import hashlib
import json
import shutil
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from nnkit.runtime.notebooks.cells import Json
from nnkit.storage import atomic
from nnkit.teach import files

FOLDER, TIMESTAMP = "handed-in", "timestamp.txt"

Problem = Literal["missing", "unreadable", "wrong-notebook", "too-large", "ambiguous"]
Route = Literal["download", "single", "submitted"]  # in a class's download, on its own, or found in submitted/


@dataclass(frozen=True)
class HandIn:
    """One attempt. Times are in ISO form, and a `time` without a zone is in the course's."""

    route: Route
    origin: str  # the download, file or folder that it was taken from
    paths: list[str] = field(default_factory=list)  # its files' names there
    lms: str = ""
    time: str = ""  # when it was handed in, if that is known
    attempt: int = 0  # the LMS's own order, where it gives no time
    late: bool | None = None  # what the LMS says, if it says
    late_for: str = ""  # the class's due date when the LMS said that it was late
    cleared: bool = False  # the LMS has since taken that back
    participant: str = ""  # the LMS's number, which tells namesakes apart
    group: list[str] = field(default_factory=list)  # everybody whose work the LMS says it is
    doubt: Literal["", "namesake", "guessed"] = ""  # why it may be somebody else's
    chosen: bool = False  # the instructor put it in place of all that came before, whatever their times
    problem: Problem | None = None  # found while it was taken in
    note: str = ""  # what that problem is, or anything else that was odd
    # The rest is filled in when it is kept.
    student: str = ""
    number: int = 0
    taken: str = ""
    digest: str = ""  # of its files and their names
    content: str = ""  # the same, whatever the notebooks are called
    standing: Literal["kept", "withdrawn", "moved"] = "kept"

    @property
    def when(self) -> datetime | None:
        return datetime.fromisoformat(self.time) if self.time else None

    @property
    def label(self) -> str:
        """What the instructor knows it as."""
        return f"hand-in {self.number} (from {Path(self.origin).name})"


@dataclass(frozen=True)
class Notice:
    """Something that the instructor should know. One that `holds` keeps the student out of the upload."""

    text: str
    holds: bool = False
    for_student: bool = False  # is it in the feedback too?
    doubtful: bool = False  # may the mark be wrong, though it is not held back? The term's summary then says so.


@dataclass(frozen=True)
class Choice:
    """Which hand-ins count: one for each worksheet, by its name. If none does, `problem` says why."""

    among: str  # the `digest_of` the hand-ins that there were to choose from
    basis: str  # a digest of the source, and of nnkit, when the choice was made
    counted: dict[str, HandIn]
    notices: list[Notice]
    problem: Problem | None = None
    passed_over: list[str] = field(default_factory=list)  # files that lost to work which came no later than they did
    # For each worksheet, the hand-ins that may be later than the one that counts: their labels, by their digests.
    unordered: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass
class Record:
    """All that the course keeps about one student's work on an assignment, but for their marks."""

    hand_ins: list[HandIn] = field(default_factory=list)
    choice: Choice | None = None
    not_judged: str = ""  # the fault that kept the chosen work from being marked
    accepted: list[str] = field(default_factory=list)  # the warnings that the instructor has dealt with
    seen: list[str] = field(default_factory=list)  # digests of what submitted/ holds if nobody else has changed it
    placed: str = ""  # which hand-ins that is
    earlier_file: str = ""  # its name in the LMS's download, for work that was graded before hand-ins were kept

    @property
    def kept(self) -> list[HandIn]:
        return [hand_in for hand_in in self.hand_ins if hand_in.standing == "kept"]


@dataclass
class Ledger:
    """What is about the whole class: the time limit last given, the last export, and files that are nobody's."""

    timeout: float | None = None
    uploaded: str = ""  # a digest of the marks as they stood at the last export
    strays: dict[str, str] = field(default_factory=dict)  # the digest of each, by its name in the download
    settled: list[str] = field(default_factory=list)  # the digests of strays that the instructor has dealt with
    doubts: dict[str, list[str]] = field(default_factory=dict)  # about whose work it holds, by the download


def _record(fields: Json) -> Record:
    record = Record(**fields)
    record.hand_ins = [HandIn(**each) for each in fields["hand_ins"]]
    if choice := fields["choice"]:
        counted = {name: HandIn(**each) for name, each in choice["counted"].items()}
        notices = [Notice(**each) for each in choice["notices"]]
        record.choice = replace(Choice(**choice), counted=counted, notices=notices)
    return record


def digest_of(value: object) -> str:
    """A short digest of anything that JSON can hold, dataclasses included."""
    return hashlib.sha256(json.dumps(value, default=vars, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def _repeats(new: HandIn, kept: list[HandIn]) -> HandIn | None:
    """The kept hand-in that one from a download is, if it was taken in before."""
    same = (new.digest, new.time, new.attempt, new.participant)
    found = [old for old in kept if (old.digest, old.time, old.attempt, old.participant) == same]
    if not found:
        return None
    from_there = [old for old in kept if old.origin == new.origin]
    is_undated = not new.time and not new.attempt
    went_back = is_undated and found[-1] in from_there[:-1]  # the same place held other work in between
    return None if went_back else found[-1]


def _with_lateness(old: HandIn, new: HandIn) -> HandIn:
    """The LMS may say that work is no longer late, once its deadline has moved. An old download cannot undo that."""
    if new.late is None or old.cleared or new.late == old.late:
        return old
    return replace(old, late=new.late, late_for=new.late_for, cleared=bool(old.late))


def _is_claimed(old: HandIn, new: HandIn) -> bool:
    """Is an old hand-in, which may be somebody else's, the one that has now come under another id?"""
    if old.content != new.content:
        return False
    if old.doubt == "guessed":
        return new.origin == old.origin and not new.doubt
    is_same_participant = bool(new.participant) and (new.lms, new.participant) == (old.lms, old.participant)
    return is_same_participant or (old.doubt == "namesake" and new.route == "single")


class HandIns:
    """The kept hand-ins of one assignment. `records` has each student's, and changes last once they are saved."""

    def __init__(self, root: Path, chapter: str) -> None:
        self.top = root / FOLDER / chapter
        self.scratch = root / FOLDER / ".scratch"  # in the course, so that a killed run leaves no work elsewhere
        paths = sorted(self.top.glob("*/record.json"))
        self.records = {path.parent.name: _record(files.read_json(path)) for path in paths}
        self.ledger = Ledger(**(files.read_json(self.top / ".class.json") or {}))

    def record(self, student: str) -> Record:
        return self.records.setdefault(student, Record())

    def in_whole_course(self, student: str) -> list[HandIn]:
        """A student's hand-ins for every assignment."""
        paths = [folder / student / "record.json" for folder in self.top.parent.glob("*")]
        return [each for path in paths if path.is_file() for each in _record(files.read_json(path)).hand_ins]

    def save(self, student: str) -> None:
        atomic.write(self.top / student / "record.json", json.dumps(self.records[student], default=vars))

    def save_ledger(self) -> None:
        atomic.write(self.top / ".class.json", json.dumps(asdict(self.ledger), indent=1))

    def folder(self, hand_in: HandIn) -> Path:
        return self.top / hand_in.student / str(hand_in.number)

    def keep(self, student: str, new: HandIn, work: dict[str, Path]) -> HandIn | None:
        """Keep the files of `work`, under those names, as a student's hand-in. Returns it, unless it is not new."""
        digests = {name: file_digest(path) for name, path in work.items()}
        unnamed = sorted(("" if name.lower().endswith(".ipynb") else name, each) for name, each in digests.items())
        new = replace(new, digest=digest_of(digests), content=digest_of(unnamed))
        record = self.record(student)
        if new.doubt != "namesake":
            new = self._with_known_time(student, new)
            self._claim(student, new, set(digests.values()))
        if new.route == "single" and record.kept:
            last = record.kept[-1]
            if replace(new, student=student, number=last.number, taken=last.taken) == last:
                return None
        if new.doubt == "namesake" and _repeats(new, [old for old in record.hand_ins if old.standing == "moved"]):
            return None
        if new.route == "download" and (old := _repeats(new, record.kept)):
            news = replace(_with_lateness(old, new), group=new.group or old.group, doubt=new.doubt, note=new.note)
            if news != old:
                record.hand_ins[record.hand_ins.index(old)] = news
                self.save(student)
            return None
        return self._add(student, replace(new, taken=datetime.now(UTC).isoformat()), work)

    def _add(self, student: str, new: HandIn, work: dict[str, Path]) -> HandIn:
        record = self.record(student)
        new = replace(new, student=student, number=len(record.hand_ins) + 1)
        folder = self.folder(new)
        shutil.rmtree(folder, ignore_errors=True)  # an interrupted run may have begun it
        folder.mkdir(parents=True)
        for name, path in work.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
        record.hand_ins.append(new)
        self.save(student)
        return new

    def _with_known_time(self, student: str, new: HandIn) -> HandIn:
        """Work that the instructor picks out from what the course has already is as late as it was."""
        if new.route != "single" or new.time:
            return new
        unowned = [old for record in self.records.values() for old in record.hand_ins if old.doubt == "namesake"]
        for old in [*reversed(self.record(student).hand_ins), *unowned]:
            if old.content == new.content and (old.time or old.late is not None):
                return replace(new, time=old.time, late=old.late, late_for=old.late_for, lms=old.lms)
        return new

    def _claim(self, student: str, new: HandIn, file_digests: set[str]) -> None:
        """Work whose owner was unknown or in doubt has now been given one."""
        ledger = self.ledger
        if new.route == "single" and (found := file_digests & set(ledger.strays.values())):
            ledger.strays = {path: each for path, each in ledger.strays.items() if each not in found}
            ledger.settled += sorted(found)
            self.save_ledger()
        if new.route != "single" and not new.participant:
            return
        for other, record in self.records.items():
            for i, old in enumerate(record.hand_ins):
                if other != student and old.standing == "kept" and _is_claimed(old, new):
                    record.hand_ins[i] = replace(old, standing="moved")
                    self.save(other)

    def withdraw(self, student: str) -> None:
        """None of the student's hand-ins counts any more. Their files stay."""
        record = self.record(student)
        record.hand_ins = [replace(old, standing="withdrawn") if old in record.kept else old for old in record.hand_ins]
        self.save(student)

    def move(self, former: str, student: str) -> None:
        """Give a student the hand-ins that were kept under another of their ids."""
        record = self.record(student)
        for old in self.record(former).hand_ins:
            if not any(old.taken == mine.taken and old.digest == mine.digest for mine in record.hand_ins):
                self._add(student, old, self.files_of(old))
        record.earlier_file = record.earlier_file or self.records[former].earlier_file
        self.save(student)
        del self.records[former]
        (self.top / former / "record.json").unlink(missing_ok=True)
        shutil.rmtree(self.top / former, ignore_errors=True)

    def files_of(self, hand_in: HandIn) -> dict[str, Path]:
        folder = self.folder(hand_in)
        return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
