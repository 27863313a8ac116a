"""Find a written answer that is beside its cell, and join the pieces of one, with their pictures."""

import ast
import re
from dataclasses import replace

from nnkit.runtime.notebooks.cells import Cell
from nnkit.runtime.notebooks.statements import statements

STARTS_AS_CODE = ("def ", "class ", "import ", "from ", "%", "!")
# A double click opens a text in JupyterLab 4.7, but the keys that follow are taken as shortcuts.
HOW_TO_TYPE = "**Click the text below and press Enter.** Type your answer in its place, and then press Shift+Enter."
HELP = re.compile(r"<details><summary><b>Hint.*</details>|\*\*(?:Double-click|Click) the text below[^\n]*", re.DOTALL)


def without_help(question: Cell) -> Cell:
    """A question's wording, without the hints and directions that are of use only while it is being answered."""
    return replace(question, source=HELP.sub("", question.source))


def is_prose(cell: Cell) -> bool:
    """Is it text? JupyterLab's new cells are code cells, so words often stand in one: bare, quoted or as comments."""
    if not cell.code:
        return True
    found = statements(cell.source)
    if found is None:
        return not any(line.startswith(STARTS_AS_CODE) for line in cell.source.splitlines()[:1])
    return all(_is_words(node) for statement in found for node in statement.tree.body)


def _is_words(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Name("print"), arguments)):
            return all(isinstance(argument, ast.Constant) for argument in arguments)
        case ast.Assign(value=ast.Constant(str())):
            return True
        case ast.Expr(ast.Name(name)):
            return not name.startswith("_")
        case ast.Expr() | ast.AnnAssign():  # "No, it is not" and "Answer: no" happen to be Python
            return not any(isinstance(inner, ast.Call | ast.Attribute | ast.Subscript) for inner in ast.walk(node))
    return False


def joined(model: Cell, pieces: list[Cell]) -> Cell:
    """The course's answer cell, holding each different piece in turn. Pictures of the same name are both kept."""
    sources: list[str] = []
    attachments: dict[str, object] = {}
    for number, piece in enumerate(pieces):
        source = piece.source
        for name, picture in (piece.attachments or {}).items():
            if attachments.get(name, picture) != picture:
                source = source.replace(f"attachment:{name}", f"attachment:{number}-{name}")
                name = f"{number}-{name}"
            attachments[name] = picture
        sources.append(source)
    outputs = pieces[-1].outputs
    return replace(model, source="\n\n".join(dict.fromkeys(sources)), attachments=attachments or None, outputs=outputs)
