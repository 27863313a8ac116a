"""The options of `train`, `sweep` and `resume`, against the plain loop and against PyTorch."""

import copy
import gc
import pickle
from dataclasses import dataclass, replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

import nnkit
from nnkit.engine.stack import Stack
from nnkit.mlp import flatten
from nnkit.plain_training import plain_train
from tools import solutions

X, Y = nnkit.circles(11)
HELD_OUT = nnkit.circles(9, noise=0.3, seed=1)
NET = nnkit.MLP([2, 6, 4, 2], "tanh", seed=1)
BACKENDS = ["numpy", "torch"]


def decaying(step):
    return 0.05 / (1 + step / 10)


@dataclass(frozen=True)
class Clipped(nnkit.Adam):
    norm: float = 0.1
    enabled: bool = True  # not every setting is a number

    def step(self, theta, grad, state=None):
        return super().step(theta, grad * min(1, self.norm / (np.linalg.norm(grad) + 1e-6)), state)


class Signs(nnkit.Optimizer):
    """Has its own constructor and no direction, and changes its arguments in place."""

    def __init__(self, lr):
        super().__init__(lr)
        self.memory = 0.5

    def step(self, theta, grad, state=None):
        state = np.zeros_like(grad) if state is None else state
        state *= self.memory
        state += grad
        theta -= self.rate(0) * np.tanh(100 * state)
        return theta, state


KINDS = [nnkit.SGD, nnkit.Momentum, nnkit.Adagrad, nnkit.RMSProp, nnkit.Adam, nnkit.AdamW, Clipped]
OPTIONS = st.fixed_dictionaries(
    {
        "batch_size": st.sampled_from([None, 8]),
        "weight_decay": st.sampled_from([0, 0.03]),
        "dropout": st.sampled_from([0, 0.3]),
        "patience": st.sampled_from([None, 2]),
        "validation": st.just(HELD_OUT),
    }
)
SHAPES = st.tuples(st.sampled_from([[], [5], [300], [4, 3, 5]]), st.sampled_from([2, 3]))


def networks(shape, activation="tanh", dtype=np.float64):
    hidden, outputs = shape
    return [nnkit.MLP([2, *hidden, outputs], activation, seed, dtype) for seed in range(3)]


def assert_same(run, other, tolerance=1e-9):
    assert_allclose(flatten(run.net.layers), flatten(other.net.layers), rtol=0, atol=tolerance)
    assert_allclose(run.losses, other.losses, rtol=1e-6 if run.net.dtype == np.float32 else 1e-8)
    if other.validation_losses is not None:
        assert_allclose(run.validation_losses, other.validation_losses, rtol=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("backend", BACKENDS)
@settings(max_examples=60)
@given(
    shape=SHAPES,
    activation=st.sampled_from(["relu", "leaky_relu", "tanh", "sigmoid"]),
    kind=st.sampled_from(KINDS),
    lr=st.sampled_from([0.01, decaying]),
    options=OPTIONS,
)
def test_a_sweep_is_the_plain_loop(backend, shape, activation, kind, lr, options):
    nets = networks(shape, activation)
    for net, run in zip(nets, nnkit.sweep(nets, X, Y, kind(lr), 6, seed=4, backend=backend, **options)):
        assert_same(run, plain_train(net, X, Y, kind(lr), 6, seed=4, **options), 1e-7)


def in_pytorch(net, make_optimizer, epochs, weight_decay=0, dropout=0, schedule=None, norm=None):
    """PyTorch's own decay, scheduler and clipping, with our shuffles and masks. Returns the weights."""
    model, rng = nnkit.to_torch(net), np.random.default_rng(0)
    weights, biases = ([getattr(layer, name) for layer in model[::2]] for name in ("weight", "bias"))
    optimizer = make_optimizer([{"params": weights, "weight_decay": weight_decay}, {"params": biases}])
    scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, schedule or (lambda step: 1))
    for _ in range(epochs):
        for rows in np.split(rng.permutation(22), [8, 16]):
            z = torch.tensor(X[rows])
            for module in model:
                z = module(z)
                if dropout and not isinstance(module, torch.nn.Linear):
                    z = z * torch.tensor(rng.random(z.shape, np.float32) >= dropout) / (1 - dropout)
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(z, torch.tensor(Y[rows])).backward()
            if norm:
                torch.nn.utils.clip_grad_norm_(model.parameters(), norm)
            optimizer.step()
            scheduler.step()
    return flatten(nnkit.from_torch(model).layers)


