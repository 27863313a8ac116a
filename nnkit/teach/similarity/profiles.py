"""Turn a student's work into arrays of traits, without those that were given or could come from a solution."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nnkit.runtime.notebooks.fingerprints import fingerprint
from nnkit.teach.similarity import code, words
from nnkit.teach.similarity.answers import Answer
from nnkit.teach.similarity.sources import Sources
from nnkit.teach.similarity.traits import Trait, TraitKind, trait

IntArray = NDArray[np.int64]


@dataclass(frozen=True)
class Profile:
    """One entry for each different trait, in the order of the keys.

    A trait belongs to the first question that has it, so a habit that shows in every answer counts once.
    """

    keys: IntArray
    kinds: NDArray[np.int8]
    questions: NDArray[np.int32]


def _traits(text: str, is_code: bool) -> Iterator[Trait]:
    return code.traits(text) if is_code else words.traits(text)


def _given_keys(text: str, is_code: bool) -> Iterator[int]:
    """Yield the keys of a given text's traits, including those of any code that its prose quotes."""
    yield from (each.key for each in _traits(text, is_code) if each.kind != TraitKind.KEYWORD)
    if not is_code:
        for quoted in words.QUOTED_CODE.findall(text):
            yield from (each.key for each in code.traits(quoted.removeprefix("python").strip()))


class Profiler:
    """Builds the students' profiles. `questions` numbers the questions in the order in which it meets them."""

    def __init__(self, all_sources: Iterable[Sources]) -> None:
        self.questions: dict[str, int] = {}
        self._given: set[int] = set()
        self._given_lines: set[str] = set()
        texts: set[tuple[str, bool]] = set()
        for sources in all_sources:
            self._given_lines |= sources.given_lines
            texts |= {(cell.source, cell.code) for cell in sources.given if not cell.code}
            for cell in sources.given_with_assignment:
                self._given.update(each.key for each in _traits(cell.source, cell.code))
                texts.add((cell.source, cell.code))
            for solution in sources.solutions:
                self._given.update(each.key for each in _traits(solution.text, solution.is_code))
        for text, is_code in texts:
            self._given.update(_given_keys(text, is_code))

    def traits(self, answer: Answer) -> list[Trait]:
        """Return the traits that are the student's own, and do not lie within quotations of given text."""
        lines = (" " * len(line) if self._is_given(line) else line for line in answer.text.split("\n"))
        found = list(_traits("\n".join(lines), answer.is_code))
        quotes = [each for each in found if each.kind == TraitKind.PHRASE and each.key in self._given]
        quoted = {place for each in quotes for place in range(each.start, each.end)}
        own = [
            each
            for each in found
            if each.key not in self._given and not (each.start in quoted and each.end - 1 in quoted)
        ]
        if answer.bug:
            own.append(trait(TraitKind.BUG, (answer.question, answer.bug), 0, 0))
        return own

    def _is_given(self, line: str) -> bool:
        """Is it a comment or a docstring from some release's stub?"""
        bare = line.strip()
        is_remark = bare.startswith("#") or bare.count('"""') == 2
        return is_remark and fingerprint(line) in self._given_lines

    def profile(self, answers: list[Answer]) -> Profile:
        rows = []
        for answer in answers:
            number = self.questions.setdefault(answer.question, len(self.questions))
            rows += [(each.key, each.kind, number) for each in self.traits(answer)]
        table = np.array(rows, dtype=np.int64).reshape(-1, 3)
        keys, firsts = np.unique(table[:, 0], return_index=True)
        return Profile(keys, table[firsts, 1].astype(np.int8), table[firsts, 2].astype(np.int32))
