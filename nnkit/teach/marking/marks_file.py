"""Read the file that a marking page saves."""

import json
from dataclasses import dataclass
from pathlib import Path

import msgspec

from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.records.digests import digest_of
from nnkit.teach.records.edits import Edit, Item, Verdict, edit_from

FORMAT, VERSION = "nnkit marks", 1
MOST_BYTES = 20 * 2**20
AGAIN = "Open the marking page, which has kept the work, and press Save again."


@dataclass(frozen=True)
class MarksFile:
    path: Path
    marker: str
    edits: list[Edit]


def _no_number(word: str) -> None:
    raise ValueError(f"{word} is no number")


def _fields(path: Path) -> Json:
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if content.lstrip().lower().startswith((b"<!doctype", b"<html")):
        raise UserError(f"{path} is a web page, and not the marks. {AGAIN} That gives a .json file.")
    if content.startswith(b"PK"):
        raise UserError(f"{path} is a zip. Unpack it, and give the .json files that are in it.")
    if len(content) > MOST_BYTES:
        raise UserError(f"{path} is over {MOST_BYTES // 2**20} MB, which no marking page saves.")
    try:
        return json.loads(content, parse_constant=_no_number)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is cut short, or is not a file of marks ({error}). {AGAIN}") from None


def queue_id(state: AssignmentState) -> str:
    """Return the id that an assignment's pages carry, which is the same in every copy of the course."""
    return str(state.records.setting("queue") or digest_of([state.seed, "marking"])[:16])


def read(path: Path, assignment: str, queue: str, cards: set[str]) -> MarksFile:
    """Read a file. Refuse one that is damaged, or that has neither this `queue` nor any of these `cards`."""
    fields = _fields(path)
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise UserError(f"{path} is not a file that a marking page saved.")
    if fields.get("version") != VERSION:
        raise UserError(f"{path} is from a newer nnkit. Upgrade nnkit to import it.")
    try:
        marker, edits = (
            str(fields["marker"]),
            [edit_from(each) for each in json.loads(_whole_characters(fields["edits"]))],
        )
    except (msgspec.ValidationError, LookupError, TypeError) as error:
        raise UserError(f"{path} is damaged ({str(error)[:100]}). {AGAIN}") from None
    if fields.get("pile") != queue and not cards & {edit.on for edit in edits}:
        if fields.get("assignment") != assignment:
            raise UserError(f"{path} has marks for {fields.get('assignment')!r}, and not for {assignment}.")
        raise UserError(f"{path} has marks for another course's {assignment}. Import it where its page was made.")
    items = {edit.on for edit in edits if isinstance(edit.value, Item)} - cards
    verdicts = [edit.value for edit in edits if edit.on not in items]
    if not all(isinstance(each, Verdict) and items.issuperset(each.items) for each in verdicts):
        raise UserError(f"{path} is damaged: a mark uses a rubric item that is not there. {AGAIN}")
    return MarksFile(path, marker, edits)


def _whole_characters(value: Json) -> bytes:
    """Encode JSON without the half of an emoji that a browser can leave in a comment."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")
