"""Courses that nbgrader made, graded beside nbgrader. Every student is made up."""

import csv
import json
import shutil

import pytest

from tests.courses import Course


def scores(path, student):
    with path.open(encoding="utf-8") as file:
        return {row[student]: float(row["score"]) for row in csv.DictReader(file)}


def hand_in(course, student, change):
    """The released notebooks, with `change` applied to each answer's solution."""
    folder = shutil.copytree(course.root / "release/ps1", course.root / "submitted" / student / "ps1")
    for path in folder.glob("*.ipynb"):
        solved = json.loads((course.root / "source/ps1" / path.name).read_bytes())["cells"]
        marks = {id(cell): cell["metadata"].get("nbgrader", {}) for cell in solved}
        answers = {marks[id(c)]["grade_id"]: "".join(c["source"]) for c in solved if marks[id(c)].get("solution")}
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            if answer := answers.get(cell["metadata"].get("nbgrader", {}).get("grade_id")):
                cell["source"] = change(answer)
        path.write_text(json.dumps(notebook))
    return folder


@pytest.mark.parametrize("options", [[], ["--autotest"]], ids=["plain", "autotest"])
def test_the_quickstart_course_gets_nbgraders_marks(tmp_path, options):
    Course(tmp_path).run("nbgrader", "quickstart", "stock", *options)
    stock = Course(tmp_path / "stock")
    ours = Course(shutil.copytree(stock.root, tmp_path / "ours"))  # which is never generated
    stock.run("nbgrader", "generate_assignment", "ps1")
    (hand_in(stock, "right", str) / "submission_secret.txt").write_text("made-up")
    (hand_in(stock, "partly", lambda answer: answer.replace("n < 1", "n < -9")) / "problem2.ipynb").unlink()
    shutil.copytree(stock.root / "submitted", ours.root / "submitted")
    said = ours.run("nnkit", "grade", "ps1")
    stock.run("nbgrader", "autograde", "ps1")
    for course in (ours, stock):
        course.run("nbgrader", "export")
    expected = scores(stock.root / "grades.csv", "student_id")
    assert scores(ours.root / "grades/ps1.csv", "student") == expected == scores(ours.root / "grades.csv", "student_id")
    assert expected["right"] > expected["partly"] > 0 and "held back" not in said
    assert "problem2.ipynb was not handed in" in said and (ours.root / "autograded/right/ps1/jupyter.png").exists()

    (exchange := tmp_path / "exchange").mkdir()
    ours.run("nbgrader", "release_feedback", "ps1", f"--Exchange.root={exchange}")
    from nbgrader.utils import notebook_hash

    released = exchange / f"stock/feedback/{notebook_hash(secret='made-up', notebook_id='problem1')}.html"
    assert released.read_bytes() == (ours.root / "feedback/right/ps1/problem1.html").read_bytes()
