"""The records outlast deletions, renames and merges. Every student is made up."""

import os
import shutil
import stat
import subprocess

import pytest

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.commands import erase, export, student
from nnkit.teach.course import create
from nnkit.teach.term.report import publish_term
from tests.teach.marking.marking import Marker, by_hand, graded, pages, take
from tests.terms import CHAPTER, DERIVED, ROSTER, WRONG, Term


def git(folder, *words):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.edu", "-c", "init.defaultBranch=main"]
    return subprocess.run(
        ["git", *identity, *map(str, words)], cwd=folder, check=True, capture_output=True, text=True
    ).stdout


def commit(term):
    git(term.root, "add", "--all")
    git(term.root, "commit", "--allow-empty", "--message", "Work")


@pytest.fixture
def two_copies(term, tmp_path):
    """Two clones of a graded course, and a function that pulls each into the other."""
    graded(term, {"ana": "Alpha", "bo": "Beta"})
    create.ignore_derived(create.course_directory(term.root))
    term.write(".git/info/exclude", "/*.json\n/*.zip\n/mail/\n")
    git(term.root, "init")
    commit(term)
    git(tmp_path, "clone", term.root, "other")
    other = Term(tmp_path / "other")
    shutil.copy(term.root / ".git/info/exclude", other.root / ".git/info/exclude")

    def merge():
        commit(term), commit(other)
        git(term.root, "pull", "--no-rebase", "--no-edit", other.root, "main")
        git(other.root, "pull", "--no-rebase", "--no-edit", term.root, "main")
        assert term.grade() == other.grade()

    return term, other, merge


@pytest.mark.parametrize("deleted", [[name] for name in DERIVED] + [DERIVED], ids=[*DERIVED, "all"])
def test_whatever_is_derived_can_be_deleted(term, deleted):
    term.write("course.toml", 'late_penalty = "50% per day"')
    pages(graded(term))
    saved = Marker(term).give("doubles", 3, "From a page.").save()
    term.hand_in("bo", term.work(WRONG), at="2026-03-03 12:00Z")
    term.hand_in("bo", "{", at="2026-03-03 13:00Z")
    term.mark("bo", 2, "From formgrader.")
    with term.gradebook() as book:
        book.find_grade("half_check", "neuron", CHAPTER, "bo").extra_credit = 1
        book.update_or_create_assignment(CHAPTER, duedate="2026-03-01 12:00:00 UTC")
        book.grant_extension(CHAPTER, "bo", days=1)
    term.grade()
    term.grade(accept=("all",))
    term.delete(*deleted)
    take(term, saved)
    assert term.export() == {"ana": 9, "bo": 2.5, "cy": 9} and by_hand(term) == {"ana": 3, "bo": 2, "cy": 3}
    assert "From a page." in term.page("cy") and "From formgrader." in term.page("bo")
    assert all((term.root / name).exists() for name in DERIVED) and len(list(term.root.glob("handed-in/*/bo/*"))) == 3
    with term.gradebook() as book:
        submission = book.find_submission(CHAPTER, "bo")
        assert (submission.score, submission.late_submission_penalty) == (5, 2.5)


def test_an_old_gradebook_that_is_put_back_undoes_nothing(term):
    term.hand_in("ana")
    term.mark("ana", 1)
    term.grade()
    old = (term.root / "gradebook.db").read_bytes()
    term.mark("ana", 3)
    term.grade()
    term.write("gradebook.db", old)
    assert term.export() == {"ana": 9} and by_hand(term) == {"ana": 3}


@pytest.mark.parametrize("from_backup", [False, True])
def test_lost_records_stop_every_command_and_what_the_views_hold_is_recovered(term, tmp_path, from_backup):
    graded(term, {"ana": "Alpha"})
    backup = shutil.copytree(term.root / "records", tmp_path / "backup")
    term.hand_in("bo")
    pages(term)
    take(term, Marker(term).give("Alpha", 3, "From a page.").save())
    term.mark("2", 1)
    term.delete("records")
    if from_backup:
        shutil.copytree(backup, term.root / "records")
    for command in (term.grade, term.export):
        with pytest.raises(UserError, match=r"lacks \d+ of the records"):
            command()
    term.delete(".nnkit")
    term.grade(roster=term.roster())
    assert term.export(auto_only=False) == {"ana": 9, "bo": 7} and "From a page." in term.page("ana")


def test_what_was_corrected_or_cleared_since_a_backup_is_recovered_as_such(term, tmp_path):
    graded(term)
    term.mark("ana", 1, "Old.")
    term.mark("bo", 2)
    term.grade()
    backup = shutil.copytree(term.root / "records", tmp_path / "backup")
    term.mark("ana", 4, "New.")
    term.mark("bo", None)
    term.grade()
    term.delete("records", ".nnkit")
    shutil.copytree(backup, term.root / "records")
    assert term.export(auto_only=False) == {"ana": 10} and "Old." not in term.page("ana")


