"""The people of a course. Each has one identity, whichever of their ids a file carries."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from nnkit.runtime.notebooks.errors import UserError
from nnkit.storage import atomic
from nnkit.teach import files
from nnkit.teach.tables.spelling import suggestion


def _key(text: str) -> str:
    """What is compared: not case, spacing, a leading #, or the zeros that a spreadsheet drops or adds."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).lstrip("#")
    digits = text.removesuffix(".0")
    return (digits.lstrip("0") or "0") if digits.isdigit() else text


def _unaccented(name: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", _key(name)) if not unicodedata.combining(letter))


def _safe(student: str) -> str:
    """An id that can be a folder's name, and is text on formgrader's pages."""
    return files.short_name(re.sub(r"""[<>:"/\\|?*\x00-\x1f]|^[. ]+|[. ]+$""", "_", student)[:100]) or "_"


@dataclass
class Person:
    id: str  # what the gradebook, the folders and the reports call them
    name: str = ""
    other_ids: list[str] = field(default_factory=list)
    former_ids: list[str] = field(default_factory=list)  # under which work was kept before they were known to be one
    enrolled: bool = False  # have they been on any roster?
    listed: bool = False  # were they on the latest?


class People:
    """Everybody whom the course has met. Changes last once they are saved."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.by_id: dict[str, Person] = {}
        self._by_key: dict[str, list[Person]] = defaultdict(list)
        self._by_name: dict[str, set[str]] = defaultdict(set)  # the ids of all who have had each name
        self._former: dict[str, Person] = {}
        for fields in files.read_json(path) or []:
            self._enter(Person(**fields))

    def save(self) -> None:
        atomic.write(self._path, json.dumps([asdict(person) for person in self.by_id.values()], indent=1))

    def _enter(self, person: Person) -> Person:
        self.by_id[person.id] = person
        self._by_name[_unaccented(person.name)].add(person.id)
        self._former |= dict.fromkeys(person.former_ids, person)
        for known_as in (person.id, *person.other_ids):
            if person not in self._by_key[_key(known_as)]:
                self._by_key[_key(known_as)].append(person)
        return person

    def with_id(self, student: str) -> Person | None:
        """The one person who has this id."""
        if student in self.by_id:
            return self.by_id[student]
        found = self._by_key.get(_key(student), [])
        return found[0] if len(found) == 1 else None

    def named(self, name: str) -> list[Person]:
        """Those who have this name or, failing that, those on a roster who have it but for accents."""
        ids = sorted(self._by_name.get(_unaccented(name), set()) & self.by_id.keys())
        people = [self.by_id[student] for student in ids if self.by_id[student].name]
        exact = [person for person in people if _key(person.name) == _key(name)]
        alike = [person for person in people if person.enrolled and _unaccented(person.name) == _unaccented(name)]
        return exact or alike

    def suggestion(self, student: str) -> str:
        """A sentence that offers the nearest id or name, if any is near."""
        known = [each for person in self.by_id.values() for each in (person.id, person.name, *person.other_ids)]
        return suggestion(student, filter(None, known))

    def find(self, student: str) -> Person | None:
        """The one person who has this id or, failing that, this name."""
        if person := self.with_id(student):
            return person
        named = self.named(student)
        return named[0] if len(named) == 1 else None

    def known(self, student: str) -> Person:
        """`find`, for an id that the instructor has typed."""
        person = self.find(student)
        if person is None:
            raise UserError(f"{student!r} is no one student whom the course knows.{self.suggestion(student)}")
        return person

    def register(self, student: str, name: str = "", other_ids: Iterable[str] = ()) -> Person:
        """Somebody who has a folder or a row in the gradebook under exactly this id."""
        if student in self._former:
            return self._former[student]
        if student not in self.by_id:
            owners = [person for person in self._by_key.get(_key(student), []) if student in person.other_ids]
            self._enter(Person(student))
            if len(owners) == 1:
                self._merge(self.by_id[student], owners[0])
                return owners[0]
        person = self.by_id[student]
        person.name = person.name or name
        person.other_ids += [other for other in other_ids if not self._by_key.get(_key(other))]
        return self._enter(person)

    def meet(self, ids: list[str], name: str = "") -> Person:
        """The person who has all of these ids. A newcomer goes by the first, and two who share them become one."""
        known: list[Person] = []
        for student in ids:
            person = self.with_id(student) or self.with_id(_safe(student))
            if person and person not in known:
                known.append(person)
        person = known[0] if known else Person(_safe(ids[0]))
        for other in known[1:]:
            self._merge(other, person)
        person.name = name or person.name
        person.other_ids += [other for other in dict.fromkeys(ids) if other not in (person.id, *person.other_ids)]
        return self._enter(person)

    def _merge(self, other: Person, person: Person) -> None:
        del self.by_id[other.id]
        for known_as in (other.id, *other.other_ids):
            self._by_key[_key(known_as)] = [each for each in self._by_key[_key(known_as)] if each is not other]
        person.other_ids = list(dict.fromkeys([*person.other_ids, other.id, *other.other_ids]))
        person.former_ids += [other.id, *other.former_ids]
        person.name = person.name or other.name
        person.enrolled |= other.enrolled
        person.listed |= other.listed
        self._enter(person)
