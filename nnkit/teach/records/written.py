"""The format of nnkit's own table in the gradebook: what it last wrote there, and which records that came from."""

import msgspec
import sqlalchemy as sql

from nnkit.teach.records.kinds import Remark

WRITTEN = sql.Table(
    "nnkit_written",
    sql.MetaData(),
    sql.Column("id", sql.String(32), primary_key=True),  # of an assignment, a submission or a submitted notebook
    sql.Column("written", sql.Text, nullable=False),
)


class WrittenCell(msgspec.Struct, frozen=True, omit_defaults=True):
    score: float | None = None
    extra: float | None = None
    comment: str = ""  # the whole text of the box
    remarks: list[Remark] = []  # the markers' part of it
    deleted: list[str] = []
    has_verdicts: bool = False  # had a marker said anything?
    records: dict[str, list[str]] = {}  # their ids, by their kind


class Written(msgspec.Struct, frozen=True, omit_defaults=True):
    """A submitted notebook has `work`, `answers` and `cells`. A due date or an extension is a `value`."""

    work: str = ""
    answers: dict[str, str] = {}
    cells: dict[str, WrittenCell] = {}
    value: str | float | None = None
    records: list[str] = []


def line_of(remark: Remark) -> str:
    """Write a remark as formgrader's box shows it."""
    if remark.missed:
        return f"Missed ({remark.points:g}): {remark.text}"
    return f"{remark.points:+g}: {remark.text}" if remark.points else remark.text


def split_comment(box: str, remarks: list[Remark]) -> tuple[str, list[str]]:
    """Return what somebody typed into a box that had these remarks, and the texts of those that they deleted."""
    typed, deleted = "\n" + box.replace("\r\n", "\n").strip() + "\n", []
    for remark in remarks:
        if f"\n{line_of(remark)}\n" in typed:
            typed = typed.replace(f"\n{line_of(remark)}\n", "\n", 1)
        else:
            deleted.append(remark.text)
    return typed.strip(), deleted
