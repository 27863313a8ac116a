"""Temporary folders for students' work, which do not outlast their run, and the cap on what goes into one."""

import base64
import errno
import os
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock

from nnkit.runtime.running.errors import NotJudged
from nnkit.runtime.running.limits import MOST_ENTRIES, MOST_WRITTEN

PREFIX = "nnkit-run-"
WORK = "work"  # where the notebook lies and runs. The folder around it is its home, and holds its temporary files.
# Under root, a program that the code starts has another user id, and reaches the folder's files through their group.
SHARED, SHARED_PROGRAM = 0o660, 0o770


def _lock_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """Make a private folder that is removed on leaving or, if this process is killed, by the next that makes one.

    A lock beside it shows that it is in use. The system lets go of that lock however its holder ends.
    """
    top = Path(tempfile.gettempdir()).resolve()
    _sweep_once(top)
    folder = top / f"{PREFIX}{secrets.token_hex(8)}"
    try:
        with FileLock(_lock_of(folder), mode=0o600):
            folder.mkdir(mode=0o700)
            yield folder
    finally:
        remove(folder)


@cache
def _sweep_once(top: Path) -> None:
    sweep(top)


def sweep(top: Path) -> None:
    """Remove the folders that this user's earlier runs left in `top`."""
    for lock in top.glob(f"{PREFIX}*.lock"):
        folder = lock.with_suffix("")
        with suppress(OSError):  # which includes a lock that is held
            is_ours = not hasattr(os, "geteuid") or lock.lstat().st_uid == os.geteuid()
            if is_ours and folder.is_dir() and not folder.is_symlink():
                with FileLock(lock, timeout=0, mode=0o600):
                    pass
                remove(folder)


def remove(folder: Path) -> None:
    """Remove a temporary folder and its lock. If some of it stays, so does the lock, and a later run tries again."""
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if folder.exists() and os.name == "posix":  # a folder in it is unreadable, or is nested too deeply for Python
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, folder], capture_output=True)
    if not folder.exists():
        with suppress(OSError):
            _lock_of(folder).unlink()


def place(folder: Path, files: dict[str, str], executables: frozenset[str] = frozenset()) -> None:
    """Write files, given in base64 by name. One whose name cannot be used, or clashes with a later one, is left out."""
    for name, content in reversed(files.items()):
        try:
            for parent in reversed(Path(name).parents[:-1]):
                (folder / parent).mkdir(exist_ok=True)
                (folder / parent).chmod(SHARED_PROGRAM)
            (folder / name).write_bytes(base64.b64decode(content))
            (folder / name).chmod(SHARED_PROGRAM if name in executables else SHARED)
        except OSError as error:
            if error.errno not in (errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL):
                raise NotJudged(f"the notebook's files could not be put in place: {error}") from None


@dataclass
class _Usage:
    entries: int = 0
    size: int = 0

    @property
    def is_too_much(self) -> bool:
        return self.entries > MOST_ENTRIES or self.size > MOST_WRITTEN


def is_overfull(folder: Path, processes: list[int]) -> bool:
    """Is there more than is allowed, counting the files that these processes have deleted but still hold open?"""
    usage = _Usage(entries=-1, size=_deleted_but_open(processes))  # `WORK` itself is not counted
    waiting = [str(folder)]
    while waiting and not usage.is_too_much:
        try:
            waiting += _count(waiting.pop(), usage)
        except (FileNotFoundError, NotADirectoryError):  # the code is still running
            continue
        except OSError as error:  # what cannot be measured could hold anything
            if error.errno in (errno.EACCES, errno.ENAMETOOLONG):
                return True
            raise
    return usage.is_too_much


def _count(folder: str, usage: _Usage) -> list[str]:
    """Add a folder's own entries to the usage, and return the folders among them."""
    folders = []
    with os.scandir(folder) as entries:
        for entry in entries:
            usage.entries += 1
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
            else:
                with suppress(FileNotFoundError):
                    usage.size += entry.stat(follow_symlinks=False).st_size
            if usage.is_too_much:
                break
    return folders


def _deleted_but_open(processes: list[int]) -> int:
    sizes = {}
    for pid in processes:
        with suppress(OSError):
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with suppress(OSError):
                    file = descriptor.stat()
                    if file.st_nlink == 0:
                        sizes[file.st_ino] = file.st_size
    return sum(sizes.values())
