"""A mark is the student's doing, or it is no mark. Every student is made up."""

from dataclasses import replace

import pytest

from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.running.errors import Unconfined
from nnkit.teach.commands import grade
from tests import terms
from tests.terms import CHAPTER, RIGHT, cell, zipped


def test_a_test_that_the_solutions_fail_judges_nobody(term):
    needs_a_file = cell("t", "assert open('table.txt').read()", grade=True, points=1)
    term.set_source(needs_a_file)
    for student in ("ana", "bo"):
        term.hand_in(student, term.work(added=[needs_a_file]))
    assert term.scores() == {"ana": "not-judged", "bo": "not-judged"} and term.export(points=11) == {}
    assert "t is not judged, since your own solutions fail it here" in term.said and "table.txt" in term.said
    term.mark("bo", 1, cell="t")
    assert term.export(points=11) == {"bo": 7}
    term.write(f"source/{CHAPTER}/table.txt", "1")
    term.grade()
    assert term.export(points=11) == {"ana": 7, "bo": 7}


def test_a_module_that_only_students_import_is_reported_once(term):
    work = term.work(f"def double(x):\n    import no_such_module\n    return 2 * x\n{RIGHT.replace('double', 'other')}")
    term.grade(term.download({"ana.ipynb": work, "bo.ipynb": work, "cy.ipynb": term.work()}))
    assert "no module no_such_module. It is imported by ana, bo." in term.said
    term.grade()
    assert term.runs == 5  # in case it has been installed since


def test_nothing_runs_unconfined_until_the_course_consents(term, monkeypatch):
    def on_a_computer_without_guards(executor, function, task):
        if not task.allow_unconfined:
            (future := terms.Future()).set_exception(Unconfined("there is no guard on files"))
            return future
        return submit(executor, function, replace(task, allow_unconfined=False))

    submit = terms._Here.submit
    monkeypatch.setattr(terms._Here, "submit", on_a_computer_without_guards)
    for command in (lambda: term.hand_in("ana"), term.export):
        with pytest.raises(UserError, match="--unconfined"):
            command()
    assert term.runs == 0
    grade.grade(term.root, "02", grade.Arrival(), term.pool, unconfined=True)
    term.hand_in("bo")
    assert term.export() == {"ana": 6, "bo": 6}


@pytest.mark.parametrize("name", ["ana.py", "ana/neuron.html", "ana/neuron.backup-1.ipynb", "ana.zip"])
def test_a_students_only_file_is_named_if_it_is_passed_over(term, name):
    content = zipped({"essay.docx": ""}) if name.endswith("zip") else term.work()
    rows = term.grade(term.download({name: content, "bo/neuron.ipynb": term.work()}))
    assert rows.get("ana", {}).get("score") == "6" or name.split("/")[-1].replace("ana.zip", "essay.docx") in term.said
