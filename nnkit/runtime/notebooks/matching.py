"""Say which cell of the course's notebook each of a student's cells is a version of."""

from collections import Counter

from nnkit.runtime.notebooks.cells import Cell
from nnkit.runtime.notebooks.check_calls import bare
from nnkit.runtime.notebooks.fingerprints import fingerprints
from nnkit.runtime.notebooks.releases import holds_most_of


def places(course: list[Cell], submitted: list[Cell]) -> list[int | None]:
    """For each submitted cell, the index of its original in `course`, or None if the student added it."""
    found = _by_id_or_text(course, submitted)
    _by_most_lines(course, submitted, found)
    unanswered = [place for place, model in enumerate(course) if model.answer and place not in found]
    for i, cell in enumerate(submitted):
        if found[i] is None and cell.source.strip():
            above = found[i - 1] if i else None
            place = _answer_without_id(course, unanswered, cell, above)
            if place is not None:
                found[i] = place
                unanswered.remove(place)
    return found


def _by_id_or_text(course: list[Cell], submitted: list[Cell]) -> list[int | None]:
    """Match cells by their ids or, failing that, by a text that only one of the course's cells has."""
    by_id: dict[str, int] = {}
    for place, model in enumerate(course):
        by_id |= {name: place for name in (model.id, model.grade_id) if name}
    times_seen = Counter(bare(model.source) for model in course)
    by_text = {bare(model.source): i for i, model in enumerate(course) if times_seen[bare(model.source)] == 1}

    def place_of(cell: Cell) -> int | None:
        for name in (cell.grade_id, cell.id):
            if name in by_id:
                return by_id[name]
        return by_text.get(bare(cell.source))

    return [place_of(cell) for cell in submitted]


def _by_most_lines(course: list[Cell], submitted: list[Cell], found: list[int | None]) -> None:
    """Fill in the texts and locked cells that have lost their ids, and have also been typed into."""
    missing = {}
    for place, model in enumerate(course):
        if not model.editable and place not in found:
            missing[place] = Counter(fingerprints(model.source))
    for i, cell in enumerate(submitted):
        if found[i] is None and missing:
            lines = Counter(fingerprints(cell.source))
            for place, original in missing.items():
                if holds_most_of(lines, original):
                    found[i] = place
                    del missing[place]
                    break


def _answer_without_id(course: list[Cell], unanswered: list[int], cell: Cell, above: int | None) -> int | None:
    """Match an answer that has lost its id by the function that it defines, or else by the cell above it."""
    candidates = [place for place in unanswered if course[place].code == cell.code]
    for place in candidates:
        if cell.defines & course[place].defines:
            return place
    for place in candidates:
        is_the_students = cell.answer or not cell.given
        if above == place - 1 and is_the_students and not course[place].defines:
            return place
    return None
