"""Reads course.toml, and from it each assignment's due date, grace period, late penalty and groups."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from pathlib import Path

from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.tables import times
from nnkit.teach.tables.spelling import Vocabulary, assignment_called, assignments_called, plain

FILE = "course.toml"
TEMPLATE = """\
# The course's policy. To use a setting, take the # from the start of its line.
# After a change, run `nnkit grade CHAPTER`. The marks follow at once, and no student's code runs again.
# Extensions and other exceptions for one student go in adjustments.csv.

# The time zone of the due dates below, and of the times in your LMS's file names.
# timezone = "Europe/London"

# Work that is late by no more than this counts as on time.
# grace = "15 minutes"

# "none", "zero", or a share of the student's mark for each day, or part of a day, after the due date.
# late_penalty = "10% per day"

# For `nnkit term`: how many of each student's lowest marks are left out of the total.
# drop_lowest = 1

# Each assignment has a table of its own, which may also hold its own grace and late_penalty.
# [assignments.02-neuron]
# due = "2026-03-02 23:59"
# weight = 2    # in the term's total, where the others have 1
# groups = [["4101", "4102"], ["4103", "4104"]]
"""
SETTINGS = Vocabulary(
    "setting",
    timezone="time_zone tz zone",
    due="due_date duedate due_dates due_at deadline deadlines",
    grace="grace_period late_grace",
    grace_minutes="grace_period_minutes",
    grace_hours="grace_period_hours",
    late_penalty="penalty late penalty_method method",
    per_day="penalty_per_day late_penalty_per_day share_per_day share rate",
    percent_per_day="",
    groups="teams",
    weight="weights weighting",
    drop_lowest="drop drops drop_worst drop_the_lowest",
    never_drop="always_counts no_drop",
    pass_mark="pass passing_mark",
)
ASSIGNMENTS = ("assignments", "assignment", "chapters", "chapter")
CATEGORIES = ("categories", "category")
HEADINGS = ("course", "term", "policy", "default", "defaults", "late", "late_penalty", "penalty", "late_policy")
SHARE = re.compile(r"(?P<number>\d*[.,]?\d+) *(?P<percent>%|percent)? *(?:(?:per|a|each|for each|/) *day|daily)?")
WHOLE_COURSE = ""


@dataclass(frozen=True)
class Policy:
    """The policy for one assignment. Where `due` or `per_day` is None, nbgrader's own setting holds."""

    zone: tzinfo | None = None
    due: datetime | None = None
    grace: timedelta = timedelta()
    per_day: float | None = None  # the share of the mark that each day costs: 0 for "none", and 1 for "zero"
    groups: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True)
class Written:
    """The file's settings as they were typed, by assignment or WHOLE_COURSE, and its tables of categories."""

    settings: dict[str, dict[str, Json]]
    categories: Json


def _settings(table: Json, owner: str, names: list[str]) -> Iterator[tuple[str, str, Json]]:
    """Each setting in a table and in the tables inside it: whose it is, its name and its value."""
    for key, value in table.items():
        if plain(key) in ASSIGNMENTS:
            for chapter, own in _assignment_tables(value):
                yield from _settings(own, assignment_called(chapter, names), names)
        elif plain(key) in CATEGORIES:
            yield owner, "categories", value
        elif not isinstance(value, dict):
            yield owner, SETTINGS.meaning(key), value
        elif plain(key) in HEADINGS:
            yield from _settings(value, owner, names)
        elif key not in SETTINGS and assignments_called(key, names):
            yield from _settings(value, assignment_called(key, names), names)
        elif SETTINGS.meaning(key) == "groups":
            yield owner, "groups", list(value.values())
        else:  # a table such as [due], with a line for each assignment
            for chapter, own in value.items():
                yield assignment_called(chapter, names), SETTINGS.meaning(key), own


