"""Work out the mark by hand for one answer, from what the instructor and the markers have said of it.

The instructor's final score beats all else. Otherwise every score counts alike, and two that differ are a dispute.
Scores that were given out of other points count only while there is no newer one.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.grading import rubric
from nnkit.teach.grading.cache import Answers
from nnkit.teach.grading.notices import Kind as NoticeKind
from nnkit.teach.grading.notices import Notice, notice
from nnkit.teach.grading.questions import questions
from nnkit.teach.records.edits import Edit, Edits, Verdict
from nnkit.teach.records.kinds import AnswerRecord, Comment, Deal, ExtraCredit, MarkerEdit, Remark, Score
from nnkit.teach.records.people import People
from nnkit.teach.records.store import Kind, RecordFolder

DISPUTES = (NoticeKind.MARKS_DISAGREE, NoticeKind.MARKER_ASKS, NoticeKind.RUBRIC_DISAGREES)


@dataclass(frozen=True)
class Answer:
    """One student's answer to one question, as it now stands."""

    student: str
    sheet: str
    cell: str
    points: float
    notebook: Answers
    group_mates: list[str] = field(default_factory=list)

    @property
    def fields(self) -> dict:
        """The fields that make an `AnswerRecord` be about this answer."""
        digest, work = self.notebook.digests.get(self.cell, ""), next(iter(self.notebook.works), "")
        return {"student": self.student, "sheet": self.sheet, "cell": self.cell, "answer": digest, "work": work}

    def is_subject_of(self, record: AnswerRecord) -> bool:
        return record.work in self.notebook.works or record.answer == self.notebook.digests.get(self.cell)


@dataclass(frozen=True)
class Opinion:
    """A score from the instructor, or a marker's verdict added up. It has two `scores` if an item's points differ."""

    by: str
    scores: list[float]
    out_of: float
    made: str
    remarks: list[Remark] = field(default_factory=list)
    asks: bool = False
    note: str = ""  # for the instructor alone
    is_outdated: bool = False  # was it given out of other points than the question now has?
    record: Score | None = None


@dataclass(frozen=True)
class ManualMark:
    """`remarks` are the markers', and `comment` is the instructor's. `records` are all the student's on this answer."""

    answer: Answer
    score: float | None = None
    extra: float | None = None
    remarks: list[Remark] = field(default_factory=list)
    comment: str = ""
    notices: list[Notice] = field(default_factory=list)
    records: list[AnswerRecord] = field(default_factory=list)
    instructors: list[Opinion] = field(default_factory=list)
    markers: list[Opinion] = field(default_factory=list)
    verdict_ids: list[str] = field(default_factory=list)  # the records of the markers' opinions
    is_final: bool = False
    is_outdated: bool = False

    @property
    def is_disputed(self) -> bool:
        return any(each.kind in DISPUTES for each in self.notices)

    def own(self, kind: type[Kind]) -> list[Kind]:
        return [record for record in self.records if isinstance(record, kind)]


def _agreed(opinions: list[Opinion]) -> float | None:
    scores = {score for opinion in opinions for score in opinion.scores}
    return scores.pop() if len(scores) == 1 and not any(opinion.asks for opinion in opinions) else None


def _still_counting(opinions: list[Opinion], points: float) -> list[Opinion]:
    """Leave out what has been marked again since the points changed.

    An outdated score of the instructor's gives way only to a later one out of the new points, and takes with it the
    older verdicts, which it had settled.
    """
    fresh = [each.made for each in opinions if not each.is_outdated and each.out_of == points]
    old = [each for each in opinions if each.record and each.is_outdated and each.made < max(fresh, default="")]
    since = max((each.made for each in old), default="")
    left = [each for each in opinions if each not in old and (each.record or each.made > since)]
    if all(each.is_outdated for each in left):
        return left
    return [each for each in left if each.record or not each.is_outdated]


