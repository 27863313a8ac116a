"""`nnkit grade --accept`: let marks go as they stand, whatever is now in doubt about them."""

from dataclasses import replace

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.grading import marks
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.manual_marks import DISPUTES, ManualMark
from nnkit.teach.records.kinds import Acceptance, Download, Score


def settle(state: AssignmentState, mark: ManualMark) -> None:
    """Make a mark by hand final as it stands."""
    answer = mark.answer
    score = Score(**answer.fields, value=mark.score, out_of=answer.points, final=True, remarks=mark.remarks)
    state.records.add(score, mark.own(Score))


def _as_it_stands(mark: ManualMark) -> ManualMark:
    """Give a disputed mark the score on which its markers agree, if it has none only because one asks a question."""
    scored = [each for each in mark.markers if each.scores]
    if mark.score is None and not mark.instructors and len({score for each in scored for score in each.scores}) == 1:
        return replace(mark, score=scored[0].scores[0], remarks=scored[0].remarks)
    return mark


def wanted(state: AssignmentState, students: tuple[str, ...]) -> list[str]:
    """Return the ids of the students whom the instructor has named. "all" means everybody."""
    return state.students() if "all" in students else [state.people.known(each).id for each in students]


def accept(state: AssignmentState, students: tuple[str, ...]) -> None:
    """Record the acceptances. A dispute is settled at its score, if it has one. "all" dismisses warnings of files."""
    for student in wanted(state, students):
        mark = marks.mark_of(state, student)
        if mark.status == "graded":
            disputed = [_as_it_stands(each) for each in mark.by_hand if each.is_disputed]
            for each in (each for each in disputed if each.score is not None):
                settle(state, each)
            for notice in (notice for notice in mark.notices if notice.holds and notice.kind not in DISPUTES):
                work = marks.contents(state, student)
                state.records.add(Acceptance(student=student, code=notice.code, facts=notice.facts, contents=work))
        elif "all" not in students and mark.status != "not-graded":  # the run is about to grade those
            raise UserError(f"{student} has no mark to accept: they are {mark.status}.")
    for download in state.records.current(Download) if "all" in students else []:
        state.store.dismiss(download, set(download.unmatched_files.values()), [])
