"""Unpack a download, or a student's own zip, within limits."""

import errno
import zipfile
import zlib
from itertools import islice
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.files import short_path

MOST_FILES, MOST_BYTES, MOST_DEPTH = 50_000, 4 * 2**30, 20
LITTER = ("__macosx", "__pycache__", "thumbs.db", "desktop.ini")
STUDENTS_FILES, STUDENTS_BYTES = 900, 200 * 2**20


def ignored(name: str) -> bool:
    """Is it a checkpoint, or something that an operating system left behind?"""
    return any(part.startswith(".") or part.lower() in LITTER for part in name.split("/"))


def _extract(opened: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path, archive: Path) -> None:
    parts = [part for part in member.filename.replace("\\", "/").split("/") if part not in ("", ".")]
    if ".." in parts or len(parts[:-1]) > MOST_DEPTH:
        raise UserError(f"{archive.name} has a path that leaves it, or is over {MOST_DEPTH} folders deep")
    member.filename = short_path("/".join(parts))
    if not parts or ignored(member.filename):
        return
    try:
        if (target / member.filename).exists():
            raise UserError(f"{archive.name} holds {member.filename} twice")
        opened.extract(member, target)
    except OSError as error:
        if error.errno not in (errno.ENAMETOOLONG, errno.ENOTDIR, errno.EEXIST, errno.EILSEQ, None):
            raise  # the disk's fault, and not the archive's
        raise UserError(f"{archive.name} holds {member.filename[:100]}, which cannot be unpacked") from None


def unzip(archive: Path, target: Path, most_files: int, most_bytes: int) -> None:
    """Unpack an archive whose declared sizes are within the limits. `zipfile` never gives more than was declared."""
    try:
        with zipfile.ZipFile(archive) as opened:
            members = [member for member in opened.infolist() if not member.is_dir()]
            if len(members) > most_files or sum(member.file_size for member in members) > most_bytes:
                raise UserError(f"{archive.name} holds more than {most_files:,} files or {most_bytes // 2**20:,} MB")
            for member in members:
                _extract(opened, member, target, archive)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:  # RuntimeError: a password
        raise UserError(f"{archive.name} cannot be opened as a zip file: {error}") from None


def _names(folder: Path) -> list[str]:
    """List a folder's files. Links are left out, since they could lead to somebody else's work."""
    paths = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    names = [path.relative_to(folder).as_posix() for path in islice(paths, MOST_FILES + 1)]
    if len(names) > MOST_FILES:
        raise UserError(f"{folder} holds more than {MOST_FILES:,} files.")
    return sorted(name for name in names if not ignored(name))


def unpacked(download: Path, scratch: Path) -> tuple[Path, list[str]]:
    """Unpack a download if need be, and return the folder that holds it, and its files' names there."""
    if download.is_dir():
        return download, _names(download)
    unzip(download, scratch, MOST_FILES, MOST_BYTES)
    return scratch, _names(scratch)


def students_files(archive: Path, scratch: Path) -> dict[str, Path]:
    """Unpack a student's zip, and return its files by their names in it. A zip inside that is not opened."""
    unzip(archive, scratch, STUDENTS_FILES, STUDENTS_BYTES)
    return {name: scratch / name for name in _names(scratch)}
