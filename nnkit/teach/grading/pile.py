"""The answers that have gone out on marking pages: whose each is, and what the markers have said of it.

It is kept in the gradebook, so that it changes in the same transaction as the marks. It decides no mark, but a
disagreement that is noted here holds the student back.
"""

import json
import secrets
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property

import sqlalchemy as sql

from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.grading.gradebook import Gradebook
from nnkit.teach.grading.standing import Paper
from nnkit.teach.records.people import Person

VERSION = 1
INSTRUCTOR = "the instructor"  # the marker of the page on which disagreements are settled
PILES = sql.Table(
    "nnkit_marking",
    sql.MetaData(),
    sql.Column("assignment_id", sql.String(32), primary_key=True),
    sql.Column("pile", sql.Text, nullable=False),
)


@dataclass(frozen=True)
class Item:
    """A line of a question's rubric. One without points is a comment that can be used again."""

    question: str
    text: str
    points: float
    order: float
    removed: bool = False  # it is no longer offered, but still counts for the answers that have it


@dataclass(frozen=True)
class Verdict:
    """What a marker says of an answer. A `typed` score takes the place of the sum of the `items`."""

    items: list[str]
    typed: float | None
    comment: str
    out_of: float  # what the page said that the question was worth
    over: list[float]  # the scores from formgrader that the marker was shown, and has overruled
    ask: bool  # is the instructor asked to decide?


@dataclass(frozen=True)
class Edit:
    """One version of a rubric item, or of a verdict. Its `clock` counts the changes that each browser tab has made."""

    on: str  # the id of the item, or of the card
    clock: dict[str, int]  # empty for an item that comes from the marking guide
    by: str
    at: float  # by the marker's computer, so it is never trusted to decide a score
    value: Item | Verdict


@dataclass
class Seat:
    """A student whose answer is on a card, and how things stood for them after the last import."""

    student: str
    work: str  # the digest of their hand-in
    score: float | None = None  # in the gradebook
    is_ours: bool = False  # did an import enter that score?
    comment: str = ""  # the part of the gradebook's comment that an import entered
    offered: str = ""  # a digest of what the markers said
    dispute: str = ""


@dataclass
class Card:
    """One answer as markers see it. Students whose work is identical share a card."""

    sheet: str
    cell: str
    answer: str  # its digest
    seats: list[Seat] = field(default_factory=list)
    markers: list[int] = field(default_factory=list)
    is_settled: bool = False  # has the instructor decided it? It then needs no second, independent mark.

    def is_current(self, seat: Seat, paper: Paper, answer: str | None) -> bool:
        """`answer` is the digest of theirs as it stands. A new source may merge the same work differently."""
        return answer == self.answer or (seat.work == paper.facts.work and seat.work not in ("", "inherited"))


@dataclass
class Pile:
    """`cards` are by ids that are drawn at random, and `edits` has the versions of each thing that none replaces."""

    id: str = field(default_factory=lambda: secrets.token_hex(8))
    markers: int = 1
    overlap: int = 0
    cards: dict[str, Card] = field(default_factory=dict)
    edits: dict[str, list[Edit]] = field(default_factory=dict)
    version: int = VERSION

    @cached_property
    def seats(self) -> dict[str, list[tuple[str, Seat]]]:
        """Each student's, with their cards' ids, as they were when this was first asked."""
        seats: dict[str, list[tuple[str, Seat]]] = {}
        for name, card in self.cards.items():
            for seat in card.seats:
                seats.setdefault(seat.student, []).append((name, seat))
        return seats

    def seats_of(self, person: Person) -> list[tuple[str, Seat]]:
        return [each for student in (person.id, *person.former_ids) for each in self.seats.get(student, [])]


def edit_from(fields: Json) -> Edit:
    value = fields["value"]
    return replace(Edit(**fields), value=Item(**value) if "question" in value else Verdict(**value))


def load(gradebook: Gradebook) -> Pile:
    """An empty pile, if no page has been made yet."""
    if not sql.inspect(gradebook.db.connection()).has_table(PILES.name):
        return Pile()
    stored = gradebook.db.scalar(sql.select(PILES.c.pile).where(PILES.c.assignment_id == gradebook.assignment_id))
    if stored is None:
        return Pile()
    fields = json.loads(stored)
    if fields["version"] > VERSION:
        raise UserError("This course's marking pages were made by a newer nnkit. Upgrade nnkit to go on.")
    cards = {}
    for name, card in fields["cards"].items():
        cards[name] = replace(Card(**card), seats=[Seat(**seat) for seat in card["seats"]])
    edits = {on: [edit_from(edit) for edit in versions] for on, versions in fields["edits"].items()}
    return replace(Pile(**fields), cards=cards, edits=edits)


def store(pile: Pile, gradebook: Gradebook) -> None:
    """The caller commits."""
    PILES.create(gradebook.db.connection(), checkfirst=True)
    gradebook.db.execute(sql.delete(PILES).where(PILES.c.assignment_id == gradebook.assignment_id))
    row = {"assignment_id": gradebook.assignment_id, "pile": json.dumps(asdict(pile))}
    gradebook.db.execute(sql.insert(PILES), row)
