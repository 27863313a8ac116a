"""Make records of what people have put into the gradebook, with formgrader or with nbgrader's other tools."""

from collections.abc import Callable, Iterable
from datetime import UTC
from itertools import chain
from pathlib import Path

from msgspec.structs import replace
from nbgrader.coursedir import CourseDirectory

from nnkit.runtime.notebooks.merge import merge
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.grading import answers, graded_notebook
from nnkit.teach.grading.gradebook import Gradebook, NotebookRows, SubmissionRows
from nnkit.teach.records.digests import digest_of
from nnkit.teach.records.hand_ins import HandIns
from nnkit.teach.records.kinds import Comment, ExtraCredit, ImportedMarks, Score, Setting
from nnkit.teach.records.people import People
from nnkit.teach.records.store import RecordFolder, Records
from nnkit.teach.records.written import Written, WrittenCell, split_comment

Changes = dict[str, Written]  # what the gradebook's rows hold now that their changes are recorded, by their ids
NOT_KEPT = "not kept"  # stands for work of which neither the hand-in nor the graded notebook is left


def _cell_changes(records: RecordFolder, rows: NotebookRows, about: dict, points: dict[str, float]) -> WrittenCell:
    """Record what differs in one cell from what nnkit wrote there. `about` says whose answer it is, and which."""
    old = rows.written.cells.get(about["cell"], WrittenCell())
    grade, seen = rows.grades.get(about["cell"], {}), dict(old.records)
    score, extra = grade.get("manual_score"), grade.get("extra_credit") or None
    box = str(rows.comments.get(about["cell"], {}).get("manual_comment") or "")
    new = replace(old, score=score, extra=extra, comment=box)
    if new.score != old.score:
        # Clearing a score also takes the answer off its cards, so that it is dealt to a marker afresh.
        replaced = seen.get("Score", []) + (seen.pop("Deal", []) if new.score is None else [])
        out_of = points.get(str(grade.get("cell_id")), 0)
        comments = [remark for remark in old.remarks if not remark.points]  # the rubric's items no longer add up
        record = Score(**about, value=new.score, out_of=out_of, final=old.has_verdicts, remarks=comments)
        seen["Score"] = [records.add(replace(record, replaces=replaced)).id]
    if new.extra != old.extra:
        credit = ExtraCredit(**about, value=new.extra, replaces=seen.get("ExtraCredit", []))
        seen["ExtraCredit"] = [records.add(credit).id]
    if new.comment != old.comment:
        typed, deleted = split_comment(box, old.remarks)
        new = replace(new, deleted=sorted({*old.deleted, *deleted}))
        comment = Comment(**about, value=typed, deleted=new.deleted, replaces=seen.get("Comment", []))
        seen["Comment"] = [records.add(comment).id]
    return replace(new, records=seen)


def _changed_cells(rows: NotebookRows) -> list[str]:
    """List the cells whose score, extra credit or comment is not what nnkit wrote."""
    changed = []
    for cell in sorted({*rows.grades, *rows.comments, *rows.written.cells}) if rows.written.work else []:
        grade, old = rows.grades.get(cell, {}), rows.written.cells.get(cell, WrittenCell())
        box = rows.comments.get(cell, {}).get("manual_comment") or ""
        if (grade.get("manual_score"), grade.get("extra_credit") or None, box) != (old.score, old.extra, old.comment):
            changed.append(cell)
    return changed


def _extension(rows: SubmissionRows) -> Setting:
    return Setting(
        student=rows.student, name="extension", value=rows.extension.total_seconds() if rows.extension else None
    )


def has_changes(rows: SubmissionRows) -> bool:
    """Does a submission hold anything that is not recorded yet?"""
    return _extension(rows).value != rows.written.value or any(map(_changed_cells, rows.notebooks.values()))


def _notebook_changes(records: RecordFolder, rows: SubmissionRows, points: dict[str, float]) -> Changes:
    changes = {}
    for sheet, notebook in rows.notebooks.items():
        written, cells = notebook.written, dict(notebook.written.cells)
        for cell in _changed_cells(notebook):
            about = {"student": rows.student, "sheet": sheet, "cell": cell, "answer": written.answers.get(cell, "")}
            cells[cell] = _cell_changes(records, notebook, about | {"work": written.work}, points)
            changes[notebook.id] = replace(written, cells=cells)
    return changes


def _setting_change(records: Records, assignment: str, row_id: str, written: Written, now: Setting) -> Changes:
    if now.value == written.value:
        return {}
    record = records.of(assignment).add(replace(now, replaces=written.records))
    return {row_id: Written(value=now.value, records=[record.id])}


def _finish(gradebook: Gradebook, changes: Changes, save: Callable[[], None]) -> None:
    """Save the records, and only then note in the gradebook that they have been made."""
    if changes:
        save()
    for row_id, written in changes.items():
        gradebook.set_written(row_id, written)
    gradebook.commit()


def _as_recorded(records: RecordFolder, people: People, answer: tuple[str, str, str, str]) -> WrittenCell:
    """Describe a cell as the instructor's records that are left would have it."""
    student, sheet, cell, digest = answer
    found: dict[str, list] = {}
    for kind in (Score, ExtraCredit, Comment):
        same = [each for each in records.current(kind) if (each.sheet, each.cell, each.answer) == (sheet, cell, digest)]
        found[kind.__name__] = [each for each in same if people.register(each.student) is people.register(student)]
    score, extra, comment = (each[-1].value if each else None for each in found.values())
    ids = {kind: [record.id for record in each] for kind, each in found.items() if each}
    return WrittenCell(score, extra, comment or "", records=ids)


