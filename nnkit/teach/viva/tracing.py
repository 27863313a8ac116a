"""Run a program, and write down each value with the earlier values that a person would need in order to find it."""

import ast
import random
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import Any

import numpy as np

from nnkit.checks.alarm import Overtime, within
from nnkit.teach.viva import effort
from nnkit.teach.viva.instrument import TRACER, Program, Site
from nnkit.teach.viva.values import Seen, is_array, look

MOST_EVENTS, SECONDS = 2500, 3
LOCAL_EFFECTS = {"append", "extend", "insert", "add", "remove", "pop", "update", "sort", "reverse", "print"}


@dataclass(frozen=True)
class Needs:
    """Earlier steps, each as one bit: those whose `values` are needed, and those of which at least the `shapes` are."""

    values: int = 0
    shapes: int = 0

    def __or__(self, other: "Needs") -> "Needs":
        return Needs(self.values | other.values, self.shapes | other.shapes)


def members(bits: int) -> list[int]:
    """The numbers of the steps in a set of bits."""
    return [number for number, bit in enumerate(reversed(bin(bits))) if bit == "1"]


@dataclass(frozen=True)
class Step:
    """An expression's value, or a statement's `subject` just after it, the `time`-th time that its site is reached.

    `needs` takes in the step itself, and the tests that chose the way here. `lines` are those that have run so far.
    A step that `is_drawn` is random, so the student has to be told its value.
    """

    site: Site
    subject: str
    time: int
    seen: Seen
    operands: list[Seen]
    cost: float
    needs: Needs
    lines: frozenset[int]
    is_drawn: bool = False


@dataclass
class Trace:
    """What a run did. It ended with a `result`, the last of the steps, or with an `error`, or it was stopped.

    - `times`: how often each site was reached.
    - `tangled`: the sites that were reached again before they were done, so that "the second time" is unclear.
    - `route`: what decided which statements ran.
    - `unfinished`: after an error, the statement that raised it, and the values that were ready for the next operation.
    """

    steps: list[Step] = field(default_factory=list)
    times: Counter[Site] = field(default_factory=Counter)
    tangled: set[Site] = field(default_factory=set)
    arguments: list[Seen] = field(default_factory=list)
    route: Needs = field(default_factory=Needs)
    lines: frozenset[int] = frozenset()
    result: Step | None = None
    error: Exception | None = None
    unfinished: tuple[Site, list[Step]] | None = None

    def for_shape(self, needs: Needs) -> Needs:
        """A shape can be found without the numbers, but not without the truth values and integers on the way."""
        values = 0
        for number in members(needs.shapes):
            if number < len(self.steps) and self.steps[number].seen.is_discrete:
                values |= self.steps[number].needs.values
        return Needs(values, needs.shapes)


class _Stop(BaseException):
    """The program has gone on for longer than anybody could follow."""


