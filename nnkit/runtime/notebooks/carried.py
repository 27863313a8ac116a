"""Embed nnkit in a standalone notebook's set-up cell, and find or remove it there.

They are known by their text, since Colab rewrites ids and metadata. Every reader of cells takes them out, so no command
runs a student's copy of the package, or takes it for something that the student typed.
"""

import base64
import json
import re
import zlib
from copy import deepcopy
from dataclasses import asdict, dataclass
from typing import Any

NAME = "_nnkit_packed"
# JupyterLab shows the first line of a folded cell. Colab folds a cell that has such a title.
TITLE = '# @title Set-up: run this cell first {display-mode: "form"}'
LINES = f"""\
{TITLE}
# {NAME} is nnkit itself, so that you need install nothing. The grader uses its own copy.
{NAME} = "PACKED"
{NAME} = __import__("base64").b64decode({NAME})
{NAME} = __import__("json").loads(__import__("zlib").decompress({NAME}))
exec({NAME}["opener"], {{"PARCEL": {NAME}}})
"""
OUR_LINE = re.compile(rf"\s*(?:(?:# *)?(?:exec\()?{NAME}\b|# ?@title Set-up: run this cell first)")
PACKED = re.compile(rf"""{NAME} = \\?["']([A-Za-z0-9+/=]+)""".encode())
MOST_BYTES = 200 * 2**20  # once unpacked


@dataclass(frozen=True)
class Parcel:
    """What a notebook carries. A file's bytes are held as Latin-1 text, which JSON can store.

    - `opener`: the program that unpacks it in the kernel.
    - `package`: nnkit's files, by their paths.
    - `beside`: the files that belong in the notebook's folder.
    - `worksheet`: the JSON of the blank worksheet, or nothing in a lecture.
    - `solutions`: students may ask for worked solutions.
    """

    opener: str
    package: dict[str, str]
    beside: dict[str, str]
    worksheet: str
    solutions: bool


def without_package(source: str) -> str:
    """A cell's text without the lines that carry nnkit."""
    if NAME not in source:
        return source
    return "\n".join(line for line in source.split("\n") if not OUR_LINE.match(line))


def _is_setup(cell: dict[str, Any]) -> bool:
    """Is it locked, and open to more lines at its top? A cell magic must come first."""
    marks = cell.get("metadata", {}).get("nbgrader", {})
    is_given = marks.get("locked") and not (marks.get("grade") or marks.get("solution"))
    return bool(is_given) and not "".join(cell["source"]).lstrip().startswith("%%")


def carrying(notebook: dict[str, Any], parcel: Parcel) -> dict[str, Any]:
    """A copy with the parcel folded into its set-up cell or, if it has none, into a new first cell."""
    notebook = deepcopy(notebook)
    cells = notebook["cells"]
    cells[:] = [cell for cell in cells if cell.get("id") != "nnkit-package"]
    setup = next((cell for cell in cells if cell["cell_type"] == "code"), None)
    if setup is None or not _is_setup(setup):
        setup = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": ""}
        if notebook.get("nbformat_minor", 0) >= 5:  # older formats have no ids
            setup["id"] = "nnkit-package"
        cells.insert(0, setup)
    packed = base64.b64encode(zlib.compress(json.dumps(asdict(parcel), ensure_ascii=False).encode())).decode()
    setup["source"] = LINES.replace("PACKED", packed) + without_package("".join(setup["source"]))
    setup["metadata"].update(jupyter={"source_hidden": True}, cellView="form", editable=False, deletable=False)
    return notebook


def parcel_in(content: bytes) -> Parcel | None:
    """The first whole parcel in a notebook's file. It is only read, and nothing in it is run."""
    for packed in PACKED.finditer(content):
        try:
            return Parcel(**json.loads(zlib.decompressobj().decompress(base64.b64decode(packed[1]), MOST_BYTES)))
        except (ValueError, TypeError, zlib.error):
            continue
    return None
