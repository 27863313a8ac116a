"""Find every date that a text could mean, in the forms and languages that instructors and LMSs write."""

import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime, time
from functools import cache

from babel.dates import get_day_names, get_month_names

LANGUAGES = "en ca cs da de el es eu fi fr gl hr id it ja nb nl pl pt ro ru sk sl sv tr uk zh"
# Words that join the parts of a date, in those languages
JOINERS = "at on of the st nd rd th t à às a las alle de del um uhr om kl г р 年 月 日"
CLOCK = re.compile(
    r"(?<![\d:.+-])(?P<hour>\d\d?)(?=:\d\d| ?[ap]\.? ?m\b)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?)?(?![\d:])"
    r"(?: ?(?P<half>[ap])\.? ?m\b)?"
)
END_OF_DAY = time(23, 59, 59)
LONGEST = 100  # characters


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


@cache
def _calendar_words(languages: str) -> tuple[dict[str, set[int]], dict[str, set[int]]]:
    """Return the months and the weekdays that each word can mean. Polish and Croatian give one word to two months."""
    months: dict[str, set[int]] = defaultdict(set)
    weekdays: dict[str, set[int]] = defaultdict(set)
    for language in languages.split():
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for names, meanings in ((get_month_names, months), (get_day_names, weekdays)):
                    for number, name in names(width, context, language).items():
                        meanings[_normalised(name).removeprefix("de ").strip(".")].add(number)
    return dict(months), dict(weekdays)


def _time_of_day(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("am and pm go with the hours 1 to 12")
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0))


def _orders(numbers: list[str], named_months: set[int], day_first: bool | None) -> list[tuple[int, int, int]]:
    """Return each year, month and day that the numbers could be. The year must have four digits."""
    others = [int(number) for number in numbers if len(number) <= 2]
    years = [int(number) for number in numbers if len(number) == 4]
    if len(years) != 1 or len(others) != len(numbers) - 1 or not 1970 < years[0] < 3000:
        return []
    if len(others) == 1:
        return [(years[0], month, others[0]) for month in named_months]
    if len(others) != 2 or named_months or len(numbers[1]) == 4:
        return []
    first, second = others
    if len(numbers[0]) == 4 or day_first is False:
        return [(years[0], first, second)]
    return [(years[0], second, first)] + ([] if day_first else [(years[0], first, second)])


def _days(text: str, languages: str, day_first: bool | None) -> set[date]:
    """Return the days that a text without a time could be. Every word in it must be known, and its weekday must fit."""
    months, weekdays = _calendar_words(languages)
    words = [word for word in re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)?", text) if word not in JOINERS.split()]
    # Either one of the words is the month, or none is. Any other word is the weekday.
    choices = [(months[word], words[:i] + words[i + 1 :]) for i, word in enumerate(words) if word in months]
    found = set()
    for named_months, others in [*choices, (set(), words)]:
        for year, month, day in _orders(re.findall(r"\d+", text), named_months, day_first):
            with suppress(ValueError):
                if all(date(year, month, day).weekday() in weekdays.get(word, ()) for word in others):
                    found.add(date(year, month, day))
    return found


def readings(text: str, *, day_first: bool | None = None) -> list[datetime]:
    """Return every local time that the text could be, the earliest first. A date alone means the end of that day.

    02/03/2026 has two readings, unless `day_first` says which way round such dates are.
    """
    text = _normalised(text)
    if len(text) > LONGEST:
        return []
    clock = CLOCK.search(text)
    try:
        time_of_day = _time_of_day(clock) if clock else END_OF_DAY
    except ValueError:
        return []
    rest = CLOCK.sub(" ", text, count=1)
    days = _days(rest, "en", day_first) or _days(rest, LANGUAGES, day_first)  # loading them all takes a while
    return [datetime.combine(day, time_of_day) for day in sorted(days)]
