"""Strike names and ids out of what a student wrote, and leave the answer as it is.

A name may also be a word of the subject, as Adam and Max are. A word that the course's own notebooks use is therefore
struck out only where it stands as a signature.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise, permutations

from nnkit.teach.records.people import Person

STRUCK = "▒▒▒"
WORD = re.compile(r"(?:[^\W\d_][\u0300-\u036f]*)+|\d+")
MOST_WORDS, WIDEST_GAP = 8, 3  # in one name or id, and the characters between two of them
PERSONAL = [  # whoever they belong to. The first group is kept.
    re.compile(
        r"()(?<![\w.+-])[\w.+-]{2,64}@(?:[\w-]{2,63}\.){1,5}(?:[a-z]{2}|com|edu|org|net|gov|info)(?![\w(.]\w|\w)"
    ),
    re.compile(r"((?:/home|/Users|\\Users)[/\\]+)(?:[^/\\\n]{1,40}(?=[/\\])|[\w.-]+)"),
    re.compile(
        r"(?im)^([\W_]{0,6}(?:(?:my |full |student )?names?|authors?|student)[*_ ]{0,4}:[*_ ]{0,4})[^\n,;.]{1,40}$"
    ),
    re.compile(r"(?i)(\b(?:student|candidate|matric\w{0,8})[ _](?:id|no|number)\b[\W_]{0,6}(?:is )?)[a-z]{0,4}\d\w*"),
]
SIGNED = re.compile(r"(?i)(?:\b(?:name\W{1,4}|name is |i am |i'm |(?:written|answer|answered) by ))\Z")
LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})  # Unicode keeps these whole


@lru_cache(maxsize=50_000)
def _plain(word: str) -> str:
    """Without case or accents."""
    letters = unicodedata.normalize("NFKD", word.casefold().translate(LETTERS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words(text: str) -> list[str]:
    return [_plain(word) for word in WORD.findall(text)]


def _ids(person: Person) -> set[str]:
    """An e-mail address gives its first half too."""
    known = [person.id, *person.other_ids]
    return {"".join(words(form)) for each in known for form in (each, each.partition("@")[0])} - {""}


def _parts(person: Person) -> set[str]:
    """The single words of their name, and of ids such as ana.quill."""
    logins = [each.partition("@")[0] for each in (person.id, *person.other_ids)]
    from_ids = {word for login in logins for word in words(login) if len(word) > 2}
    return {word for word in {*words(person.name), *from_ids} if len(word) > 1 and not word.isdigit()}


def _full_names(person: Person) -> set[str]:
    """Run together, in each order that a roster or a file's name might have."""
    name = words(person.name)
    turned = {"".join(name[i:] + name[:i]) for i in range(len(name))} if len(name) > 1 else set()
    pairs = permutations([word for word in name[:MOST_WORDS] if not word.isdigit()], 2)
    return turned | {first + second for first, second in pairs}


def _wide_names(person: Person) -> set[str]:
    """The whole of a Chinese, Japanese or Korean name, in either order. No space sets one apart in a sentence."""
    parts = [part for part in WORD.findall(person.name) if unicodedata.east_asian_width(part[0]) == "W"]
    return {name for name in ("".join(parts), "".join(reversed(parts))) if len(name) > 1}


def _is_signature(text: str, start: int, end: int) -> bool:
    """Is the word introduced as a name, or alone on its line, or after a dash at the line's end?"""
    before, after = text[max(0, start - 40) : start].rpartition("\n")[2], text[end : end + 40].partition("\n")[0]
    ends_line = not WORD.search(after) and text[start].isupper()
    stands_alone = not WORD.search(before) or bool(re.search(r"(?:[.!?] +[-–—~]+|\bby) ?\Z", before))
    return bool(SIGNED.search(before)) or (ends_line and stands_alone)


def _is_in_number(text: str, start: int, end: int) -> bool:
    return bool(re.fullmatch(r"\d\.", text[max(0, start - 2) : start]) or re.match(r"\.\d", text[end : end + 2]))


class Censor:
    """Knows the whole class, since students name their friends too. `vocabulary` has the words of the course."""

    def __init__(self, people: Iterable[Person], vocabulary: set[str]) -> None:
        people = list(people)
        bearers = Counter(part for person in people for part in _parts(person))
        common = {part for part, count in bearers.items() if count > max(10, len(people) / 2)}  # such as "student"
        self.vocabulary, self.common = vocabulary, common
        self.parts = set(bearers) - common - vocabulary
        self.whole = {each for person in people for each in _full_names(person) | _ids(person) if len(each) > 4}
        self.whole -= vocabulary | set(bearers) | {first + second for first, second in permutations(common, 2)}
        self.wide = sorted({name for person in people for name in _wide_names(person)}, key=len, reverse=True)

    def _is_name(self, text: str, word: re.Match[str], own: set[str]) -> bool:
        plain = _plain(word[0])
        if plain.isdigit():
            return (plain in own or plain in self.whole) and not _is_in_number(text, *word.span())
        if plain in own and (plain in self.vocabulary or (len(plain) < 3 and word[0].islower())):
            return _is_signature(text, *word.span())
        begins_sentence = not re.search(r"[\w,] \Z", text[max(0, word.start() - 2) : word.start()])
        is_friend = plain in self.parts and word[0].istitle() and (len(plain) > 2 or not begins_sentence)
        return plain in own or plain in self.whole or is_friend

    def _length_of_name(self, text: str, run: list[re.Match[str]], own: set[str]) -> int:
        """How many words at the start of `run` are one name or id."""
        length, joined = int(self._is_name(text, run[0], own)), _plain(run[0][0])
        for count, (last, word) in enumerate(pairwise(run), 2):
            gap = text[last.end() : word.start()]
            joined += _plain(word[0])
            if len(gap) > WIDEST_GAP or "\n" in gap or (joined.isdigit() and gap != "-"):
                break
            is_own = joined in own and (not joined.isalpha() or (run[0][0].istitle() and word[0].istitle()))
            if is_own or joined in self.whole:
                length = count
        return length

    def _own(self, authors: list[Person]) -> set[str]:
        """What only the authors' own text is searched for, since in another's it would be a word or a number."""
        own = set()
        for person in authors:
            own |= _parts(person) | _full_names(person) | {each for each in _ids(person) if len(each) > 2}
            for first, second in permutations(_parts(person) - self.common, 2):
                own |= {login for login in (first[0] + second, second + first[0]) if len(login) > 5}
        return own - self.common

    def without_names(self, text: str, authors: list[Person]) -> str:
        own = self._own(authors)
        for pattern in PERSONAL:
            text = pattern.sub(rf"\g<1>{STRUCK}", text)
        for name in [*self.wide, *(part for person in authors for part in person.name.split())]:
            if len(name) > 1 and unicodedata.east_asian_width(name[0]) == "W":
                text = text.replace(name, STRUCK)
        found, kept, end, i = list(WORD.finditer(text)), [], 0, 0
        while i < len(found):
            length = self._length_of_name(text, found[i : i + MOST_WORDS], own)
            if length:
                kept += [text[end : found[i].start()], STRUCK]
                end = found[i + length - 1].end()
            i += length or 1
        return "".join([*kept, text[end:]])
