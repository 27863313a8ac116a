"""Find the text of a solution in a student's work, beyond what they were given and what anybody would write."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from nnkit.runtime.notebooks.cells import Cell
from nnkit.teach.similarity import code, words
from nnkit.teach.similarity.answers import Answer
from nnkit.teach.similarity.code import Code, Piece
from nnkit.teach.similarity.shapes import Shape
from nnkit.teach.similarity.sources import Solution, Sources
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


@dataclass(frozen=True)
class Finding:
    """`what` of a solution is in an answer, at these places of its text."""

    what: str
    answer: Answer
    solution: Solution
    spans: list[Span]


def _stems(found: list[Word]) -> tuple[str, ...]:
    return tuple(word.stem for word in found)


def _runs_in(text: str) -> set[tuple[str, ...]]:
    return {_stems(run) for run in words.runs(words.words(text), RUN)}


def _covered(found: list[Word], runs: set[tuple[str, ...]]) -> set[Word]:
    """The words of the language that are in one of these runs. Anybody may arrive at the same formula."""
    return {word for run in words.runs(found, RUN) if _stems(run) in runs for word in run if word.is_plain}


def _longest_run(found: list[Word], runs: set[tuple[str, ...]]) -> int:
    """The most words of the language in one unbroken stretch of these runs."""
    stretches = groupby(words.runs(found, RUN), key=lambda run: _stems(run) in runs)
    lengths = (len({word for run in stretch for word in run if word.is_plain}) for is_in, stretch in stretches if is_in)
    return max(lengths, default=0)


def _spans(found: set[Word] | list[Piece]) -> list[Span]:
    return sorted((each.start, each.end) for each in found)


def _bare(line: Piece) -> str:
    """The same, however a formatter has spaced and quoted it."""
    return "".join(line.text.split()).replace("'", '"')


def _words_in(cells: list[Cell]) -> set[str]:
    """The m and the hat of $\\hat m$ are both there."""
    return {word.stem for cell in cells for word in words.words(cell.source.replace("\\", " "))}


class _Model:
    """What one solution has that its task does not. `names` has the points for each, with what it stands for."""

    def __init__(self, solution: Solution, task: list[Cell], hints: list[Cell]) -> None:
        self.solution = solution
        self.markers = set(MARKER.findall(solution.text)) - {m for cell in task for m in MARKER.findall(cell.source)}
        self.code = code.read(solution.text) if solution.is_code else Code()
        self.comments = [each.text for each in self.code.remarks if solution.text[each.start - 1] == "#"]
        texts = self.comments if solution.is_code else [solution.text]
        self.runs = _runs_in("\n".join(texts))
        self.length = sum(word.is_plain for text in texts for word in words.words(text))
        given = {_bare(line) for cell in task if cell.code for line in code.read(cell.source).lines}
        self.lines = set(map(_bare, self.code.lines)) - given
        in_task, in_hints = _words_in(task), _words_in(hints)
        self.names: dict[tuple[str, Shape], float] = {}
        for name in self.code.names:
            parts = _stems(words.words(name.text))
            if len(name.text) > 2 and not in_task.issuperset(parts):
                points = HINTED_NAME if in_hints.issuperset(parts) else 1
                self.names[name.text, name.shape] = EVERYDAY_NAME if name.text in EVERYDAY else points


class Published:
    """Looks through one student's answers at a time. Nothing is read before it is needed."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources

    @cached_property
    def _models(self) -> list[_Model]:
        sources = self.sources
        return [_Model(each, sources.task(each.question), sources.hints(each.question)) for each in sources.solutions]

    @cached_property
    def _given_runs(self) -> set[tuple[str, ...]]:
        return _runs_in("\n".join(cell.source for cell in self.sources.given_with_it))

    @cached_property
    def _given_names(self) -> set[tuple[str, int]]:
        """Each with the last operation in what it stands for, since a lecture works on other data."""
        cells = (cell for cell in self.sources.given_with_it if cell.code)
        return {(name.text, name.shape[0]) for cell in cells for name in code.read(cell.source).names}

    def _not_given(self, found: list[Word], runs: set[tuple[str, ...]], enough: float) -> set[Word]:
        """The words that come from these runs and from nowhere else, if there are enough of them."""
        if len(_covered(found, runs)) < enough:
            return set()
        covered = _covered(found, runs - self._given_runs)
        return covered if len(covered) >= enough else set()

    def _in_words(self, answer: Answer, found: list[Word], model: _Model) -> Iterator[Finding]:
        if markers := [marker.span() for marker in MARKER.finditer(answer.text) if marker[0] in model.markers]:
            yield Finding("markers", answer, model.solution, markers)
        if not model.solution.is_code:
            covered = self._not_given(found, model.runs, LONG_RUN)
            is_scattered_through = len(covered) >= max(ENOUGH_PROSE, SHARE_OF_PROSE * model.length)
            if covered and (is_scattered_through or _longest_run(found, model.runs - self._given_runs) >= LONG_RUN):
                yield Finding("sentences", answer, model.solution, _spans(covered))
        for comment in model.comments if _covered(found, model.runs) else []:
            enough = max(ENOUGH_COMMENT, SHARE_OF_COMMENT * sum(word.is_plain for word in words.words(comment)))
            if covered := self._not_given(found, _runs_in(comment), enough):
                yield Finding("comments", answer, model.solution, _spans(covered))

    def _in_names(self, pairs: list[tuple[Answer, Code, _Model]]) -> list[Finding]:
        """One name proves nothing, so points are added up over the whole worksheet."""
        found, of_names, of_lines = [], dict[str, float](), 0.0
        for answer, written, model in pairs:
            same = [name for name in written.names if (name.text, name.shape) in model.names]
            same = [name for name in same if (name.text, name.shape[0]) not in self._given_names]
            points = {name.text: model.names[name.text, name.shape] for name in same}
            of_names |= points
            if points.keys() - EVERYDAY and model.lines <= set(map(_bare, written.lines)):
                of_lines += sum(map(len, model.lines)) / CHARACTERS_TO_A_POINT
            if same:
                found.append(Finding("names", answer, model.solution, _spans(same)))
        return found if sum(of_names.values()) + of_lines >= ENOUGH_POINTS else []

    def _in_lines(self, pairs: list[tuple[Answer, Code, _Model]]) -> list[Finding]:
        """Each solution may be the natural one. Nobody writes nearly all of them letter for letter, names and all."""
        lengths = {each.solution.question: sum(map(len, each.lines)) for each in self._models if each.solution.is_code}
        found, length, names = [], 0, set[str]()
        for answer, written, model in pairs:
            same = [line for line in written.lines if _bare(line) in model.lines]
            length += sum(map(len, set(map(_bare, same))))
            names |= {name for name, _ in model.names} & {name.text for name in written.names}
            if same and len(model.lines) > 1:
                found.append(Finding("lines", answer, model.solution, _spans(same)))
        is_nearly_all = length >= max(ENOUGH_CODE, SHARE_OF_CODE * sum(lengths.values()))
        return found if is_nearly_all and names - EVERYDAY else []

    def findings(self, answers: list[Answer]) -> list[Finding]:
        found: dict[tuple[str, str], Finding] = {}
        pairs = []
        for answer in answers:
            written = code.read(answer.text) if answer.is_code else Code()
            remarks = written.remarks if answer.is_code else [Piece(answer.text, 0, len(answer.text))]
            said = [word for piece in remarks for word in words.words(piece.text, piece.start)]
            models = [model for model in self._models if model.solution.question == answer.question]
            for finding in (finding for model in models for finding in self._in_words(answer, said, model)):
                found.setdefault((finding.what, answer.question), finding)
            if answer.is_code and (in_code := [model for model in models if model.solution.is_code]):
                lines = set(map(_bare, written.lines))
                pairs.append((answer, written, max(in_code, key=lambda model: len(model.lines & lines))))
        return [*found.values(), *(self._in_lines(pairs) or self._in_names(pairs))]
