"""Find the traits of a written answer, or of a comment."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import snowballstemmer

from nnkit.teach.similarity.traits import Trait, TraitKind, trait

# A character is a word where there are no spaces. A TeX command, or a link to a picture, is no word at all.
WORD = re.compile(r"\\[a-zA-Z]+|!\[[^\]\n]{0,200}\]\([^)\s]*\)|(?P<word>[\u3040-\u9fff]|[^\W_]+(?:['’][a-z]+)?)")
FORMULA = re.compile(r"\$\$[^$]{0,1000}\$\$|\$[^$]{0,300}\$|`[^`\n]{0,200}`")
QUOTED_CODE = re.compile(r"`+([^`]+)`+")
STOP_TEXT = """a about after again all also an and any are as at be because been being both but by can could did do
does each for from get gets had has have here how i if in into is it its just may me more my no not of on once one only
or our so some still such than that the their them then there these they this those to too two up us very was we were
what when where which while why will with would you your"""
STOP_WORDS = frozenset(STOP_TEXT.split())
NEAR = 3  # words this far apart, not counting stop words, still stand together
_STEMMER = snowballstemmer.stemmer("english")


class Word(NamedTuple):
    stem: str
    start: int
    end: int
    is_plain: bool  # is it a word of the language, and not a number or part of a formula?
    is_stop_word: bool


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Return a word's stem, which is the same for "Separates" and "separating"."""
    folded = unicodedata.normalize("NFKC", word[:40]).casefold().replace("’", "'")
    return folded if folded in STOP_WORDS else _STEMMER.stemWord(folded)


def words(text: str, offset: int = 0) -> list[Word]:
    """Split a text into words. `offset` is where the text begins in its answer."""
    outside_formulas = FORMULA.sub(lambda formula: " " * len(formula[0]), text)
    found = []
    for match in WORD.finditer(text):
        if word := match["word"]:
            stemmed = stem(word)
            is_symbol = word.isascii() and (len(word) == 1 or any(map(str.isdigit, word)))
            is_plain = not is_symbol and outside_formulas[match.start()] != " "
            found.append(Word(stemmed, offset + match.start(), offset + match.end(), is_plain, stemmed in STOP_WORDS))
    return found


def runs(found: list[Word], length: int) -> Iterator[list[Word]]:
    """Yield every run of so many words."""
    return (found[i : i + length] for i in range(len(found) - length + 1))


def traits(text: str, offset: int = 0) -> Iterator[Trait]:
    """Yield a text's phrases, which show pasting, and its keywords, which survive a change of word order."""
    found = words(text, offset)
    for first, second, third in runs(found, 3):
        if first.is_plain + second.is_plain + third.is_plain >= 2:
            yield trait(TraitKind.PHRASE, (first.stem, second.stem, third.stem), first.start, third.end)
    keywords = [word for word in found if word.is_plain and not word.is_stop_word]
    for i, word in enumerate(keywords):
        yield trait(TraitKind.KEYWORD, word.stem, word.start, word.end)
        for later in keywords[i + 1 : i + 1 + NEAR]:
            yield trait(TraitKind.KEYWORD, frozenset((word.stem, later.stem)), word.start, later.end)
