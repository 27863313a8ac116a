"""Who is falling behind. Only work that has been marked is evidence, so a slow marker puts nobody on this list."""

import statistics
from dataclasses import dataclass

from nnkit.teach.term import weighing
from nnkit.teach.term.table import Row, Term

SLIP = 0.25  # of an assignment's points, against the class's middle mark


@dataclass(frozen=True)
class Concern:
    row: Row
    average: float  # of what has been marked, weighed and dropped as for the total
    reasons: list[str]


def middles(term: Term) -> dict[str, float]:
    """The median share of those who handed in, for each assignment that has one."""
    found = {}
    for column in term.columns:
        handed_in = [entry for entry in column.entries.values() if entry.state != "missing"]
        if shares := [entry.so_far for entry in handed_in if entry.so_far is not None]:
            found[column.name] = statistics.median(shares)
    return found


def _has_slipped(shares: dict[str, float], middle: dict[str, float]) -> bool:
    """Measured against the class, so that one hard worksheet does not list everybody."""
    *earlier, latest = (share - middle[name] for name, share in shares.items())
    return bool(earlier) and latest < 0 and latest <= statistics.mean(earlier) - SLIP


def _concern(row: Row, term: Term, middle: dict[str, float]) -> Concern | None:
    counted = {name: entry for name, entry in row.entries.items() if term.scheme.counts(name)}
    shares = {name: entry.so_far for name, entry in counted.items() if entry.so_far is not None}
    so_far = weighing.average(shares, term.scheme)
    if so_far is None:
        return None
    average, latest = so_far.share, list(shares)[-1]
    missing = [name for name in shares if counted[name].state == "missing"]
    handed_in = {name: share for name, share in shares.items() if name not in missing}
    reasons = []
    if len(missing) > 1 or latest in missing:
        reasons.append(f"nothing handed in for {', '.join(missing)}")
    if average < term.scheme.pass_mark:
        reasons.append(f"averages {average:.0%} so far")
    if latest in handed_in and _has_slipped(handed_in, middle):
        reasons.append(f"fell to {shares[latest]:.0%} in {latest}, where the class's middle is {middle[latest]:.0%}")
    return Concern(row, average, reasons) if reasons else None


def concerns(term: Term) -> list[Concern]:
    """The lowest average first. Somebody who has left the roster is not listed."""
    middle = middles(term)
    present = [row for row in term.rows if row.person.listed or not row.person.enrolled]
    found = [concern for row in present if (concern := _concern(row, term, middle))]
    return sorted(found, key=lambda concern: concern.average)
