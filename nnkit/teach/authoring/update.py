"""`nnkit course update`: take in nnkit's newer worksheets and new chapters, and keep the instructor's changes."""

import textwrap
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from nnkit.checks import catalogue
from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.shipped import BUILT
from nnkit.storage import atomic
from nnkit.teach.authoring import assignment_names, compose, find_base, merge_notebooks
from nnkit.teach.authoring.folder import Folder
from nnkit.teach.authoring.merge_cells import CellChange
from nnkit.teach.authoring.merge_notebooks import NotebookMerge, Resolutions
from nnkit.teach.course import merge_bases, notebook_json, private_exercises
from nnkit.teach.course.merge_bases import MergeBase
from nnkit.teach.grading.course_state import locked
from nnkit.teach.tables.spelling import assignment_called

BACKUPS = "backups"
WORDING = {
    CellChange.UPDATED: "updated",
    CellChange.MERGED: "updated, with your edits kept",
    CellChange.ADDED: "added",
    CellChange.REMOVED: "removed",
}


@dataclass(frozen=True)
class Options:
    """With `graded`, assignments that have students' work are updated too."""

    dry_run: bool = False
    graded: bool = False
    resolutions: Resolutions = field(default_factory=Resolutions)


@dataclass(frozen=True)
class _SourceNotebook:
    """A source notebook that began as one of nnkit's. `key` is "ASSIGNMENT/FILE"."""

    key: str
    path: Path
    notebook: Json
    base: MergeBase


def _describe(merge: NotebookMerge) -> list[str]:
    lines = []
    for change, words in WORDING.items():
        if names := merge.changes.get(change):
            which = "" if change is CellChange.UPDATED else f": {', '.join(names)}"
            lines.append(f"  {len(names)} {'cell' if len(names) == 1 else 'cells'} {words}{which}")
    for name, difference in merge.conflicts.items():
        lines.append(f"  Conflict in {name}. Your version (-) is kept, and nnkit's (+) is not taken in:")
        lines.append(textwrap.indent(difference, " " * 4))
    return lines


