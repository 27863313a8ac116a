"""Split a worksheet into the sections that can move to another, and find what each of them depends on."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from nnkit.runtime.notebooks.anchors import anchor
from nnkit.runtime.notebooks.cells import Json, cell_from
from nnkit.runtime.running.effects import effects_in
from nnkit.teach.authoring.merge_notebooks import starts_section
from nnkit.teach.course import totals

HINTS = re.compile(r"<details>.*</details>", re.DOTALL)


@dataclass(eq=False)
class Section:
    """A task with its answer and checks, or else an Experiment or other given cells.

    It `needs` the sections with these ids above it, and `leads_to` others below, which its text links to.
    """

    worksheet: str
    cells: list[Json]
    needs: list[str] = field(default_factory=list)
    leads_to: list[str] = field(default_factory=list)

    @property
    def answer(self) -> Json:
        return next((cell for cell in self.cells if _is_answered(cell)), None)

    @property
    def id(self) -> str:
        return cell_from(self.answer).grade_id if self.answer else self.cells[0].get("id") or self.title

    @property
    def title(self) -> str:
        heading = totals.HEADING.match(self.cells[0]["source"].lstrip()) if starts_section(self.cells[0]) else None
        return heading["title"] if heading else ""

    @property
    def points(self) -> float:
        return sum(cell_from(cell).points for cell in self.cells)

    @property
    def is_written(self) -> bool:
        return bool(self.answer) and bool(cell_from(self.answer).points)

    @property
    def is_experiment(self) -> bool:
        return not self.answer and self.title.startswith("Experiment")

    @cached_property
    def binds(self) -> set[str]:
        """The names that it gives to later cells. Every check imports nnkit, but only for itself."""
        given = [cell.source for cell in map(cell_from, self.cells) if cell.code and not cell.is_check]
        return {name for source in given for does in effects_in(source) for name in does.binds}

    @property
    def reads(self) -> set[str]:
        """The names that its code takes from elsewhere."""
        taken, bound = set[str](), set[str]()
        code = [cell["source"] for cell in self.cells if cell["cell_type"] == "code"]
        for does in (does for source in code for does in effects_in(source)):
            taken |= does.reads - bound - (self.binds if does.defines else set())
            bound |= does.binds
        return taken

    @property
    def text(self) -> str:
        """What it asks, without the hints."""
        prose = (cell for cell in self.cells if cell["cell_type"] == "markdown" and cell is not self.answer)
        return HINTS.sub("", "\n".join(cell["source"] for cell in prose))


@dataclass
class SplitWorksheet:
    """A worksheet's sections. `conventions` is what it says of all its tasks, and `setup` the code before them."""

    conventions: str
    setup: list[str]
    sections: dict[str, Section]


def _is_answered(cell: Json) -> bool:
    """Is it an answer, or one of nbgrader's tasks, which is marked by hand as an answer is?"""
    described = cell_from(cell)
    return described.answer or bool(described.points and not described.graded)


def _sections_of(name: str, cells: list[Json]) -> list[Section]:
    """Start a section at each heading. Where tasks have none, start one behind the last answer's checks."""
    sections: list[Section] = []
    for cell in cells:
        if not sections or starts_section(cell):
            sections.append(Section(name, []))
        elif _is_answered(cell) and sections[-1].answer:
            earlier = sections[-1].cells
            end = 1 + max(i for i, each in enumerate(earlier) if _is_answered(each) or cell_from(each).is_check)
            sections[-1:] = [Section(name, earlier[:end]), Section(name, earlier[end:])]
        sections[-1].cells.append(cell)
    return sections


def _needs(section: Section, before: list[Section]) -> list[str]:
    needed = []
    for name in sorted(section.reads):
        needed += [other for other in before if name in other.binds][-1:]
    if section.is_written:
        needed += [other for other in before if other.is_experiment][-1:]
    named = set(re.findall(r"`(\w+)`", section.text))
    needed += [other for other in before if other.answer and other.id in named]
    return [other.id for other in before if other in needed]


def split(name: str, cells: list[Json]) -> SplitWorksheet:
    """Split a worksheet. In the title's cell, the paragraphs after the introduction are its conventions."""
    conventions, setup, rest, has_begun = "", [], [], False
    for cell in cells:
        has_begun = has_begun or _is_answered(cell) or (starts_section(cell) and cell["source"].startswith("## "))
        if not has_begun and cell["cell_type"] == "code":
            setup.append(cell["source"])
        elif not has_begun and cell is cells[0] and cell["source"].startswith("# "):
            conventions = "\n\n".join(cell["source"].strip().split("\n\n")[2:])
        elif has_begun or not totals.TOTALS.search(cell["source"]):
            rest.append(cell)
    sections = _sections_of(name, rest)
    for place, section in enumerate(sections):
        section.needs = _needs(section, sections[:place])
        links = re.findall(r"\]\(#([^)\s]+)\)", section.text)
        section.leads_to = [other.id for other in sections[place + 1 :] if anchor(other.title) in links]
    return SplitWorksheet(conventions, setup, {section.id: section for section in sections})
