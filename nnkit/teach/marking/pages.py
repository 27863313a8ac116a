"""Write a marking page. It is one file, which needs no network and tells nobody's name."""

import base64
import hashlib
from dataclasses import asdict
from pathlib import Path

import jinja2

from nnkit.runtime.notebooks.cells import Json
from nnkit.storage import atomic
from nnkit.teach.grading.books import Books
from nnkit.teach.grading.pile import INSTRUCTOR, VERSION, Card, Edit, Item
from nnkit.teach.marking import work
from nnkit.teach.marking.dealing import Face
from nnkit.teach.marking.marks_file import FORMAT
from nnkit.teach.marking.questions import Question
from nnkit.teach.pages import markdown

FOLDER = Path(__file__).with_name("page")
SCRIPTS = ("store.js", "scores.js", "view.js", "actions.js", "saving.js", "controls.js")
MOST_WORDS = 5000  # characters of an answer that the page's search looks at


def _visible(versions: list[Edit], card: Card, marker: str) -> list[Edit]:
    """Two markers of one answer do not see each other's marks, so neither can overrule the other."""
    if marker == INSTRUCTOR or card.is_settled or (len(card.markers) == 1 and len({edit.by for edit in versions}) == 1):
        return versions
    return [edit for edit in versions if edit.by in (marker, INSTRUCTOR)]


def _card(name: str, face: Face, marker: str) -> Json:
    elsewhere = set(face.too_high)
    if marker == INSTRUCTOR:
        elsewhere |= {seat.score for seat in face.disputed if seat.score is not None and not seat.is_ours}
    return {
        "id": name,
        "words": " ".join(face.words.split())[:MOST_WORDS],
        "answer": face.answer.name,
        "experiment": face.experiment.name,
        "students": face.students,
        "formgrader": sorted(elsewhere),
    }


def _question(books: Books, question: Question, full: list[str], cards: list[Json]) -> Json:
    beside = books.assignment.files
    return {
        "id": question.id,
        "title": question.title,
        "points": question.points,
        "asked": "".join(work.of_course(cell, beside) for cell in question.asked),
        "guide": work.of_course(question.guide, beside),
        "full": full,
        "cards": cards,
    }


def _data(books: Books, marker: str, faces: dict[str, Face], full: dict[str, list[str]]) -> Json:
    pile, questions = books.pile, []
    for question in {face.question.id: face.question for face in faces.values()}.values():
        cards = [_card(name, face, marker) for name, face in faces.items() if face.question is question]
        questions.append(_question(books, question, full[question.id], cards))
    items = [edit for versions in pile.edits.values() for edit in versions if isinstance(edit.value, Item)]
    verdicts = [edit for name in faces for edit in _visible(pile.edits.get(name, []), pile.cards[name], marker)]
    texts = [edit.value.text for edit in items if isinstance(edit.value, Item)]
    return {
        "file": {
            "format": FORMAT,
            "version": VERSION,
            "pile": pile.id,
            "assignment": books.assignment.name,
            "marker": marker,
        },
        "settling": marker == INSTRUCTOR,
        "questions": questions,
        "edits": [asdict(edit) for edit in items + verdicts],
        "drawn": [[text, markdown.comment(text)] for text in texts if "$" in text],
    }


def write(books: Books, path: Path, marker: str, faces: dict[str, Face], full: dict[str, list[str]]) -> None:
    """`faces` are in the page's order, and `full` has the items that make up full marks, by the questions' ids."""
    script = "\n".join((FOLDER / name).read_text(encoding="utf-8") for name in SCRIPTS)
    pieces = dict.fromkeys(piece for face in faces.values() for piece in (face.answer, face.experiment))
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(FOLDER), autoescape=True)
    page = environment.get_template("page.html").stream(
        data=_data(books, marker, faces, full),
        pieces=((piece.name, piece.read_text(encoding="utf-8")) for piece in pieces),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with atomic.replacing(path) as part:
        page.dump(str(part), "utf-8", errors="replace")
