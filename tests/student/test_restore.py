import errno
import json
import os
import re
import shutil
import subprocess

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnkit.runtime.notebooks.beside import visible_files
from nnkit.runtime.notebooks.cells import HANDOUT
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.fingerprints import STAMP, stamp
from nnkit.runtime.notebooks.shipped import BUILT, find_notebooks
from nnkit.student.restore import restore
from tests.student.worksheets import SOLVED, edited
from tools.release import RELU, SIGMOID, WRITTEN
from tools.sources import ROOT

BLANK = BUILT / "exercises/02-neuron/neuron.ipynb"
FIRST_RELEASE = ROOT / "tests/releases/v1/half-done.ipynb"
PICTURE = {"image/png": "iVBORw0KGgo="}
KEYS = ["attachments", "cell_type", "execution_count", "id", "metadata", "outputs", "source"]


def cells_of(path):
    return {cell["id"]: "".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]}


def test_restore_keeps_answers_and_added_cells_and_renews_the_rest(command, tmp_path):
    clean = cells_of(BUILT / "exercises/09-iris/iris.ipynb")
    text = next(iter(clean))
    path = edited(tmp_path, **{text: "My own title"}, setup=None, error_rate_check="pass")
    notebook = json.loads(path.read_bytes())
    notebook["cells"].append({"cell_type": "markdown", "id": "note", "metadata": {}, "source": "My note"})
    path.write_text(json.dumps(notebook))
    before = path.read_bytes()
    assert "error_rate" in command(tmp_path, "nnkit", "restore", path)
    nbformat.validate(nbformat.read(path, 4))
    now = cells_of(path)
    assert [name for name in now if name in clean] == list(clean)
    assert [now[name] for name in now if name not in clean] == ["My own title", "pass", "My note"]
    assert all(now[name] == clean[name] for name in (text, "setup", "error_rate_check"))
    report = command(tmp_path, "nnkit", "check")
    assert "13/13" in report and "Warning" not in report and "no answer yet" not in report
    command(tmp_path, "nnkit", "restore", path)
    assert (tmp_path / "mine.backup-1.ipynb").read_bytes() == before and cells_of(path) == now


def test_restore_salvages_a_file_that_is_cut_short_and_refuses_a_strange_one(command, tmp_path):
    text = SOLVED.read_text(encoding="utf-8")
    (tmp_path / "iris.ipynb").write_text(text[: text.index("def confusion_matrix")], encoding="utf-8")
    said = command(tmp_path, "nnkit", "restore", "iris.ipynb")
    assert "answers to: iris_features, one_against_rest, error_rate." in said
    other = BUILT / "exercises/02-neuron/neuron.ipynb"
    assert "Nothing was changed" in command(tmp_path, "nnkit", "restore", "iris.ipynb", "--from", other, status=1)
    (tmp_path / "notes.ipynb").write_text('{"cells": []}')
    assert "--from" in command(tmp_path, "nnkit", "restore", "notes.ipynb", status=1)


def loaded(path=BLANK):
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def named(notebook, name):
    return next(cell for cell in notebook["cells"] if cell["id"] == name)


def experiment(notebook):
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return next(cell for cell in reversed(code) if "nbgrader" not in cell["metadata"])


def saved(notebook, keys=KEYS, indent=1):
    """The file as JupyterLab writes it: each source a list of lines, and letters beyond ASCII as they are."""
    cells = [cell | {"source": cell["source"].splitlines(keepends=True)} for cell in notebook["cells"]]
    cells = [{key: cell[key] for key in keys if key in cell} for cell in cells]
    return (json.dumps(notebook | {"cells": cells}, indent=indent, ensure_ascii=False) + "\n").encode()


def restored(folder, content, newer=None):
    """The cells after restoring. The result must be valid, and restoring it again must change nothing."""
    path = folder / "neuron.ipynb"
    path.write_bytes(content)
    restore(path, newer)
    once, files = path.read_bytes(), set(folder.iterdir())
    assert "needs no mending" in restore(path, newer)
    assert path.read_bytes() == once and set(folder.iterdir()) == files
    nbformat.validate(json.loads(once))
    return loaded(path)["cells"]


def own(cells):
    return [cell["source"] for cell in cells if cell["id"].startswith("mine-")]


def words(text):
    return set(re.findall(r"typed_\w+é", str(text)))


