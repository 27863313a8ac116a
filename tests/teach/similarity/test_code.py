"""What does and does not change the traits of code."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnkit.teach.similarity import code, words
from nnkit.teach.similarity.traits import TraitKind

ORIGINAL = """def f(x, y):
    top = np.exp(x) + 1
    low = np.sum(y, axis=0, keepdims=True)
    for row in x:
        if row > low:
            top += row
    return top / low"""
DISGUISED = '''def f(é, b):
    """Mine."""
    q = numpy.sum(b, keepdims=True,
                  axis=0)  # first this
    p = 1.0+np.exp(é)
    for r in é:
        if q < r: p = r + p
    return (p/q)'''


def shapes(text):
    return {each.key for each in code.traits(text) if each.kind == TraitKind.STRUCTURE}


def test_names_order_spacing_and_comments_change_no_shape():
    assert shapes(DISGUISED) == shapes(ORIGINAL) != set()


def test_a_formula_is_found_again_when_it_is_split_into_steps():
    assert shapes("def f(t):\n  return 1 / (1 + g(-t))") < shapes(
        "def f(t):\n  a = -t\n  b = g(a)\n  return 1 / (1 + b)"
    )


@pytest.mark.parametrize(("old", "new"), [("top / low", "low / top"), ("axis=0", "axis=1"), ("exp(x)", "exp(y)")])
def test_another_computation_has_another_shape(old, new):
    assert shapes(ORIGINAL) - shapes(ORIGINAL.replace(old, new))


def test_code_with_a_syntax_error_keeps_most_of_its_shapes():
    broken = shapes(ORIGINAL.replace("in x:", "in x").replace("top / low", "(top / low"))
    assert len(broken & shapes(ORIGINAL)) > 0.8 * len(shapes(ORIGINAL))


def test_places_are_counted_in_characters():
    text = 'def f(é):\n    s = "é # no comment"; größe = é  # one'
    read = code.read(text)
    assert [text[each.start : each.end] for each in read.names] == ["é", "s", "größe"]
    assert [text[each.start : each.end] for each in read.remarks] == ["é # no comment", " one"]


@pytest.mark.parametrize("text", ["x = " + "-" * 900 + "1", "x = 1" + "+y" * 900, "(" * 5000, '"""', "$" * 5000, "\0"])
def test_endless_and_broken_text_is_read(text):
    assert all(0 <= each.start <= each.end <= len(text) for each in [*code.traits(text), *words.traits(text)])


PIECES = [
    *ORIGINAL.split("\n"),
    *DISGUISED.split("\n"),
    "%time x",
    "\f",
    "\\",
    "lambda *a, k=1: {**a}",
    "f'{x!r:>{w}}'",
]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(" \n:=#'\"(xé,*", max_size=8), max_size=12).map("\n".join))
def test_every_trait_starts_within_its_text(text):
    assert all(0 <= each.start <= len(text) for each in code.traits(text))
