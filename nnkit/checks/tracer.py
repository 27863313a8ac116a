"""Follow a program as it runs, by running a copy in which each statement and expression reports to a tracer."""

import ast
from abc import ABC, abstractmethod
from typing import Any

TRACER = "_tracer_"  # the global name under which the copy looks for its tracer
LEFT_WHOLE = (ast.JoinedStr, ast.pattern, ast.arg)


def report(where: ast.AST, method: str, *arguments: int | ast.expr) -> ast.Call:
    """Build a call of one of the tracer's methods, as if it were typed at `where`."""
    place = {name: getattr(where, name) for name in where._attributes}
    function = ast.Attribute(ast.Name(TRACER, ast.Load(), **place), method, ast.Load(), **place)
    values = [ast.Constant(each, **place) if isinstance(each, int) else each for each in arguments]
    return ast.Call(function, values, [], **place)


class Tracer(ABC):
    """A subclass says what to record. The copy names each node of the original by its index in `nodes`."""

    def __init__(self) -> None:
        self.nodes: list[Any] = []

    @abstractmethod
    def before(self, number: int) -> None:
        """Note that a statement is about to run."""

    @abstractmethod
    def begin(self, number: int) -> Any:
        """Note that an expression is about to be evaluated. What this returns is handed to `end`."""

    @abstractmethod
    def end(self, number: int, begun: Any, value: Any) -> Any:
        """Note an expression's value, and return the value that the program is to go on with."""

    def instrument(self, module: ast.Module) -> ast.Module:
        """Make the copy that reports to this tracer. The original is left as it is."""
        return self.copy_of(module)

    def follows(self, node: ast.expr) -> bool:
        """Is this expression's value to be reported?"""
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        return is_read and not isinstance(node, ast.Starred | ast.Slice)

    def copy_of(self, node: Any) -> Any:
        """Copy one node, with its parts instrumented."""
        fields = {name: self._instrumented(value) for name, value in ast.iter_fields(node)}
        return ast.copy_location(type(node)(**fields), node)

    def statement(self, node: ast.stmt, number: int) -> list[ast.stmt]:
        """Build the statements that take the place of one."""
        return [ast.copy_location(ast.Expr(report(node, "before", number)), node), self.copy_of(node)]

    def expression(self, node: ast.expr, copy: ast.expr) -> ast.expr:
        """Build the expression that evaluates `copy`, and reports its value as that of `node`."""
        number = self._number(node)
        return report(node, "end", number, report(node, "begin", number), copy)

    def _number(self, node: ast.AST) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def _instrumented(self, field: Any) -> Any:
        if isinstance(field, list):
            if field and isinstance(field[0], ast.stmt):
                return [new for node in field for new in self.statement(node, self._number(node))]
            return [self._instrumented(item) for item in field]
        if not isinstance(field, ast.AST) or isinstance(field, LEFT_WHOLE) or not field._fields:
            return field
        copy = self.copy_of(field)
        return self.expression(field, copy) if isinstance(field, ast.expr) and self.follows(field) else copy
