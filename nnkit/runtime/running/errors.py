"""The exceptions for a run that ends without a mark or a reply: `NotJudged` and `Stopped`."""

from enum import StrEnum, auto

from nnkit.runtime.running import limits


class NotJudged(Exception):
    """Something that is not the student's doing kept a notebook from being marked. The message names it.

    Nothing is known about the student's work, so no mark may be stored. Trying again may succeed.
    """


class Unconfined(NotJudged):
    """This computer cannot keep students' code away from the user's files, and the task does not allow that."""


class StopCause(StrEnum):
    """Why a student's process was stopped."""

    CELL_TIME = auto()
    NOTEBOOK_TIME = auto()
    MEMORY = auto()
    DISK = auto()
    DIED = auto()


_WORDING = {
    StopCause.CELL_TIME: ("Stopped at the time limit of {seconds:g} s (--timeout)", "Does a loop never end?"),
    StopCause.NOTEBOOK_TIME: ("The notebook used up all its time (--timeout) before this point", ""),
    StopCause.MEMORY: (f"Stopped for using more than {limits.MEMORY // 2**30} GB of memory", "Does a loop never end?"),
    StopCause.DISK: (
        f"Stopped for writing more than {limits.MOST_WRITTEN // 2**20} MB, or {limits.MOST_ENTRIES:,} files",
        "Does a loop that writes never end?",
    ),
    StopCause.DIED: ("Python itself died here", "Does the code exit, use up the memory, or return far too much?"),
}


class Stopped(Exception):
    """The student's process ran out of time or room, or died. `str` gives the `reason`, and a question."""

    def __init__(self, cause: StopCause, seconds: float = 0) -> None:
        super().__init__(cause, seconds)
        self.cause = cause
        self.reason = _WORDING[cause][0].format(seconds=seconds)

    def __str__(self) -> str:
        return f"{self.reason}. {_WORDING[self.cause][1]}".strip()
