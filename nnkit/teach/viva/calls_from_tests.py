"""Calls for an answer that plain asserts test, taken from the tests that students were shown."""

import ast
from collections.abc import Iterator

from nnkit.runtime.notebooks.statements import statements
from nnkit.runtime.running.effects import effects_in

MOST_STATEMENTS, MOST_ROUNDS = 6, 3


def _names(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def _unrolled(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements in the order in which they run, with the first rounds of each loop over a written-out list."""
    for node in body:
        match node:
            case ast.For(target, ast.List(items) | ast.Tuple(items), inner):
                for item in items[:MOST_ROUNDS]:
                    yield ast.parse(f"{ast.unparse(target)} = {ast.unparse(item)}").body[0]
                    yield from _unrolled(inner)
            case ast.For(target, ast.Call(ast.Name("range"), [*_, ast.Constant(int(stop))] as limits), inner):
                if len(limits) < 3:
                    first = getattr(limits[0], "value", 0) if len(limits) == 2 else 0
                    for number in list(range(first, min(stop, first + 5)))[-MOST_ROUNDS:]:
                        yield ast.parse(f"{ast.unparse(target)} = {number}").body[0]
                        yield from _unrolled(inner)
            case ast.Assign() | ast.AugAssign() | ast.Assert() | ast.Expr() | ast.FunctionDef():
                yield node


def _uses(node: ast.AST, wanted: set[str]) -> Iterator[ast.expr]:
    """The outermost calls of the `wanted` names or of their methods, with nothing of what the test expects of them."""
    if isinstance(node, ast.Call):
        owner = node.func
        while isinstance(owner, ast.Attribute | ast.Call):
            owner = owner.value if isinstance(owner, ast.Attribute) else owner.func
        if isinstance(owner, ast.Name) and owner.id in wanted:
            yield node
            return
    if not isinstance(node, ast.ListComp | ast.GeneratorExp | ast.Lambda | ast.FunctionDef):
        for child in ast.iter_child_nodes(node):
            yield from _uses(child, wanted)


def _with_what_it_needs(earlier: list[str], last: ast.expr) -> list[str]:
    needed, kept = _names(last), [ast.unparse(last)]
    for source in reversed(earlier):
        for does in effects_in(source):
            if does.touches & needed:
                needed = (needed - does.binds) | does.reads
                kept.insert(0, source)
    return kept


def calls(name: str, tests: list[str], *, is_defined: bool) -> list[str]:
    """Extract calls of the function, or of a method of what it made. A plain variable is only looked at."""
    if not is_defined:
        return [name]
    found: list[str] = []
    earlier: list[str] = []
    made = {name}  # and the variables that hold what it returned
    for test in tests:
        body = [node for statement in statements(test) or [] for node in statement.tree.body]
        for node in _unrolled(body):
            for use in _uses(node, made):
                kept = _with_what_it_needs(earlier, use)
                if len(kept) <= MOST_STATEMENTS and name in _names(ast.parse("\n".join(kept))):
                    found.append("\n".join(kept))
                if isinstance(node, ast.Assert) and isinstance(getattr(use, "func", None), ast.Attribute):
                    earlier.append(ast.unparse(use))  # a method may alter its object
            if not isinstance(node, ast.Assert):
                earlier.append(ast.unparse(node))
            if isinstance(node, ast.Assign) and name in _names(node.value):
                made |= _names(node.targets[0])
    return list(dict.fromkeys(found))
