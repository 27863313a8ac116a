"""`nnkit course compose`: an assignment made of existing exercises and questions."""

from pathlib import Path

from nnkit.checks import catalogue
from nnkit.runtime.notebooks.beside import visible_files
from nnkit.runtime.notebooks.cells import Json, cell_from
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach import files
from nnkit.teach.authoring import layout, naming, pieces, shelf
from nnkit.teach.authoring.folder import Folder
from nnkit.teach.authoring.pieces import Origin
from nnkit.teach.authoring.shelf import Place, Shelf
from nnkit.teach.course import materials, merge_bases, notebook_json, private_exercises, totals
from nnkit.teach.course.merge_bases import MergeBase


def _cells(title: str, places: list[Place], origins: dict[str, Origin]) -> list[Json]:
    chosen = [(name, origins[name].pieces[piece_id]) for name, piece_id in places]
    return layout.laid_out(title, chosen, origins)


def _unedited(title: str, places: list[Place], own: dict[str, list[Json]]) -> list[Json]:
    """The worksheet as nnkit's own chapters give it. What the instructor did to those counts as edits to this."""
    origins = {name: pieces.cut(cells) for name, cells in own.items()} | shelf.chapters()
    for name, cells in own.items():
        origins[name].pieces = pieces.cut(cells).pieces | origins[name].pieces
    known = [(name, piece_id) for name, piece_id in places if name in origins and piece_id in origins[name].pieces]
    return _cells(title, shelf.closure(known, origins), origins)


def again(base: MergeBase) -> list[Json]:
    """What this nnkit makes of the pieces that an assignment was composed from."""
    title = base.cells[0]["source"].partition("\n")[0].removeprefix("# ")
    return _unedited(title, [(name, piece_id) for name, piece_id in base.wanted], base.own)


def _wanted(words: tuple[str, ...], stock: Shelf) -> list[Place]:
    wanted: list[Place] = []
    faults = []
    for word in " ".join(words).replace(",", " ").split():
        try:
            found = stock.find(word)
        except UserError as error:
            faults.append(str(error))
            continue
        faults += [f"{place[1]} is given twice. An assignment can hold it once." for place in found if place in wanted]
        wanted += found
    if faults or not wanted:
        raise UserError("\n".join(faults) or "Give the id of at least one exercise or question.")
    return wanted


def _refuse_clashing_names(places: list[Place], stock: Shelf, root: Path) -> None:
    """An answer's name must mean one thing throughout the notebook, and one exercise throughout the course."""
    chosen = [(name, stock.origins[name].pieces[piece_id]) for name, piece_id in places]
    own_exercises, ours = private_exercises.load(root), shelf.chapters()
    for name, piece in chosen:
        if piece.id in own_exercises and name in ours and piece.id in ours[name].pieces:
            raise UserError(f"{piece.id} would be checked as your private exercise of that id. Give that another id.")
        defined = cell_from(piece.answer).defines if piece.answer else frozenset()
        for other_name, other in chosen:
            if other_name != name and (shared := defined & other.binds):
                raise UserError(f"{piece.id} and {other.id} both define {min(shared)}. Leave one out, or rename it.")


def _files(places: list[Place], stock: Shelf) -> dict[str, bytes]:
    """The files beside the course's notebooks that the chosen pieces name, themselves or through a module."""
    found: dict[str, bytes] = {}
    for name, own in stock.own.items():
        chosen = [stock.origins[name].pieces[piece_id] for origin, piece_id in places if origin == name]
        if not chosen:
            continue
        text = "\n".join([*stock.origins[name].setup, *(cell["source"] for piece in chosen for cell in piece.cells)])
        paths = {path.relative_to(own.path.parent).as_posix(): path for path in visible_files(own.path.parent)}
        while named := [file for file in paths if not file.endswith(".ipynb") and materials.asks_for(text, file)]:
            for file in named:
                content = paths.pop(file).read_bytes()
                if found.setdefault(file, content) != content:
                    raise UserError(f"Two of the tasks need different files called {file}. Rename one.")
                if file.endswith(".py"):
                    text += "\n" + content.decode(errors="replace")
    return found


def _summary(name: str, places: list[Place], wanted: list[Place], stock: Shelf) -> list[str]:
    chosen = {(origin, piece_id): stock.origins[origin].pieces[piece_id] for origin, piece_id in places}
    lines = [f"Made {name}, worth {totals.in_words(sum(piece.points for piece in chosen.values()))}:"]
    for place, piece in chosen.items():
        line = f"  {piece.id}, {totals.in_words(piece.points)}" if piece.answer else f"  {piece.title or piece.id}"
        if place not in wanted:
            user = next(
                each for at, each in chosen.items() if at[0] == place[0] and piece.id in each.needs + each.leads_to
            )
            line += f" (brought along for {'the Experiment' if user.is_experiment else user.id})"
        lines.append(line)
    return lines


def compose(root: Path, name: str, words: tuple[str, ...]) -> list[str]:
    """Make the assignment, and return lines that say what it holds."""
    folder = Folder(root)
    with folder.locked():
        naming.refuse_unless_free(name, folder)
        stock, record = Shelf(folder), merge_bases.read(folder.root)
        wanted = _wanted(words, stock)
        places = shelf.closure(wanted, stock.origins)
        _refuse_clashing_names(places, stock, folder.root)
        title, ours = layout.title_of(name), shelf.chapters()
        cells, beside = _cells(title, places, stock.origins), _files(places, stock)
        foreign = {origin for origin, piece_id in places if origin not in ours or piece_id not in ours[origin].pieces}
        own = {origin: notebook_json.without_outputs(stock.own[origin].cells) for origin in foreign}
        base = MergeBase(_unedited(title, places, own), wanted=[list(place) for place in places], own=own)
        with folder.adding(name) as source:
            notebook_json.write(source / f"{name}.ipynb", layout.notebook(cells))
            for file, content in beside.items():
                files.write(source / file, content)
        record.notebooks[f"{name}/{name}.ipynb"] = base
        merge_bases.write(folder.root, record)
    lines = _summary(name, places, wanted, stock)
    if name in catalogue.ids() and name not in (piece_id for _, piece_id in places):
        lines.append(f"Warning: the first word is the assignment's name, so the exercise {name} is not in it.")
    return [*lines, f"Its source is {source / name}.ipynb."]


def listing(root: Path) -> list[str]:
    """The ids to choose from. Outside a course, they are nnkit's."""
    return Shelf(Folder(root) if (root / "nbgrader_config.py").is_file() else None).listing()
