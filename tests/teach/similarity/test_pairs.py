"""Who is listed, in classes of made-up students."""

import random
import re
from itertools import combinations

import pytest

from benchmarks import writers
from benchmarks.writers import Writer
from nnkit.teach.similarity import pairs
from nnkit.teach.similarity.profiles import Profiler

HONEST = writers.read("tuned-1")
SOURCE = HONEST[2]


@pytest.fixture(scope="module")
def sources(sources_of):
    return sources_of(writers.CHAPTER)


@pytest.fixture(scope="module")
def listed(sources):
    profiler, profiles = Profiler([sources]), {}

    def listed(students, mates=()):
        for student in students:
            if repr(student) not in profiles:
                profiles[repr(student)] = profiler.profile(student.answers)
        found = pairs.find([profiles[repr(each)] for each in students], list(mates), len(profiler.questions))
        return {frozenset((students[pair.one].id, students[pair.other].id)) for pair in found}

    return listed


def copier(number, cells=SOURCE.cells):
    return Writer(f"copier {number}", writers.disguised(cells, random.Random(number)))


def among(*students):
    return set(map(frozenset, combinations([student.id for student in students], 2)))


@pytest.mark.parametrize("size", [1, 2, 3, 7, 14])
def test_an_honest_class_has_no_pairs(listed, size):
    assert not any(listed(HONEST[start : start + size]) for start in range(0, 14, size))


@pytest.mark.parametrize(("honest", "copiers"), [(1, 1), (1, 2), (4, 1), (4, 2), (12, 1), (12, 3), (12, 8)])
def test_disguised_copies_are_listed_in_classes_and_rings_of_any_size(listed, honest, copiers):
    ring = [copier(number) for number in range(copiers)]
    assert listed(HONEST[2 : 2 + honest] + ring) == among(SOURCE, *ring)


def test_two_disguised_answers_in_otherwise_honest_work_are_enough(listed):
    taken = copier(0, {name: SOURCE.cells[name] for name in ("perceptron", "ramp")})
    student = Writer("copier", HONEST[0].cells | taken.cells)
    assert listed([*HONEST[1:], student]) == among(SOURCE, student)


def test_a_pasted_paragraph_is_enough(listed):
    student = Writer("copier", HONEST[0].cells | {writers.WRITTEN: SOURCE.cells[writers.WRITTEN]})
    assert listed([*HONEST[1:], student]) == among(SOURCE, student)


def test_group_mates_are_no_pair_and_do_not_hide_a_copier(listed):
    mates = [Writer(f"mate {number}", SOURCE.cells) for number in range(4)]
    found = listed([*mates, copier(0), *HONEST[3:]], [(0, 1), (1, 2), (2, 3)])
    assert found == {frozenset((mate.id, "copier 0")) for mate in mates}


def test_two_who_copied_the_solutions_are_no_pair(listed, sources):
    cells = {each.question: each.text for each in reversed(sources.solutions)}
    renamed = [{name: re.sub(r"\b(decay|across)\b", new, text) for name, text in cells.items()} for new in "uv"]
    assert (
        listed([*HONEST, Writer("a", cells), Writer("b", cells), Writer("c", renamed[0]), Writer("d", renamed[1])])
        == set()
    )


def test_two_who_quote_the_lecture_and_the_hints_are_no_pair(listed, sources):
    quoted = "\n".join(cell.source for cell in sources.given_with_assignment if not cell.code)[-6000:]
    quoters = [Writer(each.id, each.cells | {writers.WRITTEN: quoted}) for each in HONEST[:2]]
    assert listed(quoters + HONEST[2:]) == set()


def test_what_the_whole_class_has_is_not_rare(listed):
    shown = {name: SOURCE.cells[name] for name in ("perceptron", "ramp")}
    assert listed([Writer(each.id, each.cells | shown) for each in HONEST]) == set()
