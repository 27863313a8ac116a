import pickle
from types import SimpleNamespace

import nbformat
import pytest
from nbclient import NotebookClient

from tools.sources import ROOT

KEEP = """
import io as _io, pickle as _pickle
class _Plain(_pickle.Pickler):
    def reducer_override(self, value):
        if type(value).__module__.startswith("matplotlib"):
            raise TypeError("a figure is slow to pickle, and no test reads one")
        return NotImplemented
_kept = {}
for _name, _value in list(globals().items()):
    try:
        if not _name.startswith("_") and _name not in ("In", "Out"):
            _Plain(_buffer := _io.BytesIO()).dump(_value)
            _kept[_name] = _buffer.getvalue()
    except Exception:
        pass
with open("variables.pickle", "wb") as _file:
    _pickle.dump({name: value for name, value in _kept.items() if b"__main__" not in value}, _file)
"""


@pytest.fixture
def run_notebook(tmp_path):
    """Run a notebook in a fresh kernel, and return the plain variables that it leaves behind."""

    def run(path):
        notebook = nbformat.read(ROOT / path, 4)
        notebook.cells.append(nbformat.v4.new_code_cell(KEEP))
        NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
        outputs = [output for cell in notebook.cells[:-1] for output in cell.get("outputs", [])]
        assert [
            output.text for output in outputs if output.get("name") == "stderr" and "font cache" not in output.text
        ] == []
        kept = pickle.loads((tmp_path / "variables.pickle").read_bytes())
        return SimpleNamespace(**{name: pickle.loads(value) for name, value in kept.items()})

    return run
