"""Choose the line to blame for a fault. A wrong line is worse than none."""

import ast
from collections import defaultdict
from collections.abc import Hashable

from nnkit.checks.edits.edit import Edit
from nnkit.checks.explaining.milestones import Statements, written
from nnkit.checks.explaining.program import names_in, place_of
from nnkit.checks.explaining.search import PromisingEdit
from nnkit.checks.findings import Place

ABOUT_THE_RESULT = ("spare_axis", "lost_axis", "wrong_order", "no_return")
LEAST_VOTES = 0.22  # what one fairly likely edit gives


def for_edit(edit: Edit, statements: Statements) -> Place:
    """Blame the edit's line or, if the edit repairs or drops a variable, the line that made that variable."""
    subject = edit.subjects[0]
    making = _last_assignment(subject, statements) if isinstance(subject, ast.Name) else None
    if making and edit.wraps and edit.name != "not_copied" and (making in statements.doubtful or edit.places > 1):
        return place_of(making)
    is_bypassed = making in statements.doubtful and getattr(edit.changes[0].new, "id", None) in _read_by(making)
    return place_of(making if making and is_bypassed else subject)


def _last_assignment(name: ast.Name, statements: Statements) -> ast.stmt | None:
    """The nearest statement above that sets or fills a variable."""
    function = place_of(name).function
    above = [each for each in statements.ran if each.lineno < name.lineno and place_of(each).function == function]
    return next((each for each in reversed(above) if name.id in written(each)), None)


def _read_by(statement: ast.stmt | None) -> set[str]:
    return names_in(statement) if statement else set()


def only_doubtful(statements: Statements) -> Place | None:
    """Blame the one statement that computes anything not known to be right, if there is just one."""
    return place_of(statements.doubtful[0]) if len(statements.doubtful) == 1 else None


def is_no_coincidence(lead: PromisingEdit, cases_mended: int) -> bool:
    """Has an edit mended several whole cases, or one of several results?"""
    return cases_mended >= 4 or (not lead.outcome.right and bool(lead.outcome.right_parts) and lead.edit.cost <= 1.5)


def for_known_mistake(name: str, leads: list[PromisingEdit], statements: Statements) -> Place | None:
    """Find a known mistake's line, from an edit that turns it into another known mistake.

    That alone is right only half the time. It is believed where it is also the first line not known to be right.
    """
    if place := only_doubtful(statements):
        return place
    if name in ABOUT_THE_RESULT and statements.ran and isinstance(statements.ran[-1], ast.Return):
        return place_of(statements.ran[-1])
    doubtful = {place_of(statement) for statement in statements.doubtful}
    weights: dict[Place, dict[Hashable, float]] = defaultdict(dict)  # for each line, its best edit to each result
    for lead in leads:
        place = for_edit(lead.edit, statements)
        if place in doubtful and lead.edit.places == 1:
            weight = (2 if lead.is_progress else 1) / lead.edit.cost**2
            weights[place][lead.outcome.key] = max(weight, weights[place].get(lead.outcome.key, 0))
    votes = {place: sum(by_result.values()) for place, by_result in weights.items()}
    first = next((each for each in statements.doubtful if not isinstance(each, ast.If | ast.While)), None)
    if first and votes and votes.get(place_of(first), 0) >= max(LEAST_VOTES, *votes.values()):
        return place_of(first)
    return None
