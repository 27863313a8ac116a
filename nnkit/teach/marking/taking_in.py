"""`nnkit mark --import`: take the markers' files in, and say what became of their marks."""

from collections import Counter
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.grading import pile
from nnkit.teach.grading.books import Books, opened
from nnkit.teach.grading.marks import digest, mark_of
from nnkit.teach.marking import edits, marks_file, reconciling
from nnkit.teach.marking.handing_out import counted, dealt, seeded, store, to_be_marked, write_disputes
from nnkit.teach.marking.marks_file import MarksFile
from nnkit.teach.reports import publish, tables

OUTCOMES: dict[reconciling.Outcome, str] = {
    "entered": "entered",
    "corrected": "changed",
    "withdrawn": "taken back by the marker",
    "unchanged": "in the gradebook already",
    "overruled": "left as they have since been set in formgrader",
    "disputed": "not entered, for you to settle",
    "accepted": "not entered, since you have accepted the mark as it stands",
    "set aside": "set aside",
    "gone": "not entered",
}
CAUSES: dict[reconciling.Outcome, str] = {
    "set aside": "The answer has changed since it was marked",
    "gone": "The work has been withdrawn, or the question no longer takes a mark",
}


def _on_items(books: Books, earlier: edits.Edits, arrived: list[MarksFile]) -> list[str]:
    """There is one rubric for the class, so an item may now be worth other points than a marker saw."""
    seen = [edit for versions in earlier.values() for edit in versions]
    seen += [edit for file in arrived for edit in file.edits]
    now, lines = books.pile.edits, []
    offers = [offer for card in books.pile.cards for offer in edits.offers(card, now)]
    for edit in seen:
        if not isinstance(edit.value, pile.Item) or len(points := edits.points_of(edit.on, now)) != 1:
            continue
        editor = now[edit.on][-1].by
        is_others_too = any(edit.on in offer.verdict.items and offer.edit.by != editor for offer in offers)
        if points != [edit.value.points] and is_others_too:
            lines.append(
                f"Note: {editor} has changed the rubric item {edit.value.text!r} from {edit.value.points:g} to "
                f"{points[0]:g}. That holds for every answer that has it, whoever marked it."
            )
    return list(dict.fromkeys(lines))


def _on_settled(books: Books, earlier: edits.Edits) -> list[str]:
    """A marker can change an answer that the instructor has settled, and may have done so by a slip."""
    lines = []
    for name, card in books.pile.cards.items():
        settled = [offer for offer in edits.offers(name, earlier) if offer.edit.by == pile.INSTRUCTOR]
        now = books.pile.edits.get(name, [])
        is_replaced = bool(settled) and all(edit.by != pile.INSTRUCTOR for edit in now)
        if is_replaced and any(edit.value != settled[-1].verdict for edit in now):
            students = ", ".join(seat.student for seat in card.seats)
            lines.append(f"Warning: {now[-1].by} has changed what you settled on {card.cell} for {students}.")
    return lines


def _on_files(books: Books, arrived: list[MarksFile]) -> list[str]:
    lines = []
    for file in arrived:
        verdicts = [edit for edit in file.edits if isinstance(edit.value, pile.Verdict)]
        theirs: edits.Edits = dict(books.pile.edits)
        for edit in verdicts:
            theirs[edit.on] = [edit]
        marked = sum(bool(edits.offers(card, theirs)) for card in {edit.on for edit in verdicts})
        lines.append(f"{file.path}: {counted(marked, 'mark')} from {file.marker}.")
        if old := sum(edit not in books.pile.edits.get(edit.on, [edit]) for edit in verdicts):
            lines[-1] += f" Later versions replace {old} of them."
        if unknown := sum(edit.on not in books.pile.cards for edit in verdicts):
            lines.append(f"Warning: {unknown} of them are not entered: their page is newer than this gradebook.")
    return lines


def _on_outcomes(outcomes: dict[reconciling.Outcome, Counter[str]]) -> list[str]:
    counts = [f"{outcomes[each].total()} {words}" for each, words in OUTCOMES.items() if each in outcomes]
    lines = [f"Students' marks: {'; '.join(counts) or 'none entered'}."]
    return lines + [f"{cause}: {', '.join(outcomes[each])}." for each, cause in CAUSES.items() if each in outcomes]


def take_marks(root: Path, chapter: str, paths: list[Path]) -> str:
    """Either every file is taken in, or none is."""
    with opened(root, chapter) as books:
        asked, name = to_be_marked(books), books.assignment.name
        try:
            arrived = [marks_file.read(path, name, books.pile) for path in paths]
        except UserError as error:
            raise UserError(tables.printable([f"{error} Nothing was imported."])) from None
        earlier = dict(books.pile.edits)
        for edit in (edit for file in arrived for edit in file.edits if edit.clock):
            if isinstance(edit.value, pile.Verdict) == (edit.on in books.pile.cards):
                edits.merge(books.pile.edits, [edit])
        full = seeded(books, asked)
        outcomes = reconciling.reconcile(books, asked, full, [mark_of(books, student) for student in books.students()])
        store(books)
        publish.adopt_account(books)
        marks = publish.Reports(books).write_all()
        lines = _on_files(books, arrived) + _on_items(books, earlier, arrived) + _on_outcomes(outcomes)
        lines += _on_settled(books, earlier)
        lines += tables.attention([mark for mark in marks if mark.status == "graded"], books.warnings(), name)
        _, faces = dealt(books, asked, [mark for mark in marks if mark.is_held])
        lines += write_disputes(books, faces, full)
        if unmarked := sum(mark.unmarked for mark in marks):
            lines.append(f"{counted(unmarked, 'student')} with answers still to mark.")
        elif any(notice.holds or notice.doubtful for mark in marks if mark.scores for notice in mark.notices):
            lines.append("The reports and the feedback are up to date. Read the notes above before you export.")
        else:
            lines.append("Every answer has its mark. The reports and the feedback are up to date.")
        if books.store.ledger.uploaded not in ("", digest(marks)):
            lines.append("Marks have changed since the last upload was written. Run `nnkit export` again.")
    return tables.printable(lines)
