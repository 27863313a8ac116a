"""course.toml and adjustments.csv, as people write them."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course import adjustments, policy
from nnkit.teach.course.policy import Policy
from nnkit.teach.tables import times

NAMES = ["02-neuron", "09-iris"]
PARIS, DUE = ZoneInfo("Europe/Paris"), datetime(2026, 3, 2, 22, 59, tzinfo=UTC)


def read_policy(folder, text):
    (folder / "course.toml").write_text(text, encoding="utf-8-sig")
    return policy.read(folder, NAMES)


@pytest.mark.parametrize(
    "text",
    [
        'grace = "15 minutes"\nlate_penalty = "10% per day"\n[assignments.02-neuron]\ndue = "2026-03-02 23:59"',
        "grace_minutes = 15\nlate-penalty = 0.1\n[02]\ndeadline = 2026-03-02T23:59:00",
        '[late]\ngrace = "0.25 h"\npenalty = "per-day"\nper_day = "10%"\n[due]\nneuron = "2 March 2026 11:59 pm"',
        '[[assignment]]\nname = "02"\ndue_date = "2026-03-02 17:59 UTC-5"\ngrace_period = "15m"\npercent_per_day = 10',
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
        ('late_penalty = "zero"\nper_day = 0.1', "both set"),
        ("late_penalty = zero", "not valid TOML"),
        ('groups = ["a", "b"]', "lists of students"),
    ],
)
def test_a_policy_that_is_not_clear_is_refused(tmp_path, text, cause):
    with pytest.raises(UserError, match=re.escape(cause)):
        read_policy(tmp_path, text)


@pytest.mark.parametrize("text", ["03/04/2026 10:00", "March 4", "10:00", "46085", "2026-03-02 10:00 CST", "soon", ""])
def test_a_time_is_never_guessed(text):
    with pytest.raises(UserError):
        times.moment(text)


def read_adjustments(folder, text, encoding="utf-8"):
    (folder / "adjustments.csv").write_bytes(text.encode(encoding))
    found = adjustments.read(folder, dict.fromkeys(NAMES, Policy(PARIS)))
    return [(each.student, each.assignment, each.kind, each.until or each.marks, each.reason) for each in found]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "student,assignment,kind,value,reason\n1,02,extension,2026-03-02 23:59,Zoë\n2,02,deduct,1.5,\n3,09,excused,,x",
        "Term 1\r\n\r\nID;Chapter;Type;Amount;Why;\r\n1;2;Extension;2 Mar 2026 23:59;Zoë;\r\n;;;;;\r\n"
        "2;2;marks;-1,5\r\n3;9;Excuse;yes;x;",
        "student\tchapter\tnew due\tmarks\texcused\treason\n1\t02\t2026/03/02 23:59\t\tFALSE\tZoë\n2\t02\t\t-1.5\n"
        "3\tiris\t\t\tTRUE\tx",
    ],
)
def test_adjustments_as_spreadsheets_save_them(tmp_path, text, encoding):
    assert read_adjustments(tmp_path, text, encoding) == [
        ("1", "02-neuron", "extension", DUE, "Zoë"),
        ("2", "02-neuron", "marks", -1.5, ""),
        ("3", "09-iris", "excused", 0, "x"),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,02,extention,2 days,x", "row 2: 'extention' is no kind of adjustment. Did you mean extension?"),
        ("1,02,extension,03/04/2026,x", "more than one date"),
        ("1,02,extension,,x", "needs a value"),
        ("1,02,marks,1,5,x", "under no title"),
        ("1,02,marks,two,x", "no clear number"),
        ("1,,marks,2,x", "needs a student, an assignment"),
    ],
)
def test_an_adjustment_that_is_not_clear_is_refused(tmp_path, row, cause):
    with pytest.raises(UserError, match=re.escape(cause)):
        read_adjustments(tmp_path, adjustments.TEMPLATE + row)


@pytest.mark.parametrize(
    ("seconds", "words"), [(36001, "10 hours"), (86401, "1 day 1 second"), (61, "1 minute 1 second"), (0, "1 second")]
)
def test_a_delay_in_words(seconds, words):
    assert times.in_words(timedelta(seconds=seconds)) == words
