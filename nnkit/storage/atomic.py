"""Write a file so that a crash, a full disk or a power cut leaves either the old one or the whole new one."""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PATIENCE = 3.0 if os.name == "nt" else 0.0  # seconds; a virus scanner or OneDrive soon lets go of a new file


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Give a temporary file to write. If the block succeeds, it takes the place and the permissions of `path`.

    Waiting for the disk takes milliseconds, so a file that can be made again need not be `durable`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        yield part
        if durable:
            flush(part)
        if path.exists():
            shutil.copymode(path, part)
        rename(part, path)
    finally:
        part.unlink(missing_ok=True)


def write(path: Path, content: str | bytes, *, durable: bool = True) -> None:
    """Write a whole file, with text as UTF-8. A file that has this content already is left alone."""
    content = content.encode(errors="replace") if isinstance(content, str) else content
    if not path.is_file() or path.stat().st_size != len(content) or path.read_bytes() != content:
        with replacing(path, durable=durable) as part:
            part.write_bytes(content)


def flush(path: Path) -> None:
    """Wait until a file's content, or the names in a folder, are on the disk. Windows cannot flush a folder."""
    if os.name != "nt" or not path.is_dir():
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def rename(source: Path, target: Path, *, known_as: Path | None = None) -> None:
    """Rename a file or a folder in one step, waiting while a program on Windows has it open.

    An error names `target`, unless the user knows the thing as something else.
    """
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            os.replace(source, target)
            return
        except PermissionError:
            if not PATIENCE:
                raise
            if time.monotonic() > deadline:
                why = "it is read-only, or is open in another program such as Excel. Close it there"
                raise InUse(errno.EACCES, why, str(known_as or target)) from None
            time.sleep(0.1)


class InUse(PermissionError):
    """Windows says only that access is denied."""

    def __str__(self) -> str:
        return f"{self.filename} cannot be replaced: {self.strerror}"
