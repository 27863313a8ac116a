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
    """Format marks out of points. A plus sign stands for marks that only grading can settle."""
    more = "+" if any(each.status == "not judged" for each in outcomes) else ""
    return f"{sum(each.score for each in outcomes):g}{more}/{sum(each.points for each in outcomes):g}"


def _diagnosis(result: ExerciseResult, indent: int) -> list[str]:
    if result.status in ("passed", "not attempted"):
        return []
    lines = result.message.splitlines() or [""]
    if result.status in ("wrong", "crashed", "not judged"):
        lines = lines[1:]  # without the check's headline
    return textwrap.indent(textwrap.dedent("\n".join(lines)), " " * indent).splitlines()


def _details(worksheet: CheckedWorksheet) -> Iterator[str]:
    yield str(worksheet.path)
    for result in worksheet.outcomes:
        status = "" if result.status == "passed" else f": {result.status}"
        yield f"  {_marks([result]):>7}  {result.name}{status}"
        yield from _diagnosis(result, 13)
    by_hand = f", and {worksheet.by_hand:g} more to be marked by hand" if worksheet.by_hand else ""
    yield f"  {_marks(worksheet.outcomes):>7}  in all{by_hand}"
    yield from (f"  Warning: {text}" for text in worksheet.warnings)
    yield from (f"  The written question {name} has no answer yet." for name in worksheet.unwritten)
    yield ""


def _row(name: str, outcomes: list[ExerciseResult]) -> str:
    statuses = [result.status for result in outcomes]
    passed, blank = statuses.count("passed"), statuses.count("not attempted")
    waiting = statuses.count("not judged")
    row = ROW.format(name, passed, len(outcomes) - passed - blank - waiting, blank, _marks(outcomes))
    return f"{row}  ({waiting} not judged until grading)" if waiting else row


def _next(worksheets: list[CheckedWorksheet]) -> Iterator[str]:
    """Name the first thing left undone, starting from the first worksheet that is begun."""
    begun = [any(each.status != "not attempted" for each in worksheet.outcomes) for worksheet in worksheets]
    start = begun.index(True) if any(begun) else 0
    for worksheet in worksheets[start:] + worksheets[:start]:
        todo = next((each for each in worksheet.outcomes if each.status not in ("passed", "not judged")), None)
        if todo:
            verb = "write" if todo.status == "not attempted" else "mend"
            yield f"Next: {verb} {todo.name} in {worksheet.path}"
            yield from _diagnosis(todo, 2)
            yield f'If you are stuck, run nnkit.hint("{todo.name}") in that notebook.'
            return
        if worksheet.unwritten:
            yield f"Next: answer the written question {worksheet.unwritten[0]} in {worksheet.path}"
            return
    if waiting := [each.name for worksheet in worksheets for each in worksheet.outcomes if each.status == "not judged"]:
        yield f"No check fails, and every question has an answer. Only grading can judge {', '.join(waiting)}."
        return
    yield "Every check passes, and every question has an answer. Well done."


def _summary(worksheets: list[CheckedWorksheet]) -> Iterator[str]:
    yield _row("In all", [each for worksheet in worksheets for each in worksheet.outcomes]) + "\n"
    yield from (f"Warning, {worksheet.path.name}: {text}" for worksheet in worksheets for text in worksheet.warnings)
    yield from _next(worksheets)


def _check_each(paths: list[Path], timeout: float, say: Say, *, brief: bool) -> tuple[list[CheckedWorksheet], bool]:
    """Check and report each notebook in turn. Returns the worksheets among them, and whether all could be read."""
    worksheets, readable = [], True
    for path in paths:
        try:
            worksheet = check_sheet(path, timeout)
        except (UserError, OSError) as error:
            say(f"{error}\n")
            readable = False
            continue
        if worksheet is None:
            continue
        worksheets.append(worksheet)
        if brief:
            alone_in_its_folder = sum(other.parent == path.parent for other in paths) == 1
            say(_row(path.parent.name if alone_in_its_folder else path.stem, worksheet.outcomes))
        else:
            say("\n".join(_details(worksheet)))
    return worksheets, readable


def _without_copies(worksheets: list[CheckedWorksheet], say: Say, *, anywhere: bool) -> list[CheckedWorksheet]:
    """Keep one of the worksheets that have the same exercises, in one folder or `anywhere`, and name the others.

    Whatever makes a copy adds to its name, so the one with the shortest path is kept.
    """
    kept: dict[object, CheckedWorksheet] = {}
    for worksheet in sorted(worksheets, key=lambda each: len(str(each.path))):
        exercises = tuple(result.name for result in worksheet.outcomes)
        original = kept.setdefault(exercises if anywhere else (worksheet.path.parent, exercises), worksheet)
        if original is not worksheet:
            say(
                f"Warning: {worksheet.path} is a second copy of {original.path}, and is not counted. "
                "Keep the one that you mean, under the shorter name."
            )
    return [worksheet for worksheet in worksheets if worksheet in kept.values()]


def report(paths: Iterable[Path], timeout: float, say: Say, *, brief: bool) -> bool:
    """Check each worksheet, and those in each folder. True if there are some, and all their checks pass."""
    worksheets: list[CheckedWorksheet] = []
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
        worksheets += _without_copies(checked, say, anywhere=brief)
    if brief and worksheets:
        say("\n".join(_summary(worksheets)))
    return sound and all(each.status == "passed" for worksheet in worksheets for each in worksheet.outcomes)
