"""Make students' ids and names comparable, however an LMS or a spreadsheet has written them."""

import re
import unicodedata


def key(text: str) -> str:
    """Return an id or a title without case, spacing, a leading #, or the zeros that a spreadsheet drops or adds."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).lstrip("#")
    digits = text.removesuffix(".0")
    if digits.isdigit():
        return digits.lstrip("0") or "0"
    return text


def name_key(name: str) -> str:
    """Return a name's letters, accents and digits. A file's name cannot hold all the rest."""
    return "".join(character for character in key(name) if unicodedata.category(character)[0] in "LMN")


def words(name: str) -> tuple[str, ...]:
    """Return the `name_key` of each word in a name."""
    return tuple(filter(None, map(name_key, re.split(r"[\s_]+", name))))


def given_name_first(name: str) -> str:
    """Turn "Quill, Ada" into "Ada Quill", and leave any other name as it is."""
    family, _, given = name.partition(", ")
    return f"{given} {family}" if name.count(", ") == 1 else name
