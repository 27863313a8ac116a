"""`nnkit similar`."""

from pathlib import Path

import click

from nnkit.cli.options import COURSE


@click.command()
@click.argument("chapter")
@COURSE
def similar(chapter: str, root: Path) -> None:
    """List the pairs of students whose work shares something rare.

    It compares the work that `nnkit grade` has graded, and writes a table and a page in grades/. It runs nobody's code,
    and changes no mark. A listed pair is a reason to ask, and no proof.
    """
    from nnkit.teach.reports.similar import similar

    click.echo(similar(root, chapter))
