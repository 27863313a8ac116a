"""`nnkit course demo`: three weeks of a made-up class, as Canvas would hand them to an instructor."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

from nnkit.storage import atomic
from nnkit.teach.course import create
from nnkit.teach.demo import notebooks

CHAPTER, SIZE = "02-neuron", 30


@dataclass(frozen=True)
class Week:
    """Students are numbered from 1 to SIZE. The last four fields name those with whom something goes wrong."""

    chapter: str
    download: str
    column: str
    absent: tuple[int, ...]
    late: tuple[int, ...] = ()
    cut_short: tuple[int, ...] = ()
    copied_the_solutions: tuple[int, ...] = ()


WEEKS = (
    Week(CHAPTER, "download.zip", "The single neuron (9002)", (30,), (1,), (2,), (7,)),
    Week("03-piecewise-linear", "download-03.zip", "Piecewise-linear networks (9003)", (12, 30)),
    Week("04-deep-forward", "download-04.zip", "The deep-forward pass (9004)", (17, 30)),
)
ROSTER, ATTACHMENT = "gradebook.csv", "attachment.ipynb"


def _roster() -> str:
    columns = ["Term total (9099)", *(week.column for week in reversed(WEEKS))]  # the latest first
    rows = [["Student", "ID", "Section", *columns], ["Points Possible", "", "", *["100"] * len(columns)]]
    for number in range(1, SIZE + 1):
        rows.append([f"Made-up student {number}", str(100 + number), "Made-up class", *[""] * len(columns)])
    return "".join(",".join(row) + "\n" for row in rows)


def _download(root: Path, week: Week) -> None:
    """Write a week's download. A student whose upload was cut short sends the whole notebook by e-mail."""
    sheet = notebooks.DemoWorksheet(root, week.chapter)
    with zipfile.ZipFile(root / week.download, "w", zipfile.ZIP_DEFLATED) as download:
        for number, answers in enumerate(notebooks.class_answers(week.chapter), start=1):
            notebook = sheet.filled(sheet.solved if number in week.copied_the_solutions else answers)
            if number in week.cut_short:
                atomic.write(root / ATTACHMENT, notebook)
                notebook = notebook[:2000]
            late = "_LATE" if number in week.late else ""
            if number not in week.absent:
                download.writestr(f"madeupstudent{late}_{100 + number}_{7000 + number}_{sheet.name}", notebook)


def make(root: Path) -> None:
    """Make a course, with a download for each week, the roster and one e-mailed notebook in it."""
    create.refuse_if_taken(root, (*(week.download for week in WEEKS), ROSTER, ATTACHMENT))
    create.init(root)
    for week in WEEKS:
        _download(root, week)
    atomic.write(root / ROSTER, _roster())
