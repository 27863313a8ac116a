"""Links to the sections of a lecture."""

import re
from urllib.parse import quote


def slug(heading: str) -> str:
    """What the ids of a section's cells start with."""
    return re.sub(r"[^a-z0-9]+", "-", heading.lower())[:40].strip("-")


def anchor(heading: str) -> str:
    """What follows the # in a link. JupyterLab's anchor is the heading as it is shown, with hyphens for spaces."""
    shown = re.sub(r"[`*]", "", heading).replace(" ", "-")
    if quote(shown, safe=":,'") != shown:  # JupyterLab does not decode an escape, but it finds a cell by its id
        return f"cell-id={slug(heading)}-1"
    return shown
