"""Policy is applied on reading: due dates, penalties, exceptions and groups."""

import pytest

from nnkit.runtime.notebooks.errors import UserError
from tests.terms import CHAPTER, RIGHT, WRONG

POLICY = 'timezone = "America/New_York"\nlate_penalty = "{}"\ngrace = "{}"\n[assignments.02]\ndue = "2026-03-02 23:59"'
TITLES = "student,assignment,kind,value,reason\n"
PLUGIN = """
from nbgrader.plugins import BasePlugin

class AMarkAnHour(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 3600
"""


def test_each_day_begun_costs_its_share_after_the_grace_period(term):
    term.write("course.toml", POLICY.format("25% per day", "15 minutes"))
    times = {"2026-03-03 00:14": 6, "2026-03-03 00:15": 4.5, "2026-03-03 23:59": 4.5, "2026-03-04 00:00": 3}
    times |= {"2026-03-03T04:59:00Z": 6, "2026-03-03 14:15 Asia/Tokyo": 4.5, "2026-04-01": 0}
    term.hand_in("ana")
    for at, score in times.items():
        assert float(term.grade(None, "ana", at=at)["ana"]["score"]) == score, at
    assert term.runs == 1


def test_a_day_late_ends_at_the_same_hour_when_the_clocks_change(term):
    term.write("course.toml", POLICY.format("25% per day", "0").replace("03-02", "03-07"))  # they go forward on the 8th
    term.hand_in("ana")
    for at, score in {"2026-03-08 23:58": "4.5", "2026-03-09 00:30": "3"}.items():
        assert term.grade(None, "ana", at=at)["ana"]["score"] == score
    with pytest.raises(UserError, match="does not exist"):
        term.grade(None, "ana", at="2026-03-08 02:30")


def test_a_time_in_a_file_name_is_local(term):
    download = term.download({"HW_ana_attempt_2026-03-02-23-30-00_neuron.ipynb": term.work()})
    term.write("course.toml", 'late_penalty = "zero"\ndue = 2026-03-02T23:59:00+09:00')
    assert "gives no timezone" in term.grade(download)["ana"]["notes"] and term.export() == {}
    term.write("course.toml", 'timezone = "Asia/Tokyo"\nlate_penalty = "zero"\ndue = 2026-03-02T23:59:00')
    assert term.export() == {"ana": 6}
    term.grade()
    assert (term.root / f"submitted/ana/{CHAPTER}/timestamp.txt").read_text().startswith("2026-03-02 14:30")


@pytest.mark.parametrize(
    ("penalty", "grace", "exception", "score", "is_uploaded"),
    [
        ("none", "0", "", 6, True),
        ("zero", "0", "", 0, True),
        ("zero", "1 hour", "", 6, False),
        ("25% per day", "0", "", 4.5, False),
        ("zero", "0", "ana,02,extension,2 days,ill", 6, False),
        ("zero", "0", "ana,02,extension,2999-01-01,ill", 6, True),
        ("25% per day", "0", "ana,02,waive,,ill", 6, True),
    ],
)
def test_canvas_says_late_but_not_by_how_much(term, penalty, grace, exception, score, is_uploaded):
    term.write("course.toml", POLICY.format(penalty, grace))
    term.write("adjustments.csv", TITLES + exception)
    download = term.download({"ana_LATE_1_501_neuron.ipynb": term.work(), "bo_2_502_neuron.ipynb": term.work()})
    assert float(term.grade(download, roster=term.roster())["1"]["score"]) == score
    assert term.export() == ({"ana": score, "bo": 6} if is_uploaded else {"bo": 6})
    term.grade(None, "ana", at="2026-03-02 20:00")
    term.grade(download)
    assert term.export() == {"ana": 6, "bo": 6}


def test_canvas_takes_its_late_back(term):
    term.write("course.toml", POLICY.format("zero", "0"))
    for late, score in [("LATE_", "0"), ("", "6")]:
        assert term.grade(term.download({f"ana_{late}1_501_neuron.ipynb": term.work()}))["1"]["score"] == score


def test_a_single_file_without_a_time_is_held_where_time_matters(term):
    term.write("course.toml", POLICY.format("zero", "0"))
    assert "--at TIME" in term.hand_in("ana")["ana"]["notes"]
    assert term.export() == {}


