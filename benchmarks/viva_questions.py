"""For how many answers `nnkit viva` can make a question, and of which kinds.

Run: python -m benchmarks.viva_questions [--list] [FILE...]. Without a file it takes the model answers. The list
prints each answer with the questions that its sheet would have, for reading as a student would.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.check_accuracy import read
from nnkit.checks import exercises
from nnkit.checks.observing import quiet
from nnkit.runtime.notebooks.cells import Cell
from nnkit.runtime.notebooks.merge import Entry
from nnkit.runtime.running.outline import Outline
from nnkit.teach.viva import calls, choose_questions, sandbox_side
from nnkit.teach.viva.build_sheet import CALLS_TRIED
from nnkit.teach.viva.listing import Unusable, listing
from nnkit.teach.viva.questions import Listing, VivaQuestion
from nnkit.teach.viva.topics import arguments
from tools import solutions


def offer(name: str, code: str, seed: int) -> tuple[Listing, list[VivaQuestion]]:
    """What is on offer for one answer to one of our exercises. The code runs in this process, unconfined."""
    given = [Cell(solutions.sources()[name][0], grade_id="setup"), Cell("", grade_id=name, answer=True)]
    entries = [Entry(given[0], 0), Entry(Cell(code, grade_id=name, answer=True), 1, edited=True)]
    cut = listing(Outline(entries, {0: given[0].source, 1: code}), 1, name, given, set())
    drawn = arguments(exercises()[name], seed, is_ours=True)[:CALLS_TRIED]
    with quiet():
        questions = sandbox_side.offered(cut, [calls.call(name, each, cut.lines) for each in drawn], name, seed)
    return cut, [question for question in questions if choose_questions.fits(cut, question)]


def _answers(paths: list[Path]) -> Iterator[tuple[str, str]]:
    if paths:
        yield from ((answer.exercise, answer.code) for answer in read(*paths))
    else:
        yield from ((name, solutions.sources()[name][1]) for name in exercises())


def _show(cut: Listing, questions: list[VivaQuestion]) -> None:
    for part in choose_questions.choose([(cut, questions)]):
        print(*(f"{number or '':3} {line}" for number, line in choose_questions.printed(part)), sep="\n")
        for each in part.questions:
            print(f"  > {each.call}\n    {each.text}\n    = {each.answer}")


def main(paths: list[Path], is_listed: bool) -> None:
    counts, without = Counter[str](), []
    for seed, (name, code) in enumerate(_answers(paths)):
        counts["answers"] += 1
        try:
            cut, questions = offer(name, code, seed)
        except Unusable as why:
            without.append(f"{name} ({why})")
            continue
        counts.update({question.kind for question in questions})
        counts["with a question"] += bool(questions)
        if not questions:
            without.append(name)
        elif is_listed:
            _show(cut, questions)
    print(", ".join(f"{name}: {count}" for name, count in counts.items()))
    print("without:", ", ".join(without))


if __name__ == "__main__":
    main([Path(word) for word in sys.argv[1:] if word != "--list"], "--list" in sys.argv)
