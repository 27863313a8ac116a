"""Damaged tables, dates and downloads' names give a result or a `UserError`, and never another exception."""

import io
import random
from collections import Counter
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.course import adjustments, policy
from nnkit.teach.lms import systems, upload
from nnkit.teach.tables import times
from nnkit.teach.term import scheme
from tests.teach.lms.test_lms import DOWNLOADS, ROSTERS

ROUNDS = 300
NAMES, PARIS = ["02-neuron", "09-iris"], ZoneInfo("Europe/Paris")
ODD = [*"\"',;\t\n\r _-+.:/#%=[]()|0²٣é\0\ufeff\u2028", "", "9" * 30, "9" * 5000, "1e99", "nan", "0000", " - ", "true"]
ADJUSTMENTS = (
    f'{adjustments.TEMPLATE}1,02,extension,2026-03-05 17:00,"Ill, badly"\n2,all,extension,1 day 2h,\n3,9,marks,-1.5,x\n'
)
POLICY = (
    'timezone = "Europe/Paris"\ngrace = "1 day"\nlate_penalty = "10% per day"\npass_mark = "40%"\nnever_drop = [9]\n'
    '[assignments.02]\ndue = "2026-03-02 23:59"\nweight = 2\ngroups = [["1", 2]]\n'
    "[categories.a]\nassignments = [2, 9]\nweight = 1\ndrop_lowest = 1"
)
DATES = ["2026-03-02T23:59:00+01:00", "Monday, 2 March 2026, 9:14 PM", "13/03/2026 Europe/Paris", "1 day 12.5 hours"]


def damaged(text, rng):
    for _ in range(rng.randint(1, 3)):
        start, other = rng.randint(0, len(text)), rng.randint(0, len(text))
        text = text[:start] + rng.choice([*ODD, text[other : other + 12]]) + text[start + rng.choice([0, 1, 1, 6]) :]
    return text


def saved(text, path, rng):
    content = bytearray(damaged(text, rng).encode(rng.choice(["utf-8", "utf-8", "utf-16", "cp1252"]), "replace"))
    if rng.random() < 0.1:
        content.insert(rng.randint(0, len(content)), rng.randint(128, 255))
    path.write_bytes(content)
    return path


def export(path):
    roster = systems.read_roster(path)
    marks = [upload.FinalMark(person.id, 1) for person in roster.people]
    upload.fill(roster, upload.choose_column(roster, None, "02-neuron"), marks, 2)
    return roster.table.content()


def a_roster(folder, rng):
    export(saved(rng.choice(list(ROSTERS.values()))[0], folder / "r.csv", rng))


def a_workbook(folder, rng):
    if not (folder / "whole.xlsx").exists():
        workbook = openpyxl.Workbook()
        workbook.active.append(["ID", "HW [Total Pts: 10] |7"])
        workbook.active.append([41])
        workbook.save(folder / "whole.xlsx")
    content = io.BytesIO((folder / "whole.xlsx").read_bytes())
    content.seek(rng.randrange(len(content.getvalue())))
    content.write(rng.randbytes(1))
    (folder / "r.xlsx").write_bytes(content.getvalue())
    export(folder / "r.xlsx")


def some_adjustments(folder, rng):
    saved(ADJUSTMENTS, folder / adjustments.FILE, rng)
    for adjustment in adjustments.read(folder, dict.fromkeys(NAMES, policy.Policy(PARIS))):
        adjustment.extended(datetime(2026, 3, 28, 12, tzinfo=UTC), PARIS)


def a_policy(folder, rng):
    (folder / policy.FILE).write_text(damaged(POLICY, rng), encoding="utf-8")
    policy.read(folder, NAMES)
    scheme.read(folder, NAMES)


def a_date(folder, rng):
    text = damaged(rng.choice(DATES), rng)
    return times.duration(text) or times.exactly_in_zone(times.moment(text), PARIS)


def a_download(folder, rng):
    (folder / "r.csv").write_text(rng.choice(list(ROSTERS.values()))[0], encoding="utf-8")
    roster = systems.read_roster(folder / "r.csv")
    whole = [name for name in rng.choice(list(DOWNLOADS.values())) if not name.endswith(".txt")]
    names = [damaged(name, rng)[:255] for name in whole]
    lms, files = systems.recognise(folder, names, "02-neuron")
    systems.doubts(lms, [lms.identify(file, roster) for file in files], names, roster)
    return [systems.feedback_name(name) for name in names]


@pytest.mark.parametrize("read", [a_roster, a_workbook, some_adjustments, a_policy, a_date, a_download])
def test_every_input_gives_a_result_or_a_refusal(tmp_path, read):
    outcomes = Counter()
    for seed in range(ROUNDS // 8 if read is a_workbook else ROUNDS):
        try:
            read(tmp_path, random.Random(seed))
            outcomes["read"] += 1
        except UserError:
            outcomes["refused"] += 1
    assert outcomes["read"] and outcomes["refused"], "the damage should be neither always fatal nor never so"
