"""Take out of release/ what nbgrader leaves there and a hand-out leaves out, such as pictures of model answers."""

import base64
from pathlib import Path

from nnkit.teach.course import notebook_json, student_version
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.course.materials import Materials


def _remove_pictures(path: Path) -> list[str]:
    """Delete the pasted pictures that a notebook's text no longer shows, and name them."""
    notebook, removed = notebook_json.read(path), []
    for cell in notebook["cells"]:
        for name in sorted(cell.get("attachments", {}).keys() - student_version.shown_attachments(cell).keys()):
            del cell["attachments"][name]
            removed.append(f"the picture {name} in {path.name}")
    if removed:
        notebook_json.write(path, notebook)
    return removed


def remove_secrets(assignment: Assignment, handed_out: Materials) -> list[str]:
    """Clean an assignment's release, if it has one, and return a line that says what went, if anything did.

    A file is deleted only if it is an exact copy of one in source/, so nothing is lost.
    """
    folder, removed = assignment.folder("release", "."), []
    if folder.resolve() == assignment.source.resolve():
        return []
    for name in (name for name in handed_out.kept_back if name in assignment.files):
        path = folder / name
        if path.is_file() and path.read_bytes() == base64.b64decode(assignment.files[name]):
            path.unlink()
            removed.append(name)
    for sheet in assignment.worksheets:
        if (folder / sheet.path.name).is_file():
            removed += _remove_pictures(folder / sheet.path.name)
    return [f"Took out of release/ what is not handed out: {', '.join(removed)}."] if removed else []
