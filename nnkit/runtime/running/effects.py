"""What each statement of a cell does with the notebook's names, as far as can be told without running it."""

import ast
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import lru_cache

from nnkit.checks.names import global_names_in
from nnkit.runtime.notebooks.statements import MAGIC, statements

TRANSPARENT_MAGICS = ("%%time", "%%capture", "%%prun")  # their cell runs as any other does
ONLY_LOOK = ("print", "display", "len", "type", "help")
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Effects:
    """One statement, on these `lines` of its cell, counted from 0.

    - `reads`: the names that it uses, now or when a function that it defines is called.
    - `binds`: those that it gives a value.
    - `alters`: those that it deletes, or whose attributes or items it sets.
    - `calls_on`: those that it calls a method of, or hands to a function, for nothing but the effect.
    - `opaque`: it is a magic or a `*` import, and may do anything to any name.
    """

    source: str
    lines: range
    reads: frozenset[str]
    binds: frozenset[str]
    alters: frozenset[str]
    calls_on: frozenset[str]
    imports: bool
    defines: bool
    opaque: bool

    @property
    def touches(self) -> frozenset[str]:
        """The names that may stand for something else once it has run."""
        return self.binds | self.alters | self.calls_on


@lru_cache(maxsize=256)
def effects_in(source: str) -> tuple[Effects, ...]:
    """Analyse a cell's statements. Each module of an import stands alone. A cell with a syntax error has none."""
    if source.startswith(TRANSPARENT_MAGICS):
        source = f"#{source}"
    found = []
    for statement in statements(source) or []:
        nodes = [part for node in statement.tree.body for part in _one_import_each(node)]
        try:
            for node in nodes:
                text = statement.source if len(nodes) == 1 else ast.unparse(node)
                found.append(_effects(node, text, statement.lines))
        except RecursionError:
            return ()
    return tuple(found)


def _one_import_each(node: ast.stmt) -> Iterator[ast.stmt]:
    if not isinstance(node, ast.Import | ast.ImportFrom):
        yield node
        return
    for alias in node.names:
        part = copy(node)
        part.names = [alias]
        yield part


def _effects(node: ast.stmt, source: str, lines: range) -> Effects:
    names = global_names_in(ast.Module([node], []))
    reads, binds = set(names.read) | names.assigned_within, set(names.assigned)
    alters, calls_on = set(names.assigned_within), set[str]()

    now = list(_run_now(node))
    for inner in now:
        match inner:
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                alters |= _root(inner)
            case ast.Name(name, ast.Del()):
                alters.add(name)
                binds.discard(name)
            case ast.For(target):
                reads -= {name.id for name in ast.walk(target) if isinstance(name, ast.Name)}
            case ast.Expr(ast.Call(ast.Attribute() as method)):
                calls_on |= _root(method)
            case ast.Expr(ast.Call(ast.Name(function), arguments)) if function not in ONLY_LOOK:
                calls_on |= {argument.id for argument in arguments if isinstance(argument, ast.Name)}

    imports_all = any(isinstance(inner, ast.alias) and inner.name == "*" for inner in now)
    return Effects(
        source,
        lines,
        frozenset(reads - {MAGIC}),
        frozenset(binds),
        frozenset(alters),
        frozenset(calls_on),
        imports=any(isinstance(inner, ast.alias) for inner in now),
        defines=isinstance(node, DEFINITIONS) or isinstance(getattr(node, "value", None), ast.Lambda),
        opaque=imports_all or bool(reads & {MAGIC, "get_ipython", "exec", "globals"}),
    )


def _run_now(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a statement, but not those in the body of a function or class."""
    yield node
    if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
        for child in ast.iter_child_nodes(node):
            yield from _run_now(child)


def _root(node: ast.AST) -> set[str]:
    """The `a` of `a.b[0].c`, if there is one."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()
