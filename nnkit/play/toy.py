"""What the playground and the explorers share."""

import base64
import secrets
from typing import NamedTuple

import ipywidgets as widgets
from IPython.core.getipython import get_ipython
from IPython.display import display

from nnkit.checks.surroundings import cell_id_in

# A saved notebook keeps a widget's place, but not the widget. JupyterLab then writes an error there, which this hides.
HIDE_IF_GONE = (
    ".jp-OutputArea-child:has(+ .jp-OutputArea-child .nnkit-still):not(:has(.nnkit-toy)) "
    "{ height: 0; padding: 0; visibility: hidden }"
)


class Execution(NamedTuple):
    """One run of a cell. A cell is known by its id or, if the editor sends none, by its code."""

    cell: str
    request: str


def _execution() -> Execution | None:
    """The one that is going on, if this is a notebook's kernel."""
    kernel = getattr(get_ipython(), "kernel", None)
    request = kernel.get_parent() if kernel else {}
    if "code" not in request.get("content", {}):
        return None
    return Execution(cell_id_in(request) or request["content"]["code"], request["header"]["msg_id"])


_open: dict["Toy", Execution] = {}  # each with the run that made it


def _close_whole(widget: widgets.Widget) -> None:
    """ipywidgets keeps every widget until it is closed, and a box does not close what is in it."""
    for name in ("layout", "style"):
        if widget.has_trait(name):
            getattr(widget, name).close()
    for child in getattr(widget, "children", ()):
        _close_whole(child)
    widget.close()
    widget.unobserve_all()


class Toy(widgets.VBox):
    """Widgets, with a still picture for a reader who has no kernel. It replaces what its cell made the last time."""

    def __init__(self, children: list[widgets.Widget]) -> None:
        # While the widgets are on the page, so is this rule, which hides their still picture.
        self._still_class = f"nnkit-still-{secrets.token_hex(4)}"
        rule = widgets.HTML(f"<style>.{self._still_class} {{ display: none }}</style>", layout={"display": "none"})
        super().__init__([*children, rule])
        self.add_class("nnkit-toy")
        if now := _execution():
            for old, then in list(_open.items()):
                if then.cell == now.cell and then.request != now.request:
                    old.put_away()
            _open[self] = now

    def put_away(self) -> None:
        """Close it, here and in the browser."""
        _open.pop(self, None)
        _close_whole(self)
        self.children = ()

    def still(self) -> bytes:
        """A PNG."""
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: object) -> dict[str, object]:
        picture = base64.b64encode(self.still()).decode()
        words = "Run this cell to get the controls."
        # Written out, because ipywidgets 7, which Colab has, has no method that gives it.
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        return {"application/vnd.jupyter.widget-view+json": view, "image/png": picture, "text/plain": words}

    def _ipython_display_(self) -> None:
        """Two outputs, since JupyterLab does not fall back on an output's picture when its widget has gone."""
        if self.comm is None:
            print("This was closed when its cell was run again.")
            return
        live = self._repr_mimebundle_()
        picture, words = live.pop("image/png"), live["text/plain"]
        still = (
            f'<div class="nnkit-still {self._still_class}"><style>{HIDE_IF_GONE}</style>'
            f'<img alt="A still picture" src="data:image/png;base64,{picture}"><p><em>{words}</em></p></div>'
        )
        display(live | {"text/plain": ""}, raw=True)
        display({"text/html": still, "image/png": picture, "text/plain": words}, raw=True)


def row(*children: widgets.Widget) -> widgets.Box:
    """Side by side, on as many lines as they need."""
    return widgets.Box(children, layout={"flex_flow": "row wrap"})
