"""Dates and lengths of time, against Babel's way of writing them and Python's way of reading them."""

from datetime import datetime, timedelta

import pytest
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.tables import dates, times

TIMES = st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)).map(lambda time: time.replace(microsecond=0))


@pytest.mark.parametrize(
    "text",
    [
        *("03/04/2026 10:00", "13/04/26", "March 4", "March 2026", "10:00", "46085", "soon", "", "2026-13-03"),
        *("2026-03-02 10:00 CST", "2026-03-02 17.30", "2026-03-02 17", "2026-03-02 17:00-18:00", "2026-03-02 13:00 am"),
        *("Friday 2 March 2026", "2026-03-02 24:00", "2026-03-02 noon", "2 listopada 2026", "2026-03-02 9:00 p"),
    ],
)
def test_a_time_is_never_guessed(text):
    with pytest.raises(UserError):
        times.moment(text)


@settings(max_examples=60, derandomize=True)
@given(TIMES, st.sampled_from(["", "Z", "+05:30", "-0800"]), st.sampled_from("T "))
def test_iso_times_are_read_as_python_reads_them(time, offset, gap):
    text = time.isoformat(gap) + offset
    assert times.moment(text) == datetime.fromisoformat(text)


@pytest.mark.parametrize(
    "text", ["2026-07-01 17:00 Europe/Paris", "1st July 2026 at 10 am", "2026/7/1 15:00 UTC", "1 Jul 2026 10:00 GMT-5"]
)
def test_other_clear_ways_to_write_a_time(text):
    assert times.in_zone(times.moment(text), times.zone("America/Chicago")).isoformat() == "2026-07-01T15:00:00+00:00"


@settings(max_examples=200, derandomize=True)
@given(TIMES, st.sampled_from([*dates.LANGUAGES.split(), "ar", "fa", "th", "ko", "lt"]))
def test_a_localised_date_is_read_rightly_or_not_at_all(time, language):
    found = dates.readings(f"{format_date(time, 'full', language)}, {time:%H:%M:%S}")
    assert found == [time] if language in ("en", "de", "es", "fr", "it", "nl", "pt", "ru") else found in ([], [time])


@pytest.mark.parametrize(
    ("seconds", "words"), [(36001, "10 hours"), (86401, "1 day 1 second"), (61, "1 minute 1 second"), (0, "1 second")]
)
def test_a_delay_in_words(seconds, words):
    assert times.in_words(timedelta(seconds=seconds)) == words
