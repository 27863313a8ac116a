"""Find the text of a solution in a student's work, beyond what they were given and what anybody would write."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import groupby

from nnkit.runtime.notebooks.cells import Cell
from nnkit.teach.similarity import code, words
from nnkit.teach.similarity.answers import Answer
from nnkit.teach.similarity.code import Fragment, ParsedCode
from nnkit.teach.similarity.sources import Solution, Sources
from nnkit.teach.similarity.structure import Structure
from nnkit.teach.similarity.words import Word

RUN = 5  # words in a row that must be the solution's before any of them counts
LONG_RUN = 16  # words in a row of a model answer, which are enough by themselves
ENOUGH_PROSE, SHARE_OF_PROSE = 20, 0.3  # words of a model answer in shorter runs, and their share of that answer
ENOUGH_COMMENT, SHARE_OF_COMMENT = 5, 0.8  # words of one comment
# A name that stands for what it stands for in the solution is a point, or less if it suggests itself. An answer that
# has such a name, and is the solution line for line, also gets points by its length.
ENOUGH_POINTS, HINTED_NAME, EVERYDAY_NAME, CHARACTERS_TO_A_POINT = 3, 0.5, 0.25, 100
ENOUGH_CODE, SHARE_OF_CODE = 400, 0.8  # characters in lines that are the solutions', over the whole worksheet
MARKER = re.compile(r"(?:BEGIN|END) SOLUTION")
EVERYDAY_NAMES = """acc ans answer average axis batch best bias col column count counts current data diff differences
diffs epoch error first grad gradient hidden history idx index item key label left length logits loss mask mean name
number optimizer order out output outputs parameters predictions res result results right row score scores second
shifted size slope slopes start step target test total train val value values weight weights"""
EVERYDAY = frozenset(EVERYDAY_NAMES.split())

Span = tuple[int, int]


class Copied(Enum):
    """The parts of a solution that can be recognised, from the strongest evidence to the weakest."""

    SENTENCES = auto()
    COMMENTS = auto()
    LINES = auto()
    NAMES = auto()
    MARKERS = auto()  # BEGIN SOLUTION and END SOLUTION


@dataclass(frozen=True)
class SolutionMatch:
    """A part of a solution that was found in an answer, at these `spans` of the answer's text."""

    what: Copied
    answer: Answer
    solution: Solution
    spans: list[Span]


def _stems(found: list[Word]) -> tuple[str, ...]:
    return tuple(word.stem for word in found)


def _runs_in(text: str) -> set[tuple[str, ...]]:
    return {_stems(run) for run in words.runs(words.words(text), RUN)}


def _covered(found: list[Word], runs: set[tuple[str, ...]]) -> set[Word]:
    """Return the ordinary words that lie in one of these runs. Formulas are left out, as anybody may write them."""
    return {word for run in words.runs(found, RUN) if _stems(run) in runs for word in run if word.is_plain}


def _longest_run(found: list[Word], runs: set[tuple[str, ...]]) -> int:
    """Count the ordinary words in the longest unbroken stretch of these runs."""
    stretches = groupby(words.runs(found, RUN), key=lambda run: _stems(run) in runs)
    lengths = (len({word for run in stretch for word in run if word.is_plain}) for is_in, stretch in stretches if is_in)
    return max(lengths, default=0)


def _spans(found: set[Word] | list[Fragment]) -> list[Span]:
    return sorted((each.start, each.end) for each in found)


def _bare(line: Fragment) -> str:
    """Normalise a line's spacing and quotes, which a formatter may have changed."""
    return "".join(line.text.split()).replace("'", '"')


def _words_in(cells: list[Cell]) -> set[str]:
    """Collect the stems of the words in some cells. $\\hat m$ gives both "hat" and "m"."""
    return {word.stem for cell in cells for word in words.words(cell.source.replace("\\", " "))}


class _Signature:
    """The words, lines and names that one solution has and its task does not. `names` gives each name's points."""

    def __init__(self, solution: Solution, task: list[Cell], hints: list[Cell]) -> None:
        self.solution = solution
        self.markers = set(MARKER.findall(solution.text)) - {m for cell in task for m in MARKER.findall(cell.source)}
        self.code = code.read(solution.text) if solution.is_code else ParsedCode()
        self.comments = [each.text for each in self.code.remarks if solution.text[each.start - 1] == "#"]
        texts = self.comments if solution.is_code else [solution.text]
        self.runs = _runs_in("\n".join(texts))
        self.length = sum(word.is_plain for text in texts for word in words.words(text))
        given = {_bare(line) for cell in task if cell.code for line in code.read(cell.source).lines}
        self.lines = set(map(_bare, self.code.lines)) - given
        in_task, in_hints = _words_in(task), _words_in(hints)
        self.names: dict[tuple[str, Structure], float] = {}
        for name in self.code.names:
            parts = _stems(words.words(name.text))
            if len(name.text) > 2 and not in_task.issuperset(parts):
                points = HINTED_NAME if in_hints.issuperset(parts) else 1
                self.names[name.text, name.structure] = EVERYDAY_NAME if name.text in EVERYDAY else points


