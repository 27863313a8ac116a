"""Sanitize a student's Markdown for formgrader, which would run whatever is in it. It must still read the same."""

import re

from bs4 import BeautifulSoup, Tag
from nbconvert.filters import markdown2html

from nnkit.teach.pages.pictures import OURS

LIVE_TEX = re.compile(r"\\+(?=href|url|require|style|class|cssId|unicode|mmlToken|bbox)")
LIVE_MARKDOWN = re.compile(r"<(?=\S)|\](?=[(:])")
# Where markdown treats text differently. An entity would be shown as it is in code and in a formula.
PIECE = re.compile(
    rf"(?P<picture>{OURS.pattern})"
    r"|(?P<code>^ {0,3}(?P<fence>```+|~~~+).*?^ {0,3}(?P=fence)|(?<=\n\n)(?:(?: {4}|\t)[^\n]*\n?)+|(?P<ticks>`+)[^`]+(?P=ticks))"  # noqa: E501
    r"|(?P<formula>\$\$.+?\$\$|\$[^$]+\$|\\begin\{.+?\\end\{)"
    r"|.[^!`~$\\\n]*",
    re.DOTALL | re.MULTILINE,
)
TAGS = "p br hr em strong del code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td div span a img"
ATTRIBUTES = {"class", "id", "style", "start", "href", "src", "alt"}
LONGEST = 50_000  # characters; longer text is shown as it was typed
JOINER = "\N{WORD JOINER}"  # which takes no room


def _escaped(piece: re.Match[str]) -> str:
    if piece["picture"] or piece["code"]:
        return piece[0]
    if piece["formula"]:  # TeX ignores spaces
        return LIVE_MARKDOWN.sub(r"\g<0> ", LIVE_TEX.sub(r"\\backslash ", piece[0]))
    text = piece[0].replace("<", "&lt;").replace("](", "]&#40;").replace("]:", "]&#58;")
    return LIVE_TEX.sub(rf"\g<0>{JOINER}", text)


def _is_harmless(tag: Tag) -> bool:
    link, style = str(tag.get("href", "#")), str(tag.get("style", "text-align:left"))
    is_plain_address = link.startswith(("http://", "https://")) and link == tag.get_text()
    return (
        tag.name in TAGS.split()
        and tag.attrs.keys() <= ATTRIBUTES
        and (link.startswith("#") or is_plain_address)
        and bool(re.fullmatch(r"text-align: ?\w+", style))
        and bool(re.fullmatch(r"attachment:picture-\d+\.\w+", str(tag.get("src", "attachment:picture-1.png"))))
    )


def _renders_safely(markdown: str) -> bool:
    """Render it as formgrader will, and check that nothing is live, since only that shows what it takes for code."""
    try:
        page = BeautifulSoup(markdown2html(markdown), "html.parser")
    except Exception:  # a missing attachment, or text that is nested too deeply
        return False
    if not all(map(_is_harmless, page.find_all())):
        return False
    for code in page.find_all(["code", "pre"]):  # MathJax does not look in these
        code.extract()
    return not LIVE_TEX.search(page.get_text())


def _as_typed(markdown: str) -> str:
    """Put the text in one block of code, with its pictures under it."""
    fence = "`" * (3 + max(map(len, re.findall("`+", markdown)), default=0))
    pictures = [f"![picture](attachment:{name})" for name in OURS.findall(markdown)]
    return "\n\n".join([f"{fence}\n{markdown}\n{fence}", *pictures])


def inert(markdown: str) -> str:
    """Escape every tag, link and command to MathJax, and keep the words, code, formulas and redrawn pictures."""
    words = OURS.sub("", markdown)
    if not re.search(r"<|\][(:]|&", words) and not LIVE_TEX.search(words):
        return markdown
    if len(markdown) > LONGEST:
        return _as_typed(markdown)
    escaped = PIECE.sub(_escaped, markdown)
    return escaped if _renders_safely(OURS.sub("picture", escaped)) else _as_typed(markdown)
