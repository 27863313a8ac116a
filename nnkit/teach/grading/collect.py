"""Take a download, or one student's file, into the course's kept hand-ins. Nothing is graded here."""

import re
import shutil
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from nnkit.runtime.notebooks.beside import MOST_FILES
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.files import short_path
from nnkit.teach.grading import choosing, enrolment, submitted
from nnkit.teach.grading.books import Books
from nnkit.teach.lms import archives, plain, systems
from nnkit.teach.lms.interface import File, Lms, Owner
from nnkit.teach.lms.roster import Roster
from nnkit.teach.records.handins import TIMESTAMP, HandIn, file_digest
from nnkit.teach.records.people import Person


def _keep(books: Books, student: str, hand_in: HandIn, sources: list[tuple[str, Path]]) -> bool:
    """Keep some files, each under the name given, with the student's zips opened. Returns whether they are new."""
    work: dict[str, Path] = {}
    unzipped = books.store.scratch / "unzipped"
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
            hand_in = replace(hand_in, problem="unreadable", note=str(error))
        else:
            work |= {f"{name[:-4]}-unzipped/{inner}": file for inner, file in inside.items()}
    stamp = work.pop(TIMESTAMP, None)
    if stamp and hand_in.lms == plain.LMS.name and not hand_in.time:  # in an LMS's download, the student wrote it
        hand_in = submitted.with_timestamp(hand_in, stamp)
    return books.store.keep(student, hand_in, work) is not None


def _attempts(files: list[File]) -> list[list[File]]:
    """A student's files by attempt, the earliest first. A file that is of no one attempt goes with each."""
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


def _hand_in(lms: Lms, files: list[File], origin: Path, at: datetime | None) -> HandIn:
    """What the download says of one attempt."""
    time, is_late = files[0].time or at, any(file.late for file in files)
    return HandIn(
        "download",
        str(origin.resolve()),
        sorted({file.path for file in files}),
        lms.name,
        time.isoformat() if time else "",
        files[0].attempt,
        late=is_late if is_late or lms.tells_lateness else None,
        participant=files[0].owners[0].number,
    )


def _take_files(
    books: Books, lms: Lms, files: list[File], folder: Path, origin: Path, roster: Roster | None, at: datetime | None
) -> tuple[int, int]:
    """Returns how many students the files are from, and how many of those have something new."""
    people = books.people
    owners = list(dict.fromkeys(owner for file in files for owner in file.owners))
    met = {owner: enrolment.person_for(owner, people, roster).id for owner in owners}
    if roster:
        enrolment.enrol(people, roster, newcomers=True)
    people.save()
    students = {owner: people.known(student).id for owner, student in met.items()}  # some may have become one since
    theirs, groups = defaultdict(list), {}
    for file in files:
        groups[file.path] = sorted({students[owner] for owner in file.owners})
        for owner in file.owners:
            theirs[students[owner]].append(replace(file, owners=(owner,)))
    with_news = set()
    for student, own in theirs.items():
        numbers = {file.owners[0].number for file in own} - {""}
        is_shared = len(numbers) > 1 or enrolment.is_shared(own[0].owners[0], people, roster)
        for attempt in _attempts(own):
            hand_in, group = _hand_in(lms, attempt, origin, at), groups[attempt[0].path]
            if hand_in.late and (due := books.policy.due or books.gradebook.due):
                hand_in = replace(hand_in, late_for=due.isoformat())
            if len(group) > 1:
                hand_in = replace(hand_in, group=group, participant="")
            if is_shared and len(group) == 1:
                hand_in = replace(hand_in, doubt="namesake", note=lms.namesakes_advice)
            if _keep(books, student, hand_in, [(file.own, folder / file.path) for file in attempt]):
                with_news.add(student)
    return len(theirs), len(with_news)


