"""Cut a code cell into its top-level statements, without running it."""

import ast
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass

MAGIC = "__ipython__"  # stands in the tree for a line that only IPython understands
MAGIC_LINE = re.compile(r"^([ \t]*)((?:\w[\w, ]*= *)?)(?:[%!?]+[a-zA-Z_{$./].*|[\w.]+\?+ *)$", re.MULTILINE)


@dataclass(frozen=True)
class Statement:
    """`lines` are its lines in the cell, counted from 0. Statements that share a line are one."""

    source: str
    lines: range
    tree: ast.Module


def _parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def without_magics(source: str) -> str:
    """Put `MAGIC` in the place of each line that only IPython understands."""
    return MAGIC_LINE.sub(rf"\1\2{MAGIC}", source)


def compiles(source: str) -> bool:
    """Could a kernel run it? `return` outside a function parses, but does not compile."""
    for text in (source, without_magics(source)):
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings(action="ignore"):
            compile(text, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            return True
    return False


def statements(source: str) -> list[Statement] | None:
    """None if the cell has a syntax error. A magic or a shell command is a statement like any other."""
    tree = _parsed(source) or _parsed(without_magics(source))
    if tree is None:
        return None
    lines = source.split("\n")
    found: list[Statement] = []
    for node in tree.body:
        decorators = getattr(node, "decorator_list", [])
        start = min(each.lineno for each in [node, *decorators]) - 1
        stop = node.end_lineno or node.lineno
        nodes = [node]
        if found and start < found[-1].lines.stop:
            before = found.pop()
            start, nodes = before.lines.start, before.tree.body
            nodes.append(node)
        found.append(Statement("\n".join(lines[start:stop]), range(start, stop), ast.Module(nodes, [])))
    return found


def is_bare_string(node: ast.AST) -> bool:
    """Is it a docstring, or any other string that stands alone?"""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
