import pytest

from nnkit.runtime.notebooks.check_calls import CheckCall, check_calls


@pytest.mark.parametrize(
    "source",
    [
        'nnkit.check("tanh", mine, part="large")',
        "# Large inputs\nnnkit.check( 'tanh',mine , 'large' );  # 1 point\n",
        'nnkit.check(\n    part="large",\n    answer=mine,\n    exercise_id="""tanh""",\n)',
        'from nnkit import check\ncheck("tanh", mine, "large", seed=None)',
    ],
)
def test_a_call_is_found_however_it_is_written(source):
    assert check_calls(source) == [CheckCall("tanh", "mine", "large")]


def test_several_calls_with_a_seed_or_an_expression():
    source = 'nnkit.check("relu", Net().relu, seed=3)\nassert relu(0) == 0\nnnkit.check("tanh", tanh)'
    assert check_calls(source) == [CheckCall("relu", "Net().relu", seed=3), CheckCall("tanh", "tanh")]


@pytest.mark.parametrize(
    "source",
    [
        '# nnkit.check("relu", relu)',
        "nnkit.check(name, relu)",
        'nnkit.check("relu")',
        'nnkit.check("relu", *given)',
        'nnkit.check("relu", relu, **more)',
        'nnkit.check("relu", relu, prat="large")',
        'other.check("relu", relu)',
        'nnkit.check("relu", relu',
    ],
)
def test_what_is_no_such_call(source):
    assert check_calls(source) == []
