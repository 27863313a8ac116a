"""The merge, on the real change from the first release to this one, and on made-up changes."""

import shutil
import subprocess
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nnkit.teach.authoring import find_base, merge_lines
from nnkit.teach.authoring.layout import graded_cell, text_cell
from nnkit.teach.authoring.merge_cells import CellChange, editable_fields
from nnkit.teach.authoring.merge_notebooks import Resolutions, merge
from tests.teach.authoring.editing import first_release, named, set_points, text_of, today, without

KERNELS = "01-features/features.ipynb"


def updated(own, key="02-neuron/neuron.ipynb", **resolutions):
    return merge(first_release(key), own, today(key), Resolutions(**resolutions))


@pytest.mark.parametrize("key", find_base.releases()[0].notebooks)
def test_an_unedited_worksheet_becomes_the_new_one(key):
    result = updated(first_release(key), key)
    assert result.cells == result.base == today(key)


def test_running_and_saving_in_jupyterlab_is_no_edit():
    own = first_release()
    for number, cell in enumerate(own):
        cell["id"] = f"pasted-{number}"
        cell["metadata"] |= {"tags": [], "editable": True, "slideshow": {"slide_type": ""}}
        if cell["cell_type"] == "code":
            cell |= {"execution_count": number, "outputs": [{"output_type": "stream", "name": "stdout", "text": "hi"}]}
    result = updated(own)
    assert list(result.changes) == [CellChange.UPDATED] and not result.conflicts
    assert list(map(editable_fields, result.cells)) == list(map(editable_fields, today()))


def test_every_kind_of_edit_is_kept():
    own = without(first_release(), "fold-a-sheet-1", "ramp", "ramp_check")
    set_points(own, "relu_check", 4)
    named(own, "relu-1")["source"] = named(own, "relu-1")["source"].replace("1 point", "4 points") + "\n\nNo loops."
    named(own, "neuron_check")["source"] += "\nassert neuron"
    own.insert(6, text_cell("mine", "A word from me."))
    result = updated(own)
    assert not result.conflicts and result.changes[CellChange.MERGED] == ["relu-1", "relu_check", "neuron_check"]
    assert [cell["id"] for cell in result.cells] == [cell["id"] for cell in own]
    relu = named(result.cells, "relu-1")["source"]
    assert "· 4 points · about 4 minutes* · ★" in relu and relu.endswith("No loops.")
    assert named(result.cells, "neuron_check")["source"].split("\n")[::2] == ["import nnkit", "assert neuron"]
    assert "About 95 minutes in all" in text_of(result.cells) and "18 points are marked" in text_of(result.cells)
    assert not merge(result.base, result.cells, today(), Resolutions()).changes


def test_a_conflict_is_shown_until_it_is_settled():
    own = first_release()
    named(own, "relu-1")["source"] = mine = "## 1. ReLU\n\nMy own words."
    first = updated(own)
    assert named(first.cells, "relu-1")["source"] == mine
    assert "-My own words." in first.conflicts["relu-1"] and "+*Warm-up · 1 point" in first.conflicts["relu-1"]
    again = merge(first.base, first.cells, today(), Resolutions())
    assert (again.conflicts, again.changes, again.base) == (first.conflicts, {}, first.base)
    taken = merge(first.base, first.cells, today(), Resolutions(take=["relu-1"]))
    assert text_of(taken.cells) == text_of(today())
    kept = merge(first.base, first.cells, today(), Resolutions(keep=["all"]))
    assert named(kept.cells, "relu-1")["source"] == mine
    assert not merge(kept.base, kept.cells, today(), Resolutions()).conflicts


def test_a_new_cell_joins_its_task_unless_that_was_deleted():
    task = ("the-features-behind-a-kernel-1", "quadratic_features", "quadratic_features_check")
    own = first_release(KERNELS)
    assert "A smaller case" not in text_of(updated(without(own, *task), KERNELS).cells)
    moved = [*without(own, *task), *(named(own, name) for name in task)]
    ids = [cell["id"] for cell in updated(moved, KERNELS).cells]
    assert ids[-4:] == [task[0], "the-features-behind-a-kernel-2", *task[1:]]


def test_points_that_both_changed_and_an_id_that_both_added_are_conflicts():
    own, newer = today(), today()
    set_points(own, "relu_check", 2)
    set_points(newer, "relu_check", 3)
    set_points(newer, "ramp_check", 5)
    own.append(graded_cell("code", "extra", "mine = 1"))
    newer.append(graded_cell("code", "extra", "theirs = 1"))
    result = merge(today(), own, newer, Resolutions())
    assert list(result.conflicts) == ["relu_check", "extra"]
    assert "21 points are marked" in text_of(result.cells) and "theirs" not in text_of(result.cells)


def test_a_task_that_nnkit_drops_goes_whole_or_stays_whole():
    newer, own = without(today(), "fold-a-sheet-1", "ramp", "ramp_check"), today()
    assert "ramp" not in text_of(merge(today(), own, newer, Resolutions()).cells)
    set_points(own, "ramp_check", 1)
    first = merge(today(), own, newer, Resolutions())
    assert len(first.cells) == len(own) and list(first.conflicts) == ["ramp_check"]
    assert "ramp" not in text_of(merge(first.base, first.cells, newer, Resolutions(take=["all"])).cells)


@pytest.mark.slow
@given(st.data())
def test_random_edits_are_never_lost_and_a_second_merge_does_nothing(data):
    own = first_release(KERNELS)
    keys = data.draw(st.lists(st.integers(0, len(own) - 1), max_size=6, unique=True))
    typed, deleted = [], []
    for place in sorted(keys, reverse=True):
        action, words = data.draw(st.sampled_from(["append", "replace", "insert", "delete"])), f"Typed at {place}."
        if action == "delete":
            deleted.append(own.pop(place)["id"])
            continue
        typed.append(words)
        if action == "insert":
            own.insert(place, text_cell(f"mine-{place}", words))
        else:
            own[place]["source"] = f"{own[place]['source']}\n{words}" if action == "append" else words
    before = deepcopy(own)
    result = updated(own, KERNELS)
    assert own == before and all(words in text_of(result.cells) for words in typed)
    assert not {cell["id"] for cell in result.cells} & set(deleted)
    again = merge(result.base, result.cells, today(KERNELS), Resolutions())
    assert not again.changes and again.conflicts.keys() == result.conflicts.keys()


EDIT = st.dictionaries(st.integers(0, 9), st.sampled_from(["", "{}\nnew", "changed {}"]), max_size=3)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
@given(EDIT, EDIT)
def test_lines_merge_as_git_merges_them(tmp_path_factory, own, newer):
    folder, texts = tmp_path_factory.mktemp("lines"), {}
    for name, edit in {"own": own, "base": {}, "newer": newer}.items():
        rows = (edit.get(i, "{}").format(f"line {i}").replace("new", f"{name} {i}") for i in range(10))
        texts[name] = "".join(f"{row}\n" for row in rows if row)
        (folder / name).write_bytes(texts[name].encode())
    git = subprocess.run(["git", "merge-file", "-p", *texts], cwd=folder, capture_output=True, text=True)
    if git.returncode == 0:
        assert merge_lines.merged(texts["base"], texts["own"], texts["newer"]) == git.stdout
