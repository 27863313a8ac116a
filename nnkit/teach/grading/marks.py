"""What a student's mark is, and whether it is ready. Every report and upload asks `mark_of`, and nothing else."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course.adjustments import FILE, Adjustment
from nnkit.teach.course.worksheet import Worksheet
from nnkit.teach.grading import autograded, choosing, lateness
from nnkit.teach.grading.answers import NO_MARK, HandMark
from nnkit.teach.grading.books import Books
from nnkit.teach.grading.pile import Seat
from nnkit.teach.grading.standing import NOT_HANDED_IN, Paper, Standing
from nnkit.teach.records.handins import Choice, HandIn, Notice, Problem, Record, digest_of

Status = Literal["graded", "excused", "not-graded", "not-judged"] | Problem
MOST_WITH_BONUS = 1.5  # times the points. An adjustment that gives more is likelier to be a percentage.


@dataclass(frozen=True)
class StudentMark:
    """Only "graded" has a `total`. `scores` and `comments` are by worksheet and cell, and an unmarked score is None."""

    student: str
    name: str
    status: Status
    notices: list[Notice] = field(default_factory=list)
    total: float | None = None
    scores: dict[str, dict[str, float | None]] = field(default_factory=dict)
    comments: dict[str, dict[str, str]] = field(default_factory=dict)
    penalties: dict[str, float] = field(default_factory=dict)  # for lateness, by worksheet
    adjustments: list[Adjustment] = field(default_factory=list)
    time: datetime | None = None  # of the work that counts
    unmarked: bool = False  # does the total still wait for a marker?

    @property
    def is_held(self) -> bool:
        """Is there a doubt about the mark that only the instructor can settle?"""
        return any(notice.holds for notice in self.notices)

    def is_ready(self, *, auto_only: bool = False) -> bool:
        """Can the total be uploaded? With `auto_only`, answers that nobody has marked count as 0."""
        return self.total is not None and not self.is_held and (auto_only or not self.unmarked)


def _record(books: Books, student: str) -> Record:
    return books.store.records.get(student) or Record()


def is_up_to_date(books: Books, student: str) -> bool:
    """Are the gradebook's automatic marks those of the chosen work, under the source as it stands?"""
    choice, standing = _record(books, student).choice, books.standings.get(student)
    if not choice or not standing:
        return False
    for sheet in books.assignment.worksheets:
        facts = standing.papers.get(sheet.name, Paper("")).facts
        work = choice.counted[sheet.name].digest if sheet.name in choice.counted else NOT_HANDED_IN
        if (facts.work, facts.source) != (work, books.assignment.marking_digest(sheet)):
            return False
    return True


def mates_of(books: Books, student: str, counted: list[HandIn]) -> list[str]:
    named = {member for hand_in in counted for member in hand_in.group} | set(books.groups.get(student, []))
    return sorted({person.id for person in map(books.people.with_id, named) if person} - {student})


def _by_hand(
    books: Books, paper: Paper, sheet: Worksheet, mates: list[str]
) -> tuple[dict[str, HandMark], list[Notice]]:
    """A group's answer is marked once. A mark that was entered for the student themselves comes first."""
    by_hand, notices = dict(paper.by_hand), []
    theirs = [books.standings[mate].papers.get(sheet.name) for mate in mates if mate in books.standings]
    for cell, answer in paper.facts.answers.items() if theirs else []:
        same = [each for each in theirs if each and each.facts.answers.get(cell) == answer]
        marks = [each.by_hand[cell] for each in same if cell in each.by_hand]
        scored = [mark for mark in marks if mark.score is not None]
        own = by_hand.get(cell, NO_MARK)
        if own.score is None and len({mark.score for mark in scored}) > 1:
            notices.append(Notice(f"others in the group have different marks for {cell}; mark it here too", holds=True))
        elif own.score is None and marks:
            shared = (scored or marks)[0]
            by_hand[cell] = HandMark(shared.score, own.extra or shared.extra, own.comment or shared.comment)
    return by_hand, notices


