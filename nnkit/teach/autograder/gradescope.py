"""Pack the zip to upload to Gradescope, and grade a submission there. The zip runs this module with ROOT CHAPTER."""

import importlib.metadata
import json
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

from nnkit.runtime.notebooks.beside import course_files, visible_files
from nnkit.runtime.notebooks.cells import Json, cell_from
from nnkit.runtime.notebooks.merge import merge
from nnkit.runtime.notebooks.shipped import PACKAGE
from nnkit.runtime.running.marking import mark
from nnkit.runtime.running.task import TIMEOUT, Task
from nnkit.teach.autograder import container
from nnkit.teach.course import private_exercises
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.autotests import CACHE
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.grading import find_worksheets
from nnkit.teach.grading.find_worksheets import Submission
from nnkit.teach.handouts.course_check import with_sealed_exercises

NOT_YOUR_MARK = "The instructor's own solution fails this test here, so this 0 is not your mark. Please tell them."


def pack(root: Path, chapter: str, output: Path) -> float:
    """Write the zip, with nnkit and the assignment's source, solutions included. Returns the automatic points."""
    assignment = with_sealed_exercises(root, chapter)
    root = assignment.root
    ours = [path for path in visible_files(PACKAGE) if "built" not in path.relative_to(PACKAGE).parts]
    theirs = [*course_files(assignment.source), *private_exercises.files(root)]
    theirs += [*root.glob("nbgrader_config.py"), *root.glob("autotests.yml"), *root.glob(f"{CACHE}/*.json")]
    theirs += assignment.source.parent.glob("*.ipynb")  # a header and a footer
    needs = [need for need in importlib.metadata.requires("nnkit-workbook") or [] if "extra ==" not in need]
    scripts = container.scripts(assignment.name, needs_torch=assignment.needs_torch)
    output.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        for name, text in scripts.items():
            executable = zipfile.ZipInfo(name)
            executable.create_system = 3  # Unix, or a zip that is made on Windows has no permissions
            executable.external_attr = 0o100755 << 16
            packed.writestr(executable, text)
        packed.writestr("requirements.txt", "\n".join(needs))
        for path in ours:
            packed.write(path, Path("nnkit", path.relative_to(PACKAGE)))
        for path in theirs:
            packed.write(path, Path("course", path.relative_to(root)))
    return sum(cell.points for sheet in assignment.worksheets for cell in sheet.cells if cell.is_check and cell.code)


def _failed_by_the_solutions(task: Task, sheet: Worksheet) -> set[int | None]:
    """Run the instructor's own answers in this container, and return the places of the cells that fail."""
    entries = merge(sheet.cells, [cell_from(cell) for cell in sheet.source["cells"]]).entries
    marks = mark(replace(task.of(entries, {}), advice_seconds=0)).marks
    return {entries[i].place for i, found in marks.items() if found.status != "passed"}


def _marked(assignment: Assignment, sheet: Worksheet, found: Submission) -> tuple[list[Json], list[str]]:
    """Mark one notebook, and return its tests and notes. A hidden test shows only once grades are published."""
    merged = merge(sheet.cells, found.cells)
    entries = merged.entries
    timeout = assignment.configured_timeout or TIMEOUT
    salt = assignment.digest(sheet, assignment.blank_task(sheet, timeout, ""))  # the same secret inputs on every run
    task = assignment.blank_task(sheet, timeout, salt)
    # The container has one Python, holds one submission, and is thrown away.
    task = replace(task, kernel="", allow_unconfined=True)
    with container.emptied(assignment.root):
        result = mark(task.of(entries, found.files))
        is_lost = any(each.status not in ("passed", "not attempted") for each in result.marks.values())
        unfair = _failed_by_the_solutions(task, sheet) if is_lost else set()
    notes = [*found.notes, *map(str, merged.notes + result.notes)]
    notes += [f"{name} is not installed here; tell your instructor if you need it" for name in result.missing_modules]
    if result.off:
        print(f"On this system these guards were off: {'; '.join(result.off)}.")
    tests = [
        {
            "name": entry.cell.grade_id,
            "score": result.marks[i].score,
            "max_score": entry.cell.points,
            "status": "passed" if result.marks[i].score == entry.cell.points else "failed",
            "output": NOT_YOUR_MARK if entry.place in unfair and not result.marks[i].score else result.marks[i].message,
            "output_format": "text",
            "visibility": "after_published" if entry.place in sheet.secret else "visible",
        }
        for i, entry in enumerate(entries)
        if entry.cell.is_check and entry.cell.code
    ]
    return tests, notes


def results(root: Path, chapter: str) -> Json:
    """Grade the submission, and return what goes into Gradescope's results.json."""
    assignment = Assignment(root / "source" / "course", chapter)
    found = find_worksheets.find(root / "submission", assignment)
    tests, notes = [], [fault.reason for fault in found.faults]
    if not found.submissions:
        names = ", ".join(sheet.path.name for sheet in assignment.worksheets)
        return {"score": 0, "output": f"Not graded: {'; '.join(notes)}. Hand in {names} again."}
    for sheet in assignment.worksheets:
        if sheet.name in found.submissions:
            own_tests, own_notes = _marked(assignment, sheet, found.submissions[sheet.name])
            tests += own_tests
            notes += own_notes
        else:
            notes.append(f"{sheet.path.name} was not handed in")
    return {"output": "\n".join(notes), "output_format": "text", "tests": tests}


if __name__ == "__main__":
    top = Path(sys.argv[1])
    (top / "results" / "results.json").write_text(json.dumps(results(top, sys.argv[2])), encoding="utf-8")
