"""Which planted copies `nnkit similar` lists, and which innocent pairs. Run: python -m benchmarks.similar_pairs [SIZE]

The class is class/held-out.toml, and it goes through `nnkit grade` first. With a SIZE, the command is timed instead, on
a class of that size whose answers are drawn from all the writers' and disguised. That class shows nothing of accuracy.
"""

import csv
import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import writers
from benchmarks.classes import hand_in
from benchmarks.grading_speed import run
from benchmarks.writers import CHAPTER, Writer
from nnkit.teach.course.create import init


def graded(course: Path, students: list[Writer]) -> float:
    """Returns the seconds that grading took."""
    init(course)
    blank = next((course / "release" / CHAPTER).glob("*.ipynb"))
    for student in students:
        notebook = json.loads(blank.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = student.cells.get(cell["id"], cell["source"])
        hand_in(course, student.id, CHAPTER, notebook)
    return run(course, "nnkit", "grade", CHAPTER)[0]


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def accuracy(course: Path) -> None:
    students = writers.read("held-out")
    planted = {frozenset((each.id, each.copy_of)): each.how for each in students if each.copy_of}
    graded(course, students)
    run(course, "nnkit", "similar", CHAPTER)
    listed = [frozenset((row["student"], row["other"])) for row in rows(course / f"grades/{CHAPTER}-similar.csv")]
    print(f"{len(students)} students. The list, from its head: {[planted.get(pair, 'INNOCENT') for pair in listed]}")
    found = Counter(planted[pair] for pair in listed if pair in planted)
    for how, count in Counter(planted.values()).items():
        print(f"  {how}: {found[how]} of {count}")
    noted = [row["student"] for row in rows(course / f"grades/{CHAPTER}.csv") if "carries text" in row["notes"]]
    print(f"None saw the solutions. Noted as carrying their text: {noted or 'nobody'}")


def speed(course: Path, size: int) -> None:
    everybody, rng, students = writers.read("*"), random.Random(0), []
    names = sorted({name for writer in everybody for name in writer.cells})
    for number in range(size):
        cells = {name: text for name in names if (text := rng.choice(everybody).cells.get(name))}
        students.append(Writer(f"made-up-{number:04}", writers.disguised(cells, rng)))
    grading = graded(course, students)
    for command in ("similar", "mark", "viva"):
        seconds, megabytes = run(course, "nnkit", command, CHAPTER)
        print(f"nnkit {command}: {seconds:.0f} s, or {seconds / grading:.2f} of grading, and {megabytes:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:]:
            speed(Path(scratch), int(sys.argv[1]))
        else:
            accuracy(Path(scratch))
