"""Take a download, or one student's file, into the course's kept hand-ins. Nothing is graded here."""

import re
import shutil
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from msgspec import structs

from nnkit.runtime.notebooks.beside import MOST_FILES
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.files import short_path
from nnkit.teach.grading import choosing, enrolment, submitted_folder
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.submitted_folder import TIMESTAMP
from nnkit.teach.grading.views import HANDED_IN
from nnkit.teach.lms import archives, plain, systems
from nnkit.teach.lms.interface import File, Lms, Owner, first_few
from nnkit.teach.lms.roster import Roster
from nnkit.teach.records.digests import digest_of, file_digest
from nnkit.teach.records.kinds import Download, HandIn
from nnkit.teach.records.people import Person


def _keep(state: AssignmentState, hand_in: HandIn, sources: list[tuple[str, Path]], default_time: str = "") -> bool:
    """Keep some files, each under the name given, with the student's zips opened. Returns whether they are new."""
    work: dict[str, Path] = {}
    unzipped = state.course.scratch / "unzipped"
    shutil.rmtree(unzipped, ignore_errors=True)
    for i, (name, path) in enumerate(sources):
        name = short_path(name)
        if any(name == taken or taken.startswith(f"{name}/") or name.startswith(f"{taken}/") for taken in work):
            name = f"{i}-{name}"
        if not name.lower().endswith(".zip"):
            work[name] = path
            continue
        try:
            inside = archives.students_files(path, unzipped / str(i))
        except UserError as error:
            work[name] = path
            hand_in = structs.replace(hand_in, problem="unreadable", note=str(error))
        else:
            work |= {f"{name[:-4]}-unzipped/{inner}": file for inner, file in inside.items()}
    stamp = work.pop(TIMESTAMP, None)
    if stamp and hand_in.lms == plain.LMS.name and not hand_in.time:  # in an LMS's download, the student wrote it
        hand_in = submitted_folder.with_timestamp(hand_in, stamp)
    return state.store.keep(hand_in, work, default_time)


def _attempts(files: list[File]) -> list[list[File]]:
    """Group a student's files by attempt, the earliest first. A file that is of no one attempt goes with each."""
    by_attempt: dict[tuple[str, int, str], list[File]] = defaultdict(list)
    shared = []
    for file in files:
        if file.time or plain.is_work(file.own):
            by_attempt[file.time.isoformat() if file.time else "", file.attempt, file.owners[0].number].append(file)
        else:
            shared.append(file)
    attempts = []
    for (_, _, number), own in sorted(by_attempt.items(), key=lambda each: each[0]):
        attempts.append(own + [file for file in shared if file.owners[0].number == number])
    return attempts or [shared]


def _hand_in(lms: Lms, files: list[File], origin: Path) -> HandIn:
    """Describe one attempt as the download does."""
    first, is_late = files[0], any(file.late for file in files)
    return HandIn(
        route="download",
        origin=str(origin.resolve()),
        paths=sorted({file.path for file in files}),
        lms=lms.name,
        time=first.time.isoformat() if first.time else "",
        attempt=first.attempt,
        late=is_late if is_late or lms.tells_lateness else None,
        participant=first.owners[0].number,
    )


def _group(students: set[str]) -> str:
    return digest_of(sorted(students)) if len(students) > 1 else ""


def _not_erased(state: AssignmentState, owners: tuple[Owner, ...]) -> tuple[Owner, ...]:
    return tuple(owner for owner in owners if not state.people.is_erased(owner.id, *owner.other_ids))


def _record_doubts(state: AssignmentState, new: Download, owned: set[str]) -> None:
    """Record what is unclear about a download, in place of what was unclear about the last from the same place."""
    earlier = state.records.current(Download)
    for old in earlier:
        claimed = {digest for path, digest in old.unmatched_files.items() if path in owned}
        state.store.dismiss(old, claimed, [] if old.origin == new.origin and old.doubts != new.doubts else old.doubts)
    known = {digest for old in earlier for digest in (*old.dismissed, *old.unmatched_files.values())}
    unmatched = {path: digest for path, digest in new.unmatched_files.items() if digest not in known}
    if unmatched or (new.doubts and all(old.doubts != new.doubts for old in earlier)):
        state.records.add(structs.replace(new, unmatched_files=unmatched))


