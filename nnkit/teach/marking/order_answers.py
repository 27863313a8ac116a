"""An order in which each answer is followed by one that is like it."""

from collections import Counter
from itertools import pairwise

import numpy as np

from nnkit.teach.marking.anonymity import words

MOST_TERMS = 3000
STEM = 6  # letters, so that "separates" and "separable" are one word


def _terms(text: str) -> set[str]:
    stems = [word[:STEM] for word in words(text)]
    return {*stems, *map(" ".join, pairwise(stems))}


def _cosines(texts: list[str]) -> np.ndarray:
    """(n, n). A word or a pair of words weighs more the fewer answers have it."""
    terms = [_terms(text) for text in texts]
    counts = Counter(term for each in terms for term in sorted(each))
    shared = [term for term, count in counts.most_common(MOST_TERMS) if count > 1]
    columns = {term: column for column, term in enumerate(shared)}
    vectors = np.zeros((len(texts), len(columns)), np.float32)
    for row, each in enumerate(terms):
        weights = {term: np.log(1 + len(texts) / counts[term]) for term in each}
        length = np.linalg.norm(sorted(weights.values()))
        for term in each & columns.keys():
            vectors[row, columns[term]] = weights[term] / length
    return vectors @ vectors.T


def in_order(texts: dict[str, str]) -> list[str]:
    """The ids of the `texts`, from the most typical onwards. It depends on nothing else, so it tells of nobody."""
    ids = sorted(texts)
    if not ids:
        return []
    cosines = _cosines([texts[each] for each in ids])
    is_left = np.ones(len(ids), bool)
    order, closeness = [], cosines.sum(axis=1)
    for _ in ids:
        nearest = int(np.where(is_left, closeness, -1).argmax())
        order.append(ids[nearest])
        is_left[nearest], closeness = False, cosines[nearest]
    return order
