"""The outcome that is no mark."""


class NotJudged(Exception):
    """A fault of ours or of the machine kept a notebook from being marked. The message names it.

    Nothing is known about the student's work, so no mark may be stored. Trying again may succeed.
    """
