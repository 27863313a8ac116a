"""`nnkit viva` in a small course, with students' code in the real sandbox. Every student is made up."""

import os
import re
from concurrent.futures import Executor, Future
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.grading.workers import Workers
from nnkit.teach.viva import choose_questions, pages
from nnkit.teach.viva.questions import Listing, VivaQuestion, VivaSheet
from nnkit.teach.viva.viva_command import viva
from tests.teach.viva import examinee
from tests.terms import CHAPTER, cell, notebook

PRIVATE = """
import numpy as np
from nnkit.checks import Exercise
def cases(rng):
    yield {"r": rng.uniform(1, 3, 3) * [-1, 1, 1], "delta": rng.uniform(1.2, 1.8)}
HINGE = Exercise("hinge", lambda r, delta: np.maximum(abs(r) - delta, 0).sum(), cases)
"""
STUB = "def {}:\n    ### BEGIN SOLUTION\n    pass\n    ### END SOLUTION"
TOTAL = "def total(xs):\n    t = 0  # SECRET\n    for x in xs:\n        t = t + twice(x) - 1\n    return t * 2"
HINGE = (
    "def hinge(r, d):\n    over = abs(r) - d\n    print(over)\n    kept = over * (over > 0) + r\n    return kept.sum()"
)
LAYER = "def layer(Z, W, b, f):\n    note = '</pre><img src=x>'\n    U = Z @ W.T - b\n    return f(U)"
HELPER = "def twice(x):\n    return SCALE * x\nSCALE = 2\nwhile True: pass"
LONG = "def total(xs):\n    t = xs[0] * 2 + xs[1]\n" + "    t = t * 1 + 0\n" * 150 + "    return t + 1"
WORK = {
    "ana": {"total": TOTAL, "hinge": HINGE, "layer": LAYER, "scratch": HELPER},
    "blank": {},
    "broken": {"total": "def total(xs:\n    return 1", "hinge": "def hinge(r, d):\n    import os\n    os._exit(0)"},
    "long": {"total": LONG},
    "elsewhere": {"scratch": HINGE},
}


def worksheet(**answers):
    cells = [cell("setup", "import numpy as np\nimport nnkit", locked=True)]
    for name, heading, test in [
        (
            "total",
            "total(xs)",
            "assert total([3, 1, 2]) == 6\n### BEGIN HIDDEN TESTS\ntotal([7, 7])\n### END HIDDEN TESTS",
        ),
        ("hinge", "hinge(r, delta)", "nnkit.check('hinge', hinge)"),
        ("layer", "layer(Z, W, b, activation)", "nnkit.check('layer', layer)"),
    ]:
        blank = f"def {heading}:\n    # YOUR CODE HERE\n    raise NotImplementedError()"
        cells.append(
            cell(name, STUB.format(heading) if "is_source" in answers else answers.get(name, blank), solution=True)
        )
        cells.append(cell(f"{name}_check", test, grade=True, points=1))
    return notebook([*cells, cell("mine", answers.get("scratch", ""))])


class _Here(Executor):
    """One process for students' code serves every course, since no folder is hidden from it."""

    def submit(self, function, order):
        notebooks = [replace(work, task=replace(work.task, hidden=())) for work in order.notebooks]
        future = Future()
        future.set_result(function(replace(order, notebooks=notebooks)))
        return future


def run(term, *students, exercises=(), version=1):
    return viva(term.root, "02", Workers(_Here(), lambda: 1), students, exercises, version)


