"""Hash the structure of code: what is left when its names, its spacing and the order of its lines are taken away.

A variable stands for the expression that it was last given, so a formula has one structure whether it is written in one
line or in five.
"""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field

from nnkit.runtime.notebooks.statements import is_bare_string

DEPTHS = 4  # a structure is described one level down, two levels down, and so on, and then in full
MIRRORED = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
IN_ANY_ORDER = (ast.Add, ast.Mult, ast.BitAnd, ast.BitOr, ast.Eq, ast.NotEq, ast.And, ast.Or)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

Structure = tuple[int, ...]  # a hash for each depth, and last the one in full


def _leaf(*what: object) -> Structure:
    return (hash(what),) * (DEPTHS + 1)


def _branch(label: object, parts: list[Structure], *, in_any_order: bool = False) -> Structure:
    levels = [tuple(sorted(level)) if in_any_order else level for level in zip(*parts)] or [()] * (DEPTHS + 1)
    cut_short = (hash((label, level)) for level in levels[: DEPTHS - 1])
    return (hash(label), *cut_short, hash((label, levels[-1])))


@dataclass
class StructureReader:
    """Reads statements in turn. `found` has each node's structure, and `named` what each name stood for."""

    found: list[tuple[Structure, ast.AST]] = field(default_factory=list)
    named: list[tuple[str, Structure, ast.AST]] = field(default_factory=list)
    _meanings: dict[str, Structure] = field(default_factory=dict)

    def _bind(self, target: ast.AST, value: Structure) -> None:
        match target:
            case ast.Name(name):
                self._meanings[name] = value
                self.named.append((name, value, target))
            case ast.Tuple(parts) | ast.List(parts):
                for place, part in enumerate(parts):
                    self._bind(part, _branch(("part", place), [value]))
            case _:
                self.found.append((_branch("store", [self.of(target), value]), target))

    def _assign(self, target: ast.expr, value: ast.expr, node: ast.AST) -> None:
        pairs = [(target, value)]
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
            pairs = list(zip(target.elts, value.elts))
        for each, structure in [(each, self.of(given)) for each, given in pairs]:
            self.found.append((_branch("step", [structure]), node))
            self._bind(each, structure)

    def _loop(self, target: ast.expr, over: ast.expr) -> Structure:
        item = _branch("item", [self.of(over)])
        self.found.append((item, over))
        self._bind(target, item)
        return item

    def _function(self, node: ast.FunctionDef | ast.Lambda) -> Structure:
        outside = dict(self._meanings)
        for place, argument in enumerate([*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]):
            self._bind(ast.copy_location(ast.Name(argument.arg), argument), _leaf("argument", place))
        body = node.body if isinstance(node.body, list) else [node.body]
        self.read(body)
        if not isinstance(body[0], ast.Pass):  # code that is read line by line has its body still to come
            self._meanings = outside
        return _leaf("function")

    def _operation(self, operator: ast.AST, operands: list[ast.expr]) -> Structure:
        kind, parts = type(operator), [self.of(operand) for operand in operands]
        if kind in MIRRORED:
            return _branch(MIRRORED[kind].__name__, parts[::-1])
        return _branch(kind.__name__, parts, in_any_order=isinstance(operator, IN_ANY_ORDER))

    def _compound(self, node: ast.AST) -> Structure:
        match node:
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                return self._operation(operator, [left, right])
            case ast.UnaryOp(operator, operand):
                return self._operation(operator, [operand])
            case ast.BoolOp(operator, operands):
                return self._operation(operator, operands)
            case ast.Attribute(owner, name):
                return _branch(("attribute", name), [self.of(owner)])
            case ast.Call(function, arguments, keywords):
                called, in_order = self.of(function), sorted(keywords, key=lambda keyword: keyword.arg or "")
                options = [_branch(keyword.arg, [self.of(keyword.value)]) for keyword in in_order]
                return _branch(("call", called[0]), [called, *map(self.of, arguments), *options])
            case ast.Slice(lower, upper, step):
                return _branch("slice", [self.of(end) if end else _leaf() for end in (lower, upper, step)])
            case ast.comprehension(target, over, conditions):
                return _branch("for", [self._loop(target, over), *map(self.of, conditions)])
        parts = [part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.expr_context)]
        if isinstance(node, COMPREHENSIONS):
            parts.sort(key=lambda part: not isinstance(part, ast.comprehension))  # they name what the rest uses
        return _branch(type(node).__name__, [self.of(part) for part in parts])

    def of(self, node: ast.AST) -> Structure:
        """Return the structure of an expression. That of a statement is only recorded in `found`."""
        match node:
            case ast.Name(name):
                return self._meanings.get(name) or _leaf("name", name)
            case ast.Attribute(ast.Name(module), name) if module not in self._meanings:
                return _leaf("name", name)
            case ast.Constant(value):
                return _leaf("constant", type(value) is str, value)
            case ast.Lambda():
                return self._function(node)
            case ast.FunctionDef(name):
                self._meanings[name] = self._function(node)
            case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, value, node)
            case ast.AugAssign(target, operator, value):
                self._assign(target, ast.copy_location(ast.BinOp(target, operator, value), node), node)
            case ast.For(target, over, body, otherwise):
                self._loop(target, over)
                self.read(body + otherwise)
            case ast.If(test, body, otherwise) | ast.While(test, body, otherwise):
                self.found.append((_branch(type(node).__name__, [self.of(test)]), test))
                self.read(body + otherwise)
            case ast.Try() | ast.With() | ast.ExceptHandler() | ast.ClassDef() | ast.Expr():
                self.read(ast.iter_child_nodes(node))
            case _:
                structure = self._compound(node)
                if hasattr(node, "lineno"):
                    self.found.append((structure, node))
                return structure
        return _leaf()

    def read(self, nodes: Iterable[ast.AST]) -> None:
        for node in nodes:
            if not is_bare_string(node):
                self.of(node)
