"""An instructor's functions, written as people write them, are rebuilt without their files."""

import json
import shutil

import numpy as np
import pytest

from nnkit.checks.unpacking import unpack
from nnkit.teach.course.private_exercises.importer import FolderImporter
from nnkit.teach.course.private_exercises.packing import GivenAway, Packer

HELPERS = '''
SCALE = 3
def scaled(x):
    """A secret remark."""
    return SCALE * x  # another
def unused():
    return "never sent"
'''
WAYS = {
    "a lambda among others": "fs = [lambda x: x + 1, lambda x: 3 * x, lambda x: x]; f = fs[1]",
    "a lambda in a lambda": "f = (lambda k: lambda x: k * x)(3)",
    "a lambda that makes one": "g = lambda k: lambda x: k * x\nf = lambda x: g(3)(x)",
    "a lambda over lines": "f = dict(\n  a=lambda x: (\n 3 * x if x else\n 0))['a']",
    "defaults": "k = 1\ndef f(x, a=k + 1, *, b=k): return (a + b) * x\nk = 9",
    "annotations": "from numpy.typing import ArrayLike\ndef f(x: ArrayLike) -> 'Nothing': return 3 * x",
    "recursion": "def f(x): return 3 + f(x - 1) if x else 0",
    "mutual recursion": "def m():\n def f(x): return g(x) if x else 0\n def g(x): return 3 + f(x - 1)\n"
    " return f\nf = m()",
    "a shared counter": "def m():\n n = 0\n def up():\n  nonlocal n\n  n += 3\n def f(x):\n  [up() for _ in range(x)]\n"
    "  return n\n return f\nf = m()",
    "a global counter": "n = 0\ndef up():\n global n\n n += 3\ndef f(x):\n up(); up()\n return n",
    "a module": "import helpers\nf = lambda x: helpers.scaled(x)",
    "a name from a module": "from helpers import scaled as f",
    "a relative import": "from . import helpers\nf = helpers.scaled",
    "the folder's name": "import private.helpers\ndef f(x): return private.helpers.scaled(x)",
    "a package": "from tools.more import scaled\ndef f(x): return scaled(x)",
    "a late import": "def f(x):\n import math\n from helpers import scaled\n return math.floor(scaled(x))",
    "a submodule": "import xml.dom.minidom\nf = lambda x: 3 * x * xml.dom.minidom.Node.ELEMENT_NODE",
    "a partial": "import functools, operator\nf = functools.partial(operator.mul, 3)",
    "a cache": "import functools\n@functools.cache\ndef f(x): return 3 * x",
    "a decorator": "import functools\ndef d(g):\n @functools.wraps(g)\n def h(x): return 3 * g(x)\n return h\n"
    "@d\ndef f(x): return x",
    "vectorised": "import numpy as np\n@np.vectorize\ndef f(x): return 3 * x",
    "a class": "class A:\n def k(self): return 1\nclass B(A):\n def __call__(self, x): return 3 * super().k() * x\n"
    "f = B()",
    "a dataclass": "from __future__ import annotations\nfrom dataclasses import dataclass\n@dataclass(frozen=True)\n"
    "class A:\n k: int\n def times(self, x): return self.k * x\nf = A(3).times",
    "a class in a function": "def m(k):\n class A:\n  def __call__(self, x): return k * x\n return A()\nf = m(3)",
    "a named tuple": "from collections import namedtuple\np = namedtuple('P', 'a b')(3, 0)\nf = lambda x: p.a * x",
    "data": "from pathlib import Path\nk = int((Path(__file__).parent / 'k.txt').read_text())\nf = lambda x: k * x",
    "a generator": "def g(x):\n yield from [x] * 3\nf = lambda x: sum(g(x))",
}


def loaded(tmp_path, source):
    folder = tmp_path / "private"
    (folder / "tools").mkdir(parents=True)
    files = {"own.py": source, "helpers.py": HELPERS, "tools/more.py": "from helpers import *", "k.txt": "3"}
    for name, text in files.items():
        (folder / name).write_text(text)
    return FolderImporter(folder).module("own")


@pytest.mark.parametrize("way", WAYS)
def test_a_function_works_without_its_files_and_brings_only_what_it_needs(tmp_path, way):
    packed = json.loads(json.dumps(Packer().pack(loaded(tmp_path, WAYS[way]).f)))
    shutil.rmtree(tmp_path / "private")
    assert unpack(packed)(2) == 6
    assert not any(word in str(packed["code"]) for word in ("remark", "another", "never sent"))


@pytest.mark.parametrize("way", ["a module", "a package", "a late import", "a relative import"])
def test_a_secret_is_found_however_it_is_reached(tmp_path, way):
    own = loaded(tmp_path, WAYS[way])
    secret = own.__loader__.module("helpers").scaled.__code__
    with pytest.raises(GivenAway, match="the reference"):
        Packer({secret: "the reference"}).pack([own.f])


def test_a_random_generator_keeps_its_state():
    rng = np.random.default_rng(1)
    assert unpack(Packer().pack(rng)).random() == rng.random()


def test_what_cannot_be_sent_is_said_so(tmp_path):
    with pytest.raises(ValueError, match="cannot be sent to another process"):
        Packer().pack(loaded(tmp_path, "import threading\nlock = threading.Lock()\nf = lambda: lock").f)
