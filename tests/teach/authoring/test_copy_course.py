"""Every student here is made up."""

import tomllib

import pytest
from nbgrader.api import Gradebook

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.authoring import copy_settings
from nnkit.teach.authoring.copy_course import copy_course
from nnkit.teach.course import policy
from tests.teach.authoring.editing import contents

POLICY = """
late_penalty = "10% per day"  # but not for zelda
drop_lowest = 1
[assignments.02-neuron]
Deadline = 2026-03-02
weight = 2
groups = [["zelda", "bo"]]
"""


def test_next_year_has_the_instructors_work_and_nothing_of_a_student(term, tmp_path):
    term.hand_in("zelda")
    term.mark("zelda", 3, "Well put, zelda.")
    kept = {"private/notes.py": "# mine", "lectures/02-neuron.ipynb": "{}", "source/02-neuron/data.csv": "1"}
    for name, content in kept.items():
        term.write(name, content)
    term.write("course.toml", POLICY)
    term.write("adjustments.csv", "student,assignment,kind,value,reason\nzelda,all,excused,,Ill\n")
    term.write(
        "nbgrader_config.py",
        f"c = get_config()\nc.CourseDirectory.db_url = {f'sqlite:///{term.root}/gradebook.db'!r}\n"
        f"c.CourseDirectory.root = {str(term.root)!r}\nc.CourseDirectory.db_students = [\n dict(id='zelda')]\n",
    )
    before = contents(term.root)
    copy_course(tmp_path / "next", term.root)
    made = contents(tmp_path / "next")
    assert contents(term.root) == before
    assert [name for name, content in made.items() if b"zelda" in content + name.encode()] == []
    assert str(term.root).encode() not in made["nbgrader_config.py"]
    assert all(made[name] == before[name] for name in [*kept, "source/02-neuron/neuron.ipynb"])
    assert "release/02-neuron/neuron.ipynb" in made
    assert policy.read(tmp_path / "next", ["02-neuron"])["02-neuron"] == policy.Policy(per_day=0.1)
    with Gradebook(f"sqlite:///{tmp_path}/next/gradebook.db", "default_course") as book:
        assert book.students == [] and book.find_assignment("02-neuron").max_score == 10
    with pytest.raises(UserError, match="already has"):
        copy_course(tmp_path / "next", term.root)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (POLICY, {"late_penalty": "10% per day", "drop_lowest": 1, "assignments": {"02-neuron": {"weight": 2}}}),
        ("[assignments.teams]\nweight = 3", {"assignments": {"teams": {"weight": 3}}}),
        ("[categories.teams]\nweight = 1", {"categories": {"teams": {"weight": 1}}}),
        ('[assignments.02.groups]\nred = ["zelda"]', {"assignments": {"02-neuron": {}}}),
    ],
)
def test_dates_and_groups_are_dropped_however_they_are_written(tmp_path, old, new):
    (tmp_path / "course.toml").write_text(old, encoding="utf-8-sig")
    text, _ = copy_settings.policy_text(tmp_path, ["02-neuron", "teams"])
    assert tomllib.loads(text) == new
