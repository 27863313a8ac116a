"""The names of the copies that `nnkit restore` keeps, and how they are told from a second worksheet."""

import re
from itertools import count
from pathlib import Path

NAME = re.compile(r"(.+)\.(?:backup-\d+\.(?:ipynb|txt)|ipynb\.old\d+)", re.IGNORECASE)


def next_backup(path: Path, suffix: str) -> Path:
    """A name for one more copy of this notebook."""
    names = (path.with_name(f"{path.stem}.backup-{number}{suffix}") for number in count(1))
    return next(name for name in names if not name.exists())


def without_backups(paths: list[Path]) -> list[Path]:
    """Leave out each backup whose notebook is there too. One that is alone may be all that was handed in."""
    notebooks = {(path.parent, path.stem) for path in paths if path.suffix.lower() == ".ipynb"}

    def is_spare(path: Path) -> bool:
        backup = NAME.fullmatch(path.name)
        return backup is not None and (path.parent, backup[1]) in notebooks

    return [path for path in paths if not is_spare(path)]
