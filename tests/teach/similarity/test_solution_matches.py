"""The note on work that carries the solutions' text. Every student is made up."""

import json
import re
import zipfile
from collections import defaultdict
from functools import cache

import pytest

from benchmarks import check_accuracy, writers
from nnkit.runtime.notebooks.cells import read
from nnkit.runtime.notebooks.merge import merge
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.handouts import handout
from nnkit.teach.similarity.answers import Answer
from nnkit.teach.similarity.copy_detector import ALLOWED, CopyDetector
from nnkit.teach.similarity.solution_matches import SolutionMatcher
from tests.terms import notebook, worksheet

NEURON = "02-neuron"
MODEL = (
    "Doubling and halving undo each other because multiplying by two and dividing by two are inverse operations, so "
    "whichever of them comes first, the number that you began with comes back."
)
published = cache(SolutionMatcher)


def solutions(sources, *questions):
    cells = [cell for cell in read(sources.worksheet.path) if cell.answer]
    return {cell.grade_id: cell for cell in cells if cell.grade_id in questions or not questions}


def bare(cells):
    return [Answer(cell.grade_id, re.sub("#.*", "", cell.source), True) for cell in cells.values() if cell.code]


def found(sources, answers):
    return {finding.what.name.lower() for finding in published(sources).findings(answers)}


@pytest.mark.parametrize("chapter", [NEURON, "07-sgd"])
def test_solutions_are_known_without_their_markers_and_comments(sources_of, chapter):
    sources = sources_of(chapter)
    assert found(sources, bare(solutions(sources))) == {"lines"}


def test_a_few_copied_answers_are_known_and_a_short_one_is_not(sources_of):
    sources = sources_of(NEURON)
    assert found(sources, bare(solutions(sources, "perceptron", "smooth_step"))) == {"names"}
    assert found(sources, bare(solutions(sources, "relu", "tanh", "neuron", "sigmoid_derivative"))) == set()
    with_comment = solutions(sources, "ramp")["ramp"].source.replace("SOLUTION", "").replace("across", "n")
    assert found(sources, [Answer("ramp", with_comment, True)]) == {"comments"}


def test_two_sentences_of_a_model_answer_are_known(sources_of):
    sources = sources_of(NEURON)
    sentences = solutions(sources)["never_settles"].source.split(". ")[1:3]
    assert found(sources, [Answer("never_settles", "I think so. " + ", ".join(sentences).upper(), False)]) == {
        "sentences"
    }


def test_quoting_all_that_was_given_is_innocent(sources_of):
    sources = sources_of(NEURON)
    quoted = [Answer("never_settles", cell.source, False) for cell in sources.given_with_assignment]
    assert found(sources, quoted) == set()


def test_no_independent_writer_gets_a_note(sources_of):
    assert [writer.id for writer in writers.read("tuned-*") if found(sources_of(NEURON), writer.answers)] == []


def test_the_tidiest_honest_answers_get_no_note(sources_of):
    """Chapter 7's solutions are the formulas of its tasks, so honest answers come closest to them."""
    sources, by_exercise = sources_of("07-sgd"), defaultdict(list)
    for answer in check_accuracy.answers():
        by_exercise[answer.exercise].append(Answer(answer.exercise, answer.code, True))
    students = list(zip(*(by_exercise[name] for name in sources.questions if name in by_exercise)))
    assert students and not any(found(sources, list(answers)) for answers in students)


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize("is_allowed", [False, True])
def test_the_note_says_if_the_hand_out_allowed_solutions(sources_of, tmp_path, is_allowed, alone):
    sources = sources_of(NEURON)
    handout.write([sources.assignment], tmp_path / "h.zip", solutions=is_allowed, alone=alone)
    work = json.loads(zipfile.ZipFile(tmp_path / "h.zip").read(f"exercises/{NEURON}/neuron.ipynb"))
    next(cell for cell in work["cells"] if cell["id"] == "never_settles")["source"] = solutions(sources)[
        "never_settles"
    ].source
    (path := tmp_path / "work.ipynb").write_text(json.dumps(work))
    note = CopyDetector(sources.assignment).note_on(
        sources.worksheet, merge(sources.worksheet.cells, read(path)).entries, path
    )
    assert note.startswith("carries text of the published") and note.endswith(ALLOWED) == is_allowed


def test_the_note_is_for_the_instructor_and_lasts_until_the_work_changes(term):
    term.write(f"source/{NEURON}/neuron.ipynb", notebook(worksheet("def double(x):\n    return 2 * x", MODEL)))
    assert Assignment(term.root, "02").worksheets[0].cells[-1].source != MODEL
    term.hand_in("2")
    term.hand_in("1", term.work(why=f"Well. {MODEL}"))
    rows = term.grade(roster=term.roster())
    assert rows["1"]["notes"] == "carries text of your own solutions (sentences: why)" and rows["2"]["notes"] == ""
    assert "carries text" in term.said and "carries text" in (term.root / f"grades/{NEURON}.html").read_text()
    assert term.export() == {"ana": 6, "bo": 6}
    assert "carries" not in term.page("1") + (term.root / f"grades/{NEURON}-upload.csv").read_text()
    assert term.hand_in("1")["1"]["notes"] == ""
