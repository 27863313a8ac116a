"""Keep the gradebook, submitted/, autograded/ and handed-in/ in line with the records. Any of them may be deleted."""

import shutil
from datetime import UTC
from pathlib import Path

from msgspec import structs

from nnkit.storage import atomic
from nnkit.teach import files
from nnkit.teach.course.assignment import Step, folders
from nnkit.teach.grading import choosing, formgrader, gradebook, submitted_folder
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.cache import Cache
from nnkit.teach.grading.course_state import CourseState
from nnkit.teach.grading.gradebook import NotebookRows, SubmissionRows
from nnkit.teach.grading.manual_marks import ManualMark
from nnkit.teach.grading.marks import StudentMark, class_marks, mark_of
from nnkit.teach.records.digests import digest_of
from nnkit.teach.records.kinds import Comment, Setting, Withdrawal
from nnkit.teach.records.written import Written, WrittenCell, line_of

HANDED_IN = "handed-in"
STEPS: list[Step] = ["submitted", "autograded", "feedback"]
SECRET = "submission_secret.txt"  # by which nbgrader's exchange gives feedback back


def _written_cell(mark: ManualMark, is_held: bool) -> WrittenCell:
    """Describe a mark for formgrader. One above the points is shown as given while held, and then as it counts."""
    score = mark.score if mark.score is None or is_held else min(mark.score, mark.answer.points)
    records = {"MarkerEdit": mark.verdict_ids} if mark.verdict_ids else {}
    for record in mark.records:
        records.setdefault(type(record).__name__, []).append(record.id)
    box = "\n".join(filter(None, [*map(line_of, mark.remarks), mark.comment]))
    deleted = sorted({text for comment in mark.own(Comment) for text in comment.deleted})
    return WrittenCell(score, mark.extra, box, mark.remarks, deleted, bool(mark.markers), records)


def _write_notebook(book: gradebook.Gradebook, rows: NotebookRows, mark: StudentMark, sheet: str) -> None:
    automatic, penalty = mark.notebooks[sheet].automatic, mark.penalties.get(sheet) or None
    cells = {cell: _written_cell(each, mark.is_held) for cell, each in mark.notebooks[sheet].by_hand.items()}
    for cell, row in rows.grades.items():
        auto, by_hand = automatic.scores.get(cell), cells[cell]
        values = {"manual_score": by_hand.score, "extra_credit": by_hand.extra, "auto_score": auto}
        book.update(gradebook.GRADES, row, **values, needs_manual_grade=auto is None and by_hand.score is None)
    for cell, row in rows.comments.items():
        auto_comment = "No response." if cell in automatic.blank else None
        book.update(gradebook.COMMENTS, row, auto_comment=auto_comment, manual_comment=cells[cell].comment or None)
    row = {"id": rows.id, "late_submission_penalty": rows.penalty}
    book.update(gradebook.SUBMITTED_NOTEBOOKS, row, late_submission_penalty=penalty)
    with_a_box = {
        cell: each if cell in rows.comments else structs.replace(each, comment="") for cell, each in cells.items()
    }
    filled = {cell: each for cell, each in with_a_box.items() if each != WrittenCell()}
    written = Written(next(iter(automatic.answers.works), formgrader.NOT_KEPT), automatic.answers.digests, filled)
    if written != rows.written:
        book.set_written(rows.id, written)


def _write_submission(state: AssignmentState, mark: StudentMark, rows: SubmissionRows | None) -> None:
    book = state.course.gradebook
    rows = book.with_all_rows(state.name, state.people.by_id[mark.student], rows)
    for sheet in mark.notebooks:
        _write_notebook(book, rows.notebooks[sheet], mark, sheet)
    row = {"id": rows.id, "timestamp": rows.time, "extension": rows.extension}
    time, extension = (
        mark.time and mark.time.astimezone(UTC).replace(tzinfo=None),
        state.nbgraders_extension(mark.student),
    )
    book.update(gradebook.SUBMISSIONS, row, timestamp=time, extension=extension or None)
    given = [each.id for each in state.about(mark.student, Setting) if each.name == "extension"]
    if (written := Written(value=extension.total_seconds() or None, records=given)) != rows.written:
        book.set_written(rows.id, written)


def _write_due_date(state: AssignmentState) -> None:
    book, due = state.course.gradebook, state.nbgraders_due
    ((row_id, _, was),) = [each for each in book.due_dates() if each[1] == state.name]
    written = Written(
        value=due.isoformat() if due else None, records=[each.id for each in state.records.settings("due")]
    )
    if written != book.written([row_id]).get(row_id, Written()):
        book.update(gradebook.ASSIGNMENTS, {"id": row_id, "duedate": was}, duedate=due and due.replace(tzinfo=None))
        book.set_written(row_id, written)


