"""All the exercises and questions that a course can compose an assignment from: nnkit's, and its own."""

from dataclasses import dataclass
from pathlib import Path

from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.authoring import lineage, pieces, threeway
from nnkit.teach.authoring.folder import Folder
from nnkit.teach.authoring.pieces import Origin
from nnkit.teach.course import merge_bases, notebook_json, totals
from nnkit.teach.tables.spelling import assignments_called, suggestion

Place = tuple[str, str]  # the name of an origin, and the id of one of its pieces


@dataclass(frozen=True)
class Own:
    """A source notebook of the course, in the assignment `name`."""

    name: str
    path: Path
    cells: list[Json]


def chapters() -> dict[str, Origin]:
    """nnkit's worksheets, as it ships them."""
    return {base.chapter: pieces.cut(base.cells) for base in lineage.releases()[-1].notebooks.values()}


def _with_deleted_pieces(edited: Origin, shipped: Origin) -> Origin:
    """What the instructor has taken out of a chapter is still on offer, and still comes along where it is needed."""
    for name in edited.pieces.keys() & shipped.pieces.keys():
        piece = edited.pieces[name]
        deleted = [shipped.pieces[other] for other in shipped.pieces[name].needs if other not in edited.pieces]
        piece.needs += [other.id for other in deleted if piece.answer or other.binds & piece.reads]
    return Origin(edited.conventions, edited.setup, shipped.pieces | edited.pieces)


class Shelf:
    """`origins` has the chapters with the course's edits, and then its other notebooks. `own` has their files."""

    def __init__(self, folder: Folder | None) -> None:
        self.origins = chapters()
        self.own: dict[str, Own] = {}
        self.unreadable: list[str] = []
        self._ours = {base.chapter: base.cells for base in lineage.releases()[-1].notebooks.values()}
        self._shipped_ids = {name for origin in self.origins.values() for name in origin.pieces}
        if folder:
            record = merge_bases.read(folder.root)
            composed = {key.partition("/")[0] for key, base in record.notebooks.items() if base.wanted}
            for name, paths in sorted(folder.sources.items(), key=lambda source: source[0] in composed):
                for path in paths:
                    try:
                        self._take(Own(name, path, notebook_json.read(path)["cells"]), record, len(paths))
                    except UserError as error:
                        self.unreadable.append(str(error))

    def _take(self, own: Own, record: merge_bases.MergeBases, notebooks: int) -> None:
        base = lineage.base_of(f"{own.name}/{own.path.name}", own.cells, record)
        if base and base.chapter in self._ours and (base.chapter == own.name or base.chapter not in self.own):
            name = base.chapter
            edited = pieces.cut(threeway.merge(base.cells, own.cells, self._ours[name], threeway.Settled()).cells)
            self.origins[name] = _with_deleted_pieces(edited, pieces.cut(self._ours[name]))
        else:
            name = own.name if notebooks == 1 and own.name not in self._ours else f"{own.name}/{own.path.stem}"
            self.origins[name] = pieces.cut(own.cells)
        self.own[name] = own

    def offers(self) -> list[Place]:
        """Every task, but not the copies of it that other assignments hold."""
        found, seen = [], set()
        for name, origin in self.origins.items():
            for piece in origin.pieces.values():
                if piece.answer and (piece.id, piece.answer["source"]) not in seen:
                    seen.add((piece.id, piece.answer["source"]))
                    found.append((name, piece.id))
        return found

    def find(self, word: str) -> list[Place]:
        """The task with an id, which may be given as ASSIGNMENT/ID. A chapter's number stands for all of its tasks."""
        where, _, wanted = word.rpartition("/")
        if where:
            names = assignments_called(where, self.origins)
            found = [(name, wanted) for name in names if wanted in self.origins[name].pieces]
        else:
            found = [place for place in self.offers() if place[1] == wanted]
            found = [place for place in found if place[0] in self._ours and wanted in self._shipped_ids] or found
        if len(found) > 1:
            raise UserError(f"Several tasks are called {wanted}. Give {' or '.join(map('/'.join, found))}.")
        if not found and len(whole := assignments_called(word, self.origins)) == 1:
            found = [(whole[0], piece.id) for piece in self.origins[whole[0]].pieces.values() if piece.answer]
        if not found:
            advice = suggestion(wanted, [name for _, name in self.offers()])
            lists = " `nnkit course compose --list` shows them all."
            raise UserError(" ".join([f"There is no exercise or question {word!r}.{advice}{lists}", *self.unreadable]))
        return found

    def listing(self) -> list[str]:
        lines, last = [], ""
        for name, wanted in self.offers():
            origin = self.origins[name]
            piece = origin.pieces[wanted]
            brought = [other for _, other in closure([(name, wanted)], self.origins) if origin.pieces[other].answer]
            brought.remove(wanted)
            if name != last:
                lines.append(name)
                last = name
            lines.append(f"  {wanted:<25}{totals.in_words(piece.points):>9}  {piece.title}".rstrip())
            if brought:
                lines.append(f"{'':<38}It brings along {totals.listed(brought)}.")
        return lines


def closure(wanted: list[Place], origins: dict[str, Origin]) -> list[Place]:
    """The wanted pieces in their order, each behind all that it needs, and before what it leads to."""
    ordered: list[Place] = []
    begun: set[Place] = set()

    def add(name: str, piece_id: str) -> None:
        if (name, piece_id) in begun:
            return
        begun.add((name, piece_id))
        for other in origins[name].pieces[piece_id].needs:
            add(name, other)
        ordered.append((name, piece_id))
        for other in origins[name].pieces[piece_id].leads_to:
            add(name, other)

    for place in wanted:
        add(*place)
    return ordered
