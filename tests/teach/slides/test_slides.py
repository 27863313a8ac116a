import base64
import io
import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from playwright.sync_api import expect

from nnkit.runtime.notebooks.shipped import notebooks
from nnkit.teach.pages.formulas import mathml
from nnkit.teach.slides.deck import write as write_deck

# Every line of text and every picture is measured by itself, with all answers unfolded.
MEASURE = """() => [...document.querySelectorAll(".slide")].map(slide => {
    document.querySelector(".current").classList.remove("current");
    slide.classList.add("current");
    slide.querySelectorAll("details").forEach(details => details.open = true);
    const content = slide.querySelector(".content"), pictures = [...content.querySelectorAll("img")];
    const boxes = pictures.map(picture => picture.getBoundingClientRect()), sizes = [];
    const texts = document.createTreeWalker(content, NodeFilter.SHOW_TEXT), range = new Range();
    while (texts.nextNode()) {
        if (!texts.currentNode.data.trim()) continue;
        const parent = texts.currentNode.parentElement, whole = parent.closest("math") ?? parent;
        range.selectNode(texts.currentNode);
        boxes.push(...(whole == parent ? range : parent).getClientRects());
        sizes.push(parseFloat(getComputedStyle(whole).fontSize) * whole.currentCSSZoom);
    }
    return {
        outside: boxes.some(box => box.left < 20 || box.top < 40 || box.right > 1270 || box.bottom > 684),
        smallest: Math.min(99, ...sizes),
        empty: !boxes.length,
        pictures: pictures.filter(picture => picture.naturalWidth).length,
        text: content.textContent,
    };
})"""


def opened(page, deck):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(deck.as_uri())
    return page.evaluate(MEASURE)


def faults(measured):
    return [
        (number, slide["outside"], slide["smallest"], slide["text"][:60])
        for number, slide in enumerate(measured, start=1)
        if slide["outside"] or slide["empty"] or slide["smallest"] < 17
    ]


def keeps(measured, written):
    """Whether the slides have every character of the cells, in order. They may repeat a table's head."""
    shown = iter("".join(slide["text"] for slide in measured))
    return all(character in shown for character in "".join(written.get_text().split()))


def test_every_deck_fits_is_legible_and_needs_nothing_else(page, tmp_path):
    requests, errors, found = [], [], {}
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    decks = [write_deck(str(path), tmp_path / f"{path.stem}.html", code=True) for path in notebooks("lectures")]
    for deck, lecture in zip(decks, notebooks("lectures")):
        measured = opened(page, deck)
        written = BeautifulSoup(deck.read_text(encoding="utf-8"), "html.parser").find(id="cells")
        found[deck.stem] = faults(measured)
        assert keeps(measured, written), deck.stem
        assert sum(slide["pictures"] for slide in measured) == lecture.read_text("utf-8").count('"image/png"')
        assert not written.select(".tex"), deck.stem
        for verbatim in written.select("code, .code, .printed"):
            verbatim.decompose()
        assert not re.findall(r".{0,20}[$\\].{0,20}", written.get_text()), f"{deck.stem} has TeX that was not drawn"
    assert {name: listed for name, listed in found.items() if listed} == {}
    assert errors == [] and requests == [deck.as_uri() for deck in decks]


def png(width, height):
    file = io.BytesIO()
    Image.new("RGB", (width, height), "teal").save(file, "png")
    return file.getvalue()


def test_an_edited_notebook_with_too_much_of_everything_is_split_and_can_be_presented(page, tmp_path):
    (tmp_path / "my plot.png").write_bytes(png(3000, 300))
    tall = {"image/png": base64.b64encode(png(400, 3000)).decode()}
    rows = "".join(f"| {i} | row |\n" for i in range(60))
    outputs = [
        new_output("stream", text="".join(f"epoch {i}\n" for i in range(90)) + "x" * 5000),
        new_output("display_data", tall),
        new_output("display_data", {"text/html": f"<div><table>{'<tr><td>cell</td></tr>' * 40}</table></div>"}),
        new_output("error", ename="ValueError", evalue="<script>document.title = 'ran'</script>", traceback=[]),
    ]
    cells = [
        new_markdown_cell("# Mine\n\n" + "A sentence with $x_i^2$ and **bold** in it. " * 90),
        new_markdown_cell("word " * 900 + "\n\n" + "".join(f"{i}. item\n" for i in range(1, 50))),
        new_markdown_cell(f"## A table\n\n| n | name |\n|---|---|\n{rows}\n<script>document.title = 'ran'</script>"),
        new_markdown_cell("![](my%20plot.png)\n\n![](attachment:a.png)\n\n![](gone.png)", attachments={"a.png": tall}),
        new_markdown_cell("$$" + " + ".join(f"a_{{{i}}}" for i in range(18)) + "$$"),
        new_markdown_cell("Only for me", metadata={"slideshow": {"slide_type": "notes"}}),
        new_code_cell("\n".join(f"x{i} = {[i] * i}" for i in range(70)), outputs=outputs),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "mine.ipynb")
    deck = write_deck(str(tmp_path / "mine.ipynb"), tmp_path / "mine.html", code=True)
    measured = opened(page, deck)
    text = "".join(slide["text"] for slide in measured)
    assert faults(measured) == [] and sum(slide["pictures"] for slide in measured) == 3
    assert keeps(measured, BeautifulSoup(deck.read_text(encoding="utf-8"), "html.parser").find(id="cells"))
    assert page.title() == "mine" and "<script>" in text and "gone.png" in text and "Only for me" not in text
    assert (
        page.evaluate("[...document.querySelectorAll('ol')].map(list => list.start + list.children.length).pop()") == 50
    )

    last, footer = len(measured), page.locator(".slide:visible > footer")
    keys = {
        "Space": 2,
        "ArrowRight": 3,
        "ArrowLeft": 2,
        "Shift+Space": 1,
        "PageUp": 1,
        "End": last,
        "ArrowUp": last - 1,
    }
    for key, number in keys.items():
        page.keyboard.press(key)
        expect(footer).to_have_text(f"{number} / {last}")
    page.reload()
    expect(footer).to_have_text(f"{last - 1} / {last}")


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\mathbb R^d", "ℝd"),
        (r"\boldsymbol\theta", "𝜽"),
        (r"\text{a<b}", "a<b"),
        (r"\begin{aligned} a &= b \\ c &= d \end{aligned}", "a=bc=d"),
        ("x^", "x^"),
    ],
)
def test_a_formula_reads_as_it_should(tex, text):
    assert BeautifulSoup(mathml(tex, display=True), "html.parser").get_text() == text


def test_the_command_takes_a_bare_number_and_can_leave_out_the_code(command, tmp_path):
    command(tmp_path, "nnkit", "slides", "2", "--no-code")
    page = (tmp_path / "slides/02-neuron.html").read_text(encoding="utf-8")
    assert "data:image/png" in page and "Quick question" in page and "use_style" not in page
    command(tmp_path, "nnkit", "slides", "02", "--output", "talk.html")
    page = (tmp_path / "talk.html").read_text(encoding="utf-8")
    assert "use_style" in page and "quick_question" not in page
    assert "The lectures are" in command(tmp_path, "nnkit", "slides", "nonsense", status=1)
