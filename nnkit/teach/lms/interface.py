"""What the module for one LMS provides: an `Lms`, which reads a `Download` into `File`s."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from nnkit.teach.lms.roster import Roster, RosterRow
from nnkit.teach.tables.table import Table


@dataclass(frozen=True)
class Download:
    """An unpacked download of the assignment `chapter`.

    `names` maps each file's path in `folder` to the name that the LMS gave it, without any folder put around them all.
    """

    folder: Path
    names: dict[str, str]
    chapter: str


@dataclass(frozen=True)
class Owner:
    """A student, as a download knows them."""

    id: str  # the same in every chapter; their name, if the LMS gives nothing better
    name: str = ""
    other_ids: tuple[str, ...] = ()  # these too are the same in every chapter
    number: str = ""  # tells namesakes apart, within this download only


@dataclass(frozen=True)
class File:
    """One file of a download."""

    path: str  # in the download's folder
    own: str  # the name that the student gave it
    owners: tuple[Owner, ...]  # more than one for a group
    attempt: int = 0  # orders a student's files where there is no time
    time: datetime | None = None  # without a zone, it is the LMS's local time
    late: bool = False
    label: str = ""  # what the download calls its owner, which may be a group's name
    doubt: str = ""  # what the instructor should know, if whose it is cannot be told for sure


def first_few(names: list[str], most: int = 5) -> str:
    """List the first few names, for a message."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def owner_from(person: RosterRow, roster: Roster) -> Owner:
    """Make an owner of somebody on the roster, under the id that a download from the same LMS would give them."""
    if roster.by_name and len(roster.find(person.name)) == 1:
        return Owner(person.name, person.name)
    return Owner(person.id, person.name)


def for_group(file: File, roster: Roster) -> File:
    """Give a file that bears the name of one of the roster's groups to every member."""
    members = roster.members(file.label)
    if not members or roster.find(file.label):
        return file
    return replace(file, owners=tuple(owner_from(person, roster) for person in members))


@dataclass(frozen=True)
class Lms:
    """All that is known of one LMS. Only `name` and `files` must be given."""

    name: str
    # Those files of a download that this LMS would have named so.
    files: Callable[[Download], list[File]]
    # Does a download say of every file whether it is late?
    tells_lateness: bool = False
    # Could somebody's own way of naming files be taken for this LMS's?
    mistakable: bool = False
    # The same file, with all that the roster adds about its owners and its time.
    identify: Callable[[File, Roster], File] = for_group
    # What the instructor should know about a download as a whole, such as that it may be group work.
    doubts: Callable[[list[File], Roster | None], list[str]] = lambda files, roster: []
    # What to do when two students in a download have one name, besides taking each file in on its own.
    namesakes_advice: str = ""
    # The titles of its gradebook's id columns, in lower case.
    id_titles: tuple[str, ...] = ()
    # Its gradebook's row of titles, in a language in which no title is known.
    title_row: Callable[[list[list[str]]], int | None] = lambda rows: None
    # The students and the assignments in a table, if the table is its gradebook.
    roster: Callable[[Table], Roster | None] = lambda table: None
    # What to call the feedback on a file of the download, if the LMS takes feedback files.
    feedback_name: Callable[[str], str | None] = lambda path: None
