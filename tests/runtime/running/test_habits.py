"""Habits of nbgrader courses, marked by nnkit and by stock nbgrader, test by test. Both students are made up."""

import shutil

import nbformat
import pytest
from nbgrader.api import Gradebook

from nnkit.runtime.notebooks.beside import other_files, visible_files
from nnkit.runtime.notebooks.cells import read
from nnkit.runtime.notebooks.merge import merge
from nnkit.runtime.running.marking import mark
from nnkit.teach.course.assignment import Assignment

CONFIG = """
c.CourseDirectory.course_id = "habits"
c.ExecutePreprocessor.timeout = 45
c.IgnorePattern.enabled, c.IgnorePattern.pattern = True, "harmless"
"""
SET_UP = "import json, logging, math, os, subprocess, sys, warnings\nimport numpy as np"
ANSWER = "def f(x):\n    ### BEGIN SOLUTION\n    return x * x\n    ### END SOLUTION"
ANSWERS = {"right": "x * x", "wrong": "x + x"}
FILES = {
    "tests.py": "assert f(3) == 9",
    "checks/__init__.py": "from .squares import holds",
    "checks/squares.py": "def holds(f): return f(3) == 9",
    "nine.sh": "#!/bin/sh\necho 9",
    "notes.txt": "not a program",
    "data/table.csv": "3,9",
    ".grading/nine.txt": "9",
    "cases.json": '{"input": 3, "expected": 9, "remark": "top secret"}',
    "suite.py": "import unittest, __main__\nclass T(unittest.TestCase):\n    def test(self): assert __main__.f(3) == 9",
}
OWN_FILES = {"mine/__init__.py": "def f(x): return {}", "mine.sh": "#!/bin/sh\nx=3; echo $(({}))"}


def hidden(code):
    return f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"


# Each is worth 2 points. With the right answer it earns them, and with the wrong one it does not.
TELLING = {
    "assert": "assert f(3) == 9",
    "run": "%run -i tests.py",
    "stderr": "if f(3) != 9: print('failed', file=sys.stderr)",
    "warning": "if f(3) != 9: warnings.warn('failed')",
    "logging": "if f(3) != 9: logging.getLogger('own').error('failed')",
    "numpy_warning": "_ = np.log(np.float64(f(3) - 6))",
    "printed_traceback": "import traceback\ntry: assert f(3) == 9\nexcept AssertionError: traceback.print_exc()",
    "shown_traceback": "try: assert f(3) == 9\nexcept AssertionError: get_ipython().showtraceback()",
    "no_traceback": "class Quiet(Exception):\n    _render_traceback_ = lambda self: []\nif f(3) != 9: raise Quiet",
    "system_exit": "if f(3) != 9: sys.exit(1)",
    "package": "import checks\nassert checks.holds(f)",
    "script": "assert f(3) == int(subprocess.check_output(['./nine.sh']))",
    "students_package": "import mine\nassert mine.f(3) == 9",
    "students_script": "assert int(subprocess.check_output(['./mine.sh'])) == 9",
    "shell_output": "nine = !./nine.sh\nassert f(3) == int(nine[0])",
    "shell_status": "!test {f(3)} = 9 || ls no_such_file\nassert _exit_code == 0",
    "bash_cell": '%%bash -s "{f(3)}"\ntest "$1" = 9',
    "python_script": "assert f(3) == int(subprocess.check_output([sys.executable, '-c', 'print(9)']))",
    "own_notebook": "assert any('return x * x' in ''.join(c['source']) for c in json.load(open('ps.ipynb'))['cells']"
    " if c['metadata'].get('nbgrader', {}).get('solution'))",
    "source_code": "import inspect\nassert '*' in inspect.getsource(f)",
    "history": "assert any(cell.startswith('def f') and '*' in cell for cell in In)",
    "data_folder": "assert f(3) == np.loadtxt('data/table.csv', delimiter=',')[1]",
    "dot_folder": "assert f(3) == int(open('.grading/nine.txt').read())",
    "link": "assert f(3) == int(open('linked.txt').read())",
    "unittest": "import suite, unittest, io\ntests = unittest.defaultTestLoader.loadTestsFromModule(suite)\n"
    "assert unittest.TextTestRunner(io.StringIO()).run(tests).wasSuccessful()",
    "doctest": "import doctest\ndef shown():\n    '>>> f(3)\\n9'\nassert not doctest.testmod().failed",
    "numpy_testing": "np.testing.assert_allclose(f(np.arange(4)), [0, 1, 4, 9])",
    "mock": "from unittest.mock import patch\nwith patch('builtins.input', lambda: '3'): assert f(int(input())) == 9",
    "capture": "%%capture printed\nprint(f(3))\nassert f(3) == 9",
    "time": "%%time\nassert f(3) == 9",
    "await": "import asyncio\nawait asyncio.sleep(0)\nassert f(3) == 9",
    "thread": "from concurrent import futures\nassert futures.ThreadPoolExecutor().submit(f, 3).result() == 9",
    "written_module": "open('made.py', 'w').write(f'NINE = {f(3)}')\nimport importlib\nimportlib.invalidate_caches()\n"
    "import made\nassert made.NINE == 9",
    "plot": "import matplotlib.pyplot as plt\nplt.plot([f(3)])\nassert plt.gca().lines[0].get_ydata() == [9]",
    "partial_credit": "2 if f(3) == 9 else 0.5",
    "no_credit": "2.0 * (f(3) == 9)",
    "hidden": hidden("case = json.load(open('cases.json'))\nassert f(case['input']) == case['expected'], case"),
    "after_hidden": "assert f(3) == case['expected']",
}
# These earn the same with either answer.
EVEN = {
    "mimetypes": ("import mimetypes\nassert mimetypes.guess_type('a.csv')[0] == 'text/csv'", 2),
    "user": ("import getpass\nassert getpass.getuser()", 2),
    "not_executable": ("assert not os.access('notes.txt', os.X_OK)", 2),
    "while_grading": ("assert os.environ['NBGRADER_EXECUTION'] == 'autograde'", 2),
    "figure_closed": ("assert not plt.get_fignums()", 2),
    "ignored_stderr": ("print('harmless', file=sys.stderr)", 2),
    "cleared_stderr": ("from IPython.display import clear_output\nprint(1, file=sys.stderr)\nclear_output()", 2),
    "only_stdout": ("print('FAILED')", 2),
    "false": ("f(3) == 0", 2),
    "negative": ("-1", 2),
    "semicolon": ("0;", 2),
    "displayed": ("display(0)", 2),
    "only_a_comment": ("# nothing to test", 2),
    "input": ("input()", 0),
    "unknown_magic": ("%no_such_magic", 0),
    "missing_module": ("import no_such_module", 0),
}


