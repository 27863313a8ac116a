"""Recognise code in the syntax of a newer Python. Ruff's parser knows the syntax of every version."""

import subprocess

from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped]

from nnkit.runtime.notebooks.statements import without_magics

OLD, NEWEST = "py39", "py314"


def has_newer_syntax(source: str) -> bool:
    """Is this code, which Python has refused, valid in a newer Python thanks to syntax that an old one lacks?"""
    code = without_magics(source)
    return _parses(code, NEWEST) and not _parses(code, OLD)


def _parses(code: str, version: str) -> bool:
    options = ["--isolated", "--no-cache", "--select", "E902", "--target-version", version]
    command = [find_ruff_bin(), "check", *options, "-"]
    return subprocess.run(command, input=code.encode(), capture_output=True).returncode == 0
