"""Can every exercise of the workbook be a private one? `python -m benchmarks.private_exercises [ID...]`

Each is declared under another id in a made-up course, and goes through `nnkit course check` and both kinds of
hand-out. Its model answer, its other right answers and its mistakes are then tried as a student's computer would try
them, and as the grader does.
"""

import ast
import base64
import inspect
import json
import re
import sys
import tempfile
import zipfile
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nnkit.checks import Exercise, Verdict, exercises, judge, observe
from nnkit.checks.observing import observe_cases
from nnkit.checks.sealed import SUFFIX, Sealed, cases_only, unseal
from nnkit.runtime.notebooks.carried import parcel_in
from nnkit.runtime.running import wire
from nnkit.runtime.running.judging import private_exercise
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.private_exercises.packing import code_of
from nnkit.teach.handouts import course_check, handout
from tools import solutions

DECLARATION = """from dataclasses import replace
from nnkit.checks import exercises
OWN = replace(exercises()["{0}"], id="own_{0}")
"""
TIMEOUT = 120


@dataclass
class Finding:
    """`at_home` counts the verdicts on a student's computer, for right answers and for mistakes."""

    name: str
    faults: list[str] = field(default_factory=list)
    at_home: Counter[tuple[str, str]] = field(default_factory=Counter)
    is_whole: bool = False  # a student's computer can judge any answer


def _cell(name: str, source: str, **marks: object) -> dict[str, Any]:
    described = {"grade_id": name, "schema_version": 3, "grade": False, "solution": False, "locked": True} | marks
    made = {"cell_type": "code", "id": name, "source": source, "metadata": {"nbgrader": described}}
    return made | {"outputs": [], "execution_count": None}


def write_course(root: Path, name: str) -> None:
    """A course whose assignment `hw` has just this exercise, as a private one."""
    given, answer = solutions.sources()[name]
    cells = [_cell("setup", given), _cell(name + "_answer", answer, solution=True, locked=False)]
    cells.append(_cell("own_check", f'nnkit.check("own_{name}", {name})', grade=True, points=1))
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    for path, text in {"source/hw/hw.ipynb": json.dumps(notebook), "private/own.py": DECLARATION.format(name)}.items():
        (root / path).parent.mkdir(parents=True)
        (root / path).write_text(text, encoding="utf-8")


def _code_in(sealed: Sealed) -> str:
    """All that could hold code in the students' copy, with the pickles as text."""
    packs = [sealed["beside_the_answer"], *([sealed["curve"]["trace"]] if sealed.get("curve") else [])]
    pickles = [base64.b64decode(pack["objects"]).decode("latin-1") for pack in packs]
    return "\n".join([*pickles, *(source for pack in packs for source in pack["code"])])


def leaks(exercise: Exercise, sealed: Sealed) -> list[str]:
    """The reference and the judge, if the body of either is there, and any sign of bytecode or of their module."""
    text = re.sub(r"\s+", "", _code_in(sealed))
    found = [word for word in ("CodeType", "marshal", "nnkit.exercises") if word in text]
    for what, function in {"the reference": exercise.reference, "the judge": exercise.judge}.items():
        if (code := code_of(function)) and code.co_name != "<lambda>":
            last = ast.parse(inspect.cleandoc("\n" + inspect.getsource(code))).body[0].body[-1]  # type: ignore[attr-defined]
            if f"def{code.co_name}(" in text and re.sub(r"\s+", "", ast.unparse(last)) in text:
                found.append(what)
    return found + (["the grader's part"] if "for_the_judge" in sealed else [])


def _handed_out(assignment: Assignment, name: str, found: Finding) -> Sealed:
    """The students' copy, which must be all that either kind of hand-out has of the exercise."""
    output, file = assignment.root / "handout.zip", f"own_{name}{SUFFIX}"
    for alone in (False, True):
        handout.write([assignment], output, solutions=False, alone=alone)
        with zipfile.ZipFile(output) as packed:
            files = {Path(path).name: packed.read(path) for path in packed.namelist()}
        parcel = parcel_in(files["hw.ipynb"])
        carried = [path for path in parcel.package if path.startswith("nnkit/exercises/ch")] if parcel else []
        extra = files.keys() - {"START-HERE.txt", "hw.ipynb", file}
        sealed = json.loads(parcel.beside[file] if parcel else files[file])
        found.faults += [f"the hand-out holds {each}" for each in (*extra, *carried, *leaks(exercises()[name], sealed))]
    return sealed


def _at_grading(secret: Sealed, answer: Any) -> Verdict:
    """The grader's two sides, with the wire between them, but in one process."""
    theirs = unseal(json.loads(json.dumps(cases_only(secret))))
    record = wire.unpack(json.loads(json.dumps(wire.pack(observe_cases(theirs, theirs.draw(0), answer, TIMEOUT)))))
    return judge(private_exercise(secret), 0, record)


def _try_answers(name: str, students: Sealed, secret: Sealed, found: Finding) -> None:
    at_home = unseal(students)
    right = [solutions.define(name), *(solutions.define(name, code) for code in solutions.also_right()[name])]
    for seed, answer in enumerate(right):
        here = judge(at_home, seed, observe(at_home, seed, answer, seconds=TIMEOUT))
        found.at_home["right", here.status] += 1
        for verdict, allowed in ((here, ("passed", "not judged")), (_at_grading(secret, answer), ("passed",))):
            if verdict.status not in allowed:
                found.faults.append(f"a right answer got {verdict.message}")
    unwatched = replace(at_home, ready_made=())  # many mistakes are made of the library's own function
    for seed, mistake in enumerate(exercises()[name].mistakes):
        for answer in mistake.answers:
            here = judge(unwatched, seed, observe(unwatched, seed, answer, seconds=TIMEOUT))
            found.at_home["mistake", "named" if mistake.name in here.mistakes else here.status] += 1
            there = _at_grading(secret | {"ready_made": []}, answer)
            if here.status == "passed" or mistake.name not in there.mistakes:
                found.faults.append(f"{mistake.name} got {here.status} at home, and at grading {there.message}")


def examine(name: str, root: Path) -> Finding:
    """All that is found with one exercise, in a course that is made in the folder `root`."""
    write_course(root, name)
    (proved,) = course_check.check_assignments(root, ("hw",), TIMEOUT)
    found = Finding(name, list(proved.faults), is_whole=exercises()[name].judge is None)
    if not found.faults:
        assignment = Assignment(root, "hw")
        secret = assignment.blank_task(assignment.worksheets[0], TIMEOUT, "salt").private[f"own_{name}"]
        _try_answers(name, _handed_out(assignment, name, found), secret, found)
    return found


def main(names: list[str]) -> None:
    findings = []
    for name in names or exercises():
        with tempfile.TemporaryDirectory() as root:
            findings.append(found := examine(name, Path(root)))
        verdicts = ", ".join(f"{kind} {status}: {n}" for (kind, status), n in found.at_home.items())
        print(f"{name}: {verdicts}", *found.faults, sep="\n  ", flush=True)
    print(f"{sum(not found.faults for found in findings)} of {len(findings)} have no fault.")
    for is_whole, words in (
        (True, "are judged wholly on a student's computer"),
        (False, "need grading for some answers"),
    ):
        group = [found for found in findings if found.is_whole is is_whole]
        print(f"{len(group)} {words}: {dict(sum((found.at_home for found in group), Counter()))}")
    sys.exit(any(found.faults for found in findings))


if __name__ == "__main__":
    main(sys.argv[1:])
