"""nbgrader's submitted/ folder: a view of the work that counts, into which `nbgrader collect` or anybody may put more.

What is new there becomes a hand-in. Deleting from it, or restoring an old copy of it, says nothing.
"""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from msgspec.structs import replace
from nbgrader.utils import parse_utc

from nnkit.runtime.notebooks.beside import TooManyFiles, visible_files
from nnkit.teach import files
from nnkit.teach.course.assignment import Assignment, folders
from nnkit.teach.course.policy import Policy
from nnkit.teach.grading.cache import Cache
from nnkit.teach.records.digests import digest_of, file_digests
from nnkit.teach.records.hand_ins import HandIns
from nnkit.teach.records.kinds import HandIn, Problem

TIMESTAMP = "timestamp.txt"


@dataclass(frozen=True)
class Contents:
    """What a student's folder holds, by name."""

    work: dict[str, Path] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)
    problem: Problem | None = None
    note: str = ""


def contents(folder: Path) -> Contents:
    try:
        paths = visible_files(folder) if folder.is_dir() and not folder.is_symlink() else []
        work = {path.relative_to(folder).as_posix(): path for path in paths}
        return Contents(work, file_digests(work))
    except TooManyFiles as error:
        return Contents({}, {"": "too-large"}, "too-large", str(error))
    except OSError as error:
        return Contents({}, {"": "unreadable"}, "unreadable", str(error))


def with_timestamp(hand_in: HandIn, stamp: Path) -> HandIn:
    """Give a hand-in the time in nbgrader's timestamp.txt. As in nbgrader, a time without a zone is in UTC."""
    try:
        with stamp.open(encoding="utf-8-sig") as file:
            time = parse_utc(file.read(100).strip())
    except (ValueError, OverflowError, OSError):
        return replace(hand_in, note=f"{TIMESTAMP} holds no date, so lateness is unknown")
    return replace(hand_in, time=time.replace(tzinfo=UTC).isoformat())


def timestamp(time: datetime) -> str:
    """Write a time as nbgrader's timestamp.txt holds it."""
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"


def _has_more(found: Contents, last_seen: dict[str, str]) -> bool:
    return not found.digests.items() <= last_seen.items()


def _is_known(found: Contents, hand_ins: list[HandIn], zone: tzinfo | None, *, by_time_too: bool) -> bool:
    """Has a folder only files that these hand-ins have? nbgrader's timestamp can tell the same work handed in anew."""
    digests = {digest for each in hand_ins for digest in each.files.values()}
    if any(digest not in digests for name, digest in found.digests.items() if name != TIMESTAMP):
        return False
    if not by_time_too or TIMESTAMP not in found.work:
        return True
    time = with_timestamp(HandIn(route="submitted", origin=""), found.work[TIMESTAMP]).when
    return any(each.when.replace(tzinfo=each.when.tzinfo or zone or UTC) == time for each in hand_ins if each.when)


def _keep(store: HandIns, student: str, folder: Path, found: Contents) -> None:
    work, kept = dict(found.work), store.kept(student)
    new = HandIn(student=student, route="submitted", origin=str(folder.parent), chosen=True)
    new = replace(new, problem=found.problem, note=found.note)
    if TIMESTAMP in work:
        new = with_timestamp(new, work.pop(TIMESTAMP))
    if kept:  # a notebook that the instructor mends in place is as late as it was
        mended = kept[-1]
        new = replace(new, late=mended.late, late_for=mended.late_for, group=mended.group, lms=mended.lms)
        if mended.when and not mended.when.tzinfo and new.when == mended.when.replace(tzinfo=UTC):
            new = replace(new, time=mended.time)  # a local time, which was written as UTC for want of a time zone
    store.keep(new, work)


def take_in(
    assignment: Assignment, store: HandIns, cache: Cache, policy: Policy, save: Callable[[], None]
) -> list[str]:
    """Keep whatever is new in the students' folders. Return whose folders somebody has filled with older work."""
    new, old, people = {}, [], store.people
    groups = [[person.id for person in map(people.find, group) if person] for group in policy.groups]
    mates = {member: group for group in groups for member in group}
    for name, folder in folders(assignment.course, "submitted", "*", assignment.name).items():
        found, last_seen = contents(folder), cache[name].submitted
        if people.is_erased(name) or (last_seen is not None and not _has_more(found, last_seen)):
            continue
        student = people.register(name).id
        own = [each for member in mates.get(student, [student]) for each in store.all_versions(member)]
        if not _is_known(found, own, policy.zone, by_time_too=last_seen is not None):
            _keep(store, student, folder, found)
            new[name] = found.digests
        elif last_seen is not None:
            old.append(name)
    if new:
        save()
    for name in [*new, *old]:
        cache[name].submitted, cache[name].submitted_from = new.get(name), ""
        cache.save(name)
    return old


def fill(folder: Path, student: str, work: dict[str, Path], time: datetime | None, cache: Cache, scratch: Path) -> None:
    """Make a student's folder hold just `work` and its time."""
    cached, source = cache[student], digest_of([{name: str(path) for name, path in work.items()}, str(time)])
    if cached.submitted_from == source and all((folder / name).exists() for name in cached.submitted or {}):
        return
    if cached.submitted is not None and _has_more(contents(folder), cached.submitted):
        return  # something has come during this run, and the next one takes it in
    new, old = scratch / "filling", scratch / "replaced"
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    new.mkdir(parents=True)
    for name, path in work.items():
        files.copy(path, new / name)
    if work and time:
        (new / TIMESTAMP).write_text(timestamp(time), encoding="utf-8")
    cached.submitted, cached.submitted_from = None, ""  # so that a run that is cut short here leaves nothing new
    cache.save(student)
    digests = contents(new).digests
    if folder.exists():
        files.move(folder, old)
    if work:
        folder.parent.mkdir(parents=True, exist_ok=True)
        files.move(new, folder)
    cached.submitted, cached.submitted_from = digests, source
    cache.save(student)
