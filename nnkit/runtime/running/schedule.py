"""Choose what runs, and in which order: the whole notebook, or one answer with only what it needs."""

from dataclasses import dataclass

from nnkit.runtime.notebooks.merge import Entry
from nnkit.runtime.running.outline import CellStatement, Outline, Role


@dataclass(frozen=True)
class Step:
    """Code to run, from the entry with the index `cell`. It is the `whole` cell, or one of its statements."""

    cell: int
    source: str
    whole: bool = True


def in_order(entries: list[Entry], sources: dict[int, str], *, with_locked_lines: bool) -> list[Step]:
    """List the code cells as stock nbgrader runs them, as far as the last test. What follows that earns nothing."""
    last_test = max((i for i in sources if entries[i].cell.is_check), default=-1)
    steps = [Step(i, source) for i, source in sources.items() if i <= last_test]
    return [step for step in steps if with_locked_lines or not entries[step.cell].from_locked]


@dataclass(frozen=True)
class AnswerGroup:
    """Tests that are about the same answer cells. They are marked on one version of those answers, never a mixture."""

    tests: frozenset[int]
    answers: frozenset[int]


def groups(outline: Outline) -> list[AnswerGroup]:
    """Sort every test into its group."""
    found: list[AnswerGroup] = []
    for test in (i for i in outline.pieces if outline.entries[i].cell.is_check):
        tests, answers = frozenset([test]), frozenset(outline.answers_of(test))
        for other in list(found):
            same_names = not answers and not other.answers and outline.reads(test) == outline.reads(min(other.tests))
            if answers & other.answers or same_names:
                found.remove(other)
                tests, answers = tests | other.tests, answers | other.answers
        found.append(AnswerGroup(tests, answers))
    return found


class SecondTry:
    """A group's tests, after the course's locked cells and the statements that they and the answers depend on.

    `needed` are those statements. The rest of an answer's own cell runs too, unless it is among the `fatal` cells that
    ended their process. So a wrong answer stays wrong, whichever of its lines makes it so.
    """

    def __init__(self, outline: Outline, group: AnswerGroup, fatal: set[int], *, latest: bool) -> None:
        self.outline = outline
        self.latest = latest
        self.before: dict[CellStatement, int] = {}  # the cell that it must not run later than
        self._provided: dict[tuple[str, int], list[CellStatement]] = {}

        above = [i for i in outline.pieces if i <= max(group.tests)]
        self.whole = [i for i in above if i in group.tests or Role.of(outline.entries[i]) is Role.LOCKED]
        for i in above:
            for piece in outline.pieces[i]:
                sets_a_rule = not piece.is_students and any(map(outline.is_imported, piece.does.alters))
                if i in self.whole or sets_a_rule:
                    self._take(piece)
        self.needed = set(self.before)
        used = {piece.cell for piece in self.needed if piece.does.binds and not piece.does.imports}
        for i in sorted((group.answers & used) - fatal):
            for piece in outline.pieces[i]:
                self._take(piece)

    def steps(self) -> list[Step]:
        """List the steps in the notebook's order, with what is needed from further down just before its first use."""
        pieces = sorted(self.before, key=lambda piece: (piece.cell, piece.number))
        steps = []
        for i, source in self.outline.sources.items():
            due = [piece for piece in pieces if self.before[piece] == i]
            steps += [_step(piece) for piece in due if piece.cell != i]
            if i in self.whole:
                steps.append(Step(i, source))
            else:
                steps += [_step(piece) for piece in due if piece.cell == i]
        return steps

    def _take(self, first: CellStatement) -> None:
        waiting = [(first, first.cell)]
        while waiting:
            piece, before = waiting.pop()
            before = min(before, piece.cell)
            if piece in self.before and self.before[piece] <= before:
                continue
            self.before[piece] = before
            for name in piece.does.reads:
                waiting += [(other, before) for other in self._providers(name, piece)]

    def _providers(self, name: str, reader: CellStatement) -> list[CellStatement]:
        own = self.outline.within_cell(name, reader)
        if any(name in piece.does.binds for piece in own):
            return own
        key = (name, reader.cell)
        if key not in self._provided:
            self._provided[key] = self.outline.providers(name, reader.cell, latest=self.latest)
        return self._provided[key] if self.outline.is_imported(name) else own + self._provided[key]


def _step(piece: CellStatement) -> Step:
    padding = "#\n" * piece.does.lines.start  # so that a message gives the line's number in its cell
    return Step(piece.cell, padding + piece.does.source, whole=False)
