"""Load an instructor's own exercises from the course's private/ folder, and seal them for students and the grader."""

import traceback
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from nnkit.checks import Exercise, Part, catalogue
from nnkit.checks.adapters import Guarded, Stream, with_streams
from nnkit.checks.exercise import Case, Rng
from nnkit.checks.sealed import Sealed
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course.private_exercises import sealing
from nnkit.teach.course.private_exercises.importer import FolderImporter

MOST_STREAMED = 1000  # items that are kept of a Python generator in a case


def _described(error: BaseException, folder: Path | None = None) -> str:
    """Describe an error in the instructor's code, with its file and line."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno) for frame in frames]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    own = [(name, line) for name, line in places if (folder.name if folder else "private") in Path(name).parts[-3:-1]]
    return f"{own[-1][0]}, line {own[-1][1]}: {error!r}" if own else repr(error)


def _exercises_in(values: Iterable[Any]) -> Iterator[Exercise]:
    for value in values:
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else [value]
        yield from (item for item in items if isinstance(item, Exercise))


def load(root: Path) -> dict[str, Exercise]:
    """Load every `Exercise` that a file in private/ gives a name to, alone or in a list."""
    folder = FolderImporter(root / "private")
    found: dict[str, Exercise] = {}
    for path in sorted(folder.path.glob("[!.]*.py")):
        try:
            is_a_name = path.stem.isidentifier() and path.stem != "__init__"
            module = folder.module(path.stem) if is_a_name else folder.run(path, f"{folder.package}.{id(path)}")
        except (Exception, SystemExit) as error:
            said = _described(error)
            raise UserError(said if str(folder.path) in said else f"{path}: {said}") from None
        for exercise in _exercises_in(list(vars(module).values())):
            if not (isinstance(exercise.id, str) and exercise.id.isidentifier()):
                raise UserError(f"{path}: the id {exercise.id!r} is not a name that a function could have.")
            if exercise is found.get(exercise.id) or exercise is catalogue.find(exercise.id):  # it was only imported
                continue
            if exercise.id in found or catalogue.is_reserved(exercise.id):
                raise UserError(f"{path}: the id {exercise.id!r} is taken. Choose another.")
            found[exercise.id] = exercise
    return found


def files(root: Path) -> list[Path]:
    """List the Python files in private/, and then the files and folders in it whose names that code mentions."""
    folder = root / "private"
    found = sorted(folder.glob("*.py"))
    others = [path for path in sorted(folder.rglob("*")) if path.is_file() and path not in found]
    for code in found:  # the list grows as modules are found
        text = code.read_bytes() if code.suffix == ".py" else b""
        for path in [path for path in others if "__pycache__" not in path.parts]:
            first = path.relative_to(folder).parts[0]
            pattern = f"*{path.suffix}"
            if not first.startswith(".") and (first.encode() in text or (path.suffix and pattern.encode() in text)):
                found.append(path)
                others.remove(path)
    return found


def _kept(value: Any) -> Any:
    if not isinstance(value, Iterator):
        return value
    items = list(islice(value, MOST_STREAMED + 1))
    return Stream(items[:MOST_STREAMED], len(items) <= MOST_STREAMED)


def _cases(part: Part, rng: Rng) -> Iterator[Case]:
    for case in part.cases(rng):
        if not isinstance(case, dict):
            raise sealing.Unusable(f"a case is a {type(case).__name__}, and not a dict of the arguments by name")
        yield {name: _kept(value) for name, value in case.items()}


def adapted(exercise: Exercise) -> Exercise:
    """Wrap an exercise, so that its judge cannot fail an answer by breaking, and its generators can be used again."""
    if isinstance(exercise.judge, Guarded):
        return exercise
    if exercise.judge is None and exercise.judged_alone:
        raise sealing.Unusable("it is random or costly, so it needs a judge")
    if hasattr(exercise.observe, "without_reference"):
        exercise = exercise.observe.without_reference(exercise)
    parts = [replace(part, cases=partial(_cases, part)) for part in exercise.all_parts]
    exercise = replace(exercise, parts=parts, judge=Guarded(exercise.judge) if exercise.judge else None)
    if any(isinstance(value, Stream) for _, case in exercise.draw(0) for value in case.values()):
        return replace(exercise, observe=partial(with_streams, exercise.observe))
    return exercise


def unusable(exercise: Exercise, error: BaseException) -> UserError:
    """Turn any fault in the instructor's code into an error of one line."""
    cause = error if isinstance(error, sealing.Unusable) else _described(error)
    return UserError(f"The private exercise {exercise.id} cannot be used: {cause}")


def recorded(exercise: Exercise, seeds: Iterable[int], *, secret: bool = False) -> Sealed:
    """Seal a draw for each seed, each of which exposes every mistake. It is for students, unless it is `secret`."""
    try:
        return sealing.seal(adapted(exercise), list(seeds), secret=secret)
    except (Exception, SystemExit) as error:
        raise unusable(exercise, error) from None