def read(term, ending=""):
    return (term.root / "grades" / f"{CHAPTER}-viva{ending}.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def taught(new_term):
    """Nothing has been graded. Ana and her mate are a group."""
    term = new_term()
    term.write(f"source/{CHAPTER}/neuron.ipynb", worksheet(is_source=True))
    term.write("private/hinge.py", PRIVATE)
    for student, answers in WORK.items():
        term.write(f"submitted/{student}/{CHAPTER}/neuron.ipynb", worksheet(**answers))
    term.write(f"submitted/cut/{CHAPTER}/neuron.ipynb", "{")
    term.write("course.toml", f'[assignments.{CHAPTER}]\ngroups = [["ana", "mate"]]\n')
    term.said = run(term)
    return term


def printed(article):
    """Each question with the lines above it. A line that is left out is empty."""
    for question in article.select(".question"):
        rows = {row.span.text: row.pre.text for row in question.find_previous_sibling(class_="listing").select("div")}
        shown = [int(number) for number in rows if number.isdigit()]
        text = "".join(f"`{each.text}`" if each.name else each for each in question.p.children)
        yield [rows.get(str(number), "") for number in range(1, max(shown) + 1)], question.pre.text, text, shown


@pytest.mark.slow
def test_the_printed_key_answers_the_printed_sheets(taught):
    sheets, key = (BeautifulSoup(read(taught, ending), "html.parser") for ending in ("", "-key"))
    assert [each.text for each in sheets.select("h1")] == ["ana", "elsewhere", "long", "mate"]
    for article, section in zip(sheets.select("article"), key.select("section:not(.without)"), strict=True):
        assert section.h2.span.text in article.header.text
        for (lines, call, text, shown), answer in zip(printed(article), section.select(".answer"), strict=True):
            examinee.check(lines, ["import numpy as np"], call, text, answer.text, shown)
    ana, *_, mate = sheets.select("article")
    assert len(ana.select(".question")) == 3
    assert list(printed(ana)) != list(printed(mate))
    assert not sheets.select("img") and not re.search(r"SECRET|7, 7|while True", read(taught))


@pytest.mark.slow
def test_whoever_has_no_sheet_is_listed_with_the_reason(taught):
    for said in (taught.said, BeautifulSoup(read(taught, "-key"), "html.parser").text):
        assert "blank: no code was written" in said
        assert "cut: neuron.ipynb is not a readable notebook" in said
        assert "total has a syntax error; hinge does not end, or ends Python itself" in said


def test_a_class_whose_work_is_not_taken_in_is_told_so(term):
    term.grade(roster=term.roster())
    with pytest.raises(UserError, match="Take the work in"):
        run(term)


@pytest.mark.slow
def test_one_student_gets_the_same_sheet_again_or_another_version(taught):
    def anas(ending):
        return BeautifulSoup(read(taught, ending), "html.parser").article

    run(taught, "ana")
    run(taught, "ana", version=2)
    run(taught, "ana", exercises=("total",))
    assert anas("-ana") == anas("") != anas("-ana-v2")
    assert "SCALE = 2" in anas("-ana-total").text and "hinge" not in anas("-ana-total").text
    with pytest.raises(UserError, match="no exercise 'totl'"):
        run(taught, exercises=("totl",))
    with pytest.raises(UserError, match="no one student"):
        run(taught, "nobody")


@pytest.mark.slow
def test_the_sheet_is_the_same_where_there_is_no_fork(taught, monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    assert "could not guard" in run(taught, "elsewhere")
    assert str(BeautifulSoup(read(taught, "-elsewhere"), "html.parser").article) in str(
        BeautifulSoup(read(taught), "html.parser")
    )


def test_the_fullest_sheets_take_one_side_each(page):
    candidates = []
    for length, width, words in [(n, w, k) for n in (4, 8, 11, 14, 28) for w in (5, 24, 30) for k in (3, 20)]:
        offers = []
        for kind in ("value", "shape", "change"):
            cut, shown = Listing("f", ["x + " * width] * length, [], []), list(range(1, length + 1))
            text = "What would `some + code` " * (words // 2) + "hold?"
            offers.append((cut, [VivaQuestion(kind, "f(1,\n  2)", text, "`1`", 1, "x", shown, 1, 1, [])]))
        candidates.append(pages.Examinee("made-up", "A very long made-up name " * 9))
        candidates[-1].take(VivaSheet(choose_questions.choose(offers), [], []))
    page.set_content(pages.sheets(CHAPTER, candidates))
    printed_pages = re.findall(rb"/Type\s*/Page\b", page.pdf(format="Letter"))
    assert len(printed_pages) == sum(bool(each.parts) for each in candidates) > 20
