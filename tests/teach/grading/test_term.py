"""Work that arrives in pieces, twice, damaged or under another id."""

import json
import shutil

import pytest

from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.running.errors import NotJudged
from nnkit.teach.grading.assignment_state import open_assignment
from tests.terms import CHAPTER, RIGHT, WRONG, cell, notebook, worksheet, zipped


def canvas(term, **works):
    """A download in which ana, bo and cy have the ids 1, 2 and 3."""
    ids = {"ana": 1, "bo": 2, "cy": 3}
    return term.download({f"{name}_{ids[name]}_50{ids[name]}_neuron.ipynb": work for name, work in works.items()})


def test_a_late_file_joins_the_class_and_only_it_runs(term):
    download = canvas(term, ana=term.work(), bo=term.work(WRONG))
    term.grade(download, roster=term.roster())
    download.unlink()
    term.grade(term.write("late/cy.ipynb", term.work()).parent)
    assert term.scores() == {"1": "6", "2": "2", "3": "6"} and term.runs == 3
    term.grade(term.write("bo.ipynb", term.work()))
    term.grade()
    assert term.scores() == {"1": "6", "2": "6", "3": "6"} and term.runs == 4
    kept = [path.read_text() for path in sorted(term.root.glob(f"handed-in/{CHAPTER}/2/*/*.ipynb"))]
    assert kept == [term.work(WRONG), term.work()]
    assert (term.root / f"submitted/2/{CHAPTER}/neuron.ipynb").read_text() == term.work()


def test_an_old_download_does_not_undo_a_later_file(term):
    download = canvas(term, ana=term.work(WRONG))
    term.grade(download)
    term.hand_in("1")
    assert term.grade(download)["1"]["score"] == "6" and "taken in before" in term.said
    term.grade(term.root / f"handed-in/{CHAPTER}/1/1", "1")
    assert term.scores() == {"1": "2"}


def test_a_folder_whose_file_goes_back_to_an_earlier_version(term):
    for double, score in [(RIGHT, "6"), (WRONG, "2"), (RIGHT, "6")]:
        assert term.grade(term.write("in/ana.ipynb", term.work(double)).parent)["ana"]["score"] == score


def test_work_without_a_time_after_work_with_one_is_held(term):
    term.hand_in("1", at="2026-03-04 10:00Z")
    assert "may be older than hand-in 1" in term.grade(canvas(term, ana=term.work(WRONG)))["1"]["notes"]
    assert term.export() == {}
    term.grade(term.root / f"handed-in/{CHAPTER}/1/1", "1")
    assert term.export() == {"ana": 6}


def test_a_file_that_does_not_say_whose_it_is(term):
    with pytest.raises(UserError, match="Give --student"):
        term.grade(term.write("neuron (1).ipynb", term.work()))
    path = term.write("homework.ipynb", term.work())
    assert list(term.grade(path)) == ["homework"] and "a new student" in term.said
    assert list(term.grade(path, "ana")) == ["ana"] and not (term.root / f"submitted/homework/{CHAPTER}").exists()
    shutil.copytree(term.root / "source" / CHAPTER, term.root / "source/03-next")
    with open_assignment(term.root, "03") as state:
        assert state.students() == ["ana"]


@pytest.mark.parametrize("name", ["neuron-Copy1", "neuron (1)", "neuron - Copy", "neuron copy 2", "neuron_old"])
def test_a_spare_copy_of_the_source_does_not_double_the_points(term, name):
    source = term.root / "source" / CHAPTER / "neuron.ipynb"
    shutil.copy(source, source.with_stem(name))
    with pytest.raises(UserError, match=r"looks like a copy of neuron\.ipynb"):
        term.hand_in("ana")


def test_one_students_zip_or_folder_is_no_download(term):
    term.grade(roster=term.roster())
    assert term.grade(term.download({"neuron.ipynb": term.work()}, "ana.zip"))["1"]["score"] == "6"
    with pytest.raises(UserError, match="Give --student"):
        term.grade(term.write("late/neuron.ipynb", term.work()).parent)


