"""Links to the sections of a lecture."""

import re
from urllib.parse import quote


def slug(heading: str) -> str:
    """What the ids of a section's cells start with."""
    return re.sub(r"[^a-z0-9]+", "-", heading.lower())[:40].strip("-")


def anchor(heading: str) -> str:
    """Return what follows the # in a link to a heading: its text as it is shown, with hyphens for spaces.

    Jupyter's front ends and nbconvert agree on that, unless it has a character that an address must escape.
    """
    return quote(re.sub(r"[`*]", "", heading).replace(" ", "-"), safe=":,'?")
