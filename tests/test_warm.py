"""The `command` fixture, on which many tests rest: it forks when it may, and behaves as `python -m` does."""

import sys

import pytest

PROBE = """
import os, sys
print(__name__, sys.argv[1:], os.path.basename(os.getcwd()), os.environ.get("COLOUR"), "nnkit" in sys.modules)
print("warm" if "nbgrader" in sys.modules else "fresh", file=sys.stderr)
sys.exit(3)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="commands are forked only on Linux.")
def test_a_command_is_warm_unless_it_needs_another_environment(command, tmp_path, monkeypatch):
    (tmp_path / "probe.py").write_text(PROBE)

    def said(**options):
        return set(command(tmp_path, "probe", "a b", 2, status=3, **options).splitlines())

    start = f"__main__ ['a b', '2'] {tmp_path.name}"
    assert said() == {f"{start} None True", "warm"}
    assert said(fresh=True) == {f"{start} None False", "fresh"}
    assert said(env={"COLOUR": "red"}) == {f"{start} red False", "fresh"}
    monkeypatch.setenv("COLOUR", "blue")
    assert said() == {f"{start} blue False", "fresh"}
