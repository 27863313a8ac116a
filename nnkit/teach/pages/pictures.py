"""Redraw the pictures in a student's text, so that nothing but their pixels reaches a marker."""

import base64
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote

from PIL import Image, ImageOps

from nnkit.runtime.notebooks.cells import Cell, Json

FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")
MOST_PIXELS, MOST_PICTURES, LONGEST_SIDE = 60 * 10**6, 20, 1600
REFERENCE = re.compile(
    r"!\[(?P<words>[^\[\]\n]{0,200})\]\((?P<target>(?:[^()\n]|\([^()\n]*\))++)\)"
    r"""|<img\b[^<>]{0,200}?\bsrc *= *["'](?P<source>[^"']++)["'][^<>]{0,200}>""",
    re.IGNORECASE,
)
OURS = re.compile(r"!\[[^\[\]<\\\n]*\]\(attachment:(picture-\d+\.(?:png|jpeg))\)")  # a reference that `redraw` wrote


@dataclass(frozen=True)
class Illustrated:
    """Markdown, and its pictures in the form of a notebook cell's attachments."""

    text: str
    attachments: dict[str, dict[str, str]]


def _attached(cell: Cell) -> dict[str, str]:
    """Return each attachment in base64, by its name. One that makes no sense is empty."""
    attachments: Json = cell.attachments if isinstance(cell.attachments, dict) else {}
    found = {}
    for name, bundle in attachments.items():
        try:
            found[name] = "".join(next(iter(bundle.values())))
        except (AttributeError, StopIteration, TypeError):
            found[name] = ""
    return found


def _target(reference: re.Match[str]) -> str:
    without_title = re.sub(r' "[^"]*"$', "", (reference["target"] or reference["source"]).strip())
    return without_title if without_title.startswith("data:") else unquote(without_title.strip("<>"))


def _content(target: str, attached: dict[str, str], files: dict[str, str]) -> str | None:
    """Find a picture: attached to the cell, written into the text, as Colab does, or in a file beside it."""
    if target.startswith("attachment:"):
        return attached.get(target.removeprefix("attachment:"))
    if target.startswith("data:"):
        return target.partition(",")[2]
    return files.get(target.removeprefix("./"))


def contents(cell: Cell, files: dict[str, str]) -> list[str]:
    """Return the contents of the cell's pictures, in base64. `files` are those beside the notebook."""
    attached = _attached(cell)
    named = (_content(_target(reference), attached, files) for reference in REFERENCE.finditer(cell.source))
    return sorted({*attached.values(), *filter(None, named)})


def _redrawn(content: str) -> tuple[str, str] | None:
    """Return the picture's format and its new content, upright and no larger than a screen."""
    try:
        with Image.open(io.BytesIO(base64.b64decode(content)), formats=FORMATS) as original:
            if original.width * original.height > MOST_PIXELS:
                return None
            kind, mode = ("jpeg", "RGB") if original.format in ("JPEG", "MPO") else ("png", "RGBA")
            original.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            picture = ImageOps.exif_transpose(original).convert(mode)
            picture.info.clear()
            picture.save(saved := io.BytesIO(), kind)
    except Exception:  # Pillow has no common type for the faults that it finds
        return None
    return kind, base64.b64encode(saved.getvalue()).decode()


def redraw(cell: Cell, files: dict[str, str], draw: Callable[[str], tuple[str, str] | None] = _redrawn) -> Illustrated:
    """Redraw a cell's pictures. One that the text does not show goes at the end, and an unreadable one is named."""
    attached, unused = _attached(cell), _attached(cell)
    attachments: dict[str, dict[str, str]] = {}

    def shown(content: str, words: str) -> str:
        words = re.sub(r"[\[\]<\\\n]", "", words)[:100] or "a picture"
        redrawn = draw(content) if len(attachments) < MOST_PICTURES else None
        if redrawn is None:
            return f"*({words} cannot be shown here. It is in the notebook that was handed in.)*"
        kind, pixels = redrawn
        name = f"picture-{len(attachments) + 1}.{kind}"
        attachments[name] = {f"image/{kind}": pixels}
        return f"![{words}](attachment:{name})"

    def rewritten(reference: re.Match[str]) -> str:
        target = _target(reference)
        content = _content(target, attached, files)
        unused.pop(target.removeprefix("attachment:"), None)
        return reference[0] if content is None else shown(content, reference["words"] or "")

    text = REFERENCE.sub(rewritten, cell.source)
    return Illustrated("\n\n".join([text, *(shown(content, name) for name, content in unused.items())]), attachments)
