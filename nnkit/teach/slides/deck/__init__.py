"""A notebook as one page of slides, which needs no connection. deck.js deals the cells onto slides in the browser."""

from pathlib import Path

import jinja2
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from nnkit.teach.slides.deck.cells import shown_cells


def page(notebook: NotebookNode, path: Path, *, code: bool) -> str:
    """`path` is the notebook's, beside which its pictures are looked for."""
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    return environment.get_template("deck.html").render(
        title=path.stem,
        cells=shown_cells(notebook, path.parent, code=code),
        colours=HtmlFormatter(style="default").get_token_style_defs(".code"),
    )
