"""The files that lie beside a notebook, and that its code may read."""

import base64
import os
from collections.abc import Callable
from pathlib import Path

from nnkit.runtime.notebooks.backups import without_backups

MOST_FILES, MOST_FILE_BYTES = 1000, 20 * 2**20  # beside the notebook; the bytes are for all of them together
MOST_ENTRIES = 5 * MOST_FILES  # files, folders and notebooks that are even looked at
# What Python, editors, version control and file managers leave in a folder
LITTER = ("__pycache__", "__MACOSX")
HIDDEN_LITTER: tuple[str, ...] = (
    ".ipynb_checkpoints",
    ".virtual_documents",
    ".git",
    ".venv",
    ".DS_Store",
    "._",
    ".#",
    ".~",
    ".nfs",
)
HIDDEN_LITTER += (".pytest_cache", ".mypy_cache", ".ruff_cache", ".vscode", ".idea")


class TooManyFiles(Exception):
    """There are more files, or more bytes in them, than a notebook may bring along."""


def visible_files(folder: Path) -> list[Path]:
    """List a student's files: no backups, no hidden ones, and no links that lead out of the folder."""
    top = folder.resolve()
    paths = _files(folder, lambda name: name.startswith("."))
    return [path for path in paths if not path.is_symlink() or path.resolve().is_relative_to(top)]


def course_files(folder: Path) -> list[Path]:
    """List the files beside an instructor's source as nbgrader copies them: hidden ones and links to files too."""
    return _files(folder, lambda name: name.startswith(HIDDEN_LITTER))


def _files(folder: Path, is_left_out: Callable[[str], bool]) -> list[Path]:
    found = []
    waiting = [folder] if folder.is_dir() else []
    seen = 0
    while waiting:
        with os.scandir(waiting.pop()) as entries:
            for entry in entries:
                seen += 1
                if seen > MOST_ENTRIES:
                    raise TooManyFiles(f"there are more than {MOST_ENTRIES:,} files and folders")
                if entry.name in LITTER or is_left_out(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(Path(entry.path))
                elif os.path.isfile(entry.path):
                    found.append(Path(entry.path))
    paths = without_backups(sorted(found))
    if sum(map(_is_beside, paths)) > MOST_FILES:
        raise TooManyFiles(f"there are more than {MOST_FILES:,} files")
    return paths


def _is_beside(path: Path) -> bool:
    return path.suffix.lower() != ".ipynb" and path.name != "timestamp.txt"


def other_files(folder: Path, paths: list[Path]) -> dict[str, str]:
    """Those that are not notebooks, in base64 by their names."""
    paths = [path for path in paths if _is_beside(path)]
    if sum(path.stat().st_size for path in paths) > MOST_FILE_BYTES:
        raise TooManyFiles(f"the files beside the notebook are over {MOST_FILE_BYTES // 2**20} MB")
    return {path.relative_to(folder).as_posix(): base64.b64encode(path.read_bytes()).decode() for path in paths}
