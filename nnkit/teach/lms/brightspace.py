"""Brightspace. A download holds files such as `70412-33810 - Ada Quill - Mar 2, 2026 914 PM - neuron.ipynb`.

The first number is not known to be in the gradebook, so students go by name.
"""

import re
from datetime import datetime

import dateutil.parser

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.lms.interface import Download, File, Lms, Owner
from nnkit.teach.lms.roster import IDS, Column, Roster, student_rows, unknown_columns
from nnkit.teach.tables.numbers import NUMBER
from nnkit.teach.tables.table import Table

FIELD = r"(?:(?! - )[^/])"  # a character that does not end a field
FILE = re.compile(rf"(?P<number>\d+)-\d+ - (?P<name>[^/]+?) - (?P<time>{FIELD}*?\d{{4}}{FIELD}*)(?: - |/)(?P<file>.+)")
ASSIGNMENT = re.compile(r"(?P<name>.*?) points grade.*", re.I)  # Homework 1 Points Grade <Numeric MaxPoints:10>
MAXIMUM = re.compile(rf"max ?points:\D*({NUMBER.pattern})", re.I)
ID_TITLES = (*IDS[:4], "orgdefinedid", *IDS[4:])


def _time(text: str, path: str) -> datetime:
    """It is local, so it has no zone."""
    with_colon = re.sub(r" (\d{1,2})[:_]?(\d\d)(?= ?[AP]M$|$)", r" \1:\2", text)
    try:
        return dateutil.parser.parse(with_colon)
    except (ValueError, OverflowError):
        raise UserError(
            f"The date in {path} cannot be read, so the latest attempt is unknown. Download in English."
        ) from None


def files(download: Download) -> list[File]:
    found = []
    for path, name in download.names.items():
        if parts := FILE.fullmatch(name):
            owner = Owner(parts["name"], parts["name"], number=parts["number"])
            label = parts["name"].partition(" - ")[0]
            found.append(File(path, parts["file"], (owner,), time=_time(parts["time"], path), label=label))
    return found


def roster(table: Table) -> Roster | None:
    """An assignment's maximum is in its title."""
    columns = []
    for index, title in enumerate(table.titles):
        if parts := ASSIGNMENT.fullmatch(title):
            maximum = MAXIMUM.search(title)
            columns.append(Column(index, title, parts["name"], maximum[1] if maximum else ""))
    if not columns and "orgdefinedid" not in table.columns:
        return None
    columns = columns or unknown_columns(table, ID_TITLES)
    return Roster(table, student_rows(table, table.body, ID_TITLES), columns, ID_TITLES, by_name=True)


LMS = Lms("Brightspace", files, id_titles=ID_TITLES, roster=roster)
