"""Find nbgrader's markers, such as BEGIN SOLUTION, that are unmatched, misplaced or misspelt."""

import logging
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import permutations
from typing import Literal

from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from traitlets.config import Config

SILENT = logging.Logger("nbgrader, asked about one cell", logging.CRITICAL)  # it would log the cell's whole source

# The words of a line that was meant as a marker, run together. Each may be misspelt by a letter or two.
OPENINGS = ("begin", "start", "beginning")
CLOSINGS = ("end", "ends", "stop")  # too short to be known when misspelt
CODE_SECRETS = ("solution", "solutions", "hiddentest", "hiddentests")
SECRETS = (*CODE_SECRETS, "markscheme", "markingscheme", "markingguide", "modelanswer")
SHORT_SECRETS = ("hidden", "sol", "soln", "answer", "secret", "secrettests", "private", "privatetests", "rubric")
LIKENESS = 0.75
LONGEST_LINE = 200

Mismatch = Literal["nested", "unclosed", "unopened"]


@dataclass(frozen=True)
class Region:
    """A kind of secret lines between two markers, which `step` takes out of a cell of the panel's type `home`."""

    begin: str
    end: str
    home: str
    step: preprocessors.NbGraderPreprocessor

    def mismatches(self, text: str) -> Iterator[Mismatch]:
        """Pair the markers as nbgrader does, and report those that have no partner."""
        is_open = False
        for line in text.split("\n"):
            if self.begin in line:
                if is_open:
                    yield "nested"
                is_open = True
            elif self.end in line:
                if not is_open:
                    yield "unopened"
                is_open = False
        if is_open:
            yield "unclosed"


def regions(config: Config) -> list[Region]:
    """List the regions with the course's own markers, in the order in which nbgrader takes them out."""
    solutions = preprocessors.ClearSolutions(config=config, log=SILENT)
    tests = preprocessors.ClearHiddenTests(config=config, log=SILENT)
    schemes = preprocessors.ClearMarkScheme(config=config, log=SILENT)
    return [
        Region(solutions.begin_solution_delimeter, solutions.end_solution_delimeter, "Autograded answer", solutions),
        Region(tests.begin_test_delimeter, tests.end_test_delimeter, "Autograder tests", tests),
        Region(schemes.begin_mark_scheme_delimeter, schemes.end_mark_scheme_delimeter, "Manually graded task", schemes),
    ]


def refusal(cell: NotebookNode, kinds: list[Region]) -> str | None:
    """Say why nbgrader refuses a cell's markers, if it does. It is asked itself, so that all that it takes is taken."""
    cell = deepcopy(cell)
    for region in kinds:
        text = cell.source
        try:
            region.step.preprocess_cell(cell, {"language": "python"}, 0)
        except RuntimeError:
            mismatches = set(region.mismatches(text))
            if "nested" in mismatches:
                return f"has {region.begin} twice, with no {region.end} between them."
            if "unclosed" in mismatches:
                return f"has {region.begin} with no {region.end} after it."
            if isinstance(region.step, preprocessors.ClearMarkScheme) and utils.is_task(cell):
                return "has a pasted picture in its mark scheme, which nbgrader would hand out. Link to a file instead."
            return f"has {region.begin}, so its type in the Create Assignment panel should be {region.home}."
    return None


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]+", text.lower()) if word not in ("of", "the")]


def _is_near(letters: str, words: tuple[str, ...]) -> bool:
    as_long = [word for word in words if abs(len(word) - len(letters)) <= 1]
    return bool(get_close_matches(letters, as_long, 1, LIKENESS))


def _spell_a_marker(letters: str) -> bool:
    """Are these letters a word for an edge and a word for a secret, in either order?"""
    for size in range(3, 10):
        for edge, secret in ((letters[:size], letters[size:]), (letters[-size:], letters[:-size])):
            is_edge = edge in CLOSINGS or (size > 3 and _is_near(edge, OPENINGS))
            if is_edge and (secret in SHORT_SECRETS or _is_near(secret, SECRETS)):
                return True
    return False


def _is_meant_as_marker(line: str, own: tuple[str, ...]) -> bool:
    """Is a line, or its comment, nothing but a marker? One that opens with BEGIN or END may also have a remark."""
    *code, text = re.split(r"#|<!--", line, maxsplit=1)
    if not code and not text.isupper() and not re.fullmatch(r"[\W_]*[\w -]+[\W_]*", text):
        return False  # a sentence, or code such as `end = solution`
    words = _words(text)
    letters, orders = "".join(words), permutations(words) if len(words) <= 3 else [tuple(words)]
    if len(letters) <= 30 and (
        any(_spell_a_marker("".join(each)) for each in orders) or get_close_matches(letters, own, 1, 0.9)
    ):
        return True
    is_edge = bool(words) and (words[0] == "end" or _is_near(words[0], ("begin",)))
    return is_edge and any(_is_near("".join(words[1:end]), SECRETS) for end in (2, 3))


def first_in(text: str, kinds: list[Region] | None = None) -> str | None:
    """Find the first line that is, or was meant as, a marker. `kinds` adds the course's own markers."""
    own = tuple("".join(_words(marker)) for region in kinds or [] for marker in (region.begin, region.end))
    lines = (line.strip()[:LONGEST_LINE] for line in text.splitlines())
    return next((line for line in lines if _is_meant_as_marker(line, own)), None)


def _heads_unmarked_code(source: str) -> str | None:
    """Find a comment such as `### HIDDEN TESTS`, with neither BEGIN nor END, that has code under it."""
    for heading in re.finditer(r"^ *##+(.*)\n(?=(?:.*\n)*? *[^#\s])", source, re.MULTILINE):
        if heading[1].isupper() and _is_near("".join(_words(heading[1])), CODE_SECRETS):
            return heading[0].strip()
    return None


def leak(cell: NotebookNode, shown: str, kinds: list[Region]) -> str | None:
    """Say what is wrong with markers that nbgrader takes without a word. `shown` is the students' text of the cell."""
    is_cleared_whole = utils.is_solution(cell) and kinds[0].begin not in cell.source
    marker = first_in(cell.source if is_cleared_whole else shown, kinds)
    if marker is None and cell.cell_type == "code" and cell.source == shown:
        marker = _heads_unmarked_code(shown)
    if marker:
        known = ", ".join(region.begin for region in kinds)
        return f"has {marker!r}, which hides nothing there. nbgrader knows only {known}, each in its own type of cell."
    for region in kinds:
        if "unopened" in region.mismatches(cell.source):
            return f"has {region.end} with no {region.begin}, so the lines above it would be handed out."
    return None
