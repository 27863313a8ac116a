"""`nnkit export term`: the term's total, in a column of the LMS's gradebook."""

import re
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.storage import atomic
from nnkit.teach.grading import enrolment
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.course_state import open_course
from nnkit.teach.lms import upload
from nnkit.teach.lms.roster import Column, Roster
from nnkit.teach.reports import exported, publish, summary
from nnkit.teach.term import report, table
from nnkit.teach.term.table import Row

NAMES = ("term", "total")
TITLE = re.compile(r"\b(term|total|overall)\b", re.I)


def _column(roster: Roster, wanted: str | None) -> Column:
    """Find the total's column. A gradebook's only column is probably an assignment's, so is not taken for granted."""
    if wanted:
        return upload.choose_column(roster, wanted, report.NAME)
    found = [column for column in roster.columns if TITLE.search(column.name)]
    if len(found) != 1:
        listed = "; ".join(column.title for column in roster.columns) or "none"
        raise UserError(
            f"Say which column takes the total, with --column. The candidates are: {listed}. "
            "An LMS's own total cannot be filled in, so make an item for this one, and export the gradebook again."
        )
    return found[0]


def _final(row: Row, roster: Roster) -> upload.FinalMark:
    ids = sorted([row.person.id, *row.person.other_ids], key=lambda each: len(roster.find(each)) != 1)
    if row.waits_for:
        held_back = "No total yet"
    elif row.percent is None:
        held_back = "No work that counts"
    elif all(entry.state in ("missing", "not-due", "excused") for entry in row.entries.values()):
        held_back = "Nothing handed in all term"
    else:
        held_back = ""
    return upload.FinalMark(ids[0], 100 * (row.least or 0), tuple(ids[1:]), row.person.name, held_back)


def export(root: Path, roster: Roster, asked: upload.Request) -> str:
    """Write the filled copy of the roster, and the term's own files. Returns a summary."""

    def enrol(state: AssignmentState) -> None:
        enrolment.recognise(state, roster)

    output = asked.destination(root.resolve() / publish.FOLDER, report.NAME)
    target = _column(roster, asked.column)
    term = table.read(root, enrol=enrol)
    report.write(term)
    if asked.auto_only:
        term = table.read(root, auto_only=True)
    finals = [_final(row, roster) for row in term.rows]
    filled = upload.fill(roster, target, finals, 100, asked.maximum, all_columns=asked.all_columns)
    atomic.write(output, roster.table.content())
    with open_course(root) as course:
        uploaded = [row for row, final in zip(term.rows, finals) if not final.held_back]
        exported.record(course.records.course, course.people, {row.person.id: row.percent or 0 for row in uploaded})
    return summary.printable([*report.summary(term), *filled.lines, filled.last_line(output)])