def _dispute(answer: Answer, opinions: list[Opinion]) -> Notice:
    cell, scores = answer.cell, " ".join(f"{each:g}" for each in sorted({s for one in opinions for s in one.scores}))
    if askers := [opinion.by for opinion in opinions if opinion.asks]:
        return notice(NoticeKind.MARKER_ASKS, cell=cell, scores=scores, marker=askers[0])
    if any(len(opinion.scores) > 1 for opinion in opinions):
        return notice(NoticeKind.RUBRIC_DISAGREES, cell=cell, scores=scores)
    if all(opinion.record for opinion in opinions):
        if len({opinion.record and opinion.record.student for opinion in opinions}) > 1 and answer.group_mates:
            return notice(NoticeKind.GROUP_MARKS_DIFFER, cell=cell)
        given = " and ".join(f"{each.scores[0]:g} ({each.made[:16].replace('T', ' ')} UTC)" for each in opinions)
        given = f"it was given {given}, in different copies of the course or of its gradebook"
    else:
        words = [f"{each.by} {'has' if each.record else 'gave'} {each.scores[0]:g}" for each in opinions]
        given = ", ".join(words)
    return notice(NoticeKind.MARKS_DISAGREE, cell=cell, scores=scores, given=given)


def _remarks(opinions: list[Opinion], score: float | None, deleted: set[str]) -> list[Remark]:
    """Gather the comments. Rubric items are listed only for the first opinion that adds up to the score."""
    itemised = next((opinion for opinion in opinions if opinion.scores == [score]), None)
    found = [remark for each in opinions for remark in each.remarks if each is itemised or not remark.points]
    return [remark for remark in dict.fromkeys(found) if remark.text not in deleted]


