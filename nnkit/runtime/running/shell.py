"""The fast path: a bare IPython shell, for notebooks whose only tests are calls of `nnkit.check`."""

import ast
import re
import subprocess

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from nnkit.checks.observing import quiet
from nnkit.runtime.running import wire
from nnkit.runtime.running.kernel_set_up import line_in_cell


class _Shell(InteractiveShell):
    def enable_gui(self, gui: object = None) -> None:
        """Do nothing. `%matplotlib inline` asks for this, and there is no screen."""

    def showtraceback(self, *arguments: object, **options: object) -> None:
        """Show nothing. Formatting a traceback takes longer than most cells do, and the cell's result has the error."""

    def transform_cell(self, raw_cell: str) -> str:
        """Skip the search for magics, which takes longer than most cells do, in several lines of plain Python."""
        if "\n" not in raw_cell.strip():  # `pwd` alone is both
            return super().transform_cell(raw_cell)
        try:
            ast.parse(raw_cell)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return super().transform_cell(raw_cell)
        return re.sub(r"\A\s*\n", "", raw_cell).removesuffix("\n") + "\n"  # as IPython leaves it

    def system(self, command: str) -> None:
        """`!command`, without a terminal."""
        subprocess.run(self.var_expand(command, depth=1), shell=True)


def new_shell(profile: str) -> InteractiveShell:
    """Make the process's shell. It keeps its few files in `profile`, and imports from the current folder."""
    shell = _Shell.instance(config=Config(HistoryManager={"enabled": False}), ipython_dir=profile)
    shell.run_cell("import sys; sys.path.insert(0, ''); del sys")
    return shell


def run_cell(shell: InteractiveShell, code: str) -> wire.Reply:
    """Run a cell, and throw away what it prints."""
    with quiet():
        result = shell.run_cell(code)
        error = result.error_before_exec or result.error_in_exec
        if error is not None:
            return wire.Failed.of(error, line_in_cell(error, code))
        return wire.Done(wire.text(repr(result.result)))
