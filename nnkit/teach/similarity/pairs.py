"""Find the pairs in a class who share more that is rare than chance explains."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from nnkit.inputs import Array
from nnkit.teach.similarity.census import Census
from nnkit.teach.similarity.profiles import Profile
from nnkit.teach.similarity.weighing import LEVELS, Scales, Weight

MARGIN = 3  # by which a pair must outweigh the number of pairs that there are to choose from
SMALLEST_CLASS = 30  # a smaller one says less of what is common, so it gets no lower bar
FIRST_CANDIDATES, CANDIDATES = 4, 12  # others with whom each student is compared in full, in each look
UNSEEN = 3  # students, by which a class falls short of showing all that is common
HARMLESS = 0.7  # the rare likeness that any two honest students may have

Link = tuple[int, int]


@dataclass(frozen=True)
class Pair:
    """Two students, by their places in the class."""

    one: int
    other: int
    weight: Weight


def joined(size: int, links: Iterable[Link]) -> list[int]:
    """For each student, the first of all those whom the links join them to."""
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


def bar(size: int) -> float:
    """The weight that a pair needs to be listed. The more pairs there are, the more some will share by chance."""
    return math.log(math.comb(max(size, SMALLEST_CLASS), 2)) + MARGIN


def _weighed(scales: Scales, groups: list[int], candidates: int) -> Iterator[Pair]:
    links = set()
    for one in range(len(groups)):
        links |= {(min(one, other), max(one, other)) for other in scales.census.closest(one, candidates)}
    for one, other in sorted(links):
        if groups[one] != groups[other]:
            yield Pair(one, other, scales.weigh(one, other))


def _circles(groups: list[int], twins: list[Link]) -> list[int]:
    """Groups, and rings of near copies. What most of the class has is more likely to have come from its teacher."""
    mates = list(enumerate(groups))
    rings = joined(len(groups), mates + twins)
    sizes = Counter(rings[group] for group in set(groups))
    most = max(3, len(set(groups)) // 2)
    return [ring if sizes[ring] <= most else group for ring, group in zip(rings, groups)]


def _trust(pairs: list[Pair], circles: list[int]) -> Array:
    """Where the usual student shares something rare with two or more unrelated others, that comes about by chance."""
    nothing = np.zeros(len(LEVELS) + 1)
    likenesses = [[nothing, nothing] for _ in circles]
    for pair in pairs:
        if circles[pair.one] != circles[pair.other]:
            likenesses[pair.one].append(pair.weight.by_level)
            likenesses[pair.other].append(pair.weight.by_level)
    usual = np.median([np.sort(each, axis=0)[-2] for each in likenesses], axis=0)
    return HARMLESS / np.maximum(usual, HARMLESS) * len(circles) / (len(circles) + UNSEEN)


def find(profiles: list[Profile], mates: list[Link], questions: int, least: float | None = None) -> list[Pair]:
    """The heaviest first. Group `mates` are never a pair. `least` takes the place of the bar.

    A first look finds the rings, and how alike the class is by chance. The second weighs the pairs in that light.
    """
    if len(profiles) < 2:
        return []
    groups = joined(len(profiles), mates)
    first = list(_weighed(Scales(Census(profiles, groups), questions), groups, FIRST_CANDIDATES))
    circles = _circles(groups, [(pair.one, pair.other) for pair in first if pair.weight.is_twin])
    scales = Scales(Census(profiles, circles), questions, _trust(first, circles))
    least = bar(len(profiles)) if least is None else least
    pairs = (pair for pair in _weighed(scales, groups, CANDIDATES) if pair.weight.total >= least)
    return sorted(pairs, key=lambda pair: -pair.weight.total)
