"""course.toml, as people write them."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course import policy
from nnkit.teach.course.policy import Policy

NAMES = ["02-neuron", "09-iris"]
PARIS, DUE = ZoneInfo("Europe/Paris"), datetime(2026, 3, 2, 22, 59, tzinfo=UTC)


def read_policy(folder, text):
    (folder / "course.toml").write_text(text, encoding="utf-8-sig")
    return policy.read(folder, NAMES)


@pytest.mark.parametrize(
    "text",
    [
        'grace = "15 minutes"\nlate_penalty = "10% per day"\n[assignments.02-neuron]\ndue = "2026-03-02 23:59"',
        'grace_period = "0.25 h"\nlate-penalty = "10 % a day"\n[assignments.02]\ndeadline = 2026-03-02T23:59:00',
        '[assignments.neuron]\ndue_date = "2 March 2026 5:59 pm UTC-5"\ngrace = "15min"\npenalty = "10%/day"',
    ],
)
def test_one_policy_in_several_spellings(tmp_path, text):
    found = read_policy(tmp_path, f'time_zone = "Europe/Paris"\n{text}')
    assert found["02-neuron"] == Policy(PARIS, DUE, timedelta(minutes=15), 0.1) and found["09-iris"].due is None


def test_the_template_sets_nothing_until_its_settings_are_uncommented(tmp_path):
    assert read_policy(tmp_path, policy.TEMPLATE)["02-neuron"] == Policy()
    found = read_policy(tmp_path, re.sub(r"^# (?=\w+ = |\[)", "", policy.TEMPLATE, flags=re.M))["02-neuron"]
    assert (found.per_day, found.due, len(found.groups)) == (0.1, datetime(2026, 3, 2, 23, 59, tzinfo=UTC), 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('late_penalti = "zero"', "Did you mean late_penalty?"),
        ('timezone = "Europe/Pariss"', "Did you mean Europe/Paris?"),
        ('[assignments.02]\ndue = "2026-03-02 23:59"', "in no time zone"),
        ('[assignments.03]\ndue = "2026-03-02 23:59Z"', "no assignment '03'"),
        ('due = "2026-03-02 23:59Z"', "under an assignment's heading"),
        ("grace = 15", "needs a unit"),
        ("late_penalty = 10", "is not clear"),
        ('late_penalty = "10% per hour"', "is not clear"),
        ("late_penalty = 0", "is not clear"),
        ("late_penalty = 0.5", "is not clear"),
        ('late_penalty = "10%"', "once or for each day"),
        ('late_penalty = "zero"\npenalty = "none"', "set twice"),
        ("[assignments.02]\n[assignments.neuron]", "two headings"),
        ('[assignments.02]\ntimezone = "UTC"', "Move it above"),
        ('timezone = "EST"', "whose clocks"),
        ('timezone = "Etc/GMT+5"', "whose clocks"),
        ('timezone = "Europe/Paris"\n[assignments.02]\ndue = "2026-03-29 02:30"', "does not exist"),
        (
            'timezone = "Europe/Paris"\n[assignments.02]\ndue = 2026-10-25T02:30:00',
            "02:30+02:00 or 2026-10-25 02:30+01:00",
        ),
        ("groups = [[1.10, 2]]", "lists of students"),
        ("late_penalty = zero", "not valid TOML"),
        ('groups = ["a", "b"]', "lists of students"),
    ],
)
def test_a_policy_that_is_not_clear_is_refused(tmp_path, text, cause):
    with pytest.raises(UserError, match=re.escape(cause)):
        read_policy(tmp_path, text)


def test_a_day_of_grace_keeps_the_hour_when_the_clocks_change(tmp_path):
    found = read_policy(tmp_path, 'timezone = "Europe/Paris"\ngrace = "1 day"\n[assignments.02]\ndue = 2026-10-24')
    assert found["02-neuron"].grace == timedelta(hours=25)
