import pytest

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course import policy
from nnkit.teach.term import scheme

NAMES = ["02-neuron", "03-hinges", "12-project"]


def read(tmp_path, text):
    (tmp_path / "course.toml").write_text(text)
    policy.read(tmp_path, NAMES)  # which `nnkit grade` must still be able to do
    return scheme.read(tmp_path, NAMES)


@pytest.mark.parametrize(
    "text",
    [
        'drop_lowest = 1\nnever_drop = ["12"]\n[assignments.12-project]\nweight = 2.5',
        'Drop-Lowest = "1"\nnever_drop = "project"\n[assignments.12]\nweight = "2,5"',
        "drop_lowest = 1\n[assignments.project]\nweight = 2.5\nnever_drop = true",
    ],
)
def test_it_can_be_written_in_several_ways(tmp_path, text):
    expected = scheme.Scheme((scheme.Category("", tuple(NAMES), 1, 1),), {"12-project": 2.5}, {"12-project"})
    assert read(tmp_path, text) == expected


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[assignments.02]\nweight = -1", "the weight of 02-neuron must be a number"),
        ("[assignments.02]\nweight = nan", "must be a number"),
        ("[assignments.02]\nweight = true", "must be a number"),
        ("[assignments.02]\ndrop_lowest = 1", "Move it above"),
        ("weight = 2", "under an assignment's heading"),
        ("drop_lowest = 1.5", "a number of assignments"),
        ('never_drop = ["09"]', "no assignment '09'"),
        ("pass_mark = 0.4", "a percentage"),
        ('[categories.a]\nassignments = ["02"]', "needs a line `weight"),
        ('[categories.a]\nassignments = ["02"]\nwieght = 1', "Did you mean weight"),
        ('drop_lowest = 1\n[categories.a]\nassignments = ["02"]\nweight = 1', "under a category's heading"),
        ("[categories.a]\nassignments = [2]\nweight = 1\n[categories.b]\nassignments = [2]\nweight = 1", "two categ"),
        ("[categories.a]\nassignments = [2]\nweight = 1\npass_mark = 40", "Move it above"),
        ("[categories.a]\nweight = 1\n[category.b]\nweight = 1", "Did you mean categories"),
        ('[assignments.02]\ncategories = "a"', "Move it above"),
        ('[assignments.02]\nweight = "30%"', "must be a number"),
        ('[assignments.02]\nweight = "1,000"', "must be a number"),
        ("drop_lowest = true", "must be a number"),
        ("pass_mark = 1", "a percentage"),
    ],
)
def test_a_slip_is_named(tmp_path, text, said):
    with pytest.raises(UserError, match=rf"course\.toml: .*{said}"):
        read(tmp_path, text)
