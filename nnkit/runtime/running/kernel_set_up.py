"""Make a kernel ready for grading. This file's text is run in the kernel, which may lack nnkit."""

from __future__ import annotations

import subprocess
import sys
import traceback
from typing import Any

PAYLOAD = "nnkit_error_line"


def line_in_cell(error: BaseException, code: str) -> int | None:
    """Return the line of the cell's own statement that raised the error, counted from 0."""
    blank_lines = code[: len(code) - len(code.lstrip())].count("\n")  # IPython drops those at the top
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_name == "<module>":
            return blank_lines + line - 1
    return None


def set_up(shell: Any) -> None:
    """Have the kernel say at which line a cell fails, and run `!command` without the terminal that it may not open."""

    def report(result: Any) -> None:
        if result and result.error_in_exec is not None:
            line = line_in_cell(result.error_in_exec, result.info.raw_cell)
            shell.payload_manager.write_payload({"source": PAYLOAD, "line": line})

    shell.events.register("post_run_cell", report)
    sys.modules[type(shell).__module__].system = _run_through_a_pipe  # type: ignore[attr-defined]


def _run_through_a_pipe(command: str) -> int:
    """Run a shell command, and print its output and its errors alike to stdout, as a terminal does."""
    with subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        for line in process.stdout or ():
            sys.stdout.write(line.decode(errors="replace"))
    return process.returncode
