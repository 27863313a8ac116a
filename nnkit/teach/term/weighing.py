"""Weigh a student's share of each assignment's points into one share for the term, dropping the lowest."""

from dataclasses import dataclass

from nnkit.teach.term.scheme import Category, Scheme


@dataclass(frozen=True)
class Average:
    share: float
    dropped: frozenset[str]


def _mean(shares: dict[str, float], scheme: Scheme, without: frozenset[str]) -> float:
    kept = [name for name in shares if name not in without]
    return sum(scheme.weight(name) * shares[name] for name in kept) / sum(map(scheme.weight, kept))


def _of_category(shares: dict[str, float], category: Category, scheme: Scheme) -> Average:
    """Drop the marks that pull the average down most. Where the weights are equal, those are the lowest.

    Dropping the lowest whatever their weights could make a better mark give a worse total. How far a mark pulls depends
    on the average, and the average on what is dropped, so the choice is made again until it gets no better. A mark that
    is not below the average is kept, since dropping it could only lower the total.
    """
    droppable = [name for name in shares if name not in scheme.never_drop]
    count = min(category.drop_lowest, len(droppable), len(shares) - 1)

    def without_worst(average: float) -> Average:
        by_pull = sorted(droppable, key=lambda name: scheme.weight(name) * (shares[name] - average))
        dropped = frozenset(name for name in by_pull[:count] if shares[name] < average)
        return Average(_mean(shares, scheme, dropped), dropped)

    best = Average(_mean(shares, scheme, frozenset()), frozenset())
    while (better := without_worst(best.share)).share > best.share:
        best = better
    return best


def average(shares: dict[str, float], scheme: Scheme) -> Average | None:
    """Average the shares, or return None if none counts. The others fill the place of one that is not in `shares`."""
    weighted, weights, dropped = 0.0, 0.0, frozenset[str]()
    for category in scheme.categories:
        own = {name: shares[name] for name in category.assignments if name in shares and scheme.counts(name)}
        if own:
            found = _of_category(own, category, scheme)
            weighted += category.weight * found.share
            weights += category.weight
            dropped |= found.dropped
    return Average(weighted / weights, dropped) if weights else None


def parts(assignments: list[str], scheme: Scheme) -> dict[str, float]:
    """Return how much of the total each of these assignments makes, before any is dropped or excused."""
    counted = [name for name in assignments if scheme.counts(name)]
    categories = [each for each in scheme.categories if set(each.assignments) & set(counted)]
    found: dict[str, float] = {}
    for category in categories:
        own = [name for name in category.assignments if name in counted]
        of_category = category.weight / sum(each.weight for each in categories)
        found |= {name: of_category * scheme.weight(name) / sum(map(scheme.weight, own)) for name in own}
    return found
