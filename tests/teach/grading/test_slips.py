"""An instructor's slips are refused or explained, and leave nothing behind."""

import pytest

from nnkit.runtime.notebooks.errors import UserError
from tests.terms import cell

ROSTER = "ID,Name\n4105,Zoë Eck\n7,Bo Okoro\n"


@pytest.mark.parametrize("roster_first", [True, False])
def test_a_mistyped_student_is_refused(term, roster_first):
    roster, work = term.write("r.csv", ROSTER), term.write("mail.ipynb", term.work())
    if roster_first:
        term.grade(roster=roster)
        roster = None
    with pytest.raises(UserError, match=r"Did you mean 4105\?.*--new-student"):
        term.grade(work, "4150", roster=roster)
    term.grade(work, "zoe eck", roster=roster)
    assert term.scores() == {"4105": "6", "7": "missing"}


def test_a_new_student_whose_work_is_withdrawn_leaves_the_reports(term):
    term.grade(roster=term.write("r.csv", ROSTER))
    assert term.grade(term.write("mail.ipynb", term.work()), "4150", is_new=True)["4150"]["score"] == "6"
    term.withdraw("4150")
    assert list(term.grade()) == ["4105", "7"] and "no mark" in term.page("4150")


def test_a_mistyped_member_of_a_group_is_refused(term):
    term.write("course.toml", '[assignments.02]\ngroups = [["4150", "7"]]')
    with pytest.raises(UserError, match=r"Did you mean 4105\?.*--roster"):
        term.grade(roster=term.write("r.csv", ROSTER))
    term.write("course.toml", '[assignments.02]\ngroups = [["Zoe Eck", "7"]]')
    assert list(term.grade(roster=term.root / "r.csv")) == ["4105", "7"]


@pytest.mark.parametrize("whom", ["all", "ana"])
def test_a_doubt_that_was_never_shown_is_not_accepted_in_silence(term, whom):
    term.hand_in("ana")
    term.set_source(cell("third", "third = 1", solution=True), cell("t", "assert third", grade=True, points=1))
    term.grade(accept=(whom,))
    assert "Not accepted: ana." in term.said
    assert term.export(points=11) == {} and "nothing to upload" in term.said and "Upload " not in term.said
    term.grade(accept=(whom,))
    assert "Not accepted" not in term.said
    assert term.export(points=11) == {"ana": 6} and "Upload " in term.said