def test_an_old_copy_of_submitted_is_no_new_work(term, tmp_path):
    term.hand_in("ana", term.work(WRONG), at="2026-03-01 10:00Z")
    old = shutil.copytree(term.root / "submitted", tmp_path / "old")
    term.hand_in("ana", at="2026-03-02 10:00Z")
    shutil.copytree(old, term.root / "submitted", dirs_exist_ok=True)
    assert term.grade()["ana"]["score"] == "6" and "an earlier hand-in" in term.said
    assert (term.root / f"submitted/ana/{CHAPTER}/neuron.ipynb").read_text() == term.work()
    shutil.copytree(old, term.root / "submitted", dirs_exist_ok=True)  # as `nbgrader collect` would, with a new time
    term.write(f"submitted/ana/{CHAPTER}/timestamp.txt", "2026-03-03 10:00:00 UTC")
    assert term.grade()["ana"]["score"] == "2"


def test_two_assistants_grade_and_mark_and_merge(two_copies):
    one, other, merge = two_copies
    assert not {path.split("/")[0] for path in git(one.root, "ls-files").split()} & set(DERIVED)
    pages(one), pages(other)
    take(one, Marker(one).give("Alpha", 3, "By one.").save())
    other.mark("bo", 1, "By the other.")
    for copy in (one, other):  # both take in the same download, and one a late file too
        copy.grade(copy.download({"cy.ipynb": copy.work(WRONG, "")}, "late.zip"))
    other.hand_in("cy", other.work(why=""))
    merge()
    assert one.export(auto_only=False) == {"ana": 9, "bo": 7, "cy": 6} and "attention" not in one.said
    assert by_hand(one) == by_hand(other) and "By the other." in one.page("bo") and "By one." in other.page("ana")
    assert len(list(one.root.glob("handed-in/*/*/*"))) == 4


def test_what_two_copies_say_differently_is_shown_and_never_chosen(two_copies):
    one, other, merge = two_copies
    for score, copy in enumerate([one, other], start=1):
        pages(copy)
        take(copy, Marker(copy).give("Alpha", score).save())
        copy.mark("bo", score)
        copy.hand_in("cy", copy.work(why=f"Version {score}"))
    merge()
    assert one.export() == {}
    assert "marker 1 gave 1, marker 1 gave 2" in one.said and "in different copies of the course" in one.said
    assert "another copy of the course took in hand-in 1" in one.said
    pages(one)
    take(one, Marker(one, "settle").give("Alpha", 3).give("Beta", 4).save())
    one.grade(one.root / f"handed-in/{CHAPTER}/3/1", "cy")
    for hour, copy in enumerate([one, other], start=1):
        copy.grade(None, "ana", at=f"2026-03-02 0{hour}:00Z")
    merge()
    assert (
        other.export() == {"bo": 10, "cy": 6}
        and "disagree on the time" in other.said
        and "Version 1" in other.page("3")
    )
    other.grade(None, "ana", at="2026-03-02 01:00Z")
    assert other.export()["ana"] == 9


def test_a_mark_is_for_the_answer_that_another_grader_put_before_the_marker(term):
    term.hand_in("ana", term.work(why="Old."))
    term.mark("ana", 4)
    term.grade()
    for step in ("submitted", "autograded"):  # as `nbgrader collect` and `nbgrader autograde --force` leave them
        term.write(f"{step}/ana/{CHAPTER}/neuron.ipynb", term.work(why="New."))
    term.mark("ana", 1)
    assert term.grade()["ana"]["score"] == "7" and term.withdraw("ana", 2)["ana"]["score"] == "10"


def test_graded_work_without_a_source_is_an_error(term):
    term.hand_in("ana")
    term.mark("ana", 3)
    (term.root / "source" / CHAPTER).rename(term.root / "source/02-unit")
    for command in (lambda: publish_term(term.root), term.grade):
        with pytest.raises(UserError, match="work for 02-neuron, but source/ has no such assignment"):
            command()
    (term.root / "records/assignments" / CHAPTER).rename(term.root / "records/assignments/02-unit")
    publish_term(term.root)
    assert [(row["02-unit"], row["total"]) for row in term.table("grades/term.csv")] == [("9", "90")]
    with term.gradebook() as book:
        assert [each.name for each in book.assignments] == ["02-unit"]


def test_a_renamed_worksheet_does_not_lose_its_marks_by_hand(term):
    term.hand_in("ana")
    term.mark("ana", 3)
    term.grade()
    term.delete("gradebook.db")
    (term.root / "source" / CHAPTER / "neuron.ipynb").rename(term.root / "source" / CHAPTER / "unit.ipynb")
    with pytest.raises(UserError, match=r"why of neuron\.ipynb is gone from the source"):
        term.grade()


def test_a_hand_in_whose_files_have_not_arrived_is_named(term):
    term.hand_in("ana")
    term.delete(f"records/assignments/{CHAPTER}/files", ".nnkit")
    with pytest.raises(UserError, match=r"attached\.ipynb is missing"):
        term.grade()


