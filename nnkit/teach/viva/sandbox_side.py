"""What runs in the confined process: trace a listing on some calls, and offer the best questions."""

import random
import re
import sys
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from nnkit.checks import catalogue
from nnkit.checks.explaining.program import REACHING_OUT
from nnkit.teach.viva import failure_questions, trace_questions, tracing, what_if_questions
from nnkit.teach.viva.code_changes import changes
from nnkit.teach.viva.questions import Listing, VivaQuestion
from nnkit.teach.viva.traced_call import TracedCall
from nnkit.teach.viva.values import ValueSummary, summarise

CHANGES_TRIED, OF_EACH_KIND = 4, 2  # for one call; for one listing
LEAST_MERIT = -1.2


def _imported(listing: Listing) -> dict[str, Any]:
    names: dict[str, Any] = {"__name__": "__main__"}
    for statement in listing.imports:
        with suppress(Exception):  # the answer may well do without it
            exec(statement, names)
    if sys.modules.get("torch"):
        sys.modules["torch"].set_default_dtype(sys.modules["torch"].float64)  # as in the checks
    return names


def _right(exercise: str, listing: Listing, call: str, names: dict[str, Any]) -> ValueSummary | None:
    """What the reference gives, if the exercise is one of the workbook's."""
    known = catalogue.find(exercise) if exercise else None
    if known is None or known.judged_alone:
        return None

    def reference(*arguments: Any, **named: Any) -> Any:
        return known.reference(*arguments, *named.values())

    result = tracing.run(call, names | {listing.name: reference}, 0).result
    return result.seen if result else summarise(None)


def offered(listing: Listing, calls: list[str], exercise: str, seed: int) -> list[VivaQuestion]:
    """The best few of each kind. Among questions of about the same merit, the seed decides."""
    rng, names = random.Random(seed), _imported(listing)
    may_be_changed = not REACHING_OUT.intersection(re.findall(r"\w+", listing.text))
    found: list[VivaQuestion] = []
    for call in calls:
        draw = rng.randrange(2**32)
        trace = tracing.run(f"{listing.text}\n{call}", names, draw)
        traced = TracedCall(listing, call, trace, _right(exercise, listing, call, names))
        found += [*trace_questions.questions(traced), *failure_questions.questions(traced)]
        reached = [site.node for site in traced.askable if traced.trace.times[site]]
        lines = {node.lineno for node in reached}
        lines |= {n for node in reached if not hasattr(node, "body") for n in range(node.lineno, node.end_lineno + 1)}
        possible = changes(listing.lines, lines) if may_be_changed else []
        for change in sorted(possible, key=lambda each: rng.random() - each.interest / 3)[:CHANGES_TRIED]:
            with suppress(SyntaxError):
                source = "\n".join([*change.applied(listing.lines), call])
                changed = TracedCall(listing, call, tracing.run(source, names, draw))
                found += filter(None, [what_if_questions.question(traced, change, changed)])
    best: dict[str, dict[tuple[int, str], VivaQuestion]] = {}
    for question in sorted(found, key=lambda each: 0.8 * rng.random() - each.merit):
        of_its_kind = best.setdefault(question.kind, {})
        if len(of_its_kind) < OF_EACH_KIND and question.merit >= LEAST_MERIT:
            of_its_kind.setdefault((question.line, question.subject), question)
    return [question for of_a_kind in best.values() for question in of_a_kind.values()]


def offered_as_json(listing: dict[str, Any], calls: list[str], exercise: str, seed: int) -> list[dict[str, Any]]:
    """Do as `offered` does, for a caller in another process."""
    return [asdict(question) for question in offered(Listing(**listing), calls, exercise, seed)]
