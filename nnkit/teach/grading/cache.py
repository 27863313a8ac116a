"""What nnkit has worked out about each student, kept in .nnkit/ to save time. Whatever is lost is worked out again."""

import json
from pathlib import Path

import msgspec

from nnkit.storage import atomic
from nnkit.teach.grading.notices import Kind, Notice
from nnkit.teach.records.kinds import Problem
from nnkit.teach.records.store import CACHE

NOT_HANDED_IN = "none"


class Choice(msgspec.Struct, frozen=True):
    """Which hand-ins count: one for each worksheet. If none does, `problem` says why."""

    among: str  # a digest of the hand-ins that there were to choose from
    counted: dict[str, tuple[str, str]]  # each one's student and key, by the worksheet's name
    notices: list[Notice]
    problem: Problem | None = None
    files: dict[str, str] = {}  # what belongs in submitted/: each file's path among the records, by its name there
    passed_over: list[str] = []  # files that lost to work which came no later than they did
    unordered: dict[str, dict[str, str]] = {}  # for each worksheet, the rivals' labels, by their digests
    group_mates: dict[str, str] = {}  # whose a rival is, if it is another member's and is known to be the earlier


class Answers(msgspec.Struct, frozen=True):
    """Says which answers a notebook has, so that marks by hand can be matched to them."""

    works: list[str] = []  # digests that stand for the whole notebook
    digests: dict[str, str] = {}  # by cell


class ExerciseOutcome(msgspec.Struct, frozen=True, omit_defaults=True):
    """How the first of an exercise's tests that fails ended, with the answer. For one that passed there is no more."""

    status: str
    mistake: str | None = None
    behaviour: str = ""
    message: str = ""
    code: str = ""


class NotebookGrades(msgspec.Struct, frozen=True):
    """One notebook's automatic marks, by the cells' names. A cell that a person must mark has none."""

    scores: dict[str, float | None]
    answers: Answers
    source: str = ""  # the digest of what in the source decides automatic marks
    blank: list[str] = []
    outcomes: dict[str, ExerciseOutcome] = {}  # by exercise
    notices: list[Notice] = []
    not_judged: dict[str, str] = {}  # the tests that the solutions fail, each with why
    missing_modules: list[str] = []
    totals: dict[str, float] = {}  # the automatic total of this work and of its rivals, by their digests


class StudentCache(msgspec.Struct):
    choice: Choice | None = None
    choice_basis: str = ""  # a digest of the source, the time zone and nnkit, when the choice was made
    notebooks: dict[str, NotebookGrades] = {}
    basis: str = ""  # a digest of all that went into their run, but for the work
    fault: str = ""  # what kept the chosen work from being marked
    submitted: dict[str, str] | None = None  # each file's digest, as their folder in submitted/ was last seen
    submitted_from: str = ""  # a digest of what nnkit filled that folder from
    handed_in: list[str] = []  # the digests of the hand-ins in their folder in handed-in/
    feedback_from: str = ""  # a digest of what their feedback was made from


class Cache(dict[str, StudentCache]):
    """One assignment's, by student."""

    def __init__(self, root: Path, assignment: str) -> None:
        self.folder = root / CACHE / assignment

    def __missing__(self, student: str) -> StudentCache:
        try:
            found = msgspec.convert(json.loads(self.path(student).read_bytes()), StudentCache)
        except (FileNotFoundError, ValueError, msgspec.ValidationError):
            found = StudentCache()
        notices = [each for part in (found.choice, *found.notebooks.values()) if part for each in part.notices]
        self[student] = found if all(each.code in Kind.__members__ for each in notices) else StudentCache()
        return self[student]

    def path(self, student: str) -> Path:
        return self.folder / f"{student}.json"

    def save(self, student: str) -> None:
        atomic.write(self.path(student), json.dumps(msgspec.to_builtins(self[student])), durable=False)
