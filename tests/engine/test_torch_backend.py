"""The torch backend against the NumPy one, on every device that is present. Needs only NumPy, torch and pytest."""

import sys

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch import nn

import nnkit

PRESENT = {"cpu": True, "cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
DEVICES = [name for name, present in PRESENT.items() if present]
ACTIVATIONS = ["relu", "leaky_relu", "sigmoid", "tanh", "exp", "identity"]
OPTIMIZERS = [nnkit.SGD, nnkit.Momentum, nnkit.Adagrad, nnkit.Adam]


@pytest.fixture(params=DEVICES)
def device(request, record_property):
    if DEVICES == ["cpu"]:
        record_property("note", "The GPU tests were left out, because PyTorch finds no CUDA or MPS device.")
    return request.param


def everything(run):
    nets = [run.net, *run.snapshots.values()]
    arrays = [run.losses, run.validation_losses, *(array for net in nets for layer in net.layers for array in layer)]
    return np.concatenate([array.ravel() for array in arrays])


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("loss", ["log", "squared"])
@pytest.mark.parametrize(("batch_size", "splits"), [(None, ()), (7, ()), (7, (3,))])
def test_the_backends_agree(device, activation, optimizer, loss, batch_size, splits):
    dtype, tolerance = (np.float32, 1e-3) if device == "mps" else (np.float64, 1e-9)
    rng = np.random.default_rng(0)
    X = rng.normal(0, 0.3, (*splits, 20, 3))
    y = rng.integers(4, size=X.shape[:-1]) if loss == "log" else rng.normal(size=(*splits, 20, 4))
    sizes = [3, 5, 4] if activation == "exp" else [3, 5, 2, 4]
    nets = [nnkit.MLP(sizes, activation, seed=seed, dtype=dtype) for seed in range(3)]
    given = (nets, X, y, [optimizer(lr=lr) for lr in (0.001, 0.002, 0.003)], 12, batch_size)
    options = {"loss": loss, "validation": (-X, y), "snapshots": [0, 5]}
    for ours, theirs in zip(nnkit.sweep(*given, **options), nnkit.sweep(*given, 0, "torch", device=device, **options)):
        assert type(theirs) is nnkit.Run and theirs.net.dtype == dtype
        assert_allclose(everything(theirs), everything(ours), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("kind", [nnkit.AdamW, type("Own", (nnkit.RMSProp,), {})])
def test_the_backends_agree_with_every_option_across_a_pause(device, kind):
    dtype, tolerance = (np.float32, 1e-3) if device == "mps" else (np.float64, 1e-9)
    X, y = nnkit.circles(10)
    nets = [nnkit.MLP([2, 5, 4, 2], "leaky_relu", seed=seed, dtype=dtype) for seed in range(3)]
    given = (nets, X, y, kind(lambda step: 0.03 / (1 + step)))
    options = {"batch_size": 7, "validation": (-X, y), "weight_decay": 0.01, "dropout": 0.2, "patience": 3}
    paused = nnkit.sweep(*given, 4, backend="torch", device=device, **options)
    resumed = nnkit.resume(paused, X, y, epochs=8, validation=(-X, y))
    for ours, theirs in zip(nnkit.sweep(*given, 12, **options), resumed, strict=True):
        assert_allclose(everything(theirs), everything(ours), rtol=tolerance, atol=tolerance)


def test_divergence_is_reported_at_the_same_step(device):
    X, steps = np.linspace(-3, 3, 9)[:, None], []
    for where in ({}, {"backend": "torch", "device": device}):
        with pytest.raises(nnkit.Diverged) as caught:
            nnkit.train(nnkit.MLP([1, 1], dtype=np.float32), X, X[:, 0], nnkit.SGD(0.3), loss="squared", **where)
        steps.append(caught.value.step)
    assert steps[0] == steps[1] > 10


def test_steps_neither_wait_for_the_host_nor_move_data(device):
    X, y = nnkit.circles(20)
    net = nnkit.MLP([2, 3, 2], dtype=np.float32)

    def transfers(epochs):
        seen = []

        class Spy(torch.overrides.TorchFunctionMode):
            def __torch_function__(self, function, types, args=(), kwargs=None):
                seen.append(function.__name__)
                return function(*args, **kwargs or {})

        with Spy():
            nnkit.train(net, X, y, nnkit.Adam(), epochs, 10, backend="torch", device=device, validation=(X, y))
        assert seen.count("baddbmm") > 8 * epochs
        return [name for name in seen if name in ("item", "cpu", "to", "numpy", "tolist", "tensor", "__bool__")]

    assert transfers(100) == transfers(2) != []


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_network_goes_to_torch_and_back(activation, dtype):
    net, X = nnkit.MLP([3, 4, 2, 2], activation, dtype=dtype), np.linspace(-1, 1, 15, dtype=dtype).reshape(5, 3)
    model = nnkit.to_torch(net)
    assert_allclose(model(torch.tensor(X)).detach().numpy(), net(X), rtol=1e-5)
    back = nnkit.from_torch(model)
    nn.init.zeros_(model[0].weight)
    assert (back.activation, back.dtype) == (activation, dtype) and back.layers[0][0].all()
    assert_array_equal(back(X), net(X))


def test_a_model_from_a_device_without_biases(device):
    model = nn.Sequential(nn.Linear(2, 3, bias=False), nn.Tanh(), nn.Linear(3, 1)).to(device)
    expected = model(torch.ones(1, 2, device=device)).item()
    assert nnkit.from_torch(model)([[1, 1]]).item() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("kinds", ["", "LL", "LR", "LRLTL", "LDL", "RL"])
def test_a_model_that_is_no_mlp_is_refused(kinds):
    modules = {"L": nn.Linear(2, 2), "R": nn.ReLU(), "T": nn.Tanh(), "D": nn.Dropout()}
    with pytest.raises(ValueError, match="model must begin and end with Linear"):
        nnkit.from_torch(nn.Sequential(*(modules[kind] for kind in kinds)))


def test_a_leaky_relu_with_another_slope_is_refused():
    with pytest.raises(ValueError, match=r"negative_slope=0\.2"):
        nnkit.from_torch(nn.Sequential(nn.Linear(2, 2), nn.LeakyReLU(0.2), nn.Linear(2, 2)))


def test_reversed_data_and_every_way_to_name_a_device(device):
    X, y = nnkit.circles(5)
    for loss, targets in {"log": y, "squared": X}.items():
        for rows in (slice(None, None, -1), slice(0, None, -1)):  # NumPy calls a single reversed row contiguous
            given = (nnkit.MLP([2, 3, 2], dtype=np.float32), X[rows, ::-1], targets[rows], None, 3)
            options = {"loss": loss, "validation": given[1:3]}
            expected = everything(nnkit.train(*given, **options, device=torch.device("cpu")))
            for name in (device, f"{device}:0", torch.device(device), torch.device(device, 0)):
                run = nnkit.train(*given, **options, backend="torch", device=name)
                assert_allclose(everything(run), expected, atol=1e-4)


def test_a_gpu_that_is_listed_but_cannot_compute_is_not_used(monkeypatch, capsys):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    with pytest.raises(nnkit.Unavailable, match=r"cannot compute on cuda:99 \(.+\): use"):
        nnkit.choose_device("cuda:99")
    if DEVICES == ["cpu"]:
        assert nnkit.choose_device("auto") == "cpu" and "cannot compute on cuda" in capsys.readouterr().out


def pretend(monkeypatch, present):
    monkeypatch.setattr("nnkit.engine.devices._failure_on", lambda name: "")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: present == "cuda")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: present == "mps")


