"""Rewrite a program so that it tells a tracer of every statement that it begins and every value that it works out."""

import ast
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

FILE, TRACER = "<viva>", "_viva_"
COMPOUND = (ast.Call, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Subscript, ast.Attribute)
DISPLAYS = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp, ast.NamedExpr)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(eq=False)
class Site:
    """A statement or an expression of the program as it was written.

    - `statement`: the one that an expression is part of.
    - `steers`: its value decides what runs next.
    - `feeds`: the names that take their values from it, as a loop's variables do.
    - `subjects`: what a statement assigns to or alters, such as `w` or `self.total`.
    """

    node: Any
    text: str
    statement: "Site | None" = None
    steers: bool = False
    feeds: list[str] = field(default_factory=list)
    subjects: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Program:
    """`body` defines things and makes ready, and `last` is the closing expression."""

    body: CodeType
    last: CodeType
    sites: list[Site]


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


def _tell(method: str, *arguments: Any) -> ast.Call:
    values = [each if isinstance(each, ast.AST) else ast.Constant(each) for each in arguments]
    return ast.Call(ast.Attribute(ast.Name(TRACER, ast.Load()), method, ast.Load()), values, [])  # type: ignore[arg-type]


class _Rewriter(ast.NodeTransformer):
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.sites: list[Site] = []
        self.statement: Site | None = None
        self.steering: set[ast.AST] = set()
        self.feeding: dict[ast.AST, list[str]] = {}

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr | ast.pattern | ast.arg):
            return node
        self._note_roles(node)
        if isinstance(node, ast.stmt):
            return self._statement(node)
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        is_index = isinstance(node, ast.Tuple) and any(isinstance(item, ast.Slice) for item in node.elts)
        if isinstance(node, (ast.Name, *COMPOUND, *DISPLAYS)) and is_read and not is_index:
            return self._expression(node)
        self.generic_visit(node)
        if isinstance(node, ast.Lambda):
            node.body = ast.BoolOp(ast.Or(), [_tell("enter"), node.body])
        return node

    def _note_roles(self, node: ast.AST) -> None:
        match node:
            case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.Match(test):
                self.steering.add(test)
            case ast.For(target, source) | ast.comprehension(target, source):
                self.feeding[source] = _subjects(target)
                self.steering.update(getattr(node, "ifs", []))
            case ast.NamedExpr(target):
                self.feeding[node] = _subjects(target)

    def _add(self, site: Site) -> int:
        self.sites.append(site)
        return len(self.sites) - 1

    def _expression(self, node: Any) -> ast.expr:
        as_written = _shallow_copy(node)
        site = Site(as_written, segment(self.lines, node), self.statement, node in self.steering)
        site.feeds = self.feeding.get(node, [])
        number = self._add(site)
        return ast.copy_location(_tell("end", number, _tell("begin", number), self.generic_visit(node)), node)

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        site = Site(_shallow_copy(node), segment(self.lines, node), subjects=_altered(node))
        number, outer, self.statement = self._add(site), self.statement, site
        self.generic_visit(node)
        self.statement = outer
        if isinstance(node, FUNCTIONS):
            node.body.insert(0, ast.Expr(_tell("enter")))
        told = [ast.copy_location(ast.Expr(_tell("before", number)), node), node]
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr):
            values = [ast.parse(subject, mode="eval").body for subject in site.subjects]
            told.append(ast.copy_location(ast.Expr(_tell("after", number, *values)), node))
        return told


def _shallow_copy(node: Any) -> Any:
    """A node whose own fields stay as they are while the tree is rewritten."""
    fields = {name: list(value) if isinstance(value, list) else value for name, value in vars(node).items()}
    return type(node)(**fields)


def instrumented(source: str) -> Program:
    """The program's last statement must be an expression."""
    tree, rewriter = ast.parse(source), _Rewriter(source.split("\n"))
    *body, closing, _after = ast.fix_missing_locations(rewriter.visit(tree)).body
    last = compile(ast.Expression(closing.value), FILE, "eval")
    return Program(compile(ast.Module(body, []), FILE, "exec"), last, rewriter.sites)
