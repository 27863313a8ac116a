"""Copy last year's course.toml and nbgrader_config.py, without what was about that year or its students."""

import ast
from pathlib import Path

import tomlkit

from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course import policy

OF_ONE_YEAR = {"due": "the due dates", "groups": "the groups"}
# These name students or dates, or would lead the new course to the old one's files.
OLD_SETTINGS = ("db_students", "db_assignments", "db_url", "student_id", "student_id_exclude", "root")
NEW_ROOT = 'c.CourseDirectory.root = str(__import__("pathlib").Path(__file__).parent)'


def _without_yearly_settings(settings: dict[str, Json], dropped: set[str]) -> dict[str, Json]:
    """Copy some settings without those that were for one year, and add those to `dropped`."""
    dropped.update(OF_ONE_YEAR[name] for name in settings if name in OF_ONE_YEAR)
    return {name: value for name, value in settings.items() if name not in OF_ONE_YEAR}


def policy_text(old: Path, names: list[str]) -> tuple[str, list[str]]:
    """Return the new course.toml, and what was left out. The old comments go, since they may name students."""
    dropped: set[str] = set()
    with policy.opened(old, names) as file:
        kept = _without_yearly_settings(file.course, dropped)
        own = {name: _without_yearly_settings(each, dropped) for name, each in file.assignments.items() if each}
    settings = tomlkit.dumps(kept | ({"assignments": own} if own else {}))
    general, bracket, tables = f"\n{settings}".partition("\n[")
    parts = [general.strip(), policy.TEMPLATE.strip(), f"{bracket}{tables}".strip()]
    return "\n\n".join(filter(None, parts)) + "\n", sorted(dropped)


def _setting(statement: ast.AST) -> str:
    """Return the name of the one of OLD_SETTINGS that a statement sets or adds to, or ""."""
    if not isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr):
        return ""
    target = statement.targets[0] if isinstance(statement, ast.Assign) else getattr(statement, "target", statement)
    words = ast.unparse(target).replace("(", ".").split(".")
    is_the_courses = len(words) > 2 and words[1] in ("CourseDirectory", "NbGrader")
    if not is_the_courses or words[2] not in OLD_SETTINGS:
        return ""
    return "" if words[2] in ("root", "db_url") and "__file__" in ast.unparse(statement) else words[2]


def config_text(path: Path) -> tuple[str, list[str]]:
    """Return the new nbgrader_config.py, and the settings that were left out."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    lines, dropped = text.split("\n"), set()
    statements = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt) and _setting(node)]
    for statement in sorted(statements, key=lambda each: each.lineno, reverse=True):
        name = _setting(statement)
        dropped.add(name)
        new = NEW_ROOT if name == "root" else f"pass  # {name} was the old course's"
        lines[statement.lineno - 1 : statement.end_lineno] = [lines[statement.lineno - 1][: statement.col_offset] + new]
    return "\n".join(lines), sorted(dropped)
