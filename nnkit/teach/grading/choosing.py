"""Which of a student's hand-ins count: for each worksheet, the latest that holds readable work on it."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo

from nnkit.teach.course.assignment import Assignment
from nnkit.teach.grading import submissions
from nnkit.teach.grading.submissions import Fault, Found, Submission
from nnkit.teach.records.handins import Choice, HandIn, HandIns, Notice, digest_of

MAY_HIDE_WORK = ("unreadable", "too-large", "ambiguous")  # the other problems are files that are plainly something else


@dataclass(frozen=True)
class Chosen:
    choice: Choice
    submissions: dict[str, Submission]  # by the worksheet's name


@dataclass(frozen=True)
class _Version:
    """A student's notebook for one worksheet, and the hand-in that it came in."""

    hand_in: HandIn
    submission: Submission

    @property
    def label(self) -> str:
        return f"{self.submission.path.name} in {self.hand_in.label}"


def time_of(hand_in: HandIn, zone: tzinfo | None) -> datetime | None:
    """When it was handed in. Without a time zone for the course, a local time is put in UTC to have it somewhere."""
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
    """The earliest first: by their times or the LMS's order where those tell, or else as they were taken in."""
    order: list[HandIn] = []
    for new in sorted(hand_ins, key=lambda hand_in: hand_in.taken):
        later = (i for i, old in enumerate(order) if _is_known_older(new, old, zone))
        order.insert(next(later, len(order)), new)
    return order


def _look_in(hand_in: HandIn, assignment: Assignment, store: HandIns) -> Found:
    if hand_in.problem:
        return Found(faults=[Fault(hand_in.problem, hand_in.note)])
    return submissions.find(store.folder(hand_in), assignment)


def _namesakes(order: list[HandIn]) -> list[HandIn]:
    """Hand-ins that came under one name, and may not be one person's."""
    numbers = {(hand_in.student, hand_in.lms, hand_in.participant) for hand_in in order if hand_in.participant}
    if len(numbers) > len({(student, lms) for student, lms, _ in numbers}):
        return [hand_in for hand_in in order if hand_in.participant]
    return [hand_in for hand_in in order if hand_in.doubt == "namesake"]


def _doubt_about_order(order: list[HandIn]) -> list[Notice]:
    """The last was put there for want of a time. Was that more than a convention?"""
    last = order[-1]
    rivals = [old for old in order[:-1] if old.content != last.content]
    if last.time or last.route != "download" or not rivals:
        return []
    rival = rivals[-1]
    if rival.student != last.student and not (rival.attempt and last.attempt):
        return [Notice(f"{rival.student} and {last.student} are a group, and handed in different work", holds=True)]
    if rival.route == "single" and rival.time and rival is order[-2]:
        return [Notice(f"{last.label} has no time, so it may be older than {rival.label}; it is graded", holds=True)]
    return []


def choose(hand_ins: list[HandIn], assignment: Assignment, store: HandIns, zone: tzinfo | None, basis: str) -> Chosen:
    """`basis` is recorded in the choice, and says what else it depends on."""
    among, order = digest_of(hand_ins), in_order(hand_ins, zone)
    if namesakes := _namesakes(order):
        folders = ", ".join(str(store.folder(each).relative_to(assignment.root)) for each in namesakes)
        advice = f"take each of {folders} in with --student ID"
        advice = f"{namesakes[-1].note}, or {advice}" if namesakes[-1].note else advice
        return Chosen(Choice(among, basis, {}, [Notice(f"several students have this name; {advice}")], "ambiguous"), {})
    looked = [(hand_in, _look_in(hand_in, assignment, store)) for hand_in in reversed(order)]
    versions: dict[str, list[_Version]] = {}  # of each worksheet, the latest first
    for hand_in, found in looked:
        for name, submission in found.submissions.items():
            versions.setdefault(name, []).append(_Version(hand_in, submission))
    best = {name: _best(each) for name, each in versions.items()}
    counted: dict[str, HandIn] = {}
    notices: list[Notice] = []
    faults: list[Fault] = []
    for hand_in, found in looked:
        faults += found.faults
        wanted = {name: each for name, each in found.submissions.items() if best[name].hand_in is hand_in}
        counted |= dict.fromkeys(wanted, hand_in)
        is_complete = len(counted) == len(assignment.worksheets)
        notices += _on_faults(hand_in, found, is_complete)
        if wanted:
            notices += [Notice(note) for each in wanted.values() for note in each.notes]
            notices += [Notice(hand_in.note)] if hand_in.note else []
        if is_complete:
            break
    if not counted:
        faults = faults or [Fault("missing", "nothing was handed in")]
        telling = next((fault for fault in faults if fault.problem != "missing"), faults[0])
        reasons = dict.fromkeys(fault.reason for fault in faults)
        return Chosen(Choice(among, basis, {}, [Notice(reason) for reason in reasons], telling.problem), {})
    if len(assignment.worksheets) == 1:
        notices += _doubt_about_order(order)
    passed_over: list[str] = []
    unordered: dict[str, dict[str, str]] = {}
    for name, version in best.items():
        place = versions[name].index(version)
        later, earlier = versions[name][:place], versions[name][place + 1 :]
        notices += [_on_later(version, each) for each in later if each.submission.cells != version.submission.cells]
        notices += _on_lost_answers(version, versions[name])
        in_use = {path for hand_in in counted.values() for path in hand_in.paths}
        passed_over += [path for each in later for path in each.hand_in.paths if path not in in_use]
        passed_over += _unused_paths(version)
        unordered[name] = {each.hand_in.digest: each.hand_in.label for each in _unordered(version, earlier, zone)}
    choice = Choice(among, basis, counted, notices, passed_over=passed_over, unordered=unordered)
    return Chosen(choice, {name: version.submission for name, version in best.items()})


