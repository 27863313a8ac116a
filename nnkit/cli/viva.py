"""`nnkit viva`."""

from pathlib import Path

import click

from nnkit.cli.options import COURSE


@click.command()
@click.argument("chapter")
@COURSE
@click.option("--student", "students", multiple=True, metavar="ID", help="Only this student. It may be repeated.")
@click.option("--exercise", "exercises", multiple=True, metavar="NAME", help="Only this exercise. It may be repeated.")
@click.option(
    "--version", type=click.IntRange(1, 999), default=1, metavar="N", help="Give 2, 3 and so on for other questions."
)
@click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="N", help="Students at once.  [default: one for each core]"
)
def viva(
    chapter: str, root: Path, students: tuple[str, ...], exercises: tuple[str, ...], version: int, jobs: int | None
) -> None:
    """Make a five-minute sheet of questions on each student's own code, and a key.

    CHAPTER is an assignment, such as 02-neuron or 02. The key comes from running the code, confined as it is for
    grading. The same command gives the same sheets again, and no mark is changed.
    """
    from nnkit.teach.grading import workers

    with workers.started(jobs, None, [root]) as pool:
        from nnkit.teach.viva.viva_command import viva

        click.echo(viva(root, chapter, pool, students, exercises, version))
