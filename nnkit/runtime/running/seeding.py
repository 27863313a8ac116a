"""Seed every generator of random numbers that students' code may use without giving a seed itself.

This file's text is also run in a course's own kernel, so it imports nothing of nnkit's.
"""

from __future__ import annotations

import importlib.util
import random
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_SEED = random.Random.seed
_entropy = random.Random(0)  # stands in for the operating system's


def seed_everything(seed: int) -> None:
    """Seed `random` now, and NumPy and PyTorch now or when they are imported. A seed that code gives still holds."""
    _SEED(_entropy, seed)
    random.Random.seed = _seed_or_draw_one  # type: ignore[method-assign]
    random.seed = random.random.__self__.seed  # type: ignore[attr-defined]
    random.seed()
    for name, seed_library in _LIBRARIES.items():
        if name in sys.modules:
            seed_library(sys.modules[name])
        elif not any(isinstance(finder, _SeedOnImport) and finder.name == name for finder in sys.meta_path):
            sys.meta_path.insert(0, _SeedOnImport(name))


def _seed_or_draw_one(self: random.Random, a: Any = None, version: int = 2) -> None:
    _SEED(self, _entropy.getrandbits(128) if a is None else a, version)


def _seed_numpy(module: ModuleType) -> None:
    module.bit_generator.randbits = _entropy.getrandbits  # where `default_rng()` and its relatives get their entropy
    module.seed(_entropy.getrandbits(32))


def _seed_torch(module: ModuleType) -> None:
    module.default_generator.manual_seed(_entropy.getrandbits(32))


_LIBRARIES = {"numpy.random": _seed_numpy, "torch": _seed_torch}


class _SeedOnImport:
    """An import hook that has a library seeded as soon as it has loaded."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.is_searching = False

    def find_spec(self, name: str, *where: Any) -> ModuleSpec | None:
        if name != self.name or self.is_searching:
            return None
        self.is_searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.is_searching = False
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_seed(module: ModuleType) -> None:
                load(module)
                _LIBRARIES[name](module)

            spec.loader.exec_module = load_and_seed  # type: ignore[method-assign]
        return spec
