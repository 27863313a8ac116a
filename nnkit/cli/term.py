"""`nnkit term`."""

from pathlib import Path

import click

from nnkit.cli.options import COURSE


@click.command()
@COURSE
def term(root: Path) -> None:
    """Add up the term, and show who is falling behind.

    Weights and drop_lowest are set in course.toml, and excusals in adjustments.csv. This writes grades/term.csv and
    grades/term.html. `nnkit export term` uploads the total.
    """
    from nnkit.teach.term.report import publish_term

    click.echo(publish_term(root))
