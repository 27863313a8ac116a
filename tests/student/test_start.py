import json
import os
import re
import shutil
import sysconfig
import urllib.request

import pytest
import websocket

import start
from nnkit.runtime.notebooks.shipped import BUILT
from tools.browser import jupyterlab


def test_start_copies_what_is_missing_and_never_overwrites(command, tmp_path):
    command(tmp_path, "nnkit", "start", "--no-launch")
    folder = tmp_path / "workbook"
    assert sorted(path.name for path in folder.iterdir()) == ["exercises", "lectures"]
    mine, lost = folder / "exercises/09-iris/iris.ipynb", folder / "lectures/02-neuron.ipynb"
    mine.write_text("my work")
    lost.unlink()
    assert "1 notebook added" in command(folder, "nnkit", "start", "--no-launch")
    assert mine.read_text() == "my work" and lost.exists() and not (folder / "workbook").exists()


def test_a_fresh_copy_of_the_repository_has_no_marks(command, tmp_path):
    for folder in ("exercises", "solutions"):
        shutil.copytree(BUILT / folder, tmp_path / folder)
    for folder in ("chapters", "lectures"):
        (tmp_path / folder).mkdir()
    (tmp_path / "lectures/index.ipynb").touch()
    assert "no workbook here yet" in command(tmp_path, "nnkit", "check", status=1)
    command(tmp_path, "nnkit", "start", "--no-launch")
    assert re.search(r"In all +0 +0 ", command(tmp_path / "solutions", "nnkit", "check", status=1))
    assert "workbook/exercises/09-iris" in command(tmp_path, "nnkit", "check", "exercises/09-iris", status=1)


def test_the_manuals_commands_work_from_any_folder_of_a_workbook(command, tmp_path):
    command(tmp_path, "nnkit", "start", "mine", "--no-launch")
    folder = tmp_path / "mine/exercises/02-neuron"
    assert "09-iris" in command(folder, "nnkit", "check", status=1)
    assert " 0/13  in all" in command(folder, "nnkit", "check", "workbook/exercises/09-iris", status=1)
    assert "needs no mending" in command(folder, "nnkit", "restore", "exercises/09-iris")
    assert "does not exist" in command(folder, "nnkit", "check", "exercises/99", status=2)


@pytest.mark.parametrize(("word", "meant"), [("chek", "check"), ("Check", "check"), ("restor", "restore")])
def test_a_misspelt_command_makes_no_workbook(tmp_path, monkeypatch, word, meant):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(start, "set_up", lambda **options: None)
    monkeypatch.setattr(start, "run", lambda *words, cwd: words[-2:])
    with pytest.raises(SystemExit, match=f"Did you mean `python start.py {meant}`"):
        start.main([word])
    for folder in (f"./{word}", "coursework"):
        assert start.main([folder]) == ("start", folder)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="it types into a POSIX shell.")
def test_nnkit_is_on_the_path_in_jupyterlabs_terminal(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    with jupyterlab(tmp_path, "nnkit", "start") as (address, token):
        request = urllib.request.Request(f"{address}/api/terminals?token={token}", method="POST")
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            name = json.load(reply)["name"]
        address = f"{address.replace('http', 'ws')}/terminals/websocket/{name}?token={token}"
        terminal = websocket.create_connection(address, timeout=60)
        terminal.send(json.dumps(["stdin", "command -v nnkit; echo ended $?\r"]))
        shown = ""
        while not re.search(r"ended \d", shown):
            shown += str(json.loads(terminal.recv())[1])
        terminal.close()
    assert os.path.join(sysconfig.get_path("scripts"), "nnkit") in shown
