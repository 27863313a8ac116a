"""The exercise bank: all the tasks that a course can compose an assignment from, nnkit's and its own."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.authoring import find_base, merge_notebooks
from nnkit.teach.authoring.folder import Folder
from nnkit.teach.authoring.split_worksheet import Section, SplitWorksheet, split
from nnkit.teach.course import merge_bases, notebook_json, totals
from nnkit.teach.tables.spelling import assignments_called, suggestion


@dataclass(frozen=True)
class CourseNotebook:
    """A source notebook of the course, in the assignment `name`."""

    name: str
    path: Path
    cells: list[Json]


def chapters() -> dict[str, SplitWorksheet]:
    """Split nnkit's worksheets, as it ships them."""
    return {name: split(name, cells) for name, cells in _shipped().items()}


def _shipped() -> dict[str, list[Json]]:
    return {base.chapter: base.cells for base in find_base.releases()[-1].notebooks.values()}


def _with_deleted_sections(edited: SplitWorksheet, shipped: SplitWorksheet) -> SplitWorksheet:
    """Put back the sections that the instructor deleted from a chapter, so that they can be chosen."""
    for name in edited.sections.keys() & shipped.sections.keys():
        section = edited.sections[name]
        deleted = [shipped.sections[other] for other in shipped.sections[name].needs if other not in edited.sections]
        section.needs += [other.id for other in deleted if section.answer or other.binds & section.reads]
    return SplitWorksheet(edited.conventions, edited.setup, shipped.sections | edited.sections)


class ExerciseBank:
    """The tasks on offer. `worksheets` has the chapters with the course's edits, and then its other notebooks."""

    def __init__(self, folder: Folder | None) -> None:
        self.worksheets = chapters()
        self.own: dict[str, CourseNotebook] = {}
        self.unreadable: list[str] = []
        self._shipped_ids = {name: set(worksheet.sections) for name, worksheet in self.worksheets.items()}
        if folder:
            record = merge_bases.read(folder.root)
            composed = {key.partition("/")[0] for key, base in record.notebooks.items() if base.wanted}
            for name, paths in sorted(folder.sources.items(), key=lambda source: source[0] in composed):
                for path in paths:
                    try:
                        notebook = CourseNotebook(name, path, notebook_json.read(path)["cells"])
                        self._add_notebook(notebook, record, len(paths))
                    except UserError as error:
                        self.unreadable.append(str(error))

    def _add_notebook(self, own: CourseNotebook, record: merge_bases.MergeBases, notebooks: int) -> None:
        base = find_base.base_of(f"{own.name}/{own.path.name}", own.cells, record)
        shipped = _shipped()
        if base and base.chapter in shipped and (base.chapter == own.name or base.chapter not in self.own):
            name = base.chapter
            merged = merge_notebooks.merge(base.cells, own.cells, shipped[name], merge_notebooks.Resolutions())
            self.worksheets[name] = _with_deleted_sections(split(name, merged.cells), split(name, shipped[name]))
        else:
            name = own.name if notebooks == 1 and own.name not in shipped else f"{own.name}/{own.path.stem}"
            self.worksheets[name] = split(name, own.cells)
        self.own[name] = own

    def is_shipped(self, section: Section) -> bool:
        """Is it a section of one of nnkit's chapters, edited or not?"""
        return section.id in self._shipped_ids.get(section.worksheet, ())

    def tasks(self) -> list[Section]:
        """List every task, without the copies of it that other assignments hold."""
        found: dict[tuple[str, str], Section] = {}
        for worksheet in self.worksheets.values():
            for section in worksheet.sections.values():
                if section.answer:
                    found.setdefault((section.id, section.answer["source"]), section)
        return list(found.values())

    def find(self, word: str) -> list[Section]:
        """Find the task with an id, or an ASSIGNMENT/ID. A chapter's number stands for all of its tasks."""
        where, _, wanted = word.rpartition("/")
        if where:
            worksheets = [self.worksheets[name] for name in assignments_called(where, self.worksheets)]
            found = [worksheet.sections[wanted] for worksheet in worksheets if wanted in worksheet.sections]
        else:
            found = [task for task in self.tasks() if task.id == wanted]
            found = list(filter(self.is_shipped, found)) or found
        if len(found) > 1:
            choices = " or ".join(f"{task.worksheet}/{wanted}" for task in found)
            raise UserError(f"Several tasks are called {wanted}. Give {choices}.")
        if not found and len(whole := assignments_called(word, self.worksheets)) == 1:
            found = [section for section in self.worksheets[whole[0]].sections.values() if section.answer]
        if not found:
            advice = suggestion(wanted, [task.id for task in self.tasks()])
            lists = " `nnkit course compose --list` shows them all."
            raise UserError(" ".join([f"There is no exercise or question {word!r}.{advice}{lists}", *self.unreadable]))
        return found

    def listing(self) -> list[str]:
        lines = []
        for name, tasks in groupby(self.tasks(), key=lambda task: task.worksheet):
            lines.append(name)
            for task in tasks:
                lines.append(f"  {task.id:<25}{totals.in_words(task.points):>9}  {task.title}".rstrip())
                needed = with_dependencies([task], self.worksheets)
                if brought := [other.id for other in needed if other.answer and other is not task]:
                    lines.append(f"{'':<38}It brings along {totals.listed(brought)}.")
        return lines


def with_dependencies(wanted: list[Section], worksheets: dict[str, SplitWorksheet]) -> list[Section]:
    """Order the wanted sections, each behind all that it needs, and before what it leads to."""
    ordered: list[Section] = []
    begun: set[Section] = set()

    def add(section: Section) -> None:
        if section in begun:
            return
        begun.add(section)
        beside = worksheets[section.worksheet].sections
        for other in section.needs:
            add(beside[other])
        ordered.append(section)
        for other in section.leads_to:
            add(beside[other])

    for section in wanted:
        add(section)
    return ordered
