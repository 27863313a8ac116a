"""Find the lecture that goes out with an assignment: the course's own, in its lectures/ folder, or else nnkit's."""

import re
from dataclasses import dataclass
from pathlib import Path

from nnkit.runtime.notebooks.beside import TooManyFiles, visible_files
from nnkit.runtime.notebooks.cells import read
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.shipped import BUILT
from nnkit.teach.course import materials, solution_markers


@dataclass(frozen=True)
class Lecture:
    """`beside` has the files that it names, such as pictures."""

    path: Path
    is_own: bool
    beside: dict[str, bytes]


def linked(text: str) -> list[str]:
    """List the lectures that a worksheet's text links to."""
    return re.findall(r"\]\(\.\./\.\./lectures/([\w-]+)\.ipynb[#)]", text)


def find(root: Path, name: str) -> Lecture | None:
    """Find the lecture that is called as the assignment is, if there is one."""
    own, ours = (folder / "lectures" / f"{name}.ipynb" for folder in (root, BUILT))
    if not own.is_file():
        return Lecture(ours, False, {}) if ours.is_file() else None
    text = "\n".join(cell.source for cell in read(own))
    if marker := solution_markers.first_in(text):
        raise UserError(f"{own} would be handed out with {marker!r} and what it marks. A lecture goes out whole.")
    try:
        paths = {path.relative_to(own.parent).as_posix(): path for path in visible_files(own.parent)}
    except TooManyFiles as error:
        raise UserError(f"{own.parent} cannot be used: {error}") from None
    named = [name for name in paths if materials.mentions(text, name) and not name.endswith(".ipynb")]
    return Lecture(own, True, {name: paths[name].read_bytes() for name in named})