@st.composite
def worked_on(draw, side="a"):
    """The worksheet after some work. Each thing that is typed holds a word of its own, such as typed_a3é."""
    notebook = loaded(draw(st.sampled_from([BLANK, FIRST_RELEASE])) if side == "a" else BLANK)
    cells = notebook["cells"]
    edits = st.sampled_from(["append", "prepend", "overwrite", "add", "copy", "delete", "paste picture", "run"])
    for number, edit in enumerate(draw(st.lists(edits, min_size=1, max_size=12))):
        here = draw(st.integers(0, len(cells) - 1))
        cell, line = cells[here], f'typed_{side}{number}é = {{"source": ["<<<<<<< \\n"]}}'
        if edit == "append":
            cell["source"] += f"\n{line}"
        elif edit == "prepend":
            cell["source"] = f"{line}\n{cell['source']}"
        elif edit == "overwrite":
            cell["source"] = line
        elif edit == "add":
            kind = draw(st.sampled_from([nbformat.v4.new_code_cell, nbformat.v4.new_markdown_cell]))
            cells.insert(here, kind(line, id=f"{side}{number}"))
        elif edit == "copy":
            cells.insert(here + 1, cell | {"id": f"{side}{number}", "source": f"{cell['source']}\n{line}"})
        elif edit == "delete":
            del cells[here]
        elif edit == "paste picture" and cell["cell_type"] == "markdown":
            cell["source"] += f"\n![typed_{side}{number}é](attachment:{number}.png)"
            cell["attachments"] = cell.get("attachments", {}) | {f"{number}.png": PICTURE}
        elif edit == "run" and cell["cell_type"] == "code":
            cell.update(execution_count=number, outputs=[{"name": "stdout", "output_type": "stream", "text": ["{\n"]}])
    return notebook


@pytest.mark.slow
@settings(max_examples=60)
@given(worked_on(), st.permutations(KEYS), st.sampled_from([1, None]), st.data())
def test_whatever_can_be_read_of_a_file_cut_at_any_byte_is_kept(tmp_path_factory, notebook, keys, indent, data):
    content = saved(notebook, keys, indent)
    near_the_work = [found.end() + more for found in re.finditer(b"typed_", content) for more in (4, 12, 60)]
    cut = data.draw(st.integers(0, len(content)) | st.sampled_from([len(content), *near_the_work]))
    cells = restored(tmp_path_factory.mktemp("cut"), content[:cut])
    assert words([cell["source"] for cell in cells]) == words(content[:cut].decode(errors="ignore"))


@pytest.mark.slow
@given(worked_on())
def test_every_pasted_picture_stays_with_its_link(tmp_path_factory, notebook):
    for cell in restored(tmp_path_factory.mktemp("pictures"), saved(notebook)):
        if cell["cell_type"] == "markdown":
            assert set(re.findall(r"attachment:([\w.-]+)", cell["source"])) <= set(cell.get("attachments", {}))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("git"), reason="there is no git.")
@given(worked_on("a"), worked_on("b"), st.sampled_from([[], ["--diff3"]]), st.booleans())
def test_both_sides_of_a_git_conflict_are_kept(tmp_path_factory, ours, theirs, style, swap):
    folder = tmp_path_factory.mktemp("conflict")
    for name, notebook in {"ours": ours, "base": loaded(), "theirs": theirs}.items():
        (folder / name).write_bytes(saved(notebook))
    files = ["theirs", "base", "ours"] if swap else ["ours", "base", "theirs"]
    content = subprocess.run(["git", "merge-file", "-p", *style, *files], cwd=folder, capture_output=True).stdout
    assert words([cell["source"] for cell in restored(folder, content)]) == words([ours, theirs])


def test_an_answer_on_the_second_side_of_a_conflict_goes_into_its_cell(tmp_path):
    stub = b'    "    raise NotImplementedError()"\n'
    conflict = b"<<<<<<< HEAD\n" + stub + b'=======\n    "    return t * (t > 0)"\n>>>>>>> laptop\n'
    cells = restored(tmp_path, saved(loaded()).replace(stub, conflict, 1))
    assert named({"cells": cells}, "relu")["source"].endswith("return t * (t > 0)") and own(cells) == []


