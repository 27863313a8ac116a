"""Extract what a student wrote, question by question."""

from collections import defaultdict
from dataclasses import dataclass

from nnkit.runtime.notebooks.cells import Cell
from nnkit.runtime.notebooks.merge import Entry
from nnkit.runtime.notebooks.typed_lines import typed_part
from nnkit.runtime.notebooks.written_answers import is_prose

LONGEST = 20_000  # characters of one answer that are read


@dataclass(frozen=True)
class Answer:
    """A student's text for one question. Wrong answers that gave the same result on every case have an equal `bug`."""

    question: str
    text: str
    is_code: bool
    bug: str = ""


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _question_of(cell: Cell, questions: list[Cell], last: str) -> str:
    """Find the question for a cell that the student added: the one whose function it defines, or the one above."""
    return next((each.grade_id for each in questions if each.defines & cell.defines), last)


def answers_in(entries: list[Entry], blank: list[Cell]) -> list[Answer]:
    """Collect the student's code and prose for each question. `blank` is the worksheet as it was handed out."""
    questions = [cell for cell in blank if cell.answer]
    named = [cell.grade_id for cell in questions or blank if cell.grade_id]
    last = named[0] if named else "the notebook"
    texts: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for entry in entries:
        cell = entry.cell
        if cell.answer or (cell.points and not cell.graded):  # the second is one of nbgrader's tasks
            last = cell.grade_id
        if entry.place is None:
            texts[_question_of(cell, questions, last), not is_prose(cell)].append(cell.without_pictures)
        elif entry.edited and cell.answer:
            texts[last, cell.code].append(cell.without_pictures)
        elif entry.edited and (typed := typed_part(cell, blank[entry.place])):
            texts[last, cell.code].append(typed.without_pictures)
    return [
        Answer(question, with_line_feeds("\n\n".join(parts))[:LONGEST], is_code)
        for (question, is_code), parts in texts.items()
    ]
