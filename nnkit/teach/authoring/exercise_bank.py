"""The exercise bank: all the tasks that a course can compose an assignment from, nnkit's and its own."""

from dataclasses import dataclass
from pathlib import Path

from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.authoring import find_base, merge_notebooks, split_worksheet
from nnkit.teach.authoring.folder import Folder
from nnkit.teach.authoring.split_worksheet import SplitWorksheet
from nnkit.teach.course import merge_bases, notebook_json, totals
from nnkit.teach.tables.spelling import assignments_called, suggestion

SectionKey = tuple[str, str]  # the name of a worksheet, and the id of one of its sections


@dataclass(frozen=True)
class CourseNotebook:
    """A source notebook of the course, in the assignment `name`."""

    name: str
    path: Path
    cells: list[Json]


def chapters() -> dict[str, SplitWorksheet]:
    """Split nnkit's worksheets, as it ships them."""
    return {base.chapter: split_worksheet.split(base.cells) for base in find_base.releases()[-1].notebooks.values()}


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
        self._ours = {base.chapter: base.cells for base in find_base.releases()[-1].notebooks.values()}
        self._shipped_ids = {name for worksheet in self.worksheets.values() for name in worksheet.sections}
        if folder:
            record = merge_bases.read(folder.root)
            composed = {key.partition("/")[0] for key, base in record.notebooks.items() if base.wanted}
            for name, paths in sorted(folder.sources.items(), key=lambda source: source[0] in composed):
                for path in paths:
                    try:
                        self._add_notebook(
                            CourseNotebook(name, path, notebook_json.read(path)["cells"]), record, len(paths)
                        )
                    except UserError as error:
                        self.unreadable.append(str(error))

    def _add_notebook(self, own: CourseNotebook, record: merge_bases.MergeBases, notebooks: int) -> None:
        base = find_base.base_of(f"{own.name}/{own.path.name}", own.cells, record)
        if base and base.chapter in self._ours and (base.chapter == own.name or base.chapter not in self.own):
            name = base.chapter
            edited = split_worksheet.split(
                merge_notebooks.merge(base.cells, own.cells, self._ours[name], merge_notebooks.Resolutions()).cells
            )
            self.worksheets[name] = _with_deleted_sections(edited, split_worksheet.split(self._ours[name]))
        else:
            name = own.name if notebooks == 1 and own.name not in self._ours else f"{own.name}/{own.path.stem}"
            self.worksheets[name] = split_worksheet.split(own.cells)
        self.own[name] = own

    def tasks(self) -> list[SectionKey]:
        """List every task, without the copies of it that other assignments hold."""
        found, seen = [], set()
        for name, worksheet in self.worksheets.items():
            for section in worksheet.sections.values():
                if section.answer and (section.id, section.answer["source"]) not in seen:
                    seen.add((section.id, section.answer["source"]))
                    found.append((name, section.id))
        return found

    def find(self, word: str) -> list[SectionKey]:
        """Find the task with an id, or an ASSIGNMENT/ID. A chapter's number stands for all of its tasks."""
        where, _, wanted = word.rpartition("/")
        if where:
            names = assignments_called(where, self.worksheets)
            found = [(name, wanted) for name in names if wanted in self.worksheets[name].sections]
        else:
            found = [key for key in self.tasks() if key[1] == wanted]
            found = [key for key in found if key[0] in self._ours and wanted in self._shipped_ids] or found
        if len(found) > 1:
            raise UserError(f"Several tasks are called {wanted}. Give {' or '.join(map('/'.join, found))}.")
        if not found and len(whole := assignments_called(word, self.worksheets)) == 1:
            found = [
                (whole[0], section.id) for section in self.worksheets[whole[0]].sections.values() if section.answer
            ]
        if not found:
            advice = suggestion(wanted, [name for _, name in self.tasks()])
            lists = " `nnkit course compose --list` shows them all."
            raise UserError(" ".join([f"There is no exercise or question {word!r}.{advice}{lists}", *self.unreadable]))
        return found

    def listing(self) -> list[str]:
        lines, last = [], ""
        for name, wanted in self.tasks():
            worksheet = self.worksheets[name]
            section = worksheet.sections[wanted]
            brought = [
                other
                for _, other in with_dependencies([(name, wanted)], self.worksheets)
                if worksheet.sections[other].answer
            ]
            brought.remove(wanted)
            if name != last:
                lines.append(name)
                last = name
            lines.append(f"  {wanted:<25}{totals.in_words(section.points):>9}  {section.title}".rstrip())
            if brought:
                lines.append(f"{'':<38}It brings along {totals.listed(brought)}.")
        return lines


def with_dependencies(wanted: list[SectionKey], worksheets: dict[str, SplitWorksheet]) -> list[SectionKey]:
    """Order the wanted sections, each behind all that it needs, and before what it leads to."""
    ordered: list[SectionKey] = []
    begun: set[SectionKey] = set()

    def add(name: str, section_id: str) -> None:
        if (name, section_id) in begun:
            return
        begun.add((name, section_id))
        for other in worksheets[name].sections[section_id].needs:
            add(name, other)
        ordered.append((name, section_id))
        for other in worksheets[name].sections[section_id].leads_to:
            add(name, other)

    for key in wanted:
        add(*key)
    return ordered
