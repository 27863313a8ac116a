import pytest

from nnkit.teach.authoring import find_base
from nnkit.teach.authoring.correct_totals import correct_totals
from nnkit.teach.course import notebook_json, totals
from nnkit.teach.course.assignment import Assignment
from tests.teach.authoring.editing import NEURON, first_release, named, set_points, text_of, today, without


def test_the_figures_of_every_release_are_already_true():
    for release in find_base.releases():
        assert [
            key for key, base in release.notebooks.items() if totals.correct(notebook_json.without_outputs(base.cells))
        ] == []


@pytest.mark.parametrize(("cells", "minutes"), [(first_release, 70), (today, 115)])
def test_figures_follow_new_points_and_a_deleted_task(cells, minutes):
    cells = without(cells(), "the-neuron-1", "neuron", "neuron_check")
    set_points(cells, "relu_check", 2.5)
    set_points(cells, "never_settles", 1)
    assert totals.correct(cells)
    assert "17.5 points are marked automatically, and 1 by hand" in cells[1]["source"]
    assert f"About {minutes} minutes" in cells[1]["source"]
    assert "· 2.5 points ·" in named(cells, "relu-1")["source"]
    assert "*Written · 1 point ·" in text_of(cells)
    assert not totals.correct(cells)


def test_the_core_loses_a_deleted_task_and_an_instructors_own_time_stays():
    cells = without(today(), "the-neuron-1", "neuron", "neuron_check")
    cells[1]["source"] = cells[1]["source"].replace("About 125 minutes", "About 200 minutes")
    totals.correct(cells)
    assert "About 200 minutes" in cells[1]["source"]
    assert "tasks 1, 2, 3, 4, 5 and 8" in cells[1]["source"]
    assert "16 points are marked" in cells[1]["source"]


def test_students_see_true_totals_and_the_source_is_corrected_on_request(tmp_path):
    path = tmp_path / "source" / NEURON
    cells = without(today(), "relu", "relu_check")
    notebook_json.write(path, {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})
    assert "17 points are marked" in Assignment(tmp_path, "02").worksheets[0].cells[1].source
    warning, corrected = correct_totals(tmp_path, "02")
    assert "'1. ReLU' has no points" in warning and "now follow" in corrected
    assert "17 points are marked" in path.read_text(encoding="utf-8")
