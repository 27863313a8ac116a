"""Where the built notebooks are."""

from pathlib import Path

from nnkit.runtime.notebooks.backups import without_backups

PACKAGE = Path(__file__).parents[2]  # the folder nnkit/
# A wheel carries the built folders inside the package. In a checkout they lie beside it.
BUILT = PACKAGE / "built" if (PACKAGE / "built").is_dir() else PACKAGE.parent
# Only in the copy of nnkit that a standalone worksheet carries: that worksheet, blank.
CARRIED = BUILT / "carried.ipynb"
START_PAGE = "START-HERE.txt"  # at the top of a hand-out


def notebooks(folder: str) -> list[Path]:
    """The notebooks that ship in "lectures", "exercises" or "solutions"."""
    return find_notebooks(BUILT / folder)


def find_notebooks(folder: Path) -> list[Path]:
    """Every notebook under a folder, except backups, and those in hidden folders such as Jupyter's checkpoints."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() == ".ipynb" and path.is_file())
    shown = (path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))
    return without_backups(sorted(shown))
