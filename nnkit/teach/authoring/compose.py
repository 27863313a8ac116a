"""`nnkit course compose`: make an assignment of existing exercises and questions."""

from pathlib import Path

from nnkit.checks import catalogue
from nnkit.runtime.notebooks.beside import visible_files
from nnkit.runtime.notebooks.cells import Json, cell_from
from nnkit.runtime.notebooks.errors import UserError
from nnkit.storage import atomic
from nnkit.teach.authoring import assignment_names, exercise_bank, layout
from nnkit.teach.authoring.exercise_bank import ExerciseBank
from nnkit.teach.authoring.folder import Folder
from nnkit.teach.authoring.split_worksheet import Section, split
from nnkit.teach.course import materials, merge_bases, notebook_json, private_exercises, totals
from nnkit.teach.course.merge_bases import MergeBase
from nnkit.teach.grading.course_state import locked


def _unedited(title: str, wanted: list[list[str]], own: dict[str, list[Json]]) -> list[Json]:
    """Lay the worksheet out from nnkit's unedited chapters. It is the base against which edits are later found."""
    worksheets = exercise_bank.chapters()
    for name, cells in own.items():
        edited = split(name, cells)
        worksheet = worksheets.setdefault(name, edited)
        worksheet.sections = edited.sections | worksheet.sections
    known = [worksheets[name].sections.get(section_id) for name, section_id in wanted if name in worksheets]
    return layout.lay_out(title, exercise_bank.with_dependencies(list(filter(None, known)), worksheets), worksheets)


def recompose(base: MergeBase) -> list[Json]:
    """Lay a composed assignment out again, from this nnkit's version of its sections."""
    title = base.cells[0]["source"].partition("\n")[0].removeprefix("# ")
    return _unedited(title, base.wanted, base.own)


def _wanted(words: tuple[str, ...], bank: ExerciseBank) -> list[Section]:
    wanted: list[Section] = []
    faults = []
    for word in " ".join(words).replace(",", " ").split():
        try:
            found = bank.find(word)
        except UserError as error:
            faults.append(str(error))
            continue
        faults += [f"{task.id} is given twice. An assignment can hold it once." for task in found if task in wanted]
        wanted += found
    if faults or not wanted:
        raise UserError("\n".join(faults) or "Give the id of at least one exercise or question.")
    return wanted


def _refuse_clashing_names(chosen: list[Section], bank: ExerciseBank, root: Path) -> None:
    """Refuse an answer whose name means something else in the notebook, or in the course."""
    own_exercises = private_exercises.load(root)
    for section in chosen:
        if section.id in own_exercises and bank.is_shipped(section):
            raise UserError(f"{section.id} would be checked as your private exercise of that id. Give that another id.")
        defined = cell_from(section.answer).defines if section.answer else frozenset()
        for other in chosen:
            if other.worksheet != section.worksheet and (shared := defined & other.binds):
                raise UserError(f"{section.id} and {other.id} both define {min(shared)}. Leave one out, or rename it.")


def _files(chosen: list[Section], bank: ExerciseBank) -> dict[str, bytes]:
    """Collect the files beside the course's notebooks that the chosen sections name, directly or through a module."""
    found: dict[str, bytes] = {}
    for name, own in bank.own.items():
        code = [cell["source"] for section in chosen if section.worksheet == name for cell in section.cells]
        if not code:
            continue
        text = "\n".join([*bank.worksheets[name].setup, *code])
        paths = {path.relative_to(own.path.parent).as_posix(): path for path in visible_files(own.path.parent)}
        while named := [file for file in paths if not file.endswith(".ipynb") and materials.asks_for(text, file)]:
            for file in named:
                content = paths.pop(file).read_bytes()
                if found.setdefault(file, content) != content:
                    raise UserError(f"Two of the tasks need different files called {file}. Rename one.")
                if file.endswith(".py"):
                    text += "\n" + content.decode(errors="replace")
    return found


def _summary(name: str, chosen: list[Section], wanted: list[Section]) -> list[str]:
    lines = [f"Made {name}, worth {totals.in_words(sum(section.points for section in chosen))}:"]
    for section in chosen:
        line = f"{section.id}, {totals.in_words(section.points)}" if section.answer else section.title or section.id
        if section not in wanted:
            beside = (other for other in chosen if other.worksheet == section.worksheet)
            user = next(other for other in beside if section.id in other.needs + other.leads_to)
            line += f" (brought along for {'the Experiment' if user.is_experiment else user.id})"
        lines.append(f"  {line}")
    return lines


def compose(root: Path, name: str, words: tuple[str, ...]) -> list[str]:
    """Make the assignment, and return lines that say what it holds."""
    folder = Folder(root)
    with locked(folder.root):
        assignment_names.refuse_unless_free(name, folder)
        bank, record = ExerciseBank(folder), merge_bases.read(folder.root)
        wanted = _wanted(words, bank)
        chosen = exercise_bank.with_dependencies(wanted, bank.worksheets)
        _refuse_clashing_names(chosen, bank, folder.root)
        title, keys = layout.title_of(name), [[section.worksheet, section.id] for section in chosen]
        cells, beside = layout.lay_out(title, chosen, bank.worksheets), _files(chosen, bank)
        not_ours = {section.worksheet for section in chosen if not bank.is_shipped(section)}
        own = {worksheet: notebook_json.without_outputs(bank.own[worksheet].cells) for worksheet in not_ours}
        base = MergeBase(_unedited(title, keys, own), wanted=keys, own=own)
        with folder.adding(name) as source:
            notebook_json.write(source / f"{name}.ipynb", layout.notebook(cells))
            for file, content in beside.items():
                atomic.write(source / file, content)
        record.notebooks[f"{name}/{name}.ipynb"] = base
        merge_bases.write(folder.root, record)
    lines = _summary(name, chosen, wanted)
    if name in catalogue.ids() and name not in (section.id for section in chosen):
        lines.append(f"Warning: the first word is the assignment's name, so the exercise {name} is not in it.")
    return [*lines, f"Its source is {source / name}.ipynb."]


def listing(root: Path) -> list[str]:
    """List the ids to choose from. Outside a course, they are nnkit's."""
    return ExerciseBank(Folder(root) if (root / "nbgrader_config.py").is_file() else None).listing()