def _take_files(
    state: AssignmentState,
    lms: Lms,
    files: list[File],
    folder: Path,
    origin: Path,
    roster: Roster | None,
    at: datetime | None,
) -> tuple[int, int]:
    """Take in a download's files. Return how many students they are from, and how many have something new."""
    people = state.people
    files = [replace(file, owners=_not_erased(state, file.owners)) for file in files]
    owners = list(dict.fromkeys(owner for file in files for owner in file.owners))
    met = {owner: enrolment.person_for(owner, people, roster).id for owner in owners}
    if roster:
        enrolment.enrol(people, roster, newcomers=True)
    state.course.index_hand_ins()
    students = {owner: people.known(student).id for owner, student in met.items()}  # some may have become one since
    theirs, groups = defaultdict(list), {}
    for file in files:
        groups[file.path] = _group({students[owner] for owner in file.owners})
        for owner in file.owners:
            theirs[students[owner]].append(replace(file, owners=(owner,)))
    with_news = set()
    for student, own in theirs.items():
        numbers = {file.owners[0].number for file in own} - {""}
        is_shared = len(numbers) > 1 or enrolment.is_shared(own[0].owners[0], people, roster)
        for attempt in _attempts(own):
            hand_in, group = _hand_in(lms, attempt, origin), groups[attempt[0].path]
            if hand_in.late and (due := state.due):
                hand_in = structs.replace(hand_in, late_for=due.isoformat())
            if group:
                hand_in = structs.replace(hand_in, group=group, participant="")
            if is_shared and not group:
                hand_in = structs.replace(hand_in, doubt="namesake", note=lms.namesakes_advice)
            sources = [(file.own, folder / file.path) for file in attempt]
            if _keep(state, structs.replace(hand_in, student=student), sources, at.isoformat() if at else ""):
                with_news.add(student)
    return len(theirs), len(with_news)


def take_download(state: AssignmentState, download: Path, roster: Roster | None, at: datetime | None) -> str:
    """Take in a download, and return a line for the summary. `at` is the time of the work that has none of its own."""
    folder, paths = archives.unpacked(download, state.course.scratch / "download")
    lms, files = systems.recognise(folder, paths, state.name)
    if not files:
        raise UserError(f"{download} holds no notebooks, and is no download that nnkit knows.")
    if lms is plain.LMS and all(_is_nameless(file.label, state) for file in files):  # it is one student's own
        return take_single(state, download, [], roster, at)
    if roster:
        files = [lms.identify(file, roster) for file in files]
    students, with_news = _take_files(state, lms, files, folder, download, roster, at)
    owned = {file.path for file in files}
    unmatched = {path: file_digest(folder / path) for path in sorted(set(paths) - owned)}
    doubts = systems.doubts(lms, [file for file in files if _not_erased(state, file.owners)], [], roster)
    _record_doubts(state, Download(origin=str(download.resolve()), unmatched_files=unmatched, doubts=doubts), owned)
    line = f"A {lms.name} download, with {len(paths)} files from {students} students."
    if with_news < students:
        line += f" The work of {students - with_news} had been taken in before."
    if erased := sum(not _not_erased(state, file.owners) for file in files):
        line += f" Passed over, as from somebody who has been erased: {erased}."
    if others := [path for path in unmatched if not plain.is_work(path)]:
        line += f" Passed over, as neither a notebook nor a zip: {first_few(others)}."
    return line


def _sources(path: Path) -> list[tuple[str, Path]]:
    """List the files that an instructor gives as one student's."""
    if path.is_file():
        return [(path.name, path)]
    found = submitted_folder.contents(path)
    if found.problem or not found.work:
        raise UserError(f"{path} cannot be one student's work, which is from 1 to {MOST_FILES:,} readable files.")
    return list(found.work.items())


