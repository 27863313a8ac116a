"""Read a question's first rubric items from its marking guide, and say what a verdict's items mean."""

import re

from nnkit.teach.grading.questions import Question
from nnkit.teach.records.digests import digest_of
from nnkit.teach.records.edits import Edit, Edits, Item, Verdict
from nnkit.teach.records.kinds import Remark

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
    """Split a text, but never inside a formula, code or brackets."""
    shielded = SHIELDED.sub(lambda found: "_" * len(found[0]), text)
    ends = [found.end() for found in re.finditer(separator, shielded)]
    return [text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)])]


def _sentences(text: str) -> list[str]:
    return _split(" ".join(text.split()), r"\. ")


def _bullets(text: str) -> list[str]:
    return [" ".join(part.split("\n\n")[0].split()) for part in BULLET.split(text)[1:]]


def _equal_parts(text: str) -> list[str]:
    """Split what follows "One point each": a list, labelled sentences, or one sentence with semicolons."""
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
    """List what a guide gives points for, and how many. It is empty if the guide has no form known here."""
    text = re.sub(r"=* *END MARK SCHEME.*", "", HEADING.split(guide)[-1][:LONGEST], flags=re.DOTALL)
    if each := EACH.search(text):
        parts = [(part, _amount(each)) for part in _equal_parts(text[each.end() :])]
    else:
        lines = _bullets(text) or [part for sentence in _sentences(text) for part in _split(sentence, ";")]
        priced = (BEFORE.fullmatch(line) or AFTER.fullmatch(line) for line in lines)
        parts = [(found["text"], _amount(found)) for found in priced if found]
    return [(_tidy(part), points) for part, points in parts if _tidy(part)]


def guide_items(question: Question) -> tuple[list[Edit], list[Edit]]:
    """Return a question's first rubric items: those that make up full marks, and any others."""
    full, others = criteria(question.guide.source), []
    if len(full) < 2:
        full, others = [("Right", question.points)], [("Partly right", question.points / 2)]
    edits = []
    for order, (text, points) in enumerate([*full, *others]):
        name = digest_of([question.id, text, float(points)])[:16]
        edits.append(Edit(name, {}, "the guide", 0, Item(question.id, text, points, order)))
    return edits[: len(full)], edits[len(full) :]


def is_outdated(verdict: Verdict, points: float, full: list[Edit], edits: Edits) -> bool:
    """Was it given out of other points than `points`? The guide's items still hold, once they add up to those."""
    if verdict.out_of == points:
        return False
    priced = {item for item in verdict.items if any(edits.points(item))}
    total = round(sum(version.points for item in full for version in edits.versions(item.on)[-1:]), 4)
    return verdict.typed is not None or not priced <= {item.on for item in full} or total != points


def remarks(verdict: Verdict, full: list[Edit], edits: Edits) -> list[Remark]:
    """List what the student is told: the items that they were given, those that they missed, and the comment.

    Beside a typed score, items with points would not add up, and so are left out.
    """
    given = [item for name in verdict.items for item in edits.versions(name)[-1:]]
    found = [Remark(item.text, item.points) for item in sorted(given, key=lambda item: item.order)]
    if verdict.typed is not None:
        found = [remark for remark in found if not remark.points]
    from_a_guide = {name for name in verdict.items if any(not edit.clock for edit in edits.get(name, []))}
    is_by_this_guide = len(full) > 1 and from_a_guide <= {each.on for each in full}
    if is_by_this_guide and (
        verdict.typed == 0 or (verdict.typed is None and any(e.on in verdict.items for e in full))
    ):
        missed = [item for each in full if each.on not in verdict.items for item in edits.versions(each.on)[-1:]]
        found += [Remark(item.text, item.points, missed=True) for item in missed if item.points and not item.removed]
    return found + ([Remark(verdict.comment.strip())] if verdict.comment.strip() else [])