def _remove(folder: Path, student: str) -> None:
    """Remove a student's folder for one assignment, and their own above it once that is empty."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.parent.name == student and folder.parent.is_dir() and not any(folder.parent.iterdir()):
        folder.parent.rmdir()


def _write_submitted(state: AssignmentState, student: str) -> None:
    """Put the work that counts in submitted/, under the names that nbgrader expects. Unreadable work goes as it is."""
    folder, cached = state.assignment.folder("submitted", student), state.cache[student]
    order = choosing.in_order(state.hand_ins(student), state.policy.zone)
    if not order:
        if state.store.of(student) or cached.submitted_from:
            _remove(folder, student)
            cached.submitted, cached.submitted_from = None, ""
            state.cache.save(student)
        return
    last, counted = order[-1], list(state.counted(student).values())
    if last.route == "submitted" and not last.replaces and not cached.submitted_from:
        found = submitted_folder.contents(folder).digests
        if (
            last.problem
            or {name: each for name, each in found.items() if name != submitted_folder.TIMESTAMP} == last.files
        ):
            return  # it is as somebody put it there
    shown = [each for each in order if each in counted] or [last]
    work = state.store.files_of(last)
    if counted and cached.choice:
        work = {name: state.records.path / path for name, path in cached.choice.files.items()}
    time = choosing.time_of(shown[-1], state.policy.zone)
    submitted_folder.fill(folder, student, work, time, state.cache, state.course.scratch)


def _write_handed_in(state: AssignmentState, student: str) -> None:
    """Give each hand-in a numbered folder, by which the instructor can read it or choose it."""
    top, cached = state.root / HANDED_IN / state.name / student, state.cache[student]
    wanted = {top / str(each.number): each for each in state.store.of(student)}
    digests = [each.digest for each in wanted.values()]
    if digests == cached.handed_in and all(
        (folder / name).exists() for folder in wanted for name in wanted[folder].files
    ):
        return
    shutil.rmtree(top, ignore_errors=True)
    for folder, hand_in in wanted.items():
        for name, path in state.store.files_of(hand_in).items():
            files.copy(path, folder / name)
    cached.handed_in = digests
    state.cache.save(student)


def secret(state: AssignmentState, student: str) -> bytes:
    """Return the secret that came with a student's work from nbgrader's exchange, or else one of our own."""
    given = state.assignment.folder("submitted", student) / SECRET
    return given.read_bytes() if given.is_file() else digest_of([state.seed, student]).encode()


def _write_autograded(state: AssignmentState, mark: StudentMark) -> None:
    """Put beside the graded notebooks what formgrader and nbgrader's exchange look for."""
    folder = state.assignment.folder("autograded", mark.student)
    for notebook in mark.notebooks.values():
        if notebook.graded_path.exists() and not (folder / notebook.graded_path.name).exists():
            files.copy(notebook.graded_path, folder / notebook.graded_path.name)  # it is another grader's
    for name, path in state.assignment.illustrations.items():
        atomic.write(folder / name, path.read_bytes(), durable=False)
    atomic.write(folder / SECRET, secret(state, mark.student), durable=False)


def _write_folders(state: AssignmentState, mark: StudentMark) -> None:
    _write_handed_in(state, mark.student)
    _write_submitted(state, mark.student)
    if mark.notebooks:
        _write_autograded(state, mark)


def remove_former_people(course: CourseState, assignment: str) -> None:
    """Remove what is derived under the ids of people who have been erased, or who now go by another id."""

    def is_former(student: str) -> bool:
        return course.people.is_erased(student) or course.people.register(student).id != student

    for rows in course.gradebook.submissions(assignment, by_hand=True):
        is_recorded = all(each.written.work for each in rows.notebooks.values()) or course.people.is_erased(
            rows.student
        )
        if is_recorded and is_former(rows.student):
            course.gradebook.remove(rows)
    for student, _, _ in course.gradebook.students():
        if is_former(student):
            course.gradebook.remove_student(student)
    course.gradebook.commit()
    found = [each for step in STEPS for each in folders(course.course, step, "*", assignment).items()]
    found += [(folder.name, folder) for folder in (course.root / HANDED_IN / assignment).glob("*/")]
    for student, folder in found:
        if course.people.is_erased(student) or (course.people.with_id(student) and is_former(student)):
            _remove(folder, student)
            Cache(course.root, assignment).path(student).unlink(missing_ok=True)


def update_student(state: AssignmentState, student: str) -> StudentMark:
    """Show one student's new marks at once, so that formgrader never has them beside the wrong notebook."""
    book, mark = state.course.gradebook, mark_of(state, student)
    found = book.submissions(state.name, student)
    if not any(formgrader.has_changes(rows) for rows in found):  # or else `update` records those first
        _write_submission(state, mark, found[0] if found else None)
    book.commit()
    _write_folders(state, mark)
    return mark


def update(state: AssignmentState) -> list[StudentMark]:
    """Bring all the views up to date, and return the class's marks. Somebody may have been in formgrader meanwhile."""
    course, book = state.course, state.course.gradebook
    formgrader.record_changes(course.records, book, course.save, only=state.name)
    state.refresh()
    remove_former_people(course, state.name)
    marks = class_marks(state)
    found = {rows.student: rows for rows in book.submissions(state.name)}
    _write_due_date(state)
    for mark in marks:
        if mark.notebooks and not (mark.student in found and formgrader.has_changes(found[mark.student])):
            _write_submission(state, mark, found.get(mark.student))
    for rows in found.values():
        was_withdrawn = bool(state.store.of(rows.student) or state.about(rows.student, Withdrawal))
        is_ours = any(each.written.work for each in rows.notebooks.values())
        if is_ours and not state.has_work(rows.student) and (was_withdrawn or state.cache[rows.student].choice):
            book.remove(rows)
    known = {student for student, _, _ in book.students()}
    for person in (person for person in state.people.by_id.values() if person.registered and person.id not in known):
        book.add_student(person)
    book.commit()
    with_rows = {mark.student for mark in marks}
    for mark in marks + [mark_of(state, student) for student in state.store.students() if student not in with_rows]:
        _write_folders(state, mark)
    return marks
