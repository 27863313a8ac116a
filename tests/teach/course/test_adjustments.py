"""adjustments.csv, as people write it. Every student here is made up."""

import re
from datetime import UTC, date, datetime
from itertools import permutations
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course import adjustments
from nnkit.teach.course.policy import Policy

PARIS, DUE = ZoneInfo("Europe/Paris"), datetime(2026, 3, 2, 22, 59, tzinfo=UTC)
POLICIES = dict.fromkeys(["02-neuron", "09-iris"], Policy(PARIS))
EXPECTED = [("1", "02-neuron", "extension", DUE, "Zoë"), ("2", "02-neuron", "marks", -1.5, "")]
EXPECTED += [("3", "09-iris", "excused", 0, "x")]


def read(folder, rows, titles=adjustments.TEMPLATE, encoding="utf-8"):
    (folder / "adjustments.csv").write_bytes((titles + rows).encode(encoding))
    return adjustments.read(folder, POLICIES)


def described(found):
    return [(each.student, each.assignment, each.kind, each.until or each.marks, each.reason) for each in found]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        f'{adjustments.TEMPLATE}1,02,extension,2026-03-02 23:59,Zoë\n2, 02, marks, "-1,5",\n3,09,excused,,x',
        "Term 1\r\n\r\nID;Chapter;Type;Amount;Why;\r\n1;2;Extension;2 Mar 2026 23:59;Zoë;\r\n;;;;;\r\n"
        "2;2;marks;-1,5\r\n3;9;Excuse;yes;x;",
    ],
)
def test_adjustments_as_spreadsheets_save_them(tmp_path, text, encoding):
    assert described(read(tmp_path, text, "", encoding)) == EXPECTED


def test_a_column_of_notes_is_not_for_the_student(tmp_path):
    (found,) = read(tmp_path, "1,02,waive,Seems doubtful", "student,assignment,kind,Notes\n")
    assert "doubtful" not in repr(found)


def test_adjustments_in_a_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    rows = [
        [1, 2, "extension", datetime(2026, 3, 2, 23, 59), "Zoë"],
        [2, 2, "marks", -1.5],
        [3, 9, "excused", True, "x"],
    ]
    for row in [adjustments.TEMPLATE.strip().split(","), *rows, [4, 2, "extension", date(2026, 3, 2)]]:
        workbook.active.append(row)
    workbook.save(tmp_path / "adjustments.xlsx")
    *found, whole_day = read(tmp_path, "")
    assert described(found) == EXPECTED and whole_day.until == DUE.replace(second=59)
    with pytest.raises(UserError, match="both have rows"):
        read(tmp_path, "5,02,waive")
    workbook.active["D3"].number_format = "0%"
    workbook.save(tmp_path / "adjustments.xlsx")
    with pytest.raises(UserError, match=r"adjustments\.xlsx, row 3: '-150%' is no clear number"):
        read(tmp_path, "")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,02,extention,2 days,x", "row 2: 'extention' is no kind of adjustment. Did you mean extension?"),
        ("1,02,mark,7,x", "'mark' is no kind"),
        ("1,02,extension,03/04/2026,x", "4 March 2026 or 3 April 2026"),
        ("1,02,extension,,x", "needs a value"),
        ("1,02,extension,46096.7,x", "a spreadsheet's number for a date"),
        ("1,02,extension,2,x", "2 could be days or hours"),
        ("1,02,extension,2026-03-29 02:30", "does not exist"),
        ("1,02,extension,2026-10-25 02:30", "comes twice"),
        ("1,02,marks,1,5,x", "under no title"),
        ("1,02,marks,-2,5", "row 2: the value could be -2 or -2,5"),
        ("1,02,extension,1 day, 12 hours", "could be 1 day or 1 day, 12 hours"),
        ("1,02,extension,2026-03-05,17:00", "could be 2026-03-05 or 2026-03-05,17:00"),
        ('1,02,marks,"1,500"', "could be 1.5 or 1500"),
        ("1,02,marks,two,x", "no clear number"),
        ("1,02,marks,1 5", "no clear number"),
        ("1,02,excused,no", "takes no value"),
        ("1,,marks,2,x", "needs a student, an assignment"),
        ('1,02,excused,,"Ill\n2,02,marks,1,Appeal', "row 2: the quote before 'Ill' is never closed"),
        ('1,02,excused,,"Ill\n2,02,marks,1,"Appeal, upheld"', "row 2: the quote before 'Ill' is never closed"),
        ('1,02,excused,,"Ill\n2,02,marks,1,Appeal"', "row 2: a quote is not closed"),
    ],
)
def test_a_row_that_is_not_clear_is_refused(tmp_path, rows, cause):
    with pytest.raises(UserError, match=re.escape(cause)):
        read(tmp_path, rows)


@pytest.mark.parametrize(
    ("value_and_reason", "marks", "reason"),
    [
        ("-2,3 days late", -2, "3 days late"),
        ('"-2",5', -2, "5"),
        ("1.125,", 1.125, ""),
        ('1,"Ill:\nflu, fever, cough"', 1, "Ill:\nflu, fever, cough"),
        ('1,"Lost" laptop', 1, '"Lost" laptop'),
    ],
)
def test_rows_that_only_look_unclear(tmp_path, value_and_reason, marks, reason):
    (found,) = read(tmp_path, f"1,02,marks,{value_and_reason}")
    assert (found.marks, found.reason) == (marks, reason)


@pytest.mark.parametrize(
    ("rows", "readings"),
    [
        (["7,02,marks,1,Appeal", "007,all,marks,1.0,appeal"], "could add 1 or 2"),
        (["7,02,total,5", "7,2,total,8"], "could make the mark [58] or [58]"),
        (["7,02,total,5", "7,02,marks,1"], "could make the mark 5 or 6"),
        (["7,02,total,5", "7,02,excused"], "could excuse them or give them a mark"),
    ],
)
def test_rows_that_contradict_each_other_are_refused_in_any_order(tmp_path, rows, readings):
    for first, second in permutations(rows):
        with pytest.raises(UserError, match=f"rows 2 and 4, for 0*7 in 02-neuron, {readings}"):
            read(tmp_path, f"{first}\n8,02,marks,1,Appeal\n{second}")


@pytest.mark.parametrize(
    ("due", "value", "new"),
    [
        ("2026-03-28 23:59", "2 days", "2026-03-30 23:59"),
        ("2026-03-28 23:59", "48 hours", "2026-03-31 00:59"),
        ("2026-10-20 23:59", "1\N{NO-BREAK SPACE}week", "2026-10-27 23:59"),
        ("2026-10-24 09:00", "1.5 days", "2026-10-25 21:00"),
        ("2026-03-02 23:59", "2026-03-05 17:00", "2026-03-05 17:00"),
        ("2026-03-02 23:59", "2026-03-01 17:00", "2026-03-02 23:59"),
    ],
)
def test_days_keep_the_hour_on_the_clock_and_hours_are_hours(tmp_path, due, value, new):
    (extension,) = read(tmp_path, f"1,02,extension,{value}")
    due = datetime.fromisoformat(due).replace(tzinfo=PARIS).astimezone(UTC)
    assert f"{extension.extended(due, PARIS).astimezone(PARIS):%Y-%m-%d %H:%M}" == new


def test_an_extension_into_an_hour_that_comes_twice_is_refused(tmp_path):
    (extension,) = read(tmp_path, "1,02,extension,1 day")
    with pytest.raises(UserError, match=r"row 2: the new due date 2026-10-25 02:30 comes twice"):
        extension.extended(datetime(2026, 10, 24, 2, 30, tzinfo=PARIS), PARIS)