class ManualMarks:
    """An assignment's records of marks by hand, as they were when this was made."""

    def __init__(self, assignment: Assignment, records: RecordFolder, people: People) -> None:
        self.assignment, self.edits = assignment, Edits()
        self._imported: dict[tuple[str, str], MarkerEdit] = {}  # the first record of each edit
        for each in records.all(MarkerEdit):
            self.edits.merge([each.edit])
            self._imported.setdefault(self._name_of(each.edit), each)
        self._records: dict[tuple[str, str, str], list[AnswerRecord]] = defaultdict(list)
        for kind in (Score, ExtraCredit, Comment, Deal):
            for record in records.current(kind):
                self._records[people.register(record.student).id, record.sheet, record.cell].append(record)

    @staticmethod
    def _name_of(edit: Edit) -> tuple[str, str]:
        return edit.on, str(sorted(edit.clock.items()))

    @cached_property
    def full_marks(self) -> dict[str, list[Edit]]:
        """The rubric items that make up full marks, by the question's id."""
        return {each.id: rubric.guide_items(each)[0] for each in questions(self.assignment)}

    def _has_mark(self, record: AnswerRecord) -> bool:
        if isinstance(record, Deal):
            return bool(self.verdicts(record.card))
        return getattr(record, "value", None) not in (None, "")

    def refuse_deleted_questions(self) -> None:
        cells = {(sheet.name, cell.grade_id) for sheet in self.assignment.worksheets for cell in sheet.cells}
        for (_, sheet, cell), records in self._records.items():
            if (sheet, cell) not in cells and any(map(self._has_mark, records)):
                raise UserError(
                    f"{cell} of {sheet}.ipynb is gone from the source, but has marks or comments by hand. "
                    "Put it back, with 0 points if need be."
                )

    def verdicts(self, card: str) -> list[Edit]:
        """List the verdicts on a card, but for those that give no score and ask nothing."""
        found = [edit for edit in self.edits.get(card, []) if isinstance(edit.value, Verdict)]
        return [edit for edit in found if isinstance(edit.value, Verdict) and edit.value.says_something]

    def opinion(self, edit: Edit, answer: Answer, edits: Edits | None = None) -> Opinion:
        """Add a verdict up, by the class's rubric or by that in `edits`."""
        verdict, edits = edit.value, edits or self.edits
        assert isinstance(verdict, Verdict)
        full = self.full_marks.get(f"{answer.sheet}/{answer.cell}", [])
        scores = edits.scores(verdict, answer.points)
        is_outdated = any(scores) and rubric.is_outdated(verdict, answer.points, full, edits)
        remarks, imported = rubric.remarks(verdict, full, edits), self._imported.get(self._name_of(edit))
        made = imported.made if imported else ""
        return Opinion(edit.by, scores, verdict.out_of, made, remarks, verdict.ask, verdict.note, is_outdated)

    def _about(self, answer: Answer, kind: type[Kind], student: str) -> list[Kind]:
        records = self._records.get((student, answer.sheet, answer.cell), [])
        return [record for record in records if isinstance(record, kind) and answer.is_subject_of(record)]

    def _own_or_groups(self, answer: Answer, kind: type[Kind]) -> list[Kind]:
        """A group's answer is marked once. What was entered for the student themselves comes first."""
        own = self._about(answer, kind, answer.student)
        return own or [record for mate in answer.group_mates for record in self._about(answer, kind, mate)]

    def _opinions(self, answer: Answer) -> tuple[list[Opinion], list[Opinion]]:
        """Return the instructor's opinions, and the markers'."""
        instructors = []
        for record in self._own_or_groups(answer, Score):
            if record.value is not None:
                is_outdated = record.value > answer.points or (bool(record.value) and record.out_of != answer.points)
                opinion = Opinion("the gradebook", [record.value], record.out_of, record.made, record.remarks)
                instructors.append(replace(opinion, is_outdated=is_outdated, record=record))
        cards = dict.fromkeys(deal.card for deal in self._about(answer, Deal, answer.student))
        markers = [self.opinion(edit, answer) for card in cards for edit in self.verdicts(card)]
        return instructors, sorted(markers, key=lambda opinion: (opinion.by, opinion.scores))

    def _earlier_score(self, answer: Answer) -> list[Notice]:
        """Say if a score was given to an answer that has since been replaced."""
        for record in reversed(self._records.get((answer.student, answer.sheet, answer.cell), [])):
            old = replace(answer, notebook=Answers([record.work], {answer.cell: record.answer}), group_mates=[])
            if not answer.is_subject_of(record) and (score := self._scored(old).score) is not None:
                return [notice(NoticeKind.ANSWER_CHANGED, cell=answer.cell, score=score)]
        return []

    def _scored(self, answer: Answer) -> ManualMark:
        instructors, markers = self._opinions(answer)
        counting = _still_counting(markers + instructors, answer.points)
        is_final = any(opinion.record and opinion.record.final for opinion in counting)
        if is_final:
            counting = [opinion for opinion in counting if opinion.record]
        mark = ManualMark(answer, _agreed(counting), instructors=instructors, markers=markers, is_final=is_final)
        if mark.score is None and counting:  # the score that was there before the dispute stays for now
            first = min(opinion.made for opinion in counting)
            earliest = [each for each in counting if each.record] or [each for each in counting if each.made == first]
            mark = replace(mark, score=_agreed(earliest), notices=[_dispute(answer, counting)])
            counting = earliest if mark.score is not None else []
        if mark.score is not None and answer.points and (outdated := [each for each in counting if each.is_outdated]):
            kind = NoticeKind.ABOVE_POINTS if mark.score > answer.points else NoticeKind.POINTS_CHANGED
            doubt = notice(kind, cell=answer.cell, score=mark.score, points=answer.points, out_of=outdated[0].out_of)
            mark = replace(mark, notices=[*mark.notices, doubt], is_outdated=True)
        deleted = {text for comment in self._own_or_groups(answer, Comment) for text in comment.deleted}
        return replace(mark, remarks=_remarks([each for each in counting if each.remarks], mark.score, deleted))

    def of(self, answer: Answer) -> ManualMark:
        students = [answer.student, *answer.group_mates]
        if not any((student, answer.sheet, answer.cell) in self._records for student in students):
            return ManualMark(answer)
        mark = self._scored(answer)
        notices = mark.notices or (self._earlier_score(answer) if mark.score is None else [])
        extras = sorted({record.value or 0 for record in self._own_or_groups(answer, ExtraCredit)})
        if len(extras) > 1:
            given = " and ".join(f"{extra:g}" for extra in extras)
            notices = [*notices, notice(NoticeKind.EXTRA_CREDIT_DIFFERS, cell=answer.cell, given=given)]
        comments = dict.fromkeys(record.value for record in self._own_or_groups(answer, Comment) if record.value)
        verdicts = [edit for deal in self._about(answer, Deal, answer.student) for edit in self.verdicts(deal.card)]
        return replace(
            mark,
            verdict_ids=[self._imported[self._name_of(edit)].id for edit in verdicts],
            extra=extras[0] or None if len(extras) == 1 else None,
            comment="\n".join(comments),
            notices=notices,
            records=self._about(answer, AnswerRecord, answer.student),
        )
