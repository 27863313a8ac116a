"""Fingerprints of the lines that a cell was handed out with. They tell those lines from what a student typed."""

import hashlib

STAMP = "nnkit_given"  # in a cell's metadata: the fingerprints of its lines, as it was built


def fingerprint(line: str) -> str:
    """A short name for a line. Spaces at its end make no difference."""
    return hashlib.sha256(line.rstrip().encode()).hexdigest()[:8]


def fingerprints(source: str) -> tuple[str, ...]:
    """One for each line that is not blank."""
    return tuple(fingerprint(line) for line in source.split("\n") if line.strip())


def stamp(source: str) -> str:
    """A cell's fingerprints, as they are stored."""
    return " ".join(fingerprints(source))
