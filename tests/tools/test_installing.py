import ast
import os
import re
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
import yaml

import start
from tools.installing import progress, pytorch
from tools.installing.environment import Environment
from tools.installing.pytorch import CPU_INDEX, Build, Computer

LAPTOP, WITH_A_GPU = Computer("linux", "x86_64", False), Computer("linux", "x86_64", True)
WINDOWS, MAC = Computer("win32", "AMD64", True), Computer("darwin", "arm64", False)
PYPI = ["2.16.0", "2.15.0", "2.14.1", "2.13.0", "2.12.1", "2.11.0", "2.9.1"]
SMALL = [f"{version}+cpu" for version in PYPI]


def chosen(computer, usual, small=(), **options):
    return pytorch.choose(computer, {None: usual, CPU_INDEX: small}.get, **options)


@pytest.mark.parametrize(
    ("computer", "usual", "small", "build"),
    [
        (LAPTOP, PYPI, SMALL, Build("2.13.0+cpu", CPU_INDEX)),
        (LAPTOP, [*PYPI, "2.12.1+cpu"], [], Build("2.12.1+cpu")),  # from a mirror, or a folder of wheels
        (WITH_A_GPU, PYPI, SMALL, Build("2.13.0", has_cuda=True)),
        (WINDOWS, PYPI, [], Build("2.13.0")),
        (WINDOWS, ["2.17.0rc1", "2.16.0", "2.15.0"], [], Build("2.15.0")),  # a Python that is newer than our release
        (Computer("win32", "ARM64", False), [], SMALL, Build("2.13.0+cpu", CPU_INDEX)),
        (MAC, PYPI, [], Build("2.13.0")),
        (MAC, ["2.11.0", "2.10.0", "2.9.1"], [], Build("2.11.0")),  # macOS 13
    ],
)
def test_each_computer_gets_a_pytorch_that_suits_it(computer, usual, small, build):
    assert chosen(computer, usual, small) == build


def test_cuda_comes_without_a_gpu_only_if_it_is_asked_for():
    with pytest.raises(SystemExit, match=r"torch --cuda.*3 GB"):
        chosen(LAPTOP, PYPI)
    assert chosen(LAPTOP, PYPI, SMALL, cuda=True) == Build("2.13.0", has_cuda=True)


