"""`nnkit course new`: make an assignment to edit, with one private exercise and one written question."""

from itertools import count
from pathlib import Path

from nnkit.checks import catalogue
from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.notebooks.check_calls import IMPORT
from nnkit.storage import atomic
from nnkit.teach.authoring import assignment_names, layout, split_worksheet
from nnkit.teach.authoring.folder import Folder
from nnkit.teach.authoring.layout import graded_cell, text_cell
from nnkit.teach.course import notebook_json, private_exercises
from nnkit.teach.grading.course_state import locked

SAMPLE = "softsign"
TASK = r"""## Softsign

*Practice · 2 points · about 5 minutes*

Write the activation $t / (1 + |t|)$. It takes an array of any shape, and treats each entry by itself."""
ANSWER = '''def softsign(t):
    """An array of any shape -> an array of that shape."""
    ### BEGIN SOLUTION
    return t / (1 + np.abs(t))
    ### END SOLUTION'''
QUESTION = r"""## Far from zero

*Written · 2 points · about 10 minutes*

Both $t / (1 + |t|)$ and $\tanh t$ flatten out as $t$ grows. Which slope fades faster?
Why does that matter in training?

**Click the text below and press Enter.** Type your answer in its place, and then press Shift+Enter."""
MODEL = r"""**Model answer.** The first has the slope $1 / (1 + |t|)^2$, which falls as a power of $t$. The slope of
$\tanh$ falls exponentially, and so fades faster. A unit's gradient is multiplied by its slope, so a saturated tanh unit
learns far more slowly.

**Marking guide.** One point for tanh, with a reason. One point for tying a small slope to slow learning."""
EXERCISE = '''"""The check of a private exercise. Students never get this file.

To make it your own, change the reference, the cases, the mistakes and the hints, and the answer cell in the notebook.
"""

import numpy as np

from nnkit.checks import Exercise, Mistake


def reference(t):
    return t / (1 + np.abs(t))


def cases(rng):
    """Each case gives the arguments by name. Every draw must hit every edge: here, both signs."""
    for shape in [(4,), (3, 4)]:
        yield {"t": (rng.uniform(1.2, 3, shape) * [-2, -1, 1, 2]).round(2)}


EXERCISE = Exercise(
    "softsign",
    reference,
    cases,
    mistakes=[
        Mistake("signed_below", "What is your denominator when t is negative?", lambda t: t / (1 + t)),
        Mistake("no_one", "Your output jumps at 0, where it should rise smoothly.", np.sign),
        Mistake("no_sign", "Negative inputs should give negative outputs.", lambda t: abs(t) / (1 + abs(t))),
    ],
    hints=["What should come back for `[-1, 0, 3]`?", "`np.abs` treats each entry by itself."],
)
'''


def _free_id(root: Path) -> str:
    taken = {*private_exercises.load(root), *catalogue.ids(), *(path.stem for path in root.glob("private/*"))}
    ids = (SAMPLE if number == 1 else f"{SAMPLE}_{number}" for number in count(1))
    return next(each for each in ids if each not in taken)


def _cells(name: str, exercise: str) -> list[Json]:
    question = exercise.replace(SAMPLE, "far_from_zero")
    check = f'{IMPORT}nnkit.check("{exercise}", {exercise})'
    worksheet = split_worksheet.split(
        name,
        [
            graded_cell("code", "setup", "import numpy as np\nimport nnkit"),
            text_cell("softsign-1", TASK),
            graded_cell("code", exercise, ANSWER.replace(SAMPLE, exercise), solution=True),
            graded_cell("code", f"{exercise}_check", check, grade=True, points=2),
            text_cell("far-from-zero-1", QUESTION),
            graded_cell("markdown", question, MODEL, solution=True, grade=True, points=2),
        ],
    )
    return layout.lay_out(layout.title_of(name), list(worksheet.sections.values()), {name: worksheet})


def new(root: Path, name: str) -> tuple[Path, Path]:
    """Make the assignment, and return its notebook and the file of its exercise."""
    folder = Folder(root)
    with locked(folder.root):
        assignment_names.refuse_unless_free(name, folder)
        exercise = _free_id(folder.root)
        declared = folder.root / "private" / f"{exercise}.py"
        try:
            with folder.adding(name) as source:
                atomic.write(declared, EXERCISE.replace(SAMPLE, exercise))
                notebook_json.write(source / f"{name}.ipynb", layout.notebook(_cells(name, exercise)))
        except BaseException:
            declared.unlink(missing_ok=True)
            raise
    return source / f"{name}.ipynb", declared
