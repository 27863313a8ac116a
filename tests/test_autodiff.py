import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from nnkit import autodiff, plots, programs
from nnkit.autodiff import Node

# Each takes a library and two of the values so far. All shapes broadcast to (2, 3, 3).
STEPS = [
    lambda m, a, b: a + b,
    lambda m, a, b: a - 2 * b,
    lambda m, a, b: m.tanh(a * b),
    lambda m, a, b: a / (2 + m.sin(b)),
    lambda m, a, b: 3 / (1 + m.exp(-m.cos(a))),
    lambda m, a, b: m.log(1 + a**2),
    lambda m, a, b: 1 - m.relu(a) * m.sigmoid(b),
    lambda m, a, b: a.reshape(-1)[[0, 0, -1]],
    lambda m, a, b: a.mean() + b.sum(),
    lambda m, a, b: a.reshape(-1, 1).T.mean(1, True),
    lambda m, a, b: 2 ** m.sin(a) + m.sqrt(1 + abs(+b)),
    lambda m, a, b: (2 + m.sin(a)) ** m.cos(b),
    lambda m, a, b: m.maximum(a, b) - m.minimum(2 * a, b) * (a > b),
    lambda m, a, b: a.max() - b.min(),
]
SHAPES = [(), (3,), (3, 1), (1, 3), (3, 3), (2, 1, 3)]


def agree(f, *arrays):
    tensors = [torch.tensor(array, requires_grad=True) for array in arrays]
    expected = f(torch, *tensors)
    value, gradients = autodiff.value_and_gradients(lambda *nodes: f(autodiff, *nodes), *arrays)
    assert_allclose(value, expected.item(), rtol=1e-10)
    for ours, theirs in zip(gradients, torch.autograd.grad(expected, tensors, materialize_grads=True), strict=True):
        assert ours.shape == theirs.shape
        assert_allclose(ours, theirs, rtol=1e-8, atol=1e-10)


@settings(max_examples=150)
@given(seed=st.integers(0, 10**6))
def test_random_programs_agree_with_torch(seed):
    rng = np.random.default_rng(seed)
    plan = [(STEPS[rng.integers(len(STEPS))], *rng.integers(len(SHAPES) + line, size=2)) for line in range(25)]

    def program(library, *values):
        values = list(values)
        for step, i, j in plan:
            values.append(step(library, values[i], values[j]))
        return sum(library.sin(value).sum() for value in values[-8:])

    agree(program, *(rng.normal(size=shape) for shape in SHAPES))


@pytest.mark.parametrize("right", [(3,), (3, 2), (5, 3, 2), (1, 3, 3)])
@pytest.mark.parametrize("left", [(3,), (4, 3), (5, 4, 3), (2, 1, 3, 3)])
def test_matrix_products(left, right):
    rng = np.random.default_rng(0)
    agree(lambda m, a, b: m.sin(a @ b).sum(), rng.normal(size=left), rng.normal(size=right))


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_sums_and_log_softmax(axis, keepdims):
    def f(m, a):
        return m.sin((m.log_softmax(a) if m is autodiff else a.log_softmax(-1)).sum(axis, keepdims)).sum()

    agree(f, np.random.default_rng(0).normal(size=(2, 3, 4)))


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [0, -1, (0, 2)])
def test_entries_that_tie_for_an_extreme_share_its_gradient(axis, keepdims):
    def f(m, a):
        most, least = (np.max, np.min) if m is autodiff else (torch.amax, torch.amin)
        return m.sin(most(a, axis, keepdims=keepdims) + 2 * least(a, axis, keepdims=keepdims)).sum()

    agree(f, np.random.default_rng(0).integers(3, size=(2, 3, 4)).astype(float))


def test_powers_and_kinks_at_zero():
    def f(m, a, b):
        leaky, softmax = m.leaky_relu if m is autodiff else torch.nn.LeakyReLU(), m.softmax
        probabilities = softmax(b) if m is autodiff else softmax(b, -1)
        return (a**b + 0**b + leaky(a - 2) + abs(a) + m.maximum(a, b) + probabilities * a).sum()

    agree(f, np.array([0.0, 0, 2, 3]), np.array([0.0, 2, 2, 0]))


def test_float32_stays_float32():
    x = Node(np.float32([0.5, 2]))
    y = (2**x + x**2 + x**x + autodiff.maximum(x, 1) + autodiff.leaky_relu(x) + autodiff.sqrt(abs(x))).max()
    assert y.value.dtype == autodiff.gradients(y, [x])[0].dtype == np.float32


def test_changing_an_array_afterwards_changes_no_gradient():
    start, constant, index = np.array([1.0, 2]), np.array([3.0, 4]), np.array([0, 0])
    x = Node(start)
    y = (x * x * constant).sum() + constant @ x + x[index].sum() + (constant**x).sum()
    expected = [6 + 3 + 2 + 3 * np.log(3), 16 + 4 + 16 * np.log(4)]
    start[:], constant[:], index[:] = 9, 9, 1
    assert_allclose(autodiff.gradients(y, [x])[0], expected)
    x.value[:] = 0
    assert start.tolist() == [9, 9]


def test_a_numpy_function_that_would_lose_the_gradient_is_refused():
    with pytest.raises(TypeError, match=r"np\.dot does not take a Node"):
        np.dot(np.eye(2), Node([1, 2]))


def test_an_array_on_the_left_is_a_constant():
    X = np.array([[1.0, 2], [3, 4]])
    _, (gradient,) = autodiff.value_and_gradients(lambda w: (X @ w + X[0] * w - (X[1] - w)).sum(), [0, 0])
    assert gradient.tolist() == [6, 9]


@pytest.mark.slow
def test_a_long_program_needs_no_recursion_and_a_second_pass_starts_clean():
    x = y = Node(1.0)
    for _ in range(50_000):
        y = 0.5 * y + x
    assert autodiff.gradients(y, [x]) == autodiff.gradients(y, [x]) == [2]


def test_the_syllabus_example_three_ways():
    x, w = Node(0.5, "x"), Node(2.0, "w")
    u = x * w
    s = autodiff.sin(u)
    f = autodiff.exp(u + s) + s**2 * x
    assert_allclose([f.value, *autodiff.gradients(f, [w, x])], [6.659844, 5.083749, 21.043070], atol=1e-6)
    assert "x\nvalue 0.5\ngrad 21.04" in [text.get_text() for text in plots.graph(f).texts]
    program = [("u", "mul", "xw"), ("s", "sin", "u"), ("a", "add", "us"), ("e", "exp", "a")]
    program += [("q", "mul", "ss"), ("r", "mul", "qx"), ("f", "add", "er")]
    assert_allclose(programs.run(program, {"x": 0.5, "w": 2})["f"], f.value)


@pytest.mark.parametrize("operation", programs.OPERATIONS)
def test_the_operations_of_programs_match_torch(operation):
    arguments = [0.7, -1.3] if operation in ("add", "sub", "mul", "div") else [0.7]
    tensors = [torch.tensor(a, dtype=torch.float64, requires_grad=True) for a in arguments]
    value = getattr(torch, operation)(*tensors)
    assert_allclose(programs.apply(operation, arguments), value.item())
    assert_allclose(programs.partials(operation, arguments), torch.autograd.grad(value, tensors))


def test_an_output_of_many_numbers_is_refused():
    with pytest.raises(ValueError, match="output must be a Node that holds one number"):
        autodiff.value_and_gradients(lambda x: x * 2, [1, 2])
