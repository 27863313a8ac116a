"""What a student or a marker wrote, as HTML that reads the same and does nothing."""

import html
import re
from functools import cache, lru_cache
from pathlib import Path

import jinja2
import mistune
import nh3
from latex2mathml.converter import convert
from markupsafe import Markup

from nnkit.runtime.notebooks.cells import Cell
from nnkit.teach.pages.pictures import OURS

MATHML = "math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mover munder munderover mtable mtr mtd"
TAGS = f"p br hr em strong code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td mstyle {MATHML}"
ATTRIBUTES = "display mathvariant stretchy fence form accent width linethickness minsize maxsize displaystyle start"
MOST_MARKDOWN = 20_000  # characters; longer text is shown as it was typed
# A $ that is followed by a digit ends no formula, so that "$5 or $10" stays money.
FORMULA = r"(?<!\\)\$\$(?P<block>.+?)\$\$|(?<!\\)\$(?P<inline>(?:[^$\n\\]|\\.|\n(?!\n))++)\$(?!\d)"
CODE = r"(?P<code>^ {0,3}(?P<fence>```+|~~~+).*?^ {0,3}(?P=fence)|(?P<ticks>`+)[^`]+(?P=ticks))"
PRODUCT = r"(?P<product>(?<=[\w)\]])\*+(?=[\w(\[]))"  # as in 2*x*y, where markdown would drop the stars
SPECIAL = re.compile(f"{CODE}|(?P<picture>{OURS.pattern})|{FORMULA}|{PRODUCT}", re.DOTALL | re.MULTILINE)
OPEN, CLOSE = "\ue000", "\ue001"  # private characters, around the number of a piece that markdown must not touch

_MARKDOWN = mistune.create_markdown(escape=True, plugins=["table"])
_MARKDOWN.inline.rules.remove("link")  # so that x[0](t) and an address are shown as they were typed
_MARKDOWN.inline.rules.remove("auto_link")
_MARKDOWN.inline.rules.remove("auto_email")
_MARKDOWN.block.rules.remove("ref_link")


def _cleaned(markup: str) -> str:
    return nh3.clean(markup, set(TAGS.split()), attributes={"*": set(ATTRIBUTES.split())})


@lru_cache(maxsize=1000)
def _formula(tex: str, display: str) -> str:
    as_typed = f"<code>{html.escape(tex)}</code>"
    if re.search(r"\\(?:text|mbox|hbox|operatorname)\w*\*? *\{[^}]*[<&]", tex):  # the converter does not escape text
        return as_typed
    try:
        return _cleaned(convert(tex, display=display))
    except Exception:  # the converter has no common type for the faults that it finds
        return as_typed


def _formula_in(found: re.Match[str]) -> str:
    return _formula(found["block"], "block") if found["block"] else _formula(found["inline"], "inline")


@lru_cache(maxsize=500)
def _markdown(text: str) -> str:
    """The references to pictures are left in it as they are."""
    if len(text) > MOST_MARKDOWN or OPEN in text:
        return f"<pre>{html.escape(text)}</pre>"
    pieces: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        pieces.append(html.escape(found[0]) if found["picture"] or found["product"] else _formula_in(found))
        return f"{OPEN}{len(pieces) - 1}{CLOSE}"

    try:
        page = _cleaned(str(_MARKDOWN(SPECIAL.sub(set_aside, text))))
    except RecursionError:
        return f"<pre>{html.escape(text)}</pre>"
    return re.sub(f"{OPEN}(\\d+){CLOSE}", lambda number: pieces[int(number[1])], page)


def cell(written: Cell) -> Markup:
    """A text cell, with its formulas as MathML and its redrawn pictures in place."""
    attachments = written.attachments or {}

    def picture(reference: re.Match[str]) -> str:
        for kind, pixels in attachments.get(reference[1], {}).items():
            return f'<img alt="A picture" src="data:{html.escape(kind)};base64,{html.escape("".join(pixels))}">'
        return reference[0]

    page = _markdown(written.source)
    return Markup(OURS.sub(picture, page) if attachments else page)


def comment(text: str) -> Markup:
    """Formgrader's comments are plain text, so only their formulas are drawn."""
    parts, end = [], 0
    for found in re.finditer(FORMULA, text[:MOST_MARKDOWN], re.DOTALL):
        parts += [html.escape(text[end : found.start()]), _formula_in(found)]
        end = found.end()
    return Markup("".join([*parts, html.escape(text[end:])]))


def with_code(text: str) -> Markup:
    """Plain text, in which what stands between backticks is set as code."""
    pieces = enumerate(text.split("`"))
    return Markup("").join(Markup("<code>{}</code>").format(piece) if i % 2 else piece for i, piece in pieces)


@cache
def template(name: str) -> jinja2.Template:
    """Load a page by its path in teach/, such as "reports/feedback.html". Whatever is put into it is escaped."""
    loader = jinja2.FileSystemLoader(Path(__file__).parents[1])
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"markdown": cell, "comment": comment, "number": lambda value: f"{round(value, 4):g}"}
    environment.filters["with_code"] = with_code
    return environment.get_template(name)
