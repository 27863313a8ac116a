"""Score the traits that two students share.

The unit is roughly the logarithm of the odds on copying. The constants were set by trial, so it gives no probability.
"""

from dataclasses import dataclass

import numpy as np

from nnkit.inputs import Array
from nnkit.teach.similarity.profiles import IntArray
from nnkit.teach.similarity.trait_counts import TraitCounts
from nnkit.teach.similarity.traits import TraitKind

# The weight of a trait that nobody else has. A sentence or a formula gives many traits, so each weighs little.
WEIGHTS = {
    TraitKind.STRUCTURE: 0.2,
    TraitKind.NAME: 0.5,
    TraitKind.LINE: 0.3,
    TraitKind.PHRASE: 0.5,
    TraitKind.KEYWORD: 0.25,
    TraitKind.BUG: 4,
}
MOST_FOR_A_KIND = 20  # in one answer
FADING = 1.5  # the power by which a trait loses its weight as others turn out to have it
CROWD = 100  # in a class of this size, two others who have a trait take away as much as one does in a small class
SUBSTANTIAL = 10  # the weight of an answer that is long and odd enough to show whether it was copied
SHARES_COPIED = np.array([[0.15], [0.5], [0.9]])  # a copier may take one answer, half of them, or nearly all
NEAR_COPY_SHARE, NEAR_COPY_WEIGHT = 0.6, 20  # of all that two students wrote
ALIKE = 0.8  # the share of its rarity that an answer counts for, if others have it too
FULL = 3  # a shorter answer counts for no more than its weight divided by this
LEVELS = [1, 3]  # a trait is discounted by how many others have it: none, one or two, or more

_WEIGHTS = np.array([WEIGHTS[kind] for kind in TraitKind])
# The weights of the kinds that survive renaming and reformatting
_DISGUISE_PROOF = np.array([0 if kind in (TraitKind.NAME, TraitKind.LINE) else WEIGHTS[kind] for kind in TraitKind])


@dataclass(frozen=True)
class PairScore:
    """The score of what two students share, and its breakdown.

    - `by_level`: the weight of what is shared at each of the `LEVELS`, before any discount.
    - `is_near_copy`: there is much in their work, and most of it is the same, rare or not.
    - `parts`: what gave the `total`, with a row for each question and a column for each kind.
    - `keys`: the shared traits. Each belongs to one of `questions`, and so many `others` have it too.
    """

    total: float
    by_level: Array
    is_near_copy: bool
    parts: Array
    keys: IntArray
    questions: IntArray
    others: IntArray


def _combined(by_question: Array, could_show: Array) -> float:
    """Add up the questions' scores, for the share of copied answers that fits them best.

    A long answer that shows no copying lowers the total.
    """
    if_not_copied = np.log(1 - SHARES_COPIED)
    odds = np.logaddexp(np.log(SHARES_COPIED) + by_question, if_not_copied)
    return round(float((odds * np.where(odds < 0, could_show, 1)).sum(axis=1).max()), 6)


class PairScorer:
    """Scores pairs within one class. `discounts` has a factor for each of the levels of rarity."""

    def __init__(self, trait_counts: TraitCounts, questions: int, discounts: Array | None = None) -> None:
        self.trait_counts, self.shape = trait_counts, (questions, len(TraitKind))
        self.discounts = np.ones(len(LEVELS) + 1) if discounts is None else discounts
        self._bins = [each.questions * len(TraitKind) + each.kinds for each in trait_counts.profiles]
        self._disguise_proof = [
            np.bincount(each.questions, _DISGUISE_PROOF[each.kinds], questions) for each in trait_counts.profiles
        ]
        self._owned = []
        for student, profile in enumerate(trait_counts.profiles):
            rarity = self._rarity(np.maximum(trait_counts.counts(student) - 2, 0))
            self._owned.append(self._sums(self._bins[student], _WEIGHTS[profile.kinds] * rarity))

    def _rarity(self, others: IntArray) -> Array:
        """Return the surprise of finding a trait in one more student, if so many others have it."""
        return np.log(max(self.trait_counts.size, 2) / (others + 1))

    def _sums(self, bins: IntArray, values: Array) -> Array:
        return np.bincount(bins, values, minlength=self.shape[0] * self.shape[1]).reshape(self.shape)

    def _is_near_copy(self, one: int, other: int, shared: Array) -> bool:
        """Is most of their work the same? Each question's part is capped, so one long answer cannot decide."""
        written = (self._disguise_proof[one] + self._disguise_proof[other]) / 2
        scale = SUBSTANTIAL / np.maximum(written, SUBSTANTIAL)
        return bool(shared.sum() >= NEAR_COPY_WEIGHT and shared @ scale >= NEAR_COPY_SHARE * (written @ scale))

    def score(self, one: int, other: int) -> PairScore:
        trait_counts, first, second = (
            self.trait_counts,
            self.trait_counts.profiles[one],
            self.trait_counts.profiles[other],
        )
        _, here, there = np.intersect1d(first.keys, second.keys, assume_unique=True, return_indices=True)
        here = here[first.questions[here] == second.questions[there]]
        themselves = len({trait_counts.clusters[one], trait_counts.clusters[other]})
        bins, others = self._bins[one][here], trait_counts.counts(one)[here] - themselves
        weights, rarity = _WEIGHTS[first.kinds[here]], self._rarity(others)

        # Long answers share a few rare things by chance, so what is shared counts by its share of what is there.
        shared = self._sums(bins, weights * rarity)
        share = np.minimum(shared / np.sqrt(self._owned[one] * self._owned[other] + 1e-9), 1)
        faded = share.flat[bins] * weights * (1 + others / (1 + trait_counts.size / CROWD)) ** -FADING
        levels = np.digitize(others, LEVELS)
        unique = np.minimum(self._sums(bins, faded * self.discounts[levels]), MOST_FOR_A_KIND)

        # An answer that several others have too is no more surprising for being long. It counts once, by its rarity.
        rarest = np.zeros(shared.size)
        np.maximum.at(rarest, bins, rarity)
        alike = ALIKE * share * np.minimum(rarest.reshape(self.shape), shared / FULL)

        could_show = np.minimum(np.minimum(self._owned[one], self._owned[other]).sum(axis=1) / SUBSTANTIAL, 1)
        total = _combined(unique.sum(axis=1) + alike.max(axis=1), could_show)
        is_near_copy = self._is_near_copy(one, other, self._sums(bins, _DISGUISE_PROOF[first.kinds[here]]).sum(axis=1))
        parts, by_level = unique + alike / len(TraitKind), np.bincount(levels, faded, len(self.discounts))
        return PairScore(total, by_level, is_near_copy, parts, first.keys[here], bins // len(TraitKind), others)
