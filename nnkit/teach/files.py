"""Name, copy and move a course's files, on any system."""

import errno
import hashlib
import json
import os
import re
import shutil
from pathlib import Path

from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.notebooks.errors import UserError
from nnkit.storage.atomic import rename

LONGEST_NAME = 240  # bytes; file systems allow 255, and a suffix may be added
ON_WINDOWS = os.name == "nt"
NOT_ON_WINDOWS = re.compile(r"""[<>:"\\|?*\x00-\x1f]|[. ]$""")
DEVICE = re.compile(r"^(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³])(?= *(\.|$))", re.IGNORECASE)  # whatever its suffix


def copy(source: Path, target: Path) -> None:
    """Copy a file. The copy can be run if the original can, and is never read-only."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    if runnable := source.stat().st_mode & 0o111:
        target.chmod(target.stat().st_mode | runnable)


def move(folder: Path, target: Path) -> None:
    """Move a folder. If Windows refuses, `shutil.move` would go on to delete those of its files that are not open."""
    try:
        rename(folder, target, known_as=folder)
    except OSError as error:
        if error.errno != errno.EXDEV:  # which says that they are on different disks
            raise
        shutil.move(folder, target)


def read_json(path: Path) -> Json:
    """What one of nnkit's own records holds, or None if it has not been written yet."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise UserError(f"{path} is damaged ({error}). Put it back from a backup of the course.") from None


def short_path(path: str) -> str:
    return "/".join(map(short_name, path.split("/")))


def short_name(name: str) -> str:
    """A name that this computer can hold. A long one keeps both its ends, which say whose it is and what."""
    if ON_WINDOWS:
        name = DEVICE.sub(r"\1_", NOT_ON_WINDOWS.sub("_", name))
    encoded = name.encode(errors="replace")
    if len(encoded) <= LONGEST_NAME:
        return name
    start, end = (part.decode(errors="ignore") for part in (encoded[:140], encoded[-80:]))
    return f"{start}~{hashlib.sha256(encoded).hexdigest()[:8]}~{end}"
