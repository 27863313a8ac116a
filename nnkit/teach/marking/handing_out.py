"""`nnkit mark`: share the answers out, and write the pages."""

from pathlib import Path

from tqdm import tqdm

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.grading import pile
from nnkit.teach.grading.books import Books, opened
from nnkit.teach.grading.marks import StudentMark, mark_of
from nnkit.teach.marking import edits, likeness, pages, rubric, sharing
from nnkit.teach.marking.dealing import Dealer, Face
from nnkit.teach.marking.questions import Question, questions
from nnkit.teach.reports import publish, tables


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def to_be_marked(books: Books) -> list[Question]:
    name, found = books.assignment.name, questions(books.assignment)
    if not found:
        raise UserError(f"{name} has no question that is marked by hand.")
    if not books.standings:
        raise UserError(f"Nobody has been graded for {name} yet. Run `nnkit grade {name}` first.")
    books.settle_people()
    return found


def dealt(books: Books, asked: list[Question], marks: list[StudentMark]) -> tuple[Dealer, dict[str, Face]]:
    """The cards of these students, one question after another, with like answers together."""
    dealer, faces = Dealer(books, asked), dict[str, Face]()
    for mark in tqdm(marks, unit="student", desc=books.assignment.name, disable=None, delay=2, leave=False):
        if mark.status == "graded" and mark.scores:
            dealer.deal(mark)
    for question in asked:
        texts = {name: face.words for name, face in dealer.faces.items() if face.question is question}
        faces |= {name: dealer.faces[name] for name in likeness.in_order(texts)}
    return dealer, faces


def seeded(books: Books, asked: list[Question]) -> dict[str, list[str]]:
    return {each.id: rubric.seed(each.id, each.guide.source, each.points, books.pile.edits) for each in asked}


def store(books: Books) -> None:
    pile.store(books.pile, books.gradebook)
    books.gradebook.commit()


def _path(books: Books, ending: str) -> Path:
    return books.assignment.root / publish.FOLDER / f"{books.assignment.name}-{ending}.html"


def write_disputes(books: Books, faces: dict[str, Face], full: dict[str, list[str]]) -> list[str]:
    """The instructor's page is there for as long as there is something to settle."""
    path, disputed = _path(books, "settle"), {name: face for name, face in faces.items() if face.disputed}
    if not disputed:
        path.unlink(missing_ok=True)
        return []
    pages.write(books, path, pile.INSTRUCTOR, disputed, full)
    return [f"To settle {counted(len(disputed), 'answer')}, open {path}, decide, and import the file that it saves."]


def _is_to_mark(books: Books, name: str, face: Face, marker: int, full: dict[str, list[str]]) -> bool:
    """Is it unmarked, marked only by the other of its two markers, or marked out of other points?"""
    card, question, known = books.pile.cards[name], face.question, books.pile.edits
    offers = edits.offers(name, known, question.points)
    if len(card.markers) > 1 and not card.is_settled:
        offers = [offer for offer in offers if offer.edit.by == f"marker {marker}"]
        if not offers:
            return True
    return face.is_waiting or any(edits.is_outdated(each, question.points, full[question.id], known) for each in offers)


def _write_shares(books: Books, faces: dict[str, Face], full: dict[str, list[str]], earlier: int) -> list[str]:
    """`earlier` is how many markers there were."""
    lines = []
    for marker in range(1, max(earlier, books.pile.markers) + 1):
        path = _path(books, f"marker-{marker}")
        theirs = {name: face for name, face in faces.items() if marker in books.pile.cards[name].markers}
        if marker > books.pile.markers:
            path.unlink(missing_ok=True)
            continue
        pages.write(books, path, f"marker {marker}", theirs, full)
        waiting = sum(_is_to_mark(books, name, face, marker, full) for name, face in theirs.items())
        lines.append(f"  {path}: {waiting} to mark, of {len(theirs)}")
    return lines


def _left_out(dealer: Dealer, marks: list[StudentMark], chapter: str) -> list[str]:
    lines = []
    if dealer.blank:
        lines.append(f"Left out, as blank and so 0 already: {counted(dealer.blank, 'answer')}.")
    if dealer.marked_elsewhere:
        lines.append(f"Left out, as marked in formgrader already: {counted(dealer.marked_elsewhere, 'answer')}.")
    if ungraded := [mark.student for mark in marks if mark.status in ("not-graded", "not-judged")]:
        lines.append(f"Warning: left out until you run `nnkit grade {chapter}`: {', '.join(ungraded)}.")
    if dealer.lost:
        lost = ", ".join(dict.fromkeys(dealer.lost))
        lines.append(f"Warning: left out, since their notebook is gone from autograded/: {lost}. Grade them again.")
    return lines


def make_pages(root: Path, chapter: str, markers: int | None = None, overlap: int | None = None) -> str:
    """The numbers of `markers`, and of each one's answers that another marks too, hold until others are given."""
    with opened(root, chapter) as books:
        asked, name, earlier = to_be_marked(books), books.assignment.name, books.pile.markers
        markers, had_pages = markers or earlier, bool(books.pile.cards)
        if overlap and markers == 1:
            raise UserError("--overlap needs two markers or more. Give --markers too.")
        marks = [mark_of(books, student) for student in books.students()]
        (dealer, faces), full = dealt(books, asked, marks), seeded(books, asked)
        waiting = {card for card, face in faces.items() if face.is_waiting}
        sharing.share(books.pile, list(faces), waiting, markers, books.pile.overlap if overlap is None else overlap)
        store(books)  # first, so that no page ever has a card that the course does not know
        answers = sum(face.students for face in faces.values())
        lines = [f"{counted(answers, 'answer')}, of which {len(faces)} differ."]
        if answers == len(faces):
            lines = [f"{counted(answers, 'answer')}."]
        lines += _left_out(dealer, marks, name) + _write_shares(books, faces, full, earlier)
        if had_pages and markers != earlier:
            lines.append(
                "The unmarked answers have been shared out anew. Files from the old pages can still be imported."
            )
        lines.append(
            f"Give each marker their page. Take in the files that they save with `nnkit mark {name} --import FILE...`."
        )
        lines += write_disputes(books, faces, full)
    return tables.printable(lines)
