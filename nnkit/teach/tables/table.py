"""An exported gradebook as rows and columns. Cells are kept as they were written, so filling one changes no other."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.tables.names import key

MOST_BYTES = 20 * 2**20
LEADING_ROWS = 50  # the titles are among these


def _value(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        cell = cell[1:-1].replace('""', '"')
    return cell.strip()


@dataclass
class Table:
    """`rows` holds the cells with their quotes, and `endings` each row's line ending."""

    rows: list[list[str]]
    endings: list[str]
    separator: str
    top: int  # the row of titles
    encoding: str
    byte_order_mark: bytes

    @property
    def titles(self) -> list[str]:
        return self.values(self.top)

    @property
    def columns(self) -> dict[str, int]:
        """Each column by the `key` of its title."""
        return {key(title): column for column, title in enumerate(self.titles)}

    @property
    def body(self) -> list[int]:
        """The rows under the titles that hold anything."""
        return [row for row in range(self.top + 1, len(self.rows)) if any(self.values(row))]

    def values(self, row: int) -> list[str]:
        return [_value(cell) for cell in self.rows[row]]

    def get(self, row: int, column: int) -> str:
        """A cell's value. A short row ends in empty cells."""
        return _value(self.rows[row][column]) if column < len(self.rows[row]) else ""

    def set(self, row: int, column: int, value: str) -> None:
        """Fill a cell, quoted if it was, or if it must be."""
        cells = self.rows[row]
        while len(cells) <= column:
            cells.append("")
        quoted = cells[column].startswith('"') or self.separator in value
        cells[column] = f'"{value}"' if quoted else value

    def keep(self, columns: list[int]) -> None:
        """Drop every other column."""
        for row in range(self.top, len(self.rows)):
            self.rows[row] = [cell for column, cell in enumerate(self.rows[row]) if column in columns]

    def content(self) -> bytes:
        """The file as it now stands."""
        lines = (self.separator.join(row) + ending for row, ending in zip(self.rows, self.endings))
        return self.byte_order_mark + "".join(lines).encode(self.encoding)


def _split(text: str, separator: str) -> tuple[list[list[str]], list[str]]:
    """Each row's cells with their quotes, and each row's line ending."""
    rows: list[list[str]] = [[]]
    endings = []
    for cell, end in re.findall(rf'("(?:[^"]|"")*+"|[^{separator}\r\n]*)({separator}|\r\n|\r|\n|\Z)', text):
        rows[-1].append(cell)
        if end != separator:
            endings.append(end)
            rows.append([])
    return rows[:-1], endings


def read(path: Path, title_row: Callable[[list[list[str]]], int | None]) -> Table:
    """`title_row` finds the titles among the leading rows. The separator is the one that gives the most titles."""
    if path.stat().st_size > MOST_BYTES:
        raise UserError(f"{path} is over {MOST_BYTES // 2**20} MB, far more than a gradebook.")
    content = path.read_bytes()
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf")):
        raise UserError(f"{path} is a spreadsheet's own format. Export it, or save it, as CSV.")
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    byte_order_mark = content[: len(content) - len(text.encode(encoding))]
    readings = []
    for separator in ",;\t":
        rows, endings = _split(text, separator)
        top = title_row([list(map(_value, row)) for row in rows[:LEADING_ROWS]])
        if top is not None:
            readings.append(Table(rows, endings, separator, top, encoding, byte_order_mark))
    if not readings:
        raise UserError(
            f"{path} has no row of titles with an ID, Username, Email or Identifier. Is it the LMS's export?"
        )
    return max(readings, key=lambda table: len(table.titles))
