"""The term's arithmetic, against trying every choice of marks to drop."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nnkit.teach.term import weighing
from nnkit.teach.term.scheme import Category, Scheme

MARKS = st.lists(st.tuples(st.integers(0, 12), st.integers(1, 20), st.booleans()), min_size=1, max_size=7)


@given(MARKS, st.integers(0, 4))
def test_the_drop_is_the_best_for_the_student(marks, drop):
    shares = {str(i): tenths / 10 for i, (tenths, _, _) in enumerate(marks)}
    weights = {str(i): weight for i, (_, weight, _) in enumerate(marks)}
    kept = frozenset(str(i) for i, (_, _, is_kept) in enumerate(marks) if is_kept)
    found = weighing.average(shares, Scheme((Category("", tuple(shares), drop_lowest=drop),), weights, kept))

    def mean(dropped):
        left = [name for name in shares if name not in dropped]
        return np.average([shares[name] for name in left], weights=[weights[name] for name in left])

    counts = range(min(drop, len(shares) - 1) + 1)  # from none, so that dropping can never lower the total
    choices = [dropped for count in counts for dropped in combinations(shares.keys() - kept, count)]
    assert found.share == pytest.approx(max(map(mean, choices))) == pytest.approx(mean(found.dropped))
    assert len(found.dropped) <= drop and not found.dropped & kept


def test_a_best_mark_is_not_dropped_because_the_others_may_not_be():
    scheme = Scheme((Category("", ("sheet", "project"), drop_lowest=1),), {}, frozenset({"project"}))
    assert weighing.average({"sheet": 0.8, "project": 0}, scheme) == weighing.Average(0.4, frozenset())


def test_a_category_keeps_its_weight_whatever_is_dropped_or_excused():
    scheme = Scheme((Category("sheets", ("a", "b", "c"), 60, 1), Category("project", ("p",), 40)), {})
    assert weighing.average({"a": 0.5, "b": 0, "c": 1, "p": 0.25}, scheme).share == pytest.approx(0.55)
    assert weighing.average({"a": 0.5, "p": 0.25}, scheme).share == pytest.approx(0.4)
    assert weighing.average({"a": 0.5}, scheme).share == 0.5
    assert weighing.average({"in no category": 1}, scheme) is None
    assert weighing.parts(["a", "b", "p"], scheme) == pytest.approx({"a": 0.3, "b": 0.3, "p": 0.4})
