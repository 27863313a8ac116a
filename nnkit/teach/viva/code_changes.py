"""Small changes to one line, of the kind that its author would have had to get right."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from nnkit.teach.viva.sites import segment

LONGEST = 60
OPERATORS = {"+": "-", "-": "+", "*": "+", "/": "*", "@": "*", "**": "*", "//": "%", "&": "|", "|": "&"}
OPERATORS |= {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="}
# Each is a pattern in an expression, and what it becomes.
PATTERNS = [
    (r", *keepdims? ?= ?True", ""),
    (r"\.T$", ""),
    (r"\[:, ?(None|np\.newaxis)\]$", ""),
    (r"\.reshape\(-1, ?1\)$", ""),
    (r"\[-1\]$", "[0]"),
    (r"\[0\]$", "[-1]"),
    (r"\[:-1\]$", "[1:]"),
    (r"\[1:\]$", "[:-1]"),
    (r"\[:, ?0\]$", "[:, -1]"),
    (r"\.shape\[1\]$", ".shape[0]"),
    (r" ?[-+] ?1$", ""),
    (r"\.(copy|clone)\(\)$", ""),
    (r"^range\(1, ?", "range("),
    (r"^range\((?=[^,]+$)", "range(1, "),
    (r"^(reversed|sorted|abs|np\.abs|np\.sort)\(([\w.\[\]]+)\)$", r"\2"),
]
WORDS = {"maximum": "minimum", "max": "min", "argmax": "argmin", "all": "any", "mean": "sum", "zeros": "ones"}
WORDS |= {"ceil": "floor", "append": "extend", "cumprod": "cumsum", "zeros_like": "ones_like"}
WORDS |= {new: old for old, new in WORDS.items()}


@dataclass(frozen=True)
class LineChange:
    """In this line, `old` becomes `new`. If `new` is empty, the line is left out. `interest` is at most 1."""

    line: int
    old: str
    new: str
    interest: float

    def applied(self, lines: list[str]) -> list[str]:
        changed = list(lines)
        changed[self.line - 1] = lines[self.line - 1].replace(self.old, self.new or "pass")
        return changed

    @property
    def wording(self) -> str:
        if not self.new:
            return f"line {self.line} were left out"
        return f"`{self.old}` in line {self.line} were changed to `{self.new}`"


def _other_operator(node: Any, left: Any, right: Any, line: str) -> Iterator[tuple[str, float]]:
    row = line.encode()
    between = row[left.end_col_offset : right.col_offset].decode()
    sign = between.strip(" ()")
    new = {"+=": "=", "-=": "+=", "*=": "="}.get(sign) or OPERATORS.get(sign)
    if new:
        before, after = row[node.col_offset : left.end_col_offset], row[right.col_offset : node.end_col_offset]
        is_arithmetic = sign in ("+", "-", "*", "/", "**")
        yield before.decode() + between.replace(sign, new) + after.decode(), -0.3 if is_arithmetic else 0.8


def _versions(node: Any, text: str, line: str) -> Iterator[tuple[str, float]]:
    match node:
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]) | ast.AugAssign(left, _, right):
            yield from _other_operator(node, left, right, line)
        case ast.keyword("axis" | "dim" as word, value) if ast.unparse(value) in ("0", "1", "-1"):
            yield f"{word}={1 if ast.unparse(value) == '0' else 0}", 1
        case ast.Attribute(attr=word) | ast.Name(word) if word in WORDS and f"{text}(" in line:
            yield text.removesuffix(word) + WORDS[word], 0.3
    if isinstance(node, ast.Call | ast.Subscript | ast.Attribute | ast.BinOp):
        for pattern, replacement in PATTERNS:
            if len(re.findall(pattern, text)) == 1:
                yield re.sub(pattern, replacement, text), 1


def _only_alters(node: ast.AST, line: str) -> bool:
    """Could the statement be left out without leaving a name undefined?"""
    match node:
        case ast.Expr(ast.Call()):
            return not line.strip().startswith(("print(", "display("))
        case ast.Assign([ast.Name(name)], value):
            return any(isinstance(inner, ast.Name) and inner.id == name for inner in ast.walk(value))
    return isinstance(node, ast.AugAssign | ast.Break | ast.Continue)


def changes(lines: list[str], allowed: set[int]) -> list[LineChange]:
    """Changes to the `allowed` lines. The old text stands only once in its line, so that there is no doubt where."""
    found: dict[tuple[int, str], LineChange] = {}  # by the line that they give
    for node in ast.walk(ast.parse("\n".join(lines))):
        if not isinstance(node, ast.expr | ast.stmt | ast.keyword):
            continue
        if node.lineno != node.end_lineno or node.lineno not in allowed:
            continue
        line, text = lines[node.lineno - 1], segment(lines, node)
        if text == line.strip() and _only_alters(node, line):
            found[node.lineno, ""] = LineChange(node.lineno, text, "", 0.8)
        if line.count(text) == 1 and len(text) <= LONGEST and "`" not in text:
            for new, interest in _versions(node, text, line):  # the walk meets the shortest text last
                found[node.lineno, line.replace(text, new)] = LineChange(node.lineno, text, new, interest)
    return list(found.values())