def forget_lost_records(records: Records, gradebook: Gradebook, assignments: Iterable[str], people: People) -> None:
    """Have whatever nnkit wrote from records that are gone recorded afresh, as if typed over those that are left."""
    if records.is_listed:  # in which case a loss is refused
        return
    for name in assignments:
        ids = records.ids(name)
        for rows in gradebook.submissions(name, by_hand=True):
            for sheet, notebook in rows.notebooks.items() if not people.is_erased(rows.student) else []:
                written, cells = notebook.written, dict(notebook.written.cells)
                for cell in (
                    cell for cell in written.cells if not ids.issuperset(chain(*cells[cell].records.values()))
                ):
                    answer = rows.student, sheet, cell, written.answers.get(cell, "")
                    cells[cell] = _as_recorded(records.of(name), people, answer)
                if cells != written.cells:
                    gradebook.set_written(notebook.id, replace(written, cells=cells))


def _is_graded_by_another(course: CourseDirectory, rows: SubmissionRows) -> bool:
    """Does formgrader show a notebook that nnkit did not write, and so perhaps other answers than nnkit thinks?"""
    folder = Path(course.format_path(course.autograded_directory, rows.student, rows.assignment))
    notebooks = [graded_notebook.read(folder / f"{name}.ipynb") for name in rows.notebooks]
    return any(graded and not graded.ours for graded in notebooks)


def record_changes(records: Records, gradebook: Gradebook, save: Callable[[], None], only: str = "") -> None:
    """Record every change since nnkit last wrote the gradebook, or `only` one assignment's."""
    changes, points, assignments = Changes(), gradebook.points(), gradebook.due_dates()
    written = gradebook.written([row_id for row_id, _, _ in assignments])
    for row_id, name, due in (each for each in assignments if only in ("", each[1])):
        setting = Setting(name="due", value=due.isoformat() if due else None)
        changes |= _setting_change(records, name, row_id, written.get(row_id, Written()), setting)
        for rows in filter(has_changes, gradebook.submissions(name, by_hand=True)):
            changes |= _setting_change(records, name, rows.id, rows.written, _extension(rows))
            if not _is_graded_by_another(gradebook.course, rows):  # which is for `record_other_graders`
                changes |= _notebook_changes(records.of(name), rows, points)
    _finish(gradebook, changes, save)


def _identify_answers(assignment: Assignment, rows: SubmissionRows, store: HandIns) -> None:
    """Find out from another grader's graded notebooks which answers its marks are for."""
    kept = store.kept(store.people.register(rows.student).id)
    for name, notebook in rows.notebooks.items():
        sheet = next((each for each in assignment.worksheets if each.name == name), None)
        graded = graded_notebook.read(assignment.folder("autograded", rows.student) / f"{name}.ipynb")
        if sheet and graded:
            digests = answers.digests(merge(sheet.cells, [each.cell for each in graded.cells]).entries, {})
            old = notebook.written  # whose records must not be replaced by marks for other answers
            cells = {
                cell: each
                if old.answers.get(cell) == digests.get(cell)
                else replace(each, records={}, has_verdicts=False)
                for cell, each in old.cells.items()
            }
            notebook.written = Written(graded.work or digest_of(digests), digests, cells)
        else:
            notebook.written = replace(notebook.written, work=kept[-1].digest if kept else NOT_KEPT)


def _import_marks(assignment: Assignment, rows: SubmissionRows, records: RecordFolder) -> None:
    """Record another grader's automatic marks, with its graded notebooks, which may be all there is of the work."""
    folder, notebooks = assignment.folder("autograded", rows.student), rows.notebooks.items()
    graded = {
        f"{name}.ipynb": folder / f"{name}.ipynb" for name in rows.notebooks if (folder / f"{name}.ipynb").exists()
    }
    record = ImportedMarks(
        student=rows.student,
        scores={name: {cell: row["auto_score"] for cell, row in each.grades.items()} for name, each in notebooks},
        answers={name: each.written.answers for name, each in notebooks},
        works={name: each.written.work for name, each in notebooks},
        time=rows.time.replace(tzinfo=UTC).isoformat() if rows.time else "",
        digest=digest_of(records.keep_files(graded)),
    )
    records.add(record)


def record_other_graders(
    assignment: Assignment, store: HandIns, gradebook: Gradebook, save: Callable[[], None]
) -> None:
    """Record the submissions that nnkit did not enter last, such as those of `nbgrader autograde`."""
    changes, points = Changes(), gradebook.points()
    for found in gradebook.submissions(assignment.name, by_hand=True):
        is_ours = any(notebook.written.work for notebook in found.notebooks.values())
        if (is_ours and not has_changes(found)) or not found.notebooks or store.people.is_erased(found.student):
            continue
        (rows,) = gradebook.submissions(assignment.name, found.student)
        if not is_ours or _is_graded_by_another(assignment.course, rows):
            _identify_answers(assignment, rows, store)
        if not is_ours and not any(
            each.route == "submitted" for each in store.of(store.people.register(rows.student).id)
        ):
            _import_marks(assignment, rows, store.records)
        changes |= {notebook.id: notebook.written for notebook in rows.notebooks.values()}
        changes |= _notebook_changes(store.records, rows, points)
    _finish(gradebook, changes, save)
