"""What a marker is shown of one student's notebook: the answer, and what their own Experiment showed."""

import base64
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from markupsafe import Markup
from PIL import Image, ImageOps

from nnkit.runtime.notebooks.cells import Cell, Json
from nnkit.runtime.notebooks.merge import Entry
from nnkit.teach.grading.answers import added_after
from nnkit.teach.grading.questions import Question
from nnkit.teach.pages import markdown, pictures

LONGEST_SIDE, MOST_EXACT = 1400, 200_000  # pixels; and the characters of a picture that is still kept as a PNG
MOST_OUTPUTS, MOST_PRINTED = 20, 6000  # for each cell, and the characters of each
COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
NOTE = Markup('<p class="note">{}</p>')
Scrub = Callable[[str], str]


@dataclass(frozen=True)
class Shown:
    """`words` is the answer's text, and the others are HTML. None of them has a name in it."""

    words: str
    answer: Markup
    experiment: Markup


def _compact(content: str) -> tuple[str, str] | None:
    """A picture's format and its pixels alone, small enough that hundreds fit in one page."""
    try:
        with Image.open(io.BytesIO(base64.b64decode(content)), formats=pictures.FORMATS) as original:
            if original.width * original.height > pictures.MOST_PIXELS:
                return None
            kind = "png" if original.format == "PNG" and len(content) <= MOST_EXACT else "jpeg"
            shrink = min(1, LONGEST_SIDE / max(original.size))
            original.draft("RGB", (round(original.width * shrink), round(original.height * shrink)))
            upright = ImageOps.exif_transpose(original)
            upright = upright.convert("RGB" if original.format in ("JPEG", "MPO") else "RGBA")
            upright.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            picture = Image.new("RGB", upright.size, "white")
            picture.paste(upright, mask=upright if upright.mode == "RGBA" else None)
            picture.save(saved := io.BytesIO(), kind, quality=65)
    except Exception:  # Pillow has no common type for the faults that it finds
        return None
    return kind, base64.b64encode(saved.getvalue()).decode()


_figure = lru_cache(maxsize=16)(_compact)  # most of a class draws the same one


def _illustrated(cell: Cell, files: dict[str, str], scrub: Scrub) -> Cell:
    """A text cell with its pictures redrawn. Their names, which are often those of files, are dropped."""
    shown = pictures.redraw(cell, files, _compact)
    pieces = pictures.OURS.split(shown.text)  # text, a picture's name, text, and so on
    text = "".join(f"![](attachment:{piece})" if i % 2 else scrub(piece) for i, piece in enumerate(pieces))
    return replace(cell, source=text, attachments=shown.attachments)


def _code(source: str) -> Markup:
    return Markup("<pre>{}</pre>").format(source)


def of_course(cell: Cell, files: dict[str, str]) -> Markup:
    """One of the instructor's own cells."""
    return _code(cell.source) if cell.code else markdown.cell(_illustrated(cell, files, str))


def _output(output: Json, scrub: Scrub) -> Markup:
    """Of an error only its kind and message are shown, since a traceback is full of paths."""
    data = output.get("data", {})
    if picture := "".join(data.get("image/png") or data.get("image/jpeg") or ""):
        if drawn := _figure(picture):
            return Markup('<img alt="A figure" src="data:image/{};base64,{}">').format(*drawn)
        return NOTE.format("A figure cannot be shown here.")
    if output.get("output_type") == "error":
        text = f"It stopped with {output['ename']}: {output['evalue']}"
    else:
        text = "".join(output.get("text", data.get("text/plain", "")))
    if len(text) > MOST_PRINTED:
        start, end = text[: MOST_PRINTED // 2].rpartition(" ")[0], text[-MOST_PRINTED // 2 :].partition(" ")[2]
        text = f"{start}\n[…]\n{end}"
    text = COLOURS.sub("", text).encode(errors="replace").decode()
    return Markup('<pre class="printed">{}</pre>').format(scrub(text)) if text.strip() else Markup()


def _outputs(cell: Cell, scrub: Scrub) -> Iterator[Markup]:
    outputs = cell.outputs if isinstance(cell.outputs, list) else []
    for output in outputs[:MOST_OUTPUTS]:
        try:
            yield _output(output, scrub)
        except (AttributeError, LookupError, TypeError):
            yield NOTE.format("An output is damaged.")
    if len(outputs) > MOST_OUTPUTS:
        yield NOTE.format(f"{len(outputs) - MOST_OUTPUTS} more outputs are left out.")


def _experiment(entries: list[Entry], i: int) -> list[Entry]:
    """The code above an answer, back to the last test, or to an earlier question that has code of its own."""
    found: list[Entry] = []
    for entry in reversed(entries[:i]):
        has_code = any(each.place is not None for each in found)
        if (entry.cell.code and (entry.cell.graded or entry.cell.answer)) or (entry.cell.points and has_code):
            break
        if entry.cell.code and (not entry.cell.grade_id or entry.cell.outputs):
            found.insert(0, entry)
    return found


def _what_it_showed(entries: list[Entry], scrub: Scrub) -> Markup:
    parts = []
    for entry in entries:
        if entry.is_students:
            whose = "A cell of the student's own" if entry.place is None else "The student changed this cell"
            code = _code(scrub(entry.cell.source))
            parts.append(Markup("<details><summary>{}</summary>{}</details>").format(whose, code))
        parts += _outputs(entry.cell, scrub)
    if entries and not any(entry.cell.outputs for entry in entries):
        parts.append(NOTE.format("The student's notebook was saved with no output here."))
    return Markup().join(parts)


def shown(question: Question, entries: list[Entry], files: dict[str, str], scrub: Scrub) -> Shown:
    """`entries` are the student's merged notebook, and `files` lay beside it."""
    i = next(i for i, entry in enumerate(entries) if entry.place == question.place)
    own = [entries[i].cell] if entries[i].cell.answer else []
    texts, parts = [], []
    for cell in [*own, *added_after(entries, i)]:
        if cell.code:
            texts.append(scrub(cell.source))
            parts += [_code(texts[-1]), *_outputs(cell, scrub)]
        else:
            cell = _illustrated(cell, files, scrub)
            texts.append(pictures.OURS.sub("(a picture)", cell.source))
            parts.append(markdown.cell(cell))
    answer = Markup().join(parts) or NOTE.format("The student added nothing under this task.")
    return Shown("\n".join(texts), answer, _what_it_showed(_experiment(entries, i), scrub))
