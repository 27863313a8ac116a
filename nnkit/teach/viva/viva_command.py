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
from nnkit.teach.grading import choosing
from nnkit.teach.grading.assignment_state import AssignmentState, open_assignment
from nnkit.teach.grading.autograde import blank_task
from nnkit.teach.grading.find_worksheets import Submission
from nnkit.teach.grading.workers import Workers
from nnkit.teach.reports.publish import FOLDER
from nnkit.teach.reports.summary import printable
from nnkit.teach.tables.spelling import suggestion
from nnkit.teach.viva import build_sheet, pages
from nnkit.teach.viva.build_sheet import NotebookJob, SheetJob, Topic
from nnkit.teach.viva.pages import Examinee
from nnkit.teach.viva.topics import topics

MOST_LISTED = 10  # of the students without a sheet, in the terminal


def _work_of(state: AssignmentState, student: str) -> dict[str, Submission] | str:
    """The notebooks that count, by the worksheet's name, or why there are none. They need not have been graded."""
    if any(each.kind == "excused" for each in state.adjustments.get(student, [])) and not state.hand_ins(student):
        return "excused"
    chosen = choosing.choose(state.hand_ins(student), state.assignment, state.store, state.policy.zone)
    found = {name: version.submission for name, version in chosen.versions.items()}
    return found or "; ".join(map(str, chosen.choice.notices))


def _topics(state: AssignmentState, wanted: tuple[str, ...], seed: int) -> dict[str, list[Topic]]:
    """By the worksheet's name."""
    assignment, found = state.assignment, {}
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
    state: AssignmentState, candidates: list[Examinee], exercises: tuple[str, ...], version: int
) -> Iterator[tuple[Examinee, SheetJob]]:
    """Make each student's job. The course's secret goes into its seed, so nobody can make their sheet beforehand."""
    assignment, salt = state.assignment, f"viva {state.seed} {version}"
    asked = _topics(state, exercises, seed_for(salt, ""))
    blanks = {
        each.name: replace(blank_task(state, each, []).without_secrets(), private={}, salt="")
        for each in assignment.worksheets
    }
    for candidate in tqdm(candidates, unit="student", desc=assignment.name, disable=None):
        work = _work_of(state, candidate.student)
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
    with open_assignment(root, chapter) as state:
        state.refresh()
        name, named = state.name, sorted({state.people.known(each).id for each in students})
        candidates = [Examinee(each, state.people.by_id[each].name) for each in named or state.students()]
        if not candidates or not state.store.students():
            raise UserError(f"Nobody has handed in {name} yet. Take the work in with `nnkit grade {name} DOWNLOAD`.")
        off: set[str] = set()
        for candidate, made in workers.outcomes(build_sheet.make, _sheet_jobs(state, candidates, exercises, version)):
            if isinstance(made, Unconfined):
                raise UserError(f"No code was run, since {made}. `nnkit grade {name} --unconfined` allows that.")
            if isinstance(made, NotJudged):
                candidate.reason = f"a fault of this computer ({made}); run the command again"
            else:
                candidate.take(made)
                off.update(made.off)
        folder, stem = state.root / FOLDER, _stem(name, named, exercises, version)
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