class _Tracer:
    """What an instrumented program calls. `ready` holds the steps that no larger expression has used yet."""

    def __init__(self, sites: list[Site], seed: int) -> None:
        self.sites, self.seed, self.trace, self.events = sites, seed, Trace(), 0
        self.ready: list[tuple[Step, Any]] = []
        self.open: list[tuple[Site, int]] = []  # the expressions under way, each with its place in `ready`
        self.begun: dict[Site, int] = {}  # the same for statements
        self.current = sites[0]
        self.origins: dict[str, Needs] = defaultdict(Needs)
        self.effects = Needs()  # of the calls that may have altered any array

    def _reach(self, site: Site) -> None:
        self.events += 1
        if self.events > MOST_EVENTS:
            raise _Stop
        self.trace.times[site] += 1

    def before(self, number: int) -> None:
        site = self.current = self.sites[number]
        self._reach(site)
        if site in self.begun and site.subjects:
            self.trace.tangled.add(site)
        self.begun[site] = len(self.ready)
        self.trace.lines |= {site.node.lineno}

    def enter(self) -> None:
        arguments = sys._getframe(1).f_locals
        handed = _joined(self.ready[self.open[-1][1] :]) if self.open else Needs()
        for name in arguments:
            self.origins[name] |= handed
        self.trace.arguments = self.trace.arguments or [look(value) for value in arguments.values()]

    def begin(self, number: int) -> tuple[int, int]:
        site = self.sites[number]
        self._reach(site)
        if any(site is other for other, _ in self.open):
            self.trace.tangled.add(site)
        self.open.append((site, len(self.ready)))
        return len(self.open) - 1, len(self.ready)

    def end(self, number: int, places: tuple[int, int], value: Any) -> Any:
        site, used = self.sites[number], self.ready[places[1] :]
        del self.open[places[0] :], self.ready[places[1] :]
        operands, needs, word = [each for _, each in used], _joined(used), effort.verb(site)
        is_drawn = effort.is_random(site, operands)
        value = self._tamed(site, value, is_drawn)
        is_name, subject = isinstance(site.node, ast.Name), site.text
        seen = look(value, may_be_unfilled=is_name or word in effort.UNFILLED)
        if is_drawn and value is None and word == "shuffle" and site.node.args:
            seen, subject = look(operands[1]), site.text.partition("(")[2].removesuffix(")")
        if effort.is_unknowable(site, operands, value):
            seen = Seen(is_hard=True, is_discrete=True)
        if is_name and not isinstance(value, ModuleType):
            needs |= self.origins[site.text] | (Needs() if np.isscalar(value) else self.effects)
        if is_drawn or word in effort.ONLY_THE_SHAPE:
            needs = self.trace.for_shape(needs)
        seen_operands = [step.seen for step, _ in used]
        cost = 0 if is_drawn else effort.cost(site, operands, seen_operands, seen)
        step = self._record(Step(site, subject, 0, seen, seen_operands, cost, needs, frozenset(), is_drawn))
        if site.steers:
            self.trace.route |= step.needs
        for name in site.feeds:
            self.origins[name] |= step.needs
            self.trace.route |= self.trace.for_shape(step.needs)
        self.ready.append((step, value))
        return value

    def after(self, number: int, *values: Any) -> None:
        site = self.sites[number]
        used = self.ready[self.begun.pop(site, 0) :]
        needs = _joined(used)
        if isinstance(site.node, ast.Expr) and used and effort.verb(used[-1][0].site) not in LOCAL_EFFECTS:
            self.effects |= needs
        for subject, value in zip(site.subjects, values):
            name, seen = subject.partition(".")[0], look(value, may_be_unfilled=True)
            earlier = self.origins[name] if isinstance(site.node, ast.AugAssign) else Needs()
            operands = [step.seen for step, _ in used[-1:]]
            cost = effort.cost(site, [], operands, operands[0] if operands else seen)
            step = self._record(Step(site, subject, 0, seen, operands, cost, needs | earlier, frozenset()))
            self.origins[name] |= step.needs

    def _record(self, step: Step) -> Step:
        trace, bit = self.trace, 1 << len(self.trace.steps)
        needs = step.needs | trace.route | Needs(bit, bit)
        trace.steps.append(replace(step, time=trace.times[step.site], needs=needs, lines=trace.lines))
        return trace.steps[-1]

    def _tamed(self, site: Site, value: Any, is_drawn: bool) -> Any:
        """A value that the call could have given, and which is the same on every run."""
        word = effort.verb(site)
        if word in effort.UNFILLED and is_array(value) and isinstance(site.node, ast.Call):
            value[...] = np.nan if "float" in str(value.dtype) else 10**4 if "int" in str(value.dtype) else 0
        if is_drawn and word == "default_rng" and not site.node.args:
            return np.random.default_rng(self.seed)
        if is_drawn and word in effort.FROM_0_TO_1:
            return value * 10 // 1 / 10
        return value

    def unfinished(self) -> tuple[Site, list[Step]]:
        """The innermost statement that is under way, and the values that are ready in it."""
        site, start = self.current, self.begun.get(self.current, 0)
        if self.open and self.open[-1][1] >= start and self.open[-1][0].statement is site:
            start = self.open[-1][1]
        return site, [step for step, _ in self.ready[start:]]


def _joined(used: list[tuple[Step, Any]]) -> Needs:
    needs = Needs()
    for step, _ in used:
        needs |= step.needs
    return needs


def run(program: Program, names: dict[str, Any], seed: int) -> Trace:
    """Run the program among a copy of `names`. Nothing that it raises gets out."""
    tracer = _Tracer(program.sites, seed)
    names = names | {TRACER: tracer}
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(seed)

    def job() -> None:
        exec(program.body, names)
        eval(program.last, names)
        tracer.trace.result = tracer.trace.steps[-1]

    try:
        within(SECONDS, job)
    except Exception as error:
        tracer.trace.error, tracer.trace.unfinished = error, tracer.unfinished()
    except (_Stop, Overtime, SystemExit):
        pass
    return tracer.trace
