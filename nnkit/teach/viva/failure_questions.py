"""How a call fails, and whether a student could have seen it coming."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from nnkit.teach.viva.questions import VivaQuestion
from nnkit.teach.viva.sites import FILE, CodeSite
from nnkit.teach.viva.traced_call import Calculation, TracedCall, last_line, place
from nnkit.teach.viva.tracing import Dependencies

FORESEEABLE = (ValueError, IndexError, KeyError, RuntimeError, TypeError, NameError, AttributeError, ZeroDivisionError)
CAUSES = {
    "axis .* out of bounds|Dimension out of range|tuple index out of range": "there is no such axis or entry",
    "out of (bounds|range)": "an index is out of range",
    "too many indices|invalid index to scalar": "there are more indices than axes",
    "shape|broadcast|mismatch|dimension|size of tensor|with a sequence": "the shapes do not fit",
}


@dataclass(frozen=True)
class PredictableCrash:
    statement: CodeSite
    working: Calculation
    answer: str
    notes: list[str]
    is_about_shapes: bool


def failure_of(traced: TracedCall) -> PredictableCrash | None:
    """How the call fails, if it does so in the listing and a student could see it coming."""
    trace = traced.trace
    if not isinstance(trace.error, FORESEEABLE) or trace.unfinished is None:
        return None
    statement, ready = trace.unfinished
    if statement not in traced.statements or not statement.node.lineno <= _line_of(trace.error) <= last_line(statement):
        return None
    needs = Dependencies()
    for step in ready:
        needs |= step.needs
    needs = needs if isinstance(trace.error, ZeroDivisionError) else trace.for_shape(needs)
    working = traced.working(needs | trace.route)
    if working is None:
        return None
    notes = []
    for step in ready:
        if step.seen.shape:
            notes.append(f"`{step.subject}` has shape `{step.seen.shape}`")
        elif step.seen.text and not step.seen.text.startswith(step.subject):
            notes.append(f"`{step.subject}` is `{step.seen.text}`")
    message = re.sub(r",? with gufunc signature \S+", "", str(trace.error).strip().split("\n")[0]).replace("`", "'")
    error = f"{type(trace.error).__name__}: {textwrap.shorten(message, 130, placeholder='…')}"
    notes = [note for note in notes if len(note) < 90][-3:]
    for pattern, cause in CAUSES.items():
        if isinstance(trace.error, ValueError | IndexError | RuntimeError) and re.search(pattern, message):
            return PredictableCrash(
                statement, working, f"It fails in {place(statement)}: {cause}.", [*notes, error], True
            )
    return PredictableCrash(statement, working, f"It fails in {place(statement)}. {error}", notes, False)


def _line_of(error: BaseException) -> int:
    """The innermost line of the program on the way to an error."""
    line, link = 0, error.__traceback__
    while link:
        if link.tb_frame.f_code.co_filename == FILE:
            line = link.tb_lineno
        link = link.tb_next
    return line


def questions(traced: TracedCall) -> Iterator[VivaQuestion]:
    """Ask where a call fails. The checks may have told the student already, so it gets no merit."""
    found = failure_of(traced)
    if found and found.statement in traced.askable:
        text = f"{traced.suppositions(found.working)}This call fails. In which line, and why?"
        line, shown = found.statement.node.lineno, traced.lines_for(traced.trace.lines)
        yield VivaQuestion(
            "failure", traced.call, text, found.answer, line, "", shown, found.working.effort, 0, found.notes
        )
