"""Run a program, and write down each value with the earlier values that a person would need in order to find it."""

import ast
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import Any

import numpy as np

from nnkit.checks.alarm import Overtime, within
from nnkit.checks.seeding import seeded
from nnkit.checks.tracer import TRACER, Tracer, report
from nnkit.teach.viva import effort
from nnkit.teach.viva.sites import FILE, CodeSite, sites_in
from nnkit.teach.viva.values import ValueSummary, is_array, summarise

MOST_EVENTS, SECONDS = 2500, 3
NOT_WORKED_OUT = (ast.Constant, ast.Lambda, ast.GeneratorExp, ast.Yield, ast.YieldFrom, ast.Await)
LOCAL_EFFECTS = {"append", "extend", "insert", "add", "remove", "pop", "update", "sort", "reverse", "print"}


@dataclass(frozen=True)
class Dependencies:
    """Earlier steps, each as one bit: those whose `values` are needed, and those of which at least the `shapes` are."""

    values: int = 0
    shapes: int = 0

    def __or__(self, other: "Dependencies") -> "Dependencies":
        return Dependencies(self.values | other.values, self.shapes | other.shapes)


def members(bits: int) -> list[int]:
    """The numbers of the steps in a set of bits."""
    return [number for number, bit in enumerate(reversed(bin(bits))) if bit == "1"]


@dataclass(frozen=True)
class TracedValue:
    """An expression's value, or a statement's `subject` just after it, the `time`-th time that its site is reached.

    `needs` takes in the step itself, and the tests that chose the way here. `lines` are those that have run so far.
    A step that `is_drawn` is random, so the student has to be told its value.
    """

    site: CodeSite
    subject: str
    time: int
    seen: ValueSummary
    operands: list[ValueSummary]
    cost: float
    needs: Dependencies
    lines: frozenset[int]
    is_drawn: bool = False


@dataclass
class CallTrace:
    """What a run did. It ended with a `result`, the last of the steps, or with an `error`, or it was stopped.

    - `times`: how often each site was reached.
    - `tangled`: the sites that were reached again before they were done, so that "the second time" is unclear.
    - `route`: what decided which statements ran.
    - `unfinished`: after an error, the statement that raised it, and the values that were ready for the next operation.
    """

    sites: list[CodeSite]
    steps: list[TracedValue] = field(default_factory=list)
    times: Counter[CodeSite] = field(default_factory=Counter)
    tangled: set[CodeSite] = field(default_factory=set)
    arguments: list[ValueSummary] = field(default_factory=list)
    route: Dependencies = field(default_factory=Dependencies)
    lines: frozenset[int] = frozenset()
    result: TracedValue | None = None
    error: Exception | None = None
    unfinished: tuple[CodeSite, list[TracedValue]] | None = None

    def for_shape(self, needs: Dependencies) -> Dependencies:
        """Reduce dependencies to those of a shape: no numbers, but the truth values and integers on the way."""
        values = 0
        for number in members(needs.shapes):
            if number < len(self.steps) and self.steps[number].seen.is_discrete:
                values |= self.steps[number].needs.values
        return Dependencies(values, needs.shapes)


class _Stop(BaseException):
    """The program has gone on for longer than anybody could follow."""


