"""`nnkit similar`: a table of the pairs who share something rare, and a page that shows their work side by side."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.storage import atomic
from nnkit.teach.grading import autograde
from nnkit.teach.grading.assignment_state import open_assignment
from nnkit.teach.pages.markdown import template
from nnkit.teach.reports import marks_csv, summary, work_to_compare
from nnkit.teach.reports.publish import FOLDER
from nnkit.teach.reports.work_to_compare import Class, Work
from nnkit.teach.similarity import copy_detector, pairs, reasons
from nnkit.teach.similarity.profiles import Profiler
from nnkit.teach.similarity.reasons import Reason
from nnkit.teach.similarity.solution_matches import Span

SHOWN, SAID = 100, 10  # pairs that the page shows in full, and that the terminal names
STRONG = 2  # times the bar
FEW = 10  # a class smaller than this hardly shows what is rare

Marked = list[tuple[str, bool]]  # a text in pieces, and whether each is shared


@dataclass(frozen=True)
class Listed:
    """`ring` is the number of students whom listed pairs join to these two, with themselves."""

    one: Work
    other: Work
    reasons: list[Reason]
    is_strong: bool
    ring: int

    @property
    def reason(self) -> str:
        parts = [reasons.in_words(self.reasons)]
        if self.ring > 2:
            parts.append(f"part of a ring of {self.ring}")
        for work in (work for work in (self.one, self.other) if work.sharers):
            parts.append(f"{work.student} is in a group with {', '.join(work.sharers)}")
        if self.one.findings and self.other.findings:
            parts.append("both also carry text of the solutions, which is not counted here")
        return f"{'Strong' if self.is_strong else 'Weaker'}: {'; '.join(parts)}"


def marked(text: str, spans: list[Span]) -> Marked:
    """Cut a text into pieces that are marked or not. A single space between two marked stretches is marked too."""
    is_marked = bytearray(len(text))
    for start, end in spans:
        is_marked[start:end] = b"\1" * len(is_marked[start:end])
    for i in range(1, len(text) - 1):
        if text[i] == " " and is_marked[i - 1] and is_marked[i + 1]:
            is_marked[i] = 1
    stretches = groupby(zip(text, is_marked), key=lambda each: each[1])
    return [("".join(letter for letter, _ in letters), bool(flag)) for flag, letters in stretches]


def _listed(found: Class, profiler: Profiler) -> list[Listed]:
    profiles = [profiler.profile(work.answers) for work in found.works]
    questions = list(profiler.questions)
    heaviest = pairs.find(profiles, found.mates, len(questions))
    rings = pairs.components(len(profiles), [(pair.one, pair.other) for pair in heaviest])
    sizes, strong = Counter(rings), STRONG * pairs.threshold(len(profiles))
    listed = []
    for pair in heaviest:
        one, other, why = found.works[pair.one], found.works[pair.other], reasons.reasons(pair.score, questions)
        listed.append(Listed(one, other, why, pair.score.total >= strong, sizes[rings[pair.one]]))
    return listed


def _page(chapter: str, found: Class, listed: list[Listed], profiler: Profiler, cautions: list[str]) -> str:
    def side(work: Work, reason: Reason) -> list[Marked]:
        answers = (answer for answer in work.answers if answer.question == reason.question)
        return [marked(answer.text, reasons.places(reason, answer, profiler)) for answer in answers]

    return template("reports/similar.html").render(
        chapter=chapter,
        size=len(found.works),
        cautions=cautions,
        listed=listed,
        carriers=[work for work in found.works if work.findings],
        shown=SHOWN,
        side=side,
        marked=marked,
        note=copy_detector.note,
    )


def _cautions(found: Class, chapter: str) -> list[str]:
    lines = []
    if found.left_out:
        lines.append(
            f"Left out, since their work is not graded: {', '.join(found.left_out)}. "
            f"`nnkit grade {chapter}` grades it, or says why it cannot."
        )
    if len(found.works) < FEW:
        lines.append("So small a class hardly shows what is rare. Only long likenesses are listed.")
    return lines


def _summary(found: Class, listed: list[Listed]) -> list[str]:
    count = {0: "No pair shares", 1: "1 pair shares"}.get(len(listed), f"{len(listed)} pairs share")
    lines = [f"Compared the work of {len(found.works)}. {count} something rare."]
    lines += [f"  {each.one.student} and {each.other.student}. {each.reason}." for each in listed[:SAID]]
    if len(listed) > SAID:
        lines.append(f"  The table has {len(listed) - SAID} more.")
    if carriers := [work.student for work in found.works if work.findings]:
        named = ", ".join(carriers[:SAID]) + (f" and {len(carriers) - SAID} more" if len(carriers) > SAID else "")
        lines.append(f"Text of the solutions is in the work of {named}. Sharing that makes nobody a pair.")
    return lines


def similar(root: Path, chapter: str) -> str:
    """Write the table and the page. Returns a summary."""
    with open_assignment(root, chapter) as state:
        name, folder = state.name, state.root / FOLDER
        state.refresh()
        autograde.rebuild(state)
        found = work_to_compare.gather(state)
        if not found.works:
            raise UserError(f"There is no graded work for {name} to compare. Run `nnkit grade {name}` first.")
        profiler = Profiler(state.copy_detector.sources.values())
        listed, cautions = _listed(found, profiler), _cautions(found, name)
        rows = [[each.one.student, each.other.student, each.reason] for each in listed]
        atomic.write(folder / f"{name}-similar.csv", marks_csv.as_csv([["student", "other", "reason"], *rows]))
        atomic.write(folder / f"{name}-similar.html", _page(name, found, listed, profiler, cautions))
    where = f"In {folder}, {name}-similar.csv has the pairs and {name}-similar.html their work side by side."
    return summary.printable([*_summary(found, listed), *cautions, where, "This is a reason to ask, and no proof."])
