"""Write an assignment's reports. Each is a view of the whole course as it stands, whichever command ran last."""

import csv
from secrets import token_hex

from nnkit.storage import atomic
from nnkit.teach.grading import autograded, submitted
from nnkit.teach.grading.autograded import GradedCell
from nnkit.teach.grading.books import Books
from nnkit.teach.grading.entering import SECRET
from nnkit.teach.grading.marks import StudentMark, mark_of
from nnkit.teach.records.handins import TIMESTAMP
from nnkit.teach.reports import feedback, tables
from nnkit.teach.reports.overview import Overview

FOLDER = "grades"
WORK = (".ipynb", ".zip")


def adopt_account(books: Books) -> None:
    """Before hand-ins were kept, the account of the files alone said what the LMS had called each student's work."""
    path = books.assignment.root / FOLDER / f"{books.assignment.name}-files.csv"
    if books.store.top.exists() or not path.exists():
        return
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        for row in csv.DictReader(file):
            name, student = (row.get(title, "").removeprefix("'") for title in ("file", "student"))
            if row.get("outcome") == "graded" and student in books.standings and name.lower().endswith(WORK):
                books.store.record(student).earlier_file = name
                books.store.save(student)


def graded_notebooks(books: Books, mark: StudentMark) -> dict[str, list[GradedCell]]:
    """The notebooks that a mark came from, if there is one and nnkit made them."""
    notebooks = {}
    for sheet in books.assignment.worksheets if mark.scores and mark.status == "graded" else []:
        graded = autograded.read(books.graded_path(mark.student, sheet))
        if graded and graded.ours:
            notebooks[sheet.name] = graded.cells
    return notebooks


class Reports:
    """A student's feedback may be written as soon as they are graded. Everything is written at the end."""

    def __init__(self, books: Books) -> None:
        self.books = books
        self._written: dict[str, StudentMark] = {}

    def write_feedback(self, student: str) -> None:
        mark = mark_of(self.books, student)
        self._feedback(mark, graded_notebooks(self.books, mark))

    def _feedback(self, mark: StudentMark, notebooks: dict[str, list[GradedCell]]) -> None:
        """A page whose mark no longer stands says so. One that nbgrader made of its own grading is left alone."""
        assignment = self.books.assignment
        folder = assignment.folder("feedback", mark.student)
        is_nbgraders = mark.status == "graded" and bool(mark.scores) and not notebooks and folder.exists()
        is_wanted = mark.status in ("graded", "excused") or folder.exists()
        if self._written.get(mark.student) == mark or is_nbgraders or not is_wanted:
            return
        page = feedback.page(self.books, mark, notebooks)
        for sheet in assignment.worksheets:
            atomic.write(folder / f"{sheet.name}.html", page)
        # `nbgrader release_feedback` needs these two beside the page.
        atomic.write(folder / TIMESTAMP, submitted.timestamp(mark.time) if mark.time else "")
        secrets = [assignment.folder(step, mark.student) / SECRET for step in ("autograded", "submitted")]
        if known := [path for path in secrets if path.is_file()]:
            atomic.write(folder / SECRET, known[0].read_bytes())
        elif not (folder / SECRET).exists():
            atomic.write(folder / SECRET, token_hex(64))
        self._written[mark.student] = mark

    def write_all(self) -> list[StudentMark]:
        """Returns the marks that the reports give."""
        books, overview = self.books, Overview(self.books.assignment)
        books.standings = books.gradebook.standings()  # somebody may have been marking meanwhile
        marks = [mark_of(books, student) for student in books.students()]
        for mark in marks:
            if mark.scores:
                books.gradebook.show_lateness(books.standings[mark.student], mark.time, mark.penalties)
        books.gradebook.commit()
        for mark in marks:
            notebooks = graded_notebooks(books, mark)
            self._feedback(mark, notebooks)
            for cells in notebooks.values():
                overview.add(cells)
        for student in (books.store.records.keys() & books.people.by_id.keys()) - {mark.student for mark in marks}:
            self._feedback(mark_of(books, student), {})  # they have left the reports, but may still have a page
        name, folder = books.assignment.name, books.assignment.root / FOLDER
        atomic.write(folder / f"{name}.csv", tables.table(marks, books.assignment.points))
        atomic.write(folder / f"{name}.html", overview.page(marks, books.warnings()))
        if account := tables.account(books, marks):
            atomic.write(folder / f"{name}-files.csv", account)
        return marks
