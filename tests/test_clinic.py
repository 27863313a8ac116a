"""Every broken run is a clear case, so that no sensible rule can be unlucky."""

from functools import cache

import numpy as np
import pytest

from nnkit import clinic
from tools import solutions

# For each fault, in the lecture's order: ways to measure it, each with a low and a high threshold that must both work.
MEASURES = {
    "inputs unscaled": [(lambda c: c["training"][0] / np.log(c["k"]), 1.1, 12), (lambda c: c["validation"][0], 3, 10)],
    "gradients never cleared": [(lambda c: c["gradient_gap"], 1e-12, 0.6)],
    "dead units": [(lambda c: c["dead"], 0.1, 0.9)],
    "step too large": [
        (lambda c: np.mean(np.diff(c["training"]) > 0), 0, 0.3),
        (lambda c: c["training"].max() / c["training"][0], 1, 5),
        (lambda c: c["training"][-1] / c["training"][0], 0.8, 5),
    ],
    "labels shuffled": [
        (lambda c: c["validation"].min() / c["validation"][0], 0.5, 0.97),
        (lambda c: c["validation"][-1] / np.log(c["k"]), 0.55, 1.3),
    ],
    "leak": [
        (lambda c: c["fresh"] / c["validation"][-1], 1.2, 10),
        (lambda c: c["fresh"] - c["validation"][-1], 0.25, 1),
    ],
}


@cache
def charts(fault):
    return [clinic.broken_run(fault, seed) for seed in range(8)]


@pytest.mark.slow
@pytest.mark.parametrize("fault", MEASURES)
def test_a_wide_gap_parts_each_fault_from_those_that_are_still_in_question(fault):
    order = [*MEASURES, "healthy"]
    later = [chart for other in order[order.index(fault) + 1 :] for chart in charts(other)]
    for measure, low, high in MEASURES[fault]:
        assert max(map(measure, later)) <= low and min(map(measure, charts(fault))) > high


@pytest.mark.parametrize("fault", clinic.FAULTS)
def test_the_model_answer_finds_the_fault_that_was_planted(fault):
    assert set(map(solutions.define("diagnose_run"), charts(fault))) == {fault}
    assert len({chart["fresh"] for chart in charts(fault)}) == 8
    assert clinic.broken_run(fault, 0)["fresh"] == charts(fault)[0]["fresh"]


def test_an_unknown_fault_is_refused():
    with pytest.raises(ValueError, match="fault"):
        clinic.broken_run("overfitting")