def take_download(books: Books, download: Path, roster: Roster | None, at: datetime | None) -> str:
    """Returns a line for the summary. `at` is the time of the work that has none of its own."""
    folder, paths = archives.unpacked(download, books.store.scratch / "download")
    lms, files = systems.recognise(folder, paths, books.assignment.name)
    if not files:
        raise UserError(f"{download} holds no notebooks, and is no download that nnkit knows.")
    if lms is plain.LMS and all(_is_nameless(file.label, books) for file in files):  # it is one student's own
        return take_single(books, download, [], roster, at)
    if roster:
        files = [lms.identify(file, roster) for file in files]
    students, with_news = _take_files(books, lms, files, folder, download, roster, at)
    ledger, owned = books.store.ledger, {file.path for file in files}
    ledger.strays = {path: digest for path, digest in ledger.strays.items() if path not in owned}
    for path in sorted(set(paths) - owned):
        digest = file_digest(folder / path)
        if digest not in ledger.settled:
            ledger.strays[path] = digest
    ledger.doubts[str(download.resolve())] = systems.doubts(lms, files, sorted(owned), roster)
    books.store.save_ledger()
    line = f"A {lms.name} download, with {len(paths)} files from {students} students."
    return line if with_news == students else f"{line} The work of {students - with_news} had been taken in before."


def _sources(path: Path) -> list[tuple[str, Path]]:
    """The files that an instructor gives as one student's."""
    if path.is_file():
        return [(path.name, path)]
    found = submitted.contents(path)
    if found.problem or not found.work:
        raise UserError(f"{path} cannot be one student's work, which is from 1 to {MOST_FILES:,} readable files.")
    return list(found.work.items())


def _is_nameless(name: str, books: Books) -> bool:
    """Is it called what any student's notebook might be?"""
    stem = re.sub(r"[-_ ]*(\(\d+\)|copy\d*|\d)?$", "", name.lower())
    usual = {"untitled", books.assignment.name, *(sheet.name for sheet in books.assignment.worksheets)}
    return bool({stem, name.lower()} & {each.lower() for each in usual}) and not books.people.find(name)


def _named(books: Books, students: list[str], roster: Roster | None) -> list[Person]:
    found = []
    for student in students:
        if not student.strip() or enrolment.is_shared(Owner(student), books.people, roster):
            raise UserError(f"{student!r} is no one student's id. Give --student an id that is theirs alone.")
        found.append(enrolment.person_for(Owner(student), books.people, roster))
    return found


def take_single(books: Books, path: Path, students: list[str], roster: Roster | None, at: datetime | None) -> str:
    """Take in one piece of work as that of these students or, if none is given, of whom its name says."""
    lms, files = (
        systems.recognise(path.parent, [path.name], books.assignment.name) if path.is_file() else (plain.LMS, [])
    )
    if not students and lms is not plain.LMS:
        files = [lms.identify(file, roster) for file in files] if roster else files
        _take_files(books, lms, files, path.parent, path, roster, at)
        return f"Took in {path.name}, which is named as {lms.name} names files."
    hand_in = HandIn("single", str(path.resolve()), [path.name], plain.LMS.name, at.isoformat() if at else "")
    if lms is not plain.LMS:
        hand_in = replace(_hand_in(lms, files, path, None), route="single", participant="")
        hand_in = replace(hand_in, time=at.isoformat()) if at else hand_in
    if not students:
        is_known = bool(books.people.find(path.stem) or (roster and roster.find(path.stem)))
        if _is_nameless(path.stem, books) or not (is_known or ".ipynb" in path.name.lower()):
            raise UserError(f"The name {path.name} does not say whose it is. Give --student ID.")
        owners = plain.identify(files[0], roster).owners if roster and files else [Owner(path.stem)]
        students = [owner.id for owner in owners]
        is_known = is_known or bool(roster and roster.find(students[0]))
        hand_in = replace(hand_in, doubt="" if is_known else "guessed")
    before = set(books.people.by_id)
    ids = sorted({person.id for person in _named(books, students, roster)})
    books.people.save()
    hand_in = replace(hand_in, chosen=not hand_in.time, group=ids if len(ids) > 1 else [])
    for student in ids:
        _keep(books, student, hand_in, _sources(path))
    names = [student if student in before else f"{student} (a new student)" for student in ids]
    return f"Took in {path.name} as the work of {', '.join(names)}."


def set_time(books: Books, students: list[str], at: datetime) -> str:
    """Say when the work that the course has was handed in."""
    for student in (books.people.known(student).id for student in students):
        order = choosing.in_order(books.hand_ins(student), books.policy.zone)
        if not order:
            raise UserError(f"The course keeps no work of {student}'s for {books.assignment.name}. Name their file.")
        choice = books.store.record(student).choice
        current = [each for each in order if choice and each in choice.counted.values()] or order[-1:]
        for old in current:
            new = replace(old, route="single", time=at.isoformat(), chosen=False, doubt="")
            books.store.keep(student, new, books.store.files_of(old))
    return f"Took {at} as the time of the work of {', '.join(students)}."
