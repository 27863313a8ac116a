"""The page in Chromium, from the first key to the gradebook. Every student is made up."""

from playwright.sync_api import expect

from tests.teach.marking.marking import Marker, by_hand, graded, pages, path_of, take
from tests.terms import RIGHT, notebook, worksheet

GUIDE = "**Marking guide.** One point each: it is linear; the slope is $2$; an example; a picture."
ANSWERS = {"ana": "Alpha <script>document.title = 'ran'</script>", "bo": "Beta $x^2$", "cy": "Gamma"}
REFUSE = "Storage.prototype.setItem = () => { throw new DOMException('Full', 'QuotaExceededError') }"


def opened(context, path):
    tab = context.new_page()
    tab.set_default_timeout(30_000)
    tab.on("pageerror", lambda error: tab.faults.append(error))
    tab.faults = []
    tab.goto(path.as_uri())
    return tab


def press(tab, keys):
    for key in keys.split():
        tab.keyboard.press(key)


def go_to(tab, words):
    tab.locator("#list button", has_text=words).click()


def saved(tab, path):
    with tab.expect_download() as download:
        tab.keyboard.press("Control+s")
    download.value.save_as(path)
    assert tab.faults == []
    return path


def test_a_markers_day(term, page, tmp_path):
    term.write("source/02-neuron/neuron.ipynb", notebook(worksheet(RIGHT, GUIDE)))
    pages(graded(term, ANSWERS))
    computer, other_computer = (page.context.browser.new_context() for _ in range(2))
    tab = opened(computer, path_of(term))
    expect(tab.locator("#items math")).to_have_count(1)

    go_to(tab, "Alpha")
    press(tab, "Enter")  # which gives no 0 by accident
    expect(tab.locator("#answer")).to_contain_text("<script>")
    press(tab, "1 2 n")
    tab.keyboard.type("<i>Untidy")
    press(tab, "Tab - 0 , 5 Enter")
    expect(tab.locator("#score")).to_have_value("1.5")
    go_to(tab, "Beta")
    press(tab, "s f u t 2 5")  # 25 is too many, and must not leave 2
    press(tab, "Escape c")
    tab.keyboard.type("Half typ")
    tab.close()

    tab, second_tab = opened(computer, path_of(term)), opened(computer, path_of(term))
    expect(tab.locator("#count")).to_have_text("2 of 3 marked")
    expect(tab.locator("#answer")).to_have_text("Gamma")
    second_tab.locator("#full").click()
    expect(tab.locator("#count")).to_have_text("3 of 3 marked")
    first = saved(tab, tmp_path / "first.json")
    take(term, first)
    assert by_hand(term) == {"ana": 1.5, "bo": 1.5, "cy": 4}
    assert "<td>-0.5</td><td>&lt;i&gt;Untidy</td>" in term.page("bo") and "Half typ" in term.page("bo")

    other_computer.add_init_script(REFUSE)
    tab = opened(other_computer, path_of(term))
    expect(tab.locator("#danger")).to_be_visible()
    tab.set_input_files("#chooser", first)
    expect(tab.locator("#count")).to_have_text("3 of 3 marked")
    tab.locator(".item", has_text="Untidy").get_by_text("Edit").click()
    tab.keyboard.type("-2\n")
    go_to(tab, "Gamma")
    press(tab, "4")
    take(term, saved(tab, tmp_path / "second.json"))
    assert by_hand(term) == {"ana": 0, "bo": 0, "cy": 3} and "disagree" not in term.said

    # Back at the first computer, which has not seen that correction, and on a page made again after late work
    term.hand_in("ana", term.work(why="Delta"))
    second_tab.bring_to_front()
    press(second_tab, "0")
    take(term, saved(second_tab, tmp_path / "third.json"))
    assert "cy" not in term.export()
    pages(term)
    second_tab.reload()
    expect(second_tab.locator("#count")).to_have_text("1 of 3 marked")
    expect(second_tab.locator("#list [data-score='·']")).to_have_text("Delta")
    tab = opened(computer, path_of(term, "settle"))
    expect(tab.locator("#count")).to_have_text("0 of 1 marked")
    tab.get_by_role("button", name="Give 3").click()
    take(term, saved(tab, tmp_path / "settled.json"))
    assert term.export()["cy"] == 9


def test_a_decision_that_is_taken_back_leaves_the_disagreement(term, page, tmp_path):
    pages(graded(term))
    take(term, *(Marker(term).give("No idea", score).save() for score in (1, 3)))
    page_as_issued = term.write("settle.html", path_of(term, "settle").read_bytes())
    tab = opened(page.context.browser.new_context(), page_as_issued)
    for keys in ("1 u", "1 1", "f x", "c a Escape"):
        press(tab, keys)
        tab.reload()
        expect(tab.get_by_role("button", name="Give 3")).to_be_visible()
        assert "marker 1 gave 1, marker 1 gave 3" in take(term, saved(tab, tmp_path / "undecided.json"))
    tab.get_by_role("button", name="Give 3").click()
    take(term, saved(tab, tmp_path / "settled.json"))
    assert term.export()["bo"] == 9


def test_a_note_for_the_instructor_is_private_and_a_settled_mark_is_locked(term, page, tmp_path):
    pages(graded(term, {"ana": "Alpha", "bo": "Beta"}))
    computer = page.context.browser.new_context()
    tab = opened(computer, path_of(term))
    go_to(tab, "Alpha")
    press(tab, "2 ?")
    tab.keyboard.type("suspect cheating here\n")
    go_to(tab, "Beta")
    press(tab, "s")
    take(term, saved(tab, tmp_path / "marks.json"))
    instructor = opened(computer, path_of(term, "settle"))
    expect(instructor.locator("#doubts")).to_contain_text("suspect cheating here")
    instructor.get_by_role("button", name="Give 2").click()
    take(term, saved(instructor, tmp_path / "settled.json"))
    assert by_hand(term) == {"ana": 2, "bo": 2} and "suspect" not in term.page("ana") + term.page("bo")

    pages(term)
    tab.reload()
    go_to(tab, "Alpha")
    press(tab, "f")
    expect(tab.locator("#message")).to_contain_text("Only the instructor")
    expect(tab.locator("#score")).to_have_value("2")


def test_the_page_and_the_gradebook_agree_after_a_change_of_points(term, page, tmp_path):
    term.write("source/02-neuron/neuron.ipynb", notebook(worksheet(RIGHT, GUIDE)))
    pages(graded(term, {"ana": "Alpha"}))
    take(term, Marker(term).give("Alpha", items=["It is linear", "An example"]).save())
    term.write("source/02-neuron/neuron.ipynb", notebook(worksheet(RIGHT, GUIDE, why_points=8)))
    term.grade()
    pages(term)
    tab = opened(page.context.browser.new_context(), path_of(term))
    expect(tab.locator("#count")).to_have_text("0 of 1 marked")
    tab.locator(".item", has_text="An example").get_by_text("Edit").click()
    tab.keyboard.type("5\n")
    expect(tab.locator("#count")).to_have_text("1 of 1 marked")
    expect(tab.locator("#score")).to_have_value("6")
    take(term, saved(tab, tmp_path / "marks.json"))
    assert by_hand(term) == {"ana": 6}
