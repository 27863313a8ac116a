"""What a viva is made of. The code and the call are printed exactly as they are run."""

import textwrap
from dataclasses import dataclass
from typing import Literal

Kind = Literal["value", "shape", "count", "change", "failure"]
WIDTH = 100  # characters of code in a printed row


def rows_of(text: str) -> int:
    """How many printed rows some code takes."""
    return sum(len(textwrap.wrap(line, WIDTH, tabsize=4, break_on_hyphens=False)) or 1 for line in text.split("\n"))


@dataclass(frozen=True)
class Listing:
    """An answer with the helpers that it uses, and without comments.

    - `imports`: the course's, which are run first and not printed.
    - `own`: the numbers, counted from 1, of the lines that the student wrote.
    """

    name: str
    lines: list[str]
    own: list[int]
    imports: list[str]

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


@dataclass(frozen=True)
class VivaQuestion:
    """One question about a listing. In its texts, code stands between backticks.

    - `call`: the statements that are run after the listing. The last is an expression.
    - `line`, `subject`: it is about this expression in this line.
    - `working`: for the key, some values on the way to the answer.
    - `shown`: the lines that must be printed for it. No other has run by the moment in question.
    - `effort`: roughly how many small sums it takes.
    - `merit`: how well it tells somebody who knows the code from somebody who does not.
    """

    kind: Kind
    call: str
    text: str
    answer: str
    line: int
    subject: str
    shown: list[int]
    effort: float
    merit: float
    working: list[str]


@dataclass(frozen=True)
class SheetSection:
    """The questions about one answer. Of its listing, only the lines in `shown` are printed."""

    listing: Listing
    shown: list[int]
    questions: list[VivaQuestion]


@dataclass(frozen=True)
class VivaSheet:
    """One student's questions. `passed_over` says why an answer gave none, and `off` lists the guards that were off."""

    parts: list[SheetSection]
    passed_over: list[str]
    off: list[str]
