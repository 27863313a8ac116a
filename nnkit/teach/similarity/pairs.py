"""Find the pairs in a class who share more that is rare than chance explains."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from nnkit.inputs import Array
from nnkit.teach.similarity.profiles import Profile
from nnkit.teach.similarity.scoring import LEVELS, PairScore, PairScorer
from nnkit.teach.similarity.trait_counts import TraitCounts

MARGIN = 3  # by which a pair must outscore the logarithm of the number of pairs
SMALLEST_CLASS = 30  # a smaller one says less of what is common, so it gets no lower threshold
FIRST_CANDIDATES, CANDIDATES = 4, 12  # others with whom each student is compared in full, in each pass
UNSEEN = 3  # students, by which a class falls short of showing all that is common
CHANCE_OVERLAP = 0.7  # the rare likeness that any two honest students may have

Link = tuple[int, int]


@dataclass(frozen=True)
class Pair:
    """Two students, by their places in the class."""

    one: int
    other: int
    score: PairScore


def components(size: int, links: Iterable[Link]) -> list[int]:
    """Find the connected components: for each student, the first of those whom the links join them to."""
    leaders = list(range(size))

    def leader(student: int) -> int:
        while leaders[student] != student:
            leaders[student] = leaders[leaders[student]]
            student = leaders[student]
        return student

    for link in links:
        first, second = sorted(map(leader, link))
        leaders[second] = first
    return [leader(student) for student in range(size)]


def threshold(size: int) -> float:
    """Return the score that a pair needs to be listed. The more pairs there are, the more some share by chance."""
    return math.log(math.comb(max(size, SMALLEST_CLASS), 2)) + MARGIN


def _scored_pairs(scorer: PairScorer, groups: list[int], candidates: int) -> Iterator[Pair]:
    """Score each student against the closest `candidates` outside their group."""
    links = set()
    for one in range(len(groups)):
        links |= {(min(one, other), max(one, other)) for other in scorer.trait_counts.closest(one, candidates)}
    for one, other in sorted(links):
        if groups[one] != groups[other]:
            yield Pair(one, other, scorer.score(one, other))


def _clusters(groups: list[int], near_copies: list[Link]) -> list[int]:
    """Join groups and near copies into clusters.

    A cluster of more than half the class is not formed, since what they share more likely came from the teacher.
    """
    mates = list(enumerate(groups))
    rings = components(len(groups), mates + near_copies)
    sizes = Counter(rings[group] for group in set(groups))
    most = max(3, len(set(groups)) // 2)
    return [ring if sizes[ring] <= most else group for ring, group in zip(rings, groups)]


def _discounts(pairs: list[Pair], clusters: list[int]) -> Array:
    """Find a factor for each level of rarity, below 1 where unrelated students often share traits by chance."""
    nothing = np.zeros(len(LEVELS) + 1)
    overlaps = [[nothing, nothing] for _ in clusters]
    for pair in pairs:
        if clusters[pair.one] != clusters[pair.other]:
            overlaps[pair.one].append(pair.score.by_level)
            overlaps[pair.other].append(pair.score.by_level)
    usual = np.median([np.sort(each, axis=0)[-2] for each in overlaps], axis=0)
    return CHANCE_OVERLAP / np.maximum(usual, CHANCE_OVERLAP) * len(clusters) / (len(clusters) + UNSEEN)


def find(profiles: list[Profile], mates: list[Link], questions: int, least: float | None = None) -> list[Pair]:
    """Find the suspicious pairs, the highest score first. Group `mates` are never a pair. `least` sets the threshold.

    A first pass finds the clusters, and how alike the class is by chance. The second scores the pairs with that
    knowledge.
    """
    if len(profiles) < 2:
        return []
    groups = components(len(profiles), mates)
    first = list(_scored_pairs(PairScorer(TraitCounts(profiles, groups), questions), groups, FIRST_CANDIDATES))
    clusters = _clusters(groups, [(pair.one, pair.other) for pair in first if pair.score.is_near_copy])
    scorer = PairScorer(TraitCounts(profiles, clusters), questions, _discounts(first, clusters))
    least = threshold(len(profiles)) if least is None else least
    pairs = (pair for pair in _scored_pairs(scorer, groups, CANDIDATES) if pair.score.total >= least)
    return sorted(pairs, key=lambda pair: -pair.score.total)
