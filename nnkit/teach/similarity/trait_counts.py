"""Count how many students have each trait, and choose which students to compare."""

import numpy as np

from nnkit.teach.similarity.profiles import IntArray, Profile

MOST_HOLDERS = 20_000  # holders of a student's traits that are looked at, the rarest traits first


class TraitCounts:
    """An index of a class's traits.

    The students of one cluster, such as a group, count once. So passing an answer round does not make it common.
    """

    def __init__(self, profiles: list[Profile], clusters: list[int]) -> None:
        self.profiles, self.clusters = profiles, np.array(clusters)
        self.size = len(set(clusters))
        lengths = [len(profile.keys) for profile in profiles]
        keys, owners = np.concatenate([each.keys for each in profiles]), np.repeat(np.arange(len(profiles)), lengths)
        order = np.lexsort((self.clusters[owners], keys))
        keys, self._owners = keys[order], owners[order]  # the holders of each trait now stand together
        is_new_trait = np.diff(keys, prepend=keys[:1] - 1) != 0
        is_new_cluster = is_new_trait | (np.diff(self.clusters[self._owners], prepend=-1) != 0)
        self._starts = np.append(np.flatnonzero(is_new_trait), len(keys))
        self._numbers = [np.searchsorted(keys[is_new_trait], profile.keys) for profile in profiles]
        self._counts = np.bincount(np.cumsum(is_new_trait)[is_new_cluster] - 1)

    def counts(self, student: int) -> IntArray:
        """Count, for each of a student's traits, the clusters that have it."""
        return self._counts[self._numbers[student]]

    def closest(self, student: int, count: int) -> list[int]:
        """Find the students who share the most rare traits with one. The cost does not grow with the class."""
        numbers = self._numbers[student]
        starts, holders = self._starts[numbers], self._starts[numbers + 1] - self._starts[numbers]
        levels, traits_at = np.unique(holders, return_counts=True)
        affordable = levels[np.cumsum(levels * traits_at) - levels * traits_at < MOST_HOLDERS]
        chosen = (holders > 1) & (holders <= affordable.max(initial=0))
        starts, holders = starts[chosen], holders[chosen]
        places = np.repeat(starts - (np.cumsum(holders) - holders), holders) + np.arange(holders.sum())
        others, which = np.unique(self._owners[places], return_inverse=True)
        shared = np.bincount(which, np.repeat(holders**-0.5, holders)).round(6)
        closest = others[np.argsort(-shared, kind="stable")]
        return [int(other) for other in closest[: count + 1] if other != student]
