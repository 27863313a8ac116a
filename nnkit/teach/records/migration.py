"""Turn a course of format version 1 or 2 into records, once. No other code knows those formats.

Version 2 kept JSON files in handed-in/, and two tables in the gradebook. Version 1 kept only what nbgrader does, and
its marks are then recorded as any other grader's are. The records depend on nothing but the old files, so two copies
that are upgraded apart still merge, and an upgrade that is cut short can be run again.
"""

import csv
import json
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import msgspec
import sqlalchemy as sql
from msgspec.structs import replace
from sqlalchemy.orm import Session

from nnkit.runtime.notebooks.cells import Json
from nnkit.storage import atomic
from nnkit.teach import files
from nnkit.teach.records import kinds
from nnkit.teach.records.digests import digest_of
from nnkit.teach.records.edits import INSTRUCTOR, Edits, Verdict, edit_from
from nnkit.teach.records.hand_ins import content_digest, key_for
from nnkit.teach.records.kinds import Record, Remark, Setting
from nnkit.teach.records.store import RecordFolder, Records
from nnkit.teach.records.written import WRITTEN, Written, WrittenCell

BACKUP = "backups/before-format-3"
MADE = "2000-01-01T00:00:00.000000+00:00"  # earlier than anything that is recorded afterwards
OLD_TABLES = ("nnkit_facts", "nnkit_marking")
NOTEBOOKS = """
    select n.id, a.name as assignment, s.student_id as student, sheet.name as sheet, f.facts
    from submitted_notebook n join submitted_assignment s on s.id = n.assignment_id
    join assignment a on a.id = s.assignment_id join notebook sheet on sheet.id = n.notebook_id
    left join nnkit_facts f on f.notebook_id = n.id
"""
GRADES = """
    select g.notebook_id, c.name, g.manual_score, g.extra_credit, coalesce(p.max_score, t.max_score) as points
    from grade g join base_cell c on c.id = g.cell_id
    left join grade_cells p on p.id = c.id left join task_cells t on t.id = c.id
"""
COMMENTS = "select m.notebook_id, c.name, m.manual_comment from comment m join base_cell c on c.id = m.cell_id"
# Version 2 stored an acceptance as a digest of the notice's words. These are the notices that it stored, too.
STORED_NOTICES = {
    "CELLS_ABSENT": r"the notebook has no cell for (.*), so it may be an older version of the worksheet",
    "LATER_UNREADABLE": r"the later hand-in .* so the earlier work is graded: .*",
    "LATER_BACKUP": r"the later .* is named as a backup, .*",
    "LACKS_ANSWERS": r".* is graded, but lacks the answers to .*",
    "GROUP_DIFFERS": r".* are a group, and handed in different work",
    "UNDATED_AFTER_DATED": r".* has no time, so it may be older than .*",
    "UNREADABLE_FILE": r".*",
}
NO_SEAT: tuple[str, Json, Json] = ("", {}, {})
Candidate = tuple[str, str, list[str | float]]  # a notice's words in version 2, and its code and facts


@dataclass
class _OldAssignment:
    """`students` has each one's record.json, and `pile` the marking pages' cards and edits."""

    records: RecordFolder
    students: dict[str, Json]
    pile: Json
    edits: Edits = field(default_factory=Edits)
    seats: dict[tuple[str, str, str], list[tuple[str, Json, Json]]] = field(default_factory=lambda: defaultdict(list))
    candidates: dict[str, list[Candidate]] = field(default_factory=lambda: defaultdict(list))

    def add(self, record: Record) -> str:
        return self.records.add(record, made=MADE).id

    def has_accepted(self, student: str, words: str) -> bool:
        old = self.students.get(student, {})
        contents = sorted({each["content"] for each in old.get("hand_ins", []) if each["standing"] == "kept"})
        return digest_of([words, contents]) in old.get("accepted", [])


def _rows(path: Path) -> list[dict[str, str]]:
    if not path.is_file():
        return []
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        return [{title: text.removeprefix("'") for title, text in row.items()} for row in csv.DictReader(file)]


def _convert_hand_ins(old: _OldAssignment, student: str, folder: Path) -> list[str]:
    """Return the contents of those that count."""
    keys, contents = list[str](), set[str]()
    for fields in old.students[student]["hand_ins"]:
        own = folder / str(fields["number"])
        work = {path.relative_to(own).as_posix(): path for path in sorted(own.rglob("*")) if path.is_file()}
        digests, group = old.records.keep_files(work), digest_of(sorted(fields["group"])) if fields["group"] else ""
        fields = fields | {"student": student, "status": fields["standing"], "group": group, "number": 0}
        hand_in = msgspec.convert(fields, kinds.HandIn)
        hand_in = replace(hand_in, files=digests, digest=digest_of(digests), content=content_digest(digests))
        key = next(key for repeat in count() if (key := key_for(hand_in, repeat)) not in keys)
        old.records.add(replace(hand_in, key=key, after=list(keys)), made=hand_in.taken)
        keys.append(key)
        contents |= {hand_in.content} if hand_in.status == "kept" else set()
    return sorted(contents)


