"""`nnkit similar`, from a graded course to its table and page. Every student is made up."""

import pytest
from click.testing import CliRunner

from nnkit.cli import main
from nnkit.runtime.notebooks.cells import Cell
from nnkit.runtime.running.task import Mark
from nnkit.teach.grading.graded_notebook import GradedCell
from nnkit.teach.reports import work_to_compare
from tests.terms import CHAPTER, cell

STORY = (
    "My grandmother folded every tablecloth twice before supper, and unfolding it afterwards always gave back the same "
    "cloth, crumbs and all. Numbers behave likewise <script>alert(1)</script> provided nobody rounds them, although "
    "floating point occasionally nibbles at the corners when values become extraordinarily tiny."
)


def similar(term, status=0):
    result = CliRunner().invoke(main, ["similar", "02", "--course", str(term.root)])
    assert result.exit_code == status, result.output
    return result.output


def listed(term):
    return [(row["student"], row["other"]) for row in term.table(f"grades/{CHAPTER}-similar.csv")]


def page(term):
    return (term.root / f"grades/{CHAPTER}-similar.html").read_text(encoding="utf-8")


def test_nothing_is_graded_yet(term):
    assert "Run `nnkit grade 02-neuron` first" in similar(term, status=1)


def test_a_pair_is_shown_as_text_until_one_hands_in_again(term):
    elsewhere = term.work(why="", added=[cell("mine", STORY, "markdown")])
    work = {"=Zoë": term.work(why=STORY), "bo": elsewhere, "cy": term.work(), "di": term.work(), "ed": "{"}
    term.grade(term.download({f"{student}.ipynb": content for student, content in work.items()}))
    marks = (term.root / f"grades/{CHAPTER}.csv").read_bytes()
    assert "Left out, since their work is not graded: ed." in similar(term)
    [row] = term.table(f"grades/{CHAPTER}-similar.csv")
    assert row == {"student": "'=Zoë", "other": "bo", "reason": "Strong: the same phrases in why"}
    assert page(term).count("<mark>My grandmother folded") == 2 and "<script>" not in page(term)
    term.grade()
    assert (term.root / f"grades/{CHAPTER}.csv").read_bytes() == marks
    term.hand_in("bo")
    assert "No pair shares" in similar(term) and listed(term) == [] and "grandmother" not in page(term)


@pytest.mark.parametrize("in_policy", [False, True])
def test_a_group_is_listed_once_and_never_with_itself(term, in_policy):
    work = term.write("mail/group.ipynb", term.work(why=STORY))
    if in_policy:
        term.write("course.toml", f'[assignments.{CHAPTER}]\ngroups = [["1", "2"]]')
    term.grade(work, *(["2"] if in_policy else ["1", "2"]))
    assert "No pair shares" in similar(term)
    term.hand_in("3", term.work(why=f"Well. {STORY}"))
    assert "1 is in a group with 2" in similar(term) and listed(term) == [("1", "3")]


def test_only_an_unforeseen_wrong_result_is_a_bug():
    def bugs(status, mistake=None):
        test = GradedCell(Cell("", grade_id="smooth_step_check"), mark=Mark(status, "", 0, mistake, "b"))
        return work_to_compare.bugs_in([GradedCell(Cell("", grade_id="smooth_step", answer=True)), test])

    assert bugs("wrong") == {"smooth_step": "b"}
    assert bugs("wrong", "wrong_levels") == bugs("crashed") == bugs("not attempted") == bugs("passed") == {}
