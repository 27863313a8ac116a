"""A term in a small course, played in this process. Every student is made up.

The worksheet has `double` (a test of 4 points), `half` (2 points) and the written question `why` (4 points). Students'
code runs in the real sandbox, but each distinct notebook only once in a session.
"""

import csv
import io
import json
import shutil
import zipfile
from concurrent.futures import Executor, Future
from contextlib import nullcontext
from dataclasses import replace

import pytest
from nbgrader.api import Gradebook

from nnkit.runtime.running.marking import mark
from nnkit.teach.commands import export, grade
from nnkit.teach.commands import student as student_command
from nnkit.teach.grading import workers

CHAPTER = "02-neuron"
RIGHT, WRONG = "def double(x):\n    return 2 * x", "def double(x):\n    return x"
ROSTER = """Student,ID,SIS Login ID,Neuron (9)
Points Possible,,,{}
"Quill, Ana",1,ana,
"Okoro, Bo",2,bo,
"Rey, Cy",3,cy,
"""
DERIVED = ["gradebook.db", "submitted", "autograded", "handed-in", "grades", "feedback", ".nnkit"]
_results = {}


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def cell(name, source, kind="code", **marks):
    described = {"grade_id": name, "schema_version": 3, "grade": False, "solution": False, "locked": False} | marks
    made = {"cell_type": kind, "id": name, "source": source, "metadata": {"nbgrader": described} if marks else {}}
    return made | {"outputs": [], "execution_count": None} if kind == "code" else made


def notebook(cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def worksheet(double, why, test_points=4, why_points=4):
    return [
        cell("double", double, solution=True),
        cell("double_check", "assert double(3) == 6", grade=True, points=test_points),
        cell("half", "def half(x):\n    return x / 2", solution=True),
        cell("half_check", "assert half(3) == 1.5", grade=True, points=2),
        cell("question", "Why?", "markdown"),
        cell("why", why, "markdown", solution=True, grade=True, points=why_points),
    ]


class _Here(Executor):
    def __init__(self, term):
        self.term = term

    def submit(self, function, task):
        future, key = Future(), repr((task.entries, task.files, task.secret))
        is_students = not any(entry.cell.source.startswith("A model") for entry in task.entries)
        self.term.runs += is_students
        if self.term.faults and is_students:
            future.set_exception(self.term.faults.pop())
            return future
        if key not in _results:
            _results[key] = mark(replace(task, hidden=()))
        future.set_result(_results[key])
        return future


class Term:
    """`runs` counts the students' notebooks sent to a worker, and `faults` are raised in place of the next results."""

    def __init__(self, root):
        self.root, self.runs, self.faults, self.said = root, 0, [], ""

    @property
    def pool(self):
        return workers.Workers(_Here(self), lambda: 1)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def delete(self, *names):
        for path in (self.root / name for name in names):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

    def set_source(self, *added, **points):
        self.write(f"source/{CHAPTER}/neuron.ipynb", notebook([*worksheet(RIGHT, "A model.", **points), *added]))

    @staticmethod
    def work(double=RIGHT, why="Because.", added=(), **fields):
        """A student's notebook. `fields` go into the written answer's cell."""
        cells = worksheet(double, why)
        cells[-1] |= fields
        return notebook([*cells, *added])

    def download(self, files, name="d.zip"):
        return self.write(name, zipped(files))

    def table(self, name):
        with (self.root / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    @property
    def rows(self):
        return {row["student"]: row for row in self.table(f"grades/{CHAPTER}.csv")}

    def scores(self):
        return {student: row["score"] or row["status"] for student, row in self.rows.items()}

    def grade(self, path=None, *students, at=None, roster=None, accept=(), is_new=False):
        self.said = grade.grade(self.root, "02", grade.Arrival(path, students, at, roster, is_new), self.pool, accept)
        return self.rows

    def hand_in(self, student, content=None, at=None):
        return self.grade(self.write("mail/attached.ipynb", content or self.work()), student, at=at)

    def withdraw(self, student, number=None):
        self.said = student_command.withdraw(self.root, student, "02", number)
        return self.rows

    def roster(self, points=10):
        return self.write("roster.csv", ROSTER.format(points))

    def export(self, *, auto_only=True, points=10):
        """The filled cells of the upload, by login."""
        self.said = export.export(self.root, "02", self.roster(points), None, auto_only, None)
        rows = self.table(f"grades/{CHAPTER}-upload.csv")[1:]
        return {row["SIS Login ID"]: float(row["Neuron (9)"]) for row in rows if row["Neuron (9)"]}

    def gradebook(self):
        return Gradebook(f"sqlite:///{self.root}/gradebook.db", "default_course")

    def mark(self, student, score, comment=None, cell="why"):
        with self.gradebook() as book:
            book.find_grade(cell, "neuron", CHAPTER, student).manual_score = score
            if comment:
                book.find_comment(cell, "neuron", CHAPTER, student).manual_comment = comment
            book.db.commit()

    def path_of_page(self, student):
        return self.root / "feedback" / student / CHAPTER / "neuron.html"

    def page(self, student):
        return self.path_of_page(student).read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def new_term(tmp_path_factory):
    model = Term(tmp_path_factory.mktemp("model-term"))
    model.set_source()
    model.write("nbgrader_config.py", "c = get_config()")
    model.grade(roster=model.write("r.csv", "ID,Name\n0,Nobody\n"))  # which makes the gradebook
    model.delete("grades", ".nnkit", *model.root.glob("records/course/Identity-*"))
    return lambda: Term(shutil.copytree(model.root, tmp_path_factory.mktemp("term"), dirs_exist_ok=True))


@pytest.fixture
def term(new_term, monkeypatch):
    made = new_term()
    monkeypatch.setattr(workers, "started", lambda *given: nullcontext(made.pool))  # for a command that rebuilds
    return made
