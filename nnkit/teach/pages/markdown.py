"""Turn Markdown with formulas into HTML that runs nothing: for feedback, marking pages and slides."""

import html
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import jinja2
import mistune
import nh3
from markupsafe import Markup

from nnkit.runtime.notebooks.cells import Cell
from nnkit.teach.pages import formulas
from nnkit.teach.pages.pictures import OURS

TAGS = "p br hr em strong code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td span img"
MOST_MARKDOWN = 20_000  # characters of a student's or a marker's; longer text is shown as it was typed

CODE = r"(?P<code>^ {0,3}(?P<fence>```+|~~~+).*?^ {0,3}(?P=fence)|(?P<ticks>`+)[^`]+(?P=ticks))"
BLOCK = r"(?<!\\)\$\$(?P<block>.+?)\$\$|(?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}.+?\\end\{(?P=name)\})"
INLINE = r"(?<!\\)\$(?P<inline>(?:[^$\n\\]|\\.|\n(?!\n))++)\$(?!\d)"  # so that "$5 or $10" stays money
PRODUCT = r"(?P<product>(?<=[\w)\]])\*+(?=[\w(\[]))"  # as in 2*x*y, where Markdown would drop the stars
SPECIAL = re.compile(f"{CODE}|(?P<picture>{OURS.pattern})|{BLOCK}|{INLINE}|{PRODUCT}", re.DOTALL | re.MULTILINE)
OPEN, CLOSE = "\ue000", "\ue001"  # private characters, around the number of a piece that Markdown must not touch


@dataclass(frozen=True)
class Dialect:
    """How one kind of author's Markdown is read, and which HTML may come of it."""

    parser: mistune.Markdown
    tags: frozenset[str] = frozenset(TAGS.split())
    attributes: frozenset[str] = frozenset({"src", "alt", "start"})
    keeps_products: bool = True

    def clean(self, markup: str) -> str:
        """Remove every tag, attribute and address that is not allowed."""
        return nh3.clean(
            markup,
            {*self.tags, *formulas.TAGS.split()},
            attributes={"*": {*self.attributes, *formulas.ATTRIBUTES.split()}, "span": {"class"}},
            url_schemes={"http", "https", "data", "attachment"},
        )


def _literal_parser(*, hard_wrap: bool) -> mistune.Markdown:
    """Make a parser that shows tags, addresses and x[0](t) as they were typed."""
    parser = mistune.create_markdown(escape=True, hard_wrap=hard_wrap, plugins=["table"])
    for rule in ("link", "auto_link", "auto_email"):
        parser.inline.rules.remove(rule)
    parser.block.rules.remove("ref_link")
    return parser


ANSWER = Dialect(_literal_parser(hard_wrap=False))
COMMENT = Dialect(_literal_parser(hard_wrap=True))
# The instructor's own text may have tags and links. mistune would drop pasted pictures' addresses, so `clean` decides.
LECTURE = Dialect(
    mistune.create_markdown(
        renderer=mistune.HTMLRenderer(escape=False, allow_harmful_protocols=True),
        plugins=["table", "strikethrough", "url"],
    ),
    frozenset(nh3.ALLOWED_TAGS),
    ANSWER.attributes | {"class", "href", "colspan", "rowspan"},
    keeps_products=False,
)


def to_html(text: str, dialect: Dialect, pictures: dict[str, str] | None = None) -> str:
    """Render Markdown, with its formulas as MathML. `pictures` has the HTML of each redrawn picture, by its name."""
    pieces: dict[str, str] = {}

    def set_aside(found: re.Match[str]) -> str:
        if tex := found["block"] or found["environment"] or found["inline"]:
            tex = re.sub(r"\n> ?", "\n", tex)  # in a quotation, each of its lines starts with >
            piece = formulas.mathml(html.unescape(tex), display=not found["inline"])
        elif pictures and (picture := OURS.fullmatch(found[0])) and picture[1] in pictures:
            piece = pictures[picture[1]]
        elif found["product"] and dialect.keeps_products:
            piece = found[0]
        else:
            return found[0]
        placeholder = f"{OPEN}{len(pieces)}{CLOSE}"
        pieces[placeholder] = piece
        return placeholder

    markup = str(dialect.parser(SPECIAL.sub(set_aside, text.replace(OPEN, ""))))
    return dialect.clean(re.sub(rf"{OPEN}\d+{CLOSE}", lambda found: pieces.get(found[0], ""), markup))


def _within_limits(text: str, dialect: Dialect, pictures: dict[str, str]) -> Markup:
    """Render a student's or a marker's text, or show it as typed if it is too long or too deeply nested."""
    if len(text) <= MOST_MARKDOWN:
        with suppress(RecursionError):
            return Markup(to_html(text, dialect, pictures))
    return Markup("<pre>{}</pre>").format(text) + Markup("".join(pictures.values()))


@lru_cache(maxsize=500)
def _text_only(text: str, dialect: Dialect) -> Markup:
    """A whole class's pages repeat the same questions and comments."""
    return _within_limits(text, dialect, {})


def cell(written: Cell) -> Markup:
    """Render a text cell whose pictures have been through `pictures.redraw`."""
    pictures = {
        name: f'<img alt="A picture" src="data:{html.escape(kind)};base64,{html.escape("".join(pixels))}">'
        for name, bundle in (written.attachments or {}).items()
        for kind, pixels in bundle.items()
    }
    return _within_limits(written.source, ANSWER, pictures) if pictures else _text_only(written.source, ANSWER)


def comment(text: str) -> Markup:
    """Render a marker's comment, keeping its line breaks. A single paragraph has no <p>, so it can stand in a line."""
    markup = _text_only(text, COMMENT)
    paragraph = re.fullmatch(r"<p>((?:(?!<p>).)*)</p>\s*", markup, re.DOTALL)
    return Markup(paragraph[1]) if paragraph else markup


def with_code(text: str) -> Markup:
    """Escape plain text, and set what stands between backticks as code."""
    pieces = enumerate(text.split("`"))
    return Markup("").join(Markup("<code>{}</code>").format(piece) if i % 2 else piece for i, piece in pieces)


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parents[1]), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_ENVIRONMENT.filters |= {"markdown": cell, "comment": comment, "with_code": with_code}
_ENVIRONMENT.filters["number"] = lambda value: f"{round(value, 4):g}"


def template(name: str) -> jinja2.Template:
    """Load a page by its path in teach/, such as "reports/feedback.html". Whatever is put into it is escaped."""
    return _ENVIRONMENT.get_template(name)
