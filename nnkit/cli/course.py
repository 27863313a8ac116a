"""`nnkit course`: setting a course up, and handing it out."""

import sys
from pathlib import Path

import click

from nnkit.cli import authoring
from nnkit.cli.options import COURSE, FOLDER, NEW_FILE, TIMEOUT
from nnkit.runtime.notebooks.errors import UserError


def _zip(output: Path) -> Path:
    if output.suffix.lower() != ".zip":
        raise UserError(f"--output must end in .zip, so that {output} is not overwritten by mistake.")
    return output


@click.group()
def course() -> None:
    """Set up a course, prove it sound, and hand it out."""


@course.command("init")
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option("--from", "old", type=FOLDER, metavar="OLD", help="Start from this course, without its students.")
def course_init(folder: Path, old: Path | None) -> None:
    """Make a stock nbgrader course of every chapter in DIR."""
    from nnkit.teach.authoring.copy_course import copy_course
    from nnkit.teach.course.create import init

    if old:
        click.echo("\n".join(copy_course(folder, old)))
        return
    names = init(folder)
    click.echo(f"Made a course in {folder.resolve()} with {len(names)} assignments: {', '.join(names)}.")
    click.echo("source/ holds the solutions and marking guides. `nnkit course handout` makes what students get.")


@course.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
def demo(folder: Path) -> None:
    """Make a course in DIR with a made-up class to grade."""
    from nnkit.teach.demo import CHAPTER, SIZE, make

    make(folder)
    click.echo(f"Made a course in {folder.resolve()}, with {SIZE} made-up students. In that folder, try:")
    click.echo(f"  nnkit grade {CHAPTER} download.zip --roster gradebook.csv")


@course.command()
@click.argument("chapters", metavar="[CHAPTER]...", nargs=-1)
@COURSE
@TIMEOUT
def check(chapters: tuple[str, ...], root: Path, timeout: float) -> None:
    """Prove that solutions earn everything, and blanks nothing.

    Without a CHAPTER, every assignment is checked. The students' copy of each private exercise is written beside its
    source notebook, and the totals in its text are corrected. The exit status is 0 only if all is sound.
    """
    from nnkit.teach.authoring.correct_totals import correct_totals
    from nnkit.teach.handouts.course_check import check_assignments

    sound = True
    for report in check_assignments(root, chapters, timeout):
        click.echo("\n".join([str(report), *correct_totals(root, report.chapter)]))
        if report.faults:
            sound = False
    sys.exit(0 if sound else 1)


@course.command()
@click.argument("chapters", metavar="CHAPTER...", nargs=-1, required=True)
@COURSE
@click.option("--allow-solutions", is_flag=True, help="Let students ask for worked solutions with nnkit.solution.")
@click.option("--output", type=NEW_FILE, default="handout.zip", metavar="FILE", show_default=True)
@click.option("--include", multiple=True, metavar="PATTERN", help="Also hand out these files, such as 'figures/*'.")
@click.option("--standalone", is_flag=True, help="Pack nnkit into each notebook, so that students install nothing.")
def handout(
    chapters: tuple[str, ...],
    root: Path,
    allow_solutions: bool,
    output: Path,
    include: tuple[str, ...],
    standalone: bool,
) -> None:
    """Zip the lectures and blank worksheets of some chapters.

    Of the files beside a source notebook, the zip holds those that the students' worksheet names. Nothing is written
    if your solutions fail a test, or if a marker such as BEGIN SOLUTION is misspelt.
    """
    from nnkit.teach.handouts.course_check import refuse_failing_solutions, with_sealed_exercises
    from nnkit.teach.handouts.handout import write

    assignments = [with_sealed_exercises(root, chapter) for chapter in chapters]
    for assignment in assignments:
        refuse_failing_solutions(assignment)
    lines = write(assignments, _zip(output), solutions=allow_solutions, include=include, alone=standalone)
    click.echo("\n".join(lines))
    if standalone:
        click.echo(f"Wrote {output}. Each notebook in it works alone, in Jupyter or Colab.")
    else:
        click.echo(f"Wrote {output}. Students unzip it, and run `nnkit start` on the folder.")


@course.command()
@click.argument("chapter")
@COURSE
@click.option("--output", type=NEW_FILE, default="autograder.zip", metavar="FILE", show_default=True)
def gradescope(chapter: str, root: Path, output: Path) -> None:
    """Make a chapter's autograder for Gradescope."""
    from nnkit.teach.autograder.gradescope import pack

    points = pack(root, chapter, _zip(output))
    click.echo(f"Wrote {output}, which holds the solutions. Upload it, and set the autograder's points to {points:g}.")


for command in (authoring.new, authoring.compose, authoring.update):
    course.add_command(command)
