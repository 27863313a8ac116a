"""Import large libraries quickly."""

import gc
import importlib
import sys
from collections.abc import Sequence


def skip_url_grammar() -> None:
    """Keep nbformat's import from spending two seconds on a grammar of web addresses that no notebook's schema uses."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def load(modules: Sequence[str]) -> None:
    """Import these. What they make lasts as long as the process, so the garbage collector may leave it alone."""
    missing = [module for module in modules if module not in sys.modules]
    if not missing:
        return
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        for module in missing:
            importlib.import_module(module)
        gc.freeze()
    finally:
        if was_enabled:
            gc.enable()
