"""What a marking page saves, and how its edits add up. store.js and scores.js do the same in the page.

An edit replaces another only if it was made by somebody who had that one before them. So a correction replaces the mark
that it corrects, an old file replaces nothing, and two marks that were given independently both remain.
"""

from collections.abc import Iterable
from typing import Annotated

import msgspec

INSTRUCTOR = "the instructor"  # the marker of the page on which disputes are settled

Name = Annotated[str, msgspec.Meta(max_length=60)]
Points = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]


class Item(msgspec.Struct, frozen=True, tag=True):
    """A line of a question's rubric. One without points is a comment that can be used again."""

    question: str
    text: str
    points: Points
    order: float
    removed: bool = False  # it is no longer offered, but still counts for the answers that have it


class Verdict(msgspec.Struct, frozen=True, tag=True):
    """What a marker says of an answer. A `typed` score takes the place of the sum of the `items`."""

    items: list[Name]
    typed: Points | None
    comment: str
    out_of: Points  # what the page said that the question was worth
    ask: bool  # is the instructor asked to decide?
    note: str = ""  # for the instructor alone

    @property
    def says_something(self) -> bool:
        return self.typed is not None or bool(self.items) or self.ask


class Edit(msgspec.Struct, frozen=True):
    """One version of a rubric item, or of a verdict. Its `clock` counts the changes that each browser tab has made."""

    on: Name  # the id of the item, or of the card
    clock: dict[str, Annotated[int, msgspec.Meta(ge=1)]]  # empty for an item that comes from the marking guide
    by: Name
    at: float  # by the marker's computer, so it is never trusted to decide a score
    value: Item | Verdict

    def has_seen(self, other: "Edit") -> bool:
        """Is this the other edit, or was it made by somebody who had that one before them?"""
        return self.on == other.on and all(self.clock.get(tab, 0) >= count for tab, count in other.clock.items())


def edit_from(fields: dict) -> Edit:
    """Read an edit as a page saves it, where only its fields tell an item from a verdict."""
    value = fields["value"]
    value = value | {"type": "Item" if "question" in value else "Verdict"}
    if value.get("ask") and "note" not in value:  # a page with one box for both asked for the note in the comment
        value |= {"note": value["comment"], "comment": ""}
    return msgspec.convert(fields | {"value": value}, Edit)


class Edits(dict[str, list[Edit]]):
    """For each item and card, the versions that no other replaces, with the latest last."""

    def merge(self, arrivals: Iterable[Edit]) -> list[Edit]:
        """Take edits in, and return those that are new. Neither their order nor a repeat changes the result."""
        new = []
        for edit in arrivals:
            versions = self.get(edit.on, [])
            if not any(other.has_seen(edit) for other in versions):
                kept = [other for other in versions if not edit.has_seen(other)]
                self[edit.on] = sorted([*kept, edit], key=lambda each: (each.at, repr(each)))
                new.append(edit)
        return new

    def versions(self, item: str) -> list[Item]:
        """List an item's versions. There are several if markers changed it independently."""
        return [edit.value for edit in self.get(item, []) if isinstance(edit.value, Item)]

    def points(self, item: str) -> list[float]:
        return sorted({version.points for version in self.versions(item)})

    def scores(self, verdict: Verdict, points: float) -> list[float]:
        """Add a verdict up. It has two scores if it rests on an item whose points are in dispute.

        `points` is what the question is worth now, which may be more than the page said.
        """
        if verdict.typed is not None:
            totals = [verdict.typed]
        elif verdict.items:
            totals = [sum(end(self.points(item), default=0) for item in verdict.items) for end in (min, max)]
        else:
            totals = []
        return sorted({round(float(min(max(total, 0), max(verdict.out_of, points))), 4) for total in totals})