def test_an_upload_that_is_out_of_date_is_mentioned(term):
    term.hand_in("ana")
    term.export()
    term.grade()
    assert "`nnkit export` again" not in term.said
    term.mark("ana", 2)
    term.grade()
    assert "`nnkit export` again" in term.said


def test_a_mark_by_hand_stays_with_its_answer(term):
    term.hand_in("ana", term.work(WRONG, "First."))
    term.mark("ana", 3, "Good.")
    term.hand_in("ana", term.work(RIGHT, "First.\n", [cell("scratch", "1 + 1")]))
    assert term.export(auto_only=False) == {"ana": 9}
    notes = term.hand_in("ana", term.work(RIGHT, "Second."))["ana"]["notes"]
    assert "since it was given 3 by hand" in notes and "Good." not in term.page("ana")
    assert term.export(auto_only=False) == {}
    with term.gradebook() as book:
        assert book.find_grade("why", "neuron", CHAPTER, "ana").needs_manual_grade
    term.mark("ana", 3)
    assert term.export(auto_only=False) == {"ana": 9} and term.rows["ana"]["notes"] == ""
    term.mark("ana", 1)
    term.hand_in("ana", term.work(RIGHT, "First."))
    assert term.export(auto_only=False) == {"ana": 9} and "Good." in term.page("ana")


def test_part_marks_for_code_stay_with_that_code(term):
    term.hand_in("ana", term.work(WRONG))
    term.mark("ana", 1.5, cell="double_check")
    assert term.hand_in("ana", term.work(WRONG, "Other."))["ana"]["score"] == "3.5"
    assert term.hand_in("ana", term.work(RIGHT))["ana"]["score"] == "6"


def test_an_unreadable_resubmission_is_held_until_it_is_accepted(term):
    term.hand_in("ana")
    term.hand_in("ana", "{")
    for _ in range(2):
        assert term.grade()["ana"]["score"] == "6" and "is unreadable" in term.said
        assert term.export() == {} and "is unreadable" in term.said
    term.grade(accept=("ana",))
    assert term.export() == {"ana": 6}
    term.hand_in("ana", "{{")
    assert term.export() == {}
    term.hand_in("ana", term.work(WRONG))
    assert term.export() == {"ana": 2} and term.rows["ana"]["notes"] == ""


def test_new_points_hold_back_the_marks_that_were_given_out_of_the_old(term):
    term.grade(canvas(term, ana=term.work(), bo=term.work()))
    term.mark("1", 4)
    term.mark("2", 1)
    term.set_source(why_points=2)
    assert term.export(points=8) == {} and term.scores() == {"1": "8", "2": "7"}
    assert "is now worth 2" in term.rows["1"]["notes"] and "out of 4" in term.rows["2"]["notes"]
    term.mark("1", 2)
    assert term.export(points=8) == {"ana": 8} and term.runs == 2
    term.grade(accept=("bo",))
    assert term.export(points=8) == {"ana": 8, "bo": 7}


def test_a_worksheet_from_before_an_exercise_was_added(term):
    new = [
        cell("third", "def third(x): ...", solution=True),
        cell("third_check", "assert third(3)", grade=True, points=1),
    ]
    term.hand_in("ana")
    term.set_source(new[0] | {"source": "def third(x): return x / 3"}, new[1])
    assert term.export() == {} and term.scores() == {"ana": "not-graded"}
    term.hand_in("bo", term.work(added=new))
    assert "no cell for third" in term.rows["ana"]["notes"] and "no cell for third" in term.page("ana")
    assert term.export(points=11) == {"bo": 6}
    term.grade(accept=("all",))
    assert term.export(points=11) == {"ana": 6, "bo": 6}


