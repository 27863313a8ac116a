"""An IPython shell with no screen, in which cells run as they do in a notebook."""

import ast
import re
import subprocess

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


class _Shell(InteractiveShell):
    def enable_gui(self, gui: object = None) -> None:
        """`%matplotlib inline` asks for this, and there is no screen."""

    def showtraceback(self, *arguments: object, **options: object) -> None:
        """Formatting one takes longer than most cells do, and the error is in the cell's result."""

    def transform_cell(self, raw_cell: str) -> str:
        """Looking for magics takes longer than most cells do, and several lines of plain Python have none."""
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
    """The process's shell. It keeps its few files in the folder `profile`, and imports from the current folder."""
    shell = _Shell.instance(config=Config(HistoryManager={"enabled": False}), ipython_dir=profile)
    shell.run_cell("import sys; sys.path.insert(0, ''); del sys")
    return shell
