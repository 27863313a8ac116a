"""Markers at work without a browser: they read a page's data, and save the file that the page would."""

import json
import re
import secrets

from nnkit.teach.marking.import_marks import import_marks
from nnkit.teach.marking.make_pages import make_pages
from tests.terms import CHAPTER

ANSWERS = {"ana": "It doubles.", "bo": "No idea.", "cy": "It doubles."}


def graded(term, answers=ANSWERS):
    files = {f"{student}.ipynb": term.work(why=why) for student, why in answers.items()}
    term.grade(term.download(files), roster=term.roster())
    return term


def pages(term, markers=None, overlap=None):
    term.said = make_pages(term.root, "02", markers, overlap)
    return term.said


def path_of(term, name="marker-1"):
    return term.root / f"grades/{CHAPTER}-{name}.html"


def take(term, *paths):
    term.said = import_marks(term.root, "02", list(paths))
    return term.said


def by_hand(term, cell="why"):
    """The scores as nbgrader itself reads them."""
    with term.gradebook() as book:
        students = [each.student_id for each in book.assignment_submissions(CHAPTER)]
        return {each: book.find_grade(cell, "neuron", CHAPTER, each).manual_score for each in students}


class Marker:
    def __init__(self, term, name="marker-1"):
        self.term, self.tab = term, secrets.token_hex(4)
        self.source = path_of(term, name).read_text(encoding="utf-8")
        scripts = dict(re.findall(r'<script type="application/json" id="([\w-]+)">(.*?)</script>', self.source))
        self.data = json.loads(scripts["data"])
        self.cards = [card | {"points": each["points"]} for each in self.data["questions"] for card in each["cards"]]
        for card in self.cards:
            card |= {part: json.loads(scripts[f"piece-{card[part]}"]) for part in ("answer", "experiment")}
        self.edits = self.data["edits"]

    def _write(self, on, value):
        clock = {tab: count for edit in self.edits if edit["on"] == on for tab, count in edit["clock"].items()}
        clock[self.tab] = clock.get(self.tab, 0) + 1
        edit = {"on": on, "clock": clock, "by": self.data["file"]["marker"], "at": 1, "value": value}
        self.edits = [*(each for each in self.edits if each["on"] != on), edit]
        return self

    def item(self, text):
        return next(edit for edit in self.edits if edit["value"].get("text") == text)

    def reprice(self, text, points):
        return self._write(self.item(text)["on"], self.item(text)["value"] | {"points": points})

    def give(self, words, typed=None, comment="", items=(), ask=""):
        card = next(card for card in self.cards if words in card["words"])
        verdict = {
            "items": [self.item(text)["on"] for text in items],
            "typed": typed,
            "comment": comment,
            "ask": bool(ask),
        }
        return self._write(card["id"], verdict | {"out_of": card["points"], "note": ask})

    def save(self):
        return self.term.write(f"{secrets.token_hex(4)}.json", json.dumps(self.data["file"] | {"edits": self.edits}))
