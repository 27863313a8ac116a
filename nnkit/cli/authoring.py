"""`nnkit course new`, `compose` and `update`: making the course your own."""

import sys
from pathlib import Path

import click

from nnkit.cli.options import COURSE


@click.command()
@click.argument("name")
@COURSE
def new(name: str, root: Path) -> None:
    """Make an assignment to edit, with one exercise and one question."""
    from nnkit.teach.authoring.new_assignment import new

    notebook, exercise = new(root, name)
    click.echo(f"Made {name}. Edit its worksheet, {notebook}, and its exercise's check, {exercise}.")
    click.echo(f"Then run `nnkit course check {name}`.")


@click.command()
@click.argument("name", required=False)
@click.argument("ids", metavar="ID...", nargs=-1)
@COURSE
@click.option("--list", "only_list", is_flag=True, help="Show the ids to choose from, and make nothing.")
def compose(name: str | None, ids: tuple[str, ...], root: Path, only_list: bool) -> None:
    """Make an assignment from existing exercises and questions.

    They may come from any chapter, or from your own assignments, and they bring along what they depend on. A chapter's
    number stands for all of its tasks.
    """
    from nnkit.teach.authoring.compose import compose, listing

    if only_list:
        click.echo("\n".join(listing(root)))
    elif name and ids:
        click.echo("\n".join(compose(root, name, ids)))
    else:
        raise click.UsageError("Give a name and some ids, as in `compose week-3 relu softmax`. --list shows the ids.")


@click.command()
@click.argument("chapters", metavar="[CHAPTER]...", nargs=-1)
@COURSE
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@click.option("--graded", "--force", is_flag=True, help="Also update assignments that students have handed in.")
@click.option("--take", multiple=True, metavar="CELL", help="Settle a conflict, or `all`, with nnkit's version.")
@click.option("--keep", multiple=True, metavar="CELL", help="Settle a conflict, or `all`, with your version.")
def update(
    chapters: tuple[str, ...], root: Path, dry_run: bool, graded: bool, take: tuple[str, ...], keep: tuple[str, ...]
) -> None:
    """Take in nnkit's newer worksheets, and keep your changes.

    Without a CHAPTER, every assignment is updated, and new chapters are added. A chapter that you have deleted comes
    back only if you name it.
    """
    from nnkit.teach.authoring.merge_notebooks import Resolutions
    from nnkit.teach.authoring.update import Options, update

    if both := set(take) & set(keep):
        raise click.UsageError(f"Give --take or --keep for {min(both)}, and not both.")
    done = update(root, chapters, Options(dry_run, graded, Resolutions(keep, take)))
    click.echo("\n".join(done.lines))
    sys.exit(1 if done.has_failed else 0)
