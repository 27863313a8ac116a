"""The declarations against the worksheets and lectures of their chapters."""

import subprocess
import sys

import pytest

from nnkit.checks import catalogue
from nnkit.runtime.notebooks.cells import read
from tools import sources


@pytest.mark.parametrize("chapter", sources.chapters())
def test_a_chapter_declares_its_worksheets_answers_and_each_names_a_section_of_its_lecture(chapter):
    answers = [cell for cell in read(sources.ROOT / "solutions" / sources.worksheet_path(chapter)) if cell.answer]
    declared = {name for name in catalogue.ids() if catalogue.chapter_of(name) == chapter}
    assert declared == {cell.grade_id for cell in answers}
    lecture = (sources.CHAPTERS / chapter / "lecture.py").read_text(encoding="utf-8").splitlines()
    for cell in answers:
        assert f"## {catalogue.declaration(cell.grade_id).lecture}" in lecture, cell.grade_id
        assert (catalogue.find(cell.grade_id) is not None) == cell.code


@pytest.mark.parametrize("name", ["sofmax", "shared", "__init__", "ch02_neuron.relu", "*", ""])
def test_other_names_are_not_found(name):
    assert catalogue.declaration(name) is None and catalogue.find(name) is None and catalogue.chapter_of(name) is None


def test_one_exercise_is_found_without_importing_the_others():
    code = "import sys; from nnkit.checks import catalogue; catalogue.find('relu'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    declarations = {name.rpartition(".")[2] for name in loaded if name.startswith("nnkit.exercises.")}
    assert declarations & set(catalogue.ids()) == {"relu"}
