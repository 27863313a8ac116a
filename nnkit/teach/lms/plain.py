"""No LMS: a folder of STUDENT.ipynb, STUDENT.zip, STUDENT/... or STUDENT/CHAPTER/..., and any table of students."""

import re
from dataclasses import replace
from pathlib import Path

from nnkit.teach.lms.interface import Download, File, Lms, Owner, for_group
from nnkit.teach.lms.roster import IDS, Roster, student_rows, unknown_columns
from nnkit.teach.tables.table import Table

# A date, a version or a copy's number, at the end of a name
AFTERTHOUGHT = re.compile(r"[-_ ](?:20\d\d[-_.]?\d\d[-_.]?\d\d|\d\d?[-_.]\d\d?[-_.]20\d\d|v\d+|final|\(\d+\))$", re.I)


def is_work(name: str) -> bool:
    """Could a file of this name be, or hold, a notebook?"""
    return name.lower().endswith((".ipynb", ".zip"))


def files(download: Download) -> list[File]:
    found = []
    for path, name in download.names.items():
        folder, _, own = name.partition("/")
        if own:
            found.append(File(path, own.removeprefix(f"{download.chapter}/"), (Owner(folder),), label=folder))
        elif is_work(name):
            found.append(File(path, name, (Owner(Path(name).stem),), label=Path(name).stem))
    return found


def identify(file: File, roster: Roster) -> File:
    """Give `ana_2026_10_03` to Ana, if the roster knows one `ana`, and nobody by the whole name."""
    name = file.label
    while not roster.find(name) and AFTERTHOUGHT.search(name):
        name = AFTERTHOUGHT.sub("", name)
    if name != file.label and len(roster.find(name)) == 1:
        return replace(file, owners=(Owner(name, other_ids=(file.label,)),))
    return for_group(file, roster)


def roster(table: Table) -> Roster:
    return Roster(table, student_rows(table, table.body, IDS), unknown_columns(table, IDS))


LMS = Lms("plain", files, identify=identify, roster=roster)