def _is_nameless(name: str, state: AssignmentState) -> bool:
    """Is it called what any student's notebook might be?"""
    stem = re.sub(r"[-_ ]*(\(\d+\)|copy\d*|\d)?$", "", name.lower())
    usual = {"untitled", state.name, *(sheet.name for sheet in state.assignment.worksheets)}
    return bool({stem, name.lower()} & {each.lower() for each in usual}) and not state.people.find(name)


def _named(state: AssignmentState, students: list[str], roster: Roster | None) -> list[Person]:
    found = []
    for student in students:
        if not student.strip() or enrolment.is_shared(Owner(student), state.people, roster):
            raise UserError(f"{student!r} is no one student's id. Give --student an id that is theirs alone.")
        if state.people.is_erased(student):
            raise UserError(
                f"{student} has been erased from this course. To let them in again, give --new-student too."
            )
        found.append(enrolment.person_for(Owner(student), state.people, roster))
    return found


def take_single(
    state: AssignmentState, path: Path, students: list[str], roster: Roster | None, at: datetime | None
) -> str:
    """Take in one piece of work as that of these students or, if none is given, of whom its name says."""
    lms, files = systems.recognise(path.parent, [path.name], state.name) if path.is_file() else (plain.LMS, [])
    if not students and lms is not plain.LMS:
        files = [lms.identify(file, roster) for file in files] if roster else files
        _take_files(state, lms, files, path.parent, path, roster, at)
        return f"Took in {path.name}, which is named as {lms.name} names files."
    hand_in = HandIn(route="single", origin=str(path.resolve()), paths=[path.name], lms=plain.LMS.name)
    if lms is not plain.LMS:
        hand_in = structs.replace(_hand_in(lms, files, path), route="single", participant="")
    shown = path.name
    if path.resolve().parent.parent == state.root / HANDED_IN / state.name:
        shown = f"hand-in {path.name} of {path.resolve().parent.name}"
        hand_in = structs.replace(hand_in, origin=f"hand-in {path.name}", paths=[])
    if at:
        hand_in = structs.replace(hand_in, time=at.isoformat())
    if not students:
        is_known = bool(state.people.find(path.stem) or (roster and roster.find(path.stem)))
        if _is_nameless(path.stem, state) or not (is_known or ".ipynb" in path.name.lower()):
            raise UserError(f"The name {path.name} does not say whose it is. Give --student ID.")
        owners = plain.identify(files[0], roster).owners if roster and files else [Owner(path.stem)]
        students = [owner.id for owner in owners]
        is_known = is_known or bool(roster and roster.find(students[0]))
        hand_in = structs.replace(hand_in, doubt="" if is_known else "guessed")
    before = set(state.people.by_id)
    ids = sorted({person.id for person in _named(state, students, roster)})
    state.course.index_hand_ins()
    hand_in = structs.replace(hand_in, chosen=not hand_in.time, group=_group(set(ids)))
    for student in ids:
        _keep(state, structs.replace(hand_in, student=student), _sources(path))
    names = [student if student in before else f"{student} (a new student)" for student in ids]
    return f"Took in {shown} as the work of {', '.join(names)}."


def set_time(state: AssignmentState, students: list[str], at: datetime) -> str:
    """Say when the work that the course has was handed in."""
    for student in (state.people.known(student).id for student in students):
        order = choosing.in_order(state.hand_ins(student), state.policy.zone)
        if not order:
            raise UserError(f"The course keeps no work of {student}'s for {state.name}. Name their file.")
        disputed = [each for each in order if state.store.is_disputed(each)]
        for hand_in in disputed or list(state.counted(student).values()) or order[-1:]:
            state.store.correct(structs.replace(hand_in, time=at.isoformat(), doubt=""))
    return f"Took {at} as the time of the work of {', '.join(students)}."
