"""Keep an assignment's hand-ins, and tell a new one from one that was taken in before."""

from collections import defaultdict
from pathlib import Path

from msgspec.structs import replace

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.records.digests import digest_of, file_digests
from nnkit.teach.records.kinds import Download, HandIn
from nnkit.teach.records.people import People
from nnkit.teach.records.store import RecordFolder


def content_digest(files: dict[str, str]) -> str:
    """Digest a hand-in's files, whatever its notebooks are called."""
    return digest_of(sorted(("" if name.lower().endswith(".ipynb") else name, each) for name, each in files.items()))


def key_for(hand_in: HandIn, repeat: int) -> str:
    """Return the key of a hand-in that arrives like this for the `repeat`th time, counted from 0."""
    return digest_of([hand_in.digest, hand_in.time, hand_in.attempt, hand_in.participant, repeat])


def _is_claimed(old: HandIn, new: HandIn) -> bool:
    """Is an old hand-in, which may be somebody else's, the one that has now come under another id?"""
    if old.doubt == "guessed":
        return new.origin == old.origin and not new.doubt
    is_same_participant = bool(new.participant) and (new.lms, new.participant) == (old.lms, old.participant)
    return is_same_participant or (old.doubt == "namesake" and new.route == "single")


def _with_news(old: HandIn, new: HandIn) -> HandIn:
    """Update a hand-in from a download that has it again. An LMS can take "late" back, and that is never undone."""
    if new.late is not None and not old.cleared and new.late != old.late:
        old = replace(old, late=new.late, late_for=new.late_for, cleared=bool(old.late))
    return replace(old, group=new.group or old.group, doubt=new.doubt, note=new.note)


