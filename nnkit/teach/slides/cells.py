"""A notebook's cells as HTML that runs nothing and fetches nothing."""

import base64
import html
import mimetypes
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import mistune
import nh3
from bs4 import BeautifulSoup
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from nnkit.runtime.notebooks.cells import Json
from nnkit.teach.pages.formulas import mathml

CODE = r"(?P<code>^ {0,3}(?P<fence>```+|~~~+).*?^ {0,3}(?P=fence)|(?P<ticks>`+)[^`]+(?P=ticks))"
BLOCK = r"(?<!\\)\$\$(?P<block>.+?)\$\$|(?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}.+?\\end\{(?P=name)\})"
INLINE = r"(?<!\\)\$(?P<inline>(?:[^$\n\\]|\\.|\n(?!\n))++)\$(?!\d)"  # so that "$5 or $10" stays money
SPECIAL = re.compile(f"{CODE}|{BLOCK}|{INLINE}", re.DOTALL | re.MULTILINE)
OPEN, CLOSE = "\ue000", "\ue001"  # private characters, around the number of a formula that Markdown must not touch

MATHML = "math mrow mi mn mo mtext mspace msub msup msubsup mfrac msqrt mroot mover munder munderover mtable mtr mtd"
TAGS = nh3.ALLOWED_TAGS | {"mstyle", "mpadded", "mphantom", *MATHML.split()}
ATTRIBUTES = (
    "class href src alt start colspan rowspan display displaystyle scriptlevel mathvariant stretchy symmetric fence "
    "form accent width linethickness minsize maxsize lspace rspace movablelimits columnalign"
)
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"

# It lets every address through, or it would drop those of pasted pictures. `_cleaned` decides which may stay.
_RENDERER = mistune.HTMLRenderer(escape=False, allow_harmful_protocols=True)
_MARKDOWN = mistune.create_markdown(renderer=_RENDERER, plugins=["table", "strikethrough", "url"])


@dataclass(frozen=True)
class Shown:
    """A cell's HTML. One that does not start a slide follows the cell before it, if there is room."""

    html: str
    starts_slide: bool


def _cleaned(markup: str) -> str:
    return nh3.clean(
        markup, TAGS, attributes={"*": set(ATTRIBUTES.split())}, url_schemes={"http", "https", "data", "attachment"}
    )


def _address(data: Json) -> str:
    """The picture in an output or attachment, as an address that holds it. It is empty if there is no picture."""
    for kind in PICTURES:
        if kind in data:
            encoded = base64.b64encode(data[kind].encode()).decode() if "<svg" in data[kind] else data[kind]
            return f"data:{kind};base64,{encoded}"
    return ""


def _embedded(source: str, attachments: Json, folder: Path) -> str:
    """A picture's address as one that holds it. It is empty for one that is missing, or on the web."""
    if source.startswith("data:"):
        return source
    name = unquote(source)
    if name.startswith("attachment:"):
        return _address(attachments.get(name.removeprefix("attachment:"), {}))
    kind, _ = mimetypes.guess_type(name)
    if kind and kind.startswith("image/") and "//" not in name and (folder / name).is_file():
        return f"data:{kind};base64,{base64.b64encode((folder / name).read_bytes()).decode()}"
    return ""


def _self_contained(markup: str, attachments: Json, folder: Path) -> str:
    soup = BeautifulSoup(_cleaned(markup), "html.parser")
    for picture in soup.select("img"):
        source = str(picture.get("src", ""))
        picture["src"] = _embedded(source, attachments, folder)
        if not picture["src"]:
            picture.replace_with(f"[The picture {source} is not in the notebook or beside it.]")
    for link in soup.select("a:not([href^=http])"):  # the other notebooks do not travel with the deck
        link.unwrap()
    for block in soup.select("pre"):
        block.replace_with(BeautifulSoup(_printed(block.get_text()), "html.parser"))
    return str(soup).strip()


def _markdown(text: str) -> str:
    formulas: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        tex = found["block"] or found["environment"] or found["inline"]
        tex = re.sub(r"\n> ?", "\n", tex)  # in a quotation, each of its lines starts with >
        formulas.append(mathml(html.unescape(tex), display=not found["inline"]))
        return f"{OPEN}{len(formulas) - 1}{CLOSE}"

    markup = str(_MARKDOWN(SPECIAL.sub(set_aside, text.replace(OPEN, ""))))
    return re.sub(f"{OPEN}(\\d+){CLOSE}", lambda number: formulas[int(number[1])], markup)


def _lines(kind: str, markup: str) -> str:
    """Each line is an element, so that a slide can end after any of them."""
    lines = "".join(f'<div class="line">{line}</div>' for line in markup.strip("\n").split("\n"))
    return f'<div class="{kind}">{lines}</div>'


def _printed(text: str) -> str:
    last_written = re.sub(r"[^\n]*\r(?!\n|$)", "", strip_ansi(text))  # a progress bar writes over itself
    return _lines("printed", html.escape(last_written)) if last_written.strip() else ""


def _output(output: NotebookNode, folder: Path) -> str:
    if output.output_type == "stream":
        return _printed(output.text)
    if output.output_type == "error":
        return _printed(f"{output.ename}: {output.evalue}")
    data = output.data
    if address := _address(data):
        return f'<img class="figure" alt="A figure" src="{html.escape(address)}">'
    if LIVE_WIDGET in data:
        return ""
    if table := _self_contained(data.get("text/html", ""), {}, folder):
        return table
    if text := data.get("text/markdown") or data.get("text/latex"):
        return _self_contained(_markdown(text), {}, folder)
    return _printed(data.get("text/plain", ""))


def _cell(cell: NotebookNode, folder: Path, *, code: bool) -> str:
    if cell.cell_type == "markdown":
        return _self_contained(_markdown(cell.source), cell.get("attachments", {}), folder)
    if cell.cell_type == "raw":
        return _printed(cell.source)
    results = "".join(_output(output, folder) for output in cell.outputs)
    if "question" in cell.metadata:
        return f'<div class="question">{results}</div>' if results else ""
    is_folded = cell.metadata.get("jupyter", {}).get("source_hidden")
    if not code or is_folded or not cell.source.strip():
        return results
    return _lines("code", highlight(cell.source, PythonLexer(), HtmlFormatter(nowrap=True))) + results


def shown_cells(notebook: NotebookNode, folder: Path, *, code: bool) -> list[Shown]:
    """Jupyter's slide types are followed. A heading always starts a slide."""
    shown = []
    for cell in notebook.cells:
        kind = cell.metadata.get("slideshow", {}).get("slide_type")
        markup = "" if kind in ("skip", "notes") else _cell(cell, folder, code=code)
        if markup:
            shown.append(Shown(markup, starts_slide=kind in ("slide", "subslide")))
    return shown
