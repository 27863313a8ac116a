"""Marks on their way from the pages to the gradebook. Every student is made up."""

import json

import pytest

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.term.report import publish_term
from tests.teach.marking.marking import Marker, by_hand, graded, pages, path_of, take
from tests.terms import RIGHT, notebook, worksheet


@pytest.fixture
def term(term):
    pages(graded(term))
    return term


def notes(term, student="bo"):
    return term.rows[student]["notes"]


def test_marks_and_comments_reach_every_report_and_only_a_correction_replaces_them(term):
    marker = Marker(term).give("doubles", items=["Right"], comment="Good <b>$x^2$").give("No idea", 1)
    first = marker.save()
    take(term, first)
    assert by_hand(term) == {"ana": 4, "bo": 1, "cy": 4}
    assert term.scores() == {"ana": "10", "bo": "7", "cy": "10"}
    assert "<td>+4</td><td>Right</td>" in term.page("cy") and "Good &lt;b&gt;<math" in term.page("cy")
    with term.gradebook() as book:
        assert book.find_comment("why", "neuron", "02-neuron", "cy").comment == "+4: Right\nGood <b>$x^2$"
        assert not book.find_submission("02-neuron", "ana").needs_manual_grade
    page = term.page("cy")
    assert "3 in the gradebook already" in take(term, first, first) and term.page("cy") == page

    second = marker.give("No idea", 2).give("doubles").save()
    assert "1 changed; 2 taken back" in take(term, second)
    assert "Later versions replace 2" in take(term, first)
    assert by_hand(term) == {"ana": None, "bo": 2, "cy": None} and "Right" not in term.page("cy")


def test_a_disagreement_holds_the_student_back_until_the_instructor_settles_it(term):
    one, two = (Marker(term).give("No idea", score).give("doubles", 4).save() for score in (1, 3))
    assert "marker 1 gave 1, marker 1 gave 3" in take(term, one, two)
    assert by_hand(term) == {"ana": 4, "bo": None, "cy": 4}
    term.grade()
    assert "held back: the marks for why disagree" in notes(term) and term.export() == {"ana": 10, "cy": 10}
    instructor = Marker(term, "settle")
    assert len(instructor.cards) == 1
    take(term, instructor.give("No idea", 2).save())
    take(term, one, two)
    assert term.export()["bo"] == 8 and not notes(term) and not path_of(term, "settle").exists()


@pytest.mark.parametrize("how", ["formgrader", "accept", "the marker agrees", "a new answer"])
def test_each_way_to_end_a_disagreement(term, how):
    second = Marker(term).give("No idea", 3)
    take(term, Marker(term).give("No idea", 1).save())
    take(term, second.save())
    assert by_hand(term)["bo"] == 1 and "bo" not in term.export()
    if how == "formgrader":
        term.mark("bo", 2)
    elif how == "accept":
        term.grade(accept=("bo",))
    elif how == "a new answer":
        term.hand_in("bo", term.work(why="Now I see."))
    else:
        second.give("No idea", 1)
    assert "settle" not in take(term, second.save())
    assert term.export()["bo"] == {"formgrader": 8, "a new answer": 6}.get(how, 7)
    assert not path_of(term, "settle").exists()


def test_formgrader_is_never_overwritten_unseen(term):
    marker = Marker(term).give("No idea", 3, "From the page.").give("doubles", 4)
    term.mark("bo", 1, "From formgrader.")
    assert "marker 1 gave 3, the gradebook has 1" in take(term, marker.save())
    settled = Marker(term, "settle").give("No idea", 3, "Settled.").save()
    take(term, settled)
    assert by_hand(term)["bo"] == 3 and "Settled." in term.page("bo") and "From formgrader." in term.page("bo")

    term.mark("bo", 1)
    term.mark("ana", 2)
    assert "2 left as you have set them" in take(term, settled, marker.save())
    assert by_hand(term) == {"ana": 2, "bo": 1, "cy": 4} and len(term.export()) == 3
    assert "use formgrader: ana, bo." in take(term, marker.give("doubles", 3).save())
    assert by_hand(term) == {"ana": 2, "bo": 1, "cy": 3} and len(term.export()) == 3


def test_a_mark_for_an_answer_that_has_changed_waits_for_that_answer(term):
    saved = Marker(term).give("doubles", 4).save()
    term.hand_in("ana", term.work(why="It halves."))
    assert "The answer has changed since it was marked: ana." in take(term, saved)
    assert by_hand(term) == {"ana": None, "bo": None, "cy": 4}
    assert "has changed since it was given 4" in term.grade()["ana"]["notes"]
    assert "2 to mark, of 3" in pages(term)
    assert "has changed" not in take(term, saved, Marker(term).give("halves", 1).save())
    term.hand_in("ana", term.work(why="It doubles."))
    assert by_hand(term)["ana"] == 4
    take(term, saved)
    assert by_hand(term)["ana"] == 4 and not notes(term, "ana")


