"""What a new interpreter really loads. import-linter reads the source, and cannot tell an early import from a late."""

import json
import re
import subprocess
import sys

import pytest

from nnkit.runtime.notebooks.shipped import BUILT
from tools.sources import ROOT

FOR_INSTRUCTORS = {"nbgrader", "nbformat", "nbconvert", "sqlalchemy"}


def libraries_loaded_by(code):
    """The packages outside the standard library that this code imports."""
    program = f"import sys\nbefore = set(sys.modules)\n{code}\nprint(*set(sys.modules) - before)"
    modules = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).split()
    packages = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    return {name for name in packages if not name.startswith(("_", "cython"))}  # NumPy's compiled parts register these


def test_import_nnkit_loads_numpy_and_nothing_else():
    assert libraries_loaded_by("import nnkit") == {"nnkit", "numpy"}


def test_importing_and_checking_load_nothing_heavy():
    loaded = libraries_loaded_by("import nnkit.cli, nnkit.student.check; nnkit.checks.exercises()")
    assert not {"torch", "matplotlib", "scipy", "IPython", "tqdm", *FOR_INSTRUCTORS} & loaded


def test_marking_on_the_fast_path_loads_no_instructors_library():
    code = "from tests.runtime.running.sheets import FULL, SOLVED, marked; assert marked(SOLVED).total == FULL"
    assert not FOR_INSTRUCTORS & libraries_loaded_by(code)


def test_a_grading_worker_loads_no_instructors_library():
    assert not FOR_INSTRUCTORS & libraries_loaded_by(
        "import nnkit.teach.grading.workers, nnkit.runtime.running.sandbox_process"
    )


@pytest.mark.parametrize("words", ["start --no-launch", "check iris.ipynb", "restore iris.ipynb", "doctor"])
def test_a_students_command_loads_no_instructors_library(command, tmp_path, words):
    """An answer in the worksheet looks too, since it runs in a process of its own, and `check` fails if it does."""
    notebook = json.loads((BUILT / "solutions/09-iris/iris.ipynb").read_bytes())
    (answer,) = [cell for cell in notebook["cells"] if cell["id"] == "error_rate"]
    answer["source"] = f"import sys\nassert not {FOR_INSTRUCTORS} & set(sys.modules)\n" + "".join(answer["source"])
    (tmp_path / "iris.ipynb").write_text(json.dumps(notebook))
    said = command(tmp_path, "nnkit", *words.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = set(re.findall(r"^import time:.*\| +(\w+)", said, re.MULTILINE))
    assert "nnkit" in loaded and not FOR_INSTRUCTORS & loaded
