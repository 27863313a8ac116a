"""Keep the figures in a worksheet's text true: each task's points, and the opening's totals, times and core.

The functions work on a notebook's JSON cells, whose sources are strings. A sentence that has been reworded beyond
these patterns is the instructor's own, and is left alone.
"""

import re
from dataclasses import dataclass

from nnkit.runtime.notebooks.cells import Cell, Json, cell_from
from nnkit.runtime.notebooks.fingerprints import STAMP, fingerprint
from nnkit.runtime.notebooks.releases import editions

POINTS = r"\d+(?:[.,]\d+)? points?"
BYLINE = re.compile(rf"^\*[^*\n]*? · (?P<points>{POINTS})(?: · about (?P<minutes>\d+) minutes?)?\*.*", re.MULTILINE)
HEADING = re.compile(r"^##? +(?:(?P<number>\d+)\. )?(?P<title>.*)", re.MULTILINE)
TOTALS = re.compile(rf"{POINTS} (?:are|is) marked automatically, and \d+(?:[.,]\d+)? by hand")
TIME = re.compile(r"(?<=\*\*About )\d+(?= minutes(?: in all)?\.\*\*)")
CORE = re.compile(r" \*\*The one-hour core, marked ★, is tasks? [\d, and]+: about (?P<minutes>\d+) minutes\.\*\*")
WORKED_OUT = "nnkit_totals"  # in the opening cell's metadata: the fingerprint of the line that was written there


@dataclass
class _Task:
    """A task with a byline. `points` are those of the cells from there to the next heading."""

    cell: Json
    number: str
    minutes: int
    is_core: bool
    points: float = 0


def in_words(points: float) -> str:
    return "1 point" if points == 1 else f"{points:g} points"


def listed(words: list[str]) -> str:
    """Join words as in "1, 2 and 4"."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def _is_prose(cell: Cell) -> bool:
    return not (cell.code or cell.answer or cell.raw)


def _tasks(cells: list[Json]) -> list[_Task]:
    tasks, current = [], None
    for fields in cells:
        cell = cell_from(fields)
        if _is_prose(cell):
            heading = HEADING.match(cell.source.lstrip())
            if byline := BYLINE.search(cell.source):
                heading = heading or HEADING.search(cell.source)
                number = (heading and heading["number"]) or ""
                current = _Task(fields, number, int(byline["minutes"] or 0), "★" in byline[0])
                tasks.append(current)
            elif heading:
                current = None
        if current:
            current.points += cell.points
    return tasks


def _minutes(tasks: list[_Task]) -> int:
    minutes = sum(task.minutes for task in tasks)
    return 5 * round(minutes / 5) or minutes


def _rewrite(cell: Json, old: str, new: str) -> None:
    """Put one line in place of another. The cell's stamp must go on telling that line from a student's."""
    cell["source"] = cell["source"].replace(old, new, 1)
    if isinstance(cell["metadata"].get(STAMP), str):
        cell["metadata"][STAMP] = cell["metadata"][STAMP].replace(fingerprint(old), fingerprint(new))


def _priced(byline: re.Match[str], points: float) -> str:
    return byline[0].replace(f" · {byline['points']}", f" · {in_words(points)}", 1)


def _with_totals(line: str, automatic: float, by_hand: float) -> str:
    verb = "is" if automatic == 1 else "are"
    return TOTALS.sub(f"{in_words(automatic)} {verb} marked automatically, and {by_hand:g} by hand", line)


def _with_core(line: str, tasks: list[_Task], *, with_time: bool) -> str:
    stated, core = CORE.search(line), [task for task in tasks if task.is_core and task.number]
    if not (stated and core):
        return CORE.sub("", line)
    which = f"{'tasks' if len(core) > 1 else 'task'} {listed([task.number for task in core])}"
    minutes = _minutes(core) if with_time else stated["minutes"]
    return CORE.sub(f" **The one-hour core, marked ★, is {which}: about {minutes} minutes.**", line)


def _openings(cells: list[Json]) -> list[tuple[Json, str]]:
    """Find each line that states the totals, with its cell."""
    prose = [cell for cell in cells if _is_prose(cell_from(cell))]
    return [(cell, line) for cell in prose for line in cell["source"].split("\n") if TOTALS.search(line)]


def _is_untouched(line: str, cell: Json, cells: list[Json]) -> bool:
    """Did nnkit write this line? If not, its times may be the instructor's own estimates."""
    written = [str(cell["metadata"].get(key, "")) for key in (STAMP, WORKED_OUT)]
    if STAMP not in cell["metadata"]:
        written += [each.lines.get(cell.get("id", ""), "") for each in editions([cell_from(one) for one in cells])]
    return fingerprint(line) in " ".join(written).split()


def correct(cells: list[Json], *, times: bool = False) -> bool:
    """Correct the figures, and say whether any was wrong. With `times`, even an edited opening gets new times."""
    before = [cell["source"] for cell in cells]
    tasks = _tasks(cells)
    for task in tasks:
        if byline := BYLINE.search(task.cell["source"]):
            _rewrite(task.cell, byline[0], _priced(byline, task.points))
    described = [cell_from(cell) for cell in cells]
    automatic = sum(cell.points for cell in described if cell.is_check and cell.code)
    by_hand = sum(cell.points for cell in described if not (cell.is_check and cell.code))
    for cell, line in _openings(cells):
        with_time = times or _is_untouched(line, cell, cells)
        new = _with_core(_with_totals(line, automatic, by_hand), tasks, with_time=with_time)
        if with_time and _minutes(tasks):
            new = TIME.sub(str(_minutes(tasks)), new)
        _rewrite(cell, line, new)
        if with_time and new != line and fingerprint(new) not in cell["metadata"].get(STAMP, ""):
            cell["metadata"][WORKED_OUT] = fingerprint(new)
    return before != [cell["source"] for cell in cells]


def tasks_without_points(cells: list[Json]) -> list[Json]:
    """Find the cells that set a task which has no points left."""
    return [task.cell for task in _tasks(cells) if not task.points]


def has_own_times(cells: list[Json]) -> bool:
    """Does the opening give another time than its tasks add up to?"""
    stated = [found[0] for _, line in _openings(cells) if (found := TIME.search(line))]
    return any(int(minutes) != _minutes(_tasks(cells)) for minutes in stated)


def blank_out(cells: list[Json], *, times: bool) -> None:
    """Put one value for all the figures that `correct` fills in, so that two versions differ only in their words."""
    for task in _tasks(cells):
        if byline := BYLINE.search(task.cell["source"]):
            _rewrite(task.cell, byline[0], _priced(byline, 0))
    for cell, line in _openings(cells):
        new = CORE.sub(" **The one-hour core, marked ★, is task 0: about 0 minutes.**", line) if times else line
        _rewrite(cell, line, _with_totals(TIME.sub("0", new) if times else new, 0, 0))
