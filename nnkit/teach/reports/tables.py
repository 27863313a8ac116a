"""What the instructor gets in text: a row for each student, the fate of each file, and who needs attention."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable

from nnkit.teach.grading import choosing
from nnkit.teach.grading.books import Books
from nnkit.teach.grading.marks import StudentMark
from nnkit.teach.records.handins import HandIn


def _as_text(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_csv(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def notes(mark: StudentMark) -> list[str]:
    """All that there is to say about a mark, with what holds it back first."""
    held = [f"held back: {notice.text}" for notice in mark.notices if notice.holds]
    others = [notice.text for notice in mark.notices if not notice.holds]
    adjusted = []
    for each in mark.adjustments:
        what = f"{each.marks:+g} marks" if each.kind == "marks" else each.kind
        adjusted.append(f"{what} ({each.reason})" if each.reason else what)
    return held + others + adjusted


def table(marks: list[StudentMark], points: float) -> str:
    rows = [["student", "name", "status", "score", "max_score", "notes"]]
    for mark in marks:
        score = "" if mark.total is None else f"{mark.total:g}"
        rows.append([mark.student, mark.name, mark.status, score, f"{points:g}", "; ".join(notes(mark))])
    return as_csv(rows)


def _fates(books: Books, mark: StudentMark) -> dict[str, str]:
    """What became of each of a student's files. One that came with several attempts has the fate of the best."""
    record = books.store.records[mark.student]
    counted = list(record.choice.counted.values()) if record.choice else []
    order = choosing.in_order(books.hand_ins(mark.student), books.policy.zone)
    last = max((i for i, hand_in in enumerate(order) if hand_in in counted), default=-1)

    def fate(hand_in: HandIn) -> str:
        if hand_in not in order:
            return hand_in.standing
        if hand_in in counted and mark.status in ("graded", "excused"):
            return "graded"
        if hand_in in counted or not counted:
            return f"not graded: {'; '.join(notice.text for notice in mark.notices)}"
        return "superseded" if order.index(hand_in) < last else "holds no such worksheet that can be read"

    best_last = sorted(record.hand_ins, key=lambda hand_in: hand_in in counted)
    fates = {path: fate(hand_in) for hand_in in best_last for path in hand_in.paths}
    if record.choice:
        fates |= {path: "passed over for another notebook" for path in record.choice.passed_over if path in fates}
    return fates or ({record.earlier_file: "graded"} if record.earlier_file else {})


def account(books: Books, marks: list[StudentMark]) -> str | None:
    """What became of each file that was taken in, if any was."""
    rows = [[path, "", "belongs to no student"] for path in books.store.ledger.strays]
    for mark in (mark for mark in marks if mark.student in books.store.records):
        rows += [[path, mark.student, fate] for path, fate in _fates(books, mark).items()]
    return as_csv([["file", "student", "outcome"], *sorted(rows)]) if rows else None


def attention(marks: list[StudentMark], warnings: list[str], chapter: str) -> list[str]:
    """Every warning that still stands."""
    lines = [f"Warning: {warning}" for warning in warnings]
    if noted := [mark for mark in marks if mark.notices]:
        lines.append("For your attention:")
        noted.sort(key=lambda mark: not mark.is_held)
        lines += [f"  {mark.student} ({mark.status}): {'; '.join(notes(mark))}" for mark in noted]
    if held := sum(mark.is_held for mark in marks):
        lines.append(f"{held} held back from the upload until the cause is put right.")
    if any(mark.is_held and mark.status == "graded" for mark in marks):
        lines.append(f"To let a mark go as it stands, run `nnkit grade {chapter} --accept ID`.")
    return lines


def summary(marks: list[StudentMark], warnings: list[str], chapter: str, unchanged: int, off: list[str]) -> list[str]:
    """What `nnkit grade` says. `off` has the guards that were off."""
    counts = Counter(mark.status for mark in marks).most_common()
    lines = [", ".join(f"{count} {status}" for status, count in counts) + "."]
    if unchanged:
        lines[0] += f" {unchanged} had not changed, and did not run again."
    if off:
        lines.append(f"Warning: on this system these guards were off: {'; '.join(off)}.")
    lines += attention(marks, warnings, chapter)
    if unmarked := sum(mark.unmarked for mark in marks):
        lines.append(f"{unmarked} with written answers to mark. Run `nnkit mark {chapter}`.")
    return lines


def printable(lines: list[str]) -> str:
    """The lines for a terminal, without the control characters that a file name could bring."""
    return "\n".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", line) for line in lines)
