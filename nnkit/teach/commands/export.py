"""`nnkit export`: bring the reports up to date, write the upload for the LMS, and pack the feedback for it."""

import zipfile
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.storage import atomic
from nnkit.teach.commands import export_term
from nnkit.teach.course.assignment import sources
from nnkit.teach.course.config import course_directory
from nnkit.teach.grading import autograde, choosing, enrolment
from nnkit.teach.grading.assignment_state import AssignmentState, open_assignment
from nnkit.teach.grading.marks import StudentMark
from nnkit.teach.lms import systems, upload
from nnkit.teach.lms.roster import Roster
from nnkit.teach.reports import exported, feedback, publish, summary
from nnkit.teach.tables.spelling import assignments_called

UNMARKED, HELD = "Written answers not marked yet (see --auto-only)", "Held back"


def _final(mark: StudentMark, state: AssignmentState, roster: Roster, auto_only: bool) -> upload.FinalMark:
    person = state.people.by_id[mark.student]
    ids = sorted([person.id, *person.other_ids], key=lambda each: len(roster.find(each)) != 1)
    if mark.is_ready(auto_only=auto_only):
        held_back = ""
    elif mark.is_held:
        held_back = HELD
    else:
        held_back = UNMARKED if mark.status == "graded" else "No graded work"
    return upload.FinalMark(ids[0], mark.total or 0, tuple(ids[1:]), mark.name, held_back, mark.status == "excused")


def _feedback_name(state: AssignmentState, student: str) -> str | None:
    """Name a student's page as the LMS wants it, from the name of their latest work in its download."""
    order = choosing.in_order(state.store.kept(student), state.policy.zone)
    for path in [*(path for each in reversed(order) for path in each.paths), str(state.setting("lms-file", student))]:
        if name := systems.feedback_name(path):
            return name
    return None


def _pack_feedback(state: AssignmentState, marks: list[StudentMark], output: Path) -> bool:
    """Zip the feedback, if the LMS takes any. A group has one page, which must not show one member's adjustments."""
    by_name: dict[str, list[StudentMark]] = {}
    for mark in marks:
        if mark.status == "graded" and not mark.is_held and (name := _feedback_name(state, mark.student)):
            by_name.setdefault(name, []).append(mark)
    if not by_name:
        output.unlink(missing_ok=True)
        return False
    with atomic.replacing(output) as part, zipfile.ZipFile(part, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, sharing in by_name.items():
            for mark in [mark for mark in sharing if len(sharing) == 1 or not mark.adjustments][:1]:
                if notebooks := publish.graded_notebooks(mark):
                    packed.writestr(name, systems.feedback_file(name, feedback.page(state, mark, notebooks)))
    return True


def export(
    root: Path,
    chapter: str,
    source: Path,
    column: str | None,
    auto_only: bool,
    output: Path | None,
    maximum: float | None = None,
    all_columns: bool = False,
) -> str:
    """Write the filled copy of `source`. Returns a summary."""
    roster = systems.read_roster(source)
    asked = upload.Request(source, column, auto_only, output, maximum, all_columns)
    if chapter.lower() in export_term.NAMES and not assignments_called(chapter, sources(course_directory(root))):
        return export_term.export(root, roster, asked)
    return _export_assignment(root, chapter, roster, asked)


def _export_assignment(root: Path, chapter: str, roster: Roster, asked: upload.Request) -> str:
    """Write one assignment's upload, and the feedback zip if the LMS takes one."""
    with open_assignment(root, chapter) as state:
        name, folder = state.name, state.root / publish.FOLDER
        output = asked.destination(folder, name)
        if not state.has_begun:
            raise UserError(f"Nobody has been graded for {name} yet. Run `nnkit grade` first.")
        target = upload.choose_column(roster, asked.column, name)
        enrolment.recognise(state, roster)
        state.refresh()
        autograde.rebuild(state)
        marks = publish.write_all(state)
        finals = [_final(mark, state, roster, asked.auto_only) for mark in marks if mark.status != "missing"]
        filled = upload.fill(
            roster, target, finals, state.assignment.points, asked.maximum, all_columns=asked.all_columns
        )
        lines = filled.lines + summary.attention(state, [mark for mark in marks if mark.status != "missing"])
        lines += exported.since_upload(state, marks)
        atomic.write(output, roster.table.content())
        ready = [mark for mark in marks if mark.is_ready(auto_only=asked.auto_only)]
        exported.record(state.records, state.people, {mark.student: mark.total or 0 for mark in ready})
        lines.append(filled.last_line(output))
        if _pack_feedback(state, marks, folder / f"{name}-feedback.zip"):
            lines.append(f"The feedback to upload is {folder / f'{name}-feedback.zip'}.")
    return summary.printable(lines)
