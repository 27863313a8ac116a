"""One cell in three versions, and what becomes of it: its base, the instructor's own, and nnkit's newer one."""

from copy import deepcopy
from dataclasses import dataclass
from enum import Enum

from nnkit.runtime.notebooks.cells import Json, cell_from
from nnkit.runtime.notebooks.check_calls import IMPORT
from nnkit.runtime.notebooks.fingerprints import STAMP
from nnkit.teach.authoring import lines

ROLES = ("grade", "solution", "task")


class Fate(Enum):
    """What an update does to a cell. The value says so in a summary."""

    SAME = ""
    UPDATED = "updated"
    MERGED = "updated, with your edits kept"
    ADDED = "added"
    REMOVED = "removed"
    CONFLICT = "in conflict"


def facts(cell: Json) -> dict[str, Json]:
    """All that can be edited in a cell. Outputs, and what JupyterLab adds when it saves, are no edits."""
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


def _copy_fact(name: str, newer: Json, cell: Json) -> None:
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
    """The line that opens a check suits the instructor's version of that check as well."""
    if newer == IMPORT + base:
        return own if own.startswith(IMPORT) else IMPORT + own
    return lines.merged(base, own, newer)


@dataclass(eq=False)
class Versions:
    """A version that is None has no such cell. `is_unwanted` says that a new cell belongs to a deleted task."""

    base: Json
    own: Json
    newer: Json
    is_unwanted: bool = False

    @property
    def name(self) -> str:
        """The id by which the instructor can settle a conflict."""
        cell = self.newer or self.base or self.own
        return cell_from(cell).grade_id or cell.get("id", "")

    def outcome(self) -> tuple[Fate, Json]:
        """The cell as it will be, or None. In a conflict, that is the instructor's own."""
        if self.own is None:
            is_new = self.base is None and not self.is_unwanted
            return (Fate.ADDED, self.newer) if is_new else (Fate.SAME, None)
        if self.base is None:
            is_agreed = self.newer is None or facts(self.own) == facts(self.newer)
            return (Fate.SAME if is_agreed else Fate.CONFLICT), self.own
        if self.newer is None:
            return (Fate.REMOVED, None) if facts(self.own) == facts(self.base) else (Fate.CONFLICT, self.own)
        return self._combined()

    def _combined(self) -> tuple[Fate, Json]:
        base, own, newer = facts(self.base), facts(self.own), facts(self.newer)
        news = [name for name in base if newer[name] not in (base[name], own[name])]
        edits = [name for name in base if own[name] not in (base[name], newer[name])]
        if not news:
            return Fate.SAME, self._stamped(deepcopy(self.own))
        if not edits and "cell_type" in news:
            return Fate.UPDATED, self.newer
        text = self.own["source"]
        if "source" in news:
            text = (
                _merged_text(base["source"], own["source"], newer["source"]) if "source" in edits else newer["source"]
            )
        if text is None or "cell_type" in news or set(news) & set(edits) - {"source"}:
            return Fate.CONFLICT, self.own
        cell = deepcopy(self.own) | {"source": text}
        if "source" in news and cell["cell_type"] == "code":
            cell |= {"outputs": [], "execution_count": None}
        for name in news:
            _copy_fact(name, self.newer, cell)
        return (Fate.MERGED if edits else Fate.UPDATED), self._stamped(cell)

    def _stamped(self, cell: Json) -> Json:
        if STAMP in self.newer["metadata"]:
            cell["metadata"][STAMP] = self.newer["metadata"][STAMP]
        return cell