def test_two_ids_become_one_person_with_their_marks_by_hand(term):
    term.grade(canvas(term, ana=term.work(WRONG, "First.")))
    term.hand_in("ana", term.work(RIGHT, "Second."))
    term.hand_in("bo")
    term.mark("1", 1)
    term.mark("ana", 3)
    term.grade(roster=term.roster())
    assert term.scores() == {"1": "9", "bo": "6", "3": "missing"}
    assert {path.parts[-2] for path in term.root.glob(f"[saf]*/*/{CHAPTER}")} == {"1", "bo"}
    with term.gradebook() as book:
        assert sorted(student.id for student in book.students) == ["1", "bo"]
    for known_as in ("ana", "001", "Ana Quill"):
        assert list(term.hand_in(known_as, term.work(WRONG, "First."))) == ["1", "3", "bo"]
    assert term.export(auto_only=False) == {"ana": 3}


def test_dated_names_are_their_students(term):
    term.grade(roster=term.roster())
    term.grade(term.download({"ana_2026_10_03.ipynb": term.work(), "bo_2026_10_04.ipynb": term.work(WRONG)}))
    assert term.scores() == {"1": "6", "2": "2", "3": "missing"}


def test_namesakes_are_taken_in_one_by_one(term):
    works = {
        f"7{i}-1 - Li Rey - Mar 2, 2026 914 PM - n.ipynb": term.work(code) for i, code in enumerate([RIGHT, WRONG])
    }
    download = term.download(works)
    assert f"handed-in/{CHAPTER}/Li Rey/2" in term.grade(download)["Li Rey"]["notes"]
    term.grade(term.root / f"handed-in/{CHAPTER}/Li Rey/1", "li1")
    assert term.scores() == {"Li Rey": "ambiguous", "li1": "6"}
    term.grade(term.root / f"handed-in/{CHAPTER}/Li Rey/2", "li2")
    assert term.scores() == {"li1": "6", "li2": "2"}
    assert (term.root / f"submitted/li2/{CHAPTER}/timestamp.txt").read_text().startswith("2026-03-02 21:14")
    term.grade(download)
    assert term.scores() == {"li1": "6", "li2": "2"}


def test_the_instructor_mends_work_in_submitted_and_withdraws_it(term):
    download = canvas(term, ana="{")
    assert term.grade(download)["1"]["status"] == "unreadable"
    path = term.write(f"submitted/1/{CHAPTER}/neuron.ipynb", term.work())
    assert term.export() == {} and "has not been graded yet" in term.said
    assert term.grade(download)["1"]["score"] == "6" and term.export() == {"ana": 6}
    shutil.rmtree(path.parent)
    assert term.grade()["1"]["score"] == "6" and path.read_text() == term.work() and "--withdraw" in term.said
    term.withdraw("1")
    assert "withdrawn" in term.grade(download)["1"]["notes"] and term.export() == {} and not path.exists()
    assert "no mark" in term.page("1") and len(list(term.root.glob("handed-in/*/1/*/neuron.ipynb"))) == 2


def test_a_stray_notebook_is_mentioned_until_it_is_taken_in(term):
    files = {f"{name}_{i}_50{i}_neuron.ipynb": term.work() for i, name in enumerate(["ana", "bo"], 1)}
    download = term.download(files | {"by mail.ipynb": term.work(WRONG)})
    term.grade(download)
    term.grade()
    assert "belong to no student: by mail.ipynb" in term.said
    term.grade(term.write("saved.ipynb", term.work(WRONG)), "3")
    term.grade(download)
    assert "by mail" not in term.said


def test_a_fault_of_the_machine_is_retried_and_never_stored(term):
    term.faults = [NotJudged("the disk is full")] * 2
    assert term.hand_in("ana", term.work(WRONG))["ana"]["score"] == "2"
    term.faults = [NotJudged("the disk is full"), ValueError("ours"), NotJudged("the disk is full")]
    term.hand_in("ana")
    assert term.export() == {} and term.scores() == {"ana": "not-judged"} and "the disk is full" in term.said
    with pytest.raises(UserError, match="no mark to accept"):
        term.grade(accept=("ana",))
    term.grade()
    assert term.export() == {"ana": 6}


