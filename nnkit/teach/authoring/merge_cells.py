"""Merge the three versions of one cell: its base, the instructor's own, and nnkit's newer one."""

from copy import deepcopy
from dataclasses import dataclass
from enum import Enum, auto

from nnkit.runtime.notebooks.cells import Json, cell_from
from nnkit.runtime.notebooks.check_calls import IMPORT
from nnkit.runtime.notebooks.fingerprints import STAMP
from nnkit.teach.authoring import merge_lines

ROLES = ("grade", "solution", "task")


class CellChange(Enum):
    """What an update does to a cell. `MERGED` is an update of a cell that the instructor has edited too."""

    SAME = auto()
    UPDATED = auto()
    MERGED = auto()
    ADDED = auto()
    REMOVED = auto()
    CONFLICT = auto()


def editable_fields(cell: Json) -> dict[str, Json]:
    """Extract all that can be edited in a cell. Outputs, and what JupyterLab adds on saving, are no edits."""
    marks = cell["metadata"].get("nbgrader")
    marks = marks if isinstance(marks, dict) else {}
    return {
        "source": "\n".join(line.rstrip() for line in cell["source"].rstrip().split("\n")),
        "cell_type": cell["cell_type"],
        "attachments": cell.get("attachments") or None,
        "role": [bool(marks.get(role)) for role in ROLES] + [bool(marks.get("locked")) and not marks.get("grade")],
        "grade_id": marks.get("grade_id") or "",
        "points": cell_from(cell).points,
    }


def _copy_field(name: str, newer: Json, cell: Json) -> None:
    marks = newer["metadata"].get("nbgrader", {})
    if name == "attachments":
        cell["attachments"] = newer.get("attachments", {})
    elif name in ("points", "grade_id") and name in marks and "nbgrader" in cell["metadata"]:
        cell["metadata"]["nbgrader"][name] = marks[name]
    elif name == "role":
        kept = {key: value for key, value in cell["metadata"].pop("nbgrader", {}).items() if key == "points"}
        if marks:
            cell["metadata"]["nbgrader"] = marks | (kept if "points" in marks else {})


def _merged_text(base: str, own: str, newer: str) -> str | None:
    """Merge a cell's text. If nnkit only put the import above a check, that suits any edit of the check."""
    if newer == IMPORT + base:
        return own if own.startswith(IMPORT) else IMPORT + own
    return merge_lines.merged(base, own, newer)


@dataclass(eq=False)
class CellVersions:
    """One cell in three versions. A version that lacks the cell is None."""

    base: Json
    own: Json
    newer: Json
    is_in_deleted_task: bool = False

    @property
    def name(self) -> str:
        """The id by which the instructor can settle a conflict."""
        cell = self.newer or self.base or self.own
        return cell_from(cell).grade_id or cell.get("id", "")

    def merge(self) -> tuple[CellChange, Json]:
        """Return the change, and the merged cell or None. In a conflict, that is the instructor's own."""
        if self.own is None:
            is_new = self.base is None and not self.is_in_deleted_task
            return (CellChange.ADDED, self.newer) if is_new else (CellChange.SAME, None)
        if self.base is None:
            is_agreed = self.newer is None or editable_fields(self.own) == editable_fields(self.newer)
            return (CellChange.SAME if is_agreed else CellChange.CONFLICT), self.own
        if self.newer is None:
            return (
                (CellChange.REMOVED, None)
                if editable_fields(self.own) == editable_fields(self.base)
                else (CellChange.CONFLICT, self.own)
            )
        return self._combined()

    def _combined(self) -> tuple[CellChange, Json]:
        base, own, newer = editable_fields(self.base), editable_fields(self.own), editable_fields(self.newer)
        updates = [name for name in base if newer[name] not in (base[name], own[name])]
        edits = [name for name in base if own[name] not in (base[name], newer[name])]
        if not updates:
            return CellChange.SAME, self._stamped(deepcopy(self.own))
        if not edits and "cell_type" in updates:
            return CellChange.UPDATED, self.newer
        text = self.own["source"]
        if "source" in updates:
            text = (
                _merged_text(base["source"], own["source"], newer["source"]) if "source" in edits else newer["source"]
            )
        if text is None or "cell_type" in updates or set(updates) & set(edits) - {"source"}:
            return CellChange.CONFLICT, self.own
        cell = deepcopy(self.own) | {"source": text}
        if "source" in updates and cell["cell_type"] == "code":
            cell |= {"outputs": [], "execution_count": None}
        for name in updates:
            _copy_field(name, self.newer, cell)
        return (CellChange.MERGED if edits else CellChange.UPDATED), self._stamped(cell)

    def _stamped(self, cell: Json) -> Json:
        if STAMP in self.newer["metadata"]:
            cell["metadata"][STAMP] = self.newer["metadata"][STAMP]
        return cell
