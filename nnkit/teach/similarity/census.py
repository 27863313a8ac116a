"""How many in the class have each trait, and who is worth comparing with whom."""

import numpy as np

from nnkit.teach.similarity.profiles import Profile, Whole

SEARCHED = 20_000  # holders of a student's traits that are looked at, the rarest traits first


class Census:
    """Students of one `circle`, such as a group, count as one. So passing an answer round does not make it common."""

    def __init__(self, profiles: list[Profile], circles: list[int]) -> None:
        self.profiles, self.circles = profiles, np.array(circles)
        self.size = len(set(circles))
        lengths = [len(profile.keys) for profile in profiles]
        keys, owners = np.concatenate([each.keys for each in profiles]), np.repeat(np.arange(len(profiles)), lengths)
        order = np.lexsort((self.circles[owners], keys))
        keys, self._owners = keys[order], owners[order]  # the holders of each trait now stand together
        is_new_trait = np.diff(keys, prepend=keys[:1] - 1) != 0
        is_new_circle = is_new_trait | (np.diff(self.circles[self._owners], prepend=-1) != 0)
        self._starts = np.append(np.flatnonzero(is_new_trait), len(keys))
        self._numbers = [np.searchsorted(keys[is_new_trait], profile.keys) for profile in profiles]
        self._counts = np.bincount(np.cumsum(is_new_trait)[is_new_circle] - 1)

    def counts(self, student: int) -> Whole:
        """For each of a student's traits, the number of circles that have it."""
        return self._counts[self._numbers[student]]

    def closest(self, student: int, count: int) -> list[int]:
        """Those who share the most that is rare with a student. The work does not grow with the class."""
        numbers = self._numbers[student]
        starts, holders = self._starts[numbers], self._starts[numbers + 1] - self._starts[numbers]
        levels, traits_at = np.unique(holders, return_counts=True)
        affordable = levels[np.cumsum(levels * traits_at) - levels * traits_at < SEARCHED]
        chosen = (holders > 1) & (holders <= affordable.max(initial=0))
        starts, holders = starts[chosen], holders[chosen]
        places = np.repeat(starts - (np.cumsum(holders) - holders), holders) + np.arange(holders.sum())
        others, which = np.unique(self._owners[places], return_inverse=True)
        shared = np.bincount(which, np.repeat(holders**-0.5, holders)).round(6)
        closest = others[np.argsort(-shared, kind="stable")]
        return [int(other) for other in closest[: count + 1] if other != student]
