"""`nnkit term`: the table as CSV, the page, and a summary."""

from collections import Counter
from pathlib import Path

from nnkit.storage import atomic
from nnkit.teach.pages.markdown import template
from nnkit.teach.reports import marks_csv, publish
from nnkit.teach.reports.summary import printable
from nnkit.teach.term import behind, table, weighing
from nnkit.teach.term.table import Term

NAME, SHOWN = "term", 8
ADVICE = {
    "unmarked": "Mark the written answers with `nnkit mark {name}`.",
    "held-back": "`nnkit grade {name}` says why.",
    "not-graded": "Run `nnkit grade {name}`.",
    "not-judged": "Run `nnkit grade {name}` again.",
}
NO_GOOD_FILE = (
    "Take in a good file, or add a `total` or `excused` row to adjustments.csv. To count it as missing, run "
    "`nnkit student ID --withdraw {name}`."
)


def _csv(term: Term) -> str:
    rows = [["student", "name", *term.names, "total"]]
    for row in term.rows:
        cells = [row.entries[name].text if name in row.entries else "" for name in term.names]
        rows.append([row.person.id, row.person.name, *cells, row.text])
    return marks_csv.as_csv(rows)


def _parts(term: Term) -> dict[str, float]:
    return weighing.parts([column.name for column in term.columns if column.points], term.scheme)


def rules(term: Term) -> list[str]:
    """Say how the total was made, in sentences."""
    parts = _parts(term)
    if not parts:
        return ["No assignment that counts has been graded yet, so there is no total."]
    shares = ", ".join(f"{name} ({round(100 * part, 1):g}%)" for name, part in parts.items())
    found = [f"The total is a percentage, made of {shares}."]
    for category in term.scheme.categories:
        if category.drop_lowest:
            marks, are = ("mark", "is") if category.drop_lowest == 1 else (f"{category.drop_lowest} marks", "are")
            among = f" in {category.name}" if category.name else ""
            kept = sorted(term.scheme.never_drop & set(category.assignments))
            but = f", but never {' or '.join(kept)}" if kept else ""
            found.append(f"Each student's lowest {marks}{among} {are} dropped{but}.")
    planned = {
        *term.scheme.weights,
        *(name for each in term.scheme.categories if each.name for name in each.assignments),
    }
    begun = {column.name for column in term.columns}
    if to_come := [name for name in term.names if name in planned - begun and term.scheme.counts(name)]:
        found.append(f"It is the total so far, without {', '.join(to_come)}.")
    return found


def waiting(term: Term) -> list[str]:
    """Say what keeps totals back, and what to do about it."""
    students: dict[tuple[str, str], list[str]] = {}
    for row in term.rows:
        for name in row.waits_for:
            students.setdefault((name, row.entries[name].state), []).append(row.person.id)
    lines = []
    for (name, state), ids in sorted(students.items()):
        who = ", ".join(ids) if len(ids) <= SHOWN else f"{len(ids)} students"
        lines.append(f"{name} is {state} for {who}. {ADVICE.get(state, NO_GOOD_FILE).format(name=name)}")
    return lines


def counts(term: Term) -> list[str]:
    """Write a line for each assignment, which shows at once if most of a class is taken to be missing."""
    lines = []
    for column in term.columns:
        states = Counter(row.entries[column.name].state for row in term.rows)
        found = [
            f"{count} {state}{' (0 marks)' if state == 'missing' else ''}" for state, count in states.most_common()
        ]
        lines.append(f"{column.name}: {', '.join(found)}.")
    return lines


def write(term: Term) -> Path:
    """Write the table and the page, and return their folder."""
    folder = term.root / publish.FOLDER
    page = template("term/term.html").render(
        term=term,
        rules=rules(term),
        waiting=waiting(term),
        parts=_parts(term),
        middles=behind.middles(term),
        concerns=behind.concerns(term),
        ideas=term.ideas.weakest()[:SHOWN],
        habits=term.ideas.habits()[:SHOWN],
    )
    atomic.write(folder / f"{NAME}.csv", _csv(term))
    atomic.write(folder / f"{NAME}.html", page)
    return folder


def summary(term: Term) -> list[str]:
    lines = [*counts(term), *rules(term), *(f"Warning: {warning}" for warning in term.warnings)]
    if waits := waiting(term):
        lines.append(f"{sum(bool(row.waits_for) for row in term.rows)} of {len(term.rows)} have no total yet:")
        lines += [f"  {line}" for line in waits]
    return lines


def publish_term(root: Path) -> str:
    """Write the term's files, and return a summary."""
    term = table.read(root)
    folder = write(term)
    where = f"In {folder}, {NAME}.csv has the marks, and {NAME}.html shows who is falling behind and what is missed."
    return printable([*summary(term), where])
