"""From a download to an upload. Every name and number here is made up."""

import csv
import json
import re
import zipfile

import pytest

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.lms import archives, upload
from nnkit.teach.lms.systems import read_roster
from tests.terms import zipped

WRONG = "def relu(t):\n    return np.max(t, 0)"


GRADESCOPE = """
submission_1:
  :submitters:
  - {":name": Ada Quill, ":email": ada@example.org, ":sid": 007}
  - {":name": Bo Okoro, ":email": bo@example.org, ":sid": }
  :created_at: 2026-03-02 21:14:07.000000000 Z
"""
# Each file with its student and what becomes of it.
DOWNLOADS = {
    "Canvas": {
        "quillada_4101_880231_neuron.ipynb": ("4101", "superseded"),
        "quillada_4101_880299_neuron-1.ipynb": ("4101", "graded"),
        "van_dörp_LATE_4102_880377_hw_1_2_final.zip": ("4102", "graded"),
        "LATE_anon_x7Kp2_880400_neuron.ipynb": ("anon_x7Kp2", "graded"),
        "reyli_4103_text.html": ("4103", "not graded"),
        "notes.txt": ("", "belongs to no student"),
    },
    "Moodle": {
        "Ada Quill_5531_assignsubmission_file/neuron.ipynb": ("Ada Quill", "graded"),
        "Bo Okoro_5532_assignsubmission_file_/sub/Untitled.ipynb": ("Bo Okoro", "graded"),
        "Li Rey_5533_assignsubmission_file_neuron.ipynb": ("Li Rey", "not graded: several"),
        "Li Rey_5534_assignsubmission_file_neuron.ipynb": ("Li Rey", "not graded: several"),
    },
    "Blackboard": {
        "HW_1_a_quill_attempt_2026-03-02-21-14-07.txt": ("a_quill", "graded"),
        "HW_1_a_quill_attempt_2026-03-02-21-14-07_neuron.ipynb": ("a_quill", "graded"),
        "HW_1_a_quill_attempt_2026-03-01-09-00-00_neuron.ipynb": ("a_quill", "superseded"),
        "HW_1_bokoro_attempt_2026-03-01-09-00-00_neuron.ipynb": ("bokoro", "graded"),
        "HW_1_bokoro_attempt_2026-03-03-09-00-00_scan.pdf": ("bokoro", "holds no such"),
    },
    "Brightspace": {
        "70412-33810 - Ada Quill - Mar 2, 2026 914 PM - neuron.ipynb": ("Ada Quill", "graded"),
        "70412-33810 - Ada Quill - Mar 2, 2026 1130 AM - neuron.ipynb": ("Ada Quill", "superseded"),
        "70413-33810 - Bo Okoro - Mar 2, 2026 9:14 PM/a - b.ipynb": ("Bo Okoro", "graded"),
    },
    "plain": {"ada.ipynb": ("ada", "graded"), "bo/02-neuron/neuron.ipynb": ("bo", "graded")},
}


def collected(term, names, around="", **options):
    notebook = term.work()
    contents = {"ipynb": notebook, "zip": zipped({"work/neuron.ipynb": notebook}), "yml": GRADESCOPE}
    files = {around + name: contents.get(name.rpartition(".")[2], "Name: Ada Quill (a_quill)") for name in names}
    return term.grade(term.download(files | {"__MACOSX/._x": "", f"{around}.ipynb_checkpoints/x.ipynb": ""}), **options)


@pytest.mark.parametrize("around", ["", "submissions/"])
@pytest.mark.parametrize("lms", DOWNLOADS)
def test_every_file_is_accounted_for(term, lms, around):
    collected(term, DOWNLOADS[lms], around)
    account = term.table("grades/02-neuron-files.csv")
    assert f"A {lms} download" in term.said and len(account) == len(DOWNLOADS[lms])
    for row in account:
        owner, fate = DOWNLOADS[lms][row["file"].removeprefix(around)]
        assert row["student"] == owner and row["outcome"].startswith(fate), row


def test_a_gradescope_group_and_its_time(term):
    rows = collected(term, ["submission_metadata.yml", "submission_1/n.ipynb"], "export/")
    assert "A Gradescope download" in term.said and list(rows) == ["007", "bo@example.org"]
    assert (term.root / "submitted/007/02-neuron/timestamp.txt").read_text() == "2026-03-02 21:14:07.000000 UTC"


@pytest.mark.parametrize("first_without_it", [False, True])
def test_moodles_roster_tells_namesakes_apart(term, first_without_it):
    people = [(5531, "Ada Quill", "a"), (5533, "Li Rey", "li1"), (5534, "Li Rey", "li2"), (5540, "Mo Tan", "m")]
    lines = [f"Participant {number},{name},{user}@example.org,,10.00" for number, name, user in people]
    roster = term.write("r.csv", "\n".join(["Identifier,Full name,Email address,Grade,Maximum Grade", *lines]))
    if first_without_it:
        assert collected(term, DOWNLOADS["Moodle"])["Li Rey"]["status"] == "ambiguous"
    rows = collected(term, DOWNLOADS["Moodle"], roster=roster)
    assert {student: (row["status"], row["notes"]) for student, row in rows.items()} == {
        "Ada Quill": ("graded", ""),
        "Bo Okoro": ("graded", "not on the roster"),
        "li1@example.org": ("graded", ""),
        "li2@example.org": ("graded", ""),
        "Mo Tan": ("missing", "nothing was handed in"),
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"../out.ipynb": ""}), "leaves it"),
        (zipped({"a/" * 30 + "x": ""}), "deep"),
        (zipped({"big": "0" * 2000}), "more than"),
        (zipped(dict.fromkeys("abcd", "")), "more than"),
        (b"not a zip", "cannot be opened"),
    ],
    ids=["outside", "deep", "large", "many", "broken"],
)
def test_an_archive_past_a_limit_is_refused(tmp_path, content, cause):
    (tmp_path / "d.zip").write_bytes(content)
    with pytest.raises(UserError, match=cause):
        archives.unzip(tmp_path / "d.zip", tmp_path / "inside", 3, 1000)
    assert [path.name for path in tmp_path.iterdir()] == ["d.zip"]


