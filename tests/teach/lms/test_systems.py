"""Whose each file of a download is. Every name and number here is made up."""

import io
import zipfile
from datetime import datetime
from pathlib import Path

import nbformat
import pytest

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.lms import systems
from nnkit.teach.pages import markdown

CANVAS = """\
Student,ID,SIS Login ID,Section,Group,Homework (9)
Points Possible,,,,,10
"Quill, Ada",41,ada,A,Team 3,
"Okoro, Bo",42,bo,A,Team 3,
"Rey, Li",43,li,A,Team 4,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade
Participant 11,Ada Quill,a@example.org,,Team 3,,10.00
Participant 12,Bo Okoro,b@example.org,,Team 4,,10.00
Participant 13,Seán O'Neil,s@example.org,,Team 3,,10.00
"""
GERMAN = """\
ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung
Teilnehmer/in11,Ada Quill,a@example.org,,Team 3,,"10,00"
Teilnehmer/in12,Bo Okoro,b@example.org,,Team 4,,"10,00"
Teilnehmer/in13,Seán O'Neil,s@example.org,,Team 3,,"10,00"
"""


class Read:
    def __init__(self, names, roster):
        self.lms, self.files = systems.recognise(Path(), names, "02-neuron")
        if roster:
            self.files = [self.lms.identify(file, roster) for file in self.files]
        self.owners = {file.path: [owner.id for owner in file.owners] for file in self.files}
        self.students = sorted({owner.id for file in self.files for owner in file.owners})
        self.said = "\n".join(systems.doubts(self.lms, self.files, names, roster))
        self.roster = roster


@pytest.fixture
def read(tmp_path):
    def read(*names, roster=""):
        (tmp_path / "r.csv").write_text(roster, encoding="utf-8")
        return Read(list(names), systems.read_roster(tmp_path / "r.csv") if roster else None)

    return read


@pytest.mark.parametrize(
    "stems",
    [
        ["ana_2026_10_03", "bo_2026_10_04"],
        ["ana_2026_10_13"],
        ["ana_2025_12_31_neuron", "bo_2026_1_2_neuron"],
        ["ana_3_10_2026", "bo_14_10_2026"],
        ["ana_20261003_1405_neuron", "bo_20261004_930_neuron"],
        ["ana_02_1_final", "bo_03_2_final"],
        ["ana_1_2_final", "bo_1_3_final"],
        ["ana_101_4410_neuron", "bo_101_4411_neuron"],
        ["Ana Reyes_4410_2_neuron", "bo-okoro_4411_1_neuron"],
        ["4410_2_ana", "4411_1_bo"],
        ["ana_1_text.v2", "bo_2_link.final"],
        ["hw_ana_attempt_2026-13-45-00-00-00_neuron"],
    ],
    ids=lambda stems: stems[0],
)
def test_peoples_own_names_for_files_are_no_lmss(read, stems):
    found = read(*(f"{stem}.ipynb" for stem in stems))
    assert (found.lms.name, found.students, found.said) == ("plain", sorted(stems), "")


@pytest.mark.parametrize(
    ("name", "student"),
    [
        ("शर्माप्रिया_41_9001_neuron.ipynb", "41"),
        ("สมชายใจดี_LATE_41_9001_neuron.ipynb", "41"),
        ("quillada_2026_880231_neuron.ipynb", "2026"),
        ("quillada_20261003_88023100_02.ipynb", "20261003"),
        ("quillada_41_9001_2026_10_03.ipynb", "41"),
    ],
)
def test_names_that_canvas_does_give(read, name, student):
    found = read(name)
    assert (found.lms.name, found.students, found.said) == ("Canvas", [student], "")


@pytest.mark.parametrize(
    "names", [["hw_2_4101_ana.ipynb", "hw_2_4102_bo.ipynb"], ["ana_1_2_final.ipynb", "bo_2_1_final.ipynb"]]
)
def test_names_that_could_be_either_are_said_to_be(read, names):
    assert "If they are not Canvas's" in read(*names).said


def test_a_number_does_not_give_work_to_another_person(read):
    found = read("ada_42_9001_neuron.ipynb", "reyli_43_9002_neuron.ipynb", roster=CANVAS)
    assert found.students == ["43", "ada_42_9001_neuron"] and "not the same person's" in found.said


def test_one_file_that_is_unlike_the_rest(read):
    canvas = ["quillada_41_9001_neuron.ipynb", "okorobo_42_9002_neuron.ipynb"]
    found = read(*canvas, "li.ipynb")
    assert found.students == ["41", "42"] and "not graded: li.ipynb" in found.said
    found = read(canvas[0], "li.ipynb", "mo.ipynb")
    assert found.students == ["li", "mo", "quillada_41_9001_neuron"] and canvas[0] in found.said
    found = read("Ada Quill_11_assignsubmission_file/neuron.ipynb", "li.ipynb", "mo/neuron.ipynb")
    assert found.students == ["Ada Quill", "li", "mo"] and "li.ipynb, mo/neuron.ipynb" in found.said


