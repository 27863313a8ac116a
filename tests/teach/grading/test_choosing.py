"""Several notebooks from one student: the wrong one must never count in silence."""

import pytest

from tests.terms import CHAPTER, RIGHT, WRONG, cell, notebook, worksheet

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


def blank():
    cells = worksheet(STUB, "YOUR ANSWER HERE")
    cells[2] = cell("half", STUB, solution=True)
    return notebook(cells)


def fates(term):
    return {row["file"]: row["outcome"] for row in term.table(f"grades/{CHAPTER}-files.csv")}


def moodle(term, work, name):
    return term.download({"Ana Quill_71_assignsubmission_file_neuron.ipynb": work}, name)


@pytest.mark.parametrize(
    ("worked", "empty"),
    [
        ("ana_1_901_neuron (1).ipynb", "ana_1_902_neuron.ipynb"),
        ("ana_1_901_neuron.ipynb", "ana_1_904_neuron-checkpoint.ipynb"),
        ("ana/neuron (1).ipynb", "ana/neuron.ipynb"),
    ],
)
def test_a_blank_notebook_never_beats_work(term, worked, empty):
    files = {worked: term.work(), empty: blank(), "bo/n.ipynb" if "/" in worked else "bo_2_905_n.ipynb": blank()}
    term.grade(term.download(files), roster=term.roster())
    assert term.export() == {"ana": 6, "bo": 0} and "graded" in term.said
    assert fates(term)[worked] == "graded" and fates(term)[empty].startswith("passed over")


def test_a_later_backup_with_other_work_is_held(term):
    files = {"ana_1_901_neuron.ipynb": term.work(), "ana_1_902_neuron-checkpoint.ipynb": term.work(WRONG)}
    assert term.grade(term.download(files))["1"]["score"] == "6"
    assert term.export() == {} and "named as a backup" in term.said
    term.grade(term.root / f"handed-in/{CHAPTER}/1/2", "1")
    assert term.export() == {"ana": 2}


@pytest.mark.parametrize(
    ("fuller", "counted"),
    [("ana_1_901_neuron.ipynb", "ana_1_902_neuron.ipynb"), ("ana/neuron (1).ipynb", "ana/neuron.ipynb")],
)
def test_lost_answers_hold_a_student_back_until_accepted(term, fuller, counted):
    files = {fuller: term.work(), counted: term.work(STUB), "bo/n.txt" if "/" in fuller else "bo_2_905_n.txt": ""}
    term.grade(term.download(files), roster=term.roster())
    term.grade()
    assert term.export() == {} and "lacks the answers to double" in term.said
    term.grade(accept=("ana",))
    assert term.export() == {"ana": 2}


@pytest.mark.parametrize(("first", "second", "upload"), [(RIGHT, WRONG, {}), (WRONG, RIGHT, {"ana": 6})])
def test_downloads_in_an_unknown_order(term, first, second, upload):
    term.grade(moodle(term, term.work(first), "first.zip"), roster=term.roster())
    term.grade(moodle(term, term.work(second), "second.zip"))
    term.grade()
    assert term.export() == upload and "may be older than hand-in 1 (from first.zip)" in term.said
    term.hand_in("ana", term.work(WRONG, "By mail."))
    assert term.export() == {"ana": 2} and "may be older" not in term.said
