"""A question's first rubric items, read from its marking guide."""

import re
from dataclasses import replace

from nnkit.teach.grading.pile import Edit, Item
from nnkit.teach.marking.edits import Edits
from nnkit.teach.records.handins import digest_of

NUMBERS = {"half a": 0.5, "a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
AMOUNT = rf"(?P<amount>\d+(?:\.\d+)?|{'|'.join(NUMBERS)})"
UNIT = r"(?:points?|marks?|pts?)\b"
HEADING = re.compile(r"marking guide\W*?(?=\s)|BEGIN MARK SCHEME\W*?(?=\s)", re.IGNORECASE)
EACH = re.compile(rf"{AMOUNT} {UNIT} (?:for )?each\W", re.IGNORECASE)  # One point each: this; that.
BEFORE = re.compile(rf"[(\[*]*{AMOUNT}(?: ?{UNIT}[)\]*]*:?(?: for\b)?| for\b)(?P<text>.+)", re.IGNORECASE)
AFTER = re.compile(rf"(?P<text>.+?)[(\[:,–-] ?{AMOUNT} ?{UNIT}\W*", re.IGNORECASE)  # This (1 point)
BULLET = re.compile(r"^ *(?:[-*+]|\d+[.)]) +", re.MULTILINE)
LABEL = re.compile(r"\*+([^*$]+:)\*+")  # *Method:*
SHIELDED = re.compile(r"\$[^$]+\$|`[^`]+`|\([^()]*\)|\b(?:e\.g|i\.e|cf|vs)\.")
LONGEST = 10_000  # characters of a guide


def _split(text: str, separator: str) -> list[str]:
    """Formulas, code and brackets are never cut."""
    shielded = SHIELDED.sub(lambda found: "_" * len(found[0]), text)
    ends = [found.end() for found in re.finditer(separator, shielded)]
    return [text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)])]


def _sentences(text: str) -> list[str]:
    return _split(" ".join(text.split()), r"\. ")


def _bullets(text: str) -> list[str]:
    return [" ".join(part.split("\n\n")[0].split()) for part in BULLET.split(text)[1:]]


def _equal_parts(text: str) -> list[str]:
    """What follows "One point each": a list, labelled sentences, or one sentence with semicolons."""
    if bullets := _bullets(text):
        return bullets
    labelled = [sentence for sentence in _sentences(text) if LABEL.match(sentence)]
    return labelled or _split(_sentences(text)[0], ";")


def _amount(found: re.Match[str]) -> float:
    return float(NUMBERS.get(found["amount"].lower(), found["amount"]))


def _tidy(text: str) -> str:
    text = LABEL.sub(r"\1", text).strip(" ;.:,–-").removeprefix("and ")
    is_word = text.split(" ")[0].isalpha() and text[:2] not in ("x ", "w ", "y ")
    return text[:1].upper() + text[1:] if is_word else text


def criteria(guide: str) -> list[tuple[str, float]]:
    """What a guide gives points for, and how many. It is empty if the guide is not written in a form known here."""
    text = re.sub(r"=* *END MARK SCHEME.*", "", HEADING.split(guide)[-1][:LONGEST], flags=re.DOTALL)
    if each := EACH.search(text):
        parts = [(part, _amount(each)) for part in _equal_parts(text[each.end() :])]
    else:
        lines = _bullets(text) or [part for sentence in _sentences(text) for part in _split(sentence, ";")]
        priced = (BEFORE.fullmatch(line) or AFTER.fullmatch(line) for line in lines)
        parts = [(found["text"], _amount(found)) for found in priced if found]
    return [(_tidy(part), points) for part, points in parts if _tidy(part)]


def seed(question: str, guide: str, points: float, edits: Edits) -> list[str]:
    """Add the guide's items to `edits`, and return the ids of those that make up full marks.

    An item of an earlier guide is no longer offered, unless a marker has made it their own.
    """
    full = criteria(guide)
    others = []
    if len(full) < 2:
        full, others = [("Right", points)], [("Partly right", points / 2)]
    items = {}
    for order, (text, worth) in enumerate([*full, *others]):
        items[digest_of([question, text, float(worth)])[:16]] = Item(question, text, worth, order)
    for name, (first, *_) in edits.items():
        if not first.clock and isinstance(first.value, Item) and first.value.question == question:
            edits[name] = [replace(first, value=items.get(name) or replace(first.value, removed=True))]
    for name, item in items.items():
        edits.setdefault(name, [Edit(name, {}, "the guide", 0, item)])
    return list(items)[: len(items) - len(others)]
