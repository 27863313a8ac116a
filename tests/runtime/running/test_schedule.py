from hypothesis import given, settings

from nnkit.runtime.notebooks.cells import Cell
from nnkit.runtime.notebooks.merge import merge
from nnkit.runtime.running.outline import Outline
from nnkit.runtime.running.schedule import SecondTry, groups, in_order
from tests.runtime.notebooks.strategies import COURSE, students_notebooks
from tests.runtime.running.sheets import changed


def outline_of(submitted):
    entries = merge(COURSE, submitted).entries
    return Outline(entries, {i: entry.cell.source for i, entry in enumerate(entries) if entry.cell.code})


def alone(submitted, *, latest=False):
    """The last line of each step that relu's check runs with."""
    outline = outline_of(submitted)
    steps = SecondTry(outline, groups(outline)[0], set(), latest=latest).steps()
    assert steps[0].source == "import numpy as np" and "nnkit.check" in steps[-1].source
    return [step.source.splitlines()[-1] for step in steps[1:-1]]


def test_a_worksheet_runs_in_order_as_far_as_its_last_check():
    outline = outline_of([*COURSE, Cell("helper = 1")])
    steps = in_order(outline.entries, outline.sources, with_locked_lines=True)
    assert [outline.entries[step.cell].cell.id for step in steps] == [
        "setup",
        "relu",
        "relu_check",
        "tanh",
        "tanh_check",
    ]


def test_an_answer_runs_with_what_it_depends_on_and_nothing_else():
    above = ["import math, json\nnp = 3\nsum = 0\ntable = []\ntable.append(math.pi)\nprint(table)\nother = 1"]
    below = ["FLOOR = 0\ndef top(t): return FLOOR\nunused = 1", "top = 3"]
    relu = "def relu(t): return np.array(top(t), sum(table))"
    assert alone(changed(COURSE, {"setup": above, "why": below}, relu=relu)) == [
        *("import math", "table = []", "table.append(math.pi)"),
        *("FLOOR = 0", "def top(t): return FLOOR", relu),
    ]


def test_the_versions_that_are_tried_are_the_answers_own_and_the_last():
    versions = [f"def relu(t): return {number}" for number in range(4)]
    cells = changed(COURSE, {"why": versions[1:]}, relu=versions[0])
    assert (alone(cells), alone(cells, latest=True)) == (versions[:1], versions[-1:])


@settings(max_examples=200)
@given(students_notebooks())
def test_each_test_is_in_one_group_and_runs_once_after_the_set_up_and_never_after_later_cells_of_the_course(submitted):
    outline = outline_of(submitted)
    entries = outline.entries
    tests = [i for i, entry in enumerate(entries) if entry.cell.is_check]
    assert sorted(test for group in groups(outline) for test in group.tests) == tests
    setup = next(i for i, entry in enumerate(entries) if entry.cell.id == "setup")
    for group in groups(outline):
        for latest in (False, True):
            steps = SecondTry(outline, group, set(), latest=latest).steps()
            assert [step.cell for step in steps if step.whole] == [setup, *sorted(group.tests)]
            assert steps[-1].cell == max(group.tests) and len(set(steps)) == len(steps)
            assert all(entries[step.cell].is_students for step in steps if step.cell > max(group.tests))
