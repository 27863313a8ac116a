"""`nnkit course compose`: make an assignment of existing exercises and questions."""

from pathlib import Path

from nnkit.checks import catalogue
from nnkit.runtime.notebooks.beside import visible_files
from nnkit.runtime.notebooks.cells import Json, cell_from
from nnkit.runtime.notebooks.errors import UserError
from nnkit.storage import atomic
from nnkit.teach.authoring import assignment_names, exercise_bank, layout, split_worksheet
from nnkit.teach.authoring.exercise_bank import ExerciseBank, SectionKey
from nnkit.teach.authoring.folder import Folder
from nnkit.teach.authoring.split_worksheet import SplitWorksheet
from nnkit.teach.course import materials, merge_bases, notebook_json, private_exercises, totals
from nnkit.teach.course.merge_bases import MergeBase
from nnkit.teach.grading.course_state import locked


def _cells(title: str, keys: list[SectionKey], worksheets: dict[str, SplitWorksheet]) -> list[Json]:
    chosen = [(name, worksheets[name].sections[section_id]) for name, section_id in keys]
    return layout.lay_out(title, chosen, worksheets)


def _unedited(title: str, keys: list[SectionKey], own: dict[str, list[Json]]) -> list[Json]:
    """Lay the worksheet out from nnkit's unedited chapters. It is the base against which edits are later found."""
    worksheets = {name: split_worksheet.split(cells) for name, cells in own.items()} | exercise_bank.chapters()
    for name, cells in own.items():
        worksheets[name].sections = split_worksheet.split(cells).sections | worksheets[name].sections
    known = [
        (name, section_id)
        for name, section_id in keys
        if name in worksheets and section_id in worksheets[name].sections
    ]
    return _cells(title, exercise_bank.with_dependencies(known, worksheets), worksheets)


def recompose(base: MergeBase) -> list[Json]:
    """Lay a composed assignment out again, from this nnkit's version of its sections."""
    title = base.cells[0]["source"].partition("\n")[0].removeprefix("# ")
    return _unedited(title, [(name, section_id) for name, section_id in base.wanted], base.own)


def _wanted(words: tuple[str, ...], bank: ExerciseBank) -> list[SectionKey]:
    wanted: list[SectionKey] = []
    faults = []
    for word in " ".join(words).replace(",", " ").split():
        try:
            found = bank.find(word)
        except UserError as error:
            faults.append(str(error))
            continue
        faults += [f"{key[1]} is given twice. An assignment can hold it once." for key in found if key in wanted]
        wanted += found
    if faults or not wanted:
        raise UserError("\n".join(faults) or "Give the id of at least one exercise or question.")
    return wanted


def _refuse_clashing_names(keys: list[SectionKey], bank: ExerciseBank, root: Path) -> None:
    """Refuse an answer whose name means something else in the notebook, or in the course."""
    chosen = [(name, bank.worksheets[name].sections[section_id]) for name, section_id in keys]
    own_exercises, ours = private_exercises.load(root), exercise_bank.chapters()
    for name, section in chosen:
        if section.id in own_exercises and name in ours and section.id in ours[name].sections:
            raise UserError(f"{section.id} would be checked as your private exercise of that id. Give that another id.")
        defined = cell_from(section.answer).defines if section.answer else frozenset()
        for other_name, other in chosen:
            if other_name != name and (shared := defined & other.binds):
                raise UserError(f"{section.id} and {other.id} both define {min(shared)}. Leave one out, or rename it.")


def _files(keys: list[SectionKey], bank: ExerciseBank) -> dict[str, bytes]:
    """Collect the files beside the course's notebooks that the chosen sections name, directly or through a module."""
    found: dict[str, bytes] = {}
    for name, own in bank.own.items():
        chosen = [bank.worksheets[name].sections[section_id] for worksheet, section_id in keys if worksheet == name]
        if not chosen:
            continue
        text = "\n".join(
            [*bank.worksheets[name].setup, *(cell["source"] for section in chosen for cell in section.cells)]
        )
        paths = {path.relative_to(own.path.parent).as_posix(): path for path in visible_files(own.path.parent)}
        while named := [file for file in paths if not file.endswith(".ipynb") and materials.asks_for(text, file)]:
            for file in named:
                content = paths.pop(file).read_bytes()
                if found.setdefault(file, content) != content:
                    raise UserError(f"Two of the tasks need different files called {file}. Rename one.")
                if file.endswith(".py"):
                    text += "\n" + content.decode(errors="replace")
    return found


def _summary(name: str, keys: list[SectionKey], wanted: list[SectionKey], bank: ExerciseBank) -> list[str]:
    chosen = {
        (worksheet, section_id): bank.worksheets[worksheet].sections[section_id] for worksheet, section_id in keys
    }
    lines = [f"Made {name}, worth {totals.in_words(sum(section.points for section in chosen.values()))}:"]
    for key, section in chosen.items():
        line = (
            f"  {section.id}, {totals.in_words(section.points)}"
            if section.answer
            else f"  {section.title or section.id}"
        )
        if key not in wanted:
            user = next(
                each for at, each in chosen.items() if at[0] == key[0] and section.id in each.needs + each.leads_to
            )
            line += f" (brought along for {'the Experiment' if user.is_experiment else user.id})"
        lines.append(line)
    return lines


def compose(root: Path, name: str, words: tuple[str, ...]) -> list[str]:
    """Make the assignment, and return lines that say what it holds."""
    folder = Folder(root)
    with locked(folder.root):
        assignment_names.refuse_unless_free(name, folder)
        bank, record = ExerciseBank(folder), merge_bases.read(folder.root)
        wanted = _wanted(words, bank)
        keys = exercise_bank.with_dependencies(wanted, bank.worksheets)
        _refuse_clashing_names(keys, bank, folder.root)
        title, ours = layout.title_of(name), exercise_bank.chapters()
        cells, beside = _cells(title, keys, bank.worksheets), _files(keys, bank)
        foreign = {
            worksheet
            for worksheet, section_id in keys
            if worksheet not in ours or section_id not in ours[worksheet].sections
        }
        own = {worksheet: notebook_json.without_outputs(bank.own[worksheet].cells) for worksheet in foreign}
        base = MergeBase(_unedited(title, keys, own), wanted=[list(key) for key in keys], own=own)
        with folder.adding(name) as source:
            notebook_json.write(source / f"{name}.ipynb", layout.notebook(cells))
            for file, content in beside.items():
                atomic.write(source / file, content)
        record.notebooks[f"{name}/{name}.ipynb"] = base
        merge_bases.write(folder.root, record)
    lines = _summary(name, keys, wanted, bank)
    if name in catalogue.ids() and name not in (section_id for _, section_id in keys):
        lines.append(f"Warning: the first word is the assignment's name, so the exercise {name} is not in it.")
    return [*lines, f"Its source is {source / name}.ipynb."]


def listing(root: Path) -> list[str]:
    """List the ids to choose from. Outside a course, they are nnkit's."""
    return ExerciseBank(Folder(root) if (root / "nbgrader_config.py").is_file() else None).listing()
