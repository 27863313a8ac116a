"""The course's records/ folder: one JSON file for each record, which is only ever added.

A file is named by a digest of its content, so two copies of a course merge by putting their files together.
"""

import json
import secrets
import shutil
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from nnkit.runtime.notebooks.errors import UserError
from nnkit.storage import atomic
from nnkit.teach import files
from nnkit.teach.records.digests import digest_of, file_digests
from nnkit.teach.records.kinds import (
    FORMAT,
    AnyRecord,
    Erasure,
    HandIn,
    Identity,
    ImportedMarks,
    Record,
    Setting,
    SettingName,
)
from nnkit.teach.tables.names import key

FOLDER, CACHE = "records", ".nnkit"
FOR_GIT = {".gitignore": "!*\n*.part\n.DS_Store\n", ".gitattributes": "* -text\n"}  # keep every file, byte for byte
NAME_LENGTH = 20  # of the part of a digest that names a file, since Windows limits a path's length
FLUSHES_AT_ONCE = 32  # a disk serves many in the time of one
Kind = TypeVar("Kind", bound=Record)


def _read(path: Path) -> Record:
    content = path.read_bytes()
    try:
        fields = json.loads(content)  # msgspec's own reader refuses the broken characters that a file's name can have
        if fields["format"] > FORMAT:
            raise UserError(f"{path} was written by a newer nnkit. Upgrade nnkit to go on.")
        return msgspec.convert(fields, AnyRecord)
    except (ValueError, LookupError, TypeError, msgspec.ValidationError) as error:
        raise UserError(f"{path} is damaged ({error}). Put it back from git or from a backup of the course.") from None


class RecordFolder:
    """The records about one assignment, or about the whole course. What is added lasts once it is saved."""

    def __init__(self, path: Path, is_erased: Callable[[Record], bool] = lambda record: False) -> None:
        self.path, self._is_erased = path, is_erased
        self._by_kind: dict[type, dict[str, Record]] = defaultdict(dict)
        self._paths: dict[str, list[Path]] = defaultdict(list)  # a shared folder may make a second copy of a file
        self._replaced: set[str] = set()
        self._unsaved: list[Record] = []
        self._unsaved_files: set[Path] = set()
        self._time = ""
        found = [(_read(file), file) for file in path.glob("[!.]*.json")]
        for record, file in sorted(found, key=lambda each: (each[0].made, each[0].id)):
            self._enter(record)
            self._paths[record.id].append(file)
        self.delete_erased()

    def _enter(self, record: Record) -> None:
        self._by_kind[type(record)][record.id] = record
        self._replaced.update(record.replaces)
        self._time = max(self._time, record.made)

    def all(self, kind: type[Kind]) -> list[Kind]:
        """List the records of a kind, the earliest first."""
        return [record for record in self._by_kind[kind].values() if isinstance(record, kind)]

    def current(self, kind: type[Kind]) -> list[Kind]:
        """List the records of a kind that no other replaces."""
        return [record for record in self.all(kind) if self.is_current(record)]

    def is_current(self, record: Record) -> bool:
        return record.id not in self._replaced

    def next_time(self) -> str:
        """Return the time now, or just after the latest record's if another computer's clock was ahead."""
        now = datetime.now(UTC)
        if self._time:
            now = max(now, datetime.fromisoformat(self._time) + timedelta(microseconds=1))
        self._time = now.isoformat(timespec="microseconds")
        return self._time

    def add(self, record: Kind, replaces: Iterable[Record] = (), made: str = "") -> Kind:
        """Give a record its time and its id, and return it."""
        replaced = sorted({*record.replaces, *(each.id for each in replaces)})
        record = replace(record, id="", made=made or self.next_time(), replaces=replaced)
        record = replace(record, id=digest_of(msgspec.to_builtins(record))[:NAME_LENGTH])
        if record.id not in self._by_kind[type(record)] and not self._is_erased(record):
            self._enter(record)
            self._unsaved.append(record)
        return record

    def settings(self, name: SettingName) -> list[Setting]:
        return [each for each in self.current(Setting) if each.name == name]

    def setting(self, name: SettingName) -> str | float | None:
        """Return a setting's value. Where two copies of the course have set it, the later holds."""
        return next((each.value for each in reversed(self.settings(name))), None)

    def set(self, name: SettingName, value: str | float | None) -> None:
        old = self.settings(name)
        if [each.value for each in old] != [value]:
            self.add(Setting(name=name, value=value), old)

    def files_folder(self, digest: str) -> Path:
        return self.path / "files" / digest[:NAME_LENGTH]

    def keep_files(self, work: dict[str, Path]) -> dict[str, str]:
        """Copy some files, under the names given, into the `files_folder` of their digests. Return those digests."""
        digests = file_digests(work)
        folder = self.files_folder(digest_of(digests))
        for name, path in work.items():
            if not (folder / name).is_file() or file_digests({name: folder / name})[name] != digests[name]:
                files.copy(path, folder / name)
            self._unsaved_files |= {folder / name, (folder / name).parent, folder.parent}
        return digests

    def save(self) -> None:
        """Put what was added on the disk: first the files, so that no record ever lacks its own."""
        if not self._unsaved:
            return
        paths = [self.path / f"{type(record).__name__}-{record.id}.json" for record in self._unsaved]
        texts = [json.dumps(msgspec.to_builtins(record), indent=1) + "\n" for record in self._unsaved]
        with ThreadPoolExecutor(FLUSHES_AT_ONCE) as threads:
            list(threads.map(atomic.flush, self._unsaved_files))
            list(threads.map(atomic.write, paths, texts))
        for folder in (self.path, *self.path.parents[:2]):
            atomic.flush(folder)
        for record, path in zip(self._unsaved, paths):
            self._paths[record.id].append(path)
        self._unsaved, self._unsaved_files = [], set()

    def owners(self) -> dict[str, str]:
        """Return whom each record is about, by its id."""
        return {record.id: record.student for kind in self._by_kind.values() for record in kind.values()}

    def delete_erased(self) -> None:
        """Delete the records about erased people, which a merge may have brought back, and the files only they had."""
        records = [record for kind in self._by_kind.values() for record in kind.values()]
        erased = {record.id: record for record in records if self._is_erased(record)}
        in_use = {getattr(record, "digest", "") for record in records if record.id not in erased}
        for record in erased.values():
            if (digest := getattr(record, "digest", "")) and digest not in in_use:
                shutil.rmtree(self.files_folder(digest), ignore_errors=True)
            for path in self._paths.pop(record.id, []):
                path.unlink()
            del self._by_kind[type(record)][record.id]