def _is_picked(version: _Version, versions: list[_Version]) -> bool:
    """Did the instructor pick it out from the hand-ins that the course already had?"""
    hand_in = version.hand_in
    is_repeat = any(each is not version and each.hand_in.content == hand_in.content for each in versions)
    return hand_in.route == "single" and hand_in.chosen and is_repeat


def _best(versions: list[_Version]) -> _Version:
    """The latest of the highest rank, unless the instructor has picked one."""
    if len(versions) == 1 or _is_picked(versions[0], versions):
        return versions[0]
    return max(versions, key=lambda version: version.submission.rank)


def _on_later(version: _Version, later: _Version) -> Notice:
    """A later notebook that does not count is blank or a backup. A backup may be the student's last word."""
    is_blank = later.submission.is_blank
    what = "has nothing typed in it" if is_blank else "is named as a backup"
    text = f"the later {later.label} {what}, so {version.label} is graded"
    return Notice(text, holds=not is_blank, for_student=True)


def _on_lost_answers(version: _Version, versions: list[_Version]) -> list[Notice]:
    """Has a notebook that does not count got answers that the graded one lacks?"""
    notices = []
    for each in versions:
        for submission in (each.submission, *each.submission.others):
            if submission is version.submission:
                continue
            if lost := sorted(submission.answered - version.submission.answered):
                other = _Version(each.hand_in, submission)
                text = f"{version.label} is graded, but lacks the answers to {', '.join(lost)} that {other.label} has"
                is_settled = each is not version and _is_picked(version, versions)
                notices.append(Notice(text, holds=not is_settled))
    return notices


def _unused_paths(version: _Version) -> list[str]:
    """What the download called the other notebooks of the hand-in that counts. An LMS adds to a name's front."""
    graded = version.submission.path.name
    names = [graded, *(other.path.name for other in version.submission.others)]
    unused = []
    for path in version.hand_in.paths:
        if max(filter(path.endswith, names), key=len, default=graded) != graded:
            unused.append(path)
    return unused


def _unordered(version: _Version, earlier: list[_Version], zone: tzinfo | None) -> list[_Version]:
    """The different work that a download's has replaced for no better reason than that it was taken in later."""
    if version.hand_in.route != "download":
        return []
    rivals = [each for each in earlier if each.submission.digest != version.submission.digest]
    return [
        each
        for each in rivals
        if not each.submission.is_blank and not _is_known_before(each.hand_in, version.hand_in, zone)
    ]


def _is_known_before(first: HandIn, second: HandIn, zone: tzinfo | None) -> bool:
    return _is_known_older(replace(first, chosen=False), second, zone)


def _on_faults(hand_in: HandIn, found: Found, is_complete: bool) -> list[Notice]:
    """A file that cannot be read may be the student's best work, unless that work is in the same hand-in."""
    notices = []
    for fault in found.faults:
        holds = fault.problem in MAY_HIDE_WORK and not (is_complete and found.submissions)
        if found.submissions:
            notices.append(Notice(fault.reason, holds))
        elif holds:
            text = f"the later {hand_in.label} is {fault.problem}, so the earlier work is graded: {fault.reason}"
            notices.append(Notice(text, holds, for_student=True))
        else:
            notices.append(Notice(f"a later attempt does not hold this worksheet: {fault.reason}", for_student=True))
    return notices
