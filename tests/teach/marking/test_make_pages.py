"""What goes onto the markers' pages. Every student is made up."""

import pytest

from nnkit.teach.grading import rubric
from nnkit.teach.marking.anonymity import STRUCK, Censor
from nnkit.teach.records.people import Person
from tests.teach.marking.marking import Marker, graded, pages

AUTHOR = Person("20417", "Adam Sørlie", ["asorlie@example.edu"])
CLASS = [AUTHOR, Person("20418", "Zoë Quill"), Person("20419", "小明 王")]
CENSOR = Censor(CLASS, {"adam", "is", "faster", "than", "sgd"})


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("By Adam Sorlie, id 20417.", "By #, id #."),
        ("SØRLIE here, asorlie@example.edu", "# here, #"),
        ("Adam is faster than SGD.\n\nAdam", "Adam is faster than SGD.\n\n#"),
        ("I asked Zoe, who got 0.20417.", "I asked #, who got 0.20417."),
        ("我和王小明讨论过。", "我和#讨论过。"),
        (r"See C:\Users\somebody\a.png", r"See C:\Users\#\a.png"),
    ],
)
def test_names_go_and_the_answer_stays(written, shown):
    assert CENSOR.without_names(written, [AUTHOR]) == shown.replace("#", STRUCK)


@pytest.mark.parametrize(
    ("guide", "items"),
    [
        ("**Marking guide.** One point each: linear; slope $a; b$.", [("Linear", 1), ("Slope $a; b$", 1)]),
        ("- The sign (2 points)\n- An example (0.5 points)", [("The sign", 2), ("An example", 0.5)]),
        ("Any sensible answer will do.", []),
    ],
)
def test_the_guide_gives_the_first_items(guide, items):
    assert rubric.criteria(guide) == items


def test_the_source_of_a_page_names_nobody(term):
    pages(graded(term, {"ana": "I am Ana Quill, and it doubles.", "bo": "Okoro here. Rey helped me."}))
    page = Marker(term)
    assert len(page.cards) == 2
    assert not [name for name in ("Quill", "Okoro", "Rey ", '"ana"', '"bo"') if name in page.source]


def test_late_work_leaves_each_marker_their_own_answers(term):
    def dealt():
        return [{card["words"] for card in Marker(term, f"marker-{number}").cards} for number in (1, 2)]

    pages(graded(term, {"ana": "Alpha", "bo": "Beta"}), markers=2)
    before = dealt()
    assert sorted(map(sorted, before)) == [["Alpha"], ["Beta"]]
    term.hand_in("cy", term.work(why="Gamma"))
    pages(term)
    assert [now - {"Gamma"} for now in dealt()] == before and sum("Gamma" in now for now in dealt()) == 1
    pages(term, overlap=2)
    assert dealt() == [{"Alpha", "Beta", "Gamma"}] * 2
