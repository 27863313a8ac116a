"""Which of a student's hand-ins count: for each worksheet, the latest that holds readable work on it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from msgspec.structs import replace

from nnkit.teach.course.assignment import Assignment
from nnkit.teach.grading import find_worksheets
from nnkit.teach.grading.cache import Choice
from nnkit.teach.grading.find_worksheets import Fault, Found, Submission
from nnkit.teach.grading.notices import Kind, Notice, notice
from nnkit.teach.records.digests import digest_of
from nnkit.teach.records.hand_ins import HandIns
from nnkit.teach.records.kinds import HandIn

MAY_HIDE_WORK = ("unreadable", "too-large", "ambiguous")  # the other problems are files that are plainly something else


@dataclass(frozen=True)
class Version:
    """A student's notebook for one worksheet, and the hand-in that it came in."""

    hand_in: HandIn
    submission: Submission

    @property
    def label(self) -> str:
        return f"{self.submission.path.name} in {self.hand_in.label}"


@dataclass(frozen=True)
class Chosen:
    """By the worksheet's name, the `versions` that count, and their `rivals`, which perhaps should."""

    choice: Choice
    versions: dict[str, Version] = field(default_factory=dict)
    rivals: dict[str, list[Version]] = field(default_factory=dict)


def digest_among(hand_ins: list[HandIn], store: HandIns) -> str:
    """Digest all about some hand-ins that a choice among them depends on."""
    return digest_of([(each.id, each.student, each.number, store.is_disputed(each)) for each in hand_ins])


def time_of(hand_in: HandIn, zone: tzinfo | None) -> datetime | None:
    """Return when it was handed in. Without a time zone for the course, a local time is taken as UTC."""
    when = hand_in.when
    return when.replace(tzinfo=when.tzinfo or zone or UTC) if when else None


def _is_known_older(new: HandIn, old: HandIn, zone: tzinfo | None) -> bool:
    if new.chosen or (new.route == "single" and new.content == old.content):  # the second corrects the work's time
        return False
    new_time, old_time = time_of(new, zone), time_of(old, zone)
    if new_time and old_time:
        return new_time < old_time
    return new.lms == old.lms and 0 < new.attempt < old.attempt


def in_order(hand_ins: list[HandIn], zone: tzinfo | None) -> list[HandIn]:
    """Sort the earliest first: by their times or the LMS's order where those tell, or else as they were taken in."""
    order: list[HandIn] = []
    for new in sorted(hand_ins, key=lambda hand_in: hand_in.taken):
        later = (i for i, old in enumerate(order) if _is_known_older(new, old, zone))
        order.insert(next(later, len(order)), new)
    return order


def _look_in(hand_in: HandIn, assignment: Assignment, store: HandIns) -> Found:
    if hand_in.problem:
        return Found(faults=[Fault(hand_in.problem, hand_in.note)])
    return find_worksheets.find(store.folder(hand_in), assignment)


def _namesakes(order: list[HandIn]) -> list[HandIn]:
    """List the hand-ins that came under one name, and may not be one person's."""
    numbers = {(hand_in.student, hand_in.lms, hand_in.participant) for hand_in in order if hand_in.participant}
    if len(numbers) > len({(student, lms) for student, lms, _ in numbers}):
        return [hand_in for hand_in in order if hand_in.participant]
    return [hand_in for hand_in in order if hand_in.doubt == "namesake"]


def _doubt_about_order(order: list[HandIn]) -> list[Notice]:
    """Hold the student back if nothing but the order of taking in says that the last hand-in is the latest."""
    last = order[-1]
    rivals = [old for old in order[:-1] if old.content != last.content]
    if not rivals or (last.time and rivals[-1].time) or (last.attempt and rivals[-1].attempt):
        return []
    rival = rivals[-1]
    if rival.student == last.student and rival.key not in last.after and last.key not in rival.after:
        return [notice(Kind.COPIES_TOOK_DIFFERENT_WORK, graded=last.label, other=rival.label)]
    if last.time or last.route != "download":
        return []
    if rival.student != last.student:
        return [notice(Kind.GROUP_DIFFERS, one=rival.student, other=last.student)]
    if rival.route == "single" and rival.time and rival is order[-2]:
        return [notice(Kind.UNDATED_AFTER_DATED, graded=last.label, other=rival.label)]
    return []


