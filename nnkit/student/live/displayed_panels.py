"""Redraw the panels that are on the screen, so that a pass which no longer holds is not shown as one."""

from collections.abc import Callable
from dataclasses import dataclass

from IPython.display import DisplayHandle, display

from nnkit.student.live.panels import Bundle


@dataclass
class _Panel:
    place: str
    draw: Callable[[], Bundle]
    shown: Bundle
    handle: DisplayHandle


class DisplayedPanels:
    def __init__(self) -> None:
        self._panels: list[_Panel] = []

    def add(self, place: str, draw: Callable[[], Bundle]) -> None:
        """Show a panel below the running cell, which `place` names."""
        bundle = draw()
        self._panels.append(_Panel(place, draw, bundle, display(bundle, raw=True, display_id=True)))

    def forget(self, place: str) -> None:
        """Stop redrawing a cell's panels, since running it has cleared its outputs."""
        self._panels = [panel for panel in self._panels if panel.place != place]

    def refresh(self) -> None:
        for panel in self._panels:
            bundle = panel.draw()
            if bundle != panel.shown:
                panel.shown = bundle
                panel.handle.update(bundle, raw=True)
