"""What a student waits for. Run: python -m benchmarks.student_speed

Targets: `nnkit check` 3 times faster than `nbgrader validate`, and the playground at 10 frames a second.
"""

import shutil
import tempfile
from pathlib import Path

from benchmarks.grading_speed import run
from nnkit.runtime.notebooks.shipped import notebooks
from tools import browser

COUNT_FRAMES = """() => new Promise(done => {
    const status = [...document.querySelectorAll(".widget-html-content")].find(e => e.innerText.startsWith("Epoch"));
    const seen = new Set(), look = () => { seen.add(status.textContent); requestAnimationFrame(look) };
    look();
    setTimeout(() => done((seen.size - 1) / 10), 10000);
})"""


def frames_per_second(folder: Path) -> float:
    """The distinct frames that Chromium paints in ten seconds of training on the circles."""
    with browser.jupyterlab(folder, "nnkit", "start") as (address, token), browser.page() as page:
        page.goto(f"{address}/lab/tree/lectures/playground.ipynb?token={token}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        page.get_by_role("button", name="Play", exact=True).click()
        return page.evaluate(COUNT_FRAMES)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for path in notebooks("solutions"):
            shutil.copy(path, folder)
            ours, theirs = (
                run(folder, *words, path.name)[0] for words in (("nnkit", "check"), ("nbgrader", "validate"))
            )
            print(f"{path.parent.name:20} nnkit check {ours:4.1f} s, validate {theirs:4.1f} s: {theirs / ours:.1f}x")
        print(f"the playground: {frames_per_second(folder):.0f} frames a second")


if __name__ == "__main__":
    main()
