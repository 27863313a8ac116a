"""Made-up students' answers to chapter 2, from class/. Language models wrote them, and none is a real student's."""

import random
import tomllib
from dataclasses import dataclass
from pathlib import Path

from benchmarks import disguises
from nnkit.teach.similarity.answers import Answer

CHAPTER, WRITTEN = "02-neuron", "never_settles"
ABOUT = ("id", "copy_of", "disguise")  # the keys of a student's table that are no answers


@dataclass(frozen=True)
class Writer:
    """`cells` are by their ids. A copier has the id of their source, and says `how` they copied."""

    id: str
    cells: dict[str, str]
    copy_of: str = ""
    how: str = ""

    @property
    def answers(self) -> list[Answer]:
        return [Answer(name, text, name != WRITTEN) for name, text in self.cells.items()]


def read(pattern: str) -> list[Writer]:
    found = []
    for path in sorted(Path(__file__).with_name("class").glob(f"{pattern}.toml")):
        for table in tomllib.loads(path.read_text(encoding="utf-8"))["student"]:
            cells = {name: text for name, text in table.items() if name not in ABOUT}
            found.append(Writer(table["id"], cells, table.get("copy_of", ""), table.get("disguise", "")))
    return found


def disguised(cells: dict[str, str], rng: random.Random) -> dict[str, str]:
    return {name: (disguises.prose if name == WRITTEN else disguises.code)(text, rng) for name, text in cells.items()}
