"""Markdown and formulas, from a student or a marker, as safe HTML."""

from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from nnkit.runtime.notebooks.cells import Cell
from nnkit.teach.pages import markdown


def parsed(markup):
    return BeautifulSoup(markup, "html.parser")


def test_a_comment_has_lists_emphasis_code_formulas_and_its_line_breaks():
    page = parsed(markdown.comment("**Close.**\nSee `w<0`:\n- [x] uses $\\frac{1}{2}x^2$ (+1)\n- missed: 2*x*y"))
    assert page.strong.text == "Close." and page.code.text == "w<0" and len(page.select("p > br")) == 1
    first, second = page.select("ul > li")
    assert [part.text for part in first.mfrac] == ["1", "2"] and second.text == "missed: 2*x*y"


def test_a_comment_of_one_paragraph_can_stand_in_a_line():
    assert markdown.comment("*a* < b") == "<em>a</em> &lt; b"
    assert len(parsed(markdown.comment("a\n\nb")).select("p")) == 2


PICTURE = "![a](attachment:picture-1.png)"
PIECES = [
    "$",
    "$$",
    "`",
    "```",
    "\n",
    "- ",
    '"',
    "}",
    "<script>",
    "<img src=x>",
    "[a](b)",
    PICTURE,
    "&#xe000;7&#xe001;",
]
PIECES += ["\\href{a}{b}", "\\style{top:0}{b}", "\\class{total}{b}", "\\text{", "\\hspace{", "\\begin{x}", "\\end{x}"]


@settings(max_examples=300, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_nothing_is_live_and_only_redrawn_pictures_are_shown(text):
    answer = Cell(text, code=False, attachments={"picture-1.png": {"image/png": "AA=="}})
    page = parsed(markdown.comment(text) + markdown.cell(answer))
    assert not page.select("script, a, [href], [style], [class]:not(.formula)")
    assert {picture["src"] for picture in page.select("img")} <= {"data:image/png;base64,AA=="}


def test_text_that_is_too_long_is_shown_as_typed_with_its_picture():
    text = "<b> " * markdown.MOST_MARKDOWN + PICTURE
    page = parsed(markdown.cell(Cell(text, code=False, attachments={"picture-1.png": {"image/png": "AA=="}})))
    assert page.pre.text == text and len(page.select("img")) == 1
