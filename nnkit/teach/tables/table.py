"""Read a roster or adjustments.csv as rows of cells, from delimited text or from an .xlsx workbook.

Cells are kept as they were written, quotes and all, so that filling one in changes no other byte of the file.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bs4.dammit import EncodingDetector, UnicodeDammit

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.tables import xlsx
from nnkit.teach.tables.names import key

MOST_BYTES = 20 * 2**20
LEADING_ROWS = 50  # the titles are among these
QUOTED = re.compile(r' *"(?P<inside>(?:[^"]|"")*+)" *')

TitleFinder = Callable[[list[list[str]]], int | None]  # given the leading rows, which of them has the titles?


def _value(cell: str) -> str:
    quoted = QUOTED.fullmatch(cell)
    return (quoted["inside"].replace('""', '"') if quoted else cell).strip()


def _in_quotes(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'


@dataclass
class Table:
    """`rows` holds the cells with their quotes, and `endings` each row's line ending."""

    rows: list[list[str]]
    endings: list[str]
    separator: str
    top: int  # the row of titles
    encoding: str = "utf-8"
    byte_order_mark: bytes = b""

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
        """Return a cell's value. A short row ends in empty cells."""
        return _value(self.rows[row][column]) if column < len(self.rows[row]) else ""

    def set(self, row: int, column: int, value: str) -> None:
        """Fill a cell, quoted if it was, or if it must be."""
        cells = self.rows[row]
        while len(cells) <= column:
            cells.append("")
        cells[column] = _in_quotes(value) if QUOTED.fullmatch(cells[column]) or self.separator in value else value

    def keep(self, columns: list[int]) -> None:
        """Drop every other column."""
        for row in range(self.top, len(self.rows)):
            self.rows[row] = [cell for column, cell in enumerate(self.rows[row]) if column in columns]

    def content(self) -> bytes:
        """Return the file as it now stands. A workbook comes back as CSV."""
        lines = (self.separator.join(row) + ending for row, ending in zip(self.rows, self.endings))
        return self.byte_order_mark + "".join(lines).encode(self.encoding, errors="replace")


def _split(text: str, separator: str) -> tuple[list[list[str]], list[str]]:
    """Return each row's cells with their quotes, and each row's line ending."""
    rows: list[list[str]] = [[]]
    endings = []
    for cell, _, end in re.findall(rf"({QUOTED.pattern}|[^{separator}\r\n]*)({separator}|\r\n|\r|\n|\Z)", text):
        rows[-1].append(cell)
        if end != separator:
            endings.append(end)
            rows.append([])
    return rows[:-1], endings


def _top(rows: list[list[str]], title_row: TitleFinder) -> int | None:
    return title_row([list(map(_value, row)) for row in rows[:LEADING_ROWS]])


def _from_text(path: Path, content: bytes, title_row: TitleFinder) -> Table | None:
    """Read delimited text. The separator is the one that gives the most titles."""
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    byte_order_mark = content.removesuffix(EncodingDetector.strip_byte_order_mark(content)[0])
    readings = []
    for separator in ",;\t":
        rows, endings = _split(text, separator)
        if (top := _top(rows, title_row)) is not None:
            readings.append(Table(rows, endings, separator, top, encoding, byte_order_mark))
    if not readings:
        return None
    table = max(readings, key=lambda each: len(each.titles))
    for number, row in enumerate(table.rows[table.top :], start=table.top + 1):
        for cell in row:
            if cell.lstrip().startswith('"') and cell.count('"') % 2:
                raise UserError(f"In {path}, row {number}: the quote before {cell.lstrip()[1:40]!r} is never closed.")
    return table


def _from_workbook(path: Path, title_row: TitleFinder) -> Table | None:
    """Read the one sheet that has the titles."""
    found = {}
    for name, values in xlsx.sheets(path).items():
        rows = [[cell and _in_quotes(cell) for cell in row] for row in values]
        if (top := _top(rows, title_row)) is not None:
            found[name] = Table(rows, ["\r\n"] * len(rows), ",", top)
    if len(found) > 1:
        raise UserError(f"{path} has such a table on several sheets: {', '.join(found)}. Keep one of them.")
    return next(iter(found.values()), None)


def read(path: Path, title_row: TitleFinder, wanted: str) -> Table:
    """Read a table. `wanted` says which titles `title_row` looks for, in case there are none."""
    if path.stat().st_size > MOST_BYTES:
        raise UserError(f"{path} is over {MOST_BYTES // 2**20} MB, far more than a table of a class.")
    content = path.read_bytes()
    if content.startswith(b"\xd0\xcf"):
        raise UserError(f"{path} is in Excel's old format, or has a password. Save it as CSV, or as a plain .xlsx.")
    is_workbook = content.startswith(b"PK\x03\x04")
    table = _from_workbook(path, title_row) if is_workbook else _from_text(path, content, title_row)
    if table is None:
        raise UserError(f"{path} has no row of titles with {wanted}.")
    return table
