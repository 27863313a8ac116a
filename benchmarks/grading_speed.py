"""`nnkit grade` beside `nbgrader autograde` and `generate_feedback`, on a made-up class. Target: 50 times faster.

Then one late file is taken in and the due date is moved, with a target of 1.5 s each. The other commands are timed too.

Run: python -m benchmarks.grading_speed CHAPTER SIZE [SAMPLE]. nbgrader grades the first SAMPLE students, or all, and
its time is scaled up, less the time that it takes to start. With a SAMPLE of 0 it is left out.
Otter is timed too, if it is installed.
"""

import csv
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import psutil

from benchmarks.classes import made_up_class
from nnkit.runtime.notebooks import shipped
from nnkit.runtime.notebooks.cells import read
from nnkit.runtime.notebooks.check_calls import check_calls
from nnkit.teach.course.create import init
from nnkit.teach.tables.spelling import assignment_called

POLICY = 'late_penalty = "10% per day"\n[assignments.{}]\ndue = "2026-03-02 23:59Z"'
OTTER_TEST = """
from otter.test_files import test_case
OK_FORMAT, name = False, {name!r}
@test_case(points={points})
def test(env):
    env["nnkit"].check({exercise!r}, env[{exercise!r}], {part!r})
"""


def run(course: Path, *words: str) -> tuple[float, float]:
    """The seconds that a command takes, and the most megabytes that its own process holds."""
    start, peak = time.perf_counter(), 0
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    process = psutil.Popen(
        [sys.executable, "-m", *words],
        cwd=course,
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{' '.join(words)} failed")
    return time.perf_counter() - start, peak / 1e6


def scores(path: Path, column: str) -> dict[str, float]:
    with path.open(encoding="utf-8") as file:
        return {row[column]: float(row["score"]) for row in csv.DictReader(file)}


def with_otter(course: Path, chapter: str) -> tuple[float, dict[str, float]]:
    """The seconds for each student, and their marks: `otter run` on the same checks, without Docker."""
    with zipfile.ZipFile(course / "otter.zip", "w") as tests:
        tests.writestr("otter_config.json", "{}")
        for cell in read(next((course / "release" / chapter).glob("*.ipynb"))):
            for call in check_calls(cell.source):
                text = OTTER_TEST.format(name=cell.grade_id, points=cell.points, exercise=call.exercise, part=call.part)
                tests.writestr(f"tests/{cell.grade_id}.py", text)
    seconds, marks = 0.0, {}
    for path in sorted(course.glob("submitted/*/*/*.ipynb"))[:6]:
        seconds += run(course, "otter", "run", "-a", "otter.zip", str(path))[0]
        results = json.loads((course / "results.json").read_bytes())
        marks[path.parts[-3]] = sum(test.get("score", 0) for test in results["tests"])
    return seconds / len(marks), marks


def afterwards(course: Path, chapter: str, whole: float) -> None:
    """Time what follows the first grading, as shares of its `whole` time."""
    notebook = min(course.glob(f"submitted/*/{chapter}/*.ipynb"))
    late, _ = run(course, "nnkit", "grade", chapter, str(notebook), "--student", "late", "--at", "2026-03-04 10:00Z")
    print(f"one late file: {late:.1f} s, or {late / whole:.2f} of that")
    (course / "course.toml").write_text(POLICY.format(chapter), encoding="utf-8")
    moved, _ = run(course, "nnkit", "grade", chapter)
    print(f"a new due date: {moved:.1f} s, or {moved / whole:.2f} of that", flush=True)


def other_commands(course: Path, chapter: str) -> None:
    """Time each of the instructor's other commands that works on the whole class."""
    students = sorted(path.name for path in course.glob("submitted/*"))
    rows = ["Student,ID,Worksheet (1),Term total (2)", "Points Possible,,100,100", *(f"{s},{s},," for s in students)]
    (course / "roster.csv").write_text("\n".join(rows), encoding="utf-8")
    upload = ("--roster", "roster.csv", "--auto-only", "--column")
    commands = {
        "mark": ("mark", chapter, "--markers", "2"),
        "export": ("export", chapter, *upload, "Worksheet (1)"),
        "term": ("term",),
        "export term": ("export", "term", *upload, "Term total (2)"),
        "similar": ("similar", chapter),
        "viva --student": ("viva", chapter, "--student", students[1]),
        "student": ("student", students[1]),
        "student --withdraw": ("student", students[1], "--withdraw", chapter),
        "student --erase": ("student", students[1], "--erase"),
    }
    for name, words in commands.items():
        seconds, megabytes = run(course, "nnkit", *words)
        print(f"nnkit {name}: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)


def main(chapter: str, size: int, sample: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        ours, stock = Path(scratch, "ours"), Path(scratch, "stock")
        init(ours)
        shutil.copytree(ours, stock)
        made_up_class(ours, chapter, size)
        seconds, megabytes = run(ours, "nnkit", "grade", chapter)
        print(f"nnkit grade, {size} students: {seconds:.1f} s, and {megabytes:.0f} MB in the parent", flush=True)
        afterwards(ours, chapter, seconds)
        if sample:
            made_up_class(stock, chapter, sample)
            theirs = sum(run(stock, "nbgrader", step, chapter)[0] for step in ("autograde", "generate_feedback"))
            starting = 2 * run(stock, "nbgrader", "--version")[0]
            scaled = starting + (theirs - starting) * size / sample
            print(
                f"nbgrader, {sample} students: {theirs:.0f} s, or {scaled:.0f} s for all: {scaled / seconds:.0f}x ours"
            )
            run(stock, "nbgrader", "export", f"--assignment=['{chapter}']")
            marks, expected = (
                scores(ours / "grades" / f"{chapter}.csv", "student"),
                scores(stock / "grades.csv", "student_id"),
            )
            print(f"the same marks for {sum(marks[student] == expected[student] for student in expected)} of {sample}")
            if importlib.util.find_spec("otter"):
                each, given = with_otter(stock, chapter)
                same = sum(marks[student] == given[student] for student in given)
                print(f"Otter: {each:.1f} s each, {each * size / seconds:.0f}x ours; {same}/{len(given)} marks agree")
        other_commands(ours, chapter)


if __name__ == "__main__":
    chapters = [path.parent.name for path in shipped.notebooks("exercises")]
    main(assignment_called(sys.argv[1], chapters), int(sys.argv[2]), int(sys.argv[-1]))
