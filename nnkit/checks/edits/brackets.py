"""Edits that move a term into or out of the brackets around it, or apply two functions in the other order."""

import ast
from collections.abc import Iterator

from nnkit.checks.edits.edit import Change, Edit, RunValues, Site, is_numeric
from nnkit.checks.edits.trees import build, changed, new

INSIDE = "The step with {1} comes too early: it is inside {2}. What should it act on?"
OUTSIDE = "The step with {1} comes too late: it acts on all of {2}. What should it act on?"
GROUPED = "Python groups {0} in another way than the formula does. Look at the brackets."


def _terms(node: ast.BinOp) -> Iterator[tuple[ast.expr, ast.expr, bool]]:
    """The operand that stays, the one that moves, and whether that one stands on the right."""
    yield node.left, node.right, True
    if isinstance(node.op, ast.Add | ast.Mult | ast.MatMult):
        yield node.right, node.left, False


def _attached(base: ast.expr, like: ast.BinOp, term: ast.expr, on_the_right: bool) -> ast.BinOp:
    left, right = (base, term) if on_the_right else (term, base)
    return new(ast.BinOp, like, left, like.op, right)


def _inner_sites(site: Site, depth: int) -> Iterator[Site]:
    node = site.node
    for field in ("left", "right", "operand"):
        if hasattr(node, field):
            yield from _site_and_inner(Site(getattr(node, field), field, None, site), depth)
    if isinstance(node, ast.Call):
        if isinstance(node.func, ast.Attribute):
            yield from _site_and_inner(Site(node.func.value, "value", None, Site(node.func)), depth)
        for i, argument in enumerate(node.args[:2]):
            yield from _site_and_inner(Site(argument, "args", i, site), depth)


def _site_and_inner(site: Site, depth: int) -> Iterator[Site]:
    yield site
    if depth > 1:
        yield from _inner_sites(site, depth - 1)


def moved_terms(site: Site, facts: RunValues) -> Iterator[Edit]:
    node = site.node
    if not isinstance(node, ast.BinOp):
        return
    for kept, term, on_the_right in _terms(node):
        outer_sites = [outer for outer in site.ancestors() if isinstance(outer.node, ast.BinOp | ast.Call)]
        for outer in outer_sites[:3]:
            moved = outer.becoming(_attached(outer.node, node, term, on_the_right))
            yield Edit("brackets", INSIDE, (node, term, outer.node), (site.becoming(kept), moved), 1.6)
        for inner in _inner_sites(Site(kept), 3):
            if is_numeric(facts.value(inner.node)) and not isinstance(inner.node, ast.Constant):
                moved = inner.becoming(_attached(inner.node, node, term, on_the_right))
                yield Edit("brackets", OUTSIDE, (node, term, kept), (site.becoming(kept), moved), 1.7)


def regrouped(site: Site, facts: RunValues) -> Iterator[Edit]:
    """Try `a - b + c` for `a - (b + c)`, and the reverse."""
    node = site.node
    if isinstance(node, ast.BinOp) and isinstance(node.left, ast.BinOp):
        right = changed(node, left=node.left.right)
        yield site.edit(changed(node.left, right=right), "brackets", GROUPED, 1.1)
    if isinstance(node, ast.BinOp) and isinstance(node.right, ast.BinOp):
        left = changed(node, right=node.right.left)
        yield site.edit(changed(node.right, left=left), "brackets", GROUPED, 1.1)
    if isinstance(node, ast.Compare) and isinstance(node.left, ast.BinOp):
        question = "In {0}, the comparison is made last, after all the arithmetic. Look at the brackets."
        yield site.edit(changed(node.left, right=changed(node, left=node.left.right)), "brackets", question, 0.9)


def nested_calls(site: Site, facts: RunValues) -> Iterator[Edit]:
    """Try `f(g(x))` for `g(f(x))`."""
    outer = site.node
    if isinstance(outer, ast.Call) and outer.args and isinstance(inner := outer.args[0], ast.Call) and inner.args:
        inside = changed(outer, args=[inner.args[0], *outer.args[1:]])
        turned = changed(inner, args=[inside, *inner.args[1:]])
        yield site.edit(
            turned, "order_of_steps", "{1} and {2} are applied in the wrong order.", 1.8, outer.func, inner.func
        )


def moved_transposes(site: Site, facts: RunValues) -> Iterator[Edit]:
    """Move a transpose to the other side of a product."""
    node = site.node
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
        changes = []
        for field in ("left", "right"):
            side = getattr(node, field)
            turned = side.value if getattr(side, "attr", "") == "T" else build("A.T", side, A=side)
            changes.append(Change(node, field, None, turned))
        question = "Both sides of {0} face the wrong way. Follow the shapes."
        yield Edit("transposed", question, (node,), tuple(changes), 1.8)


MAKERS = [moved_terms, regrouped, nested_calls, moved_transposes]
