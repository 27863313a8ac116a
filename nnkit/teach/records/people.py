"""The people of a course. Each has one identity, whichever of their ids a file carries."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

import msgspec
from msgspec.structs import replace

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach import files
from nnkit.teach.records.kinds import Identity
from nnkit.teach.records.store import Records
from nnkit.teach.tables.names import key
from nnkit.teach.tables.spelling import suggestion


def _unaccented(name: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", key(name)) if not unicodedata.combining(letter))


def _safe(student: str) -> str:
    """Make of an id one that can be a folder's name, and is text on formgrader's pages."""
    return files.short_name(re.sub(r"""[<>:"/\\|?*\x00-\x1f]|^[. ]+|[. ]+$""", "_", student)[:100]) or "_"


@dataclass(eq=False)
class Person:
    id: str  # what the gradebook, the folders and the reports call them
    name: str = ""
    other_ids: list[str] = field(default_factory=list)
    enrolled: bool = False  # have they been on any roster?
    listed: bool = False  # were they on the latest?
    registered: bool = False  # did nbgrader's own tools know them first?

    @property
    def ids(self) -> list[str]:
        return [self.id, *self.other_ids]


class People:
    """Everybody whom the course has met. Two records that share an id are one person, whichever copy made them."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self.by_id: dict[str, Person] = {}
        self._by_exact_id: dict[str, Person] = {}
        self._by_key: dict[str, list[Person]] = defaultdict(list)
        self._by_name: dict[str, set[str]] = defaultdict(set)  # the ids of all who have had each name
        for record in records.course.current(Identity):
            ids = [record.student, *record.other_ids]
            person = self._unite(list(map(self._by_exact_id.get, ids)), record.student, ids, record.name)
            person.enrolled |= record.enrolled
            person.registered |= record.registered
            person.listed = record.listed

    def record_changes(self) -> None:
        """Add a record for each person who is new, or of whom something new is known."""
        recorded = defaultdict(list)
        for record in self._records.course.current(Identity):
            recorded[self._by_exact_id[record.student].id].append(record)
        for person in self.by_id.values():
            fields = asdict(person) | {"id": "", "student": person.id}
            old, new = recorded[person.id], msgspec.convert(fields, Identity)
            if not old or any(replace(each, id="", made="", replaces=[]) != new for each in old):
                self._records.course.add(new, old)

    @property
    def has_roster(self) -> bool:
        return any(person.enrolled for person in self.by_id.values())

    def is_erased(self, *ids: str) -> bool:
        return any(map(self._records.erasures_of, ids))

    def with_id(self, student: str) -> Person | None:
        """Find the one person who has this id."""
        if student in self._by_exact_id:
            return self._by_exact_id[student]
        found = self._by_key.get(key(student), [])
        return found[0] if len(found) == 1 else None

    def named(self, name: str) -> list[Person]:
        """Find those who have this name or, failing that, those on a roster who have it but for accents."""
        ids = sorted(self._by_name.get(_unaccented(name), set()) & self.by_id.keys())
        people = [self.by_id[student] for student in ids if self.by_id[student].name]
        exact = [person for person in people if key(person.name) == key(name)]
        alike = [person for person in people if person.enrolled and _unaccented(person.name) == _unaccented(name)]
        return exact or alike

    def suggestion(self, student: str) -> str:
        """Offer, in a sentence, the nearest id or name, if any is near."""
        known = [each for person in self.by_id.values() for each in (person.id, person.name, *person.other_ids)]
        return suggestion(student, filter(None, known))

    def find(self, student: str) -> Person | None:
        """Find the one person who has this id or, failing that, this name."""
        if person := self.with_id(student):
            return person
        named = self.named(student)
        return named[0] if len(named) == 1 else None

    def known(self, student: str) -> Person:
        """Find a person by an id that the instructor has typed, or refuse it."""
        person = self.find(student)
        if person is None:
            raise UserError(f"{student!r} is no one student whom the course knows.{self.suggestion(student)}")
        return person

    def register(self, student: str, name: str = "", other_ids: Iterable[str] = ()) -> Person:
        """Return the person who has exactly this id, as on a folder or in the gradebook. They may be new."""
        person = self._by_exact_id.get(student)
        new_ids = [other for other in other_ids if not self._by_key.get(key(other))]
        if person and not new_ids and (person.name or not name):
            return person
        return self._unite([person], student, new_ids, (person and person.name) or name)

    def meet(self, ids: list[str], name: str = "") -> Person:
        """Return the person who has these ids. A newcomer goes by the first, and two who have them become one."""
        known = [self.with_id(student) or self.with_id(_safe(student)) for student in ids]
        return self._unite(known, _safe(ids[0]), ids, name)

    def _unite(self, candidates: list[Person | None], new_id: str, ids: list[str], name: str) -> Person:
        """Make one person of the candidates, or a new one if there is none, and give them these ids and this name."""
        person, *others = list(dict.fromkeys(filter(None, candidates))) or [Person(new_id)]
        for other in others:
            del self.by_id[other.id]
            for known_as in other.ids:
                self._by_key[key(known_as)] = [each for each in self._by_key[key(known_as)] if each is not other]
            ids = [*ids, *other.ids]
            person.name = person.name or other.name
            person.enrolled |= other.enrolled
            person.listed |= other.listed
            person.registered |= other.registered
        person.name = name or person.name
        person.other_ids += [each for each in dict.fromkeys(ids) if each not in person.ids]
        self.by_id[person.id] = person
        self._by_name[_unaccented(person.name)].add(person.id)
        for known_as in person.ids:
            self._by_exact_id[known_as] = person
            if person not in self._by_key[key(known_as)]:
                self._by_key[key(known_as)].append(person)
        return person
