"""The lectures' quick questions. A cell names its question, and so has no answer in it to be seen by accident."""

import html
import random
import tomllib
from dataclasses import dataclass

from nnkit import inputs
from nnkit.runtime.notebooks.shipped import BUILT

ROUND = 12  # chapters, over which each place is the right one equally often


@dataclass(frozen=True)
class Option:
    """Something to choose, and why it is right or wrong."""

    text: str
    why: str
    right: bool = False


@dataclass(frozen=True)
class QuickQuestion:
    """`after` is the heading of the section that it ends. The options are in the order in which they are shown."""

    after: str
    ask: str
    options: tuple[Option, ...]

    def markdown(self) -> str:
        """Each option unfolds its verdict when it is clicked, with or without a kernel."""
        paragraphs = [f"**Quick question.** {self.ask}"]
        for option in self.options:
            verdict = "✓ **Right.**" if option.right else "✗ **Not this one.**"
            summary = html.escape(option.text)
            paragraphs.append(f"<details><summary>{summary}</summary>\n\n{verdict} {option.why}\n\n</details>")
        return "\n\n".join(paragraphs)


def _shuffled(items: list[int], seed: str) -> list[int]:
    """Shuffle by `random()`, which gives the same numbers in every version of Python. `shuffle` does not."""
    generator = random.Random(seed)
    return sorted(items, key=lambda _: generator.random())


def _in_order(options: list[Option], chapter: str, number: int) -> tuple[Option, ...]:
    """Order a question's options, so that over the chapters each place is the right one equally often.

    Independent shuffles would favour some place by luck, and then one sequence of guesses would beat chance.
    """
    right = [option for option in options if option.right]
    wrong = [option for option in options if not option.right]
    if len(right) != 1:
        raise ValueError(f"Question {number} of {chapter} has {len(right)} right options, and needs exactly one")
    places = _shuffled([turn % len(options) for turn in range(ROUND)], f"question {number}")
    ordered = [wrong[i] for i in _shuffled(list(range(len(wrong))), f"{chapter} {number}")]
    ordered.insert(places[int(chapter[:2]) % ROUND], right[0])
    return tuple(ordered)


def questions(chapter: str) -> list[QuickQuestion]:
    """Read the quick questions of a chapter, such as 02-neuron."""
    path = BUILT / "chapters" / chapter / "questions.toml"
    if not path.is_file():
        return []
    found = []
    for number, entry in enumerate(tomllib.loads(path.read_text(encoding="utf-8"))["question"], start=1):
        options = [Option(**option) for option in entry["options"]]
        found.append(QuickQuestion(entry["after"], entry["ask"], _in_order(options, chapter, number)))
    return found


def bundle(chapter: str, number: int) -> dict[str, str]:
    """Format a question as a cell's output. They are numbered from 1."""
    listed = questions(chapter)
    if number not in range(1, len(listed) + 1):
        raise ValueError(f"This version of nnkit has no quick question {number!r} in a chapter {chapter!r}")
    question = listed[number - 1]
    return {"text/markdown": question.markdown(), "text/plain": f"Quick question. {question.ask}"}


def quick_question(chapter: str, number: int) -> None:
    """Show one of a lecture's quick questions."""
    from IPython.display import display

    inputs.instance("chapter", chapter, str, 'the name of a chapter, such as "02-neuron"')
    number = inputs.count("number", number, least=0)
    display(bundle(chapter, number), raw=True)
