"""`nnkit viva`: sheets and a key for a class. No code of a student's runs in this process, and no mark is touched."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from nnkit.runtime.notebooks.cells import cell_from
from nnkit.runtime.notebooks.errors import UserError
from nnkit.runtime.notebooks.merge import merge
from nnkit.runtime.running.errors import NotJudged, Unconfined
from nnkit.runtime.running.task import seed_for
from nnkit.storage import atomic
from nnkit.teach import files
from nnkit.teach.course import materials
from nnkit.teach.grading import choosing, submissions
from nnkit.teach.grading.books import Books, opened
from nnkit.teach.grading.classroom import time_limit
from nnkit.teach.grading.submissions import Submission
from nnkit.teach.grading.workers import Workers
from nnkit.teach.reports.publish import FOLDER
from nnkit.teach.reports.tables import printable
from nnkit.teach.tables.spelling import suggestion
from nnkit.teach.viva import build_sheet, pages
from nnkit.teach.viva.build_sheet import NotebookJob, SheetJob, Topic
from nnkit.teach.viva.pages import Examinee
from nnkit.teach.viva.topics import topics

MOST_LISTED = 10  # of the students without a sheet, in the terminal


def _work_of(books: Books, student: str) -> dict[str, Submission] | str:
    """The notebooks that count, by the worksheet's name, or why there are none. They need not have been graded."""
    if any(each.kind == "excused" for each in books.adjustments.get(student, [])) and not books.hand_ins(student):
        return "excused"
    for member in [student, *books.groups.get(student, [])]:
        folder = books.assignment.folder("submitted", member)
        if folder.is_dir() and books.has_changed_in_submitted(member):
            found = submissions.find(folder, books.assignment)
            return found.submissions or "; ".join(fault.reason for fault in found.faults)
    chosen = choosing.choose(books.hand_ins(student), books.assignment, books.store, books.policy.zone, "")
    return chosen.submissions or "; ".join(notice.text for notice in chosen.choice.notices)


def _topics(books: Books, wanted: tuple[str, ...], seed: int) -> dict[str, list[Topic]]:
    """By the worksheet's name."""
    assignment, found = books.assignment, {}
    for each in assignment.worksheets:
        solutions = [cell_from(cell) for cell in each.source["cells"]]
        found[each.name] = topics(each.cells, solutions, assignment.private, seed)
    names = [topic.name for each in found.values() for topic in each]
    if not names:
        raise UserError(f"{assignment.name} has no tested answer in code, so there is nothing to ask about.")
    for name in (name for name in wanted if name not in names):
        advice = suggestion(name, names) or f" It has {', '.join(names)}."
        raise UserError(f"{assignment.name} has no exercise {name!r}.{advice}")
    return {name: [topic for topic in each if topic.name in (wanted or names)] for name, each in found.items()}


def _sheet_jobs(
    books: Books, candidates: list[Examinee], exercises: tuple[str, ...], version: int
) -> Iterator[tuple[Examinee, SheetJob]]:
    """Make each student's job. The course's secret goes into its seed, so nobody can make their sheet beforehand."""
    assignment, salt = books.assignment, f"viva {books.gradebook.assignment_id} {version}"
    asked = _topics(books, exercises, seed_for(salt, ""))
    needed = {name: assignment.files[name] for name in materials.for_grading(assignment)}
    blanks = {
        each.name: replace(
            assignment.blank_task(each, time_limit(books, None), ""), files=needed, secret={}, private={}
        )
        for each in assignment.worksheets
    }
    for candidate in tqdm(candidates, unit="student", desc=assignment.name, disable=None):
        work = _work_of(books, candidate.student)
        if isinstance(work, str):
            candidate.reason = work
            continue
        notebooks = []
        for name, submission in sorted(work.items()):
            task = blanks[name].of(merge(submission.sheet.cells, submission.cells).entries, submission.files)
            notebooks.append(NotebookJob(task, submission.sheet.cells, asked[name]))
        yield candidate, SheetJob(notebooks, seed_for(salt, candidate.student))


def _stem(assignment: str, students: list[str], exercises: tuple[str, ...], version: int) -> str:
    """Name the files after the options, so that the key to sheets that are already printed is never overwritten."""
    words = [assignment, "viva", *students, *sorted(set(exercises)), *([f"v{version}"] if version > 1 else [])]
    return files.short_name("-".join(words) + " " * 12).rstrip()  # the spaces keep room for the endings


def viva(
    root: Path, chapter: str, workers: Workers, students: tuple[str, ...], exercises: tuple[str, ...], version: int
) -> str:
    """Write the sheets and the key. Returns a summary."""
    with opened(root, chapter) as books:
        books.settle_people()
        name, named = books.assignment.name, sorted({books.people.known(each).id for each in students})
        candidates = [Examinee(each, books.people.by_id[each].name) for each in named or books.students()]
        if not candidates or not books.folders_in_use():
            raise UserError(f"Nobody has handed in {name} yet. Take the work in with `nnkit grade {name} DOWNLOAD`.")
        off: set[str] = set()
        for candidate, made in workers.outcomes(build_sheet.make, _sheet_jobs(books, candidates, exercises, version)):
            if isinstance(made, Unconfined):
                raise UserError(f"No code was run, since {made}. `nnkit grade {name} --unconfined` allows that.")
            if isinstance(made, NotJudged):
                candidate.reason = f"a fault of this computer ({made}); run the command again"
            else:
                candidate.take(made)
                off.update(made.off)
        folder, stem = books.assignment.root / FOLDER, _stem(name, named, exercises, version)
        sheets, key = folder / f"{stem}.html", folder / f"{stem}-key.html"
        atomic.write(sheets, pages.sheets(name, candidates))
        atomic.write(key, pages.key(name, candidates))
    return _summary(candidates, sheets, key, off)


def _summary(candidates: list[Examinee], sheets: Path, key: Path, off: set[str]) -> str:
    without = [each for each in candidates if not each.parts]
    short = sum(0 < len(each.questions) < pages.QUESTIONS for each in candidates)
    lines = [f"Made a sheet for {len(candidates) - len(without)} of {len(candidates)}."]
    if short:
        lines[0] += f" The code of {short} gave fewer than {pages.QUESTIONS} questions."
    lines += [f"  No sheet for {each.label}: {each.reason}" for each in without[:MOST_LISTED]]
    if len(without) > MOST_LISTED:
        lines.append(f"  The key lists {len(without) - MOST_LISTED} more who have no sheet.")
    if off:
        lines.append(f"This computer could not guard: {', '.join(sorted(off))}.")
    if len(without) < len(candidates):
        lines += [f"Print {sheets} from a browser, on one side of the paper.", f"Keep {key} to yourself."]
    return printable(lines)
