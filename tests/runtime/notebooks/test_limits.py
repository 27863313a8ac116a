"""Each stated limit admits its own value, and refuses one more."""

import json

import pytest

from nnkit.runtime.notebooks.beside import TooManyFiles, other_files, visible_files
from nnkit.runtime.notebooks.cells import read
from nnkit.runtime.notebooks.errors import UserError
from nnkit.student.restore import restore


def notebook_of(*sources):
    return json.dumps({"cells": [{"cell_type": "code", "source": source} for source in sources]})


@pytest.mark.parametrize(
    ("make", "limit", "words"),
    [
        (lambda size: notebook_of().ljust(size), 100 * 2**20, "over 100 MB"),
        (lambda size: notebook_of(*[""] * size), 2000, "2,000 cells"),
        (lambda size: notebook_of("é" * (size - 1), "x"), 2_000_000, "2,000,000 characters"),
    ],
    ids=["bytes", "cells", "characters"],
)
def test_a_notebook(tmp_path, make, limit, words):
    path = tmp_path / "neuron.ipynb"
    path.write_text(make(limit))
    read(path)
    path.write_text(make(limit + 1))
    for reader in (read, lambda path: restore(path, None)):
        with pytest.raises(UserError, match=words):
            reader(path)
    path.unlink()


def test_the_number_of_files_beside_it_counts_neither_the_notebook_nor_folders_nor_hidden_files(tmp_path):
    for name in [
        "neuron.ipynb",
        "timestamp.txt",
        ".git/config",
        "__pycache__/a.pyc",
        *(f"data/{i}" for i in range(1000)),
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert len(other_files(tmp_path, visible_files(tmp_path))) == 1000
    (tmp_path / "one more").touch()
    with pytest.raises(TooManyFiles, match="1,000 files"):
        other_files(tmp_path, visible_files(tmp_path))


def test_the_size_of_the_files_beside_it(tmp_path):
    (tmp_path / "a").write_bytes(bytes(20 * 2**20))
    assert list(other_files(tmp_path, visible_files(tmp_path))) == ["a"]
    (tmp_path / "b").write_bytes(b"1")
    with pytest.raises(TooManyFiles, match="20 MB"):
        other_files(tmp_path, visible_files(tmp_path))
