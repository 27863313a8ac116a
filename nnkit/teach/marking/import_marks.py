"""`nnkit mark --import`: record what the markers' files say, and report what became of their marks."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.grading import accept
from nnkit.teach.grading.assignment_state import AssignmentState, open_assignment
from nnkit.teach.grading.manual_marks import ManualMark
from nnkit.teach.grading.marks import StudentMark, class_marks
from nnkit.teach.marking import build_cards, make_pages, marks_file
from nnkit.teach.marking.marks_file import MarksFile
from nnkit.teach.records.edits import INSTRUCTOR, Edit, Edits, Item, Verdict
from nnkit.teach.records.kinds import Deal, MarkerEdit, Score
from nnkit.teach.reports import exported, publish, summary
from nnkit.teach.reports.summary import counted

Outcome = Literal["entered", "corrected", "withdrawn", "unchanged", "overruled", "disputed", "set aside", "gone"]
ByHand = dict[tuple[str, str, str], ManualMark]  # by student, worksheet and cell
OUTCOMES: dict[Outcome, str] = {
    "entered": "entered",
    "corrected": "changed",
    "withdrawn": "taken back by the marker",
    "unchanged": "in the gradebook already",
    "overruled": "left as you have set them",
    "disputed": "not entered, for you to settle",
    "set aside": "set aside",
    "gone": "not entered",
}
CAUSES: dict[Outcome, str] = {
    "overruled": "Your own mark stands, though a file has another; to change it, use formgrader",
    "set aside": "The answer has changed since it was marked",
    "gone": "The work has been withdrawn or is not graded, or the question no longer takes a mark",
}


def _by_hand(marks: list[StudentMark]) -> ByHand:
    return {(each.answer.student, each.answer.sheet, each.answer.cell): each for mark in marks for each in mark.by_hand}


def _record_edits(state: AssignmentState, files: list[MarksFile]) -> None:
    """Record the rubric's changes and the markers' verdicts. The instructor's page has only copies of those."""
    made, known = state.records.next_time(), Edits(state.manual.edits)
    for file in files:
        edits = [
            edit for edit in file.edits if isinstance(edit.value, Item) or INSTRUCTOR not in (file.marker, edit.by)
        ]
        for edit in known.merge(edits):
            state.records.add(MarkerEdit(edit=edit), made=made)
    state.refresh()


def _decisions(file: MarksFile) -> dict[str, Edit]:
    """Return the instructor's verdicts in a file, by card."""
    own = (edit for edit in file.edits if edit.by == INSTRUCTOR)
    return {edit.on: edit for edit in own if isinstance(edit.value, Verdict) and edit.value.says_something}


def _record_decisions(state: AssignmentState, file: MarksFile, before: ByHand) -> None:
    """Make the instructor's decisions final, as their page showed them. An old page changes only its own decisions."""
    decisions, shown, recorded = _decisions(file), Edits(), defaultdict[str, list[Edit]](list)
    shown.merge(file.edits)
    for score in state.records.all(Score):
        recorded[state.people.register(score.student).id] += [score.edit] if score.edit else []
    for place, was in before.items():
        mark = state.manual.of(was.answer)
        edit = next((decisions[deal.card] for deal in mark.own(Deal) if deal.card in decisions), None)
        opinion = edit and state.manual.opinion(edit, mark.answer, shown)
        if edit and opinion and len(opinion.scores) == 1 and not any(old.has_seen(edit) for old in recorded[place[0]]):
            corrects = any(score.edit and edit.has_seen(score.edit) for score in mark.own(Score))
            if was.is_disputed or mark.is_disputed or corrects:
                score = Score(**mark.answer.fields, value=opinion.scores[0], out_of=opinion.out_of, final=True)
                state.records.add(replace(score, remarks=opinion.remarks, edit=edit), mark.own(Score))
        elif was.is_disputed and not mark.is_disputed and mark.score is not None and not mark.is_final:
            accept.settle(state, mark)  # they have settled it by giving a rubric item its points
    state.refresh()


def _outcome(deal: Deal, was: ManualMark | None, now: ManualMark | None, given: set[float]) -> Outcome:
    """Say what became of one student's answer. `given` has the scores that the files give its card."""
    if not was or not now or not now.answer.points:
        return "gone"
    if not now.answer.is_subject_of(deal):
        return "set aside"
    if now.is_disputed:
        return "disputed"
    if (was.score, was.remarks) != (now.score, now.remarks):
        return "withdrawn" if now.score is None else "entered" if was.score is None else "corrected"
    return "overruled" if now.is_final and given - {now.score} else "unchanged"