def _convert_pile(old: _OldAssignment, current_id: dict[str, str]) -> None:
    for name in ("markers", "overlap"):
        old.add(msgspec.convert({"name": name, "value": old.pile[name]}, Setting))
    old.add(Setting(name="queue", value=old.pile["id"]))
    for edit in old.edits.merge(edit_from(each) for versions in old.pile["edits"].values() for each in versions):
        old.add(kinds.MarkerEdit(edit=edit))
    for name, card in old.pile["cards"].items():
        old.add(kinds.Allocation(card=name, markers=card["markers"]))
        for seat in card["seats"]:
            student = current_id.get(seat["student"], seat["student"])
            about = {"student": student, "sheet": card["sheet"], "cell": card["cell"], "answer": card["answer"]}
            seat["deal"] = old.add(kinds.Deal(**about, work=seat["work"], card=name))
            old.seats[student, card["sheet"], card["cell"]].append((name, card, seat))


def _remarks(comment: str) -> list[Remark]:
    found = [re.fullmatch(r"(?:([+-][\d.]+): )?(.*)", line) for line in comment.split("\n") if line]
    return [Remark(each[2], float(each[1] or 0)) for each in found if each]


def _convert_mark(old: _OldAssignment, about: dict, mark: Json, points: float, assignment: str) -> WrittenCell:
    """Record a mark by hand, but for what follows from the markers' verdicts. Return what the gradebook then holds."""
    student, score, box = about["student"], mark["score"], mark["comment"] or ""
    seats = old.seats[student, about["sheet"], about["cell"]]
    same = (each for each in seats if each[1]["answer"] == about["answer"] or each[2]["work"] == about["work"] != "")
    name, card, seat = next(same, NO_SEAT)
    verdicts = [(edit, edit.value) for edit in old.edits.get(name, []) if isinstance(edit.value, Verdict)]
    theirs = seat["comment"] if seat and seat["comment"] in box else ""
    is_as_imported = bool(seat) and score == seat["score"]
    dispute = (
        f"{seat['dispute']}; settle it on grades/{assignment}-settle.html" if is_as_imported and seat["dispute"] else ""
    )
    is_disputed = bool(dispute) and not old.has_accepted(student, dispute)
    made: list[Record] = []
    if score is not None and not (is_as_imported and seat["is_ours"] and not dispute and not card["is_settled"]):
        remarks = [each for each in _remarks(theirs) if not each.points or (is_as_imported and seat["is_ours"])]
        decision = next((edit for edit, _ in verdicts if edit.by == INSTRUCTOR), None)
        final = bool(verdicts) and not is_disputed
        made.append(kinds.Score(**about, value=score, out_of=points, final=final, remarks=remarks, edit=decision))
    elif dispute:
        scores = " ".join(f"{each:g}" for each in sorted({s for _, v in verdicts for s in old.edits.scores(v, points)}))
        codes = ("MARKS_DISAGREE", "MARKER_ASKS", "RUBRIC_DISAGREES")
        old.candidates[student] += [(dispute, code, [about["cell"], scores]) for code in codes]
    if mark["extra"]:
        made.append(kinds.ExtraCredit(**about, value=mark["extra"]))
    deleted = sorted({each.text for each in _remarks(seat["comment"])}) if seat and not theirs else []
    if deleted:
        items = {item.text for versions in map(old.edits.versions, old.edits) for item in versions}
        deleted = sorted({*deleted, *items, *(verdict.comment.strip() for _, verdict in verdicts)})
    if (typed := box.replace(theirs, "", 1).strip()) or deleted:
        made.append(kinds.Comment(**about, value=typed, deleted=deleted))
    ids = {type(record).__name__: [old.add(record)] for record in made} | ({"Deal": [seat["deal"]]} if seat else {})
    return WrittenCell(score, mark["extra"] or None, box, _remarks(theirs), deleted, bool(verdicts), ids)