class HandIns:
    """Each student's hand-ins as they now stand, by the id that the student now has."""

    def __init__(self, records: RecordFolder, people: People) -> None:
        self.records, self.people = records, people
        self.index()

    def index(self) -> None:
        """Read the records again, as is needed after two students have turned out to be one."""
        self._versions: dict[str, dict[str, list[HandIn]]] = defaultdict(dict)  # by student, and then by key
        self._by_content: dict[str, set[str]] = defaultdict(set)
        self._by_group: dict[str, set[str]] = defaultdict(set)
        for record in self.records.all(HandIn):
            self._enter(record)

    def _enter(self, record: HandIn) -> None:
        student = self.people.register(record.student).id
        self._versions[student].setdefault(record.key, []).append(record)
        self._by_content[record.content].add(student)
        self._by_group[record.group].add(student)

    def _current(self, student: str, key: str) -> list[HandIn]:
        """List a hand-in's versions that none replaces. A correction beats another copy's first record of it."""
        versions = [each for each in self._versions[student][key] if self.records.is_current(each)]
        return [each for each in versions if each.replaces] or versions

    def students(self) -> list[str]:
        return sorted(self._versions)

    def of(self, student: str) -> list[HandIn]:
        """List a student's hand-ins, withdrawn ones too, in the order in which they were taken in."""
        found = []
        for key, versions in self._versions.get(student, {}).items():
            best = max(self._current(student, key), key=lambda each: (each.status == "kept", not each.late, each.made))
            found.append(replace(best, student=student, taken=min(each.taken for each in versions)))
        found.sort(key=lambda each: (each.taken, each.key))
        return [replace(hand_in, number=number) for number, hand_in in enumerate(found, start=1)]

    def all_versions(self, student: str) -> list[HandIn]:
        """List a student's hand-ins as they have been at any time."""
        return [each for versions in self._versions.get(student, {}).values() for each in versions]

    def kept(self, student: str) -> list[HandIn]:
        return [each for each in self.of(student) if each.status == "kept"]

    def is_disputed(self, hand_in: HandIn) -> bool:
        """Have two copies of the course corrected it in different ways?"""
        return len({(each.time, each.status) for each in self._current(hand_in.student, hand_in.key)}) > 1

    def group_of(self, hand_in: HandIn) -> set[str]:
        return self._by_group[hand_in.group] if hand_in.group else set()

    def folder(self, hand_in: HandIn) -> Path:
        """Return the folder of a hand-in's files. Half a copy of the course must not pass for half a hand-in."""
        folder = self.records.files_folder(hand_in.digest)
        for name in hand_in.files:
            if not (folder / name).is_file():
                raise UserError(f"{folder / name} is missing. Put it back from git or from a backup of the course.")
        return folder

    def files_of(self, hand_in: HandIn) -> dict[str, Path]:
        folder = self.folder(hand_in)
        return {name: folder / name for name in hand_in.files}

    def correct(self, hand_in: HandIn) -> None:
        """Record a changed version of a hand-in."""
        versions = self._versions[hand_in.student][hand_in.key]
        self._enter(self.records.add(replace(hand_in, number=0, replaces=[]), versions))

    def keep(self, new: HandIn, work: dict[str, Path], default_time: str = "") -> bool:
        """Keep some files, under the names given, as a hand-in of `new.student`. Return whether they are new.

        `default_time` is for work that comes with no time, and has been given none before.
        """
        digests = file_digests(work)
        new = replace(new, files=digests, digest=digest_of(digests), content=content_digest(digests))
        if new.doubt != "namesake":
            new = self._with_known_time(new)
            self._claim(new)
        own = {each.key: each for each in self.of(new.student)}
        repeats = 0
        while key_for(new, repeats) in own:
            repeats += 1
        old = own.get(key_for(new, repeats - 1))
        if old and self._is_repeat(new, old, list(own.values())):
            updated = replace(_with_news(old, new), time=old.time or default_time)
            if new.route == "download" and updated != old:
                self.correct(updated)
            return False
        self.records.keep_files(work)
        taken = self.records.next_time()
        new = replace(new, key=key_for(new, repeats), time=new.time or default_time, taken=taken, after=list(own))
        self._enter(self.records.add(new, made=taken))
        return True

    @staticmethod
    def _is_repeat(new: HandIn, old: HandIn, hand_ins: list[HandIn]) -> bool:
        """Is `new` nothing but `old` over again, and not a return to it after other work?"""
        if new.route == "download":
            from_there = [each for each in hand_ins if each.origin == new.origin]
            return bool(new.time or new.attempt) or old not in from_there[:-1]
        is_same = (old.route, old.time, old.group, old.doubt) == (new.route, new.time, new.group, new.doubt)
        return is_same and old.status == "kept" and old is hand_ins[-1] and len(old.after) == len(hand_ins) - 1

    def _with_content(self, content: str) -> list[HandIn]:
        students = sorted(self._by_content[content])
        return [each for student in students for each in self.of(student) if each.content == content]

    def _with_known_time(self, new: HandIn) -> HandIn:
        """Work that the instructor picks out from what the course has already is as late as it was."""
        if new.route != "single" or new.time:
            return new
        same = self._with_content(new.content)
        own = [old for old in reversed(same) if old.student == new.student]
        for old in own + [old for old in same if old.doubt == "namesake"]:
            if old.time or old.late is not None:
                return replace(new, time=old.time, late=old.late, late_for=old.late_for, lms=old.lms)
        return new

    def _claim(self, new: HandIn) -> None:
        """Work whose owner was unknown or in doubt has now been given one."""
        for download in self.records.current(Download) if new.route == "single" else []:
            self.dismiss(download, set(new.files.values()), download.doubts)
        for old in self._with_content(new.content) if new.route == "single" or new.participant else []:
            if old.student != new.student and old.status == "kept" and _is_claimed(old, new):
                self.correct(replace(old, status="moved"))

    def dismiss(self, download: Download, digests: set[str], doubts: list[str]) -> None:
        """Stop warning of a download's unmatched files that have these digests, and of all doubts but those given."""
        left = {path: each for path, each in download.unmatched_files.items() if each not in digests}
        if (left, doubts) != (download.unmatched_files, download.doubts):
            dismissed = sorted({*download.dismissed, *digests & set(download.unmatched_files.values())})
            new = Download(origin=download.origin, unmatched_files=left, dismissed=dismissed, doubts=doubts)
            self.records.add(new, [download])