def _on_outcomes(
    state: AssignmentState, files: list[MarksFile], before: ByHand, after: ByHand, new: set[str]
) -> list[str]:
    """Count the outcomes. `new` has the cards on which the files say something that was not known."""
    given: dict[str, set[float]] = defaultdict(set)
    for file in files:
        for edit in _decisions(file).values() if file.marker == INSTRUCTOR else file.edits:
            if isinstance(edit.value, Verdict) and edit.value.says_something:
                given[edit.on].update(state.manual.edits.scores(edit.value, 0))
    outcomes: dict[Outcome, Counter[str]] = defaultdict(Counter)
    for deal in state.records.current(Deal):
        place = state.people.register(deal.student).id, deal.sheet, deal.cell
        outcome = _outcome(deal, before.get(place), after.get(place), given.get(deal.card, set()))
        has_changed = outcome in ("entered", "corrected", "withdrawn")
        if has_changed or (deal.card in given and (outcome != "set aside" or deal.card in new)):
            outcomes[outcome][place[0]] += 1
    counts = [f"{outcomes[each].total()} {words}" for each, words in OUTCOMES.items() if each in outcomes]
    lines = [f"Students' marks: {'; '.join(counts) or 'none entered'}."]
    return lines + [f"{cause}: {', '.join(outcomes[each])}." for each, cause in CAUSES.items() if each in outcomes]


def _on_items(now: Edits, earlier: Edits, files: list[MarksFile]) -> list[str]:
    """There is one rubric for the class, so say where an item is now worth other points than a marker saw."""
    users = defaultdict(set)
    for edit in (edit for versions in now.values() for edit in versions):
        for item in edit.value.items if isinstance(edit.value, Verdict) else []:
            users[item].add(edit.by)
    lines = []
    for edit in (edit for versions in [*earlier.values(), *(file.edits for file in files)] for edit in versions):
        if isinstance(edit.value, Item) and len(points := now.points(edit.on)) == 1:
            editor = now[edit.on][-1].by
            if points != [edit.value.points] and users[edit.on] - {editor}:
                lines.append(
                    f"Note: {editor} has changed the rubric item {edit.value.text!r} from {edit.value.points:g} to "
                    f"{points[0]:g}. That holds for every answer that has it, but for those that you have settled."
                )
    return list(dict.fromkeys(lines))


def _on_file(state: AssignmentState, file: MarksFile, cards: set[str]) -> list[str]:
    verdicts = [edit for edit in file.edits if isinstance(edit.value, Verdict) and edit.by == file.marker]
    marked = {edit.on for edit in verdicts if isinstance(edit.value, Verdict) and edit.value.says_something}
    line = f"{file.path}: {counted(len(marked), 'mark')} from {file.marker}."
    known = state.manual.edits
    if old := sum(any(each.has_seen(edit) and each != edit for each in known.get(edit.on, [])) for edit in verdicts):
        line += f" Later versions replace {old} of them."
    if unknown := len(marked - cards):
        return [line, f"Warning: {unknown} of them count once you merge the copy of the course that made their page."]
    return [line]


def _closing(marks: list[StudentMark]) -> str:
    if unmarked := sum(mark.unmarked for mark in marks):
        return f"{counted(unmarked, 'student')} with answers still to mark."
    if any(each.holds or each.kind.value.doubtful for mark in marks if mark.notebooks for each in mark.notices):
        return "The reports and the feedback are up to date. Read the notes above before you export."
    return "Every answer has its mark. The reports and the feedback are up to date."


def import_marks(root: Path, chapter: str, paths: list[Path]) -> str:
    """Take in every file, or none if one cannot be used. Return a summary."""
    with open_assignment(root, chapter) as state:
        asked = make_pages.prepare(state)
        cards = {deal.card for deal in state.records.all(Deal)}
        try:
            files = [marks_file.read(path, state.name, marks_file.queue_id(state), cards) for path in paths]
        except UserError as error:
            raise UserError(summary.printable([f"{error} Nothing was imported."])) from None
        before, earlier = _by_hand(class_marks(state)), state.manual.edits
        _record_edits(state, files)
        for file in (file for file in files if file.marker == INSTRUCTOR):
            _record_decisions(state, file, before)
        marks, now = publish.write_all(state), state.manual.edits
        lines = [line for file in files for line in _on_file(state, file, cards)] + _on_items(now, earlier, files)
        new = {card for card in cards if now.get(card) != earlier.get(card)}
        lines += _on_outcomes(state, files, before, _by_hand(marks), new)
        lines += summary.attention(state, [mark for mark in marks if mark.status == "graded"])
        disputed = [mark for mark in marks if any(each.is_disputed for each in mark.by_hand)]
        lines += make_pages.write_disputes(state, build_cards.build(state, asked, disputed))
        lines += [_closing(marks), *exported.reminder(state, marks)]
    return summary.printable(lines)