def test_the_roster_finds_a_student_behind_a_date_or_a_version(read):
    found = read("ada_2026_10_03.ipynb", "bo_v2 (1).ipynb", "li_2.ipynb", roster=CANVAS)
    assert found.students == ["ada", "bo", "li_2"]


@pytest.mark.parametrize(
    ("uploaded", "expected"),
    [
        (["helper-1.py"], {"helper.py": "helper-1.py"}),
        (["helper.py", "helper-2.py"], {"earlier-helper.py": "helper.py", "helper.py": "helper-2.py"}),
        (["data-1.csv"], {"data-1.csv": "data-1.csv", "data.csv": "data-1.csv"}),
        (["part-1.csv", "part-2.csv"], {"part-1.csv": "part-1.csv", "part-2.csv": "part-2.csv"}),
    ],
)
def test_a_file_uploaded_to_canvas_again_has_its_first_name(read, uploaded, expected):
    found = read(*(f"quillada_41_{9001 + i}_{name}" for i, name in enumerate(uploaded)))
    assert {file.own: file.path.rpartition("_")[2] for file in found.files} == expected


def test_a_canvas_group(read):
    found = read("team3_42_9001_neuron.ipynb", "team4_43_9002_neuron.ipynb", roster=CANVAS)
    assert list(found.owners.values()) == [["41", "42"], ["43"]] and found.said == ""
    assert read("okorobo_42_9001_neuron.ipynb", roster=CANVAS).students == ["42"]
    for roster in (CANVAS.replace("Group", "Notes"), ""):
        found = read("team3_42_9001_neuron.ipynb", roster=roster)
        assert found.students == ["42"] and "may be groups: team3" in found.said


@pytest.mark.parametrize("roster", [MOODLE, GERMAN], ids=["English", "German"])
def test_a_moodle_groups_number_is_no_participants(read, roster):
    team = "Team 3_12_assignsubmission_file/neuron.ipynb"
    assert read(team, roster=roster).students == ["Ada Quill", "Seán O'Neil"]
    found = read(team, roster=roster.replace("Team 3", ""))
    assert found.students == ["Team 3"] and "no student or group called Team 3" in found.said


def test_groups_in_other_downloads(read):
    for name in (
        "HW_Team 3_attempt_2026-03-02-21-14-07_n.ipynb",
        "7-3 - Team 3 - Bo Okoro - Mar 2, 2026 914 PM - n.zip",
    ):
        assert read(name, roster=CANVAS).students == ["41", "42"]


@pytest.mark.parametrize("word", ["Participant", "Teilnehmer_in", "Teilnehmerin", "Deltagare", "参加者"])
def test_blind_marking_in_any_language(read, word):
    names = [f"{word}_{number}_assignsubmission_file/neuron.ipynb" for number in (11, 12)]
    assert read(*names).students == ["Participant 11", "Participant 12"]
    blind = "ID,Status,Bewertung,Bestwertung\nTeilnehmer/in11,,,10\nTeilnehmer/in12,,,10\n"
    found = read(*names, roster=blind)
    assert [found.roster.find(student)[0].row for student in found.students] == [1, 2]
    assert systems.feedback_name(names[0]).split("_")[1] == "11"


@pytest.mark.parametrize("name", ["Seán ONeil", "ONeil Seán", "soneil Seán ONeil"])
def test_moodles_spelling_of_a_name(read, name):
    found = read(f"{name}_13_assignsubmission_file/neuron.ipynb", roster=MOODLE)
    assert found.students == ["Seán O'Neil"] == [person.name for person in found.roster.find("Seán ONeil")]


def test_local_times_have_no_zone(read):
    for name in ("HW_ada_attempt_2026-03-02-21-14-00_n.ipynb", "7-3 - Ada Quill - Mar 2, 2026 914 PM - n.ipynb"):
        assert read(name).files[0].time == datetime(2026, 3, 2, 21, 14)


def test_feedback_for_canvas_is_what_its_name_says():
    page = "<html><head><title>x</title></head><body><h1>17 / 21</h1></body></html>"
    name = systems.feedback_name("submissions/quillada_41_9001_neuron.ipynb")
    notebook = nbformat.reads(systems.feedback_file(name, page).decode(), 4)
    nbformat.validate(notebook)
    assert name == "quillada_41_9001_neuron.ipynb" and notebook.cells[0].outputs[0].data["text/plain"] == "17 / 21"
    packed = systems.feedback_file(systems.feedback_name("quillada_41_9001_work.zip"), page)
    assert zipfile.ZipFile(io.BytesIO(packed)).read("feedback.html").decode() == page
    assert systems.feedback_name("ana_2026_10_03.ipynb") is None


