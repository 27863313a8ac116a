import pytest
from numpy.testing import assert_allclose, assert_equal

import nnkit

X, y = nnkit.circles(10)
NET = nnkit.MLP([2, 5, 2])


def test_a_step_follows_the_gradient_of_the_penalised_loss():
    history = nnkit.train_regularised(NET, X, y, {"all": (X, y)}, lr=0.3, decay=0.2, epochs=1)
    for (W, b), (dW, db), (new_W, new_b) in zip(NET.layers, NET.gradients(X, y), history.net.layers):
        assert_allclose(new_W, W - 0.3 * (dW + 0.2 * W))
        assert_allclose(new_b, b - 0.3 * db)
    assert_allclose(history.errors["all"], [nnkit.error_rate(net(X), y) for net in (NET, history.net)])


def test_a_step_with_dropout_is_a_step_of_a_thinned_network():
    (W, b), (A, c) = nnkit.MLP([2, 400, 2]).layers
    net = nnkit.MLP.from_layers([(W, b + 10), (A / 100, c)])  # every unit is on
    after = nnkit.train_regularised(net, X[:1], y[:1], {}, lr=1, dropout=0.25, epochs=1).net
    kept = after.layers[0][1] != b + 10
    assert abs(kept.mean() - 0.75) < 0.1
    thinned = nnkit.MLP.from_layers([(W, b + 10), (A / 100 * kept / 0.75, c)])
    assert_allclose(W - after.layers[0][0], thinned.gradients(X[:1], y[:1])[0][0], atol=1e-12)


@pytest.mark.parametrize(
    ("net", "options", "named"),
    [("a network", {}, "net"), (NET, {"dropout": 1}, "dropout"), (NET, {"decay": -1}, "decay")],
)
def test_bad_input_is_named(net, options, named):
    with pytest.raises(ValueError, match=named):
        nnkit.train_regularised(net, X, y, {}, **options)


@pytest.mark.parametrize("epochs", [5, 100])
def test_divergence_is_reported_whether_or_not_the_weights_overflow(epochs):
    with pytest.raises(nnkit.Diverged):
        nnkit.train_regularised(NET, X, y, {}, lr=100, decay=1, epochs=epochs)


@pytest.mark.parametrize("hidden", [[], [5, 4, 3]])
def test_it_is_train_at_any_depth(hidden):
    net, watch = nnkit.MLP([2, *hidden, 2], "tanh"), {"all": (X, y), "flipped": (X[:7], 1 - y[:7])}
    history = nnkit.train_regularised(
        net, X, y, watch, lr=0.3, decay=0.01, dropout=0.2, epochs=60, batch_size=8, seed=3
    )
    run = nnkit.train(net, X, y, nnkit.SGD(0.3), 60, 8, 3, weight_decay=0.01, dropout=0.2, snapshots=range(61))
    assert_equal(history.net.layers, run.net.layers)
    for name, (examples, labels) in watch.items():
        assert_equal(history.errors[name], [nnkit.error_rate(run.snapshots[e](examples), labels) for e in range(61)])
