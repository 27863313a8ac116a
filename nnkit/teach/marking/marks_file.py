"""Read the file that a marking page saves."""

import json
from dataclasses import dataclass
from pathlib import Path

from jsonschema import Draft202012Validator

from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.grading.pile import VERSION, Edit, Pile, Verdict, edit_from

FORMAT = "nnkit marks"
MOST_BYTES = 20 * 2**20
AGAIN = "Open the marking page, which has kept the work, and press Save again."


def _record(**fields: Json) -> Json:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _list(each: Json) -> Json:
    return {"type": "array", "items": each}


NAME, TEXT, SWITCH = {"type": "string", "maxLength": 60}, {"type": "string"}, {"type": "boolean"}
POINTS, TIME = {"type": "number", "minimum": -1e6, "maximum": 1e6}, {"type": "number"}
ITEM = _record(question=TEXT, text=TEXT, points=POINTS, order=TIME, removed=SWITCH)
VERDICT = _record(
    items=_list(NAME) | {"uniqueItems": True},
    typed=POINTS | {"type": ["number", "null"]},
    comment=TEXT,
    out_of=POINTS | {"minimum": 0},
    over=_list(POINTS),
    ask=SWITCH,
)
CLOCK = {"type": "object", "additionalProperties": {"type": "integer", "minimum": 1}}
EDIT = _record(
    on=NAME, clock=CLOCK, by=NAME, at=TIME, value={"if": {"required": ["question"]}, "then": ITEM, "else": VERDICT}
)
FILE = _record(format=NAME, version={"const": VERSION}, pile=NAME, assignment=TEXT, marker=NAME, edits=_list(EDIT))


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


def read(path: Path, assignment: str, pile: Pile) -> MarksFile:
    """Refuses a file that is damaged, or that was saved from any page but one of this pile's."""
    fields = _fields(path)
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise UserError(f"{path} is not a file that a marking page saved.")
    if isinstance(fields.get("version"), int) and fields["version"] > VERSION:
        raise UserError(f"{path} is from a newer nnkit. Upgrade nnkit to import it.")
    if fault := next(Draft202012Validator(FILE).iter_errors(fields), None):
        raise UserError(f"{path} is damaged at {fault.json_path}: {fault.message[:100]}. {AGAIN}")
    if fields["pile"] != pile.id and fields["assignment"] != assignment:
        raise UserError(f"{path} has marks for {fields['assignment']!r}, and not for {assignment}.")
    if fields["pile"] != pile.id:
        raise UserError(
            f"{path} has marks for another course's {assignment}, or for another copy of this course. "
            "Import it in the folder where its page was made."
        )
    edits = [edit_from(each) for each in json.loads(_whole_characters(fields["edits"]))]
    items = {edit.on for edit in edits if edit.clock and not isinstance(edit.value, Verdict)}
    items |= {on for on, versions in pile.edits.items() if not isinstance(versions[0].value, Verdict)}
    for edit in edits:
        if isinstance(edit.value, Verdict) and not items.issuperset(edit.value.items):
            raise UserError(f"{path} is damaged: a mark uses a rubric item that is not there. {AGAIN}")
    return MarksFile(path, fields["marker"], edits)


def _whole_characters(value: Json) -> bytes:
    """Half of an emoji, which a browser can leave in a comment, could not be stored."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")