@pytest.mark.parametrize("name", ["what? 100%20 [a]#1", "a%3Fb"])
@pytest.mark.parametrize(
    "config", ["c = get_config()", create.CONFIG, "c.NbGrader.db_url = 'sqlite:///gradebook.db'"], ids="123"
)
def test_any_path_has_one_gradebook_inside_the_course(term, tmp_path, name, config):
    term.write("nbgrader_config.py", config)
    term.delete("gradebook.db")
    moved = Term(shutil.copytree(term.root, tmp_path / name))
    assert moved.hand_in("ana")["ana"]["score"] == "6"
    assert list(tmp_path.iterdir()) == [moved.root] and (moved.root / "gradebook.db").exists()


def test_nbgraders_older_names_for_its_settings_hold(term):
    term.write("nbgrader_config.py", "c.NbGrader.db_url = 'sqlite:///marks.db'")
    term.delete("gradebook.db")
    term.hand_in("ana")
    assert [path.name for path in term.root.glob("*.db")] == ["marks.db"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_rewritten_file_keeps_its_permissions(term):
    term.hand_in("ana")
    (report := term.root / f"grades/{CHAPTER}.csv").chmod(0o600)
    assert "bo" in term.hand_in("bo") and stat.S_IMODE(report.stat().st_mode) == 0o600


def test_a_mark_that_differs_from_the_exported_one_is_reported(term):
    graded(term).export()
    term.set_source(test_points=3)
    term.delete(*DERIVED)
    term.withdraw("cy")
    term.grade()
    assert "ana from 6 to 5, bo from 6 to 5." in term.said and "Clear them in the LMS: cy (6)" in term.said


def test_a_term_total_that_differs_from_the_exported_one_is_reported(term):
    graded(term, {"ana": "", "bo": ""})
    export.export(term.root, "term", term.roster(), "Neuron", False, None)
    term.mark("bo", 1)
    assert "changed since the last upload: bo from 60 to 70." in publish_term(term.root)


def test_one_hand_in_is_taken_back_and_counted_again(term):
    term.hand_in("ana", term.work(WRONG), at="2026-03-01 10:00Z")
    term.hand_in("ana", at="2026-03-02 10:00Z")
    term.mark("ana", 3, "Good.")
    assert term.withdraw("ana", 2)["ana"]["score"] == "5"
    shown = student.show(term.root, "ANA")
    assert (
        "hand-in 2 (from attached.ipynb), at 2026-03-02 10:00 UTC, withdrawn" in shown and "3 of 4\n    Good." in shown
    )
    with pytest.raises(UserError, match="no hand-in 2"):
        term.withdraw("ana", 2)
    assert term.grade(term.root / f"handed-in/{CHAPTER}/ana/2", "ana")["ana"]["score"] == "9"


def traces(term, *words):
    files = [path for path in term.root.rglob("*") if path.is_file() and ".git" not in path.parts]
    found = [
        path for path in files if any(word in f"{path.relative_to(term.root)} {path.read_bytes()}" for word in words)
    ]
    return sorted(path.name for path in found)


def test_an_erasure_reaches_an_id_that_only_the_other_copy_knew(two_copies):
    one, other, merge = two_copies
    other.grade(other.write("mail/zedv.ipynb", other.work()), "zedv", is_new=True)
    other.grade(roster=other.write("mail/roster.csv", "ID,Username,Name\n9907,zedv,Zed V\n"))
    one.grade(one.write("mail/z.ipynb", one.work()), "9907", is_new=True)
    erase.erase(one.root, "9907")
    merge()
    assert "zedv" not in other.rows and traces(Term(other.root / "records"), "zedv") == []


def test_an_erased_student_leaves_no_trace_and_no_merge_brings_them_back(two_copies):
    one, other, merge = two_copies
    roster = one.write("roster.csv", ROSTER.format(10) + '"Vantongeren, Zed",9907,zedv,\n')
    download = one.download({"vantongeren_9907_501_neuron.ipynb": one.work(why="Zebras."), "zedv notes.txt": ""})
    one.write("adjustments.csv", "student,assignment,kind,value,reason\nzedv,02,waive,,Measles\nbo,02,marks,1,Fine\n")
    one.grade(download, roster=roster)
    pages(one)
    take(one, Marker(one).give("Zebras", 1, "Stripy.").give("Beta", 2).save())
    one.export()
    merge()
    other.hand_in("zedv", other.work(why="Zebus."))
    other.mark("9907", 2, "Humped.")
    other.grade()
    words = ("antongeren", "zedv", "Zebras", "Zebus", "Stripy", "Humped", "Measles", '"9907"', "9907/")
    for copy in (one, other):
        copy.delete("mail", *(path.name for path in copy.root.glob("*.json")))

    assert "still name them: d.zip." in erase.erase(one.root, "zedv")
    assert traces(one, *words) == ["d.zip"] and one.scores() == {"ana": "6", "bo": "9", "3": "missing"}
    merge()
    erase.erase(other.root, "9907")
    assert traces(other, *words) == [] and traces(one, *words) == ["d.zip"]
    assert "9907" not in one.grade(download) and "erased: 1" in one.said
    with pytest.raises(UserError, match="9907"):
        one.hand_in("9907")
    assert one.grade(one.write("again.ipynb", one.work()), "9907", is_new=True)["9907"]["score"] == "6"
