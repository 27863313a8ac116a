"""When two students turn out to be one person, put their work and their marks together."""

import shutil
from dataclasses import replace

from nnkit.teach.grading import autograded, submitted
from nnkit.teach.grading.answers import SetAside
from nnkit.teach.grading.books import Books
from nnkit.teach.grading.entering import marked_answers
from nnkit.teach.grading.standing import Standing
from nnkit.teach.records.people import Person


def unite(books: Books) -> None:
    for person in list(books.people.by_id.values()):
        for former in person.former_ids:
            _take_over(books, former, person)


def _has_hand_ins(books: Books, student: str) -> bool:
    return student in books.store.records and bool(books.store.records[student].hand_ins)


def _with_marks_of(other: Standing, former: str, standing: Standing, books: Books) -> Standing:
    """The other's marks by hand are set aside, and so count again if their answer is the one that counts."""
    for sheet in books.assignment.worksheets:
        if sheet.name in other.papers and sheet.name in standing.papers:
            theirs, paper = other.papers[sheet.name], standing.papers[sheet.name]
            answers = marked_answers(theirs, autograded.read(books.graded_path(former, sheet)), sheet)
            aside = [SetAside(cell, answers.get(cell, ""), mark) for cell, mark in theirs.by_hand.items()]
            everything = [*aside, *theirs.facts.set_aside, *paper.facts.set_aside]
            paper.facts = replace(paper.facts, basis="", set_aside=everything)  # so that it is graded again
    return standing


def _take_over(books: Books, former: str, person: Person) -> None:
    assignment, store = books.assignment, books.store
    for student in (former, person.id):
        if assignment.folder("submitted", former).exists():
            submitted.take_in(store, student, assignment.folder("submitted", student))
    theirs, own = books.standings.get(former), books.standings.get(person.id)
    if theirs and own:
        if not _has_hand_ins(books, former) and not _has_hand_ins(books, person.id):
            return  # there are two marks, and no work to choose between; the student is held back
        books.gradebook.hand_over(former, person, _with_marks_of(theirs, former, own, books), theirs)
    elif theirs:
        graded = assignment.folder("autograded", former)
        if graded.exists():
            shutil.copytree(graded, assignment.folder("autograded", person.id), dirs_exist_ok=True)
        books.gradebook.hand_over(former, person, theirs, None)
    if former in store.records:
        submitted.place(store, former, assignment.folder("submitted", former), {}, None, "")
        store.move(former, person.id)
    if theirs:
        books.standings = books.gradebook.standings()
    shutil.rmtree(assignment.folder("autograded", former), ignore_errors=True)
    shutil.rmtree(assignment.folder("feedback", former), ignore_errors=True)
