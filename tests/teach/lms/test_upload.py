"""Reading a roster, and filling it. Every name and number here is made up."""

import csv
import io

import openpyxl
import pytest

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.lms import upload
from nnkit.teach.lms.systems import read_roster
from nnkit.teach.lms.upload import FinalMark

WORKSHEET = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade,Grade can be changed
Participant 11,Ada Quill,,Team 3,,10.00,Yes
Participant 12,Bo Okoro,,Team 4,,10.00,No
Participant 13,Li Rey,,Team 3,,10.00,Yes
"""


@pytest.fixture
def roster(tmp_path):
    def roster(text):
        (tmp_path / "r.csv").write_text(text, encoding="utf-8")
        return read_roster(tmp_path / "r.csv")

    return roster


def filled(roster, marks, column=None, **options):
    """The upload's rows for some marks out of 20, and the summary."""
    marks = [FinalMark(*each) for each in marks.items()]
    lines = upload.fill(roster, upload.choose_column(roster, column, "02-neuron"), marks, 20, **options).lines
    text = roster.table.content().decode()
    return list(csv.reader(io.StringIO(text), delimiter=roster.table.separator)), "\n".join(lines)


def canvas(maximum):
    return f'Student,ID,Section,Neuron (9)\nPoints Possible,,,"{maximum}"\n"Quill, Ada",41,A,\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Username,Neuron\n41,\n", "does not say what Neuron is out of"),
        ("First name,Surname,ID number,Assignment: Neuron (Real),Course total (Real)\nA,Q,41,-,-\n", "does not say"),
        (canvas("1.000"), "could be 1 or 1000"),
        (canvas("1,000"), "could be 1 or 1000"),
        ("Username;Neuron [Total Pts: 2,500 Score] |7\n41;\n", "2.5 or 2500"),
        (canvas("0.00"), "cannot be scaled"),
        (canvas("(read only)"), "cannot be scaled"),
    ],
)
def test_a_maximum_is_never_guessed(roster, text, cause):
    with pytest.raises(UserError, match=f"{cause}.*--maximum"):
        filled(roster(text), {"41": 15})
    assert "750" in filled(roster(text), {"41": 15}, maximum=1000)[0][-1]


def test_canvas_is_not_sent_an_unclear_maximum_back(roster):
    assert [row[-1] for row in filled(roster(canvas("1,000")), {"41": 15}, maximum=1000)[0][1:]] == ["1000", "750"]


@pytest.mark.parametrize("maximum", [0, -1, float("nan"), float("inf")])
def test_a_maximum_that_is_given_must_be_one(roster, maximum):
    with pytest.raises(UserError, match="above 0"):
        filled(roster(canvas(10)), {"41": 15}, maximum=maximum)


@pytest.mark.parametrize(
    ("maximum", "mark"),
    [
        ("1,000.00", "750"),
        ("1.000,00", "750"),
        ("1 000", "750"),
        ("1.000E+03", "750"),
        ("1'000", "750"),
        ("10.00000", "7.5"),
        ("10,0", "7,5"),
    ],
)
def test_a_clear_maximum(roster, maximum, mark):
    assert filled(roster(canvas(maximum)), {"41": 15})[0][-1][-1] == mark


@pytest.mark.parametrize(
    "row",
    [
        "Total,,,7",
        "TOTAL:,83,,7",
        ",Average,,7",
        "Class average,,,7",
        "Mean,,,7",
        "Std. Dev,,,1",
        "Yhteensä,,,7",
        "---,---,---,---",
        '"Student, Test",99,A,',
        "Student,ID,Section,Neuron (9)",
    ],
)
def test_rows_that_are_no_students(roster, row):
    found = roster(f"{canvas(10)}Max,42,A,\nMean,43,A,\n{row}\n")
    assert [person.id for person in found.people] == ["41", "42", "43"]


def test_rows_that_are_no_students_in_a_list_of_usernames(roster):
    found = roster("Username,HW [Total Pts: 10 Score] |7\nmax,\nada_previewuser,\nTotal,3\nMean,3\n")
    assert [person.id for person in found.people] == ["max"]