def test_there_is_one_rubric_for_the_class(term):
    pages(term, 2, 1)
    one, two = Marker(term), Marker(term, "marker-2")
    take(term, two.give("doubles", items=["Partly right"]).save())
    assert "from 2 to 3" in take(term, one.reprice("Partly right", 3).save())
    assert by_hand(term)["ana"] == 3
    assert "disagree on the points of a rubric item" in take(term, two.reprice("Partly right", 1).save())
    take(term, Marker(term, "settle").reprice("Partly right", 1.5).save())
    assert term.export() == {"ana": 7.5, "bo": 6, "cy": 7.5}
    pages(term)
    take(term, Marker(term).reprice("Partly right", 0.5).save())
    assert term.export() == {"ana": 7.5, "bo": 6, "cy": 7.5}


def test_a_page_that_is_older_than_the_points(term):
    marker = Marker(term).give("doubles", 4).give("No idea", 1)
    term.set_source(why_points=2)
    take(term, marker.save())
    assert "was given 1 by hand out of 4" in notes(term) and "held back" in notes(term, "ana")
    pages(term)
    take(term, Marker(term).give("doubles", 2).give("No idea", 1).save())
    assert not notes(term) and not notes(term, "ana")


def test_marks_follow_items_that_are_raised_to_new_points(term):
    take(term, Marker(term).give("No idea", 1).save())
    term.write("source/02-neuron/neuron.ipynb", notebook(worksheet(RIGHT, "One point each: a; b; c; d.")))
    pages(term)
    take(term, Marker(term).give("doubles", items=["A", "B", "C"]).save())
    term.write("source/02-neuron/neuron.ipynb", notebook(worksheet(RIGHT, "One point each: a; b; c; d.", why_points=8)))
    term.grade()
    assert (
        "2 to mark, of 2" in pages(term)
        and "out of 4, and is now worth 8" in notes(term)
        and term.export(points=14) == {}
    )
    assert "3 held-back" in publish_term(term.root)
    marker = Marker(term)
    for item in "ABCD":
        marker.reprice(item, 2)
    assert "Every answer has its mark" not in take(term, marker.save())
    assert by_hand(term) == {"ana": 6, "bo": 1, "cy": 6} and not notes(term, "ana") and "out of 4" in notes(term)
    assert "1 to mark, of 2" in pages(term)


def test_a_settled_mark_outlasts_all_that_markers_and_old_pages_do(term):
    pages(term, markers=2, overlap=2)
    one, two = (Marker(term, f"marker-{n}").give("No idea", n).give("doubles", 4) for n in (1, 2))
    take(term, one.save(), two.save())
    instructor, old_page = Marker(term, "settle"), Marker(term, "settle")
    take(term, instructor.give("No idea", items=["Partly right"], comment="Settled.").save())
    later = [
        one.give("No idea", 4, "Changed.").save(),
        one.give("No idea").save(),
        two.give("No idea", ask="Why?").reprice("Partly right", 3).save(),
        old_page.save(),
        old_page.give("No idea", 0).save(),
    ]
    for saved in later:
        take(term, saved)
        assert by_hand(term)["bo"] == 2 and not notes(term) and not path_of(term, "settle").exists()
        assert "<td>+2</td>" in term.page("bo") and "Settled." in term.page("bo") and "Changed" not in term.page("bo")
    assert "Your own mark stands, though a file has another; to change it, use formgrader: bo." in term.said
    assert pages(term).count("0 to mark") == 2
    assert [card["settled"] for card in Marker(term).cards if "No idea" in card["words"]] == [2]
    take(term, instructor.give("No idea", 3).save())
    assert by_hand(term)["bo"] == 3


@pytest.mark.parametrize("left", [None, "+4: Right", "+4: Right\nMine."])
def test_a_comment_that_the_instructor_deleted_stays_deleted(term, left):
    marker = Marker(term).give("No idea", items=["Right"], comment="Rude.")
    take(term, marker.save())
    with term.gradebook() as book:
        book.find_comment("why", "neuron", "02-neuron", "bo").manual_comment = left
        book.db.commit()
    take(term, marker.save())
    (term.root / "gradebook.db").unlink()
    take(term, marker.give("No idea", items=["Right"], comment="Rude.").save())
    with term.gradebook() as book:
        assert book.find_comment("why", "neuron", "02-neuron", "bo").manual_comment == left
    take(term, marker.give("No idea", 1, "Rude.").save())
    assert by_hand(term)["bo"] == 1 and "Rude" not in term.page("bo")


