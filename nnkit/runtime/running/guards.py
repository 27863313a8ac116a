"""The guards that confine a student's code. A computer may not be able to give them all."""

from enum import StrEnum


class Guard(StrEnum):
    """One guard. Its value is what the instructor is told is unguarded."""

    LIMITS = "limits on memory and processes"
    FILES = "files"
    SIGNALS = "signals"
    CALLS = "network and stray processes"
    ENDING = "ending everything that the code starts (there is no fork, so grading is slower too)"
