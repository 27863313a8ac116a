"""Match the students of a download, or of a roster, with the people whom the course knows."""

from collections import defaultdict

from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.lms import plain, roster
from nnkit.teach.lms.interface import Owner
from nnkit.teach.lms.roster import Roster
from nnkit.teach.records.people import People, Person
from nnkit.teach.tables.names import key


def _ids(row: roster.RosterRow, listing: Roster) -> list[str]:
    """List the ids that mean this row and no other. Moodle's identifier holds for one assignment only."""
    lasting = (value for title, value in row.ids.items() if title != "identifier")
    return [value.lstrip("#") for value in lasting if listing.find(value) == [row]]


def _is_a_namesake(person: Person, ids: list[str]) -> bool:
    """Does somebody who goes by their name have quite other ids than this row of a roster, which has that name?"""
    if key(person.id) != key(person.name) or not person.enrolled:
        return False
    theirs = {key(other) for other in person.other_ids} - {key(person.name)}
    return bool(theirs and ids) and not theirs & set(map(key, ids))


def _by_shorter_name(people: People, student: str) -> Person | None:
    """Find Ana for `ana_2026_10_03`, if the course knows her."""
    while plain.AFTERTHOUGHT.search(student):
        student = plain.AFTERTHOUGHT.sub("", student)
        if person := people.find(student):
            return person
    return None


def person_for(owner: Owner, people: People, listing: Roster | None) -> Person:
    ids = [owner.id, *owner.other_ids]
    rows = listing.find(owner.id) if listing else []
    if listing and len(rows) == 1:
        known, row_ids = people.with_id(owner.id), _ids(rows[0], listing)
        if known and _is_a_namesake(known, row_ids):
            return people.meet(row_ids, rows[0].name)
        return people.meet([*ids, *row_ids], rows[0].name or owner.name)
    if not rows and not any(map(people.with_id, ids)):
        known = people.find(owner.id) or _by_shorter_name(people, owner.id)
        if known:
            return known
    return people.meet(ids, owner.name)


def is_shared(owner: Owner, people: People, listing: Roster | None) -> bool:
    """Is the owner known by a name that several students have?"""
    rows = listing.find(owner.id) if listing else []
    return len(rows) > 1 or (not rows and len(people.named(owner.id)) > 1)


def enrol(people: People, listing: Roster, *, newcomers: bool) -> None:
    """Learn everybody's name and other ids. With `newcomers`, the roster becomes the class, whoever is on it."""
    known_as = defaultdict(list)
    for person in people.by_id.values():
        rows = listing.find(person.id)
        if len(rows) == 1 and not _is_a_namesake(person, _ids(rows[0], listing)):
            known_as[rows[0].row].append(person.id)
        if newcomers:
            person.listed = False
    for row in listing.people:
        ids = [*known_as[row.row], *_ids(row, listing)]
        if people.is_erased(*ids, row.id):
            continue
        if not any(map(people.with_id, ids)):
            if not newcomers:
                continue
            goes_by_name = listing.by_name and listing.find(row.name) == [row] and not people.with_id(row.name)
            ids = [row.name, *ids] if goes_by_name else ids or [row.id]
        person = people.meet(ids, row.name)
        if newcomers or people.has_roster:
            person.enrolled = True
        person.listed |= newcomers


def recognise(state: AssignmentState, listing: Roster) -> None:
    """Learn from a roster the ids of those whom the course knows, and meet those whom only an adjustment names."""
    enrol(state.people, listing, newcomers=False)
    for student in (row.student for row in state.adjustment_rows):
        if not state.people.find(student) and not state.people.is_erased(student) and len(listing.find(student)) == 1:
            person_for(Owner(student), state.people, listing).enrolled = state.people.has_roster