def _convert_notebook(old: _OldAssignment, row: sql.Row, marks: dict[str, Json]) -> Written:
    """Record a notebook's marks by hand. Those whose answers version 2 did not know are left in the gradebook."""
    facts, cells = json.loads(row.facts or "{}"), {}
    work, answers = facts.get("work", ""), dict(facts.get("answers", {}))
    whose = {"student": row.student, "sheet": row.sheet}
    for cell, mark in marks.items():
        if not work and (seats := old.seats[row.student, row.sheet, cell]):
            answers[cell] = seats[-1][1]["answer"]
        if cell in answers:
            was = facts.get("repointed", {}).get(cell)
            points = was["points"] if was and was["score"] == mark["score"] else mark["points"]
            about = whose | {"cell": cell, "answer": answers[cell], "work": work}
            cells[cell] = _convert_mark(old, about, mark, points, row.assignment)
        words = f"others in the group have different marks for {cell}; mark it here too"
        old.candidates[row.student].append((words, "GROUP_MARKS_DIFFER", [cell]))
        if mark["score"] is not None:
            words = f"{cell} has {mark['score']:g} by hand, but is now worth {mark['points']:g}; mark it again"
            old.candidates[row.student].append((words, "ABOVE_POINTS", [cell, mark["score"], mark["points"]]))
    for each in facts.get("set_aside", []):
        about = whose | {"cell": each["cell"], "answer": each["answer"], "work": ""}
        _convert_mark(old, about, each["mark"], marks.get(each["cell"], {}).get("points", 0), row.assignment)
    old.candidates[row.student] += _stored_notices(facts.get("notices", []))
    return Written(work, answers, {cell: each for cell, each in cells.items() if each != WrittenCell()})


def _stored_notices(notices: list[Json]) -> Iterator[Candidate]:
    for words in (notice["text"] for notice in notices if notice["holds"]):
        matches = ((code, re.fullmatch(pattern, words, re.DOTALL)) for code, pattern in STORED_NOTICES.items())
        yield next((words, code, list(found.groups())) for code, found in matches if found)


def _other_notices(student: Json, others: list[str], report: dict[str, str]) -> Iterator[Candidate]:
    """List the other notices that may have held a student back. `report` is their row in grades/, if it is there."""
    choice = student["choice"] or {"notices": [], "unordered": {}}
    yield from _stored_notices(choice["notices"])
    for each in choice["notices"]:
        yield f"the earlier work is graded, since {each['text']}", "LATER_UNREADABLE", []
    for sheet, rivals in choice["unordered"].items():
        graded = choice["counted"][sheet]
        start = f"hand-in {graded['number']} (from {Path(graded['origin']).name}) is graded since it was taken in last"
        for label in rivals.values():
            for end in ("whose automatic mark was higher", "which was never graded"):
                yield f"{start}, but may be older than {label}, {end}", "MAY_BE_OLDER_AND_WORSE", []
    doubts = {
        "its time is local, and course.toml gives no timezone": "NO_TIME_ZONE",
        "Canvas says that it is late, but not by how much": "LATE_BY_HOW_MUCH",
        "it came without a time": "UNDATED",
    }
    for doubt, code in doubts.items():
        yield f"the late penalty is not known, since {doubt}; give its time with --student ID --at TIME", code, []
    words = "the worksheet has changed since this was graded, and the work was not kept; grade its download again"
    yield words, "IMPORTED_FOR_OLD_SOURCE", []
    for other in others:
        yield f"they were also graded as {other}; take in the work that should count", "IMPORTED_TWICE", []
    for found in re.finditer(
        r"row \d+ of adjustments.csv makes the mark ([\d.]+) out of ([\d.]+)", report.get("notes", "")
    ):
        yield (
            f"{found[0]}; its value is in points, not in percent",
            "BONUS_TOO_HIGH",
            [float(found[1]), float(found[2])],
        )


def _convert_students(
    old: _OldAssignment, folder: Path, people: dict[str, Json], report: dict[str, dict[str, str]]
) -> None:
    for student, fields in old.students.items():
        contents = _convert_hand_ins(old, student, folder / student)
        former_ids = people.get(student, {}).get("former_ids", [])
        for words, code, facts in [
            *old.candidates[student],
            *_other_notices(fields, former_ids, report.get(student, {})),
        ]:
            if old.has_accepted(student, words):
                old.add(kinds.Acceptance(student=student, code=code, facts=facts, contents=contents))
        if fields["earlier_file"]:
            old.add(Setting(student=student, name="lms-file", value=fields["earlier_file"]))


def _convert_ledger(old: _OldAssignment, ledger: Json, report: dict[str, dict[str, str]]) -> None:
    if ledger["timeout"]:
        old.add(Setting(name="timeout", value=ledger["timeout"]))
    old.add(kinds.Download(origin="", unmatched_files=ledger["strays"], dismissed=ledger["settled"]))
    for origin, doubts in ledger["doubts"].items():
        old.add(kinds.Download(origin=origin, doubts=doubts))
    for student, row in report.items() if ledger["uploaded"] else []:
        if row["score"] and not row["notes"].startswith("held back"):
            old.add(kinds.Export(student=student, total=float(row["score"])))


