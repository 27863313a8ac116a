"""What `nnkit check` prints: one worksheet's marks, or progress over many and what to do next."""

import textwrap
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.shipped import find_notebooks
from nnkit.student.check import CheckedWorksheet, ExerciseResult, check_sheet

Say = Callable[[str], object]
ROW = "{:<22}{:>8}{:>7}{:>15}{:>8}"


def _marks(outcomes: list[ExerciseResult]) -> str:
    """A plus sign stands for marks that only grading can settle."""
    more = "+" if any(each.status == "not judged" for each in outcomes) else ""
    return f"{sum(each.score for each in outcomes):g}{more}/{sum(each.points for each in outcomes):g}"


def _diagnosis(outcome: ExerciseResult, indent: int) -> list[str]:
    if outcome.status in ("passed", "not attempted"):
        return []
    lines = outcome.message.splitlines() or [""]
    if outcome.status in ("wrong", "crashed", "not judged"):
        lines = lines[1:]  # without the check's headline
    return textwrap.indent(textwrap.dedent("\n".join(lines)), " " * indent).splitlines()


def _details(sheet: CheckedWorksheet) -> Iterator[str]:
    yield str(sheet.path)
    for outcome in sheet.outcomes:
        status = "" if outcome.status == "passed" else f": {outcome.status}"
        yield f"  {_marks([outcome]):>7}  {outcome.name}{status}"
        yield from _diagnosis(outcome, 13)
    by_hand = f", and {sheet.by_hand:g} more to be marked by hand" if sheet.by_hand else ""
    yield f"  {_marks(sheet.outcomes):>7}  in all{by_hand}"
    yield from (f"  Warning: {text}" for text in sheet.warnings)
    yield from (f"  The written question {name} has no answer yet." for name in sheet.unwritten)
    yield ""


def _row(name: str, outcomes: list[ExerciseResult]) -> str:
    statuses = [outcome.status for outcome in outcomes]
    passed, blank = statuses.count("passed"), statuses.count("not attempted")
    waiting = statuses.count("not judged")
    row = ROW.format(name, passed, len(outcomes) - passed - blank - waiting, blank, _marks(outcomes))
    return f"{row}  ({waiting} not judged until grading)" if waiting else row


def _next(sheets: list[CheckedWorksheet]) -> Iterator[str]:
    """The first thing left undone, from the first worksheet that is begun."""
    begun = [any(each.status != "not attempted" for each in sheet.outcomes) for sheet in sheets]
    start = begun.index(True) if any(begun) else 0
    for sheet in sheets[start:] + sheets[:start]:
        todo = next((each for each in sheet.outcomes if each.status not in ("passed", "not judged")), None)
        if todo:
            verb = "write" if todo.status == "not attempted" else "mend"
            yield f"Next: {verb} {todo.name} in {sheet.path}"
            yield from _diagnosis(todo, 2)
            yield f'If you are stuck, run nnkit.hint("{todo.name}") in that notebook.'
            return
        if sheet.unwritten:
            yield f"Next: answer the written question {sheet.unwritten[0]} in {sheet.path}"
            return
    if waiting := [each.name for sheet in sheets for each in sheet.outcomes if each.status == "not judged"]:
        yield f"No check fails, and every question has an answer. Only grading can judge {', '.join(waiting)}."
        return
    yield "Every check passes, and every question has an answer. Well done."


def _summary(sheets: list[CheckedWorksheet]) -> Iterator[str]:
    yield _row("In all", [each for sheet in sheets for each in sheet.outcomes]) + "\n"
    yield from (f"Warning, {sheet.path.name}: {text}" for sheet in sheets for text in sheet.warnings)
    yield from _next(sheets)


def _check_each(paths: list[Path], timeout: float, say: Say, *, brief: bool) -> tuple[list[CheckedWorksheet], bool]:
    """The worksheets among the notebooks, each reported as soon as it is checked, and whether all could be read."""
    sheets, readable = [], True
    for path in paths:
        try:
            sheet = check_sheet(path, timeout)
        except (UserError, OSError) as error:
            say(f"{error}\n")
            readable = False
            continue
        if sheet is None:
            continue
        sheets.append(sheet)
        if brief:
            alone_in_its_folder = sum(other.parent == path.parent for other in paths) == 1
            say(_row(path.parent.name if alone_in_its_folder else path.stem, sheet.outcomes))
        else:
            say("\n".join(_details(sheet)))
    return sheets, readable


def report(paths: Iterable[Path], timeout: float, say: Say, *, brief: bool) -> bool:
    """Check each worksheet, and those in each folder. True if there are some, and all their checks pass."""
    sheets: list[CheckedWorksheet] = []
    sound = True
    for given in paths:
        notebooks = find_notebooks(given) if given.is_dir() else [given]
        brief = brief and len(notebooks) > 1
        if brief:
            say(ROW.format("", "passed", "wrong", "not attempted", "marks"))
        checked, readable = _check_each(notebooks, timeout, say, brief=brief)
        if readable and not checked:
            say(f"There are no check cells in {given.resolve()}. `nnkit start` puts the worksheets in exercises/.")
        if not (readable and checked):
            sound = False
        sheets += checked
    if brief and sheets:
        say("\n".join(_summary(sheets)))
    return sound and all(each.status == "passed" for sheet in sheets for each in sheet.outcomes)
