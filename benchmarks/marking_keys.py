"""The keys that it takes to mark the demo class's written answers, on `nnkit mark`'s page and in formgrader.

Run: python -m benchmarks.marking_keys. Both are driven in Chromium, by their keyboard shortcuts. Each answer earns a
random choice of the guide's items. Formgrader is given the same scores, once bare and once with the words that the
items put into a student's feedback. Nobody reads anything, so the seconds are those of the pages alone.
"""

import random
import shutil
import tempfile
import time
from pathlib import Path
from typing import TYPE_CHECKING

from nbgrader.api import Gradebook

from benchmarks.grading_speed import run
from nnkit.teach import demo
from tools import browser

if TYPE_CHECKING:
    from playwright.sync_api import Page

QUESTION, ITEMS = "never_settles", "123"
IS_READY = "(id) => location.href.includes(id) && window.formgrader?.grades?.loaded && formgrader.comments?.loaded"
# Formgrader gives a box the focus only once MathJax, which it fetches from the internet, has said that it is ready.
NO_MATHJAX = "window.MathJax = {Hub: {Config() {}, Startup: {signal: {Interest: (tell) => tell('End')}}}}"

Marks = dict[str, tuple[float, str]]  # a score and a comment, by the id of the submitted notebook


class Keyboard:
    """Counts what is pressed. A key with Ctrl or Shift counts as one."""

    def __init__(self, page: "Page") -> None:
        self.page, self.count, self.start = page, 0, time.perf_counter()

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)
        self.count += len(keys)

    def write(self, text: str) -> None:
        self.page.keyboard.insert_text(text)
        self.count += len(text)

    def report(self, title: str, answers: int) -> None:
        seconds = time.perf_counter() - self.start
        print(f"{title}: {self.count} keys, or {self.count / answers:.1f} for each of {answers}, and {seconds:.0f} s")


def marks_in(course: Path) -> Marks:
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        found = {}
        for notebook in book.notebook_submissions("neuron", demo.CHAPTER):
            score = book.find_grade(QUESTION, "neuron", demo.CHAPTER, notebook.student.id).manual_score
            comment = book.find_comment(QUESTION, "neuron", demo.CHAPTER, notebook.student.id).manual_comment
            if score is not None:
                found[notebook.id] = score, comment or ""
        return found


def on_our_page(page: "Page", course: Path) -> None:
    run(course, "nnkit", "mark", demo.CHAPTER)
    keyboard, rng = Keyboard(page), random.Random(0)
    page.goto((course / f"grades/{demo.CHAPTER}-marker-1.html").as_uri())
    for _ in range(page.locator("#list button").count()):
        earned = [item for item in ITEMS if rng.random() < 0.6]
        keyboard.press(*(["f"] if len(earned) == len(ITEMS) else earned or ["0"]), "Enter")
    with page.expect_download() as download:
        keyboard.press("Control+s")
    keyboard.report("nnkit mark, with comments", page.locator("#list button").count())
    download.value.save_as(course / "marks.json")
    run(course, "nnkit", "mark", demo.CHAPTER, "--import", "marks.json")


def in_formgrader(page: "Page", course: Path, marks: Marks, *, with_comments: bool) -> None:
    """Ctrl and the full stop go to the same box of the next submission, so the question is found only once."""
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        notebooks = sorted(each.id for each in book.notebook_submissions("neuron", demo.CHAPTER))
    with browser.jupyterlab(course) as (address, token):
        page.add_init_script(NO_MATHJAX)
        page.goto(f"{address}/formgrader?token={token}")
        keyboard = Keyboard(page)
        page.goto(f"{address}/formgrader/submissions/{notebooks[0]}/")
        for notebook in notebooks:
            page.wait_for_function(IS_READY, arg=notebook)
            while page.evaluate("document.activeElement.id") != QUESTION:
                keyboard.press("Shift+Tab")
            if notebook in marks:
                score, comment = marks[notebook]
                keyboard.write(f"{score:g}")
                if with_comments and comment:
                    while page.evaluate("document.activeElement.id") != f"{QUESTION}-comment":
                        keyboard.press("Tab")
                    keyboard.write(comment)
            keyboard.press("Control+.")
        page.wait_for_function("location.href.includes('/gradebook/')")
        keyboard.report(f"formgrader, {'with' if with_comments else 'without'} comments", len(marks))
    given = marks_in(course)
    same = sum(given.get(name) == (score, comment if with_comments else "") for name, (score, comment) in marks.items())
    print(f"  the gradebook has the same for {same} of {len(marks)}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, browser.page() as page:
        ours = Path(scratch, "ours")
        demo.make(ours)
        run(ours, "nnkit", "grade", demo.CHAPTER, "download.zip", "--roster", demo.ROSTER)
        bare, commented = (shutil.copytree(ours, Path(scratch, name)) for name in ("bare", "commented"))
        on_our_page(page, ours)
        in_formgrader(page, bare, marks_in(ours), with_comments=False)
        in_formgrader(page, commented, marks_in(ours), with_comments=True)


if __name__ == "__main__":
    main()