class SolutionMatcher:
    """Finds passages of one worksheet's solutions in a student's answers. It reads its sources lazily."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources

    @cached_property
    def _signatures(self) -> list[_Signature]:
        sources = self.sources
        return [
            _Signature(each, sources.task(each.question), sources.hints(each.question)) for each in sources.solutions
        ]

    @cached_property
    def _given_runs(self) -> set[tuple[str, ...]]:
        return _runs_in("\n".join(cell.source for cell in self.sources.given_with_assignment))

    @cached_property
    def _given_names(self) -> set[tuple[str, int]]:
        """Collect the names in the given code, each with only the last operation that it stands for.

        The rest of the expression would not match, since a lecture works on other data.
        """
        cells = (cell for cell in self.sources.given_with_assignment if cell.code)
        return {(name.text, name.structure[0]) for cell in cells for name in code.read(cell.source).names}

    def _not_given(self, found: list[Word], runs: set[tuple[str, ...]], enough: float) -> set[Word]:
        """Return the words that come from these runs and from no given text, if there are `enough`."""
        if len(_covered(found, runs)) < enough:
            return set()
        covered = _covered(found, runs - self._given_runs)
        return covered if len(covered) >= enough else set()

    def _in_words(self, answer: Answer, found: list[Word], signature: _Signature) -> Iterator[SolutionMatch]:
        """Find a solution's markers, sentences and comments in an answer."""
        if markers := [marker.span() for marker in MARKER.finditer(answer.text) if marker[0] in signature.markers]:
            yield SolutionMatch(Copied.MARKERS, answer, signature.solution, markers)
        if not signature.solution.is_code:
            covered = self._not_given(found, signature.runs, LONG_RUN)
            is_scattered_through = len(covered) >= max(ENOUGH_PROSE, SHARE_OF_PROSE * signature.length)
            if covered and (is_scattered_through or _longest_run(found, signature.runs - self._given_runs) >= LONG_RUN):
                yield SolutionMatch(Copied.SENTENCES, answer, signature.solution, _spans(covered))
        for comment in signature.comments if _covered(found, signature.runs) else []:
            enough = max(ENOUGH_COMMENT, SHARE_OF_COMMENT * sum(word.is_plain for word in words.words(comment)))
            if covered := self._not_given(found, _runs_in(comment), enough):
                yield SolutionMatch(Copied.COMMENTS, answer, signature.solution, _spans(covered))

    def _in_names(self, pairs: list[tuple[Answer, ParsedCode, _Signature]]) -> list[SolutionMatch]:
        """Find the solutions' names. One proves nothing, so points are added up over the worksheet."""
        found, of_names, of_lines = [], dict[str, float](), 0.0
        for answer, written, signature in pairs:
            same = [name for name in written.names if (name.text, name.structure) in signature.names]
            same = [name for name in same if (name.text, name.structure[0]) not in self._given_names]
            points = {name.text: signature.names[name.text, name.structure] for name in same}
            of_names |= points
            if points.keys() - EVERYDAY and signature.lines <= set(map(_bare, written.lines)):
                of_lines += sum(map(len, signature.lines)) / CHARACTERS_TO_A_POINT
            if same:
                found.append(SolutionMatch(Copied.NAMES, answer, signature.solution, _spans(same)))
        return found if sum(of_names.values()) + of_lines >= ENOUGH_POINTS else []

    def _in_lines(self, pairs: list[tuple[Answer, ParsedCode, _Signature]]) -> list[SolutionMatch]:
        """Find the solutions' lines, if nearly all of them are there, since any one may be natural."""
        lengths = {
            each.solution.question: sum(map(len, each.lines)) for each in self._signatures if each.solution.is_code
        }
        found, length, names = [], 0, set[str]()
        for answer, written, signature in pairs:
            same = [line for line in written.lines if _bare(line) in signature.lines]
            length += sum(map(len, set(map(_bare, same))))
            names |= {name for name, _ in signature.names} & {name.text for name in written.names}
            if same and len(signature.lines) > 1:
                found.append(SolutionMatch(Copied.LINES, answer, signature.solution, _spans(same)))
        is_nearly_all = length >= max(ENOUGH_CODE, SHARE_OF_CODE * sum(lengths.values()))
        return found if is_nearly_all and names - EVERYDAY else []

    def findings(self, answers: list[Answer]) -> list[SolutionMatch]:
        """Find all that one student's answers have from the solutions."""
        found: dict[tuple[Copied, str], SolutionMatch] = {}
        pairs = []
        for answer in answers:
            written = code.read(answer.text) if answer.is_code else ParsedCode()
            remarks = written.remarks if answer.is_code else [Fragment(answer.text, 0, len(answer.text))]
            said = [word for fragment in remarks for word in words.words(fragment.text, fragment.start)]
            signatures = [signature for signature in self._signatures if signature.solution.question == answer.question]
            for finding in (finding for signature in signatures for finding in self._in_words(answer, said, signature)):
                found.setdefault((finding.what, answer.question), finding)
            if answer.is_code and (in_code := [signature for signature in signatures if signature.solution.is_code]):
                lines = set(map(_bare, written.lines))
                pairs.append((answer, written, max(in_code, key=lambda signature: len(signature.lines & lines))))
        return [*found.values(), *(self._in_lines(pairs) or self._in_names(pairs))]
