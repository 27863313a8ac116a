"""Every student in these tests is made up."""

import csv
import json
import os
import shutil
import subprocess
import sys

import pytest

from benchmarks.classes import hand_in
from nnkit.runtime.notebooks.shipped import BUILT
from nnkit.teach.course.create import CONFIG
from tests import warm


class Course:
    chapter = "02-neuron"

    def __init__(self, root):
        self.root, self.source = root, root / "source/02-neuron/neuron.ipynb"

    def solved(self, **sources):
        """The solved worksheet, with some cells' sources replaced."""
        notebook = json.loads((BUILT / "solutions/02-neuron/neuron.ipynb").read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = sources.get(cell["id"], "".join(cell["source"]).replace("SOLUTION", ""))
            if cell["id"] == "never_settles":
                cell["source"] = sources.get(cell["id"], "No line separates them: $w^\\top x < 0$.")
        return notebook

    @staticmethod
    def cell(source, name="mine", **marks):
        metadata = {"nbgrader": {"grade_id": name, "schema_version": 3, "solution": False, "locked": True} | marks}
        blank = {"cell_type": "code", "outputs": [], "execution_count": None}
        return blank | {"id": name, "source": source, "metadata": metadata if marks else {}}

    def hand_in(self, student, notebook=None, name=""):
        return hand_in(self.root, student, self.chapter, notebook or self.solved(), name)

    def start(self, *words, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([sys.executable, "-m", *map(str, words)], cwd=self.root, **pipes, **options)

    def run(self, *words, status=0, env=None, **options):
        if options:
            process = self.start(*words, env=os.environ | (env or {}), **options)
            output, ended_with = process.communicate(timeout=600)[0], process.returncode
        else:
            ended_with, output = warm.run(self.root, *words, env=env)
        assert ended_with == status, output
        return output

    def grade(self, *words, **options):
        self.said = self.run("nnkit", "grade", self.chapter, *words, **options)
        with (self.root / "grades/02-neuron.csv").open(encoding="utf-8") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def page(self, student):
        return self.root / "feedback" / student / "02-neuron/neuron.html"

    def gradebook(self):
        from nbgrader.api import Gradebook

        return Gradebook(f"sqlite:///{self.root}/gradebook.db", "nnkit")


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    model = Course(tmp_path_factory.mktemp("model"))
    for chapter in ("02-neuron", "09-iris"):
        shutil.copytree(BUILT / "solutions" / chapter, model.root / "source" / chapter)
    (model.root / "nbgrader_config.py").write_text(CONFIG)
    model.run("nbgrader", "generate_assignment", "02-neuron")
    return lambda: Course(shutil.copytree(model.root, tmp_path_factory.mktemp("course"), dirs_exist_ok=True))


@pytest.fixture
def course(new_course):
    return new_course()
