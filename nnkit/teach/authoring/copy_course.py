"""`nnkit course init --from OLD`: make next year's course. Only what is known to be the instructor's work is copied."""

import shutil
import tempfile
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.storage import atomic
from nnkit.teach.authoring import copy_settings
from nnkit.teach.authoring.folder import Folder
from nnkit.teach.course import adjustments, create, database, materials, merge_bases, policy, totals

CONFIG = "nbgrader_config.py"
COPIED_UNCHANGED = ("private", "lectures", "autotests.yml", merge_bases.FILE)
IGNORED = shutil.ignore_patterns(".*", "__pycache__")  # Jupyter's checkpoints, for one


def _instructors_work(old: Folder, config: str) -> list[Path]:
    """List the sources, and the files that the configuration names, such as a header or a plugin."""
    found = [old.root / old.course.source_directory, *map(old.source, old.sources)]
    found += [old.root / name for name in COPIED_UNCHANGED]
    found += [path for path in old.root.glob("*.py") if path.name != CONFIG and f"{path.stem}." in config]
    found += [path for path in old.root.glob("*.py") if path.name != CONFIG and materials.mentions(config, path.name)]
    found += [old.root / name for name in old.course.config.IncludeHeaderFooter.values() if name]
    return [path for path in dict.fromkeys(found) if path.exists() and path != old.root]


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=IGNORED, copy_function=shutil.copyfile, dirs_exist_ok=True)
    else:
        shutil.copyfile(source, target)


def _fill(new: Path, old: Folder) -> list[str]:
    """Make the course in an empty folder, and return what the instructor should know."""
    has_config = (old.root / CONFIG).is_file()
    config, old_settings = copy_settings.config_text(old.root / CONFIG) if has_config else (create.CONFIG, [])
    rules, dropped = copy_settings.policy_text(old.root, list(old.sources))
    for path in _instructors_work(old, config):
        if path.is_relative_to(old.root):
            _copy(path, new / path.relative_to(old.root))
    for name, text in ((CONFIG, config), (policy.FILE, rules), (adjustments.FILE, adjustments.TEMPLATE)):
        atomic.write(new / name, text)
    folder = Folder(new)
    places = [Path(database.url(folder.course).database or ""), *map(folder.source, folder.sources)]
    if not all(place.is_relative_to(folder.root) for place in places):
        raise UserError(f"With this {CONFIG}, the new course would share the old one's gradebook or source folder.")
    notes = [f"{policy.FILE} has the old policy, without {totals.listed([*dropped, 'any comments of yours'])}."]
    notes.append(f"No assignment has a due date. Put this year's in {policy.FILE}.")
    if old_settings:
        notes.append(f"{CONFIG} no longer has the old {totals.listed(old_settings)}.")
    for name in folder.sources:
        try:
            folder.publish(name)
        except UserError as error:
            notes.append(f"Warning: {name} is copied, but not released. {error}".replace(f"{folder.root}", "."))
    return notes


def copy_course(folder: Path, old_root: Path) -> list[str]:
    """Make a course in `folder` from the one in `old_root`, which is not changed. Returns a summary."""
    create.refuse_if_taken(folder, create.PARTS)
    old = Folder(old_root)
    with tempfile.TemporaryDirectory() as scratch:  # an interrupted set-up leaves no half-made course
        notes = _fill(Path(scratch), old)
        made = tuple(sorted(path.name for path in Path(scratch).iterdir() if not path.name.startswith((".", "__"))))
        create.refuse_if_taken(folder, made)
        create.make_private(folder)
        for name in made:
            _copy(Path(scratch, name), folder / name)
    create.begin_records(folder)
    visible = (path for path in old.root.iterdir() if not path.name.startswith((".", "__")))
    behind = sorted(path.name for path in visible if path.name not in made and path != folder.resolve())
    if behind:
        notes.insert(0, f"These were left behind: {', '.join(behind)}.")
    return [
        f"Made a course in {folder.resolve()} with {len(old.sources)} assignments: {', '.join(old.sources)}.",
        "It has no students, hand-ins, marks or adjustments.",
        *notes,
        "`nnkit course update` there takes in nnkit's newer worksheets.",
    ]
