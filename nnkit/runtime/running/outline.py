"""A merged notebook as statements, and which of them give a name the meaning that an answer relies on."""

import builtins
from collections import defaultdict
from dataclasses import dataclass
from enum import Enum, auto

from nnkit.runtime.notebooks.merge import Entry
from nnkit.runtime.running.effects import Effects, effects_in


class Role(Enum):
    """Whose a cell is, and what it is for."""

    LOCKED = auto()
    TEST = auto()
    GIVEN = auto()  # the course's, though the student could have changed it
    ANSWER = auto()
    SCRATCH = auto()  # any other code of the student's

    @staticmethod
    def of(entry: Entry) -> "Role":
        """The role of a code cell."""
        if entry.cell.answer:
            return Role.ANSWER
        if entry.is_students:
            return Role.SCRATCH
        if entry.cell.is_check:
            return Role.TEST
        return Role.LOCKED if entry.cell.grade_id else Role.GIVEN


@dataclass(frozen=True, eq=False)
class CellStatement:
    """The statement with this `number` in the entry with the index `cell`."""

    cell: int
    number: int
    role: Role
    does: Effects

    @property
    def is_students(self) -> bool:
        """Did the student write its cell?"""
        return self.role in (Role.ANSWER, Role.SCRATCH)


class Outline:
    """A notebook's statements. `sources` has the text of each code cell, by its index among the entries."""

    def __init__(self, entries: list[Entry], sources: dict[int, str]) -> None:
        self.entries = entries
        self.sources = sources
        self.pieces: dict[int, list[CellStatement]] = {}
        self._touching: dict[str, list[CellStatement]] = defaultdict(list)
        for i, source in sources.items():
            role = Role.of(entries[i])
            self.pieces[i] = [CellStatement(i, number, role, does) for number, does in enumerate(effects_in(source))]
            for piece in self.pieces[i]:
                for name in piece.does.touches:
                    self._touching[name].append(piece)

    def binders(self, name: str) -> list[CellStatement]:
        """The statements that give the name a value, in order."""
        return [piece for piece in self._touching[name] if name in piece.does.binds]

    def is_imported(self, name: str) -> bool:
        """Does some cell import it?"""
        return any(piece.does.imports for piece in self.binders(name))

    def reads(self, cell: int) -> set[str]:
        """The names that a cell takes from other cells."""
        taken, bound = set[str](), set[str]()
        for piece in self.pieces[cell]:
            taken |= piece.does.reads - bound
            bound |= piece.does.binds
        return taken

    def answers_of(self, test: int) -> set[int]:
        """The answer cells that a test is about: for each name that it reads, the nearest one above that binds it."""
        found = set()
        for name in self.reads(test):
            above = [piece for piece in self.binders(name) if piece.cell < test]
            answers = [piece for piece in above if piece.role is Role.ANSWER]
            is_a_library = any(piece.does.imports and not piece.is_students for piece in above)
            if answers and (answers[-1].does.defines or not is_a_library):
                found.add(answers[-1].cell)
        return found

    def within_cell(self, name: str, reader: CellStatement) -> list[CellStatement]:
        """The statements of the reader's own cell that shape the name for it. A function also sees those after it."""
        own = [piece for piece in self._touching[name] if piece.cell == reader.cell]
        return own if reader.does.defines else [piece for piece in own if piece.number < reader.number]

    def providers(self, name: str, cell: int, *, latest: bool) -> list[CellStatement]:
        """The statements in other cells that give the name its meaning for this one.

        The course's cells and the answers are believed before scratch cells, and what is above before what is below.
        With `latest`, or if an answer is blank, the student's last other version of it is taken instead.
        """
        above = [piece for piece in self._touching[name] if piece.cell < cell]
        believed = [piece for piece in above if piece.role is not Role.SCRATCH]
        binders = [piece for piece in believed if name in piece.does.binds]
        if binders and binders[-1].role is Role.ANSWER:
            answer = binders[-1]
            if not self.entries[answer.cell].edited or (latest and answer.does.defines):
                rivals = self.rivals(name, answer.cell)
                if rivals:
                    return self._shaping(name, rivals[-1].cell)
        if binders and cell in self._own_tests(name, binders[-1].cell):
            return believed
        chosen = believed if binders else above
        if hasattr(builtins, name) or any(piece.does.imports and name in piece.does.binds for piece in chosen):
            chosen = _only_definitions(name, chosen)  # `np = 3` and `sum = 0` are slips
        if any(name in piece.does.binds for piece in chosen):
            return chosen
        return self._from_below(name, cell)

    def rivals(self, name: str, answer: int) -> list[CellStatement]:
        """List the student's other bindings of an answer's name, short of where the course uses it for another."""
        others = [piece for piece in self.binders(name) if piece.cell != answer]
        owners = [piece.cell for piece in others if self._owns(name, piece)]
        earlier_tests = [i for i in self.pieces if i < answer and self._tests(i, name)]
        start = max([-1, *earlier_tests, *(cell for cell in owners if cell < answer)])
        stop = min([len(self.entries), *(cell for cell in owners if cell > answer)])
        return [piece for piece in others if start < piece.cell < stop and piece.is_students]

    def _tests(self, cell: int, name: str) -> bool:
        return self.entries[cell].cell.is_check and name in self.reads(cell)

    def _own_tests(self, name: str, answer: int) -> list[int]:
        """The tests that read the name, between an answer's cell and the next answer."""
        tests = []
        if self.entries[answer].cell.answer:
            for i in range(answer + 1, len(self.entries)):
                if self.entries[i].cell.answer:
                    break
                if i in self.pieces and self._tests(i, name):
                    tests.append(i)
        return tests

    def _owns(self, name: str, piece: CellStatement) -> bool:
        return not piece.is_students or bool(self._own_tests(name, piece.cell))

    def _shaping(self, name: str, cell: int) -> list[CellStatement]:
        return [piece for piece in self._touching[name] if piece.cell == cell]

    def _from_below(self, name: str, cell: int) -> list[CellStatement]:
        """Find a name's providers further down. The course's later cells may hold the answer, so only imports count."""
        is_tested = self.entries[cell].cell.is_check
        below = [piece for piece in self.binders(name) if piece.cell > cell]
        if hasattr(builtins, name):
            below = [piece for piece in below if piece.does.defines]
        for piece in below:
            if is_tested and self._owns(name, piece):
                return []
            if piece.does.imports:
                return [piece]
            if piece.is_students:
                return self._shaping(name, piece.cell)
        if hasattr(builtins, name):
            return []
        unknown = [piece for pieces in self.pieces.values() for piece in pieces if _may_bind_anything(piece)]
        return [piece for piece in unknown if piece.is_students or piece.cell < cell]


def _only_definitions(name: str, pieces: list[CellStatement]) -> list[CellStatement]:
    kept: dict[str, CellStatement] = {}
    for piece in pieces:
        if name in piece.does.binds and (piece.does.imports or piece.does.defines):
            kept.setdefault(piece.does.source, piece)
    return list(kept.values())


def _may_bind_anything(piece: CellStatement) -> bool:
    return piece.does.opaque and (piece.does.imports or piece.does.source.startswith(("%run", "%pylab")))
