"""nbgrader's submitted/ folder, which holds each student's current hand-in.

nnkit puts hand-ins there, and so may the instructor or `nbgrader collect`. Whatever is found there that nnkit did not
put there is a new hand-in.
"""

import shutil
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.utils import parse_utc

from nnkit.runtime.notebooks.beside import TooManyFiles, visible_files
from nnkit.teach import files
from nnkit.teach.records.handins import TIMESTAMP, HandIn, HandIns, Problem, digest_of, file_digest

EMPTY = ""  # the digest of a folder that holds nothing, or is not there


@dataclass(frozen=True)
class Contents:
    """What a student's folder holds, by name."""

    digest: str = EMPTY
    work: dict[str, Path] = field(default_factory=dict)
    problem: Problem | None = None
    note: str = ""


def contents(folder: Path) -> Contents:
    try:
        paths = visible_files(folder) if folder.is_dir() and not folder.is_symlink() else []
        work = {path.relative_to(folder).as_posix(): path for path in paths}
        digests = {name: file_digest(path) for name, path in work.items()}
    except TooManyFiles as error:
        return Contents("too-large", problem="too-large", note=str(error))
    except OSError as error:
        return Contents("unreadable", problem="unreadable", note=str(error))
    return Contents(digest_of(digests), work) if work else Contents()


def with_timestamp(hand_in: HandIn, stamp: Path) -> HandIn:
    """The hand-in, at the time in nbgrader's timestamp.txt. As in nbgrader, a time without a zone is in UTC."""
    try:
        with stamp.open(encoding="utf-8-sig") as file:
            time = parse_utc(file.read(100).strip())
    except (ValueError, OverflowError, OSError):
        return replace(hand_in, note=f"{TIMESTAMP} holds no date, so lateness is unknown")
    return replace(hand_in, time=time.replace(tzinfo=UTC).isoformat())


def timestamp(time: datetime) -> str:
    """What nbgrader's timestamp.txt holds."""
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"


def label(hand_ins: list[HandIn], time: datetime | None) -> str:
    """Says what a student's folder was filled from."""
    return digest_of([sorted({(each.student, each.number) for each in hand_ins}), time and timestamp(time)])


def has_changed(store: HandIns, student: str, found: Contents) -> bool:
    """Has anybody else changed the student's folder?"""
    record = store.records.get(student)
    return found.digest not in (record.seen if record and record.seen else [EMPTY])


def take_in(store: HandIns, student: str, folder: Path) -> None:
    """Keep what somebody has put in a student's folder. If they have emptied it, the student's work is withdrawn."""
    found = contents(folder)
    if not has_changed(store, student, found):
        return
    record, work = store.record(student), dict(found.work)
    if found.digest == EMPTY:
        record.seen, record.placed = [EMPTY], ""
        store.withdraw(student)
        return
    new = HandIn("submitted", str(folder.parent), chosen=True, problem=found.problem, note=found.note)
    mended = record.kept[-1] if record.kept else None
    if mended:  # a notebook that the instructor mends in place is as late as it was
        new = replace(new, late=mended.late, group=mended.group, lms=mended.lms)
    if TIMESTAMP in work:
        new = with_timestamp(new, work.pop(TIMESTAMP))
    if mended and mended.when and new.when == mended.when.replace(tzinfo=UTC) and not mended.when.tzinfo:
        new = replace(new, time=mended.time)  # a local time, which was written as UTC for want of a time zone
    kept = store.keep(student, new, work)
    assert kept
    record.seen, record.placed = [found.digest], label([kept], kept.when)
    store.save(student)


def place(store: HandIns, student: str, folder: Path, work: dict[str, Path], time: datetime | None, what: str) -> None:
    """Make the folder hold just `work`, whose `label` is `what`."""
    record, new, old = store.record(student), store.scratch / "placing", store.scratch / "replaced"
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    for name, path in work.items():
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, new / name)
    if work and time:
        (new / TIMESTAMP).write_text(timestamp(time), encoding="utf-8")
    digest = contents(new).digest
    # Wherever this is cut short, the next run must not take what it finds for somebody else's change.
    record.seen, record.placed = [*record.seen, EMPTY, digest], ""
    store.save(student)
    if folder.exists():
        store.scratch.mkdir(parents=True, exist_ok=True)
        files.move(folder, old)
    if work:
        folder.parent.mkdir(parents=True, exist_ok=True)
        files.move(new, folder)
    elif folder.parent.name == student and folder.parent.is_dir() and not any(folder.parent.iterdir()):
        folder.parent.rmdir()
    record.seen, record.placed = [digest], what
    store.save(student)
