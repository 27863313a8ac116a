"""List the LMSs, and recognise which of them a download or a gradebook came from."""

import unicodedata
from collections import defaultdict
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.lms import canvas, plain
from nnkit.teach.lms.interface import Download, File, Lms, first_few
from nnkit.teach.lms.roster import IDS, NAMES, Roster
from nnkit.teach.tables import table
from nnkit.teach.tables.names import key

# Each is a module of this package with an `LMS`. Where two fit equally well, the earlier wins.
MODULES = [
    "gradescope",
    "blackboard",
    "moodle",
    "brightspace",
    "canvas",
]  # fmt: skip
SYSTEMS: list[Lms] = [import_module(f"nnkit.teach.lms.{module}").LMS for module in MODULES]


def _best_fit(download: Download) -> tuple[Lms, list[File]]:
    """Find the LMS that knows the most files, and those files."""
    best, most = plain.LMS, list[File]()
    for lms in SYSTEMS:
        files = lms.files(download)
        if len(files) > len(most):
            best, most = lms, files
    return best, most


def _unwrapped(download: Download) -> Download | None:
    """Take away the one folder that unzipping and zipping again puts around everything, if there is one."""
    names = download.names.values()
    if len({name.partition("/")[0] for name in names}) != 1 or not all("/" in name for name in names):
        return None
    inside = {path: name.partition("/")[2] for path, name in download.names.items()}
    inner = Download(download.folder, inside, download.chapter)
    is_one_students = sum(map(plain.is_work, inside.values())) < 2 and not _best_fit(inner)[1]
    return None if is_one_students else inner


def _works(files: list[File]) -> list[File]:
    return [file for file in files if plain.is_work(file.own)]


def _students(files: list[File]) -> int:
    return len({file.owners for file in files})


def _with_unmatched_files(download: Download, lms: Lms, files: list[File]) -> tuple[Lms, list[File]]:
    """Settle a download in which only some of the work is named as the LMS names it."""
    claimed = {file.path for file in files}
    as_plain = plain.files(download)
    unmatched = [file for file in as_plain if file.path not in claimed]
    others = _students(_works(unmatched))
    if others < _students(files):
        return lms, files
    if lms.mistakable and others > _students(files):
        doubt = f"Named as {lms.name} would name it, but most files are not, so its name is taken as its student"
        return plain.LMS, [replace(file, doubt=doubt) if file.path in claimed else file for file in as_plain]
    doubt = f"Not named as {lms.name} names the other files, so its name is taken as its student"
    return lms, files + [replace(file, doubt=doubt) for file in unmatched]


def recognise(folder: Path, paths: list[str], chapter: str) -> tuple[Lms, list[File]]:
    """Find the LMS that a download came from, and those of its files that are somebody's."""
    download = Download(folder, {path: unicodedata.normalize("NFC", path) for path in paths}, chapter)
    lms, files = _best_fit(download)
    if not files and (inner := _unwrapped(download)):
        download = inner
        lms, files = _best_fit(download)
    return _with_unmatched_files(download, lms, files) if files else (plain.LMS, plain.files(download))


def doubts(lms: Lms, files: list[File], paths: list[str], roster: Roster | None) -> list[str]:
    """Word the warnings about whose the work is. `files` have been through `lms.identify`."""
    owned = {file.path for file in files}
    by_doubt = defaultdict(list)
    for file in _works(files):
        if file.doubt:
            by_doubt[file.doubt].append(file.path)
    for path in paths:
        if plain.is_work(path) and path not in owned:
            by_doubt[f"Not named as {lms.name} names the other files, so it is not graded"].append(path)
    advice = "To say whose a file is, grade it alone with --student."
    return [f"{doubt}: {first_few(found)}. {advice}" for doubt, found in by_doubt.items()] + lms.doubts(files, roster)


def _title_row(rows: list[list[str]]) -> int | None:
    known = {*IDS, *NAMES}.union(*(lms.id_titles for lms in SYSTEMS))
    for i, row in enumerate(rows):
        if sum(map(bool, row)) > 1 and known & set(map(key, row)):
            return i
    for lms in SYSTEMS:
        if (found := lms.title_row(rows)) is not None:
            return found
    return None


def read_roster(path: Path) -> Roster:
    """Read an exported gradebook, as the first LMS that knows it reads it."""
    exported = table.read(path, _title_row, "an ID, Username, Email or Identifier. It should be the LMS's export")
    if not exported.body:
        raise UserError(f"{path} has titles, but no students under them.")
    for lms in SYSTEMS:
        if roster := lms.roster(exported):
            return roster
    return plain.roster(exported)


def feedback_name(path: str) -> str | None:
    """Name the feedback on a file of a download as its LMS wants, if that takes feedback files."""
    for lms in SYSTEMS:
        if name := lms.feedback_name(path):
            return name
    return None


def feedback_file(name: str, page: str) -> bytes:
    """Make the file that `feedback_name` named, in a form in which the student can open their page."""
    return canvas.feedback_file(name, page) if plain.is_work(name) else page.encode(errors="replace")
