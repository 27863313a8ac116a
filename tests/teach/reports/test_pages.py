"""The feedback page, and the graded notebook as nbgrader renders it, in real Chromium."""

import base64
import io

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert.filters import markdown2html
from PIL import Image

from nnkit.runtime.notebooks.cells import Cell
from nnkit.teach.pages import markdown
from nnkit.teach.pages.sanitize import inert
from tests.terms import cell, notebook, worksheet
from tools.browser import jupyterlab

LIVE = """<script>window.ran = 1</script> <img src=x onerror="window.ran = 1"> [link](javascript:window.ran=1)
![picture](elsewhere.png) $\\href{elsewhere}{x}$ $\\text{<script>window.ran = 1</script>}$ and $\\frac{a}{b} < c$"""


def test_formulas_are_drawn_and_nothing_of_the_students_is_live(course, page):
    notebook = course.solved(relu=f"def relu(t):\n    raise ValueError({LIVE!r})", never_settles=LIVE)
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/html": LIVE, "image/png": f'"{LIVE}'}}
    notebook["cells"] += [
        course.cell("1") | {"outputs": [output]},
        {"cell_type": "raw", "metadata": {}, "source": LIVE},
    ]
    course.hand_in("student", notebook)
    with course.gradebook() as book:
        book.add_student("student", first_name="<img src=x onerror='window.ran=1'>")
    course.grade()
    page.goto(course.page("student").as_uri())
    assert (
        page.evaluate("window.ran") is None and page.locator("script, img, link, [href]:not([href^='#'])").count() == 0
    )
    text = page.inner_text("body")
    assert "17 / 21" in text and "not marked yet" in text and "window.ran = 1" in text and "relu: crashed" in text
    above, below = (page.locator(".answer mfrac > *").nth(i).bounding_box() for i in (0, 1))
    assert above["y"] + above["height"] <= below["y"]

    course.run("nbgrader", "generate_feedback", course.chapter, "--force")  # renders cells as formgrader does
    page.goto(course.page("student").as_uri())
    assert page.evaluate("window.ran") is None and "window.ran = 1" in page.inner_text("body")
    assert page.locator("img, [href*='elsewhere'], [href*='javascript']").count() == 0


def picture(kind, colour):
    Image.new("RGB", (3200, 200), colour).save(saved := io.BytesIO(), kind)
    return base64.b64encode(saved.getvalue() + b"<script>window.ran = 1</script>").decode()


def test_pictures_reach_the_marker_and_the_feedback(term, page):
    svg = base64.b64encode(b'<svg xmlns="http://www.w3.org/2000/svg" onload="window.ran=1"/>').decode()
    attachments = {
        "my photo (1).jpg": {"image/jpeg": picture("JPEG", "red")},
        "unmentioned.png": {"image/png": [picture("PNG", "green")]},
        "drawing.svg": {"image/svg+xml": svg},
    }
    text = f"![photo](attachment:my%20photo%20(1).jpg) <img src='data:image/png;base64,{picture('PNG', 'blue')}'>"
    term.hand_in("ana", term.work(why=text, attachments=attachments))
    term.hand_in("bo", term.work(why="", attachments=attachments))
    assert term.export(auto_only=False) == {}
    widths = "[...document.querySelectorAll('img')].map(image => image.naturalWidth)"
    page.goto(term.path_of_page("ana").as_uri())
    assert page.evaluate(widths) == [1600] * 3 and "drawing.svg cannot be shown here" in page.inner_text("body")
    with jupyterlab(term.root) as (address, token), term.gradebook() as book:
        submission = book.find_submission_notebook("neuron", "02-neuron", "ana").id
        page.goto(f"{address}/api?token={token}")  # which logs in
        page.goto(f"{address}/formgrader/submissions/{submission}/", wait_until="networkidle")
        assert page.evaluate(widths) == [1600] * 3 and page.evaluate("window.ran") is None


def test_a_new_picture_under_the_same_words_is_a_new_answer(term):
    for colour, uploaded in [("red", {}), ("red", {"ana": 8}), ("blue", {})]:
        attachments = {"a.png": {"image/png": picture("PNG", colour)}}
        term.hand_in("ana", term.work(why="![](attachment:a.png)", attachments=attachments))
        assert term.export(auto_only=False) == uploaded
        term.mark("ana", 2)


WRITTEN = [
    ("If a<b and c>d, then <b>is</b> no tag.", None),
    ("Call layers[0](x), as in [1]: it costs $5 or $10.", None),
    ("Write `w[i](x)<y` or `\\href{a}`.", "Write w[i](x)<y or \\href{a}."),
    ("```\nif a<b: f[0](x)  # $$\n```", "if a<b: f[0](x)  # $$"),
    ("[0]: the first", None),
]


@pytest.mark.parametrize(("written", "read"), WRITTEN)
def test_what_was_written_reads_the_same(term, written, read):
    term.hand_in("ana", term.work(why=written))
    term.mark("ana", 1, f"{written}\n2*x*y is __not__ x_1")
    term.grade()
    feedback = BeautifulSoup(term.page("ana"), "html.parser")
    assert feedback.select_one("div.answer").get_text().strip() == (read or written)
    assert feedback.select_one(".typed").get_text().split() == f"{read or written} 2*x*y is not x_1".split()
    if "$5" not in written:  # which Jupyter itself takes for a formula
        assert BeautifulSoup(markdown2html(inert(written)), "html.parser").get_text().strip() == (read or written)


PIECES = ["`", "```\n", "~~~\n", "$", "$$", "\\", "\n", "\n\n", "    ", "- ", "> ", "|", "<img src=x>", "<b ", "[a](b)"]
PIECES += [
    "![a](b)",
    "[a]: b",
    "[a]",
    "\\href{a}{b}",
    "&#92;href",
    "&lt;",
    "\\begin{x}",
    "\\end{x}",
    "<http://a.b>",
    "a",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_nothing_is_live_however_it_is_nested(text):
    shown = BeautifulSoup(markdown2html(inert(text)), "html.parser")
    assert not shown.select("img, b, [href='b']")
    for code in shown.select("code, pre"):
        code.extract()
    assert "\\href" not in shown.get_text()
    assert not BeautifulSoup(markdown.cell(Cell(text, code=False)), "html.parser").select("img, b, [href], [src]")


def test_an_error_is_shown_only_if_it_may_have_cost_marks(term):
    cells = worksheet("def double(x):\n    return twice(x)", "Because.")
    cells.insert(1, cell("helper", "raise ValueError('before the test')"))
    cells.insert(3, cell("experiment", "raise ValueError('after the test')"))
    term.hand_in("ana", notebook(cells))
    faults = " ".join(each.get_text() for each in BeautifulSoup(term.page("ana"), "html.parser").select(".fault"))
    assert "before the test" in faults and "twice" in faults and "after the test" not in faults
