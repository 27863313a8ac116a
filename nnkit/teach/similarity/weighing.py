"""How much it means that two students share some traits.

The unit is roughly the logarithm of the odds on copying. The constants were set by trial, so it gives no probability.
"""

from dataclasses import dataclass

import numpy as np

from nnkit.inputs import Array
from nnkit.teach.similarity.census import Census
from nnkit.teach.similarity.profiles import Whole
from nnkit.teach.similarity.traits import Kind

# What one trait that nobody else has is worth. A sentence or a formula gives many traits, so each is worth little.
WORTH = {Kind.SHAPE: 0.2, Kind.NAME: 0.5, Kind.LINE: 0.3, Kind.PHRASE: 0.5, Kind.IDEA: 0.25, Kind.BUG: 4}
MOST_FOR_A_KIND = 20  # in one answer
FADING = 1.5  # the power by which a trait loses its worth as others turn out to have it
CROWD = 100  # in a class of this size, two others who have a trait take away as much as one does in a small class
SUBSTANTIAL = 10  # the worth of an answer that is long and odd enough to show whether it was copied
SHARES_COPIED = np.array([[0.15], [0.5], [0.9]])  # a copier may take one answer, half of them, or nearly all
TWIN_SHARE, TWIN_WORTH = 0.6, 20  # of all that two students wrote
ALIKE = 0.8  # the share of its rarity that an answer counts for, if others have it too
FULL = 3  # a shorter answer counts for no more than its worth divided by this
LEVELS = [1, 3]  # a trait is trusted by how many others have it: none, one or two, or more

_WORTH = np.array([WORTH[kind] for kind in Kind])
_LASTING = np.array([0 if kind in (Kind.NAME, Kind.LINE) else WORTH[kind] for kind in Kind])  # outlasts a disguise


@dataclass(frozen=True)
class Weight:
    """What two students share, weighed.

    - `by_level`: the worth of what is shared at each of the `LEVELS`, if it were trusted in full.
    - `is_twin`: there is much in their work, and most of it is the same, rare or not.
    - `parts`: what gave the `total`, with a row for each question and a column for each kind.
    - `keys`: the shared traits. Each belongs to one of `questions`, and so many `others` have it too.
    """

    total: float
    by_level: Array
    is_twin: bool
    parts: Array
    keys: Whole
    questions: Whole
    others: Whole


def _combined(by_question: Array, could_show: Array) -> float:
    """The odds under the likeliest way of copying. An answer that could show it, and does not, speaks against it."""
    if_not_copied = np.log(1 - SHARES_COPIED)
    odds = np.logaddexp(np.log(SHARES_COPIED) + by_question, if_not_copied)
    return round(float((odds * np.where(odds < 0, could_show, 1)).sum(axis=1).max()), 6)


class Scales:
    """Weighs pairs within one class. `trust` is below 1 at a level whose likenesses come about there by chance."""

    def __init__(self, census: Census, questions: int, trust: Array | None = None) -> None:
        self.census, self.shape = census, (questions, len(Kind))
        self.trust = np.ones(len(LEVELS) + 1) if trust is None else trust
        self._boxes = [each.questions * len(Kind) + each.kinds for each in census.profiles]
        self._lasting = [np.bincount(each.questions, _LASTING[each.kinds], questions) for each in census.profiles]
        self._owned = []
        for student, profile in enumerate(census.profiles):
            rarity = self._rarity(np.maximum(census.counts(student) - 2, 0))
            self._owned.append(self._sums(self._boxes[student], _WORTH[profile.kinds] * rarity))

    def _rarity(self, others: Whole) -> Array:
        """The surprise of finding a trait in one more student, if so many others have it."""
        return np.log(max(self.census.size, 2) / (others + 1))

    def _sums(self, boxes: Whole, values: Array) -> Array:
        return np.bincount(boxes, values, minlength=self.shape[0] * self.shape[1]).reshape(self.shape)

    def _is_twin(self, one: int, other: int, shared: Array) -> bool:
        """`shared` is by question. One long answer must not decide it, so none counts as more than substantial."""
        written = (self._lasting[one] + self._lasting[other]) / 2
        scale = SUBSTANTIAL / np.maximum(written, SUBSTANTIAL)
        return bool(shared.sum() >= TWIN_WORTH and shared @ scale >= TWIN_SHARE * (written @ scale))

    def weigh(self, one: int, other: int) -> Weight:
        census, first, second = self.census, self.census.profiles[one], self.census.profiles[other]
        _, here, there = np.intersect1d(first.keys, second.keys, assume_unique=True, return_indices=True)
        here = here[first.questions[here] == second.questions[there]]
        themselves = len({census.circles[one], census.circles[other]})
        boxes, others = self._boxes[one][here], census.counts(one)[here] - themselves
        worth, rarity = _WORTH[first.kinds[here]], self._rarity(others)

        # Long answers share a few rare things by chance, so what is shared counts by its share of what is there.
        shared = self._sums(boxes, worth * rarity)
        share = np.minimum(shared / np.sqrt(self._owned[one] * self._owned[other] + 1e-9), 1)
        faded = share.flat[boxes] * worth * (1 + others / (1 + census.size / CROWD)) ** -FADING
        levels = np.digitize(others, LEVELS)
        unique = np.minimum(self._sums(boxes, faded * self.trust[levels]), MOST_FOR_A_KIND)

        # An answer that several others have too is no more surprising for being long. It counts once, by its rarity.
        rarest = np.zeros(shared.size)
        np.maximum.at(rarest, boxes, rarity)
        alike = ALIKE * share * np.minimum(rarest.reshape(self.shape), shared / FULL)

        could_show = np.minimum(np.minimum(self._owned[one], self._owned[other]).sum(axis=1) / SUBSTANTIAL, 1)
        total = _combined(unique.sum(axis=1) + alike.max(axis=1), could_show)
        is_twin = self._is_twin(one, other, self._sums(boxes, _LASTING[first.kinds[here]]).sum(axis=1))
        parts, by_level = unique + alike / len(Kind), np.bincount(levels, faded, len(self.trust))
        return Weight(total, by_level, is_twin, parts, first.keys[here], boxes // len(Kind), others)