def test_where_pip_has_no_pytorch_another_way_is_given():
    with pytest.raises(SystemExit, match=r"(?s)Intel Macs.*conda install -c conda-forge .pytorch>=2.10"):
        chosen(Computer("darwin", "x86_64", False), ["2.2.2", "2.2.1"])
    with pytest.raises(SystemExit, match="Check the connection"):
        chosen(WINDOWS, [])
    project = tomllib.loads((start.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert project["optional-dependencies"]["torch"] == ["torch>={}.{}".format(*pytorch.OLDEST)]


def test_conda_is_held_to_the_minimums_that_pip_is():
    project = tomllib.loads((start.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    text = (start.ROOT / "environment.yml").read_text(encoding="utf-8")
    for_conda = [each for each in yaml.safe_load(text)["dependencies"] if isinstance(each, str) and each != "pip"]
    as_on_pypi = {re.sub("-(base|core)>", ">", each).replace("_", "-") for each in for_conda}
    assert as_on_pypi <= {*project["dependencies"], f"python{project['requires-python']}"}
    (torch,) = project["optional-dependencies"]["torch"]
    for advice in (text, pytorch.CONDA, (start.ROOT / "docs/students.md").read_text(encoding="utf-8")):
        assert f'conda-forge "py{torch}"' in advice


@pytest.mark.slow
def test_pip_offers_the_wheels_in_its_settings_that_fit_this_python(tmp_path, monkeypatch):
    pytest.importorskip("pip")
    for name in ("2.13.0+cpu-py3-none-any", "2.14.0-py3-none-any", "2.15.0-cp27-cp27m-win32"):
        (tmp_path / f"torch-{name}.whl").touch()
    for name, value in {"CONFIG_FILE": os.devnull, "NO_INDEX": "1", "FIND_LINKS": tmp_path.as_uri()}.items():
        monkeypatch.setenv(f"PIP_{name}", value)
    assert pytorch.offered(Path(sys.executable), None) == ["2.14.0", "2.13.0+cpu"]


@pytest.fixture
def environment(tmp_path):
    """A real environment in a folder with accents. Its pip only notes what it was asked, and where nnkit is."""
    root = tmp_path / "Zoë Łoś"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", root / ".venv"], check=True)
    (root / "pyproject.toml").write_bytes(b"")
    environment = Environment(root, uv=None)
    (environment.packages / "pip").mkdir()
    (environment.packages / "pip/__main__.py").write_bytes(
        b"import os, pathlib, sys\n"
        b"print(sys.argv[-1], file=open('asked', 'a'))\n"
        b"pathlib.Path(__file__).parents[1].joinpath('_nnkit_workbook.pth').write_bytes(os.getcwd().encode())\n"
        b"sys.exit('No space left on device' if os.path.exists('full') else 0)\n"
    )
    return environment


def asked(environment):
    return (environment.root / "asked").read_text(encoding="utf-8").split()


def test_pip_takes_over_from_uv_and_nothing_is_installed_twice(environment, capsys):
    environment.uv = sys.executable  # which fails, since there is no script called `pip`
    environment.make()
    for tools in (True, False, True):
        environment.install_nnkit(tools=tools)
    assert asked(environment) == [".[dev]"]
    said = capsys.readouterr().out
    assert said.index(" MB") < said.index("uv failed, so pip takes over")
    (environment.root / "pyproject.toml").write_bytes(b"# newer")
    environment.install_nnkit(tools=False)
    assert asked(environment) == [".[dev]", "."]


def test_a_failed_install_gives_its_reason_and_is_tried_again(environment):
    (environment.root / "full").touch()
    with pytest.raises(SystemExit, match=r"(?s)No space left on device.*pip failed"):
        environment.install_nnkit(tools=False)
    (environment.root / "full").unlink()
    environment.install_nnkit(tools=False)
    assert asked(environment) == [".", "."]


def test_the_repository_is_found_whatever_encoding_its_path_is_read_in(environment):
    (environment.root / "ours.py").touch()
    environment.install_nnkit(tools=False)
    assert (environment.packages / "_nnkit_workbook.pth").read_bytes().isascii()
    subprocess.run([environment.python, "-I", "-c", "import ours"], check=True)


def test_packages_are_compiled_ahead(environment):
    environment.compile(wait=True)
    assert list(environment.packages.glob("pip/__pycache__/__main__.*.pyc"))
    assert environment.packages == Path(sysconfig.get_path("purelib", "venv", {"base": environment.folder}))


def test_an_environment_whose_python_has_gone_is_named(environment):
    environment.install_nnkit(tools=False)
    environment.python.unlink()
    with pytest.raises(SystemExit, match="has gone"):
        environment.make()


def test_progress_is_shown_while_a_program_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_APART", 0)
    monkeypatch.setattr(progress, "_show", lambda words: "fetching" in words and (tmp_path / "seen").touch())
    waits_to_be_seen = "import os, time\nprint('fetching')\nfor _ in range(600):\n if os.path.exists('seen'): exit()"
    command = [sys.executable, "-c", f"{waits_to_be_seen}\n time.sleep(0.1)\nexit(1)"]
    assert progress.run_with_progress(command, tmp_path, tmp_path / "log")


def test_an_old_python_gets_as_far_as_being_told_so():
    tree = ast.parse(Path(start.__file__).read_bytes(), feature_version=(3, 7))
    assert [node.module for node in tree.body if isinstance(node, ast.ImportFrom)] == ["__future__", "pathlib"]