def _notices(looked: list[tuple[HandIn, Found]], best: dict[str, Version], wanted: int) -> list[Notice]:
    """Say what is odd in the hand-ins, from the latest back to where all `wanted` worksheets are found."""
    notices, count = [], 0
    for hand_in, found in looked:
        counted = [each for name, each in found.submissions.items() if best[name].hand_in is hand_in]
        count += len(counted)
        notices += _on_faults(hand_in, found, is_complete=count == wanted)
        reasons = [*(note for each in counted for note in each.notes), hand_in.note] if counted else []
        notices += [notice(Kind.ABOUT_FILES, reason=reason) for reason in reasons if reason]
        if count == wanted:
            break
    return notices


def _without_work(among: str, faults: list[Fault]) -> Chosen:
    if not faults:
        return Chosen(Choice(among, {}, [notice(Kind.NOTHING_HANDED_IN)], "missing"))
    telling = next((fault for fault in faults if fault.problem != "missing"), faults[0])
    notices = [notice(Kind.ABOUT_FILES, reason=reason) for reason in dict.fromkeys(fault.reason for fault in faults)]
    return Chosen(Choice(among, {}, notices, telling.problem))


def _files(best: dict[str, Version], store: HandIns) -> dict[str, str]:
    """Name the files that count as nbgrader expects them in submitted/."""
    found: dict[str, Path] = {}
    for submission in (version.submission for version in best.values()):
        found |= submission.beside | {submission.sheet.path.name: submission.path}
    return {name: path.relative_to(store.records.path).as_posix() for name, path in found.items()}


def choose(hand_ins: list[HandIn], assignment: Assignment, store: HandIns, zone: tzinfo | None) -> Chosen:
    among, order = digest_among(hand_ins, store), in_order(hand_ins, zone)
    if namesakes := _namesakes(order):
        folders = ", ".join(f"handed-in/{assignment.name}/{each.student}/{each.number}" for each in namesakes)
        hint = f"{namesakes[-1].note}, or " if namesakes[-1].note else ""
        return Chosen(Choice(among, {}, [notice(Kind.NAMESAKES, folders=folders, hint=hint)], "ambiguous"))
    looked = [(hand_in, _look_in(hand_in, assignment, store)) for hand_in in reversed(order)]
    versions: dict[str, list[Version]] = {}  # of each worksheet, the latest first
    for hand_in, found in looked:
        for name, submission in found.submissions.items():
            versions.setdefault(name, []).append(Version(hand_in, submission))
    if not versions:
        return _without_work(among, [fault for _, found in looked for fault in found.faults])
    best = {name: _best(each) for name, each in versions.items()}
    notices = _notices(looked, best, len(assignment.worksheets))
    notices += [notice(Kind.COPIES_CORRECTED_HAND_IN, graded=each.label) for each in order if store.is_disputed(each)]
    in_use = {path for version in best.values() for path in version.hand_in.paths}
    passed_over, rivals, group_mates = [], {}, dict[str, str]()
    for name, version in best.items():
        place = versions[name].index(version)
        later, earlier = versions[name][:place], versions[name][place + 1 :]
        notices += _doubt_about_order([each.hand_in for each in reversed(versions[name][place:])])
        notices += [_on_later(version, each) for each in later if each.submission.cells != version.submission.cells]
        notices += _on_lost_answers(version, versions[name])
        passed_over += [path for each in later for path in each.hand_in.paths if path not in in_use]
        passed_over += _unused_paths(version)
        rivals[name] = _unordered(version, earlier, zone)
        of_mates = [each for each in _of_group_mates(version, versions[name]) if each not in rivals[name]]
        rivals[name] += of_mates
        group_mates |= {each.hand_in.digest: each.hand_in.student for each in of_mates}
    counted = {name: (version.hand_in.student, version.hand_in.key) for name, version in best.items()}
    unordered = {
        name: {each.hand_in.digest: _rivals_label(each, best[name]) for each in found} for name, found in rivals.items()
    }
    return Chosen(
        Choice(among, counted, notices, None, _files(best, store), passed_over, unordered, group_mates), best, rivals
    )


