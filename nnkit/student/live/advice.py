"""What to say in place of a traceback, when a cell is run too early or is interrupted."""

from nnkit.checks.observing import students_lines
from nnkit.runtime.notebooks.cells import Cell
from nnkit.student.live.names import Namespace, given_by
from nnkit.student.live.sheet import Sheet
from nnkit.student.live.standing import State

RESTARTED = "After a restart every cell must run again. Run > Run All Above Selected Cell does that."
TROUBLES: dict[State, str] = {
    "not run": "Run the cells with your answers to",
    "not written": "Not written yet:",
    "never ends": "These do not finish, and would run for ever here:",
    "not passing": "Not passing yet:",
}


def cells_to_run(names: list[str], sheet: Sheet, running: Cell | None, namespace: Namespace) -> list[str]:
    """A line for each cell that gives one of these names, and has not yet given it."""
    missing: dict[Cell, list[str]] = {}
    for name in names:
        cell = None if name in namespace else _giver(name, sheet, running)
        if cell and cell != running:
            missing.setdefault(cell, []).append(name)
    in_order = sorted(missing, key=sheet.cells.index)
    return [f"Run {_describe(cell, sheet)}, which defines {', '.join(missing[cell])}." for cell in in_order]


def _giver(name: str, sheet: Sheet, running: Cell | None) -> Cell | None:
    """Only a later Experiment should use an Experiment's variable. In an answer, such a name is a slip."""
    cell = sheet.provided.get(name) or sheet.answers.get(name)
    if cell is None and running in sheet.experiments:
        earlier = sheet.experiments[: sheet.experiments.index(running)]
        return next((each for each in earlier if name in given_by(each.source)), None)
    return cell


def _describe(cell: Cell, sheet: Sheet) -> str:
    if cell.grade_id == "setup":
        return "the set-up cell at the top of the worksheet"
    heading = sheet.heading_over(cell)
    where = f" under “{heading}”" if heading else ""
    if cell.answer:
        return f"your answer's cell{where}"
    return f"the cell{where} that begins `{cell.source.strip().splitlines()[0][:40]}`"


def too_early(name: str, sheet: Sheet, running: Cell | None, namespace: Namespace) -> list[str]:
    """What to do about a name that is not defined. There is nothing to say if the worksheet does not give it."""
    if not cells_to_run([name], sheet, running, namespace):
        return []
    lines = [f"{name} is not defined yet", *cells_to_run([*sheet.provided, name], sheet, running, namespace)]
    if any(given not in namespace for given in sheet.provided):
        lines.append(RESTARTED)
    else:
        lines.append(f"If you have run it, see that it ran without an error, and that the name is still {name}.")
    return lines


def troubles(states: dict[str, State]) -> list[str]:
    """A line for each kind of trouble that these answers are in, naming all that are in it."""
    lines = []
    for state, words in TROUBLES.items():
        if names := [name for name in states if states[name] == state]:
            lines.append(f"{words} {', '.join(names)}.")
    return lines


def last_line(error: BaseException) -> str:
    """The student's own line that was running, as in "line 4 of perceptron: w = w + x"."""
    places = [place for place in students_lines(error) if place.code]
    if not places:
        return ""
    functions = [place.function for place in places if not place.function.startswith("<")]
    return f"line {places[-1].line} of {functions[-1] if functions else 'this cell'}: {places[-1].code}"


def interrupted(error: KeyboardInterrupt) -> list[str]:
    lines = ["You interrupted this cell"]
    if line := last_line(error):
        lines.append(f"It was running {line}")
    return [*lines, "If it seemed never to end, look for a loop whose condition stays true. Nothing is lost."]
