"""What a failed check finds in the student's own code. The search has no deadline here, so no test depends on speed."""

import ast
import threading
import time

import numpy as np
import pytest

import nnkit
from nnkit.checks import alarm, catalogue, examining, judge, observe
from nnkit.checks.edits import ROUNDS, edits_of
from nnkit.checks.edits.edit import RunValues
from nnkit.checks.explaining import explain, probe
from nnkit.checks.explaining import program as programs
from nnkit.checks.explaining.tracing import trace
from nnkit.checks.trial import examples
from nnkit.checks.watch import is_students
from tools import solutions


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    monkeypatch.setattr(probe, "LEAST_SECONDS", 0.2)


def verdict(name, code, part=None, seconds=30, limit=6):
    """Lines that end in #! are the faulty ones."""
    exercise, answer = catalogue.find(name), solutions.define(name, code.replace("  #!", ""))
    record = observe(exercise, 0, answer, seconds=limit)
    return judge(exercise, 0, record, part, explain(exercise, 0, answer, record, part, seconds))


def faulty(code):
    return {number for number, line in enumerate(code.splitlines(), start=1) if line.endswith("#!")}


def words(found):
    return " ".join(found.message.split())


# The exercise, the answer, the names that it should get, and words that must be in the message.
ANSWERS = {
    "math on an array": (
        "sigmoid",
        "import math\ndef sigmoid(t):\n    return 1 / (1 + math.exp(-t))  #!",
        ["math_on_array"],
        ["`math` take one number", "`-t` has shape"],
    ),
    "a caret": (
        "rbf_kernel",
        "def rbf_kernel(A, B, gamma):\n    D = (A[:, None] - B[None]) ^ 2  #!\n    return np.exp(-gamma * D.sum(-1))",
        ["caret_for_power"],
        ["`^` is not a power"],
    ),
    "a product in the wrong order": (
        "neuron",
        "def neuron(X, w, a, b, activation):\n    z = w[:-1] @ X + w[-1]  #!\n    return a * activation(z) + b",
        ["product_shapes"],
        ["`w[:-1]` has shape (1,)", "`X` has shape (2, 1)", "the last axis on the left"],
    ),
    "sorting in place": (
        "kink_positions",
        "def kink_positions(w, c, a):\n    k = (-c / w)[w * a != 0]\n    return k.sort()  #!",
        ["returns_none"],
        ["`.sort()` does its work in place and returns None"],
    ),
    "two known mistakes": (
        "momentum_step",
        "def momentum_step(theta, velocity, grad, lr, beta):\n    velocity = beta * velocity + (1 - beta) * grad  #!\n"
        "    return theta + lr * velocity, velocity  #!",
        ["gradient_damped", "ascent"],
        ["1 − β", "uphill"],
    ),
    "one bias for two": (
        "neuron",
        "def neuron(X, w, a, b, activation):\n    return a * activation(X @ w[:-1] + b)  #!",
        ["b_inside", "no_constant_feature"],
        ["two biases", "one entry more"],
    ),
    "no axis": (
        "error_rate",
        "def error_rate(probabilities, y):\n    wrong = np.argmax(probabilities) != y  #!\n    return np.mean(wrong)",
        ["no_axis"],
        ["is given no axis"],
    ),
    "a rounded e": (
        "softmax",
        "def softmax(U):\n    U = U - U.max(-1, keepdims=True)\n    E = 2.718 ** U  #!\n"
        "    return E / E.sum(-1, keepdims=True)",
        ["rounded_constant"],
        ["The formula is right", "`2.718`", "off by"],
    ),
    "float32": (
        "sigmoid",
        "def sigmoid(t):\n    t = t.astype(np.float16)  #!\n    return 1 / (1 + np.exp(-t))",
        ["precision"],
        ["The formula is right", "float64"],
    ),
    "an early return": (
        "perceptron",
        "def perceptron(X, y, epochs):\n    w = np.zeros(X.shape[1] + 1)\n    for _ in range(epochs):\n"
        "        for x, label in zip(np.c_[X, np.ones(len(X))], y):\n            if label * (w @ x) <= 0:\n"
        "                w = w + label * x\n            return w  #!",
        ["early_return"],
        ["inside the loop"],
    ),
    "a fault in a helper": (
        "layer",
        "def affine(Z, W, b):\n    return Z @ W.T - b  #!\n\ndef layer(Z, W, b, activation):\n"
        "    return activation(affine(Z, W, b))",
        ["sign"],
        ["line 2, in affine"],
    ),
    "a misspelt name": (
        "relu",
        "def relu(t):\n    result = np.maximum(t, 0)\n    return reslt  #!",
        ["unknown_name"],
        ["Did you mean `result`?"],
    ),
    "a known mistake that no edit mends": (
        "two_layer_gradients",
        "def two_layer_gradients(X, y, W, b, A, c):\n    H = nnkit.relu(X @ W.T + b)\n"
        "    dS = nnkit.log_loss_gradient(H @ A.T + c, y)\n    dH = dS @ A\n    dU = nnkit.relu(dH)  #!\n"
        "    return dU.T @ X, dU.sum(0), dS.T @ H, dS.sum(0)",
        ["relu_on_gradient"],
        ["the sign of its input"],
    ),
    "a second fault in another part": (
        "sigmoid",
        "def sigmoid(t):\n    top = np.exp(t)  #!\n    return -top / (1 + top)  #!",
        ["negated", "overflow"],
        ["overflows"],
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ANSWERS)
def test_the_cause_and_the_line(kind):
    name, code, causes, phrases = ANSWERS[kind]
    found = verdict(name, code, seconds=3)
    assert sorted(found.mistakes) == sorted(causes) and found.mistake == found.mistakes[0], found.message
    assert found.lines and set(found.lines) <= faulty(code), found.message
    assert all(phrase in words(found) for phrase in phrases), found.message


def test_the_mended_line_is_never_shown():
    found = verdict("layer", "def layer(Z, W, b, activation):\n    return activation(Z @ W.T - b)")
    assert "Z @ W.T - b" in found.message and "+ b" not in found.message


def test_a_check_hands_the_causes_and_lines_to_its_caller():
    with pytest.raises(nnkit.CheckFailed) as caught:
        nnkit.check("relu", solutions.define("relu", "def relu(t):\n\n    return np.minimum(t, 0)"))
    assert (caught.value.mistake, caught.value.mistakes, caught.value.lines) == ("wrong_half", ["wrong_half"], [3])


def test_with_no_cause_there_is_no_guess_but_an_example_in_whole_numbers():
    code = "def layer(Z, W, b, activation):\n    U = Z @ W.T + b\n"
    code += "    V = np.sin(np.sin(np.cos(U))) * np.cos(U) + np.cos(3 * U)\n"
    found = verdict("layer", code + "    return activation(np.arctan(V) * np.cos(V))", seconds=0.5)
    assert found.mistakes == () and "right as far as line 2" in words(found)
    example = found.message.partition("by hand")[2]
    given = ast.literal_eval(example.partition("line 2: U = ")[2].splitlines()[0])
    assert np.array_equal(given, np.round(given))


def test_an_answer_without_source_still_gets_its_kind_of_crash_and_its_line():
    namespace = {}
    exec("def neuron(X, w, a, b, f):\n    z = 0\n    return w[:-1] @ X", namespace)
    found = examining.examine(catalogue.find("neuron"), 0, namespace["neuron"])
    assert (found.mistakes, found.lines) == (("product_shapes",), (3,))


def test_an_answer_that_waits_for_another_says_which():
    code = "def sigmoid(t):\n    raise NotImplementedError()\n\ndef tanh(t):\n    return 2 * sigmoid(2 * t) - 1"
    found = verdict("tanh", code)
    assert found.status != "not attempted" and "`sigmoid`, which is not written yet" in words(found)


def test_a_stub_that_was_left_in_is_pointed_out():
    found = verdict("relu", "def relu(t):\n    result = np.maximum(t, 0)\n    raise NotImplementedError()")
    assert (found.status, found.mistake, found.lines) == ("not attempted", "stub_left_in", (3,))


ENDLESS = {
    "stopped at a jump that has no line": (
        "relu",
        "def relu(t):\n    while True:  #!\n        for i in range(10**12):\n"
        "            if i < 0:\n                t = 0",
    ),
    "until there is no mistake": (
        "perceptron",
        "def perceptron(X, y, epochs):\n    w, wrong = np.zeros(X.shape[1] + 1), True\n    while wrong:  #!\n"
        "        wrong = False\n        for x, label in zip(np.c_[X, np.ones(len(X))], y):\n"
        "            if label * (w @ x) <= 0:\n                w, wrong = w + label * x, True\n    return w",
    ),
    "a generator": (
        "minibatches",
        "def minibatches(n, batch_size, rng):\n    while True:  #!\n        yield rng.permutation(n)[:batch_size]",
    ),
    "asleep": ("relu", "import time\ndef relu(t):\n    time.sleep(1000)  #!"),
    "deaf": ("relu", "def relu(t):\n    while True:  #!\n        try: t = t + 0\n        except Exception: pass"),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ENDLESS)
def test_an_endless_answer_is_stopped_at_its_line(kind):
    name, code = ENDLESS[kind]
    found = verdict(name, code, limit=0.5)
    assert (found.status, set(found.lines)) == ("stopped", faulty(code))


def test_an_answer_that_fills_the_memory_is_stopped_before_its_time_is_up(monkeypatch):
    monkeypatch.setattr(alarm, "MOST_GROWTH", 50 * 2**20)
    monkeypatch.setattr(alarm, "_peak_memory", lambda: 8000 * len(hoard))
    hoard = []

    def hog():
        while len(hoard) < 100_000:
            hoard.append(time.sleep(0))

    with pytest.raises(alarm.Overtime):
        alarm.within(1000, lambda: [hog(), time.sleep(5)])


def test_an_endless_answer_is_stopped_without_signals_too():
    found = []
    code = ENDLESS["deaf"][1]
    thread = threading.Thread(target=lambda: found.append(verdict("relu", code, limit=0.3)), daemon=True)
    thread.start()
    thread.join(60)
    assert (found[0].status, set(found[0].lines)) == ("stopped", faulty(code))


def test_a_part_that_ends_passes_beside_one_that_does_not():
    code = "def sigmoid(t):\n    while abs(t).max() > 100: pass\n    return 1 / (1 + np.exp(-t))"
    exercise = catalogue.find("sigmoid")
    record = observe(exercise, 0, solutions.define("sigmoid", code), seconds=1)
    assert [judge(exercise, 0, record, part).status for part in ("formula", "large")] == ["passed", "stopped"]


def test_the_search_leaves_the_notebook_as_it_was(tmp_path):
    code = "calls = []\ndef relu(t):\n    calls.append(1)\n    return np.minimum(t, 0) ** 3"
    exercise, answer = catalogue.find("relu"), solutions.define("relu", code)
    record = observe(exercise, 0, answer)
    explain(exercise, 0, answer, record, seconds=0.3)
    assert answer.__globals__["relu"] is answer and set(answer.__globals__["calls"]) == {1}
    assert len(answer.__globals__["calls"]) <= 3 * len(record.observations)

    code = f"def relu(t):\n    open({str(tmp_path / 'log')!r}, 'a').write('x')\n    return -t"
    verdict("relu", code, seconds=0.3)
    assert [path.name for path in tmp_path.iterdir()] == ["log"] and set((tmp_path / "log").read_text()) == {"x"}


def test_a_fault_in_the_search_costs_only_the_advice(monkeypatch):
    monkeypatch.setattr(programs, "read", lambda *given: 1 / 0)
    found = examining.examine(catalogue.find("relu"), 0, lambda t: np.minimum(t, 0))
    assert (found.status, found.mistake) == ("wrong", "wrong_half")


@pytest.mark.parametrize("name", ["neuron", "perceptron", "backward", "cross_validate", "unbroadcast", "enclose"])
def test_every_edit_can_be_worded_and_is_undone(name):
    program = programs.read(solutions.define(name), is_students)
    run = trace(program, examples(catalogue.find(name), 0)[1], 5)
    facts, before = RunValues(run.last, run.reached, run.variables, program.namespace), ast.dump(program.module)
    edits = [edit for number in range(len(ROUNDS)) for edit in edits_of(program.module, facts, number)]
    assert run.error is None and len(edits) > 100
    for edit in edits:
        assert "{" not in edit.question.format(*("" for _ in edit.subjects)) and programs.place_of(edit.subjects[0])
        with edit.made():
            pass
    assert ast.dump(program.module) == before


@pytest.mark.parametrize("body", ["np.maximum(t, 0)", "np.where(t > 0, t, 0)"])
def test_right_code_is_not_faulted_for_a_library_that_is_missing(body):
    exercise, answer = catalogue.find("relu"), solutions.define("relu", f"def relu(t):\n    return {body}")
    del answer.__globals__["np"]
    found = examining.examine(exercise, 0, answer)
    assert found.mistakes == ("unknown_name",) and "set-up cell" in words(found)


@pytest.mark.parametrize(
    "name, code",
    [
        (
            "tanh",
            "def sigmoid(t):\n    return 1 / (1 + np.exp(t))  #!\ndef tanh(t):\n    return 2 * sigmoid(2 * t) - 1",
        ),
        (
            "sigmoid_derivative",
            "def sigmoid(t):\n    return 1 / 1 + np.exp(-t)  #!\n"
            "def sigmoid_derivative(t):\n    return sigmoid(t) * (1 - sigmoid(t))",
        ),
    ],
)
def test_an_answer_is_not_blamed_for_an_earlier_one(name, code):
    found = verdict(name, code, "formula")
    assert "The fault is in `sigmoid`" in words(found) and set(found.lines) == faulty(code)


@pytest.mark.parametrize(
    "body, mistake, said",
    [
        ("t[t < 0] = 0\n    return t", "changed_argument", "`t[t < 0] = 0` works in place"),
        ("u = t\n    u[u < 0] = 0\n    return u", "changed_argument", "is not a copy"),
        ("print(np.maximum(t, 0))", "no_return", "print the result"),
        ("out = []\n    for x in t:\n        out.append(max(x, 0))", "no_return", "without returning"),
    ],
)
def test_a_plain_fault_gets_no_invented_second_cause(body, mistake, said):
    found = verdict("relu", f"def relu(t):\n    {body}", seconds=3)
    assert found.mistakes[0] == mistake and said in words(found) and "activation" not in words(found)


EARLY_STOP = """def early_stop(losses, patience):
    for t in range(1, len(losses)):
        best, wait = (t, 0) if losses[t] < losses[best] else (best, wait + 1)
        if wait == patience:
            return best, t
"""


@pytest.mark.parametrize(
    "name, code, said",
    [
        ("early_stop", f"best = wait = 0\n{EARLY_STOP}    return 0, 0", "first value outside the function"),
        ("early_stop", EARLY_STOP.replace("    for", "    best = wait = 0\n    for"), "no `return` is reached"),
        (
            "dropout_backward",
            "def dropout_backward(dH, mask, U):\n    return dH * mask * U > 0",
            "comparison is made last",
        ),
        ("dropout_mask", "def dropout_mask(shape, p, rng):\n    return rng.rand(*shape)", "Did you mean `random`?"),
    ],
)
def test_slips_of_python_itself(name, code, said):
    assert said in words(verdict(name, code, seconds=1))


def test_one_unknown_name_in_two_places_is_one_fault():
    code = "def starts_needed(q, confidence):\n    return np.ceil(log(1 - confidence) / log(1 - q))"
    found = verdict("starts_needed", code, seconds=3)
    assert found.mistakes == ("unknown_name",) and "need `np.` in front" in words(found)