def _scores(paper: Paper, by_hand: dict[str, HandMark], sheet: Worksheet) -> dict[str, float | None]:
    """No score is more than its question is worth, but for extra credit."""
    scores: dict[str, float | None] = {}
    for cell, points in sheet.worth.items():
        mark = by_hand.get(cell, NO_MARK)
        score = paper.auto.get(cell) if mark.score is None else mark.score
        scores[cell] = None if score is None and points else min(score or 0, points) + (mark.extra or 0)
    return scores


def _on_marks_by_hand(paper: Paper, by_hand: dict[str, HandMark], sheet: Worksheet) -> Iterator[Notice]:
    for cell, points in sheet.worth.items():
        score, was = by_hand.get(cell, NO_MARK).score, paper.facts.repointed.get(cell)
        earlier = [
            each.mark.score for each in paper.facts.set_aside if each.cell == cell and each.mark.score is not None
        ]
        if score is None and earlier:
            yield Notice(f"the answer for {cell} has changed since it was given {earlier[-1]:g} by hand; mark it again")
        elif score is None or not points:
            continue
        elif score > points:
            yield Notice(f"{cell} has {score:g} by hand, but is now worth {points:g}; mark it again", holds=True)
        elif score and was and was.score == score and was.points != points:
            text = f"{cell} was given {score:g} by hand out of {was.points:g}, and is now worth {points:g}"
            yield Notice(text, doubtful=True)


def _on_disputes(
    books: Books, student: str, paper: Paper, by_hand: dict[str, HandMark], sheet: Worksheet
) -> Iterator[Notice]:
    """What an import of marks could not settle stands until the answer changes, or somebody gives it another score."""
    for name, seat in books.pile.seats_of(books.people.by_id[student]):
        card = books.pile.cards[name]
        is_here = card.sheet == sheet.name and bool(sheet.worth.get(card.cell))
        is_current = not paper.facts.work or card.is_current(seat, paper, paper.facts.answers.get(card.cell))
        if seat.dispute and is_here and is_current and by_hand.get(card.cell, NO_MARK).score in (None, seat.score):
            page = f"grades/{books.assignment.name}-settle.html"
            yield Notice(f"{seat.dispute}; settle it on {page}", holds=True)


def is_disputed(mark: StudentMark, seat: Seat) -> bool:
    """Does this seat's dispute still hold the student back?"""
    return bool(seat.dispute) and any(each.holds and each.text.startswith(seat.dispute) for each in mark.notices)


def _on_order(choice: Choice | None, paper: Paper, sheet: Worksheet) -> Iterator[Notice]:
    """Work that counts only because it was taken in last may be the older. That matters most if it earns less."""
    if not choice:
        return

    def automatic(work: str) -> float:
        shares = paper.facts.shares.get(work, {})  # a test that the work was never given could have passed
        return round(sum(points * shares.get(cell, 1) for cell, points in sheet.tests.items()), 4)

    for work, label in choice.unordered.get(sheet.name, {}).items():
        text = f"{choice.counted[sheet.name].label} is graded since it was taken in last, but may be older than {label}"
        if automatic(work) <= automatic(paper.facts.work):
            yield Notice(text)
        elif work in paper.facts.shares:
            yield Notice(f"{text}, whose automatic mark was higher", holds=True)
        else:
            yield Notice(f"{text}, which was never graded", holds=True)


def _on_inherited(books: Books, student: str, standing: Standing) -> Iterator[Notice]:
    """Without the hand-in, the work cannot be graded again. Its graded notebook shows whether it would have to be."""
    for sheet in books.assignment.worksheets:
        graded = autograded.read(books.graded_path(student, sheet))
        tests = {cell.grade_id: cell.points for cell in sheet.cells if cell.is_check}
        then = {each.cell.grade_id: each.cell for each in graded.cells if each.cell.is_check} if graded else {}
        texts = {cell["source"] for form in (sheet.shown, sheet.full) for cell in form["cells"]}
        has_changed = any(name not in then or then[name].points != points for name, points in tests.items())
        has_changed |= any(cell.source not in texts for name, cell in then.items() if name in tests)
        if sheet.name not in standing.papers or (graded and has_changed):
            text = (
                "the worksheet has changed since this was graded, and the work was not kept; grade its download again"
            )
            yield Notice(text, holds=True)
    for former in books.people.by_id[student].former_ids:
        if former in books.standings:
            yield Notice(f"they were also graded as {former}; take in the work that should count", holds=True)


