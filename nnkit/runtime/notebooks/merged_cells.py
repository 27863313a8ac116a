"""Part the cells that a student has merged, such as a question and its answer.

Jupyter keeps the type and metadata of one of them only, so the others are known by their lines.
"""

from collections import Counter
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from nnkit.runtime.notebooks.cells import DEFINITION, Cell
from nnkit.runtime.notebooks.fingerprints import fingerprint, fingerprints
from nnkit.runtime.notebooks.matching import places
from nnkit.runtime.notebooks.releases import editions, holds_most_of
from nnkit.runtime.notebooks.statements import compiles

Lines = tuple[str, ...]  # fingerprints
MOST_LINES_OF_NOTES = 50  # between a question and the code of its answer


@dataclass(frozen=True)
class _Span:
    """The lines of a student's cell, from `start` up to `stop`, that are the course's cell at `place`."""

    place: int
    start: int
    stop: int
    given: Lines = ()


def parted(course: list[Cell], submitted: list[Cell]) -> tuple[list[Cell], list[str]]:
    """Return the cells with each merged one cut up again, and the ids of the answers that were in those."""
    found = places(course, submitted)
    missing = set(range(len(course))) - set(found)
    if not missing:
        return submitted, []
    versions = _versions(course)
    cells: list[Cell] = []
    freed = []
    for cell, own_place in zip(submitted, found):
        free = missing if own_place is None else missing | {own_place}
        pieces = _pieces(course, cell, {place: versions[place] for place in free})
        if len(pieces) < 2 or own_place not in (None, *pieces):
            cells.append(cell)
            continue
        cells += pieces.values()
        freed += [course[place].grade_id for place in pieces if course[place].answer]
        missing -= pieces.keys()
    return cells, freed


def _versions(course: list[Cell]) -> list[set[Lines]]:
    """List the lines that each cell has had in any release. An answer has none that are sure to stay."""
    releases = editions(course)
    versions = []
    for model in course:
        earlier = [tuple(edition.lines.get(model.id, "").split()) for edition in releases]
        versions.append(set() if model.answer else {fingerprints(model.source), *earlier} - {()})
    return versions


def _pieces(course: list[Cell], cell: Cell, free: dict[int, set[Lines]]) -> dict[int, Cell]:
    """Cut a cell into a run of the course's cells, by their places. Only the `free` ones may be in it."""
    lines = cell.source.split("\n")
    prints = [fingerprint(line) if line.strip() else "" for line in lines]
    present = Counter(prints)
    spans: list[_Span] = []
    for place in sorted(free):
        held = [each for each in sorted(free[place]) if each[0] in present and holds_most_of(present, Counter(each))]
        version = max(held, key=lambda each: sum(line in present for line in each), default=None)
        if version and (span := _find(place, version, prints, spans[-1].stop if spans else 0, cell)):
            spans.append(span)
    answers = [place for place in free if course[place].answer]
    spans = _with_answers(course, spans, answers, lines)
    if not spans or [span.place for span in spans] != list(range(spans[0].place, spans[-1].place + 1)):
        return {}
    cuts = [0, *(span.start for span in spans[1:]), len(lines)]  # what was typed stays with the cell above it
    pieces = {}
    for span, start, stop in zip(spans, cuts, cuts[1:]):
        source = "\n".join(lines[start:stop]).strip("\n")
        pictures = {name: each for name, each in (cell.attachments or {}).items() if f"attachment:{name}" in source}
        pieces[span.place] = replace(course[span.place], source=source, given=span.given, attachments=pictures or None)
    return pieces


def _find(place: int, version: Lines, prints: list[str], start: int, cell: Cell) -> _Span | None:
    """Find a cell's lines from `start` on. They run on through those that the student's own release had there."""
    numbers = [number for number in range(start, len(prints)) if prints[number]]
    matcher = SequenceMatcher(None, [prints[number] for number in numbers], version, autojunk=False)
    matched = [i for block in matcher.get_matching_blocks() for i in range(block.a, block.a + block.size)]
    if not matched:
        return None
    stamp = Counter(cell.given if version[0] in cell.given else ())
    unseen = stamp - Counter(prints[numbers[i]] for i in matched)
    last = matched[-1]
    while last + 1 < len(numbers) and unseen[prints[numbers[last + 1]]]:
        last += 1
    return _Span(place, numbers[matched[0]], numbers[last] + 1, tuple((stamp | Counter(version)).elements()))


def _with_answers(course: list[Cell], spans: list[_Span], answers: list[int], lines: list[str]) -> list[_Span]:
    """Add a span for each answer that belongs next to one of these, in the lines that they leave there."""
    found = list(spans)
    for place in answers:
        above = [span for span in spans if span.place < place]
        below = [span for span in spans if span.place > place]
        if not any(abs(span.place - place) == 1 for span in spans):
            continue
        start, stop = above[-1].stop if above else 0, below[0].start if below else len(lines)
        skipped = _start_of_code(lines[start:stop]) if course[place].defines else 0
        if skipped is not None and "".join(lines[start:stop]).strip():
            found.append(_Span(place, start + skipped, stop))
    return sorted(found, key=lambda span: span.place)


def _start_of_code(lines: list[str]) -> int | None:
    """Find where an answer's code starts, below any notes that were typed into its question. None if there is none."""
    first = next((number for number, line in enumerate(lines) if DEFINITION.match(line)), None)
    if first is None:
        return None
    starts = [number for number in range(min(first, MOST_LINES_OF_NOTES)) if number == 0 or not lines[number - 1]]
    for start in starts:
        if compiles("\n".join([*lines[start:first], "def stand_in(): pass"])):
            return start
    return first
