"""`nnkit grade`: take work in, bring the class's marks up to date, and write the reports."""

from dataclasses import dataclass
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.grading import classroom, collect, enrolment, marks, submitted, uniting
from nnkit.teach.grading.books import Books, opened
from nnkit.teach.grading.workers import Workers
from nnkit.teach.lms import systems
from nnkit.teach.lms.roster import Roster
from nnkit.teach.reports import publish, tables
from nnkit.teach.tables import times


@dataclass(frozen=True)
class Arrival:
    """The work that has come, if any, and what the instructor says of it."""

    path: Path | None = None
    students: tuple[str, ...] = ()
    at: str | None = None
    roster: Path | None = None
    is_new: bool = False  # may the students be on no roster?


def _is_submitted(books: Books, path: Path) -> bool:
    return path.resolve() == books.assignment.root / books.assignment.course.submitted_directory


def _refuse_strangers(books: Books, students: list[str], roster: Roster | None) -> None:
    """Once there is a roster, an id that nobody has is far more often a slip than a new student."""
    people = books.people
    strangers = [each for each in students if not people.find(each) and not people.named(each)]
    if roster:
        strangers = [each for each in strangers if not roster.find(each)]
    if strangers and roster:
        enrolment.enrol(people, roster, newcomers=True)  # for its names, which may differ only in their accents
        strangers = [each for each in strangers if not people.named(each)]
    if strangers and books.has_roster:
        raise UserError(
            f"{strangers[0]!r} is no student whom the course knows.{people.suggestion(strangers[0])} "
            "To add a student who is on no roster, give --new-student too."
        )


def _take_in(books: Books, arrival: Arrival, roster: Roster | None) -> list[str]:
    """Returns lines for the summary."""
    path, students = arrival.path, list(arrival.students)
    at = times.moment(arrival.at) if arrival.at else None
    if path and _is_submitted(books, path):
        path = None
    if not path and bool(students) != bool(at):
        raise UserError("Name a file to take in. Or give both --student and --at, to say when kept work came.")
    if path and not arrival.is_new:
        _refuse_strangers(books, students, roster)
    for student in books.folders_in_use():
        submitted.take_in(books.store, student, books.assignment.folder("submitted", student))
    books.is_taken_in = True
    if path and (students or (path.is_file() and ".ipynb" in path.name.lower())):
        return [collect.take_single(books, path, students, roster, at)]
    if path:
        return [collect.take_download(books, path, roster, at)]
    return [collect.set_time(books, students, at)] if at else []


def _on_not_accepted(books: Books, class_marks: list[marks.StudentMark], accepted: tuple[str, ...]) -> list[str]:
    """Nobody can accept a doubt that they have not been shown."""
    wanted = books.students() if "all" in accepted else [books.people.known(each).id for each in accepted]
    held = [mark.student for mark in class_marks if mark.student in wanted and mark.status == "graded" and mark.is_held]
    if not held:
        return []
    return [
        f"Not accepted: {', '.join(held)}. Their work was graded afresh in this run, and --accept settles only doubts "
        "that you have been shown. Read those above, and give --accept again."
    ]


def grade(
    root: Path, chapter: str, arrival: Arrival, pool: Workers, accepted: tuple[str, ...], timeout: float | None
) -> str:
    """Returns a summary. `accepted` has the students whose marks go as they stood before this run."""
    roster = systems.read_roster(arrival.roster) if arrival.roster else None
    with opened(root, chapter) as books:
        if accepted:
            if roster:
                enrolment.enrol(books.people, roster, newcomers=True)
            books.settle_people()
            marks.accept(books, list(accepted))
        publish.adopt_account(books)
        lines = _take_in(books, arrival, roster)
        if roster:
            enrolment.enrol(books.people, roster, newcomers=True)
        books.settle_people()
        uniting.unite(books)
        if not books.students():
            where = books.assignment.root / books.assignment.course.submitted_directory
            raise UserError(f"There are no students' folders in {where}. Name a download, a folder or a notebook.")
        reports = publish.Reports(books)
        hidden = [arrival.path] if arrival.path else []
        run = classroom.grade(books, pool, classroom.time_limit(books, timeout), hidden, reports.write_feedback)
        class_marks = reports.write_all()
        name, folder = books.assignment.name, books.assignment.root / publish.FOLDER
        lines += tables.summary(class_marks, books.warnings(), name, run.unchanged, run.off)
        lines += _on_not_accepted(books, class_marks, accepted)
        if books.store.ledger.uploaded not in ("", marks.digest(class_marks)):
            lines.append("Marks have changed since the last upload was written. Run `nnkit export` again.")
        lines.append(f"In {folder}, {name}.csv has the marks and {name}.html the class at a glance.")
    return tables.printable(lines)
