"""PyTorch and a GPU are optional. This is where their absence is explained."""

import importlib.util
import re
from typing import TYPE_CHECKING, TypeAlias

from nnkit import inputs

if TYPE_CHECKING:
    import torch

Device: TypeAlias = "str | torch.device"


class Unavailable(RuntimeError):
    """Something optional is not on this computer. The message says what to do."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [str(self)]


def require_torch() -> None:
    """Say how to get PyTorch, if it is not installed."""
    if importlib.util.find_spec("torch") is None:
        raise Unavailable(
            "PyTorch is not installed: run `%pip install torch` in a notebook cell, then restart the kernel."
        )


def device_name(device: Device) -> str:
    """Check a device that is given by its name or as a `torch.device`, and return its name."""
    name = str(device) if isinstance(device, str) or type(device).__module__ == "torch" else ""
    if not re.fullmatch(r"auto|(cpu|cuda|mps)(:\d+)?", name):
        raise ValueError(f'device must be "cpu", "cuda", "cuda:N", "mps", "auto" or a torch.device, not {device!r}')
    return "cpu" if name.startswith("cpu") else name


def choose_device(device: Device, *, float64: bool = False) -> str:
    """Return the name of the torch device to use, if it can do the job. For "auto", print which one that is."""
    float64, name = inputs.flag("float64", float64), device_name(device)
    require_torch()
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return _best_device([kind for kind in ("cuda", "mps") if present[kind]], float64)
    advice = 'use device="cpu" or "auto", or install a build of PyTorch that supports your GPU'
    if not present[name.partition(":")[0]]:
        raise Unavailable(f"PyTorch {torch.__version__} finds no {name} device: {advice}.")
    if name.startswith("mps") and float64:
        raise Unavailable('mps has no float64: make the networks with dtype=np.float32, or use device="cpu".')
    if failure := _failure_on(name):
        raise Unavailable(f"{failure}: {advice}.")
    return name


def _failure_on(name: str) -> str:
    """Try a small sum on a device, and say how it fails, or "". `is_available` is true even of an unsupported GPU."""
    import torch

    try:
        torch.ones(2, device=name).sum().item()
    except (RuntimeError, AssertionError) as error:  # the second comes from a build without CUDA
        cause = str(error).strip().partition("\n")[0]
        return f"PyTorch {torch.__version__} cannot compute on {name} ({cause})"
    return ""


def _best_device(gpus: list[str], float64: bool) -> str:
    """Choose the first of these GPUs that can do the job, or else the CPU, and print the choice."""
    why = "PyTorch finds no GPU"
    for name in gpus:
        why = "mps has no float64" if name == "mps" and float64 else _failure_on(name)
        if not why:
            print(f'device="auto" chose {name}')
            return name
    print(f'device="auto" chose cpu: {why}')
    return "cpu"
