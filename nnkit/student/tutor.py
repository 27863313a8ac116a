"""Hints, one at a time, and worked solutions."""

import difflib
import re
from collections import Counter
from pathlib import Path

from nnkit.checks import catalogue, history
from nnkit.checks.exercise import Exercise, Question
from nnkit.checks.sealed import hints_of, sealed_in
from nnkit.checks.verdict import Verdict
from nnkit.runtime.notebooks.anchors import anchor
from nnkit.runtime.notebooks.cells import read
from nnkit.runtime.notebooks.shipped import notebooks

# As seen from a worksheet, from a lecture, and from the top of a workbook
LECTURE_FOLDERS = (Path("../../lectures"), Path("../lectures"), Path("lectures"))

_asked = Counter[str]()  # how many hints this kernel has shown, for each exercise
_withheld = False


class Text(str):
    """Markdown, which a notebook shows formatted."""

    def _repr_markdown_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return str(self)


def _unknown(name: str) -> Text:
    close = difflib.get_close_matches(name, catalogue.ids(), n=1)
    return Text(f"The workbook has nothing on `{name}`." + (f" Did you mean `{close[0]}`?" if close else ""))


def _ask_for_a_name(function: str) -> Text:
    return Text(f'Say which exercise you mean, as in `nnkit.{function}("relu")`.')


def _declaration(name: str) -> Exercise | Question | None:
    if not catalogue.is_private(name):
        return catalogue.declaration(name)
    sealed = sealed_in(Path(), name).get(name)
    return hints_of(sealed) if sealed else None


def _last_failed() -> str | None:
    """Find the exercise that was checked last, of those that do not pass. One that has been begun comes first."""
    failing = [name for name, attempt in reversed(history.attempts.items()) if attempt.failure]
    return next(filter(_last_failure, failing), failing[0] if failing else None)


def hint(exercise: object = None) -> Text:
    """What your last check found, and one more hint than you have seen.

    Give the exercise's name, or your function. With neither, the hint is for the last check that failed.
    """
    if exercise is None:
        name = _last_failed()
        return Text(f"**For `{name}`**\n\n{hint(name)}") if name else _ask_for_a_name("hint")
    name = str(getattr(exercise, "__name__", exercise))
    declared = _declaration(name)
    if declared is None:
        return _unknown(name)
    hints = declared.hints
    seen = min(_asked[name] + 1, len(hints))
    _asked[name] = seen
    paragraphs = []
    if failure := _last_failure(name):
        paragraphs.append(f"**Start from what your last check found.**\n\n{_fenced(failure.message)}")
    paragraphs += [f"**Hint {i} of {len(hints)}.** {text}" for i, text in enumerate(hints[:seen], start=1)]
    if not hints and catalogue.is_private(name):
        paragraphs.append(f"`{name}` is your instructor's own exercise, and has no hints.")
    paragraphs.append(_lecture_reference(declared, lectures_nearby(name)))
    paragraphs.append("*Run this again for the next hint.*" if seen < len(hints) else _offer_of_solution(name))
    return Text(_joined(paragraphs))


def folded_hints(declared: Exercise | Question, lectures: Path | None, failure: Verdict | None = None) -> str:
    """Markdown in which a click unfolds one hint, and with it the line that unfolds the next. It needs no kernel.

    `lectures` is the folder to link to. `failure` is the failed check that stands just above.
    """
    hints = list(declared.hints)
    if not hints:
        return ""
    hints[0] = _joined([_pointer_to_failure(failure), hints[0], _lecture_reference(declared, lectures)])
    inner = _offer_of_solution(declared.id)
    for number in range(len(hints), 0, -1):
        summary = f"<details><summary><b>Hint {number} of {len(hints)}</b> (click to open)</summary>"
        inner = _joined([summary, hints[number - 1], inner, "</details>"])
    return inner


def lectures_nearby(name: str) -> Path | None:
    """Find the folder with an exercise's lecture, relative to the current one, if the student has it."""
    for folder in LECTURE_FOLDERS:
        if (folder / f"{catalogue.chapter_of(name)}.ipynb").is_file():
            return folder
    return None


def _last_failure(name: str) -> Verdict | None:
    """Return the verdict of an exercise's last check, if it was attempted and failed."""
    attempt = history.attempts.get(name)
    failure = attempt.failure if attempt else None
    return failure if failure and failure.status != "not attempted" else None


def _pointer_to_failure(failure: Verdict | None) -> str:
    if failure is None or failure.status == "not attempted":
        return ""
    where = f", at line {failure.lines[0]}" if failure.lines else ""
    if failure.mistakes:
        return f"Start from what the check found above{where}. Mend that and check again. If you are still stuck:"
    return f"Start from what the check found above{where}. Follow its input through your code by hand."


def _lecture_reference(declared: Exercise | Question, lectures: Path | None) -> str:
    """Write a sentence that names the lecture's section."""
    if declared.lecture and catalogue.is_private(declared.id):
        return f"The lecture teaches this in “{declared.lecture}”."
    chapter = catalogue.chapter_of(declared.id)
    if not (chapter and declared.lecture):
        return ""
    section = f"“{declared.lecture}”"
    if lectures is not None:
        section = f"[{declared.lecture}]({lectures.as_posix()}/{chapter}.ipynb#{anchor(declared.lecture)})"
    return f"Lecture {int(chapter[:2])} teaches this in {section}."


def _offer_of_solution(name: str) -> str:
    if _withheld or catalogue.is_private(name):
        return ""
    return f'*Still stuck? Run* `nnkit.solution("{name}")` *in a new cell.*'


def _fenced(text: str) -> str:
    """Format text as a block of code, with a fence longer than any run of backticks in it."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}text\n{text}\n{fence}"


def _joined(paragraphs: list[str]) -> str:
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)


def solution(exercise: object = None) -> Text:
    """An exercise's worked solution with its reasoning, or a written question's model answer."""
    if exercise is None:
        return _ask_for_a_name("solution")
    name = str(getattr(exercise, "__name__", exercise))
    if catalogue.is_private(name):
        return Text(f"`{name}` is your instructor's own exercise, so the workbook has no solution to it.")
    if _withheld:
        return Text(f'Your instructor has turned the worked solutions off. `nnkit.hint("{name}")` still works.')
    declared = catalogue.declaration(name)
    if declared is None:
        return _unknown(name)
    cell = next(cell for path in notebooks("solutions") for cell in read(path) if cell.grade_id == name)
    text = re.sub(r"^.*(BEGIN|END) SOLUTION.*\n?", "", cell.source, flags=re.M).strip()
    if isinstance(declared, Exercise):
        return Text(f"```python\n{text}\n```\n\n{declared.reasoning}")
    return Text(text)


def withhold_solutions() -> None:
    """Turn `solution` off in this kernel. A hand-out's first cell calls this."""
    global _withheld
    _withheld = True
