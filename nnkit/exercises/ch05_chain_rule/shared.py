"""What several exercises of chapter 5 have in common."""

import numpy as np

from nnkit.checks.draw import labels, numbers
from nnkit.checks.exercise import Cases, Rng

AUTODIFF = (
    "nnkit.autodiff.gradients",
    "nnkit.autodiff.value_and_gradients",
    "torch.autograd.grad",
    "torch.Tensor.backward",
    "torch.autograd.forward_ad.make_dual",
)

AVERAGED_AGAIN = "The error grows with the batch. What does the upstream gradient already include?"


def logit_cases(rng: Rng) -> Cases:
    """Batches of ordinary logits, with their labels."""
    for n, k in [(2, 3), (3, 3), (1, 4), (7, 2), (6, 4)]:
        yield {"logits": numbers(rng, n, k), "y": np.roll(np.arange(n), 1) if n == k else labels(rng, n, k)}
    yield {"logits": numbers(rng, 3, 5), "y": rng.integers(0, 3, 3)}  # the last classes do not occur


def large_logit_cases(rng: Rng) -> Cases:
    """Logits that are hundreds or thousands apart."""
    for heights, y in [([[0, 1000]], [0]), ([[900, 900, 0]], [1]), ([[-5000, -5000, -5000], [0, 5000, 5000]], [2, 0])]:
        yield {"logits": (heights + numbers(rng, *np.shape(heights))).round(2), "y": np.array(y)}
    yield {"logits": (numbers(rng, 2, 2) + np.diag([600], k=1)).round(2), "y": np.array([0, 1])}
