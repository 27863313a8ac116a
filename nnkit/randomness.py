"""Remember how far training has got through a seed's random numbers, so that more training does not repeat them."""

import json
from typing import NamedTuple

import numpy as np


class RandomPosition(NamedTuple):
    """The state in which a seed's generator began, and the one that it is in `now`, both as text."""

    start: str
    now: str

    @classmethod
    def at_start(cls, rng: np.random.Generator) -> "RandomPosition":
        """The position before anything is drawn from this generator."""
        state = _state(rng)
        return cls(state, state)

    def generator(self) -> np.random.Generator:
        """A new generator that goes on from here."""
        state = json.loads(self.now)
        bits = getattr(np.random, state["bit_generator"])(0)
        bits.state = state
        return np.random.Generator(bits)

    def moved_to(self, rng: np.random.Generator) -> "RandomPosition":
        """The position that `rng`, which came from `generator`, has reached."""
        return RandomPosition(self.start, _state(rng))


def _state(rng: np.random.Generator) -> str:
    return json.dumps(rng.bit_generator.state, default=np.ndarray.tolist)
