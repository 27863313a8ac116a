"""Stands in for `nnkit.play` where ipywidgets is not installed, so that a standalone lecture still runs to its end."""

from collections.abc import Callable


def _explain(*arguments: object, **options: object) -> None:
    print("The sliders need ipywidgets. To get them, run `%pip install ipywidgets`, and restart the kernel.")


def __getattr__(name: str) -> Callable[..., None]:
    if name.startswith("_"):
        raise AttributeError(name)
    return _explain
