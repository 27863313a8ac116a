"""Write into a student's folder so that a full disk or a power cut never leaves half a file."""

import os
from pathlib import Path

from nnkit.runtime.notebooks.renaming import rename


def write_whole(path: Path, content: bytes) -> None:
    """Write aside, and then put the file in place."""
    aside = path.with_name(f".{path.name}.part")
    try:
        with aside.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        rename(aside, path)
    finally:
        aside.unlink(missing_ok=True)
