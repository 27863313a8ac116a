"""Put markers' edits together, and work out what they add up to. store.js and scores.js do the same in the page.

An edit replaces another only if it was made by somebody who had that one before them. So a correction replaces the mark
that it corrects, an old file replaces nothing, and two marks that were given independently both remain.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from nnkit.teach.grading.pile import Edit, Item, Verdict

Edits = dict[str, list[Edit]]


def _replaces(new: Edit, old: Edit) -> bool:
    return new.clock != old.clock and all(new.clock.get(tab, 0) >= count for tab, count in old.clock.items())


def merge(known: Edits, arrivals: Iterable[Edit]) -> None:
    """The result is the same in whatever order, and however often, the edits arrive."""
    for edit in arrivals:
        versions = known.get(edit.on, [])
        if edit not in versions and not any(_replaces(other, edit) for other in versions):
            kept = [other for other in versions if not _replaces(edit, other)]
            known[edit.on] = sorted([*kept, edit], key=lambda each: (each.at, repr(each)))


def versions_of(item: str, edits: Edits) -> list[Item]:
    """There are several if markers changed it independently. The latest is last."""
    return [edit.value for edit in edits.get(item, []) if isinstance(edit.value, Item)]


def points_of(item: str, edits: Edits) -> list[float]:
    return sorted({version.points for version in versions_of(item, edits)})


@dataclass(frozen=True)
class Offer:
    """A marker's verdict, added up. It has two `scores` if it rests on items whose points are in dispute."""

    edit: Edit
    verdict: Verdict
    scores: list[float]
    remarks: list[str]  # for the student


def _scores(verdict: Verdict, edits: Edits, points: float) -> list[float]:
    if verdict.typed is not None:
        totals = [verdict.typed]
    elif verdict.items:
        totals = [sum(end(points_of(item, edits)) for item in verdict.items) for end in (min, max)]
    else:
        totals = []
    return sorted({round(float(min(max(total, 0), max(verdict.out_of, points))), 4) for total in totals})


def _remarks(verdict: Verdict, edits: Edits) -> list[str]:
    remarks = []
    for item in sorted((versions_of(each, edits)[-1] for each in verdict.items), key=lambda item: item.order):
        is_counted = item.points and verdict.typed is None
        remarks.append(f"{item.points:+g}: {item.text}" if is_counted else item.text)
    return [remark for remark in [*remarks, verdict.comment.strip()] if remark]


def is_outdated(offer: Offer, points: float, full: list[str], edits: Edits) -> bool:
    """After a change of the question's `points`, a 0 still holds. So do the guide's items, once they add up again."""
    if offer.verdict.out_of == points or not any(offer.scores):
        return False
    priced = {item for item in offer.verdict.items if any(points_of(item, edits))}
    total = round(sum(versions_of(item, edits)[-1].points for item in full), 4)
    return offer.verdict.typed is not None or not priced.issubset(full) or total != points


def offers(card: str, edits: Edits, points: float = 0) -> list[Offer]:
    """What the markers say of a card, leaving out those who have given it no score and asked nothing.

    `points` is what the question is worth now, which may be more than their pages said.
    """
    found = []
    for edit in edits.get(card, []):
        if isinstance(edit.value, Verdict):
            found.append(Offer(edit, edit.value, _scores(edit.value, edits, points), _remarks(edit.value, edits)))
    found.sort(key=lambda offer: (offer.edit.by, offer.scores))
    return [offer for offer in found if offer.scores or offer.verdict.ask]
