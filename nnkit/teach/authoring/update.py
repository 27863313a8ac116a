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
from nnkit.teach import files
from nnkit.teach.authoring import compose, lineage, naming, threeway
from nnkit.teach.authoring.folder import Folder
from nnkit.teach.authoring.threeway import Merge, Settled
from nnkit.teach.authoring.versions import Fate
from nnkit.teach.course import merge_bases, notebook_json, private_exercises
from nnkit.teach.course.merge_bases import MergeBase
from nnkit.teach.records import handins
from nnkit.teach.tables.spelling import assignment_called

BACKUPS = "backups"


@dataclass(frozen=True)
class Options:
    """With `graded`, assignments that have students' work are updated too."""

    dry_run: bool = False
    graded: bool = False
    settled: Settled = field(default_factory=Settled)


@dataclass(frozen=True)
class _Sheet:
    """A source notebook that began as one of nnkit's. `key` is "ASSIGNMENT/FILE"."""

    key: str
    path: Path
    notebook: Json
    base: MergeBase


def _describe(merge: Merge) -> list[str]:
    lines = []
    for fate in Fate:
        if names := merge.fates.get(fate):
            which = "" if fate is Fate.UPDATED else f": {', '.join(names)}"
            lines.append(f"  {len(names)} {'cell' if len(names) == 1 else 'cells'} {fate.value}{which}")
    for name, difference in merge.conflicts.items():
        lines.append(f"  Conflict in {name}. Your version (-) is kept, and nnkit's (+) is not taken in:")
        lines.append(textwrap.indent(difference, " " * 4))
    return lines


