"""`nnkit student ID --erase`: remove every trace of one person. This is the one thing that ever deletes a record."""

import re
import shutil
from pathlib import Path

import sqlalchemy as sql
from msgspec.structs import replace

from nnkit.teach.course import adjustments
from nnkit.teach.grading import views
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.course_state import CourseState, open_course
from nnkit.teach.records import migration
from nnkit.teach.records.kinds import Deal, Download, Erasure, MarkerEdit
from nnkit.teach.records.people import Person
from nnkit.teach.records.store import CACHE
from nnkit.teach.reports import publish, summary

DERIVED = (".csv", ".html", ".zip")  # in grades/
SHORTEST_TRACE = 3  # characters of an id or a name that are looked for in other text
MOST_BYTES = 100 * 2**20


def _traces(person: Person) -> re.Pattern[str]:
    """Match a person's ids and their name, where those stand as whole words."""
    words = [re.escape(each) for each in (*person.ids, person.name) if len(each) >= SHORTEST_TRACE]
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(words) or '(?!)'})(?![^\W_])", re.IGNORECASE)


def _others_records(course: CourseState, person: Person, assignment: str) -> list[str]:
    """List the records that are about the person without being theirs, and record anew what else those said."""
    records, traces = course.records.of(assignment), _traces(person)
    own = {deal.card for deal in records.all(Deal) if deal.student in person.ids}
    own -= {deal.card for deal in records.all(Deal) if deal.student not in person.ids}
    found = [each.id for each in records.all(MarkerEdit) if each.edit.on in own]
    for download in records.all(Download):
        doubts = [doubt for doubt in download.doubts if not traces.search(doubt)]
        unmatched = {path: digest for path, digest in download.unmatched_files.items() if not traces.search(path)}
        if (doubts, unmatched) != (download.doubts, download.unmatched_files):
            found.append(download.id)
            if records.is_current(download):
                records.add(replace(download, doubts=doubts, unmatched_files=unmatched), [download])
    return found


def _remove_derived(course: CourseState) -> None:
    """Remove the erased from the views, and delete the reports, which are made again."""
    names = {*course.sources, *(name for _, name, _ in course.gradebook.due_dates())}
    for name in names:
        views.remove_former_people(course, name)
    for folder in (course.root / getattr(course.course, f"{step}_directory") for step in views.STEPS):
        for own in (each for each in folder.glob("*/") if course.people.is_erased(each.name)):
            shutil.rmtree(own)
    for path in (course.root / CACHE).glob("*/*.json"):
        if course.people.is_erased(path.stem):
            path.unlink()
    for path in (course.root / publish.FOLDER).glob("*"):
        if path.suffix in DERIVED and path.name.startswith((*names, "term")):
            path.unlink()
    if course.gradebook.db.get_bind().dialect.name == "sqlite":  # which keeps deleted rows in its file until then
        course.gradebook.db.execute(sql.text("vacuum"))


def _still_naming(root: Path, person: Person) -> list[str]:
    """List the files that still have the person's name or one of their ids in them."""
    traces, found = _traces(person), []
    ours = {"source", "release", ".git", ".venv", CACHE}
    for path in sorted(path for top in root.iterdir() if top.name not in ours for path in (top, *top.rglob("*"))):
        if path.is_file() and path.stat().st_size <= MOST_BYTES and not path.is_relative_to(root / migration.BACKUP):
            name = path.relative_to(root).as_posix()
            if traces.search(name) or traces.search(path.read_bytes().decode(errors="ignore")):
                found.append(name)
    return found


def _record_erasure(course: CourseState, person: Person) -> None:
    others = [each for name in course.records.assignments() for each in _others_records(course, person, name)]
    course.records.erase(person.ids, others)


def erase(root: Path, wanted: str) -> str:
    """Erase a person, and return a summary. For one who is erased already, clear up what a merge has left of them."""
    with open_course(root) as course:
        for name in course.begun():
            AssignmentState(course, name)  # so that what nbgrader's tools have of anybody is among the records
        people, was_erased = course.people, course.people.is_erased(wanted)
        person = Person(wanted) if was_erased else people.known(wanted)
        rows = [
            row for row in course.adjustments if people.find(row.student) is person or people.is_erased(row.student)
        ]
        adjustments.delete_rows(course.root, rows)
        if not was_erased:
            _record_erasure(course, person)
    with open_course(root) as course:
        for name in course.records.assignments():
            course.records.of(name)  # reading them deletes those of the erased
        _remove_derived(course)
        for name in course.begun():
            publish.write_all(AssignmentState(course, name))
    lines = [f"Erased {person.id}: their work, their marks, their feedback and their adjustments."]
    lines.append("The marking pages, uploads and other reports in grades/ are deleted. Their commands make them again.")
    if left := _still_naming(course.root, person):
        lines.append(f"These files are yours or other students', and still name them: {', '.join(left[:20])}.")
    backup = f", such as {migration.BACKUP}" if (course.root / migration.BACKUP).exists() else ""
    lines.append(
        f"This cannot reach git's history, your downloads and rosters, the files that you sent out, or backups{backup}."
    )
    lines.append("In another copy of the course, merge this one and run the same command.")
    return summary.printable(lines)


def readmit(course: CourseState, students: list[str]) -> None:
    """Let erased people into the course again, as newcomers."""
    for student in students:
        if erasures := course.records.erasures_of(student):
            records = [each for erasure in erasures for each in erasure.records]
            course.records.course.add(Erasure(salt="", digests=[], records=records), erasures)
    course.records.apply_erasures()
