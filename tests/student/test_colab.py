"""A standalone worksheet in a kernel that behaves as Colab's does, going by the source of googlecolab/colabtools.

NNKIT_COLAB_PYTHON names a Python with Colab's old libraries and no nnkit. .ci/run makes one from .ci/colab.txt.
"""

import base64
import io
import json
import os
import shutil

import numpy as np
import pytest
from PIL import Image

from nnkit.runtime.notebooks.cells import read
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.shipped import BUILT
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.handouts import handout
from tests.student.kernel import OpenNotebook

PYTHON = os.environ.get("NNKIT_COLAB_PYTHON")
EXPERIMENT = "experiment-your-neuron-learns-2"
# As it starts, Colab takes IPython's one handler of errors, to add advice to an ImportError.
START_UP = """
import IPython, os, sys
sys.path[:] = [folder for folder in sys.path if not os.path.isfile(os.path.join(folder, "nnkit/__init__.py"))]

class Handlers:
    def handle_error(self, shell, etype, exception, tb, tb_offset=None):
        lines = shell.InteractiveTB.structured_traceback(etype, exception, tb, tb_offset=tb_offset)
        wrapped = Exception(str(exception))
        wrapped._render_traceback_ = lambda: [*lines, "Colab's advice on packages"]
        return shell.showtraceback(exc_tuple=(etype, wrapped, tb))

get_ipython().set_custom_exc((ImportError,), Handlers().handle_error)
print(IPython.__version__)
"""


class Colab(OpenNotebook):
    def metadata(self, cell_id):
        return {"colab": {"cell_id": f"its-own-{hash(cell_id)}"}}


@pytest.fixture
def colab(tmp_path, record_property):
    """Chapter 2, with a kernel that cannot see the notebook's file."""
    shutil.copytree(BUILT / "solutions/02-neuron", tmp_path / "source/02-neuron")
    sent = handout.contents(Assignment(tmp_path, "02"), solutions=False, alone=True).sent
    (tmp_path / "neuron.ipynb").write_bytes(sent["neuron.ipynb"])
    (tmp_path / "content").mkdir()
    notebook = Colab(tmp_path / "neuron.ipynb", named=False, python=PYTHON, folder=tmp_path / "content")
    (setup,) = (cell for cell in json.loads(sent["neuron.ipynb"])["cells"] if cell["id"] == "setup")
    notebook.cells["setup"] = "".join(setup["source"])  # with the package, which nnkit's reader takes out
    version = notebook.run("start-up", START_UP).printed
    del notebook.cells["start-up"]
    if PYTHON:
        assert version.startswith("7.34")
    else:
        record_property("note", "Colab's old IPython was not tried, because NNKIT_COLAB_PYTHON is not set.")
    yield notebook
    notebook.close()


@pytest.mark.slow
def test_a_standalone_worksheet_is_guided_and_keeps_colabs_own_advice(colab):
    colab.cells["relu"] = "def relu(t):\n    return np.maximum(t, 0)"
    colab.cells["sigmoid"] = "def sigmoid(t):\n    return 1 / (1 + np.exp(t))"
    results = colab.run_all()
    assert {result.status for result in results.values()} == {"ok"}  # so Run All goes on to the end
    assert "✓ Passed · 1 of 1 here" in results["relu_check"].panel
    wrong = results["sigmoid_check_formula"]
    assert wrong.error.startswith("sigmoid: not yet") and "Traceback" not in wrong.error + wrong.printed
    assert base64.b64decode(wrong.of_type("image/png")).startswith(b"\x89PNG")
    assert "Hint 1 of 3" in wrong.of_type("text/markdown")
    assert "Where you stand: 1 of 18 " in results[EXPERIMENT].panel

    missing = colab.run("own", "import no_such_module")
    assert missing.status == "error" and missing.error.count("Colab's advice") == 1
    ordinary = colab.run("own", "1 / 0").error
    assert "ZeroDivisionError" in ordinary and "Colab's advice" not in ordinary
    colab.run("setup")
    colab.run("own", "import importlib; importlib.reload(nnkit)")
    assert colab.run("relu_check").panel.count("Passed") == 1
    for source, words in (("def relu(t):\nreturn t", "IndentationError"), ("def rleu(t):\n    return t", "`rleu`")):
        colab.run("relu", source)
        assert words in colab.run("relu_check").error

    colab.run("slider", "from nnkit import play\nfirst = play.neuron()")
    assert colab.run("slider", "second = play.neuron()\nprint(first.comm, bool(second.comm))").printed == "None True\n"


def pasted(size):
    """A photograph of noise, as Colab writes one into a text cell."""
    pixels, photograph = np.random.default_rng(0).integers(256, size=(size, size, 3), dtype=np.uint8), io.BytesIO()
    Image.fromarray(pixels).save(photograph, "jpeg", quality=95)
    return f"![working.jpg](data:image/jpeg;base64,{base64.b64encode(photograph.getvalue()).decode()})"


def test_a_pasted_photograph_is_graded_and_shown(course):
    answer = f"{pasted(1400)}\n\nSo no line separates them."
    assert len(answer) > 3 * 10**6
    course.hand_in("made-up", course.solved(never_settles=answer))
    assert course.grade()["made-up"]["score"] == "18"
    page = course.page("made-up").read_text(encoding="utf-8")
    assert 'src="data:image/jpeg;base64,' in page and "So no line separates them." in page


def test_such_an_address_in_code_counts_towards_the_limit(tmp_path):
    cell = {"cell_type": "code", "source": "data:image/png;base64," + "A" * 2 * 10**6}
    (tmp_path / "mine.ipynb").write_text(json.dumps({"cells": [cell]}))
    with pytest.raises(UserError, match="2,000,000 characters"):
        read(tmp_path / "mine.ipynb")
