"""Seed every generator of random numbers that students' code may use without giving a seed itself.

This file's text is also run in a course's own kernel, which may have an older Python and no nnkit.
"""

from __future__ import annotations

import importlib.util
import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_SEED_METHOD = random.Random.seed


def seed_for_good(seed: int = 0) -> None:
    """Seed `random` now, and NumPy and PyTorch now or when they are imported. A seed that code gives still holds."""
    for name, seed_library in _LIBRARIES.items():
        if sys.modules.get(name):
            seed_library(sys.modules[name], seed, ExitStack())
        else:
            sys.meta_path.insert(0, _SeedOnImport(name, seed))


@contextmanager
def seeded(seed: int = 0) -> Iterator[None]:
    """Seed the libraries that are loaded, and afterwards put their generators back as they were."""
    with ExitStack() as undo:
        for name, seed_library in _LIBRARIES.items():
            if sys.modules.get(name):
                seed_library(sys.modules[name], seed, undo)
        yield


def _replace(owner: object, name: str, value: object, undo: ExitStack) -> None:
    undo.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


def _seed_random(module: ModuleType, seed: int, undo: ExitStack) -> None:
    entropy = random.Random(seed)  # stands in for the operating system's

    def seed_or_draw_one(self: random.Random, a: Any = None, version: int = 2) -> None:
        _SEED_METHOD(self, entropy.getrandbits(128) if a is None else a, version)

    undo.callback(module.setstate, module.getstate())
    _replace(module.Random, "seed", seed_or_draw_one, undo)
    _replace(module, "seed", module.random.__self__.seed, undo)
    module.seed()


def _seed_numpy(module: ModuleType, seed: int, undo: ExitStack) -> None:
    undo.callback(module.set_state, module.get_state())
    _replace(module.bit_generator, "randbits", random.Random(seed).getrandbits, undo)  # for `default_rng()` and its kin
    module.seed(seed)


def _seed_torch(module: ModuleType, seed: int, undo: ExitStack) -> None:
    undo.callback(module.set_rng_state, module.get_rng_state())
    module.default_generator.manual_seed(seed)


_LIBRARIES = {"random": _seed_random, "numpy.random": _seed_numpy, "torch": _seed_torch}


class _SeedOnImport:
    """An import hook that seeds a library as soon as it has loaded."""

    def __init__(self, name: str, seed: int) -> None:
        self.name, self.seed = name, seed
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
                _LIBRARIES[name](module, self.seed, ExitStack())

            spec.loader.exec_module = load_and_seed  # type: ignore[method-assign]
        return spec