class _DependencyTracer(Tracer):
    """Records each value with what it depends on. `ready` holds the steps that no larger expression has used yet."""

    def __init__(self, source: str) -> None:
        super().__init__()
        module = ast.parse(source)
        self.site_of = sites_in(module, source.split("\n"))
        self.program = ast.fix_missing_locations(self.instrument(module))
        self.sites = [self.site_of[node] for node in self.nodes]
        self.trace, self.events = CallTrace(self.sites), 0
        self.ready: list[tuple[TracedValue, Any]] = []
        self.open: list[tuple[CodeSite, int]] = []  # the expressions under way, each with its place in `ready`
        self.begun: dict[CodeSite, int] = {}  # the same for statements
        self.current = self.sites[0]
        self.origins: dict[str, Dependencies] = defaultdict(Dependencies)
        self.effects = Dependencies()  # of the calls that may have altered any array

    def follows(self, node: ast.expr) -> bool:
        is_index = isinstance(node, ast.Tuple) and any(isinstance(item, ast.Slice) for item in node.elts)
        return super().follows(node) and not (isinstance(node, NOT_WORKED_OUT) or is_index)

    def copy_of(self, node: Any) -> Any:
        """Have each function also report that it is entered."""
        copy = super().copy_of(node)
        if isinstance(node, ast.Lambda):
            copy.body = ast.BoolOp(ast.Or(), [report(node, "enter"), copy.body])
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            copy.body.insert(0, ast.Expr(report(node, "enter")))
        return copy

    def statement(self, node: ast.stmt, number: int) -> list[ast.stmt]:
        """Also report what a statement has assigned or altered."""
        statements = super().statement(node, number)
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr):
            values = [ast.parse(subject, mode="eval").body for subject in self.site_of[node].subjects]
            statements.append(ast.copy_location(ast.Expr(report(node, "after", number, *values)), node))
        return statements

    def _reach(self, site: CodeSite) -> None:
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
        handed = _joined(self.ready[self.open[-1][1] :]) if self.open else Dependencies()
        for name in arguments:
            self.origins[name] |= handed
        self.trace.arguments = self.trace.arguments or [summarise(value) for value in arguments.values()]

    def begin(self, number: int) -> tuple[int, int]:
        site = self.sites[number]
        self._reach(site)
        if any(site is other for other, _ in self.open):
            self.trace.tangled.add(site)
        self.open.append((site, len(self.ready)))
        return len(self.open) - 1, len(self.ready)

    def end(self, number: int, begun: tuple[int, int], value: Any) -> Any:
        site, used = self.sites[number], self.ready[begun[1] :]
        del self.open[begun[0] :], self.ready[begun[1] :]
        operands, needs, word = [each for _, each in used], _joined(used), effort.verb(site)
        is_drawn = effort.is_random(site, operands)
        value = self._repeatable(site, value, is_drawn)
        is_name, subject = isinstance(site.node, ast.Name), site.text
        seen = summarise(value, may_be_unfilled=is_name or word in effort.UNFILLED)
        if is_drawn and value is None and word == "shuffle" and site.node.args:
            seen, subject = summarise(operands[1]), site.text.partition("(")[2].removesuffix(")")
        if effort.is_unknowable(site, operands, value):
            seen = ValueSummary(is_hard=True, is_discrete=True)
        if is_name and not isinstance(value, ModuleType):
            needs |= self.origins[site.text] | (Dependencies() if np.isscalar(value) else self.effects)
        if is_drawn or word in effort.ONLY_THE_SHAPE:
            needs = self.trace.for_shape(needs)
        seen_operands = [step.seen for step, _ in used]
        cost = 0 if is_drawn else effort.cost(site, operands, seen_operands, seen)
        step = self._record(TracedValue(site, subject, 0, seen, seen_operands, cost, needs, frozenset(), is_drawn))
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
            name, seen = subject.partition(".")[0], summarise(value, may_be_unfilled=True)
            earlier = self.origins[name] if isinstance(site.node, ast.AugAssign) else Dependencies()
            operands = [step.seen for step, _ in used[-1:]]
            cost = effort.cost(site, [], operands, operands[0] if operands else seen)
            step = self._record(TracedValue(site, subject, 0, seen, operands, cost, needs | earlier, frozenset()))
            self.origins[name] |= step.needs

    def _record(self, step: TracedValue) -> TracedValue:
        trace, bit = self.trace, 1 << len(self.trace.steps)
        needs = step.needs | trace.route | Dependencies(bit, bit)
        trace.steps.append(replace(step, time=trace.times[step.site], needs=needs, lines=trace.lines))
        return trace.steps[-1]

    def _repeatable(self, site: CodeSite, value: Any, is_drawn: bool) -> Any:
        """Replace a value by one that the call could have given, and which is the same on every run."""
        word = effort.verb(site)
        if word in effort.UNFILLED and is_array(value) and isinstance(site.node, ast.Call):
            value[...] = np.nan if "float" in str(value.dtype) else 10**4 if "int" in str(value.dtype) else 0
        if is_drawn and word in effort.FROM_0_TO_1:
            return value * 10 // 1 / 10
        return value

    def unfinished(self) -> tuple[CodeSite, list[TracedValue]]:
        """The innermost statement that is under way, and the values that are ready in it."""
        site, start = self.current, self.begun.get(self.current, 0)
        if self.open and self.open[-1][1] >= start and self.open[-1][0].statement is site:
            start = self.open[-1][1]
        return site, [step for step, _ in self.ready[start:]]


def _joined(used: list[tuple[TracedValue, Any]]) -> Dependencies:
    needs = Dependencies()
    for step, _ in used:
        needs |= step.needs
    return needs


def run(source: str, names: dict[str, Any], seed: int) -> CallTrace:
    """Run a program that ends in an expression, among a copy of `names`. Nothing that it raises gets out."""
    tracer = _DependencyTracer(source)
    tracer.program.body.pop()  # the report after the closing expression, whose own value is to be the last step
    code = compile(tracer.program, FILE, "exec")

    def job() -> None:
        exec(code, names | {TRACER: tracer})
        tracer.trace.result = tracer.trace.steps[-1]

    try:
        with seeded(seed):
            within(SECONDS, job)
    except Exception as error:
        tracer.trace.error, tracer.trace.unfinished = error, tracer.unfinished()
    except (_Stop, Overtime, SystemExit):
        pass
    return tracer.trace