@pytest.mark.parametrize(
    ("ours", "options", "theirs", "their_options"),
    [
        (nnkit.SGD(0.1), {"weight_decay": 0.05}, lambda p: torch.optim.SGD(p, 0.1), {}),
        (nnkit.Adam(0.01), {"weight_decay": 0.05}, lambda p: torch.optim.Adam(p, 0.01), {}),
        (nnkit.Adam(0.01), {"dropout": 0.4}, lambda p: torch.optim.Adam(p, 0.01), {}),
        (nnkit.Momentum(decaying), {}, lambda p: torch.optim.SGD(p, 1, 0.9), {"schedule": decaying}),
        (Clipped(decaying), {}, lambda p: torch.optim.Adam(p, 1), {"schedule": decaying, "norm": 0.1}),
        (
            nnkit.RMSProp(decaying, alpha=0.8),
            {"weight_decay": 0.05, "dropout": 0.2},
            lambda p: torch.optim.RMSprop(p, 1, alpha=0.8),
            {"schedule": decaying},
        ),
    ],
)
def test_each_option_matches_pytorch(ours, options, theirs, their_options):
    net = nnkit.MLP([2, 6, 4, 2], "leaky_relu")
    expected = in_pytorch(net, theirs, 8, **options, **their_options)
    runs = [nnkit.train(net, X, Y, ours, 8, 8, backend=backend, **options) for backend in BACKENDS]
    for run in [*runs, plain_train(net, X, Y, ours, 8, 8, **options)]:
        assert_allclose(flatten(run.net.layers), expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("backend", BACKENDS)
def test_patience_is_the_worksheets_early_stopping_for_each_network(backend):
    nets, early_stop = [nnkit.MLP([2, 8, 2], seed=seed) for seed in range(8)], solutions.define("early_stop")
    given, options = (nets, X, Y, nnkit.Adam(0.05)), {"validation": HELD_OUT, "backend": backend}
    whole = nnkit.sweep(*given, 30, 8, snapshots=range(31), **options)
    runs = nnkit.sweep(*given, 30, 8, snapshots=[1, 30], patience=4, **options)
    assert len({len(run.losses) for run in runs}) > 2
    for run, full in zip(runs, whole):
        best, last = early_stop(full.validation_losses, 4)
        assert (run.best_epoch, len(run.losses), run.stopped_early) == (best, last + 1, last - best == 4)
        assert_array_equal(run.validation_losses, full.validation_losses[: last + 1])
        assert_equal(run.net.layers, full.snapshots[best + 1].layers)
        assert list(run.snapshots) == ([1, 30] if last == 29 else [1])


def test_a_tie_is_no_improvement_and_epochs_may_be_endless():
    run = nnkit.train(NET, X, Y, nnkit.SGD(0), 10**12, validation=HELD_OUT, patience=600, progress=False)
    assert (run.best_epoch, len(run.losses), len(set(run.validation_losses))) == (0, 601, 1)


@pytest.mark.parametrize("kind", [nnkit.SGD, type("Own", (nnkit.SGD,), {})])
def test_a_network_that_has_stopped_cannot_spoil_the_sweep_by_diverging(kind):
    nets, optimizers = [nnkit.MLP([2, 1])] * 2, [kind(5), kind(0.001)]
    wild, calm = nnkit.sweep(nets, X, Y, optimizers, 500, loss="squared", validation=(X, Y), patience=1)
    assert (len(wild.losses), len(calm.losses)) == (2, 500)


def test_a_sweep_may_vary_the_decay_the_dropout_and_the_schedule():
    optimizers = [nnkit.SGD(decaying), nnkit.SGD(lambda step: 0.2), nnkit.SGD(0.2), Signs(0.01), Clipped(0.01)]
    decays, rates = np.array([0.1, 0.1, 0.1, 0, 0]), [0.5, 0.5, 0, 0.2, 0.2]
    runs = nnkit.sweep([NET] * 5, X, Y, optimizers, 4, 8, weight_decay=decays, dropout=rates)
    for run, optimizer, decay, rate in zip(runs, optimizers, decays, rates):
        assert_same(run, plain_train(NET, X, Y, optimizer, 4, 8, weight_decay=decay, dropout=rate))


@pytest.mark.parametrize("backend", BACKENDS)
def test_step_is_given_one_whole_network_and_that_steps_rate(backend):
    seen = []

    class Spy(nnkit.SGD):
        def step(self, theta, grad, state=None):
            seen.append((self.lr, state, theta, grad))
            return theta, (state or 0) + 1

    nnkit.sweep([NET] * 2, X, Y, Spy([0.3, 0.2].__getitem__), 2, backend=backend)
    assert [each[:2] for each in seen] == [(0.3, None), (0.3, None), (0.2, 1), (0.2, 1)]
    assert_array_equal(seen[-1][2], flatten(NET.layers))
    assert_allclose(seen[-1][3], flatten(NET.gradients(X, Y)), atol=1e-14)


def test_clipping_in_direction_sees_one_network_too():
    class Normalised(nnkit.SGD):
        def direction(self, grad, state):
            return grad / np.linalg.norm(grad), None

    nets = networks(([4], 2))
    for net, run in zip(nets, nnkit.sweep(nets, X, Y, Normalised(), 5)):
        assert_same(run, plain_train(net, X, Y, Normalised(), 5))


@pytest.mark.parametrize(
    ("step", "error", "message"),
    [
        (lambda self, theta, grad, state: theta - grad, ValueError, "result of Own.step must be a pair"),
        (lambda self, theta, grad, state: (0, None), ValueError, "Own.step must return a theta of shape"),
        (lambda self, theta, grad, state: (theta * np.nan, None), nnkit.Diverged, "diverged at step 1"),
        (nnkit.Optimizer.step, NotImplementedError, "Own must define step"),
    ],
)
def test_a_faulty_step_is_named(step, error, message):
    with pytest.raises(error, match=message):
        nnkit.train(NET, X, Y, type("Own", (nnkit.Optimizer,), {"step": step})(0.1), 3)


@pytest.mark.slow
@pytest.mark.parametrize("backend", BACKENDS)
@settings(max_examples=50)
@given(
    shape=SHAPES,
    kind=st.sampled_from([*KINDS, Signs]),
    lr=st.sampled_from([0.01, decaying]),
    dtype=st.sampled_from([np.float32, np.float64]),
    options=OPTIONS,
)
def test_a_run_in_pieces_has_the_weights_of_a_whole_one_to_the_bit(backend, shape, kind, lr, dtype, options):
    given = (networks(shape, dtype=dtype)[0], X, Y, kind(lr))
    whole = nnkit.train(*given, 7, seed=5, backend=backend, snapshots=[0], **options)
    run = nnkit.train(*given, 0, seed=5, backend=backend, snapshots=[0], **options)
    for epochs in (1, 2, 0, 4):
        nnkit.resume(run, X, Y, epochs=1, validation=HELD_OUT)  # leaves `run` as it was
        run = nnkit.resume(pickle.loads(pickle.dumps(run)), X, Y, epochs=epochs, validation=HELD_OUT)
    assert_same(run, whole, 0)
    assert (run.best_epoch, run.stopped_early, list(run.snapshots)) == (whole.best_epoch, whole.stopped_early, [0])


@pytest.mark.parametrize("kind", KINDS)
def test_a_sweep_may_be_resumed_with_another_rate_on_another_backend(kind):
    """With two classes, NumPy's backend holds the optimiser's state in a form of its own."""
    nets, rates = networks(([4], 2)), [0.03, 0.01, 0.02, 0.005]
    runs = nnkit.sweep(nets, X, Y, kind(rates[0]), 1, 8)
    for rate, backend in zip(rates[1:], ["numpy", "torch", "numpy"]):
        runs = nnkit.resume(runs, X, Y, kind(rate), 1, backend=backend)
    for net, run in zip(nets, runs):
        assert_same(run, plain_train(net, X, Y, kind(lambda step: rates[step // 3]), 4, 8))


def test_runs_that_stopped_at_different_epochs_go_on_with_more_patience():
    nets, options = networks(([8], 2), "relu"), {"validation": HELD_OUT}
    stopped = nnkit.sweep(nets, X, Y, nnkit.Adam(0.05), 500, 8, patience=2, **options)
    assert len({len(run.losses) for run in stopped}) > 1
    for net, run in zip(nets, nnkit.resume(stopped, X, Y, epochs=500, patience=9, **options)):
        assert_same(run, plain_train(net, X, Y, nnkit.Adam(0.05), 500, 8, patience=9, **options))


def test_another_kind_of_optimiser_starts_afresh_from_the_network_as_it_was_edited():
    run = nnkit.train(NET, X, Y, nnkit.Adam(0.01), 3)
    run.net.layers[-1][0][0] = 0
    resumed = nnkit.resume(run, X, Y, nnkit.Momentum(), 2, validation=HELD_OUT, snapshots=[4])
    expected = plain_train(run.net, X, Y, nnkit.Momentum(), 2, validation=HELD_OUT)
    assert_allclose(flatten(resumed.net.layers), flatten(expected.net.layers), atol=1e-12)
    assert_allclose(resumed.validation_losses, [np.nan] * 3 + list(expected.validation_losses))
    assert_allclose(resumed.snapshots[4].loss(X, Y), resumed.losses[4])


def test_a_run_with_a_lambda_can_be_copied_and_pickled():
    optimizer = nnkit.Adam(lambda step: 0.1 / (1 + step))
    run, whole = (nnkit.train(NET, X, Y, optimizer, epochs) for epochs in (2, 4))
    assert_same(nnkit.resume(copy.deepcopy(run), X, Y, epochs=2), whole, 0)
    loaded = pickle.loads(pickle.dumps(run))
    with pytest.raises(ValueError, match="optimizer must be given again"):
        nnkit.resume(loaded, X, Y)
    assert_same(nnkit.resume(loaded, X, Y, optimizer, 2), whole, 0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seed": 1}, "resume cannot change seed"),
        ({"dropout": 2}, "dropout must be"),
        ({"snapshots": [1]}, "each of snapshots must be a whole number, at least 2"),
        ({"run": NET}, "run must be a Run"),
        ({"run": replace(nnkit.train(NET, X, Y, epochs=0), checkpoint=None)}, "give run.net to train"),
    ],
)
def test_what_cannot_be_resumed_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        nnkit.resume(**{"run": nnkit.train(NET, X, Y, epochs=2), "X": X, "y": Y} | changes)


@pytest.mark.parametrize("bits", [None, np.random.PCG64, np.random.MT19937, np.random.Philox, np.random.SFC64])
@pytest.mark.parametrize("options", [{"batch_size": 8}, {"dropout": 0.5}])
def test_calling_train_once_an_epoch_repeats_no_shuffle_and_no_mask(options, bits):
    net, seed = NET, np.random.Generator(bits(3)) if bits else 3
    expected = plain_train(NET, X, Y, nnkit.SGD(), 4, seed=copy.deepcopy(seed), **options).net
    for _ in range(4):
        net = nnkit.train(net, X, Y, epochs=1, seed=seed, **options).net
    assert_allclose(flatten(net.layers), flatten(expected.layers), atol=1e-12)


def test_a_new_seed_starts_its_own_shuffles_even_in_a_sweep_with_a_trained_network():
    trained = nnkit.train(NET, X, Y, None, 1, 8).net
    assert_same(nnkit.train(trained, X, Y, None, 2, 8, seed=1), plain_train(trained, X, Y, nnkit.SGD(), 2, 8, seed=1))
    for net, run in zip([NET, trained], nnkit.sweep([NET, trained], X, Y, None, 2, 8)):
        assert_same(run, nnkit.train(net, X, Y, None, 2, 8))


def test_a_stacks_arrays_are_freed_without_the_garbage_collector():
    def stacks():
        return sum(type(each) is Stack for each in gc.get_objects())

    gc.disable()
    try:
        before = stacks()
        nnkit.sweep([NET] * 2, X, Y, [nnkit.Adam(), Clipped()], 1, weight_decay=0.1, validation=(X, Y), patience=1)
        assert stacks() == before
    finally:
        gc.enable()