def test_feedback_for_canvas_has_formulas_as_tex_since_jupyter_strips_mathml():
    page = markdown.comment(r"Try $\frac12 x^2 < 1$: $$a \quad b$$")
    (shown,) = nbformat.reads(systems.feedback_file("a_41_9001_n.ipynb", page).decode(), 4).cells[0].outputs
    assert shown.data["text/plain"] == r"Try $\frac12 x^2 < 1$: $$a \quad b$$" and "<m" not in shown.data["text/html"]


@pytest.mark.parametrize("word", ["attempt", "poging", "Tentative", "Försök", "lần thử", "尝试"])
def test_blackboard_in_any_language(read, word):
    (file,) = read(f"HW1_a_quill_{word}_2026-03-02-21-14-07_my_neuron.ipynb").files
    assert (file.owners[0].id, file.own, file.time) == ("a_quill", "my_neuron.ipynb", datetime(2026, 3, 2, 21, 14, 7))


BRIGHTSPACE = (
    "OrgDefinedId,Last Name,First Name\n#2001,Quill,Ada\n#2002,Wei,Li\n#2003,Li,Wei\n#2004,Tan,Mo\n#2005,Tan,Mo\n"
)


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        *[
            (ada, ["2001"])
            for ada in ("Quill, Ada", "Quill Ada", "2001 Ada Quill", "2001 - Quill, Ada", "77 Ada Quill")
        ],
        ("Wei, Li", ["2002"]),
        ("2003 Li Wei", ["2003"]),
        ("2005 Mo Tan", ["2005"]),
        ("Tan, Mo", ["2004", "2005"]),
        ("Li Wei", []),
        ("2002 Ada Quill", []),
    ],
)
def test_brightspaces_forms_of_a_name(read, name, ids):
    found = read(f"70412-338101 - {name} - Mar 2, 2026 914 PM - neuron.ipynb", roster=BRIGHTSPACE)
    assert [person.id for person in found.roster.find(found.students[0])] == ids
    assert ("one each way round" in found.said) == (name == "Li Wei")


def brightspace(read, *stamps):
    return read(*(f"7-3 - Ada Quill - {stamp} - neuron.ipynb" for stamp in stamps))


@pytest.mark.parametrize(
    "stamps",
    [("02-03-2026 914 PM", "13-03-2026 1000"), ("03-02-2026 2114", "03-13-2026 1000 AM"), ("2 mars 2026 21h14",)],
)
def test_brightspaces_dates_are_all_read_the_same_way_round(read, stamps):
    found = brightspace(read, *stamps)
    assert found.files[0].time == datetime(2026, 3, 2, 21, 14) and found.said == ""


def test_brightspaces_dates_give_no_time_if_they_could_be_either_way_round(read):
    found = brightspace(read, "04-03-2026 914 PM", "02-03-2026 914 PM")
    assert [file.time for file in found.files] == [None, None] and "either way round" in found.said
    assert found.files[0].attempt > found.files[1].attempt
    assert {file.attempt for file in brightspace(read, "01-04-2026 914 PM", "02-03-2026 914 PM").files} == {0}
    with pytest.raises(UserError, match="cannot be read"):
        brightspace(read, "13-13-2026 914 PM")


TIMED = "Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (submission),Last modified (grade)"
TIMED_GERMAN = "ID,Name,Status,Gruppe,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)"


@pytest.mark.parametrize(
    ("titles", "written", "is_clear"),
    [
        (TIMED, "Monday, 2 March 2026, 9:14 PM", True),
        (TIMED, "Monday, March 2, 2026, 9:14 PM", True),
        (TIMED_GERMAN, "Montag, 2. März 2026, 21:14", True),
        (TIMED, "02/03/2026 21:14", False),
        (TIMED, "2 March 2026", False),
        (TIMED, "-", False),
    ],
)
def test_moodles_worksheet_gives_the_time(read, titles, written, is_clear):
    roster = f'{titles}\nParticipant 11,Ada Quill,,Team 3,,10,"{written}","Friday, 6 March 2026, 9:00 AM"\n'
    names = [f"{owner}_assignsubmission_file/n.ipynb" for owner in ("Ada Quill_11", "Team 3_70", "Ada Quill_99")]
    time = datetime(2026, 3, 2, 21, 14) if is_clear else None
    assert [file.time for file in read(*names, roster=roster).files] == [time, time, None]