def _on_earlier_work(books: Books, student: str, lost: float, earned: dict[str, float]) -> list[Notice]:
    """Handing in again after the due date can cost more than it gains."""
    order = choosing.in_order(books.hand_ins(student), books.policy.zone) if lost else []
    for hand_in in reversed(order[:-1]):
        is_known = hand_in.time or hand_in.late is False
        if is_known and hand_in.content != order[-1].content:
            penalty = lateness.penalty(books, student, [hand_in], earned)
            if not penalty.notices:
                return [Notice(f"the earlier {hand_in.label} was on time")]
    return []


def _graded(books: Books, blank: StudentMark, counted: list[HandIn]) -> StudentMark:
    """The gradebook's marks, with the policy applied."""
    student, standing, notices = blank.student, books.standings[blank.student], list(blank.notices)
    scores, comments, mates = {}, {}, mates_of(books, student, counted)
    for sheet in books.assignment.worksheets:
        paper = standing.papers.get(sheet.name, Paper(""))
        by_hand, about_group = _by_hand(books, paper, sheet, mates)
        scores[sheet.name] = _scores(paper, by_hand, sheet)
        comments[sheet.name] = {cell: mark.comment for cell, mark in by_hand.items() if mark.comment}
        notices += [*paper.facts.notices, *about_group, *_on_marks_by_hand(paper, by_hand, sheet)]
        notices += _on_disputes(books, student, paper, by_hand, sheet)
        notices += _on_order(_record(books, student).choice, paper, sheet)
    earned = {name: sum(filter(None, cells.values())) for name, cells in scores.items()}
    penalty = lateness.penalty(books, student, counted, earned)
    lost = sum(penalty.lost.values())
    notices += penalty.notices + _on_earlier_work(books, student, lost, earned)
    added = sum(each.marks for each in blank.adjustments if each.kind == "marks")
    times = [time for each in counted if (time := choosing.time_of(each, books.policy.zone))]
    return replace(
        blank,
        notices=notices,
        total=round(max(0, sum(earned.values()) - lost + added), 4),
        scores=scores,
        comments=comments,
        penalties=penalty.lost,
        time=max(times, default=None),
        unmarked=any(None in cells.values() for cells in scores.values()),
    )


def _inherited(books: Books, blank: StudentMark, choice: Choice | None) -> StudentMark:
    """Marks from before hand-ins were kept stand until readable work comes."""
    standing = books.standings[blank.student]
    notices = list(_on_inherited(books, blank.student, standing))
    if choice and choice.problem and books.hand_ins(blank.student):
        holds = choice.problem in choosing.MAY_HIDE_WORK
        notices += [Notice(f"the earlier work is graded, since {each.text}", holds) for each in choice.notices]
    time = standing.time.replace(tzinfo=UTC).isoformat() if standing.time else ""
    unknown = HandIn("submitted", "", time=time, late=False, taken=datetime.now(UTC).isoformat())
    return _graded(books, replace(blank, notices=notices), [unknown])


