"""Merge two edits of one text, line by line.

This is diff3, except that a line may be added beside a rewritten one. In Markdown a line is a whole paragraph, so diff3
itself, as in git and merge3, gives nearly four times as many conflicts.
"""

from dataclasses import dataclass
from difflib import SequenceMatcher


@dataclass(frozen=True, order=True)
class _Change:
    """The base's lines from `start` up to `stop` become `lines`."""

    start: int
    stop: int
    lines: tuple[str, ...]


def _changes(base: list[str], edited: list[str]) -> set[_Change]:
    steps = SequenceMatcher(None, base, edited, autojunk=False).get_opcodes()
    return {_Change(start, stop, tuple(edited[i:j])) for kind, start, stop, i, j in steps if kind != "equal"}


def _clash(own: _Change, newer: _Change) -> bool:
    """Do two changes touch? That is a clash, unless the instructor only added lines beside those that nnkit rewrote."""
    if own.start == own.stop and newer.start < newer.stop:
        return newer.start < own.start < newer.stop
    return own.start <= newer.stop and newer.start <= own.stop


def merged(base: str, own: str, newer: str) -> str | None:
    """Return the text with both edits, or None if they clash."""
    lines = base.split("\n")
    own_changes, newer_changes = _changes(lines, own.split("\n")), _changes(lines, newer.split("\n"))
    for change in newer_changes - own_changes:
        if any(_clash(other, change) for other in own_changes - newer_changes):
            return None
    for change in sorted(own_changes | newer_changes, reverse=True):
        lines[change.start : change.stop] = change.lines
    return "\n".join(lines)