@pytest.mark.parametrize(
    ("options", "score"), [({"at": "2026-03-02 12:00"}, 6), ({"at": "2026-03-04"}, 0), ({"accept": ("all",)}, 6)]
)
def test_a_download_without_times_is_held_back_once(term, options, score):
    term.write("course.toml", POLICY.format("zero", "0"))
    download = term.download({f"{name}.ipynb": term.work() for name in ("ana", "bo", "cy", "di")})
    term.grade(download)
    assert term.said.count("d.zip gives no time") == 1 and term.export() == {}
    term.grade(download, **options)
    term.grade(download, at=options.get("at") and "2027-01-01")  # which is not the time of work that has one
    assert term.export() == {"ana": score, "bo": score, "cy": score} and term.runs == 4


def test_a_late_resubmission_says_that_the_first_was_on_time(term):
    term.write("course.toml", POLICY.format("zero", "0"))
    term.hand_in("ana", term.work(WRONG), at="2026-03-01 10:00")
    assert "hand-in 1 (from attached.ipynb) was on time" in term.hand_in("ana", at="2026-03-05 10:00")["ana"]["notes"]
    assert term.grade(term.root / f"handed-in/{CHAPTER}/ana/1", "ana")["ana"]["score"] == "2"


def test_adjustments_reach_the_marks_the_feedback_and_nbgrader(term):
    term.write("course.toml", POLICY.format("25% per day", "0"))
    for student in ("ana", "bo"):
        term.hand_in(student, at="2026-03-04 12:00")
    rows = ["ana,02,extension,2026-03-04,<ill>", "bo,2,marks,-0.5,No name", "3,02,excused,,Away", "anna,02,marks,1,x"]
    term.write("adjustments.csv", TITLES + "\n".join(rows))
    assert term.export() == {"ana": 6, "bo": 2.5} and term.scores() == {"3": "excused", "ana": "6", "bo": "2.5"}
    assert "Row 5 of adjustments.csv is not applied" in term.said and "Did you mean ana?" in term.said
    assert "until 2026-03-04 23:59 EST: &lt;ill&gt;" in term.page("ana") and "You are excused: Away" in term.page("3")
    assert "0.5 taken from your mark: No name" in term.page("bo") and "penalty of 3" in term.page("bo")
    with term.gradebook() as book:
        assert [book.find_submission(CHAPTER, each).late_submission_penalty for each in ("ana", "bo")] == [0, 3]
    term.write("adjustments.csv", TITLES + "3,02,total,7,Oral exam")
    assert term.export() == {"ana": 3, "bo": 3, "cy": 7} and term.runs == 2


@pytest.mark.parametrize(
    ("rows", "uploaded", "said"),
    [
        ("bo,02,marks,5", {"ana": 6}, "Row 2 of adjustments.csv is not applied: bo has no work"),
        ("ana,02,marks,5", {"ana": 11}, "row 2 of adjustments.csv makes the mark 11 out of 10"),
        ("ana,02,total,65", {}, "held back: row 2 of adjustments.csv makes the mark 65 out of 10"),
    ],
)
def test_a_slip_in_an_adjustment_is_never_silent(term, rows, uploaded, said):
    term.hand_in("ana")
    term.write("adjustments.csv", TITLES + rows)
    assert term.export() == uploaded and said in term.said


def test_an_extension_to_before_the_due_date_is_named(term):
    term.write("course.toml", POLICY.format("zero", "0"))
    term.write("adjustments.csv", TITLES + "ana,02,extension,2025-03-05")
    term.hand_in("ana", at="2026-03-04")
    assert "Row 2 of adjustments.csv is not applied: its date, 2025-03-0" in term.said


def test_marks_from_paper_can_be_uploaded_and_a_high_one_accepted(term):
    term.write("adjustments.csv", TITLES + "ana,02,total,7\nbo,02,total,20")
    assert term.export() == {"ana": 7}
    term.grade(accept=("bo",))
    assert term.export() == {"ana": 7, "bo": 20}
    term.write("adjustments.csv", TITLES + "ana,02,total,-2")
    with pytest.raises(UserError, match="row 2: a total cannot be -2"):
        term.export()


def test_nbgraders_due_date_extension_and_plugin_from_jupyters_own_folder(term, tmp_path, monkeypatch):
    term.write("hourly_penalty.py", PLUGIN)
    (tmp_path / "nbgrader_config.py").write_text("c.AssignLatePenalties.plugin_class = 'hourly_penalty.AMarkAnHour'")
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    term.hand_in("ana", at="2026-03-02 12:30 UTC")
    with term.gradebook() as book:
        book.update_or_create_assignment(CHAPTER, duedate="2026-03-02 10:00:00 UTC")
    assert term.export() == {"ana": 3.5}
    with term.gradebook() as book:
        book.grant_extension(CHAPTER, "ana", hours=2)
    assert term.export() == {"ana": 5.5}