class Update:
    """One run. `lines` say what it did, and `has_failed` whether it had to leave something undone."""

    def __init__(self, folder: Folder, options: Options) -> None:
        self.folder, self.options = folder, options
        self.lines: list[str] = []
        self.has_failed = False
        self._record = merge_bases.read(folder.root)
        self._chapters = {base.chapter: (key, base) for key, base in lineage.releases()[-1].notebooks.items()}
        self._sheets: dict[str, list[_Sheet]] = {name: [] for name in folder.sources}
        self._unreadable: dict[str, UserError] = {}
        for name, paths in folder.sources.items():
            try:
                self._sheets[name] = [sheet for path in paths if (sheet := self._sheet(name, path))]
            except UserError as error:
                self._unreadable[name] = error
        found = [sheet.base for sheets in self._sheets.values() for sheet in sheets]
        self._present = {base.chapter for base in found}
        self._record.offered = lineage.offered(self._record, found)
        self._merges: list[Merge] = []

    def _sheet(self, name: str, path: Path) -> _Sheet | None:
        key, notebook = f"{name}/{path.name}", notebook_json.read(path)
        base = lineage.base_of(key, notebook["cells"], self._record)
        return _Sheet(key, path, notebook, base) if base else None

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
            return compose.again(base)
        if base.chapter not in self._chapters:
            raise UserError(f"It comes from the chapter {base.chapter} of a newer nnkit than this one.")
        return self._chapters[base.chapter][1].cells

    def _update(self, name: str) -> None:
        if name in self._unreadable:
            raise self._unreadable[name]
        sheets, settled = self._sheets[name], self.options.settled
        merges = [threeway.merge(s.base.cells, s.notebook["cells"], self._newer(s.base), settled) for s in sheets]
        has_news = any(merge.fates for merge in merges)
        if has_news and not self.options.graded and self.folder.has_work(name):
            self.lines.append(f"{name}: left alone, since students have handed it in. To update it, give --graded.")
            return
        self._merges += merges
        copies = [] if self.options.dry_run else self._write(name, list(zip(sheets, merges)))
        if has_news:
            self.lines.append(f"{name}: {'would be updated' if self.options.dry_run else 'updated'}.")
        elif any(merge.conflicts for merge in merges):
            self.lines.append(f"{name}: up to date, but for its conflicts.")
        else:
            self.lines.append(f"{name}: {'up to date' if sheets else 'your own, so there is nothing to take in'}.")
        self.lines += [line for merge in merges for line in _describe(merge)]
        self.lines += [f"  The old notebook is {copy.relative_to(self.folder.root)}." for copy in copies]
        if copies and self.folder.has_work(name):
            self.lines.append(f"  Run `nnkit grade {name}` to bring its marks up to date.")
            if not any((self.folder.root / handins.FOLDER / name).glob("*/[0-9]*")):
                self.lines.append("  If the work came in a download, name that again too, since it was not kept.")

    def _write(self, name: str, merged: list[tuple[_Sheet, Merge]]) -> list[Path]:
        """Returns the copies of the notebooks that it has changed. If it fails, they are put back."""
        copies: dict[Path, Path] = {}
        try:
            for sheet, merge in merged:
                if merge.fates:
                    copies[sheet.path] = self._back_up(name, sheet.path)
                    if sheet.notebook.get("nbformat_minor", 0) < 5:  # older formats have no ids
                        merge.cells = [{key: cell[key] for key in cell if key != "id"} for cell in merge.cells]
                    notebook_json.write(sheet.path, sheet.notebook | {"cells": merge.cells})
            if copies:
                self.folder.publish(name)
        except BaseException:
            for path, copy in copies.items():
                files.write(path, copy.read_bytes())
                copy.unlink()
            raise
        for sheet, merge in merged:
            self._record.notebooks[sheet.key] = replace(sheet.base, cells=merge.base)
        if merged:
            merge_bases.write(self.folder.root, self._record)
        return list(copies.values())

    def _back_up(self, name: str, path: Path) -> Path:
        """Not beside the notebook, where nbgrader would take the copy for another worksheet."""
        copies = (self.folder.root / BACKUPS / name / f"{path.stem}-{number}.ipynb" for number in count(1))
        copy = next(copy for copy in copies if not copy.exists())
        files.write(copy, path.read_bytes())
        return copy

    def _add(self, name: str) -> None:
        key, base = self._chapters[name]
        taken = [each for each in private_exercises.load(self.folder.root) if catalogue.chapter_of(each) == name]
        clash = naming.clash(name, self.folder) or (taken and f"your private exercise {taken[0]} has one of its ids")
        if clash:
            self.lines.append(f"{name}: this new chapter is not added, since {clash}.")
            return
        if not self.options.dry_run:
            with self.folder.adding(name) as source:
                files.write(source / Path(key).name, (BUILT / "solutions" / key).read_bytes())
            self._record.notebooks[key] = base
            self._record.offered = sorted({*self._record.offered, name})
            merge_bases.write(self.folder.root, self._record)
        self.lines.append(f"{name}: a new chapter, which {'would be' if self.options.dry_run else 'is now'} added.")

    def _conclude(self) -> None:
        settled = self.options.settled
        met = {name for merge in self._merges for name in merge.settled}
        if unmet := sorted({*settled.keep, *settled.take} - met - {threeway.ALL}):
            self.lines.append(f"There is no conflict in {', '.join(unmet)} to settle.")
        if any(merge.conflicts for merge in self._merges):
            self.lines.append(
                "To settle a conflict, run `nnkit course update CHAPTER --take CELL` for nnkit's version. Or edit "
                "your own as you like, and give --keep CELL."
            )
        if self.options.dry_run:
            self.lines.append("This was a dry run, and nothing was changed.")
        elif any(merge.fates for merge in self._merges):
            self.lines.append("Reload any notebook that is open in JupyterLab. Then run `nnkit course check`.")


def update(root: Path, chapters: tuple[str, ...], options: Options) -> Update:
    folder = Folder(root)
    with folder.locked() if not options.dry_run else nullcontext():
        run = Update(folder, options)
        run.run(chapters)
    return run
