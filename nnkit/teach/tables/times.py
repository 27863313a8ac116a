"""Times and lengths of time, as an instructor types them."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, available_timezones

import dateutil.parser

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.tables.spelling import suggestion

UNITS = {
    "seconds": "s sec secs second seconds",
    "minutes": "m min mins minute minutes",
    "hours": "h hr hrs hour hours",
    "days": "d day days",
    "weeks": "w week weeks",
}
UNIT_OF = {spelling: unit for unit, spellings in UNITS.items() for spelling in spellings.split()}
AMOUNT = re.compile(r"(\d+(?:[.,]\d+)?) *([a-z]+)[ ,]*")
NAMED_ZONE = re.compile(r"(?P<time>.+?) +(?P<zone>[A-Za-z]+/[\w/+-]+)")
LONGEST = timedelta(days=3660)


def zone(name: str) -> tzinfo:
    """The time zone that is called, say, Europe/London."""
    try:
        return ZoneInfo(name.strip())
    except (LookupError, ValueError, OSError):
        advice = suggestion(name, available_timezones()) or ' Name a city\'s, such as "America/New_York".'
        raise UserError(f"{name!r} is no time zone.{advice}") from None


def duration(text: str) -> timedelta | None:
    """The length of time that "2 days", "48h" or "1 day 12 hours" is, or None if the text is no such thing."""
    text = text.strip().lower().removeprefix("+")
    amounts = AMOUNT.findall(text)
    if not amounts or AMOUNT.sub("", text) or any(unit not in UNIT_OF for _, unit in amounts):
        return None
    seconds = sum(float(n.replace(",", ".")) * timedelta(**{UNIT_OF[unit]: 1}).total_seconds() for n, unit in amounts)
    if seconds > LONGEST.total_seconds():
        raise UserError(f"{text!r} is more than ten years.")
    return timedelta(seconds=seconds)


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:
        raise UserError(f"{name} means different things in different countries. Write an offset such as -05:00.")
    return seconds


def moment(text: str) -> datetime:
    """A date and time, which has a zone only if the text gives one. A date alone means the end of that day."""
    if named := NAMED_ZONE.fullmatch(text.strip()):
        return moment(named["time"]).replace(tzinfo=zone(named["zone"]))
    plain = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", text.strip())  # dateutil would turn the sign round
    year_first = bool(re.match(r"\d{4}\b", plain))
    try:
        # Whatever the text leaves out or leaves open differs between the two readings.
        one = dateutil.parser.parse(plain, default=datetime(2000, 1, 1, 0), tzinfos=_offset)
        other = dateutil.parser.parse(plain, default=datetime(2004, 3, 3, 1), tzinfos=_offset, dayfirst=not year_first)
    except (ValueError, OverflowError):
        raise UserError(f"{text!r} is no date. Write it like 2026-03-02 23:59.") from None
    if one.date() != other.date() or not 1970 < one.year < 3000:
        raise UserError(f"{text!r} could be more than one date. Write it like 2026-03-02 23:59, with the year first.")
    return one if one.hour == other.hour else one.replace(hour=23, minute=59, second=59)


def in_zone(time: datetime, local: tzinfo | None) -> datetime:
    """The time in UTC. One that has no zone of its own is in the course's, which must then be known."""
    if time.tzinfo is None and local is None:
        raise UserError(f'{time} is in no time zone. Put a line such as timezone = "Europe/London" in course.toml.')
    return time.replace(tzinfo=time.tzinfo or local).astimezone(UTC)


def in_words(length: timedelta) -> str:
    """Such as "2 days 3 hours". Only the two largest units are given, and no seconds after hours."""
    left = max(1, round(length.total_seconds()))
    words: list[str] = []
    for unit, seconds in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)):
        count, left = divmod(left, seconds)
        if count and not (unit == "second" and words and "hour" in words[-1]):
            words.append(f"1 {unit}" if count == 1 else f"{count} {unit}s")
    return " ".join(words[:2])
