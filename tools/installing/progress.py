"""Run a slow program with its output in a log, and show on one line how far it has got."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

TICK = 0.25  # seconds between looks at the log
SECONDS_APART = 10  # between lines, where a line cannot be written over


def lines_of(log: Path) -> list[str]:
    """What a program has written so far."""
    lines = log.read_text(encoding="utf-8", errors="replace").splitlines()
    return [line.strip() for line in lines if line.strip()]


def last_line(lines: list[str]) -> str:
    return lines[-1] if lines else ""


def _show(words: str) -> None:
    """On a terminal, the next line is written over this one."""
    width = shutil.get_terminal_size().columns - 1
    if sys.stdout.isatty():
        print(words[:width].ljust(width), end="\r", flush=True)
    else:
        print(words[:width], flush=True)


def run_with_progress(
    command: Sequence[object], folder: Path, log: Path, describe: Callable[[list[str]], str] = last_line
) -> bool:
    """Run a command in a folder, and say whether it succeeded. `describe` sums up the lines of its log so far."""
    with log.open("wb") as output:
        try:
            process = subprocess.Popen(
                [str(word) for word in command],
                cwd=folder,
                env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8", "NO_COLOR": "1"},
                stdout=output,
                stderr=output,
            )
        except OSError as error:
            output.write(f"{command[0]} could not be started: {error}".encode(errors="replace"))
            return False
    started = last_shown = time.monotonic()
    try:
        while True:
            try:
                return process.wait(TICK) == 0
            except subprocess.TimeoutExpired:
                now = time.monotonic()
            if sys.stdout.isatty() or now - last_shown >= SECONDS_APART:
                _show(f"{now - started:4.0f} s  {describe(lines_of(log))}")
                last_shown = now
    finally:
        process.terminate()  # if we were interrupted
        process.wait()
        if sys.stdout.isatty():
            _show("")
