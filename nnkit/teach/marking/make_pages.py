"""`nnkit mark`: share the answers out, and write the pages."""

from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.grading import autograde, rubric
from nnkit.teach.grading.assignment_state import AssignmentState, open_assignment
from nnkit.teach.grading.marks import StudentMark, class_marks
from nnkit.teach.grading.questions import Question, questions
from nnkit.teach.marking import allocate, build_cards, pages
from nnkit.teach.marking.build_cards import Card, Cards
from nnkit.teach.records.edits import INSTRUCTOR
from nnkit.teach.records.kinds import MarkerEdit
from nnkit.teach.reports import publish, summary
from nnkit.teach.reports.summary import counted


def prepare(state: AssignmentState) -> list[Question]:
    """Return the questions to mark, once their guides' items are recorded and the automatic marks are there."""
    found = questions(state.assignment)
    if not found:
        raise UserError(f"{state.name} has no question that is marked by hand.")
    if not state.course.records.has_work(state.name):
        raise UserError(f"Nobody has been graded for {state.name} yet. Run `nnkit grade {state.name}` first.")
    for edit in state.manual.edits.merge(edit for each in found for part in rubric.guide_items(each) for edit in part):
        state.records.add(MarkerEdit(edit=edit))
    state.refresh()
    autograde.rebuild(state)
    return found


def _path(state: AssignmentState, ending: str) -> Path:
    return state.root / publish.FOLDER / f"{state.name}-{ending}.html"


def write_disputes(state: AssignmentState, cards: Cards) -> list[str]:
    """Write the instructor's page, which is there for as long as there is something to settle."""
    path = _path(state, "settle")
    disputed = {name: card for name, card in cards.by_id.items() if any(mark.is_disputed for mark in card.marks)}
    if not disputed:
        path.unlink(missing_ok=True)
        return []
    pages.write(state, path, INSTRUCTOR, disputed, set())
    return [f"To settle {counted(len(disputed), 'answer')}, open {path}, decide, and import the file that it saves."]


def _is_to_mark(card: Card, marker: str, is_shared: bool) -> bool:
    """Is it unmarked, marked out of other points, or marked only by the other of its two markers?"""
    if is_shared and not card.is_settled:
        return not any(each.by == marker and not each.is_outdated for each in card.marks[0].markers)
    return card.is_waiting


def _write_markers_pages(state: AssignmentState, cards: Cards, given: allocate.Markers, markers: int) -> list[str]:
    lines, shared = [], {name for name in given if len(given[name]) > 1}
    paths = {number: _path(state, f"marker-{number}") for number in range(1, markers + 1)}
    for path in paths[1].parent.glob("*-marker-*.html"):
        if path.name.startswith(f"{state.name}-marker-") and path not in paths.values():
            path.unlink()
    for number, path in paths.items():
        marker, theirs = f"marker {number}", {name: card for name, card in cards.by_id.items() if number in given[name]}
        pages.write(state, path, marker, theirs, shared)
        waiting = sum(_is_to_mark(card, marker, name in shared) for name, card in theirs.items())
        lines.append(f"  {path}: {waiting} to mark, of {len(theirs)}")
    return lines


def _on_answers(cards: Cards, marks: list[StudentMark], chapter: str) -> list[str]:
    answers, different = sum(len(card.marks) for card in cards.by_id.values()), len(cards.by_id)
    lines = [counted(answers, "answer") + ("." if answers == different else f", of which {different} differ.")]
    if cards.blank:
        lines.append(f"Left out, as blank and so 0 already: {counted(cards.blank, 'answer')}.")
    if cards.marked_elsewhere:
        lines.append(f"Left out, as marked in formgrader already: {counted(cards.marked_elsewhere, 'answer')}.")
    if ungraded := [
        mark.student for mark in marks if mark.status in ("not-graded", "not-judged") and not mark.notebooks
    ]:
        lines.append(f"Warning: left out until you run `nnkit grade {chapter}`: {', '.join(ungraded)}.")
    if cards.lost:
        lost = ", ".join(dict.fromkeys(cards.lost))
        lines.append(f"Warning: left out, since the course has no copy of their work: {lost}. Take it in again.")
    return lines


def make_pages(root: Path, chapter: str, markers: int | None = None, overlap: int | None = None) -> str:
    """Write the pages, and return a summary. The numbers of `markers` and of `overlap` hold until others are given."""
    with open_assignment(root, chapter) as state:
        asked, earlier = prepare(state), state.records.setting("markers")
        markers = markers or int(earlier or 1)
        if overlap and markers == 1:
            raise UserError("--overlap needs two markers or more. Give --markers too.")
        overlap = int(state.records.setting("overlap") or 0) if overlap is None else overlap
        cards = build_cards.build(state, asked, class_marks(state))
        waiting = {name for name, card in cards.by_id.items() if card.is_waiting}
        given = allocate.allocate(state.records, list(cards.by_id), waiting, markers, overlap)
        marks = publish.write_all(state)  # which saves first, so that no page has a card that the course does not know
        lines = _on_answers(cards, marks, state.name) + _write_markers_pages(state, cards, given, markers)
        if earlier and markers != earlier:
            lines.append(
                "The unmarked answers have been shared out anew. Files from the old pages can still be imported."
            )
        command = f"nnkit mark {state.name} --import FILE..."
        lines.append(f"Give each marker their page. Take in the files that they save with `{command}`.")
        lines += write_disputes(state, cards)
    return summary.printable(lines)
