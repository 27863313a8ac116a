"""Read an .xlsx workbook's cells as the text that somebody would have typed for them."""

import warnings
import zipfile
from contextlib import closing
from datetime import datetime, time
from pathlib import Path
from typing import Any

from nnkit.runtime.notebooks.errors import UserError

MOST_UNPACKED_BYTES, MOST_CELLS = 50 * 2**20, 2 * 10**6


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):  # a date alone is stored as its midnight, and only its format tells the two apart
        has_time = value.time() != time() or "h" in cell.number_format.lower()
        return value.isoformat(" ", "seconds") if has_time else value.date().isoformat()
    if type(value) in (int, float):
        return f"{100 * value:.15g}%" if "%" in cell.number_format else f"{value:.15g}"
    return "" if value is None else str(value)


def _rows(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # the size that a file declares is often wrong
    rows, cells = [], 0
    for row in sheet.iter_rows():
        cells += len(row)
        if cells > MOST_CELLS:
            raise ValueError(f"it has more than {MOST_CELLS:,} cells")
        rows.append([_text(cell) for cell in row])
    while rows and not any(rows[-1]):
        rows.pop()
    width = max((column + 1 for row in rows for column, text in enumerate(row) if text), default=0)
    if width * len(rows) > MOST_CELLS:
        raise ValueError(f"it has more than {MOST_CELLS:,} cells")
    return [(row + [""] * width)[:width] for row in rows]


def sheets(path: Path) -> dict[str, list[list[str]]]:
    """Return the rows of each visible sheet, by its name. A formula gives the value that was saved with it."""
    import openpyxl  # which takes longer than reading a CSV file does

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MOST_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to more than {MOST_UNPACKED_BYTES // 2**20} MB")
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook:
                return {sheet.title: _rows(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible"}
    except Exception as error:  # openpyxl has no common type for the faults that it finds
        raise UserError(f"{path} cannot be read as an .xlsx workbook: {error}. Save it as CSV.") from None