def test_only_what_was_typed_gets_a_cell_and_an_emptied_answer_gets_its_stub(tmp_path):
    notebook = loaded()
    named(notebook, "setup")["source"] += "\nimport math"
    named(notebook, "relu")["source"] = ""
    notebook["cells"][-2]["source"] += "\n\nBecause.\n\n![](attachment:a.png)"
    notebook["cells"][-2]["attachments"] = {"a.png": PICTURE}
    experiment(notebook)["source"] += "\nfor i in range(2):\n    print(i)"
    notebook["cells"].append(nbformat.v4.new_raw_cell("As it is"))
    cells = restored(tmp_path, saved(notebook))
    typed = ["import math", "for i in range(2):\n    print(i)", "Because.\n\n![](attachment:a.png)", "As it is"]
    assert own(cells) == typed and cells[-1]["cell_type"] == "raw" and cells[-3]["attachments"] == {"a.png": PICTURE}
    assert [cell for cell in cells if cell["source"] not in typed] == loaded()["cells"]


def rewritten(notebook, *, stamped):
    """Another release, in which every text, experiment, locked cell and stub is different, and has another id."""
    for cell in notebook["cells"]:
        marks = cell["metadata"].get("nbgrader", {})
        if not marks.get("grade"):
            cell["source"] = "\n".join(f"{line}  # reworded" for line in cell["source"].splitlines())
        if not marks:
            cell["id"] += "-anew"
        cell["metadata"].pop(STAMP, None)
        if stamped and not marks.get("solution"):
            cell["metadata"][STAMP] = stamp(cell["source"])
    return notebook


@pytest.mark.parametrize("keeps_metadata", [True, False])
def test_the_first_releases_text_is_not_taken_for_the_students(tmp_path, keeps_metadata):
    newer = tmp_path / "newer.ipynb"
    newer.write_bytes(saved(rewritten(loaded(), stamped=False)))
    notebook = loaded(FIRST_RELEASE)
    named(notebook, "setup")["source"] += "\nimport math"
    named(notebook, "relu-1")["source"] += "\nEasy."
    for number, cell in enumerate([] if keeps_metadata else notebook["cells"]):
        cell.update(id=f"lost{number}", metadata={})
    cells = restored(tmp_path, saved(notebook), newer)
    assert [source for source in own(cells) if source != WRITTEN] == ["import math", "Easy."]
    assert {RELU, SIGMOID, WRITTEN} <= {cell["source"] for cell in cells}
    assert named({"cells": cells}, "tanh") == named(loaded(newer), "tanh")


def test_a_later_releases_text_is_not_taken_for_the_students(tmp_path):
    notebook = rewritten(loaded(), stamped=True)
    experiment(notebook)["source"] += "\nprint('mine')"
    assert own(restored(tmp_path, saved(notebook))) == ["print('mine')"]


def test_a_hand_out_is_mended_from_the_copy_that_it_carries(tmp_path):
    notebook = rewritten(loaded(), stamped=False)
    named(notebook, "relu_check")["metadata"]["nbgrader"]["points"] = 7
    notebook["metadata"][HANDOUT] = json.dumps(notebook)
    assert restored(tmp_path, b"<<<<<<< HEAD\n" + saved(notebook)) == notebook["cells"]
    assert own(restored(tmp_path, saved(notebook), BLANK)) == []


def test_a_folder_is_restored_and_its_backup_opens_but_is_no_second_worksheet(tmp_path):
    path = tmp_path / "neuron.ipynb"
    shutil.copy(FIRST_RELEASE, path)
    lecture = shutil.copy(BUILT / "lectures/02-neuron.ipynb", tmp_path / "02-neuron.ipynb")
    assert restore(tmp_path, None).count("Restored") == 1
    backup = tmp_path / "neuron.backup-1.ipynb"
    assert backup.read_bytes() == FIRST_RELEASE.read_bytes()
    assert find_notebooks(tmp_path) == visible_files(tmp_path) == [lecture, path]
    path.unlink()
    assert visible_files(tmp_path) == [lecture, backup]


@pytest.mark.parametrize("files_that_fit", [0, 1])
def test_a_full_disk_changes_nothing(tmp_path, monkeypatch, files_that_fit):
    room = iter(range(files_that_fit))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = shutil.copy(FIRST_RELEASE, tmp_path / "neuron.ipynb")
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(UserError, match=r"No space left on device\. Nothing was changed"):
        restore(path, None)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == FIRST_RELEASE.read_bytes()
