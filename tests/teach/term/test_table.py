"""A term of two assignments, each with 6 automatic points and a written answer of 4. The students are made up."""

import shutil

import pytest
from bs4 import BeautifulSoup

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.commands import export
from nnkit.teach.commands.grade import Arrival
from nnkit.teach.commands.grade import grade as run_grade
from nnkit.teach.grading import workers
from nnkit.teach.term import report
from tests.terms import WRONG, _Here

ROSTER = (
    "Student,ID,SIS Login ID,Neuron (9),Term total (10)\nPoints Possible,,,10,50\nAna,1,ana,,\nBo,2,bo,,\nCy,3,cy,,\n"
)


def grade(term, chapter, work):
    arrival = Arrival(term.download(work), roster=term.write("roster.csv", ROSTER))
    run_grade(term.root, chapter, arrival, workers.Workers(_Here(term), lambda: 1), (), None)


@pytest.fixture
def two(term):
    """Ana has 6 and a written answer to be marked, then 6. Bo has 2, then 6. Cy has 6, then hands in nothing."""
    for name in ("03-hinges", "04-later"):
        shutil.copytree(term.root / "source/02-neuron", term.root / "source" / name)
    right, wrong = term.work(why=""), term.work(WRONG, why="")
    grade(term, "02", {"1.ipynb": term.work(), "2.ipynb": wrong, "3.ipynb": right})
    grade(term, "03", {"1.ipynb": right, "2.ipynb": right})
    return term


def table(term):
    term.said = report.publish_term(term.root)
    return {row.pop("student"): list(row.values())[1:] for row in term.table("grades/term.csv")}


def upload(term, auto_only=False):
    term.said = export.export(term.root, "term", term.root / "roster.csv", None, auto_only, None)
    return [row["Term total (10)"] for row in term.table("grades/term-upload.csv")[1:]]


def test_unmarked_work_is_never_a_number_until_it_is_marked(two):
    assert table(two) == {
        "1": ["unmarked", "6", "", "unmarked"],
        "2": ["2", "6", "", "40"],
        "3": ["6", "missing", "", "30"],
    }
    assert list(two.table("grades/term.csv")[0]) == ["student", "name", "02-neuron", "03-hinges", "04-later", "total"]
    assert upload(two) == ["", "20", "15"] and "02-neuron is unmarked for 1" in two.said
    assert upload(two, auto_only=True)[0] == "30" and two.table("grades/term.csv")[0]["total"] == "unmarked"
    two.mark("1", 3)
    assert table(two)["1"] == ["9", "6", "", "75"]


def test_the_policy_and_its_exceptions_are_applied_on_reading(two):
    two.mark("1", 3)
    runs = two.runs
    two.write("course.toml", 'timezone = "UTC"\n[assignments.02]\nweight = 3')
    assert [row[-1] for row in table(two).values()] == ["82.5", "30", "45"]
    two.write("adjustments.csv", "student,assignment,kind,value\ncy,03,excused,\nbo,02,marks,2\n")
    assert table(two) == {"1": ["9", "6", "", "82.5"], "2": ["4", "6", "", "45"], "3": ["6", "excused", "", "60"]}
    two.write("adjustments.csv", "student,assignment,kind,value\ncy,03,extension,2999-01-01\n")
    assert table(two)["3"] == ["6", "not-due", "", "60"]
    two.write("course.toml", 'timezone = "UTC"\ndrop_lowest = 1\n[assignments.04]\ndue = "2001-01-01"')
    assert [row[-1] for row in table(two).values()] == ["90", "60", "60"] and "04-later was due" in two.said
    assert two.runs == runs


def test_work_that_may_exist_is_not_counted_as_missing(two):
    two.mark("1", 4)
    grade(two, "03", {"3.ipynb": "{cut short"})
    assert table(two)["3"] == ["6", "unreadable", "", "held-back"] and upload(two)[2] == ""
    two.set_source(test_points=5)
    assert table(two)["2"] == ["not-graded", "6", "", "held-back"] and "Run `nnkit grade 02-neuron`" in two.said


def test_one_early_file_does_not_silently_fail_the_class(two):
    grade(two, "04", {"2.ipynb": two.work(why="")})
    assert table(two)["3"][-1] == "20" and "2 of 3 have handed in nothing for 04-later" in two.said
    two.write("course.toml", 'timezone = "UTC"\n[assignments.04]\ndue = "2999-01-01"')
    assert table(two)["3"] == ["6", "missing", "not-due", "30"] and "Warning" not in two.said


def test_the_page_names_who_is_behind_and_keeps_names_as_text(two):
    two.grade(roster=two.write("r.csv", ROSTER.replace("Cy,", "=1+<img src=x>,")))
    table(two)
    assert two.table("grades/term.csv")[2]["name"] == "'=1+<img src=x>"
    page = BeautifulSoup((two.root / "grades/term.html").read_bytes(), "html.parser")
    behind = [[cell.text for cell in row("td")] for row in page.find("table")("tr")]
    assert behind == [
        ["3", "=1+<img src=x>", "nothing handed in for 03-hinges; averages 30% so far"],
        ["2", "Bo", "averages 40% so far"],
    ]
    assert [row.strong.text for row in page.select(".ideas tr")[1:]] == ["why", "why", "double"] and not page("img")


def test_who_is_behind_goes_by_the_courses_weights(two):
    two.write("course.toml", "[assignments.03]\nweight = 9")
    table(two)
    page = BeautifulSoup((two.root / "grades/term.html").read_bytes(), "html.parser")
    assert [row("td")[0].text for row in page.find("table")("tr")] == ["3"] and "averages 6% so far" in page.text


def test_a_blank_answer_does_not_speak_for_those_that_wait(term):
    def ideas():
        table(term)
        page = BeautifulSoup((term.root / "grades/term.html").read_bytes(), "html.parser")
        return [row.strong.text for row in page.select(".ideas tr")[1:]]

    term.grade(term.download({"1.ipynb": term.work(), "2.ipynb": term.work(), "3.ipynb": term.work(why="")}))
    assert ideas() == []
    term.mark("1", 4)
    assert ideas() == ["why"]


def test_nothing_graded_is_said(term):
    term.grade(roster=term.roster())
    with pytest.raises(UserError, match="Nothing has been graded"):
        report.publish_term(term.root)
