"""adjustments.csv: the exceptions to the course's policy, a row for each."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from bs4 import UnicodeDammit

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course.policy import Policy
from nnkit.teach.tables import times
from nnkit.teach.tables.spelling import Vocabulary, assignment_called, plain

FILE = "adjustments.csv"
TEMPLATE = "student,assignment,kind,value,reason\n"
MOST_BYTES = 5 * 2**20
KIND_SPELLINGS = {
    "extension": "extend extended due due_date new_due new_due_date deadline extension_days days",
    "excused": "excuse excusal exempt exemption ex",
    "marks": "mark points adjust adjustment add added bonus extra extra_credit",
    "deduct": "deduction take taken subtract penalty",
    "waive": "waived waiver on_time",
    "total": "final_mark override",
}
KINDS = Vocabulary("kind of adjustment", **KIND_SPELLINGS)
COLUMNS = Vocabulary(
    "column of adjustments",
    student="student_id id username email",
    assignment="chapter",
    kind="type action what",
    value="amount until",
    reason="why comment comments note notes remarks",
    name="student_name full_name",  # for the instructor's own eyes
)
NUMBER = re.compile(r"[+-]?\d*[.,]?\d+")
YES, NO = ("", "yes", "y", "true", "1", "1.0", "x"), ("no", "n", "false", "0", "0.0")


@dataclass(frozen=True)
class Adjustment:
    """An extension has `until` or `extra`. "marks" adds `marks`, and "total" makes them the student's whole mark."""

    line: int
    student: str  # as it was typed
    assignment: str
    kind: Literal["extension", "excused", "marks", "waive", "total"]
    reason: str
    until: datetime | None = None
    extra: timedelta = timedelta()
    marks: float = 0


def overruled(rows: list[Adjustment]) -> dict[Adjustment, str]:
    """Those of one student's rows for one assignment that their last `total` leaves without effect, each with why."""
    totals = [row for row in rows if row.kind == "total"]
    if not totals:
        return {}
    why = f"row {totals[-1].line} sets the whole mark of {totals[-1].student}"
    return {row: why for row in rows if row.kind in ("marks", "total") and row is not totals[-1]}


def repeated(rows: list[Adjustment]) -> list[Adjustment]:
    """Those of one student's rows that add the same marks as an earlier one, for the same reason."""
    first: dict[tuple[float, str], Adjustment] = {}
    added = [row for row in rows if row.kind == "marks"]
    return [row for row in added if first.setdefault((row.marks, row.reason), row) is not row]


def _number(text: str) -> float:
    digits = text.replace("−", "-").replace("–", "-").replace(" ", "")
    if not NUMBER.fullmatch(digits) or re.search(r"[1-9]\d*,\d{3}$", digits):
        raise UserError(f"{text!r} is no clear number. Write it like 2, -1 or 0.5.")
    return float(digits.replace(",", "."))


def _extension(blank: Adjustment, value: str, policy: Policy) -> Adjustment:
    """A number alone is a number of days."""
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", value):
        raise UserError(f"{value} looks like a spreadsheet's number for a date. Write it like 2026-03-02 23:59.")
    extra = times.duration(f"{value} days" if NUMBER.fullmatch(value) else value)
    if extra is not None:
        return replace(blank, extra=extra)
    if not value:
        raise UserError('an extension needs a value: the new due date, or a length of time such as "2 days".')
    return replace(blank, until=times.in_zone(times.moment(value), policy.zone))


def _filled(blank: Adjustment, kind: str, value: str, policy: Policy) -> Adjustment | None:
    """The adjustment that a kind and a value make, or None if the value says "no"."""
    if kind == "extension":
        return _extension(blank, value, policy)
    if kind == "marks":
        return replace(blank, kind="marks", marks=_number(value))
    if kind == "deduct":
        return replace(blank, kind="marks", marks=-abs(_number(value)))
    if kind == "total":
        total = _number(value)
        if total < 0:
            raise UserError(f"a total cannot be {value}. To take marks off, make the kind `marks`.")
        return replace(blank, kind="total", marks=total)
    if value.lower() in NO:
        return None
    if value.lower() not in YES:
        raise UserError(f"{kind} takes no value, and has {value!r}. Leave the value empty, or write yes.")
    return replace(blank, kind="excused" if kind == "excused" else "waive")


def _titles(row: list[str]) -> list[str]:
    """A kind may have a column of its own, in place of the two columns for kind and value."""
    has_value = any(title in COLUMNS and COLUMNS.meaning(title) == "value" for title in row)
    titles = []
    for title in row:
        if plain(title) == "adjustment" and has_value:
            titles.append("kind")
        elif title in KINDS:
            titles.append(KINDS.meaning(title))
        else:
            titles.append(COLUMNS.meaning(title) if title else "")
    for title in filter(None, titles):
        if titles.count(title) > 1:
            raise UserError(f"two columns mean {title}. Keep one of them.")
    return titles


def _from_row(line: int, titles: list[str], row: list[str], policies: dict[str, Policy]) -> Iterator[Adjustment]:
    if any(row[len(titles) :]) or any(cell and not title for title, cell in zip(titles, row)):
        raise UserError("a cell stands under no title. Put a value or a reason that has a comma in quotes.")
    cells = dict.fromkeys(COLUMNS.words, "") | dict(zip(titles, row))
    asked = [(kind, cells[kind]) for kind in KINDS.words if cells.get(kind)]
    if cells["kind"]:
        kind = KINDS.meaning(cells["kind"])
        if not cells.get(kind):
            asked.append((kind, cells["value"]))
    if not (cells["student"] and cells["assignment"] and asked):
        raise UserError("a row needs a student, an assignment, and a kind such as extension, excused or marks.")
    is_for_all = cells["assignment"].lower() in ("all", "*")
    for name in policies if is_for_all else [assignment_called(cells["assignment"], policies)]:
        blank = Adjustment(line, cells["student"], name, "extension", cells["reason"])
        for kind, value in asked:
            if adjustment := _filled(blank, kind, value, policies[name]):
                yield adjustment


def _rows(text: str) -> list[list[str]]:
    """The rows from the titles down, with empty ones in place of any above. No rows, if there are no titles."""
    for separator in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        rows = [[cell.strip() for cell in row] for row in reader]
        for top, row in enumerate(rows):
            if {"student", "assignment"} <= {COLUMNS.meaning(cell) for cell in row if cell in COLUMNS}:
                return [[] for _ in range(top)] + rows[top:]
    return []


def read(root: Path, policies: dict[str, Policy]) -> list[Adjustment]:
    """Every adjustment in the course. `policies` has each assignment's policy, for its time zone."""
    path = root / FILE
    if not path.exists():
        return []
    if path.stat().st_size > MOST_BYTES:
        raise UserError(f"{path} is over {MOST_BYTES // 2**20} MB, far more than a list of exceptions.")
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    try:
        rows = _rows(text)
    except csv.Error as error:
        raise UserError(f"{path} cannot be read as CSV: {error}") from None
    if text.strip() and not rows:
        raise UserError(f"{path} has no row of titles. Save it as CSV, with this first row: {TEMPLATE.strip()}")
    found: list[Adjustment] = []
    titles: list[str] = []
    for line, row in enumerate(rows, start=1):
        try:
            if any(row) and not titles:
                titles = _titles(row)
            elif any(row):
                found += _from_row(line, titles, row, policies)
        except UserError as error:
            raise UserError(f"In {path}, row {line}: {error}") from None
    return found
