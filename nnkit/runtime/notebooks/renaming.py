"""Put a file or a folder in its place, also on Windows, which refuses while any program has it open."""

import errno
import os
import time
from pathlib import Path

PATIENCE = 3.0 if os.name == "nt" else 0.0  # seconds; a virus scanner or OneDrive soon lets go of a new file


def rename(source: Path, target: Path, *, known_as: Path | None = None) -> None:
    """Do it in one step, or not at all. An error names `target`, unless the user knows the thing as something else."""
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