@pytest.mark.parametrize("word", ["undergraduate", "student-", "Matrikelnummer ", "学生"])
def test_a_long_word_and_a_number_is_just_an_id(roster, word):
    found = roster(f"ID,Name,Neuron,Year\n{word}1,Ada Quill,,2026\n{word}2,Bo Okoro,,2026\nvisitor,Li Rey,,2026\n")
    assert [person.id for person in found.people] == [f"{word}1", f"{word}2", "visitor"] and not found.by_name
    assert [column.title for column in found.columns] == ["Neuron", "Year"]


def test_a_worksheet_in_a_language_that_is_not_listed(roster):
    titles = "Tunniste,Koko nimi,Tila,Arvosana,Maksimi,Voi muuttaa,Muokattu (palautus),Muokattu (arvosana)"
    rows, _ = filled(roster(f"{titles}\nOsallistuja 11,Ada Quill,,,40,Kyllä,-,-\n"), {"Ada Quill": 15})
    assert rows[1][3] == "30"


def test_canvas_is_sent_no_other_marks(roster):
    text = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Notes,Quiz (8),Neuron (9),Override Score\n"
        "    Points Possible,,,,,,5.00,10.00,\n"
        '"Quill, Ada",41,s1,ada,A,ill,3.00,,80\n'
    )
    rows, said = filled(roster(text), {"41": 15})
    assert rows == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Neuron (9)"],
        ["    Points Possible", "", "", "", "", "10.00"],
        ["Quill, Ada", "41", "s1", "ada", "A", "7.5"],
    ]
    assert "left out" in said
    assert filled(roster("ID,Quiz,Neuron\n41,3,\n"), {"41": 15}, maximum=20)[0][1] == ["41", "3", "15"]


def test_what_moodle_would_skip_is_said(roster):
    rows, said = filled(roster(WORKSHEET), {"Ada Quill": 21, "Bo Okoro": 15})
    assert [row[4] for row in rows[1:]] == ["10", "", ""]
    assert "Ada Quill (10.5)" in said and "Locked or overridden in the LMS, so left as it was (1): Bo Okoro" in said
    assert "second time" in said


def test_moodles_maximum_is_that_of_every_row(roster):
    assert filled(roster(WORKSHEET.replace("10.00", "", 1)), {"Ada Quill": 15})[0][1][4] == "7.5"
    with pytest.raises(UserError, match=r"out of 20 or 10\.00"):
        filled(roster(WORKSHEET.replace("10.00", "20", 1)), {"Ada Quill": 15})


def test_gradescopes_maximum(roster):
    assert filled(roster("Name,SID,HW,HW - Max Points\nAda Quill,007,,10.0\n"), {"007": 15})[0][1][2] == "7.5"


def test_a_groups_mark_goes_to_its_members(roster):
    assert [row[4] for row in filled(roster(WORKSHEET), {"Team 3": 15})[0][1:]] == ["7.5", "", "7.5"]
    rows, said = filled(roster(WORKSHEET), {"Team 3": 15, "Li Rey": 2})
    assert rows[3][4] == "" and "several ids, so left as it was (1): Li Rey" in said


def test_a_workbook_is_read_and_its_upload_is_csv(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Exported on Monday"])
    sheet = workbook.create_sheet("Marks")
    for row in [["Student", "ID", "Neuron (9)"], ["Points Possible", None, 10], ['Quill, "Zoë"', 41.0], ["Bo", 42]]:
        sheet.append(row)
    workbook.save(path := tmp_path / "r.xlsx")
    assert filled(read_roster(path), {"41": 15})[0][2:] == [['Quill, "Zoë"', "41", "7.5"], ["Bo", "42", ""]]
    assert upload.Request(path).destination(tmp_path, "hw").name == "hw-upload.csv"
    workbook.copy_worksheet(sheet)
    workbook.save(path)
    with pytest.raises(UserError, match="several sheets: Marks, Marks Copy"):
        read_roster(path)
