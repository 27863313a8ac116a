"""The error that every command shows as one line."""


class UserError(Exception):
    """Something that the user can put right. The message names the cause, and needs no traceback."""
