"""Find the source of one function or class, and the names that it needs from the module around it."""

import ast
import inspect
import linecache
from copy import deepcopy
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from nnkit.checks.names import global_names
from nnkit.checks.watch import is_students

Function = ast.FunctionDef | ast.Lambda


@lru_cache(maxsize=64)
def _nodes(text: str) -> list[ast.AST]:
    return list(ast.walk(ast.parse(text)))


def _nodes_of(filename: str) -> list[ast.AST]:
    return _nodes("".join(linecache.getlines(filename)))


def _is_source_of(code: CodeType, node: ast.AST) -> bool:
    """Is this the node from which the code was compiled?"""
    if isinstance(node, ast.FunctionDef):
        first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
        return (node.name, first_line) == (code.co_name, code.co_firstlineno)
    if not isinstance(node, ast.Lambda) or ("<lambda>", node.lineno) != (code.co_name, code.co_firstlineno):
        return False
    start, end = (node.body.lineno, node.body.col_offset), (node.body.end_lineno, node.body.end_col_offset)
    spans = [span for span in code.co_positions() if None not in span and (span[2], span[3]) != (0, 0)]
    return all(start <= (line, column) and (last, after) <= end for line, last, column, after in spans)


def function_node(function: FunctionType) -> Function:
    """Copy a function's `def` or `lambda`, without what was worked out when it was defined, such as its defaults."""
    code = function.__code__
    fitting = [node for node in _nodes_of(code.co_filename) if _is_source_of(code, node)]
    if not fitting:
        raise ValueError(f"the source of {function.__qualname__} cannot be found. Define it in a file in private/")
    node: Any = deepcopy(fitting[-1])  # of lambdas inside one another, the innermost
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    node.decorator_list = []
    return _AnnotationRemover().visit(node)


def class_node(kind: type) -> tuple[ast.ClassDef, dict[str, Any]]:
    """Copy a class's statement, and return it with all the names that it could see."""
    home = inspect.getmodule(kind)
    visible = dict(vars(home)) if home else {}
    nodes = _nodes_of(visible.get("__file__", ""))
    fitting = [node for node in nodes if isinstance(node, ast.ClassDef) and node.name == kind.__name__]
    for method in methods(kind):
        line = method.__code__.co_firstlineno
        fitting = [node for node in fitting if node.lineno <= line <= (node.end_lineno or line)] or fitting
        visible |= inspect.getclosurevars(method).nonlocals
    if not fitting:
        raise ValueError(f"the source of the class {kind.__name__} cannot be found. Write it with `class`")
    return _AnnotationRemover().visit(deepcopy(fitting[-1])), visible


def methods(kind: type) -> list[FunctionType]:
    """List the methods that a class's author wrote."""
    members = (inspect.unwrap(getattr(member, "__func__", member)) for member in vars(kind).values())
    return [member for member in members if inspect.isfunction(member) and is_students(member.__code__.co_filename)]


class _AnnotationRemover(ast.NodeTransformer):
    """Takes out functions' annotations and docstrings. Comments are not in the tree."""

    def visit_arg(self, node: ast.arg) -> ast.arg:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        if ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
        return self.generic_visit(node)


def globals_read(whole: CodeType) -> list[str]:
    """List the names that some code may look for in its module."""
    return sorted(global_names(whole).read)


def attributes_read(node: ast.AST) -> set[str]:
    """Collect every word that follows a dot."""
    return {each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)}


class Hoister(ast.NodeTransformer):
    """Takes out each import of one of the course's own modules, and keeps what it `imported`."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.imported: dict[str, Any] = {}

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.stmt:
        is_own = getattr(self.namespace.get("__loader__"), "has", None)
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module or ""]
        if not is_own or not (getattr(node, "level", 0) or any(is_own(name, self.namespace) for name in names)):
            return node
        exec(ast.unparse(node), dict(self.namespace), self.imported)
        return ast.Pass()

    visit_ImportFrom = visit_Import
