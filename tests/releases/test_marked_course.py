"""A course that 955b8dc wrote opens with every mark, comment and acceptance. Every student in it is made up.

Each student's login says what happened to them. The course's own reports, in grades/, say what that release made of it.
"""

import shutil
import zipfile
from pathlib import Path

import pytest

from tests.teach.marking.marking import Marker, pages, take
from tests.terms import CHAPTER, DERIVED, Term, export

STORED = Path(__file__).with_name("v2") / "marked-course.zip"


def unpacked(folder):
    zipfile.ZipFile(STORED).extractall(folder)
    return Term(folder)


def uploaded(course, again=True):
    if again:
        course.said = export.export(course.root, "02", course.root / "roster.csv", None, False, None)
    return {row["SIS Login ID"]: row["Neuron (9)"] for row in course.table(f"grades/{CHAPTER}-upload.csv")}


def by_hand(course):
    """Read, with nbgrader, each student's comment, and each of their cells' score and extra credit."""
    found = {}
    with course.gradebook() as book:
        for notebook in book.notebook_submissions("neuron", CHAPTER):
            student = notebook.student.id
            found[student] = book.find_comment("why", "neuron", CHAPTER, student).manual_comment
            found |= {(student, grade.name): (grade.manual_score, grade.extra_credit) for grade in notebook.grades}
    return found


@pytest.mark.parametrize("deleted", [[], DERIVED], ids=["as it was", "with all that is derived deleted afterwards"])
def test_every_mark_comment_and_acceptance(term, tmp_path, deleted):
    course = unpacked(tmp_path)
    upload, scores, entered = uploaded(course, again=False), course.scores(), by_hand(course)
    assert uploaded(course) == upload and "changed since" not in course.said.replace("changed since it was given", "")
    course.delete(*deleted)
    assert uploaded(course) == upload and course.scores() == scores and "by mail.ipynb" in course.said
    assert sum(map(bool, upload.values())) == 12
    held = {row["student"] for row in course.rows.values() if row["notes"].startswith("held back")}
    assert held == {"102", "106", "twice"}  # markers disagree; a marker asks; the later hand-in is not known
    now, withdrawn, mate = by_hand(course), "111", "117"  # the gradebook now shows a group's mark for every member
    others = [key for key in entered if not {withdrawn, mate} & {key, key[0]}]
    entered["110", "why"] = (4, None)  # and an accepted score above the points as it counts
    assert {key: now[key] for key in others} == {key: entered[key] for key in others}
    assert (
        "Nearly." in course.page("101") and "For the group." in course.page(mate) and "copied" not in course.page("106")
    )
    assert (
        not list(tmp_path.glob("handed-in/**/*.json")) and (tmp_path / "backups/before-format-3/gradebook.db").exists()
    )

    take(course, tmp_path / "unsent.json")
    assert uploaded(course) == upload | {"unsent": "9"} and by_hand(course)["115"] is None
    pages(course)
    take(course, Marker(course, "settle").give("disputedx", 2).save())
    course.grade(tmp_path / "download.zip")
    course.grade(tmp_path / f"handed-in/{CHAPTER}/107/1", "changed")
    assert uploaded(course) == upload | {"unsent": "9", "disputed": "8", "changed": "9"}


def test_two_copies_that_are_upgraded_apart_merge(term, tmp_path):
    one, other = unpacked(tmp_path / "one"), unpacked(tmp_path / "other")
    upload = uploaded(one, again=False)
    other.mark("104", 3)  # in formgrader, before nnkit has opened that copy
    one.grade(), other.grade()
    shutil.copytree(other.root / "records", one.root / "records", dirs_exist_ok=True)
    one.grade()
    assert uploaded(one) == upload | {"overruled": ""} and "in different copies of the course" in one.said