def _erasure_digest(salt: str, student: str) -> str:
    return digest_of([salt, key(student)])


class Records:
    """All of a course's records. An assignment's are read when they are first asked for."""

    def __init__(self, root: Path, assignments: Container[str] = ()) -> None:
        """`assignments` are those that have a source. The records of any other may have been moved on purpose."""
        self.path, self._must_be_whole = root / FOLDER, assignments
        self._assignments: dict[str, RecordFolder] = {}
        self._erasures: list[Erasure] = []
        self.course = RecordFolder(self.path / "course", self._is_about_the_erased)
        self.apply_erasures()
        self._refuse_if_incomplete(self.course)
        self.is_listed = self._list_of(self.course).exists()  # would a loss have been noticed?

    def _list_of(self, folder: RecordFolder) -> Path:
        """Return where this copy of the course lists the records of a folder from which its views were made."""
        return self.path.parent / CACHE / ".records" / f"{folder.path.relative_to(self.path).as_posix()}.json"

    def _refuse_if_incomplete(self, folder: RecordFolder) -> None:
        """Stop before views are made again from fewer records, as after a deletion or from an old backup."""
        try:
            had = json.loads(self._list_of(folder).read_bytes())
        except (FileNotFoundError, ValueError):
            return
        gone = [Record(id=name, student=had[name]) for name in had.keys() - folder.owners().keys()]
        if lost := sum(not self._is_about_the_erased(record) for record in gone):
            raise UserError(
                f"{folder.path} lacks {lost} of the records that this copy of the course had. Nothing was changed. "
                "Copy them back from git, a backup or another copy, beside those that are there. If they are gone "
                f"for good, delete {CACHE}/, and nnkit recovers what submitted/ and the gradebook still hold."
            )

    def ids(self, assignment: str) -> set[str]:
        """Return the ids of an assignment's saved records, without reading them."""
        names = (path.name for path in (self.path / "assignments" / assignment).glob("*-*.json"))
        return {name.partition("-")[2][:NAME_LENGTH] for name in names}

    def of(self, assignment: str) -> RecordFolder:
        if assignment not in self._assignments:
            folder = RecordFolder(self.path / "assignments" / assignment, self._is_about_the_erased)
            if assignment in self._must_be_whole:
                self._refuse_if_incomplete(folder)
            self._assignments[assignment] = folder
        return self._assignments[assignment]

    def assignments(self) -> list[str]:
        """List the assignments that have records."""
        return sorted({*self._assignments, *(path.name for path in self.path.glob("assignments/*/"))})

    def has_work(self, assignment: str) -> bool:
        return bool(self.of(assignment).all(HandIn) or self.of(assignment).all(ImportedMarks))

    def erasures_of(self, student: str) -> list[Erasure]:
        return [each for each in self._erasures if _erasure_digest(each.salt, student) in each.digests]

    def _is_about_the_erased(self, record: Record) -> bool:
        ids = [record.student, *getattr(record, "other_ids", [])]
        return any(record.id in each.records for each in self._erasures) or any(map(self.erasures_of, ids))

    def erase(self, ids: Iterable[str], others_records: list[str]) -> None:
        """Record that the person with these ids is erased, and with them some records that are not their own."""
        salt = secrets.token_hex(16)
        digests = sorted({_erasure_digest(salt, each) for each in ids})
        self._erasures.append(self.course.add(Erasure(salt=salt, digests=digests, records=others_records)))

    def apply_erasures(self) -> None:
        """Delete the records of the erased, also under any further ids by which another copy knew them."""
        self._erasures = self.course.current(Erasure)
        for person in filter(self._is_about_the_erased, self.course.current(Identity)):
            if further := [each for each in (person.student, *person.other_ids) if not self.erasures_of(each)]:
                self.erase(further, [])
                self.course.save()
        for folder in (self.course, *self._assignments.values()):
            folder.delete_erased()

    def begin(self) -> None:
        """Give a new course its secret seed, and save."""
        self.course.add(Setting(name="seed", value=secrets.token_hex(16)))
        self.save()

    def save(self) -> None:
        """Save the course's records first, since they say who the others are about."""
        for name, text in FOR_GIT.items():
            if not (self.path / name).exists():
                atomic.write(self.path / name, text)
        for folder in (self.course, *self._assignments.values()):
            folder.save()
            atomic.write(self._list_of(folder), json.dumps(folder.owners(), sort_keys=True), durable=False)
