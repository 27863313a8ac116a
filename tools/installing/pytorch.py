"""Choose a PyTorch that suits this computer, and install it.

pip is asked what it can get here, so no list of platforms can go out of date, and a mirror or a folder of wheels in
pip's settings counts. uv does not read those settings, and so is not used.
"""

import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools.installing.environment import Environment

TESTED = (2, 13, 0)  # the release that the tests and the saved lectures use
OLDEST = (2, 10, 0)  # as in pyproject.toml
CPU_INDEX = "https://download.pytorch.org/whl/cpu"

CONDA = """\
  conda env create -f environment.yml
  conda activate nnkit
  conda install -c conda-forge "pytorch>=2.10"
  nnkit start"""
ONLY_ONE_CHAPTER = "Only chapter 10 needs it, and your workbook stays as it is."


@dataclass(frozen=True)
class Computer:
    """`system` is as in `sys.platform`. `processor` is that for which Python was built."""

    system: str
    processor: str
    has_nvidia_gpu: bool


@dataclass(frozen=True)
class Build:
    """One PyTorch. `index` is where it is, if that is not among pip's usual places."""

    version: str
    index: str | None = None
    has_cuda: bool = False


Offers = Callable[[str | None], list[str]]  # the versions in pip's usual places, or in an index


def this_computer() -> Computer:
    has_driver = Path("/proc/driver/nvidia/gpus").exists() or bool(shutil.which("nvidia-smi"))
    return Computer(sys.platform, platform.machine(), has_driver)


def offered(python: Path, index: str | None) -> list[str]:
    """Ask pip which versions it can install for this Python. Nothing is downloaded but their names."""
    command = [str(python), "-m", "pip", "index", "versions", "torch", "--disable-pip-version-check", "--no-input"]
    if index:
        command += ["--index-url", index, "--retries", "1", "--timeout", "15"]
    listing = subprocess.run(command, capture_output=True).stdout.decode(errors="replace")
    versions = re.search(r"^Available versions: (.+)", listing, re.MULTILINE)
    return versions[1].strip().split(", ") if versions else []


def _nearest(versions: list[str], label: str) -> str | None:
    """Choose, of the versions that end in `label`, the tested release, or the first after it, or the last before."""
    releases = {}
    for version in versions:
        if parts := re.fullmatch(r"(\d+)\.(\d+)\.(\d+)" + re.escape(label), version):
            releases[tuple(map(int, parts.groups()))] = version
    later = [release for release in releases if release >= TESTED]
    earlier = [release for release in releases if OLDEST <= release < TESTED]
    if later:
        return releases[min(later)]
    return releases[max(earlier)] if earlier else None


def choose(computer: Computer, offers: Offers, *, cuda: bool = False) -> Build:
    """Choose a build. PyPI's for Linux brings CUDA, so it is taken only for a GPU, or if `cuda` asks."""
    is_linux = computer.system == "linux"
    if cuda and not is_linux:
        sys.exit("--cuda is for Linux. Elsewhere, install the build that pytorch.org names for your GPU into .venv.")
    usual = offers(None)
    plain = _nearest(usual, "")
    if plain and (cuda or computer.has_nvidia_gpu or not is_linux):
        return Build(plain, has_cuda=is_linux)
    if not cuda:
        if version := _nearest(usual, "+cpu"):
            return Build(version)
        if version := _nearest(offers(CPU_INDEX), "+cpu"):
            return Build(version, CPU_INDEX)
    if plain:
        sys.exit(
            f"PyTorch's small build, for a computer without a GPU, could not be had from {CPU_INDEX}.\n"
            "Try again on another network. Or run `python start.py torch --cuda`, whose build works without a GPU too, "
            "but is a download of about 3 GB."
        )
    sys.exit(_why_there_is_none(computer, is_connected=bool(usual)))


def _why_there_is_none(computer: Computer, *, is_connected: bool) -> str:
    if (computer.system, computer.processor) == ("darwin", "x86_64"):
        return (
            f"pip's last PyTorch for Intel Macs does not work with NumPy 2. {ONLY_ONE_CHAPTER}\n"
            "If your Mac has Apple silicon, this Python is the wrong one: install python.org's, and delete .venv.\n"
            f"Otherwise take conda-forge's PyTorch. Install Miniforge, and run these in this folder:\n{CONDA}"
        )
    return (
        f"pip finds no PyTorch {OLDEST[0]}.{OLDEST[1]} or newer for this Python, on {computer.system} with a "
        f"processor of type {computer.processor}. {ONLY_ONE_CHAPTER}\n"
        + ("" if is_connected else "Check the connection. ")
        + "PyTorch needs a 64-bit Python, and comes out some months after a new Python does. "
        f"Delete .venv and start again with another Python, or install Miniforge and run these in this folder:\n{CONDA}"
    )


def install(environment: Environment, *, cuda: bool = False) -> None:
    """Install PyTorch, unless it is there: the user may have chosen that build."""
    if any(environment.packages.glob("torch-*.dist-info/RECORD")):  # which pip writes last
        if cuda:
            print(f'Your PyTorch was kept. To change it, first run "{environment.python}" -m pip uninstall torch')
        return
    print("Looking for a PyTorch that suits this computer.", flush=True)
    build = choose(this_computer(), lambda index: offered(environment.python, index), cuda=cuda)
    if build.has_cuda:
        size = "with CUDA, for an NVIDIA GPU. This downloads about 3 GB, and takes 6 GB of disk"
    else:
        size = "with pip. This downloads up to 200 MB, and takes up to 1 GB of disk"
    print(f"Installing PyTorch {build.version} {size}. Ctrl-C stops it.", flush=True)
    index = ["--extra-index-url", build.index] if build.index else []
    environment.pip_install(f"torch==={build.version}", *index)  # `==` would let 2.13.0+cpu pass for 2.13.0
