"""`nnkit course handout`: write a zip of lectures and blank worksheets."""

import json
import zipfile
from copy import deepcopy
from fnmatch import fnmatch
from importlib.metadata import version
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.originals import HANDOUT
from nnkit.runtime.notebooks.shipped import START_PAGE
from nnkit.storage import atomic
from nnkit.teach.course import materials, student_version
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.handouts import lectures, release
from nnkit.teach.handouts.standalone import standalone

WITHHOLD = "\nnnkit.withhold_solutions()  # your instructor has turned the worked solutions off"

START_INSTALLED = """\
How to start

These notebooks need Python 3.11 or newer, and nnkit {version} or newer. Your instructor will say where to get nnkit.

1. Unzip all of this into one folder. Later hand-outs go into the same folder.
2. In nnkit's own folder, run `python start.py FOLDER`, with the path of this folder for FOLDER. That installs what is
   needed, and opens JupyterLab. If nnkit is installed already, run `nnkit start FOLDER`.
3. Read the notebook in lectures/, and then work the one in exercises/.
4. `nnkit check` shows your marks. Save the worksheet, and hand in its .ipynb file.

If something does not work, run `nnkit doctor`.
"""
START_ALONE = """\
How to start

Each of these notebooks carries nnkit {version} and works by itself, given Python 3.11 or newer, NumPy 2 and matplotlib.
The chapter on PyTorch needs that too.

1. Open a notebook in Jupyter, or upload it to Colab. Read the one in lectures/, and then work the one in exercises/.
2. Run the folded cell called "Set-up" first. Do that again whenever the kernel restarts.
3. Save the worksheet, and hand in its .ipynb file. In Colab, choose File > Download > Download .ipynb.
"""


def _worksheet(sheet: Worksheet, solutions: bool) -> str:
    """Write a notebook with a copy of its own cells, by which `nnkit check` marks it and `nnkit restore` mends it."""
    notebook = deepcopy(sheet.shown)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    setup = next((cell for cell in code if "import nnkit" in cell.source.splitlines()), None)
    if setup and not solutions:
        setup.source += WITHHOLD
    notebook.metadata[HANDOUT] = json.dumps(notebook)
    return json.dumps(notebook, indent=1)


def _standalone_worksheet(sheet: Worksheet, beside: dict[str, bytes], solutions: bool) -> str:
    notebook = standalone(sheet.shown, beside, solutions=solutions, is_worksheet=True)
    notebook["metadata"][HANDOUT] = json.dumps(notebook)  # with the package, so that a lost set-up cell can be restored
    return json.dumps(notebook, indent=1)


def _is_scratch(sheet: Worksheet, assignment: Assignment) -> bool:
    """Is it a notebook beside the worksheets in which nothing is marked, so that nothing would be taken out?"""
    worksheets = [each for each in assignment.worksheets if any(cell.answer or cell.points for cell in each.cells)]
    text = "\n".join(cell.source for each in worksheets for cell in each.cells)
    is_wanted = materials.mentions(text, sheet.path.name) and not materials.SECRET_NAME.search(sheet.name)
    return bool(worksheets) and not is_wanted and not any(each is sheet for each in worksheets)


def contents(
    assignment: Assignment, include: tuple[str, ...] = (), *, solutions: bool = False, alone: bool = False
) -> materials.Materials:
    """Collect all that goes into the students' folder for an assignment."""
    found = materials.for_students(assignment, include)
    beside = dict(found.sent)
    for sheet in assignment.worksheets:
        name = sheet.path.name
        if _is_scratch(sheet, assignment) and not any(fnmatch(name, pattern) for pattern in include):
            found.kept_back[name] = materials.Reason.NO_WORKSHEET
        else:
            text = _standalone_worksheet(sheet, beside, solutions) if alone else _worksheet(sheet, solutions)
            found.sent[name] = text.encode()
            found.leaks += [
                f"{name}: {leak}" for leak in student_version.leaks(sheet.source, sheet.shown, assignment.config)
            ]
    return found


def refuse_leaks(assignment: Assignment, found: materials.Materials) -> None:
    if found.leaks:
        raise UserError("\n  ".join([f"{assignment.name} cannot be handed out.", *found.leaks]))


def _lectures(assignment: Assignment) -> list[lectures.Lecture]:
    """Find the lecture that is called as the assignment is, and those that its worksheets link to."""
    text = "\n".join(cell.source for sheet in assignment.worksheets for cell in sheet.cells)
    names = dict.fromkeys([assignment.name, *lectures.linked(text)])
    return [lecture for name in names if (lecture := lectures.find(assignment.root, name))]


def _lecture_files(lecture: lectures.Lecture, *, solutions: bool, alone: bool) -> dict[str, bytes]:
    content = lecture.path.read_bytes()
    if alone:
        notebook = standalone(json.loads(content), lecture.beside, solutions=solutions, is_worksheet=False)
        content = json.dumps(notebook, indent=1).encode()
    return lecture.beside | {lecture.path.name: content}


def _start_page(*, alone: bool) -> bytes:
    how = START_ALONE if alone else START_INSTALLED
    return how.format(version=version("nnkit-workbook")).encode()


def write(
    assignments: list[Assignment], output: Path, *, solutions: bool, include: tuple[str, ...] = (), alone: bool = False
) -> list[str]:
    """Write the zip, and return lines that say which files it holds and which it does not.

    With `solutions`, students may still ask nnkit for a worked solution. With `alone`, each notebook carries nnkit.
    Only with both does the zip hold any solution.
    """
    packing = {START_PAGE: _start_page(alone=alone)}
    lines, unused = [], set(include)
    for assignment in assignments:
        found = contents(assignment, include, solutions=solutions, alone=alone)
        refuse_leaks(assignment, found)
        packing |= {f"exercises/{assignment.name}/{name}": content for name, content in found.sent.items()}
        unused -= {pattern for pattern in include for name in found.sent if fnmatch(name, pattern)}
        lines.append(f"{assignment.name}: {', '.join(sorted(found.sent))}")
        for lecture in _lectures(assignment):
            sent = _lecture_files(lecture, solutions=solutions, alone=alone)
            packing |= {f"lectures/{name}": content for name, content in sent.items()}
            if lecture.is_own:
                lines.append(f"  The lecture is your own, from lectures/: {', '.join(sorted(sent))}")
        for name, reason in found.kept_back.items():
            lines.append(f"  Left out {name}, since {reason}. To hand it out, give --include.")
        lines += [f"  {line}" for line in release.remove_secrets(assignment, found)]
    if unused:
        raise UserError(f"--include {min(unused)} fits no file beside the source notebooks.")
    with atomic.replacing(output) as part, zipfile.ZipFile(part, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in packing.items():
            packed.writestr(name, content)
    return lines
