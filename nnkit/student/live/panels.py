"""The marks so far, as HTML and as plain text.

Each panel says its state with a sign and in words, as well as in colour. The tints are translucent and the text keeps
the theme's colour, so one style serves light and dark themes.
"""

from dataclasses import dataclass
from html import escape

from nnkit.student.live.marks import AnswerMarks, LiveMarks, State
from nnkit.student.live.open_worksheet import CheckCell

Bundle = dict[str, str]  # what Jupyter displays, by media type

GREEN, RED, GREY = "0, 158, 115", "213, 94, 0", "128, 128, 128"


@dataclass(frozen=True)
class Style:
    """How a state is shown. `step` is what to do about an answer in that state, with {} for its name."""

    sign: str
    words: str
    colour: str
    step: str = ""


STYLES: dict[State, Style] = {
    "passed": Style("✓", "Passed", GREEN),
    "not passing": Style("✗", "Not passing yet", RED, "mend {}, run its cell, and check it again"),
    "never ends": Style("✗", "Does not finish", RED, "make {} finish, run its cell, and check it again"),
    "out of date": Style("✗", "Its cell failed or has changed", RED, "mend the cell of {}, run it, and check again"),
    "changed": Style("↻", "Changed since its check", GREY, "check {} again"),
    "not checked": Style("○", "Not checked yet", GREY, "run each check of {}"),
    "not judged": Style("?", "Not judged until grading", GREY),
    "not written": Style("○", "Not written yet", GREY, "write {}, run its cell, and check it"),
    "not run": Style("○", "Not run yet", GREY, "run the cell with your answer to {}, and check it"),
}


def status_line(marks: LiveMarks, test: CheckCell) -> Bundle:
    """Draw the line below a check: its own state, and the marks so far."""
    state_style = STYLES[marks.state_of(test)]
    verdict = f"{state_style.sign} {state_style.words}"
    scores = f"{_score(marks.state_of(test), marks.score_of(test))} of {test.cell.points:g} here · {_total(marks)}"
    html = _box(state_style.colour, f"<b>{verdict}</b> · {escape(scores)}")
    return {"text/html": html, "text/plain": f"{verdict} · {scores}"}


def summary(marks: LiveMarks) -> Bundle:
    """Draw every answer's state and marks, and what to do next."""
    rows = marks.by_answer()
    title = f"Where you stand: {_total(marks)}"
    steps = _next_steps(marks, rows)
    table = "".join(map(_table_row, rows))
    paragraphs = "".join(f"<div>{escape(step)}</div>" for step in steps)
    colour = GREEN if all(row.state == "passed" for row in rows) else GREY
    html = _box(colour, f'<b>{escape(title)}</b>{paragraphs}<table style="margin: 0.5em 0">{table}</table>')
    lines = ["  " + "  ".join(_columns(row)) for row in rows]
    return {"text/html": html, "text/plain": "\n".join([title, *steps, *lines])}


def _score(state: State, score: float) -> str:
    if state != "not judged":
        return f"{score:g}"
    return f"at least {score:g}" if score else "?"


def _total(marks: LiveMarks) -> str:
    tests = marks.worksheet.tests
    score = sum(map(marks.score_of, tests))
    points = sum(test.cell.points for test in tests)
    whose = "" if marks.worksheet.is_own else ", by the points in nnkit's own copy of this worksheet"
    return f"{score:g} of {points:g} automatic marks so far{whose}"


def _next_steps(marks: LiveMarks, rows: list[AnswerMarks]) -> list[str]:
    worksheet = marks.worksheet
    todo = next((row for row in rows if row.state not in ("passed", "not judged")), None)
    steps = ["Every check passes. Save the worksheet before you hand it in."]
    if waiting := ", ".join(row.name for row in rows if row.state == "not judged"):
        steps = [f"No check fails, but only grading can judge {waiting}. Save the worksheet before you hand it in."]
    if todo:
        heading = worksheet.heading_over(worksheet.answers[todo.name]) if todo.name in worksheet.answers else ""
        where = f" It is under “{heading}”." if heading else ""
        steps = [f"Next, {STYLES[todo.state].step.format(todo.name)}.{where}"]
    if worksheet.written_points:
        steps.append(f"Written answers are marked by hand, out of {worksheet.written_points:g}.")
        steps.append("To type one, click it and press Enter.")
    return steps


def _columns(row: AnswerMarks) -> list[str]:
    state_style = STYLES[row.state]
    return [row.name, f"{state_style.sign} {state_style.words}", f"{_score(row.state, row.score)} of {row.points:g}"]


def _table_row(row: AnswerMarks) -> str:
    style = f"text-align: left; background-color: rgba({STYLES[row.state].colour}, 0.14)"
    return "<tr>" + "".join(f'<td style="{style}">{escape(text)}</td>' for text in _columns(row)) + "</tr>"


def _box(colour: str, html: str) -> str:
    tint = f"border-left: 5px solid rgb({colour}); background-color: rgba({colour}, 0.18)"
    style = f"{tint}; padding: 0.4em 0.8em; margin-top: 0.3em"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{html}</div>'
