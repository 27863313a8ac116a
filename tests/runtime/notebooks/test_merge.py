import re
from dataclasses import replace

import nbformat
import pytest
from hypothesis import given, settings
from nbgrader.utils import compute_checksum

from nnkit.runtime.notebooks.cells import Cell, cell_from
from nnkit.runtime.notebooks.matching import places
from nnkit.runtime.notebooks.merge import Entry, merge
from tests.runtime.notebooks.strategies import COURSE, SETUP, WRITTEN, answer, check, students_notebooks, text

RELU = "def relu(t):\n    return t * (t > 0)"
many = settings(max_examples=300)


def with_cell(name, *cells):
    """The course's notebook, with these cells in place of the one called `name`."""
    return [new for old in COURSE for new in (cells if old.id == name else [old])]


def sources(merged):
    return {entry.cell.id: entry.cell.source for entry in merged.entries if entry.place is not None}


def added(merged):
    return [entry.cell.source for entry in merged.entries if entry.place is None]


def typed(cells):
    return {word for cell in cells for word in re.findall(r"typed\d+", cell.source)}


def test_an_untouched_worksheet_is_the_courses():
    merged = merge(COURSE, COURSE)
    assert [entry.cell for entry in merged.entries] == COURSE and merged.notes == []


@pytest.mark.parametrize(
    "cell",
    [answer("relu", RELU), Cell(RELU, id="relu"), Cell(RELU, grade_id="relu", id="new"), Cell(RELU)],
    ids=["both ids", "Jupyter's id", "nbgrader's id", "its function's name"],
)
def test_an_answer_is_known_by(cell):
    merged = merge(COURSE, with_cell("relu", cell))
    assert sources(merged)["relu"] == RELU and added(merged) == []


def test_a_written_answer_without_an_id_is_known_by_the_question_above_it():
    submitted = [Cell(cell.source, cell.code) for cell in with_cell("why", Cell("Because.", code=False))]
    assert places(COURSE, submitted) == list(range(len(COURSE)))


def test_an_edited_check_and_an_invented_one_count_for_nothing():
    invented = Cell("pass", grade_id="bonus", graded=True, points=50)
    merged = merge(COURSE, with_cell("relu_check", replace(check("relu"), source="pass", points=9), invented))
    assert [entry.cell for entry in merged.entries if entry.cell.is_check] == [check("relu"), check("tanh")]


def test_an_answer_is_absent_only_if_no_cell_stands_for_it():
    assert merge(COURSE, with_cell("tanh")).absent == ["tanh"]
    assert merge(COURSE, with_cell("tanh", Cell("def tanh(t): pass"))).absent == merge(COURSE, COURSE).absent == []


def test_both_copies_of_a_written_answer_are_kept():
    merged = merge(COURSE, with_cell("why", replace(WRITTEN, source="One."), replace(WRITTEN, source="Two.")))
    assert sources(merged)["why"] == "One.\n\nTwo." and list(map(str, merged.notes)) == [
        "why is answered more than once"
    ]


def test_words_typed_into_the_text_get_a_cell_of_their_own():
    merged = merge(COURSE, with_cell("about-relu", replace(text("relu"), source="About relu.\nI see.")))
    assert sources(merged)["about-relu"] == "About relu." and added(merged) == ["I see."]


def test_lines_typed_into_a_locked_cell_are_kept_below_it():
    merged = merge(COURSE, with_cell("setup", replace(SETUP, source="import math\nimport numpy as np")))
    assert merged.entries[1:3] == [Entry(SETUP, 1), Entry(Cell("import math"), from_locked=True)]
    assert "locked cell setup" in str(merged.notes[0]) and "`setup`" in str(merged.advice[0])


def test_a_locked_cell_that_the_instructor_has_since_changed_is_not_the_students():
    marks = {"grade_id": "setup", "locked": True, "grade": False, "solution": False}
    old = nbformat.v4.new_code_cell("import numpy as np\nRATE = 10", metadata={"nbgrader": marks})
    old.metadata.nbgrader.checksum = compute_checksum(old)
    assert added(merge(COURSE, with_cell("setup", cell_from(old)))) == []


WORDS = "No line separates them, so it can't stop."


@pytest.mark.parametrize(
    "cells",
    [
        [text("why"), WRITTEN, Cell(WORDS, code=False)],
        [text("why"), WRITTEN, Cell(WORDS)],
        [text("why"), WRITTEN, Cell(f"# {WORDS}")],
        [text("why"), WRITTEN, Cell(f'print("{WORDS}")')],
        [text("why"), replace(WRITTEN, source=""), Cell("x = 1"), Cell(WORDS, code=False, raw=True)],
        [text("why"), Cell(WORDS, code=False), WRITTEN],
        [text("why"), Cell(WORDS)],
        [replace(text("why"), source=f"About why.\n{WORDS}"), WRITTEN],
        [Cell(f"About why.\n{WORDS}", code=False), Cell(WRITTEN.source, code=False)],
        [text("why"), replace(WRITTEN, source=WORDS, code=True)],
        [text("why"), replace(WRITTEN, source="See below."), Cell(WORDS, code=False)],
    ],
)
def test_a_written_answer_reaches_its_cell_from_wherever_it_was_typed(cells):
    merged = merge(COURSE, COURSE[:-2] + cells)
    assert WORDS in sources(merged)["why"] and "About" not in sources(merged)["why"]
    assert not any(WORDS in source for source in added(merged)) and merged.absent == []


@pytest.mark.parametrize("code", ['nnkit.hint("why")', RELU, "def broken(:", "print(relu(1))"])
def test_code_below_a_blank_written_answer_is_no_answer(code):
    merged = merge(COURSE, [*COURSE, Cell(code)])
    assert sources(merged)["why"] == WRITTEN.source and added(merged) == [code] and merged.notes == []


def test_pasted_pictures_are_carried_even_if_they_share_a_name():
    one, two = ({"image.png": {"image/png": content}} for content in ("AAAA", "BBBB"))
    link = "![](attachment:image.png)"
    pieces = [replace(WRITTEN, source=link, attachments=one), Cell(link, code=False, attachments=two)]
    entries = merge(COURSE, [Cell(link, code=False, attachments=one), *with_cell("why", *pieces)]).entries
    written = entries[-1].cell
    shown = [written.attachments[name]["image/png"] for name in re.findall(r"attachment:(.*)\)", written.source)]
    assert shown == ["AAAA", "BBBB"] and entries[0].cell.attachments == one


@many
@given(students_notebooks())
def test_the_courses_cells_are_all_there_in_order_and_only_editable_ones_differ(submitted):
    entries = merge(COURSE, submitted).entries
    assert [entry.place for entry in entries if entry.place is not None] == list(range(len(COURSE)))
    for entry in entries:
        if entry.place is None:
            assert not (entry.cell.grade_id or entry.cell.graded or entry.cell.answer or entry.cell.points)
        elif COURSE[entry.place].editable:
            assert replace(entry.cell, source=COURSE[entry.place].source) == COURSE[entry.place]
        else:
            assert entry.cell == COURSE[entry.place]


@many
@given(students_notebooks())
def test_whatever_was_typed_is_kept_and_nothing_is_made_up(submitted):
    assert typed(entry.cell for entry in merge(COURSE, submitted).entries) == typed(submitted)


@many
@given(students_notebooks(["type", "delete", "add code", "add text", "redefine"]))
def test_merging_again_changes_nothing(submitted):
    once = [entry.cell for entry in merge(COURSE, submitted).entries]
    assert [entry.cell for entry in merge(COURSE, once).entries] == once
