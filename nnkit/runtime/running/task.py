"""What a worker is given to mark one submission, and what it hands back."""

import base64
import hashlib
from dataclasses import dataclass, field, replace
from typing import Literal

from nnkit.checks.sealed import Sealed
from nnkit.runtime.notebooks.cells import Json, notebook_text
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
    - `timeout`: the seconds of processor time for one cell or check.
    - `hidden`: the folders that the student's code must not see.
    - `salt`: the secret from which the checks' inputs are drawn.
    - `private`: the instructor's own exercises, by their ids.
    - `advice_seconds`: how long to search each wrong answer's code for the cause, once the marks are settled.
    - `is_trial`: it is a student's own check. The `private` exercises then came with the notebook, so their code may
      run only where the notebook's does.
    - `allow_unconfined`: the code may run even where this computer cannot keep it away from the user's files.
    - `secret_files`: the files that only hidden tests may need. A run whose messages are shown does not get them.
    - `executables`: the course's files that may be run as programs.
    - `students_files`: those that the student handed in. All may be run, since a download keeps no permissions.
    - `notebook_name`: the file in which the notebook finds itself.
    - `kernel`: the name of the Jupyter kernel for tests other than `nnkit.check`. Without one, it is this Python's.
    - `nbgrader_config`: those sections of nbgrader's configuration that bear on a cell's score.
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
    secret_files: frozenset[str] = frozenset()
    executables: frozenset[str] = frozenset()
    students_files: frozenset[str] = frozenset()
    notebook_name: str = ""
    kernel: str = ""
    nbgrader_config: dict[str, Json] = field(default_factory=dict)

    def of(self, entries: list[Entry], files: dict[str, str]) -> "Task":
        """Make the task for one student's work. The course's files replace theirs."""
        return replace(
            self, entries=entries, files=files | self.files, students_files=frozenset(files.keys() - self.files)
        )

    def without_secrets(self) -> "Task":
        """Make the same task without the hidden tests, and without the files that only they may need."""
        files = {name: content for name, content in self.files.items() if name not in self.secret_files}
        return replace(
            self,
            secret={},
            files=files,
            secret_files=frozenset(),
            students_files=self.students_files - self.secret_files,
        )

    def with_secrets_shown(self) -> "Task":
        """Make the same task with messages that may quote the hidden tests, for the instructor's own solutions."""
        entries = [replace(each, cell=replace(each.cell, source=self.source_in_full(each))) for each in self.entries]
        return replace(self, entries=entries, secret={}, secret_files=frozenset())

    def source_in_full(self, entry: Entry) -> str:
        """Get a cell's text, with its hidden tests."""
        return entry.cell.source if entry.place is None else self.secret.get(entry.place, entry.cell.source)

    def files_with_notebook(self) -> dict[str, str]:
        """Get all that lies in the notebook's folder while it runs, in base64 by name."""
        if not self.notebook_name:
            return self.files
        cells = [replace(entry.cell, source=self.source_in_full(entry)) for entry in self.entries]
        return self.files | {self.notebook_name: base64.b64encode(notebook_text(cells, self.kernel).encode()).decode()}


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