@pytest.mark.parametrize("in_policy", [False, True])
def test_a_group_is_marked_once(term, in_policy):
    if in_policy:
        term.write("course.toml", '[assignments.02]\ngroups = [["ana", "bo", "cy"]]')
        term.hand_in("bo")
    else:
        term.grade(term.write("ours.ipynb", term.work()), "ana", "bo", "cy")
    term.mark("ana", 3, "Good.")
    assert term.export(auto_only=False) == {"ana": 9, "bo": 9, "cy": 9} and "Good." in term.page("cy")
    term.mark("bo", 1)
    assert term.export(auto_only=False) == {"ana": 9, "bo": 7} and "different marks" in term.said


def test_a_group_that_hands_in_two_versions_at_once_is_held(term):
    term.write("course.toml", '[groups]\nblue = ["ana", "bo"]')
    term.grade(term.download({"ana.ipynb": term.work(), "bo.ipynb": term.work(WRONG)}))
    assert term.export() == {} and "handed in different work" in term.said
    term.grade(term.root / f"handed-in/{CHAPTER}/ana/1", "ana")
    assert term.export() == {"ana": 6, "bo": 6}


@pytest.mark.parametrize(("first", "second", "upload"), [(RIGHT, WRONG, {}), (WRONG, RIGHT, {"ana": 6, "bo": 6})])
def test_a_group_members_better_work_is_never_passed_over_in_silence(term, first, second, upload):
    term.grade(term.download({"ana_1_501_n.ipynb": term.work(first), "bo_2_502_n.ipynb": term.work(second)}))
    term.write("course.toml", '[assignments.02]\ngroups = [["1", "2"]]')
    term.grade(roster=term.roster())
    assert term.export() == upload and "latest work is 2's, so 1's is not graded" in term.said
    term.grade(term.root / f"handed-in/{CHAPTER}/1/1", "1")
    assert len(term.export()) == 2 and "latest work" not in term.said


def test_canvas_said_late_before_the_deadline_was_put_back(term):
    term.write("course.toml", POLICY.format("zero", "0"))
    old = term.download({"ana_LATE_1_501_neuron.ipynb": term.work()})
    term.grade(old, roster=term.roster())
    assert term.export() == {"ana": 0}
    term.write("course.toml", POLICY.format("zero", "0").replace("03-02", "03-09"))
    assert "held back" in term.grade()["1"]["notes"] and term.export() == {}
    for late in ("", "LATE_"):  # a new download, and then the old one again
        term.grade(term.download({f"ana_{late}1_501_neuron.ipynb": term.work()}))
        assert term.export() == {"ana": 6}


def test_a_moodle_worksheet_that_does_not_go_with_its_download_gives_no_sure_time(term):
    def grade(work, day):
        titles = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)"
        roster = term.write(
            "w.csv", f'{titles}\nParticipant 71,Ana,a@example.edu,Submitted,,10,"{day} March 2026, 10:00 AM"'
        )
        row = term.grade(term.download({"Ana_71_assignsubmission_file_n.ipynb": work}), roster=roster)["Ana"]
        return "held" if row["notes"].startswith("held back") else row["score"]

    term.write("course.toml", POLICY.format("25% per day", "0"))
    assert [grade(term.work(WRONG), 1), grade(term.work(), 1), grade(term.work(), 4)] == ["2", "held", "3"]
    assert grade(term.work(), 2) == "held"
    assert term.grade(None, "Ana", at="2026-03-02 10:00")["Ana"]["score"] == "6" and "held" not in term.said


def test_a_time_that_looks_mistyped_gets_a_note(term):
    term.write("course.toml", POLICY.format("25% per day", "0"))
    term.grade(term.download({"ana_LATE_1_501_neuron.ipynb": term.work()}), roster=term.roster())
    assert "Canvas says that it is late, but" in term.grade(None, "ana", at="2026-02-03 08:00")["1"]["notes"]
    term.hand_in("bo")
    rows = term.grade(None, "bo", at="2025-03-03 08:00")
    assert any("364 days before the due date" in row["notes"] for row in rows.values())


def test_work_that_came_in_time_by_mail_is_not_made_late_by_the_same_file_in_canvas(term):
    term.write("course.toml", POLICY.format("25% per day", "0"))
    work = term.work()
    term.grade(term.download({"ana_1_501_neuron.ipynb": term.work(WRONG)}), roster=term.roster())
    term.hand_in("ana", work, at="2026-03-02 09:30")
    term.grade(term.download({"ana_LATE_1_502_neuron.ipynb": work}))
    assert term.export() == {"ana": 6}
