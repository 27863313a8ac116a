"""Numbers as gradebooks write them, in any country."""

import re
import unicodedata

NUMBER = re.compile(r"\d(?:[\d.,'’\s]*\d)?")
UNCLEAR = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # 1.000 is one in London, and a thousand in Berlin
GROUPED = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<gap>[.,'’\s])\d{3}(?:(?P=gap)\d{3})*)(?:(?!(?P=gap))[.,](?P<rest>\d+))?"
)
EXPONENT = re.compile(r"\d(?:[.,]\d+)?[eE][+-]?\d\d?")
UNGROUPED = re.compile(r"(?P<whole>\d+)(?:[.,](?P<rest>\d+))?")


def read(text: str) -> float | None:
    """The number that the text is, if it is one and can be read in only one way."""
    text = unicodedata.normalize("NFKC", text)
    if EXPONENT.fullmatch(text):
        return float(text.replace(",", "."))
    parts = GROUPED.fullmatch(text) or UNGROUPED.fullmatch(text)
    if not parts or UNCLEAR.fullmatch(text):
        return None
    whole = re.sub(r"\D", "", parts["whole"])
    return float(f"{whole}.{parts['rest'] or 0}")


def repeated(cells: list[str]) -> str:
    """The number that every row of a column gives, as it is written. Rows that disagree give a text that is none."""
    by_value = {read(cell): cell for cell in cells if read(cell)}
    return " or ".join(by_value.values()) or max(cells, default="")


def decimal_point(text: str) -> str | None:
    """The decimal point that the text shows, if it is a number that leaves no doubt."""
    parts = GROUPED.fullmatch(text) or UNGROUPED.fullmatch(text)
    if not parts or not parts["rest"]:
        return None
    return text[parts.start("rest") - 1]


def write(number: float, point: str) -> str:
    """To two places at most."""
    return f"{number:.2f}".rstrip("0").rstrip(".").replace(".", point)
