"""Questions about what would happen after a small change. The wording is the same whether or not a line would fail."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from nnkit.teach.viva.code_changes import LineChange
from nnkit.teach.viva.failure_questions import failure_of
from nnkit.teach.viva.questions import VivaQuestion
from nnkit.teach.viva.trace_questions import guessability, is_short, merit_of, moment
from nnkit.teach.viva.traced_call import Calculation, TracedCall
from nnkit.teach.viva.tracing import TracedValue

PLACES = {1: "first", 2: "second", 3: "third", 4: "fourth"}


@dataclass(frozen=True)
class _Target:
    """What is asked for, or its shape: the result, one `item` of it, or a variable at the moment `when`.

    `step` gave it in the run without the change.
    """

    step: TracedValue
    is_shape: bool
    when: str = ""
    item: int = 0

    def wording(self, call: str) -> str:
        if self.when:
            subject, verb = f"`{self.step.subject}`", f"hold {self.when}"
        elif self.item:
            subject, verb = f"the {PLACES[self.item]} value returned", "be"
        else:
            subject, verb = f"`{call}`" if call.isidentifier() else "the result", "be"
        asked = f"What would {subject} then {verb}?"
        if self.is_shape:
            asked = f"What shape would {subject} then have {self.when}".rstrip() + "?"
        return f"{asked} If a line would fail{' first' if self.when else ''}, say instead which, and why."

    def working(self, traced: TracedCall, step: TracedValue) -> Calculation | None:
        if self.is_shape:
            return traced.working(traced.trace.for_shape(step.needs)) if step.seen.shape else None
        return traced.working(step.needs) if is_short(step) else None

    def answer(self, step: TracedValue) -> str:
        return f"`{step.seen.shape if self.is_shape else step.seen.text}`"

    def in_run(self, changed: TracedCall) -> TracedValue | None:
        """The step that stands for the same thing after the change."""
        if not self.when:
            return changed.returned.get(self.item) if self.item else changed.trace.result
        ours = (self.step.site.node.lineno, self.step.subject, self.step.time)
        named = (step for step in changed.trace.steps if isinstance(step.site.node, ast.stmt))
        return next((step for step in named if (step.site.node.lineno, step.subject, step.time) == ours), None)


@dataclass(frozen=True)
class _ChangedResult:
    """What comes of a change. `lines` have run by then."""

    answer: str
    notes: list[str]
    working: Calculation
    lines: frozenset[int]
    merit: float


def _targets(traced: TracedCall, change: LineChange) -> Iterator[_Target]:
    """The result if that can be worked out, and else what the changed line or a later one assigns."""
    result, named = traced.trace.result, [step for step in traced.trace.steps if isinstance(step.site.node, ast.stmt)]
    first = change.line if change.new else change.line + 1
    later = [(step, when) for step in named if step.site.node.lineno >= first and (when := moment(traced, step))]
    for is_shape in (False, True):
        targets = [_Target(step, is_shape, item=item) for item, step in traced.returned.items() if item in PLACES]
        if result and not targets:
            targets.append(_Target(result, is_shape))
        targets += [_Target(step, is_shape, when) for step, when in later]
        yield from (target for target in targets if target.working(traced, target.step))


def _outcome(target: _Target, traced: TracedCall, changed: TracedCall) -> _ChangedResult | None:
    step = target.in_run(changed)
    if step is None:
        failure = failure_of(changed) if traced.trace.result else None
        if failure is None:
            return None
        merit = 0.4 if failure.is_about_shapes else -1.5
        return _ChangedResult(failure.answer, failure.notes, failure.working, changed.trace.lines, merit)
    working, answer, before = target.working(changed, step), target.answer(step), target.answer(target.step)
    if working is None or answer == before or (target.when and moment(changed, step) != target.when):
        return None
    if not target.is_shape and step.seen.entries in traced.obvious_entries - {target.step.seen.entries}:
        return None  # the change mends the answer, or undoes all of it
    notes = [] if target.is_shape else changed.on_the_way(working.steps, step.seen.text)
    merit = -0.4 if target.is_shape else 0.4 - guessability(step) - 1.0 * ("[[[" in answer)
    return _ChangedResult(answer, [*notes, f"without the change it is {before}"], working, step.lines, merit)


def question(traced: TracedCall, change: LineChange, changed: TracedCall) -> VivaQuestion | None:
    """A question to whose answer the change makes a difference, if there is one."""
    for target in _targets(traced, change):
        outcome = _outcome(target, traced, changed)
        if outcome is None or any(draw.site.text not in traced.listing.text for draw in outcome.working.draws):
            continue
        told = changed.suppositions(outcome.working)
        return VivaQuestion(
            kind="change",
            call=traced.call,
            text=f"{told}Suppose {'also that' if told else 'that'} {change.wording}. {target.wording(traced.call)}",
            answer=outcome.answer,
            line=change.line,
            subject=target.step.subject if target.when else "",
            shown=traced.lines_for(outcome.lines | target.step.lines | {change.line}),
            effort=outcome.working.effort,
            merit=outcome.merit + merit_of(outcome.working) + change.interest - 0.4,
            working=outcome.notes,
        )
    return None