def _marks_by_hand(db: Session) -> dict[str, dict[str, Json]]:
    """Read every cell's score, extra credit, comment and points, by the submitted notebook's id."""
    marks: dict[str, dict[str, Json]] = defaultdict(dict)
    for row in db.execute(sql.text(GRADES)):
        marks[row.notebook_id][row.name] = {"score": row.manual_score, "extra": row.extra_credit, "points": row.points}
        marks[row.notebook_id][row.name]["comment"] = None
    for row in db.execute(sql.text(COMMENTS)):
        marks[row.notebook_id].setdefault(row.name, {"score": None, "extra": None, "points": 0})
        marks[row.notebook_id][row.name]["comment"] = row.manual_comment
    return marks


def _from_version_2(root: Path, records: Records, db: Session, tables: set[str], ids: dict[str, str]) -> None:
    people = {each["id"]: each for each in files.read_json(root / "handed-in/people.json") or []}
    in_gradebook = set(db.scalars(sql.text("select id from student")))
    for student, fields in people.items():
        fields = fields | {"id": "", "student": student, "registered": student in in_gradebook}
        records.course.add(msgspec.convert(fields, kinds.Identity), made=MADE)
    current_id = {former: student for student, each in people.items() for former in each["former_ids"]}
    pile_rows = db.execute(sql.text("select * from nnkit_marking")).all() if "nnkit_marking" in tables else []
    piles = {row.assignment_id: row.pile for row in pile_rows}
    notebooks = db.execute(sql.text(NOTEBOOKS)).all() if "nnkit_facts" in tables else []
    marks = _marks_by_hand(db)
    for name in {*ids, *(path.name for path in root.glob("handed-in/[!.]*/"))}:
        folder = root / "handed-in" / name
        students = {path.parent.name: files.read_json(path) for path in folder.glob("*/record.json")}
        old = _OldAssignment(records.of(name), students, json.loads(piles.get(ids.get(name), "null")))
        if old.pile:
            _convert_pile(old, current_id)
        for row in (row for row in notebooks if row.assignment == name):
            written = json.dumps(msgspec.to_builtins(_convert_notebook(old, row, marks[row.id])))
            db.execute(sql.delete(WRITTEN).where(WRITTEN.c.id == row.id))
            db.execute(sql.insert(WRITTEN), {"id": row.id, "written": written})
        report = {row["student"]: row for row in _rows(root / "grades" / f"{name}.csv") if "notes" in row}
        _convert_students(old, folder, people, report)
        if ledger := files.read_json(folder / ".class.json"):
            _convert_ledger(old, ledger, report)


def _from_version_1(root: Path, records: Records, ids: dict[str, str]) -> None:
    """Record each assignment's seed, and what the LMS called the files that version 1 graded and did not keep."""
    for name, assignment_id in ids.items():
        records.of(name).add(Setting(name="seed", value=assignment_id), made=MADE)
        for row in _rows(root / "grades" / f"{name}-files.csv") if not (root / "handed-in" / name).exists() else []:
            if row.get("outcome") == "graded" and row["file"].lower().endswith((".ipynb", ".zip")):
                records.of(name).add(Setting(student=row["student"], name="lms-file", value=row["file"]), made=MADE)


def _back_up(root: Path, old_files: list[Path], db: Session) -> None:
    backup, database = root / BACKUP, Path(db.get_bind().engine.url.database or "")
    atomic.write(backup / ".gitignore", "*\n")
    copies = {backup / path.relative_to(root): path for path in old_files} | {backup / "gradebook.db": database}
    for copy, path in copies.items():
        if path.is_file() and not copy.exists():
            with atomic.replacing(copy) as part:
                shutil.copyfile(path, part)


def migrate(root: Path, records: Records, db: Session) -> bool:
    """Convert whatever is in an older format. Return whether an older nnkit had graded anything here."""
    tables = set(OLD_TABLES).intersection(sql.inspect(db.connection()).get_table_names())
    patterns = ("people.json", "*/.class.json", "*/*/record.json")
    old_files = [path for pattern in patterns for path in (root / "handed-in").glob(pattern)]
    is_new = not records.course.settings("seed")
    if not (is_new or tables or old_files):
        return False
    ids = {row.name: row.id for row in db.execute(sql.text("select name, id from assignment"))}
    was_graded = bool(tables or old_files or any(root.glob("grades/*.csv")))
    if was_graded:
        _back_up(root, old_files, db)
    if is_new:
        _from_version_1(root, records, ids)
    if tables or old_files:
        _from_version_2(root, records, db, tables, ids)
    records.save()
    if is_new:
        records.begin()  # last, since the seed says that the upgrade has been done
    for table in tables:
        db.execute(sql.text(f"drop table {table}"))
    db.commit()
    for path in old_files:
        path.unlink()
    return was_graded
