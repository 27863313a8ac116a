"""Questions about one call as it ran: what a line holds, what shape that is, and how often a line runs."""

import ast
from collections.abc import Iterator

from nnkit.teach.viva.questions import Kind, VivaQuestion
from nnkit.teach.viva.traced_call import ORDINALS, Calculation, TracedCall, place
from nnkit.teach.viva.tracing import TracedValue, members
from nnkit.teach.viva.values import ValueSummary

MOST_ENTRIES, LONGEST_ANSWER, LONGEST_SUBJECT = 8, 60, 70
BEST_EFFORT = 14
EXPRESSIONS = (ast.Call, ast.BinOp, ast.Compare, ast.Subscript, ast.UnaryOp, ast.ListComp, ast.DictComp, ast.SetComp)


def merit_of(working: Calculation) -> float:
    """Rate a calculation. Several operations that take a minute in all are best; one alone tests only Python."""
    return min(working.operations, 4) / 2 - abs(working.effort - BEST_EFFORT) / 15 - 0.3 * len(working.draws)


def is_short(step: TracedValue) -> bool:
    """Can its value be written in the box?"""
    return 0 < len(step.seen.entries) <= MOST_ENTRIES and len(step.seen.text) <= LONGEST_ANSWER


def guessability(step: TracedValue) -> float:
    """How much easier its value is to guess than to work out."""
    entries = step.seen.entries
    if len(entries) == 1:
        return 2 if entries[0] in (0, 1, None) else 0.3
    if len(set(entries)) == 1:
        return 2
    return 0.6 if set(entries) <= {0, 1} and len(entries) < 4 else 0


def moment(traced: TracedCall, step: TracedValue) -> str | None:
    """Words that pick out this step and no other, such as "just after line 3", if there are any."""
    site, statement = step.site, step.site.statement or step.site
    is_repeated = traced.trace.times[site] > 1 or traced.is_in_a_loop(statement)
    if statement not in traced.askable or site in traced.trace.tangled or step.time not in ORDINALS:
        return None
    if site is statement:
        has = "has" if site.node.lineno == site.node.end_lineno else "have"
        again = f" {has} run for the {ORDINALS[step.time]} time" if is_repeated else ""
        return f"just after {place(site)}{again}"
    line = traced.listing.lines[site.node.lineno - 1]
    is_whole = isinstance(statement.node, ast.Assign) and line.endswith(f"= {site.text}")
    is_plain = isinstance(site.node, EXPRESSIONS) and len(site.text) <= LONGEST_SUBJECT and "`" not in site.text
    if isinstance(site.node, ast.UnaryOp) and site.text[1:].isidentifier():
        return None
    if not is_plain or line.count(site.text) != 1 or (is_whole and "[" not in line.partition("=")[0]):
        return None
    again = f", the {ORDINALS[step.time]} time that it is worked out" if is_repeated else ""
    return f"in line {site.node.lineno}{again}"


def _question(
    traced: TracedCall, step: TracedValue, kind: Kind, text: str, answer: str, working: Calculation, merit: float
) -> VivaQuestion:
    is_named = isinstance(step.site.node, ast.stmt)
    merit += merit_of(working) + 0.5 * is_named + 0.5 * (step.time > 1)
    earlier = [traced.trace.steps[i] for i in members(step.needs.shapes)] if kind == "shape" else working.steps
    return VivaQuestion(
        kind=kind,
        call=traced.call,
        text=traced.suppositions(working) + text,
        answer=f"`{answer}`",
        line=step.site.node.lineno,
        subject=step.subject,
        shown=traced.lines_for(step.lines),
        effort=working.effort,
        merit=merit,
        working=traced.on_the_way(earlier, answer, shapes=kind == "shape"),
    )


def _needs_no_working(traced: TracedCall, step: TracedValue, working: Calculation) -> bool:
    """Is the value an argument, the exercise's result, a told draw, or something that the code spells out?"""
    is_spelt_out = "".join(step.seen.text.split()) in "".join(traced.listing.text.split())
    is_told = any(step.seen.entries == draw.seen.entries for draw in working.draws)
    is_obvious = step.seen.entries in (traced.argument_entries if working.draws else traced.obvious_entries)
    return is_obvious or is_told or not working.operations or (is_spelt_out and len(step.seen.entries) > 1)


def _is_within(part: ValueSummary, whole: ValueSummary) -> bool:
    size = len(part.entries)
    return size > 1 and any(whole.entries[i : i + size] == part.entries for i in range(len(whole.entries)))


def _value(traced: TracedCall, step: TracedValue, when: str) -> VivaQuestion | None:
    working = traced.working(step.needs) if is_short(step) and step.seen.text != "None" else None
    if working is None or _needs_no_working(traced, step, working):
        return None
    is_named = isinstance(step.site.node, ast.stmt)
    text = f"What does `{step.subject}` hold {when}?" if is_named else f"What is the value of `{step.subject}` {when}?"
    results = traced.trace.result.seen.entries if traced.trace.result else ()
    is_part_of_the_result = set(step.seen.entries) <= set(results) and len(step.seen.entries) <= len(results)
    is_copied = any(_is_within(step.seen, argument) for argument in traced.trace.arguments)
    merit = 0.3 - guessability(step) - 0.8 * (is_part_of_the_result or is_copied) - 1.0 * ("[[[" in step.seen.text)
    return _question(traced, step, "value", text, step.seen.text, working, merit)


def _shape(traced: TracedCall, step: TracedValue, when: str) -> VivaQuestion | None:
    shape = step.seen.shape
    if not shape or shape in {each.shape for each in traced.obvious} or str(shape) in step.site.text:
        return None
    working = traced.working(traced.trace.for_shape(step.needs))
    if working is None or shape in {draw.seen.shape for draw in working.draws}:
        return None
    merit = 0.4 * min(len(shape), 3) - 0.5 * (len(set(shape)) < len(shape)) - 1.0 * (set(shape) == {1}) - 0.6
    return _question(traced, step, "shape", f"What shape has `{step.subject}` {when}?", str(shape), working, merit)


def _counts(traced: TracedCall) -> Iterator[VivaQuestion]:
    """Ask how often a line runs, unless that is simply an argument or its length."""
    trace = traced.trace
    working = traced.working(trace.route) if trace.result else None
    if working is None:
        return
    easy = {0, 1} | {length for each in traced.obvious for length in each.shape or (len(each.entries),)}
    easy |= {each.entries[0] for each in traced.obvious if len(each.entries) == 1}  # type: ignore[misc]
    for site in traced.statements:
        if site in traced.askable and site.subjects and trace.times[site] not in easy and trace.times[site] <= 12:
            does = "does" if site.node.lineno == site.node.end_lineno else "do"
            text = f"{traced.suppositions(working)}How many times {does} {place(site)} run, in all?"
            shown, merit = traced.lines_for(trace.lines), merit_of(working) - 0.2
            answer, line = f"`{trace.times[site]}`", site.node.lineno
            yield VivaQuestion("count", traced.call, text, answer, line, "", shown, working.effort, merit, [])


def questions(traced: TracedCall) -> list[VivaQuestion]:
    """List every question that could be asked about this call."""
    found: list[VivaQuestion | None] = list(_counts(traced))
    for step in traced.trace.steps:
        if when := moment(traced, step):
            found += [_value(traced, step, when), _shape(traced, step, when)]
    return [question for question in found if question]
