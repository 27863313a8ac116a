"""One traced call of a listing, and what a student would have to do to find something in it."""

import ast
from dataclasses import dataclass
from functools import cached_property

from nnkit.teach.viva.questions import Listing
from nnkit.teach.viva.sites import CodeSite
from nnkit.teach.viva.tracing import CallTrace, Dependencies, TracedValue, members
from nnkit.teach.viva.values import Entry, ValueSummary

MOST_EFFORT, MOST_DRAWS, MOST_WORKING = 36, 2, 4
ORDINALS = {1: "first", 2: "second", 3: "third"}


@dataclass(frozen=True)
class Calculation:
    """What it takes to find one thing: the `effort`, the number of `operations`, and the `draws` to be told."""

    effort: float
    operations: int
    draws: list[TracedValue]
    steps: list[TracedValue]


def last_line(site: CodeSite) -> int:
    """Where a statement ends. For a loop, a test or a definition, that is where its heading does."""
    body = getattr(site.node, "body", None)
    return max(site.node.lineno, body[0].lineno - 1) if isinstance(body, list) else site.node.end_lineno


def place(site: CodeSite) -> str:
    """Such as "line 3", or "lines 3 to 4"."""
    first, last = site.node.lineno, last_line(site)
    return f"line {first}" if first == last else f"lines {first} to {last}"


@dataclass(frozen=True)
class TracedCall:
    """One call of a listing, with its trace. `right` is what a right answer gives for it, if that is known."""

    listing: Listing
    call: str
    trace: CallTrace
    right: ValueSummary | None = None

    @cached_property
    def statements(self) -> list[CodeSite]:
        """The sites of the listing's statements, without those of the call."""
        found = [site for site in self.trace.sites if isinstance(site.node, ast.stmt)]
        return [site for site in found if site.node.lineno <= len(self.listing.lines)]

    @cached_property
    def askable(self) -> set[CodeSite]:
        """The student's own statements that have their lines to themselves, and do not only print or check."""
        starts = [site.node.lineno for site in self.statements]
        return {
            site
            for site in self.statements
            if site.node.lineno in self.listing.own
            and starts.count(site.node.lineno) == 1
            and site not in self.trace.tangled
            and not isinstance(site.node, ast.Assert | ast.Raise | ast.FunctionDef)
            and not site.text.startswith(("print(", "display("))
        }

    @cached_property
    def obvious(self) -> list[ValueSummary]:
        """What anybody knows who has read the call and the exercise: the arguments, the result and its parts."""
        known = [*self.trace.arguments, *([self.right] if self.right else [])]
        results = [self.trace.result, *self.returned.values()] if self.trace.result else []
        return known + [step.seen for step in results]

    @cached_property
    def obvious_entries(self) -> set[tuple[Entry, ...]]:
        return {each.entries for each in self.obvious}

    @cached_property
    def argument_entries(self) -> set[tuple[Entry, ...]]:
        return {each.entries for each in self.trace.arguments}

    @cached_property
    def returned(self) -> dict[int, TracedValue]:
        """If the call ends in `return a, b`, the steps that gave those values, by their places, counted from 1."""
        steps = self.trace.steps
        if not self.trace.result or len(steps) < 2 or not _is_returned_tuple(steps[-2]):
            return {}
        if steps[-2].seen != self.trace.result.seen:
            return {}
        places = {_extent(item): number for number, item in enumerate(steps[-2].site.node.elts, 1)}
        found = {places[_extent(step.site.node)]: step for step in steps if _extent(step.site.node) in places}
        return dict(sorted(found.items()))

    def is_in_a_loop(self, statement: CodeSite) -> bool:
        loops = (site.node for site in self.statements if isinstance(site.node, ast.For | ast.While))
        return any(loop.lineno < statement.node.lineno <= loop.end_lineno for loop in loops)

    def lines_for(self, begun: frozenset[int]) -> list[int]:
        """The lines to print for a moment by which the statements on these lines have begun."""
        lines = self.listing.lines
        furthest = max((number for number in begun if number <= len(lines)), default=0)
        shown = {number for number, line in enumerate(lines[:furthest], 1) if _is_a_heading(line)}
        for site in self.statements:
            if site.node.lineno in begun:
                shown.update(range(site.node.lineno, last_line(site) + 1))
        return sorted(shown)

    def working(self, needs: Dependencies) -> Calculation | None:
        """Add up what it takes to find a value by hand. Returns None if that is too much to ask."""
        steps = [self.trace.steps[number] for number in members(needs.values)]
        if any(step.seen.is_hard for step in steps):
            return None
        shaped = [self.trace.steps[number] for number in members(needs.shapes & ~needs.values)]
        effort = sum(step.cost for step in steps) + sum(step.cost > 0 for step in shaped)
        draws = [step for step in steps if step.is_drawn and step.seen.text not in ("", "None")]
        is_told = all(step.time in ORDINALS and "\n" not in step.site.text for step in draws)
        if effort > MOST_EFFORT or len(draws) > MOST_DRAWS or not is_told:
            return None
        return Calculation(effort, sum(step.cost > 0 for step in steps + shaped), draws, steps)

    def suppositions(self, working: Calculation) -> str:
        """The sentence that tells the student what was drawn at random, if anything was."""
        told = []
        for step in working.draws:
            gives = "gives" if step.subject == step.site.text else f"leaves `{step.subject}` as"
            when = f" the {ORDINALS[step.time]} time" if self.trace.times[step.site] > 1 else ""
            told.append(f"`{step.site.text}` in line {step.site.node.lineno} {gives} `{step.seen.text}`{when}")
        return f"Suppose that {', and that '.join(told)}. " if told else ""

    def on_the_way(self, steps: list[TracedValue], answer: str, *, shapes: bool = False) -> list[str]:
        """Word, for the key, the last few values or shapes that were worked out before the `answer`."""
        found: dict[str, str] = {}
        for step in steps:
            is_named = isinstance(step.site.node, ast.stmt)
            is_worked = step.cost >= 1 and len(step.subject) < 40 and "\n" not in step.subject
            if step.site.node.lineno > len(self.listing.lines) or not (is_named or is_worked):
                continue
            value = str(step.seen.shape or "") if shapes else step.seen.text
            if not 0 < len(value) < 60:
                continue
            if is_named and list(found.values())[-1:] == [value]:
                found.popitem()
            found.pop(step.subject, None)
            found[step.subject] = value
        verb, latest = "has shape" if shapes else "is", list(found.items())[-MOST_WORKING:]
        return [f"`{subject}` {verb} `{value}`" for subject, value in latest if value != answer]


def _is_returned_tuple(step: TracedValue) -> bool:
    statement = step.site.statement
    return isinstance(step.site.node, ast.Tuple) and bool(statement and isinstance(statement.node, ast.Return))


def _extent(node: ast.expr) -> tuple[int | None, ...]:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


def _is_a_heading(line: str) -> bool:
    """Is it a line such as `else:`, which is no statement, but is needed to make sense of those below it?"""
    return line.strip().startswith(("else", "except", "finally", "case ", "@"))
