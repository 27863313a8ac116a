"""Write an assignment's reports and feedback. Each is a view of the course as it stands, whichever command ran last."""

from dataclasses import replace

from nnkit.storage import atomic
from nnkit.teach.grading import graded_notebook, submitted_folder, views
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.graded_notebook import GradedCell
from nnkit.teach.grading.marks import StudentMark, mark_of
from nnkit.teach.records.digests import digest_of
from nnkit.teach.reports import feedback, marks_csv, summary
from nnkit.teach.reports.overview import Overview

FOLDER = "grades"


def graded_notebooks(mark: StudentMark) -> dict[str, list[GradedCell]]:
    """Read the notebooks that a mark came from, if there is one and nnkit made them."""
    found = {
        name: graded_notebook.read(each.graded_path) for name, each in mark.notebooks.items() if mark.status == "graded"
    }
    return {name: graded.cells for name, graded in found.items() if graded and graded.ours}


def _digest_of_page(state: AssignmentState, mark: StudentMark) -> str:
    """Digest all that a student's feedback is made from."""
    notebooks = [(each.automatic.answers.works, each.scores) for each in mark.notebooks.values()]
    by_hand = [(each.remarks, each.comment) for each in mark.by_hand]
    course = state.cache[mark.student].basis, str(state.policy.zone), state.assignment.points
    return digest_of(repr([replace(mark, notebooks={}), notebooks, by_hand, course]))


def write_feedback(state: AssignmentState, mark: StudentMark) -> None:
    """Write a student's page, if anything on it has changed. One whose mark no longer stands says so."""
    folder, cached = state.assignment.folder("feedback", mark.student), state.cache[mark.student]
    paths = [folder / f"{sheet.name}.html" for sheet in state.assignment.worksheets]
    source = _digest_of_page(state, mark)
    is_wanted = mark.status in ("graded", "excused") or folder.exists()
    if not is_wanted or (source == cached.feedback_from and all(path.exists() for path in paths)):
        return
    notebooks = graded_notebooks(mark)
    if mark.status == "graded" and mark.notebooks and not notebooks and folder.exists():
        return  # nbgrader made the page, of its own grading
    page = feedback.page(state, mark, notebooks)
    for path in paths:
        atomic.write(path, page, durable=False)
    # `nbgrader release_feedback` needs these two beside the page.
    atomic.write(
        folder / submitted_folder.TIMESTAMP, submitted_folder.timestamp(mark.time) if mark.time else "", durable=False
    )
    atomic.write(folder / views.SECRET, views.secret(state, mark.student), durable=False)
    cached.feedback_from = source
    state.cache.save(mark.student)


def write_all(state: AssignmentState) -> list[StudentMark]:
    """Save the records, and write everything that is derived from them. Return the marks that the reports give."""
    marks, overview = views.update(state), Overview(state.assignment)
    for mark in marks:
        write_feedback(state, mark)
        overview.add(mark)
    for student in set(state.store.students()) - {mark.student for mark in marks}:
        write_feedback(state, mark_of(state, student))  # they have left the reports, but may still have a page
    folder = state.root / FOLDER
    atomic.write(folder / f"{state.name}.csv", marks_csv.marks_table(state, marks))
    atomic.write(folder / f"{state.name}.html", overview.page(marks, summary.warnings(state)))
    if table := marks_csv.files_table(state, marks):
        atomic.write(folder / f"{state.name}-files.csv", table)
    return marks