# A gradebook whose last @ is where the mark belongs, the student who has 15 of 20, and the mark.
ROSTERS = {
    "canvas": (
        "Student,ID,Section,Neuron (9021),Quiz (9022)\n,,,Manual Posting,\n    Points Possible,,,10.00,5.00\n"
        '"Quill, Zoë",4101,A,@,3.50\n"Okoro, Bo",4102,A,EX,\n',
        "4101",
        "7.5",
    ),
    "excel": ("My course;;\n\nSTUDENT;id;Neuron (9021)\nPoints Possible;;10,00\n;;\nQuill, Zoë;41;@\n", "0041", "7,5"),
    "moodle": (
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung\n"
        'Teilnehmer/in5531,Zoë Quill,z@example.org,,@,"100,00"\n',
        "Zoë Quill",
        "75",
    ),
    "canvas, rearranged": (
        "Section,ID,Student,Neuron (9021)\n,,Points Possible,10\nSection 1,41.0,Zoë,@\nSection 2,42.0,Bo,\n",
        "41",
        "7.5",
    ),
    "moodle, rearranged": (
        "Full name,Identifier,Grade,Maximum Grade\n,,points,points\nZoë Quill,Participant 5531,@,40\n"
        "Bo Okoro,Participant 5532,,40\nTotal,,,80\n",
        "Zoë Quill",
        "30",
    ),
    "blackboard": (
        '"Username"\t"Homework 1 [Total Pts: 10 Score] |481516"\n"zquill"\t"@"\n"bokoro"\t""',
        "ZQuill",
        "7.5",
    ),
    "brightspace": (
        "OrgDefinedId,Last Name,First Name,HW Points Grade <Numeric MaxPoints:40>,End-of-Line Indicator\n"
        "#007,Quill,Zoë,@,#\n",
        "Zoë Quill",
        "30",
    ),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", ROSTERS)
def test_one_cell_is_filled_and_every_other_byte_is_kept(tmp_path, kind, ending, encoding):
    text, student, mark = ROSTERS[kind]
    before, _, after = text.replace("\n", ending).rpartition("@")
    (tmp_path / "r.csv").write_bytes((before + after).encode(encoding))
    roster, marks = read_roster(tmp_path / "r.csv"), [upload.FinalMark(student, 15), upload.FinalMark("4102", 15)]
    upload.fill(roster, upload.choose_column(roster, None, "02-neuron"), marks, 20, all_columns=True)
    assert roster.table.content() == (before + mark + after).encode(encoding)


def test_an_unclear_column_is_asked_for(tmp_path):
    (tmp_path / "r.csv").write_text("Student,ID,Homework 1 (11),Homework 10 (12),Final Score\nA,1,,,\n")
    with pytest.raises(UserError, match=r"candidates are: Homework 1 \(11\); Homework 10 \(12\)\.$"):
        upload.choose_column(read_roster(tmp_path / "r.csv"), None, "02-neuron")
    assert upload.choose_column(read_roster(tmp_path / "r.csv"), "homework 1", "02-neuron").index == 2


def test_a_week_with_canvas(course):
    odd = "def relu(t):\n    return t * {} + 7"
    work = {"a_1_11": {}, "b_LATE_2_12": {"relu": WRONG}, "c_3_13": {"relu": WRONG}}
    work |= {"d_4_14": {"relu": odd.format(3)}, "e_5_15": {"relu": odd.format("(1 + 2)")}}
    files = {f"{name}_neuron.ipynb": json.dumps(course.solved(**cells)) for name, cells in work.items()}
    (course.root / "d.zip").write_bytes(zipped(files | {"f_6_16_neuron.ipynb": ""}))
    people = "".join(f'"Up, Made {i}",{i},\n' for i in range(1, 8))
    (course.root / "r.csv").write_text(f"Student,ID,Homework (9)\nPoints Possible,,42\n{people}")
    rows = course.grade("d.zip", "--roster", "r.csv")
    assert [row["score"] or row["status"] for row in rows.values()] == ["18", *["17"] * 4, "unreadable", "missing"]
    assert rows["2"]["name"] == "Made 2 Up"
    assert re.fullmatch(r"carries text of the published solutions \(.*\); late", rows["2"]["notes"])
    glance = (course.root / "grades/02-neuron.html").read_text()
    assert (
        "2 of 5</strong> in <code>relu</code>: collapsed" in glance
        and "2</strong> in <code>relu</code>, which" in glance
    )
    with course.gradebook() as book:
        grade = book.find_grade("never_settles", "neuron", course.chapter, "1")
        grade.manual_score, grade.extra_credit = 2, 0.25
        book.db.commit()

    def uploaded(*options):
        course.said = course.run("nnkit", "export", "02", "--roster", "r.csv", *options)
        return [row[2] for row in csv.reader((course.root / "grades/02-neuron-upload.csv").read_text().splitlines())][
            2:
        ]

    assert uploaded() == ["40.5", *[""] * 6] and "scaled from 21 to 42" in course.said and "(4)" in course.said
    assert uploaded("--auto-only") == ["40.5", *["34"] * 4, "", ""]
    with zipfile.ZipFile(course.root / "grades/02-neuron-feedback.zip") as pages:
        assert pages.namelist() == [f"{name}_neuron.ipynb" for name in work]
        assert b"20.25 / 21" in pages.read("a_1_11_neuron.ipynb")
