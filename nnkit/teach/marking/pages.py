"""Write a marking page. It is one file, which needs no network and tells nobody's name."""

import base64
import hashlib
from pathlib import Path

import msgspec
from msgspec.structs import replace

from nnkit.runtime.notebooks.cells import Json
from nnkit.storage import atomic
from nnkit.teach.grading import rubric
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.questions import Question
from nnkit.teach.marking import marks_file, render_answer
from nnkit.teach.marking.build_cards import Card
from nnkit.teach.pages import markdown
from nnkit.teach.records.edits import INSTRUCTOR, Edit, Item
from nnkit.teach.records.kinds import Score

FOLDER = Path(__file__).with_name("page")
SCRIPTS = ("store.js", "scores.js", "view.js", "actions.js", "saving.js", "controls.js")
MOST_WORDS = 5000  # characters of an answer that the page's search looks at


def _visible(versions: list[Edit], marker: str, is_shared: bool) -> list[Edit]:
    """Choose the verdicts on a card that a marker sees. Two markers of one answer never see each other's."""
    if marker == INSTRUCTOR or (not is_shared and len({edit.by for edit in versions}) == 1):
        return versions
    return [edit for edit in versions if edit.by == marker]


def _card(state: AssignmentState, name: str, card: Card, marker: str) -> Json:
    """Describe a card. `elsewhere` has the scores that its verdicts do not show, and `spent` edits count no more."""
    verdicts, disputed = state.manual.verdicts(name), [mark for mark in card.marks if mark.is_disputed]
    elsewhere, spent = set[float](), list[Edit]()
    if marker == INSTRUCTOR:
        own = {score for edit in verdicts for score in state.manual.opinion(edit, card.marks[0].answer).scores}
        elsewhere = {score for mark in disputed for each in mark.markers for score in each.scores} - own
        elsewhere |= {score for mark in disputed for each in mark.instructors for score in each.scores}
        spent = [score.edit for mark in disputed for score in mark.own(Score) if score.edit]
    elif any(mark.is_outdated and mark.instructors for mark in card.marks):
        spent = verdicts
    return {
        "id": name,
        "words": " ".join(card.words.split())[:MOST_WORDS],
        "answer": card.answer.name,
        "experiment": card.experiment.name,
        "students": len(disputed if marker == INSTRUCTOR else card.marks),
        "elsewhere": sorted(elsewhere),
        "spent": [{"clock": edit.clock} for edit in spent],
        "settled": card.marks[0].score if card.is_settled and marker != INSTRUCTOR else None,
    }


def _question(state: AssignmentState, question: Question, cards: list[Json]) -> Json:
    beside = state.assignment.files
    return {
        "id": question.id,
        "title": question.title,
        "points": question.points,
        "asked": "".join(render_answer.of_course(cell, beside) for cell in question.asked),
        "guide": render_answer.of_course(question.guide, beside),
        "full": [edit.on for edit in rubric.guide_items(question)[0]],
        "cards": cards,
    }


def _items(state: AssignmentState, questions: list[Question]) -> list[Edit]:
    """List the rubric's items. One from an earlier guide is no longer offered, unless a marker has edited it."""
    guide = {edit.on: edit for each in questions for part in rubric.guide_items(each) for edit in part}
    found = []
    for edit in (edit for versions in state.manual.edits.values() for edit in versions):
        if isinstance(edit.value, Item):
            found.append(
                edit if edit.clock else guide.get(edit.on, replace(edit, value=replace(edit.value, removed=True)))
            )
    return found


def _data(state: AssignmentState, marker: str, cards: dict[str, Card], shared: set[str]) -> Json:
    questions, described = list({card.question.id: card.question for card in cards.values()}.values()), []
    for question in questions:
        own = [_card(state, name, card, marker) for name, card in cards.items() if card.question is question]
        described.append(_question(state, question, own))
    items = _items(state, questions)
    verdicts = [edit for name in cards for edit in _visible(state.manual.edits.get(name, []), marker, name in shared)]
    texts = [edit.value.text for edit in items if isinstance(edit.value, Item)]
    return {
        "file": {
            "format": marks_file.FORMAT,
            "version": marks_file.VERSION,
            "pile": marks_file.queue_id(state),
            "assignment": state.name,
            "marker": marker,
        },
        "settling": marker == INSTRUCTOR,
        "questions": described,
        "edits": msgspec.to_builtins(items + verdicts),
        "drawn": [[text, markdown.comment(text)] for text in texts if "$" in text],
    }


def write(state: AssignmentState, path: Path, marker: str, cards: dict[str, Card], shared: set[str]) -> None:
    """Write a page. `cards` are in its order, and those that are `shared` have a second marker."""
    script = "\n".join((FOLDER / name).read_text(encoding="utf-8") for name in SCRIPTS)
    pieces = dict.fromkeys(piece for card in cards.values() for piece in (card.answer, card.experiment))
    page = markdown.template("marking/page/page.html").stream(
        data=_data(state, marker, cards, shared),
        pieces=((piece.name, piece.read_text(encoding="utf-8")) for piece in pieces),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with atomic.replacing(path) as part:
        page.dump(str(part), "utf-8", errors="replace")
