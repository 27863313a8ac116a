"""`nnkit grade` beside `nbgrader autograde` and `generate_feedback`, on a plain course. Target: twice as quick.

The course is nbgrader's own quickstart: two notebooks of asserts, some hidden, so both graders use real kernels.
Every second made-up student has a wrong answer. Run: python -m benchmarks.kernel_speed [SIZE]
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.classes import hand_in
from benchmarks.grading_speed import run, scores
from nnkit.runtime.notebooks.cells import read


def made_up_class(course: Path, size: int) -> None:
    """Hand in the released notebooks, with the model answers filled in."""
    for path in course.glob("source/ps1/*.ipynb"):
        answers = {cell.grade_id: cell.source for cell in read(path) if cell.answer}
        for number in range(size):
            notebook = json.loads((course / "release/ps1" / path.name).read_bytes())
            for cell in notebook["cells"]:
                if answer := answers.get(cell["metadata"].get("nbgrader", {}).get("grade_id")):
                    answer = answer.replace("SOLUTION", f"student {number}")
                    cell["source"] = answer.replace("n < 1", "n < -9") if number % 2 else answer
            hand_in(course, f"made-up-{number:04}", "ps1", notebook, path.name)


def main(size: int = 30) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        ours, stock = Path(scratch, "ours"), Path(scratch, "stock")
        run(Path(scratch), "nbgrader", "quickstart", "stock")
        shutil.copytree(stock, ours)
        run(stock, "nbgrader", "generate_assignment", "ps1")
        made_up_class(stock, size)
        shutil.copytree(stock / "submitted", ours / "submitted")
        seconds, _ = run(ours, "nnkit", "grade", "ps1")
        print(f"nnkit grade, {size} students: {seconds:.1f} s", flush=True)
        grading, feedback = (run(stock, "nbgrader", step, "ps1")[0] for step in ("autograde", "generate_feedback"))
        print(f"nbgrader autograde: {grading:.1f} s, or {grading / seconds:.1f}x ours")
        print(f"with its feedback: {grading + feedback:.1f} s, or {(grading + feedback) / seconds:.1f}x ours")
        run(stock, "nbgrader", "export")
        marks, expected = scores(ours / "grades/ps1.csv", "student"), scores(stock / "grades.csv", "student_id")
        print(f"the same marks for {sum(score == expected[student] for student, score in marks.items())} of {size}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
