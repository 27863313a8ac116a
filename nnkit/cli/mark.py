"""`nnkit mark`."""

from pathlib import Path

import click

from nnkit.cli.options import COURSE, FILE


@click.command()
@click.argument("chapter")
@click.argument("saved", nargs=-1, type=FILE, metavar="[FILE]...")
@COURSE
@click.option("--markers", type=click.IntRange(1, 100), metavar="N", help="How many pages.  [default: as before, or 1]")
@click.option("--overlap", type=click.IntRange(0), metavar="N", help="Have N of each marker's answers marked twice.")
@click.option("--import", "is_import", is_flag=True, help="Take in each FILE that a marker has saved.")
def mark(
    chapter: str, saved: tuple[Path, ...], root: Path, markers: int | None, overlap: int | None, is_import: bool
) -> None:
    """Mark the written answers, one question at a time.

    This writes a page for each marker in grades/. It shows no names, and needs only a web browser. When they have
    finished, they save a file from it, and `nnkit mark CHAPTER --import FILE...` puts the marks in the gradebook.

    Run it again after late work. Everybody keeps their answers and their marks, and the new answers are shared out.
    """
    if is_import != bool(saved):
        raise click.UsageError("To take marks in, give --import and then the files that the markers saved.")
    if is_import and (markers or overlap is not None):
        raise click.UsageError("Import first, and give --markers or --overlap in a command of its own.")
    from nnkit.teach.marking.import_marks import import_marks
    from nnkit.teach.marking.make_pages import make_pages

    click.echo(import_marks(root, chapter, list(saved)) if is_import else make_pages(root, chapter, markers, overlap))