def test_feedback_lists_the_items_that_were_missed_and_none_that_contradict_the_score(term):
    term.write("source/02-neuron/neuron.ipynb", notebook(worksheet(RIGHT, "A model. One point each: ab; cd; ef; gh.")))
    pages(term)
    take(term, Marker(term).give("No idea", items=["Ab", "Ef"], comment="Be **bold**.").save())
    page = term.page("bo")
    assert "<td>+1</td><td>Ab</td>" in page and "<td>Missed (1)</td><td>Cd</td>" in page and "<strong>bold" in page
    term.mark("bo", 4)
    term.grade()
    assert "Missed" not in term.page("bo") and "Ab" not in term.page("bo") and "<strong>bold" in term.page("bo")


def test_a_score_above_the_points_never_lets_a_markers_older_one_count(term):
    take(term, Marker(term).give("No idea", 3).save())
    term.mark("bo", 40)
    assert "bo" not in term.export() and "has 40 by hand" in notes(term)
    assert "2 to mark" in pages(term)
    take(term, Marker(term).give("No idea", 4).save())
    assert term.export()["bo"] == 10


def test_a_settled_mark_waits_after_new_points_until_it_is_marked_out_of_them(term):
    guide = "A model. One point each: a; b; c; d."
    term.write("source/02-neuron/neuron.ipynb", notebook(worksheet(RIGHT, guide)))
    pages(term)
    take(term, Marker(term).give("No idea", items=["A"]).save(), Marker(term).give("No idea", items=["A", "B"]).save())
    old_page = Marker(term)
    take(term, Marker(term, "settle").give("No idea", 3).save())
    take(term, old_page.give("No idea", items=["D"]).save(), Marker(term).save())
    term.write("source/02-neuron/neuron.ipynb", notebook(worksheet(RIGHT, guide, why_points=8)))
    term.grade()
    pages(term)
    marker = Marker(term)
    for item in "ABCD":
        marker.reprice(item, 2)
    take(term, marker.save())
    assert by_hand(term)["bo"] == 3 and "out of 4, and is now worth 8" in notes(term)
    take(term, marker.give("No idea", 6).save())
    assert by_hand(term)["bo"] == 6 and not notes(term)


def test_accepting_a_dispute_settles_it_only_if_it_has_one_score(term):
    asking = Marker(term).give("doubles", 3, ask="Is it?").give("No idea", 1)
    take(term, asking.save(), Marker(term).give("No idea", 2).save())
    term.grade(accept=("all",))
    assert "Not accepted: bo. A disputed answer has no one score" in term.said
    assert term.export() == {"ana": 9, "cy": 9}


def test_a_score_that_is_cleared_in_formgrader_is_marked_afresh(term):
    first = Marker(term).give("doubles", 3).save()
    take(term, first)
    term.mark("ana", None)
    take(term, first)
    assert by_hand(term) == {"ana": None, "bo": None, "cy": 3} and "2 to mark, of 3" in pages(term)
    marker = Marker(term)
    marker.cards = [card for card in marker.cards if card["id"] not in {edit["on"] for edit in marker.edits}]
    take(term, marker.give("doubles", 1).save())
    assert by_hand(term) == {"ana": 1, "bo": None, "cy": 3}


def test_a_note_for_the_instructor_reaches_no_student(term):
    take(term, Marker(term).give("No idea", 2, "See me.", ask="Is this copied?").save())
    assert "marker 1 asks you to look at why" in notes(term) and by_hand(term)["bo"] is None
    assert "Is this copied?" in Marker(term, "settle").source
    term.mark("bo", 2)
    term.grade()
    assert "copied" not in term.page("bo") and not notes(term)


def test_a_file_that_cannot_be_used_is_named_and_nothing_is_imported(term):
    good = Marker(term).give("doubles", 4).save()
    text = good.read_text()
    fields = json.loads(text)
    bad = {
        "cut short": text[:200],
        "web page": path_of(term).read_text(encoding="utf-8"),
        "not a file that a marking page saved": "[]",
        "marks for '03'": json.dumps(fields | {"pile": "x", "edits": [], "assignment": "03"}),
        "another course": json.dumps(fields | {"pile": "x", "edits": []}),
        "newer nnkit": json.dumps(fields | {"version": 2}),
        "typed": text.replace('"typed": 4', '"typed": "4"'),
        "NaN": text.replace('"typed": 4', '"typed": NaN'),
        "rubric item that is not there": text.replace('"items": []', '"items": ["x"]'),
    }
    for cause, content in bad.items():
        with pytest.raises(UserError, match=f"bad.json .*{cause}.*Nothing was imported"):
            take(term, good, term.write("bad.json", content))
    assert set(by_hand(term).values()) == {None}
    take(term, term.write("notepad.txt", text.encode("utf-16")))
    assert by_hand(term)["ana"] == 4