def _assignment_tables(value: Json) -> list[tuple[str, Json]]:
    """From [assignments.NAME] tables, or from [[assignments]] tables that each have a name."""
    tables = value.values() if isinstance(value, dict) else value
    if not isinstance(value, dict | list) or not all(isinstance(table, dict) for table in tables):
        raise UserError("give each assignment a table of its own, such as [assignments.02-neuron].")
    if isinstance(value, dict):
        return list(value.items())
    return [(str(table.pop("name", "")), table) for table in value]


def _grace(value: Json) -> timedelta:
    length = timedelta() if str(value) in ("0", "none") else times.duration(str(value))
    if length is None:
        raise UserError(f'the grace period {value!r} needs a unit. Write it like "15 minutes" or "2 hours".')
    return length


def _share(value: Json) -> float:
    text = str(value).strip().lower()
    if text in ("none", "zero"):
        return 1 if text == "zero" else 0
    if parts := SHARE.fullmatch(text):
        number = float(parts["number"].replace(",", "."))
        if parts["percent"] and number <= 100:
            return number / 100
        if number < 1:
            return number
    raise UserError(f'the late penalty {value!r} is not clear. Write "none", "zero", or a share such as "10% per day".')


def _groups(value: Json) -> tuple[tuple[str, ...], ...]:
    if not isinstance(value, list) or not all(isinstance(group, list) for group in value):
        raise UserError('write the groups as lists of students\' ids, like [["4101", "4102"], ["4103", "4104"]].')
    return tuple(tuple(map(str, group)) for group in value)


def _in_one_form(settings: dict[str, Json]) -> dict[str, Json]:
    """The grace period and the penalty can each be set in several ways. This leaves "grace" and "late_penalty"."""
    settings = dict(settings)
    others = {
        "grace_minutes": ("grace", "{} minutes"),
        "grace_hours": ("grace", "{} hours"),
        "per_day": ("late_penalty", "{}"),
        "percent_per_day": ("late_penalty", "{}%"),
    }
    for other, (name, form) in others.items():
        if other in settings:
            if plain(str(settings.get(name, "per_day"))) not in ("per_day", "daily", "share"):
                raise UserError(f"{name} and {other} are both set. Keep one of them.")
            settings[name] = form.format(settings.pop(other))
    return settings


def _policy(settings: dict[str, Json]) -> Policy:
    zone = times.zone(str(settings["timezone"])) if "timezone" in settings else None
    return Policy(
        zone=zone,
        due=times.in_zone(times.moment(str(settings["due"])), zone) if "due" in settings else None,
        grace=_grace(settings.get("grace", 0)),
        per_day=_share(settings["late_penalty"]) if "late_penalty" in settings else None,
        groups=_groups(settings.get("groups", [])),
    )


@contextmanager
def written(root: Path, names: list[str]) -> Iterator[Written]:
    """What the file says. An error that is raised in the block is put down to the file."""
    path = root / FILE
    given: dict[str, dict[str, Json]] = {name: {} for name in (WHOLE_COURSE, *names)}
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
        for owner, name, value in _settings(table, WHOLE_COURSE, names):
            if name == "categories" and name in given[owner]:
                raise UserError("write every category's heading in the same way, such as [categories.worksheets].")
            if name in given[owner]:
                raise UserError(f"{name} is set twice for {owner or 'the course'}.")
            given[owner][name] = value
        yield Written(given, given[WHOLE_COURSE].pop("categories", {}))
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f'{path} is not valid TOML: {error}. Put dates and words in quotes, "like this".') from None
    except UserError as error:
        raise UserError(f"In {path}: {error}") from None


def read(root: Path, names: list[str]) -> dict[str, Policy]:
    """The policy for each of the course's assignments. All of them are checked, whichever is wanted."""
    with written(root, names) as file:
        shared = _in_one_form(file.settings[WHOLE_COURSE])
        if "due" in shared and len(names) > 1:
            raise UserError(f"a due date belongs under an assignment's heading, such as [assignments.{names[0]}].")
        return {name: _policy(shared | _in_one_form(file.settings[name])) for name in names}
