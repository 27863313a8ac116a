import re
from pathlib import Path

import mistune
import nbformat
import pytest
from bs4 import BeautifulSoup

import nnkit
from nnkit.checks import catalogue, exercises, history, pictures
from nnkit.runtime.notebooks.cells import read
from nnkit.runtime.notebooks.shipped import notebooks
from nnkit.student import tutor
from tools import solutions, sources

ANSWERS = {cell.grade_id: cell for path in notebooks("solutions") for cell in read(path) if cell.answer}


@pytest.fixture(autouse=True)
def _a_new_kernel(monkeypatch):
    monkeypatch.setattr(tutor, "_withheld", False)
    tutor._asked.clear()
    history.attempts.clear()


def test_hints_come_one_at_a_time_and_then_point_to_the_solution():
    assert set(catalogue.ids()) == ANSWERS.keys()
    for name in catalogue.ids():
        hints = catalogue.declaration(name).hints
        assert len(hints) in (2, 3)
        for seen in range(1, len(hints) + 1):
            text = nnkit.hint(name)
            assert [hint in text for hint in hints] == [i < seen for i in range(len(hints))]
        assert f'nnkit.solution("{name}")' in text and nnkit.hint(name) == text


def page(markdown):
    return BeautifulSoup(mistune.html(markdown), "html.parser")


def test_folded_hints_lie_one_inside_another_and_link_to_a_heading_of_the_lecture():
    for name in catalogue.ids():
        declared = catalogue.declaration(name)
        folded = page(tutor.folded_hints(declared, Path("lectures")))
        depths = [len(details.find_parents("details")) for details in folded("details")]
        assert depths == list(range(len(declared.hints)))
        lecture, anchor = folded.a["href"].split("#")
        heading = re.compile(f"^##+ {re.escape(declared.lecture)}$", re.M)
        cells = nbformat.read(sources.ROOT / lecture, 4).cells
        assert sum(cell.cell_type == "markdown" and bool(heading.search(cell.source)) for cell in cells) == 1
        assert anchor == declared.lecture.replace(" ", "-").replace("*", "")
        assert "%" not in anchor  # JupyterLab would not scroll to it


def test_a_hint_starts_from_the_last_failure_and_quotes_it_as_text():
    def relu(t):
        raise ValueError("```\n\n<img src=x> **loud**")

    with pytest.raises(nnkit.CheckFailed):
        nnkit.check("relu", relu)
    shown = page(nnkit.hint("relu"))
    assert shown.p.text == "Start from what your last check found."
    assert "<img src=x> **loud**" in shown.pre.text and shown.img is None
    nnkit.check("relu", lambda t: t * (t > 0))
    assert nnkit.hint("relu").startswith("**Hint 1")


def test_a_picture_gives_up_on_an_endless_answer(monkeypatch):
    def endless(t):
        while True:
            t = -t

    monkeypatch.setattr(pictures, "SECONDS", 0.05)
    assert pictures.curves(exercises()["sigmoid"], endless) is None


@pytest.mark.slow
def test_each_worked_solution_passes_its_check_and_each_question_has_its_model_answer():
    for name, cell in ANSWERS.items():
        text = nnkit.solution(name)
        assert "SOLUTION" not in text
        if cell.code:
            code, reasoning = re.fullmatch(r"```python\n(.*?)\n```\n\n(.*)", text, re.S).groups()
            nnkit.check(name, solutions.define(name, code))
            assert len(reasoning) > 80
        else:
            assert text.startswith("**Model answer.**")


def test_withheld_solutions_leave_the_hints():
    nnkit.withhold_solutions()
    assert "turned the worked solutions off" in nnkit.solution("relu") and "maximum" not in nnkit.solution("relu")
    assert "Hint 2" in [nnkit.hint(nnkit.relu) for _ in range(3)][-1] and "nnkit.solution" not in nnkit.hint("relu")
    assert "Did you mean `softmax`" in nnkit.hint("sofmax")


@pytest.mark.parametrize("name", [name for name, exercise in exercises().items() if exercise.curve])
def test_a_picture_is_drawn_for_wrong_curves_only(name):
    exercise = exercises()[name]
    assert pictures.curves(exercise, solutions.define(name)) is None
    assert pictures.curves(exercise, lambda *arguments: 1 / 0) is None
    wrong = [answer for mistake in exercise.mistakes for answer in mistake.answers]
    assert sum(pictures.curves(exercise, answer) is not None for answer in wrong) >= len(wrong) / 2
