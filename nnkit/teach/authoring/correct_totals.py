"""Correct the figures in a source notebook's text, for stock nbgrader and for the instructor's own eyes."""

from contextlib import suppress
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.authoring.folder import Folder
from nnkit.teach.course import notebook_json, totals
from nnkit.teach.tables.spelling import assignment_called


def correct_totals(root: Path, chapter: str) -> list[str]:
    """Correct an assignment's totals, and return what to tell the instructor. A true text is not rewritten."""
    lines = []
    with suppress(UserError, OSError):  # the proof has reported a damaged notebook, and a read-only one can stay
        sources = Folder(root).sources
        for path in sources[assignment_called(chapter, sources)]:
            notebook = notebook_json.read(path)
            for cell in totals.tasks_without_points(notebook["cells"]):
                heading = cell["source"].strip().partition("\n")[0].lstrip("# ")
                lines.append(f"  Warning: the task {heading!r} has no points. If you deleted it, delete its text too.")
            if totals.correct(notebook["cells"]):
                notebook_json.write(path, notebook)
                lines.append(f"  The totals in the text of {path.name} now follow its points. Reload it if it is open.")
    return lines