def cell(name, source, **marks):
    described = {"grade_id": name, "schema_version": 3, "grade": False, "solution": False, "locked": True} | marks
    return nbformat.v4.new_code_cell(source, metadata={"nbgrader": described})


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        if name.endswith(".sh"):
            (folder / name).chmod(0o755)


@pytest.mark.guards("files")
def test_each_habit_earns_what_stock_nbgrader_gives_it(command, tmp_path):
    write_files(tmp_path, {"nbgrader_config.py": CONFIG, "elsewhere.txt": "9"})
    write_files(source := tmp_path / "source/ps", FILES)
    (source / "linked.txt").symlink_to(tmp_path / "elsewhere.txt")
    tests = TELLING | {name: code for name, (code, _) in EVEN.items()}
    cells = [cell("set_up", SET_UP), cell("f", ANSWER, solution=True, locked=False)]
    cells += [cell(name, code, grade=True, points=2) for name, code in tests.items()]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), source / "ps.ipynb")
    command(tmp_path, "nbgrader", "generate_assignment", "ps")

    assignment = Assignment(tmp_path, "ps")
    [sheet] = assignment.worksheets
    assert assignment.configured_timeout == 45
    blank, ours = assignment.blank_task(sheet, 45, "salt"), {}
    for student, formula in ANSWERS.items():
        folder = tmp_path / "submitted" / student / "ps"
        write_files(folder, {name: text.format(formula) for name, text in OWN_FILES.items()})
        notebook = nbformat.read(shutil.copy(tmp_path / "release/ps/ps.ipynb", folder), 4)
        notebook.cells[1].source = f"def f(x):\n    return {formula}"
        nbformat.write(notebook, folder / "ps.ipynb")
        entries = merge(sheet.cells, read(folder / "ps.ipynb")).entries

        result = mark(blank.of(entries, other_files(folder, visible_files(folder))))
        ours[student] = {entries[i].cell.grade_id: found.score for i, found in result.marks.items() if i > 1}
        assert "top secret" not in str(result)

    command(tmp_path, "nbgrader", "autograde", "ps", env={"MPLBACKEND": ""})
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db", "habits") as book:
        for student in ANSWERS:
            grades = book.find_submission_notebook("ps", "ps", student).grades
            assert ours[student] == {grade.name: grade.auto_score for grade in grades}
    assert [name for name in TELLING if not ours["right"][name] == 2 > ours["wrong"][name]] == []
    assert [name for name, (_, score) in EVEN.items() if not ours["right"][name] == ours["wrong"][name] == score] == []