def test_long_names_and_a_broken_zip_cost_nobody_else_anything(term):
    files = {
        f"ana_1_501_{'é' * 300}.ipynb": term.work(),
        "bo_2_502_work.zip": zipped({f"{'x' * 300}/{'y' * 300}.ipynb": term.work()}),
        "cy_3_503_work.zip": "not a zip",
        f"{'z' * 300}.txt": "",
    }
    term.grade(term.download(files))
    assert term.scores() == {"1": "6", "2": "6", "3": "unreadable"}


def test_a_zipped_notebook_finds_its_neighbours(term):
    work = zipped({"hw/neuron.ipynb": term.work("from mine import double"), "hw/mine/__init__.py": RIGHT})
    assert term.grade(term.write("mail.zip", work), "ana")["ana"]["score"] == "6"


def test_a_students_own_timestamp_counts_for_nothing(term):
    term.write("course.toml", 'late_penalty = "zero"\ndue = 2026-03-02T12:00:00Z')
    files = {"ana_LATE_1_501_neuron.ipynb": term.work(), "ana_LATE_1_502_timestamp.txt": "2026-01-01 00:00:00 UTC"}
    assert term.grade(term.download(files))["1"]["score"] == "0"


def test_an_export_that_fails_leaves_the_last_upload_whole(term, monkeypatch):
    term.hand_in("ana")
    term.export()
    upload = term.root / f"grades/{CHAPTER}-upload.csv"
    before, write = upload.read_bytes(), type(upload).write_bytes

    def half(path, content):
        if path.parent == upload.parent and content.startswith(b"Student"):
            write(path, content[:10])
            raise OSError("No space left on device")
        return write(path, content)

    term.mark("ana", 2)
    monkeypatch.setattr(type(upload), "write_bytes", half)
    with pytest.raises(UserError, match="No space"):
        term.export()
    assert upload.read_bytes() == before and not list(upload.parent.glob(".*"))


def test_each_notebook_of_an_assignment_may_come_on_its_own(term):
    def second(body):
        return [
            cell("cube", f"def cube(x): {body}", solution=True),
            cell("t", "assert cube(2) == 8", grade=True, points=5),
        ]

    term.write(f"source/{CHAPTER}/more.ipynb", notebook(second("return x**3")))
    assert "more.ipynb was not handed in" in term.hand_in("ana")["ana"]["notes"]
    assert term.export(points=15) == {"ana": 6}
    term.hand_in("ana", notebook(second("return x**3")))
    assert term.export(points=15) == {"ana": 11} and term.rows["ana"]["notes"] == ""
    assert sorted(path.name for path in term.root.glob("submitted/ana/*/*")) == ["more.ipynb", "neuron.ipynb"]


def test_an_answer_in_a_cell_below_the_empty_one_waits_for_a_marker(term):
    term.hand_in("ana", notebook([*worksheet(RIGHT, ""), cell("mine", "Down here.", "markdown")]))
    term.hand_in("bo", term.work(why=""))
    assert term.export(auto_only=False) == {"bo": 6} and "Down here." in term.page("ana")


def test_a_damaged_record_is_named(term):
    term.hand_in("ana")
    (record,) = term.root.glob(f"records/assignments/{CHAPTER}/HandIn-*.json")
    fields = json.loads(record.read_text())
    for content, said in [("{", "is damaged"), (fields | {"time": 3}, "is damaged"), (fields | {"format": 4}, "newer")]:
        record.write_text(content if content == "{" else json.dumps(content))
        with pytest.raises(UserError, match=f"{record.name} .*{said}"):
            term.grade()