def _is_picked(version: Version, versions: list[Version]) -> bool:
    """Did the instructor pick it out from the hand-ins that the course already had?"""
    hand_in = version.hand_in
    is_repeat = any(each is not version and each.hand_in.content == hand_in.content for each in versions)
    return hand_in.route == "single" and hand_in.chosen and is_repeat


def _best(versions: list[Version]) -> Version:
    """Return the latest of the highest rank, unless the instructor has picked one."""
    if len(versions) == 1 or _is_picked(versions[0], versions):
        return versions[0]
    return max(versions, key=lambda version: version.submission.rank)


def _on_later(version: Version, later: Version) -> Notice:
    """Say why a later notebook does not count. A backup may be the student's last word."""
    kind = Kind.LATER_BLANK if later.submission.is_blank else Kind.LATER_BACKUP
    return notice(kind, graded=version.label, other=later.label)


def _on_lost_answers(version: Version, versions: list[Version]) -> list[Notice]:
    """Has a notebook that does not count got answers that the graded one lacks?"""
    notices = []
    for each in versions:
        for submission in (each.submission, *each.submission.others):
            if submission is version.submission:
                continue
            if lost := sorted(submission.answered - version.submission.answered):
                is_settled = each is not version and _is_picked(version, versions)
                kind = Kind.PICKED_LACKS_ANSWERS if is_settled else Kind.LACKS_ANSWERS
                other = Version(each.hand_in, submission).label
                notices.append(notice(kind, graded=version.label, cells=", ".join(lost), other=other))
    return notices


def _unused_paths(version: Version) -> list[str]:
    """List what the download called the other notebooks of the hand-in that counts. An LMS adds to a name's front."""
    graded = version.submission.path.name
    names = [graded, *(other.path.name for other in version.submission.others)]
    unused = []
    for path in version.hand_in.paths:
        if max(filter(path.endswith, names), key=len, default=graded) != graded:
            unused.append(path)
    return unused


def _unordered(version: Version, earlier: list[Version], zone: tzinfo | None) -> list[Version]:
    """List the different work that a download's has replaced only because it was taken in later."""
    if version.hand_in.route != "download":
        return []
    rivals = [each for each in earlier if each.submission.digest != version.submission.digest]
    return [
        each
        for each in rivals
        if not each.submission.is_blank and not _is_known_before(each.hand_in, version.hand_in, zone)
    ]


def _rivals_label(rival: Version, version: Version) -> str:
    student = rival.hand_in.student
    return rival.hand_in.label if student == version.hand_in.student else f"{student}'s {rival.hand_in.label}"


def _of_group_mates(version: Version, versions: list[Version]) -> list[Version]:
    """List each other member's latest work, where it differs from what counts and the instructor has not chosen."""
    latest = {each.hand_in.student: each for each in reversed(versions) if not each.submission.is_blank}
    others = [each for student, each in latest.items() if student != version.hand_in.student]
    is_picked = _is_picked(version, versions)
    return [each for each in others if each.submission.digest != version.submission.digest and not is_picked]


def _is_known_before(first: HandIn, second: HandIn, zone: tzinfo | None) -> bool:
    return _is_known_older(replace(first, chosen=False), second, zone)


def _on_faults(hand_in: HandIn, found: Found, is_complete: bool) -> list[Notice]:
    """Report the files that cannot be read. One may be the student's best work, unless that is in the same hand-in."""
    notices = []
    for fault in found.faults:
        holds = fault.problem in MAY_HIDE_WORK and not (is_complete and found.submissions)
        if found.submissions:
            kind = Kind.UNREADABLE_FILE if holds else Kind.ABOUT_FILES
        else:
            kind = Kind.LATER_UNREADABLE if holds else Kind.LATER_WITHOUT_WORK
        notices.append(notice(kind, other=hand_in.label, problem=fault.problem, reason=fault.reason))
    return notices
