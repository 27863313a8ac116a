"""Enter a student's results: the graded notebooks, and then the marks, in one transaction."""

import secrets
from dataclasses import dataclass, replace

from nnkit.runtime.notebooks.merge import Entry, Merged, merge
from nnkit.runtime.running.task import Result
from nnkit.storage import atomic
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.grading import answers, autograded
from nnkit.teach.grading.autograded import Graded
from nnkit.teach.grading.books import Books
from nnkit.teach.grading.gradebook import Entered
from nnkit.teach.grading.standing import NOT_HANDED_IN, Facts, Paper
from nnkit.teach.grading.submissions import Submission
from nnkit.teach.pages import pictures
from nnkit.teach.records.handins import HandIn, Notice

SECRET = "submission_secret.txt"  # by which nbgrader's exchange gives feedback back


@dataclass
class Attempt:
    """A student's version of one worksheet, on its way to a mark. Without a submission, it is the blank worksheet."""

    sheet: Worksheet
    hand_in: HandIn | None
    submission: Submission | None
    merged: Merged
    result: Result | None = None

    @property
    def files(self) -> dict[str, str]:
        return self.submission.files if self.submission else {}

    @property
    def work(self) -> str:
        return self.hand_in.digest if self.hand_in else NOT_HANDED_IN


def marked_answers(paper: Paper, graded: Graded | None, sheet: Worksheet) -> dict[str, str]:
    """What the marks by hand were given to. For marks that another grader entered, its graded notebook tells."""
    if paper.facts.work or graded is None:
        return paper.facts.answers
    return answers.digests(merge(sheet.cells, [each.cell for each in graded.cells]).entries, {})


def _is_blank(entries: list[Entry], i: int, sheet: Worksheet) -> bool:
    """An answer that the student may have given in a picture, or in a text cell below, is for a person to look at."""
    cell, place = entries[i].cell, entries[i].place
    assert place is not None
    if cell.source.strip() not in ("", sheet.cells[place].source.strip()):
        return False
    has_text_below = any(not own.code for own in answers.added_after(entries, i))
    has_picture = pictures.contents(cell, {}) != pictures.contents(sheet.cells[place], {})
    return not (cell.graded and has_text_below) and not (has_picture and cell.attachments)


def _scores(attempt: Attempt, result: Result) -> tuple[dict[str, float | None], set[str]]:
    """The automatic scores, None where a person must mark, and the names of the blank answers."""
    entries, scores = attempt.merged.entries, dict[str, float | None]()
    blank = {e.cell.grade_id for i, e in enumerate(entries) if e.cell.answer and _is_blank(entries, i, attempt.sheet)}
    for i, entry in enumerate(entries):
        cell = entry.cell
        if not attempt.submission or cell.grade_id in blank:
            scores[cell.grade_id] = 0
        elif cell.is_check and cell.code:
            scores[cell.grade_id] = result.marks[i].score
    return scores, blank


def _earns_everything(name: str, entries: list[Entry], result: Result) -> bool:
    """Do the tests under an answer pass, as they may if the student has written it somewhere else?"""
    start = next(i for i, entry in enumerate(entries) if entry.cell.grade_id == name)
    tests = []
    for i in range(start + 1, len(entries)):
        if entries[i].cell.answer:
            break
        if entries[i].cell.is_check and i in result.marks:
            tests.append(result.marks[i].status)
    return set(tests) == {"passed"} and not entries[start].cell.graded


def _notices(attempt: Attempt, result: Result) -> list[Notice]:
    entries, file_name = attempt.merged.entries, attempt.sheet.path.name
    if not attempt.submission:
        return [Notice(f"{file_name} was not handed in, and counts as 0", for_student=True)]
    texts = [str(note) for note in attempt.merged.notes + result.notes]
    for i, mark in sorted(result.marks.items()):
        if mark.status == "stopped":
            where = entries[i].cell.grade_id.split("_check")[0] or "a cell of their own"
            texts.append(f"{where}: {mark.reason}")
    notices = [Notice(text, for_student=True) for text in dict.fromkeys(texts)]
    if absent := [name for name in attempt.merged.absent if not _earns_everything(name, entries, result)]:
        text = f"the notebook has no cell for {', '.join(absent)}, so it may be an older version of the worksheet"
        notices.append(Notice(text, holds=True, for_student=True))
    return notices


def _on_solutions(books: Books, attempt: Attempt) -> list[Notice]:
    """Work that carries the solutions' text is noted for the instructor alone, and keeps its marks."""
    if not attempt.submission:
        return []
    note = books.lookout.note_on(attempt.sheet, attempt.merged.entries, attempt.submission.path)
    return [Notice(note)] if note else []


def _entered(books: Books, attempt: Attempt, paper: Paper, basis: str) -> Entered:
    result, sheet = attempt.result or Result(), attempt.sheet
    now = answers.digests(attempt.merged.entries, attempt.files)
    # A new source, or a new nnkit, may merge the same work differently.
    before = now if paper.facts.work == attempt.work else paper.facts.answers
    by_hand, set_aside = answers.carry_over(paper.by_hand, before, now, paper.facts.set_aside)
    repointed = {cell: was for cell, was in paper.facts.repointed.items() if before.get(cell) == now.get(cell)}
    source = books.assignment.marking_digest(sheet)
    scores, blank = _scores(attempt, result)
    earned = {cell: (scores.get(cell) or 0) / points for cell, points in sheet.tests.items()}
    shares = paper.facts.shares | {attempt.work: earned}
    notices = _notices(attempt, result) + _on_solutions(books, attempt)
    facts = Facts(attempt.work, source, basis, now, notices, set_aside, repointed, shares)
    return Entered(scores, blank, by_hand, facts)


def _pin_inherited(books: Books, student: str, attempt: Attempt, paper: Paper) -> Paper:
    """An inherited graded notebook alone says what its marks were given to, and it is about to be replaced."""
    graded = autograded.read(books.graded_path(student, attempt.sheet))
    is_same = graded and attempt.submission and graded.work == attempt.submission.digest
    work = attempt.work if is_same else "inherited"
    facts = replace(paper.facts, work=work, answers=marked_answers(paper, graded, attempt.sheet))
    books.gradebook.store_facts(paper.id, facts)
    books.gradebook.commit()
    return replace(paper, facts=facts)


def enter(books: Books, student: str, attempts: list[Attempt], basis: str) -> None:
    """Until the transaction ends, the student counts as not graded, whatever else has been written."""
    assignment, folder = books.assignment, books.assignment.folder("autograded", student)
    standing = books.gradebook.standings(student).get(student)
    entered = {}
    for attempt in attempts:
        paper = standing.papers.get(attempt.sheet.name, Paper("")) if standing else Paper("")
        if paper.by_hand and not paper.facts.work:
            paper = _pin_inherited(books, student, attempt, paper)
        entered[attempt.sheet.name] = _entered(books, attempt, paper, basis)
        marks = attempt.result.marks if attempt.result else {}
        notebook = autograded.notebook(attempt.sheet, attempt.merged.entries, marks, attempt.files)
        atomic.write(books.graded_path(student, attempt.sheet), notebook)
    for name, path in assignment.illustrations.items():
        atomic.write(folder / name, path.read_bytes())
    given = [
        each.submission.beside[SECRET] for each in attempts if each.submission and SECRET in each.submission.beside
    ]
    if given or not (folder / SECRET).exists():
        atomic.write(folder / SECRET, given[0].read_bytes() if given else secrets.token_hex(64))
    books.gradebook.record(books.people.by_id[student], standing, entered)
    books.standings |= books.gradebook.standings(student)
