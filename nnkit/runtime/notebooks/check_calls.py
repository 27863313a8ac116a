"""Find the calls of `nnkit.check` in a test cell, however they are spaced, quoted or commented."""

import ast
from dataclasses import dataclass

PARAMETERS = ("exercise_id", "answer", "part")
SPELLINGS = ("nnkit.check", "nnkit.checks.check", "check")
IMPORT = "import nnkit\n"  # a check cell opens with this, so that it can speak even before the set-up cell has run


@dataclass(frozen=True)
class CheckCall:
    """A call whose arguments are written out. `answer` is the source of that argument, which is usually a name."""

    exercise: str
    answer: str
    part: str | None = None
    seed: int | None = None


def bare(source: str) -> str:
    """A cell's text without its opening `IMPORT`. A check cell is the same check with it and without it."""
    return source.strip().removeprefix(IMPORT).strip()


def check_calls(source: str) -> list[CheckCall]:
    """The calls that stand as statements of their own, at the top level of a cell."""
    try:
        statements = ast.parse(source.strip()).body
    except (SyntaxError, ValueError):
        return []
    calls = [check_call(statement) for statement in statements]
    return [call for call in calls if call]


def check_call(statement: ast.stmt) -> CheckCall | None:
    """The call that a statement is, if it is one."""
    if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)):
        return None
    call = statement.value
    if ast.unparse(call.func) not in SPELLINGS or len(call.args) > len(PARAMETERS):
        return None
    arguments = dict(zip(PARAMETERS, call.args)) | {keyword.arg: keyword.value for keyword in call.keywords}
    answer = arguments.pop("answer", None)
    if answer is None or isinstance(answer, ast.Starred):
        return None
    values = {name: node.value for name, node in arguments.items() if isinstance(node, ast.Constant)}
    if len(values) < len(arguments) or not values.keys() <= {*PARAMETERS, "seed"}:
        return None
    exercise, part, seed = values.get("exercise_id"), values.get("part"), values.get("seed")
    if isinstance(exercise, str) and isinstance(part, str | None) and isinstance(seed, int | None):
        return CheckCall(exercise, ast.unparse(answer), part, seed)
    return None
