"""The work that `nnkit similar` compares: what counts for each student, as it was graded."""

from dataclasses import dataclass, field, replace

from nnkit.checks import catalogue
from nnkit.runtime.notebooks.merge import merge
from nnkit.teach.grading import graded_notebook
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.graded_notebook import GradedCell
from nnkit.teach.grading.marks import StudentMark, mark_of
from nnkit.teach.records.digests import digest_of
from nnkit.teach.similarity.answers import Answer, answers_in
from nnkit.teach.similarity.pairs import Link
from nnkit.teach.similarity.solution_matches import SolutionMatch


@dataclass
class Work:
    """`sharers` are the others in the student's group, for whom the very same work counts."""

    student: str
    name: str
    answers: list[Answer] = field(default_factory=list)
    findings: list[SolutionMatch] = field(default_factory=list)
    sharers: list[str] = field(default_factory=list)


@dataclass
class Class:
    """`mates` are by their places in `works`. Those `left_out` have handed in something that is not graded."""

    works: list[Work] = field(default_factory=list)
    mates: list[Link] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def bugs_in(cells: list[GradedCell]) -> dict[str, str]:
    """Say what each wrong answer gave in its tests. A crash says too little, and so does a foreseen mistake."""
    results: dict[str, list[str]] = {}
    question = ""
    for each in cells:
        if each.cell.answer:
            question = each.cell.grade_id
        elif each.mark and each.mark.status == "wrong" and each.mark.behaviour and not _is_foreseen(each):
            results.setdefault(question, []).append(each.mark.behaviour)
    return {question: " ".join(behaviours) for question, behaviours in results.items()}


def _is_foreseen(test: GradedCell) -> bool:
    exercise = catalogue.find(test.cell.grade_id.split("_check")[0])
    return bool(exercise and test.mark and test.mark.mistake in {mistake.name for mistake in exercise.mistakes})


def _work(state: AssignmentState, mark: StudentMark) -> Work | None:
    work, sheets = Work(mark.student, mark.name), state.assignment.worksheets
    for sheet in sheets:
        graded = graded_notebook.read(mark.notebooks[sheet.name].graded_path) if mark.notebooks else None
        if graded is None:
            return None
        answers = answers_in(merge(sheet.cells, [each.cell for each in graded.cells]).entries, sheet.cells)
        work.findings += state.copy_detector.published[sheet.name].findings(answers)
        bugs, prefix = bugs_in(graded.cells), f"{sheet.name}, " if len(sheets) > 1 else ""
        for answer in answers:
            bug = bugs.get(answer.question, "") if answer.is_code else ""
            work.answers.append(replace(answer, question=prefix + answer.question, bug=bug))
    return work


def _partners(state: AssignmentState, student: str) -> list[str]:
    """List those in the student's group for any of their hand-ins, since they have worked together."""
    return state.group_mates(student, state.hand_ins(student))


def gather(state: AssignmentState) -> Class:
    """Gather the class's work. A group's is there once, under its first member."""
    found, places, digests = Class(), dict[str, int](), list[str]()
    for student in state.students():
        mark = mark_of(state, student)
        work = _work(state, mark)
        if work is None:
            if mark.status != "missing" and (mark.scores or state.hand_ins(student)):
                found.left_out.append(student)
            continue
        digest = digest_of(work.answers)
        same = [
            places[mate] for mate in _partners(state, student) if mate in places and digests[places[mate]] == digest
        ]
        places[student] = same[0] if same else len(found.works)
        if same:
            found.works[same[0]].sharers.append(student)
        else:
            found.works.append(work)
            digests.append(digest)
    found.mates = [(places[one], places[mate]) for one in places for mate in _partners(state, one) if mate in places]
    return found
