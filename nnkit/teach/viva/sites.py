"""The statements and expressions of a program, each with its text and its part in what the program does."""

import ast
from dataclasses import dataclass, field
from typing import Any

FILE = "<viva>"  # the name under which the program is compiled


@dataclass(eq=False)
class CodeSite:
    """A statement or an expression of the program as it was written.

    - `statement`: the one that an expression is part of.
    - `steers`: its value decides what runs next.
    - `feeds`: the names that take their values from it, as a loop's variables do.
    - `subjects`: what a statement assigns to or alters, such as `w` or `self.total`.
    """

    node: Any
    text: str
    statement: "CodeSite | None" = None
    steers: bool = False
    feeds: list[str] = field(default_factory=list)
    subjects: list[str] = field(default_factory=list)


def segment(lines: list[str], node: Any) -> str:
    """A node's text. Python counts its columns in bytes."""
    rows = [line.encode() for line in lines[node.lineno - 1 : node.end_lineno]]
    rows[-1] = rows[-1][: node.end_col_offset]
    rows[0] = rows[0][node.col_offset :]
    return b"\n".join(rows).decode()


def _subjects(target: ast.expr) -> list[str]:
    match target:
        case ast.Name() | ast.Attribute(ast.Name()):
            return [ast.unparse(target)]
        case ast.Subscript(inner) | ast.Starred(inner):
            return _subjects(inner)
        case ast.Tuple(items) | ast.List(items):
            return [name for item in items for name in _subjects(item)]
    return []


def _altered(node: ast.stmt) -> list[str]:
    match node:
        case ast.Assign(targets):
            return [name for target in targets for name in _subjects(target)]
        case ast.AugAssign(target) | ast.AnnAssign(target, _, ast.expr()):
            return _subjects(target)
        case ast.Expr(ast.Call(ast.Attribute(owner))):
            return _subjects(owner)
    return []


def sites_in(module: ast.Module, lines: list[str]) -> dict[ast.AST, CodeSite]:
    """Make a site for each statement and expression of the program with these lines."""
    sites: dict[ast.AST, CodeSite] = {}
    for node in ast.walk(module):  # outer statements come first, so an expression ends up with the innermost
        if isinstance(node, ast.stmt):
            sites[node] = CodeSite(node, segment(lines, node), subjects=_altered(node))
            for inner in ast.walk(node):
                if isinstance(inner, ast.expr):
                    sites[inner] = CodeSite(inner, segment(lines, inner), sites[node])
    for node in ast.walk(module):
        match node:
            case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.Match(test):
                sites[test].steers = True
            case ast.For(target, source) | ast.comprehension(target, source):
                sites[source].feeds = _subjects(target)
                for test in getattr(node, "ifs", []):
                    sites[test].steers = True
            case ast.NamedExpr(target):
                sites[node].feeds = _subjects(target)
    return sites
