"""Read the numbers that a chapter's text states, so that a test can hold the text itself to them."""

import re

from nnkit.runtime.notebooks.cells import read
from tools.sources import ROOT

NUMBER = r"-?\d+(?:\.\d+)?"


def stated(notebook, passage):
    """Return the numbers of the one passage that matches. Each # in it stands for a number, and ... for any text."""
    text = "\n".join(cell.source for cell in read(ROOT / notebook) if not cell.code)
    pattern = re.escape(passage).replace(r"\#", f"({NUMBER})").replace(r"\.\.\.", ".*?")
    found = list(re.finditer(pattern, text))
    assert len(found) == 1, f"{notebook} has {len(found)} passages like {passage!r}"
    return [float(number) for number in found[0].groups()]