def _of_work(books: Books, blank: StudentMark) -> StudentMark:
    """The mark that the student's work earns, or why it has none."""
    student, record, hand_ins = blank.student, _record(books, blank.student), books.hand_ins(blank.student)
    choice, standing = record.choice, books.standings.get(student)
    is_inherited = bool(standing and standing.is_inherited)

    def waiting(why: str) -> StudentMark:
        notice = Notice(f"{why}; run `nnkit grade {books.assignment.name}`", holds=True)
        return replace(blank, status="not-graded", notices=[notice])

    if not books.is_taken_in and (record.seen or not is_inherited) and books.has_changed_in_submitted(student):
        return waiting("their folder in submitted/ has changed")
    if (hand_ins or choice) and (not choice or choice.among != digest_of(hand_ins)):
        return waiting("there is work that has not been graded yet")
    if choice and choice.counted:
        if is_up_to_date(books, student):
            return _graded(books, replace(blank, notices=choice.notices), list(choice.counted.values()))
        if record.not_judged:
            text = f"not judged, through no fault of theirs: {record.not_judged.rstrip('.')}; grade again to retry"
            return replace(blank, status="not-judged", notices=[Notice(text, holds=True)])
        return waiting("the work or the worksheet has changed since it was graded")
    is_withdrawn = bool(record.hand_ins) and not hand_ins
    if is_inherited and not is_withdrawn:
        return _inherited(books, blank, choice)
    if is_withdrawn:
        where = (books.store.top / student).relative_to(books.assignment.root)
        return replace(blank, status="missing", notices=[Notice(f"their work was withdrawn; {where} still has it")])
    if choice and choice.problem:
        return replace(blank, status=choice.problem, notices=choice.notices)
    return replace(blank, status="missing", notices=[Notice("nothing was handed in")])


def _key(notice: Notice, record: Record) -> str:
    """A warning is accepted for the work as it is. New work brings it back."""
    return digest_of([notice.text, sorted({each.content for each in record.kept})])


def _adjusted(mark: StudentMark) -> StudentMark:
    """An excusal, or a total that the instructor has set, leaves no doubt about the mark."""
    totals = [each.marks for each in mark.adjustments if each.kind == "total"]
    settled = [replace(notice, holds=False) for notice in mark.notices]
    if any(each.kind == "excused" for each in mark.adjustments):
        return replace(mark, status="excused", total=None, notices=[], unmarked=False)
    if totals:
        return replace(mark, status="graded", total=totals[-1], notices=settled, unmarked=False)
    return mark


def _on_bonus(mark: StudentMark, points: float) -> list[Notice]:
    raising = [each for each in mark.adjustments if each.marks > 0]
    if not raising or mark.total is None or mark.total <= points:
        return []
    text = f"row {raising[-1].line} of {FILE} makes the mark {mark.total:g} out of {points:g}"
    if mark.total > MOST_WITH_BONUS * points:
        return [Notice(f"{text}; its value is in points, not in percent", holds=True)]
    return [Notice(text, doubtful=True)]


def mark_of(books: Books, student: str) -> StudentMark:
    person, record = books.people.by_id[student], _record(books, student)
    idle = books.not_applied(student)
    applied = [row for row in books.adjustments.get(student, []) if row not in idle]
    mark = _adjusted(_of_work(books, StudentMark(student, person.name, "graded", adjustments=applied)))
    notices = []
    for notice in dict.fromkeys(mark.notices + _on_bonus(mark, books.assignment.points)):
        if mark.status == "graded" and record.accepted and _key(notice, record) in record.accepted:
            notice = replace(notice, text=f"accepted as it stands: {notice.text.partition('; ')[0]}", holds=False)
        notices.append(notice)
    if books.has_roster and not person.enrolled and mark.status != "excused":
        notices.append(Notice("not on the roster"))
    return replace(mark, notices=notices)


def digest(marks: list[StudentMark]) -> str:
    """Changes whenever an upload of these marks would."""
    return digest_of([(mark.student, mark.total, mark.is_ready()) for mark in marks if mark.total is not None])


def accept(books: Books, wanted: list[str]) -> None:
    """Let these students' marks go as they stand, whatever is now in doubt about them. "all" means everybody."""
    students = books.students() if "all" in wanted else [books.people.known(each).id for each in wanted]
    for student in students:
        mark = mark_of(books, student)
        if mark.status == "graded" and mark.is_held:
            record = books.store.record(student)
            record.accepted += [_key(notice, record) for notice in mark.notices if notice.holds]
            books.store.save(student)
        elif "all" not in wanted and mark.status not in ("graded", "not-graded"):  # the run is about to grade those
            raise UserError(f"{student} has no mark to accept: they are {mark.status}.")
    if "all" in wanted:
        ledger = books.store.ledger
        ledger.settled += ledger.strays.values()
        ledger.strays, ledger.doubts = {}, {}
        books.store.save_ledger()