class Update:
    """One run of the command. `lines` say what it did, and `has_failed` whether it had to leave something undone."""

    def __init__(self, folder: Folder, options: Options) -> None:
        self.folder, self.options = folder, options
        self.lines: list[str] = []
        self.has_failed = False
        self._record = merge_bases.read(folder.root)
        self._chapters = {base.chapter: (key, base) for key, base in find_base.releases()[-1].notebooks.items()}
        self._notebooks: dict[str, list[_SourceNotebook]] = {name: [] for name in folder.sources}
        self._unreadable: dict[str, UserError] = {}
        for name, paths in folder.sources.items():
            try:
                self._notebooks[name] = [source for path in paths if (source := self._source_notebook(name, path))]
            except UserError as error:
                self._unreadable[name] = error
        found = [source.base for notebooks in self._notebooks.values() for source in notebooks]
        self._present = {base.chapter for base in found}
        self._record.offered = find_base.offered(self._record, found)
        self._merges: list[NotebookMerge] = []

    def _source_notebook(self, name: str, path: Path) -> _SourceNotebook | None:
        key, notebook = f"{name}/{path.name}", notebook_json.read(path)
        base = find_base.base_of(key, notebook["cells"], self._record)
        return _SourceNotebook(key, path, notebook, base) if base else None

    def run(self, chapters: tuple[str, ...]) -> None:
        """Update the chapters that are named, or bring them back. If none is named, do all that is due."""
        due = [name for name in self._chapters if name not in {*self._record.offered, *self._present}]
        names = [self._called(chapter) for chapter in chapters] or [*self.folder.sources, *due]
        for name in dict.fromkeys(names):
            try:
                if name in self.folder.sources:
                    self._update(name)
                else:
                    self._add(name)
            except UserError as error:
                self.lines.append(f"{name}: left as it was. {error}")
                self.has_failed = True
        self._conclude()

    def _called(self, chapter: str) -> str:
        try:
            return assignment_called(chapter, self.folder.sources)
        except UserError:
            return assignment_called(chapter, sorted({*self.folder.sources, *self._chapters}))

    def _newer(self, base: MergeBase) -> list[Json]:
        if not base.chapter:
            return compose.recompose(base)
        if base.chapter not in self._chapters:
            raise UserError(f"It comes from the chapter {base.chapter} of a newer nnkit than this one.")
        return self._chapters[base.chapter][1].cells

    def _update(self, name: str) -> None:
        if name in self._unreadable:
            raise self._unreadable[name]
        notebooks, resolutions = self._notebooks[name], self.options.resolutions
        merges = [
            merge_notebooks.merge(source.base.cells, source.notebook["cells"], self._newer(source.base), resolutions)
            for source in notebooks
        ]
        has_updates = any(merge.changes for merge in merges)
        if has_updates and not self.options.graded and self.folder.has_work(name):
            self.lines.append(f"{name}: left alone, since students have handed it in. To update it, give --graded.")
            return
        self._merges += merges
        copies = [] if self.options.dry_run else self._write(name, list(zip(notebooks, merges)))
        if has_updates:
            self.lines.append(f"{name}: {'would be updated' if self.options.dry_run else 'updated'}.")
        elif any(merge.conflicts for merge in merges):
            self.lines.append(f"{name}: up to date, but for its conflicts.")
        else:
            self.lines.append(f"{name}: {'up to date' if notebooks else 'your own, so there is nothing to take in'}.")
        self.lines += [line for merge in merges for line in _describe(merge)]
        self.lines += [f"  The old notebook is {copy.relative_to(self.folder.root)}." for copy in copies]
        if copies and self.folder.has_work(name):
            self.lines.append(f"  Run `nnkit grade {name}` to bring its marks up to date.")

    def _write(self, name: str, merged: list[tuple[_SourceNotebook, NotebookMerge]]) -> list[Path]:
        """Write the merged notebooks, and return their backups. If anything fails, the old ones are put back."""
        copies: dict[Path, Path] = {}
        try:
            for source, merge in merged:
                if merge.changes:
                    copies[source.path] = self._back_up(name, source.path)
                    if source.notebook.get("nbformat_minor", 0) < 5:  # older formats have no ids
                        merge.cells = [{key: cell[key] for key in cell if key != "id"} for cell in merge.cells]
                    notebook_json.write(source.path, source.notebook | {"cells": merge.cells})
            if copies:
                self.folder.publish(name)
        except BaseException:
            for path, copy in copies.items():
                atomic.write(path, copy.read_bytes())
                copy.unlink()
            raise
        for source, merge in merged:
            self._record.notebooks[source.key] = replace(source.base, cells=merge.base)
        if merged:
            merge_bases.write(self.folder.root, self._record)
        return list(copies.values())

    def _back_up(self, name: str, path: Path) -> Path:
        """Copy a notebook to backups/. Beside the original, nbgrader would take it for another worksheet."""
        copies = (self.folder.root / BACKUPS / name / f"{path.stem}-{number}.ipynb" for number in count(1))
        copy = next(copy for copy in copies if not copy.exists())
        atomic.write(copy, path.read_bytes())
        return copy

    def _add(self, name: str) -> None:
        key, base = self._chapters[name]
        taken = [each for each in private_exercises.load(self.folder.root) if catalogue.chapter_of(each) == name]
        clash = assignment_names.clash(name, self.folder) or (
            taken and f"your private exercise {taken[0]} has one of its ids"
        )
        if clash:
            self.lines.append(f"{name}: this new chapter is not added, since {clash}.")
            return
        if not self.options.dry_run:
            with self.folder.adding(name) as source:
                atomic.write(source / Path(key).name, (BUILT / "solutions" / key).read_bytes())
            self._record.notebooks[key] = base
            self._record.offered = sorted({*self._record.offered, name})
            merge_bases.write(self.folder.root, self._record)
        self.lines.append(f"{name}: a new chapter, which {'would be' if self.options.dry_run else 'is now'} added.")

    def _conclude(self) -> None:
        resolutions = self.options.resolutions
        met = {name for merge in self._merges for name in merge.resolved}
        if unmet := sorted({*resolutions.keep, *resolutions.take} - met - {merge_notebooks.ALL}):
            self.lines.append(f"There is no conflict in {', '.join(unmet)} to settle.")
        if any(merge.conflicts for merge in self._merges):
            self.lines.append(
                "To settle a conflict, run `nnkit course update CHAPTER --take CELL` for nnkit's version. Or edit "
                "your own as you like, and give --keep CELL."
            )
        if self.options.dry_run:
            self.lines.append("This was a dry run, and nothing was changed.")
        elif any(merge.changes for merge in self._merges):
            self.lines.append("Reload any notebook that is open in JupyterLab. Then run `nnkit course check`.")


def update(root: Path, chapters: tuple[str, ...], options: Options) -> Update:
    folder = Folder(root)
    with locked(folder.root) if not options.dry_run else nullcontext():
        run = Update(folder, options)
        run.run(chapters)
    return run
