"""What Windows does otherwise, played on whatever system this is. `tools/wine.py` tries a real Windows Python."""

import ast
import errno
import io
import os
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nnkit.cli import console
from nnkit.runtime.notebooks.errors import UserError
from nnkit.storage import atomic
from nnkit.teach import files
from nnkit.teach.lms import archives
from nnkit.teach.records.people import People
from nnkit.teach.records.store import Records

ROOT = Path(__file__).parents[1]


def printed(text, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding, newline="")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        patch.setattr(sys, "stderr", stream)
        console.never_fail_to_print()
    print(text, end="", file=stream, flush=True)
    return stream.buffer.getvalue().decode(encoding)


def test_what_an_encoding_lacks_is_printed_plainly():
    assert printed("✓ Zoë Dvořák: σ′(t) ≈ −10⁻⁶, 王", "cp1252") == "ok Zoë Dvorák: sigma'(t) ~ -10^-6, \\u738b"
    assert printed("✓ 王 \ud83d", "utf-8") == "✓ 王 \\ud83d"


@given(st.text(st.characters(), min_size=1), st.sampled_from(["cp1252", "cp437", "cp932", "ascii"]))
def test_printing_never_fails(text, encoding):
    assert printed(f"<{text}>", encoding).endswith(">")


def _uses_the_systems_encoding(call):
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
    options = {keyword.arg: keyword.value for keyword in call.keywords}
    if "encoding" in options:
        return False
    if name in ("read_text", "write_text"):
        return len(call.args) == (name == "write_text")
    if name == "open":
        is_method = isinstance(call.func, ast.Attribute)
        mode = options.get("mode", [*call.args[0 if is_method else 1 :], ast.Constant("r")][0])
        return isinstance(mode, ast.Constant) and set(mode.value) <= set("rwaxt+")
    return name in ("run", "Popen", "check_output") and "text" in options


def test_no_text_is_read_or_written_in_the_systems_encoding():
    paths = [ROOT / "start.py", *ROOT.glob("nnkit/**/*.py"), *ROOT.glob("tools/installing/*.py")]
    nodes = [(path, node) for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]
    calls = [(path, node) for path, node in nodes if isinstance(node, ast.Call)]
    assert [f"{path}:{call.lineno}" for path, call in calls if _uses_the_systems_encoding(call)] == []


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(files, "ON_WINDOWS", True)
    monkeypatch.setattr(atomic, "PATIENCE", 0.25)


@pytest.mark.parametrize(
    ("name", "kept_as"),
    [
        ('week 2: "final?".ipynb', "week 2_ _final__.ipynb"),
        ("aux.ipynb", "aux_.ipynb"),
        ("COM1", "COM1_"),
        ("Smith Jr.", "Smith Jr_"),
        ("conrad.ipynb", "conrad.ipynb"),
        ("Zoë Ås.ipynb", "Zoë Ås.ipynb"),
    ],
)
def test_a_name_that_windows_refuses_is_changed(windows, name, kept_as):
    assert files.short_name(name) == kept_as == files.short_name(kept_as)


def test_files_that_windows_would_give_one_name_are_not_written_over_each_other(windows, tmp_path):
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as packed:
        packed.writestr("why?.ipynb", "one")
        packed.writestr("why*.ipynb", "another")
    with pytest.raises(UserError, match="twice"):
        archives.students_files(tmp_path / "work.zip", tmp_path / "out")


def test_a_student_whose_id_names_a_device_has_a_folder_and_keeps_the_id(windows, tmp_path):
    people = People(Records(tmp_path))
    person = people.meet(["con"])
    assert person.id == "con_" and people.meet(["con"]) is person is people.find("con")


def refuse(monkeypatch, times):
    """Windows refuses to rename what a program has open."""
    refusals, replace = iter(range(times)), os.replace

    def replace_unless_open(source, target):
        if next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_unless_open)


def test_a_file_that_is_open_is_waited_for_and_then_named(windows, tmp_path, monkeypatch):
    refuse(monkeypatch, times=1)
    atomic.write(tmp_path / "marks.csv", "first")
    refuse(monkeypatch, times=1000)
    with pytest.raises(OSError, match=r"marks\.csv cannot be replaced: .* open in another program"):
        atomic.write(tmp_path / "marks.csv", "second")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"first"]


def test_a_folder_in_which_a_file_is_open_stays_whole(windows, tmp_path, monkeypatch):
    atomic.write(tmp_path / "ana/neuron.ipynb", "her work")
    refuse(monkeypatch, times=1000)
    with pytest.raises(OSError, match="ana cannot be replaced"):
        files.move(tmp_path / "ana", tmp_path / "replaced")
    assert list(tmp_path.rglob("*.ipynb")) == [tmp_path / "ana/neuron.ipynb"]
