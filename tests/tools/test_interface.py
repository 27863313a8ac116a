import re

from tools import interface
from tools.interface import ROOT


def test_only_the_names_that_users_are_shown_are_held():
    manual = [path for path in ROOT.glob("docs/*.md") if path.stem not in ("contributors", "measurements")]
    shown = [span for path in manual for span in re.findall(r"`+([^`]+)`+", path.read_text(encoding="utf-8"))]
    shown += [path.read_text(encoding="utf-8") for path in ROOT.glob("chapters/**/*.py")]
    words = set(re.findall(r"\w+", " ".join(shown)))
    assert [name for name in interface.names() if name.rpartition(".")[2] not in words] == []