@pytest.mark.parametrize(
    ("present", "float64", "said"),
    [("cuda", True, "cuda"), ("mps", False, "mps"), ("mps", True, "cpu: mps has no float64"), ("", False, "cpu: Py")],
)
def test_auto_says_what_it_chose(monkeypatch, capsys, present, float64, said):
    pretend(monkeypatch, present)
    assert said.startswith(nnkit.choose_device("auto", float64=float64))
    assert f"chose {said}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"backend": "torch", "device": "cuda"}, 'no cuda device: use device="cpu"'),
        ({"backend": "torch", "device": "mps"}, "dtype=np.float32"),
        ({"backend": "torch", "device": "gpu"}, "device must be"),
        ({"device": "cuda"}, 'needs backend="torch"'),
        ({"backend": "jax"}, "backend"),
    ],
)
def test_what_is_missing_gets_one_line(monkeypatch, where, message):
    pretend(monkeypatch, "mps")
    with pytest.raises((nnkit.Unavailable, ValueError), match=message) as caught:
        nnkit.train(nnkit.MLP([2, 2]), *nnkit.circles(5), **where)
    assert "\n" not in str(caught.value)


def test_without_torch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(nnkit.Unavailable, match="pip install torch"):
        nnkit.train(nnkit.MLP([2, 2]), *nnkit.circles(5), backend="torch")
