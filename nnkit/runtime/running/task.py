"""What a worker is given to mark one submission, and what it hands back."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Literal

from nnkit.checks.sealed import Sealed
from nnkit.runtime.notebooks.merge import Entry
from nnkit.runtime.notes import Advice, Note, advice_on
from nnkit.runtime.running.errors import StopCause
from nnkit.runtime.running.guards import Guard

# The first four are a check's verdicts. A cell that raises ends in "error", and one that never ends is "stopped".
# Only a student's own trial can leave a check "not judged": when grading, the whole notebook is `NotJudged` instead.
Status = Literal["passed", "not attempted", "wrong", "crashed", "error", "stopped", "not judged"]
TIMEOUT = 30  # seconds for one cell or check, unless the course says otherwise


@dataclass(frozen=True)
class Task:
    """One notebook to mark. It is complete in itself, since a worker may share no folder with the course.

    - `entries`: the merged cells, with the tests as students saw them.
    - `secret`: each test that has a hidden part, in full, by its place in the course's notebook.
    - `files`: what lies beside the notebook, in base64 by name.
    - `timeout`: the seconds for one cell or check.
    - `hidden`: the folders that the student's code must not see.
    - `salt`: the secret from which the checks' inputs are drawn.
    - `private`: the instructor's own exercises, by their ids.
    - `advice_seconds`: how long to search each wrong answer's code for the cause, once the marks are settled.
    - `is_trial`: it is a student's own check. The `private` exercises then came with the notebook, so their code may
      run only where the notebook's does.
    - `allow_unconfined`: the code may run even where this computer cannot keep it away from the user's files.
    """

    entries: list[Entry]
    secret: dict[int, str]
    files: dict[str, str]
    timeout: float
    hidden: tuple[str, ...]
    salt: str
    private: dict[str, Sealed] = field(default_factory=dict)
    advice_seconds: float = 0.1
    is_trial: bool = False
    allow_unconfined: bool = False

    def of(self, entries: list[Entry], files: dict[str, str]) -> "Task":
        """The task for one student's work. The course's files replace theirs."""
        return replace(self, entries=entries, files=files | self.files)


@dataclass(frozen=True)
class Mark:
    """How a cell ended, what to tell the student, and the points that it earned."""

    status: Status = "passed"
    message: str = ""
    score: float = 0
    mistake: str | None = None
    behaviour: str = ""  # equal for answers that did the same on every case
    unlike_nbgrader: str = ""  # why stock nbgrader would give this test another score, if it would
    reason: str = ""  # why it was stopped or not judged, in one short sentence with no full stop
    stopped_by: StopCause | None = None  # if its process was stopped
    error: str = ""  # the class of the exception that it raised
    missing: str = ""  # the variable or module for want of which it raised that


@dataclass
class Result:
    """A mark for each cell that ran, by its index among the entries, and the guards that were off."""

    marks: dict[int, Mark] = field(default_factory=dict)
    off: list[Guard] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)  # on accidents that running the notebook met
    missing_modules: list[str] = field(default_factory=list)  # that the student's code imports, and this computer lacks

    @property
    def advice(self) -> list[Advice]:
        """The notes, as the student is told them."""
        return advice_on(self.notes)


def seed_for(salt: str, exercise: str) -> int:
    """The seed from which an exercise's inputs are drawn."""
    return int.from_bytes(hashlib.sha256(f"{salt} {exercise}".encode()).digest()[:8])
