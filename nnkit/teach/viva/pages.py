"""The sheets and the key, as pages to print. They run no script, and need no network."""

from dataclasses import dataclass, field

from nnkit.teach.pages.markdown import template
from nnkit.teach.records.hand_ins import digest_of
from nnkit.teach.viva.choose_questions import QUESTIONS, printed
from nnkit.teach.viva.questions import SheetSection, VivaQuestion, VivaSheet


@dataclass
class Examinee:
    """A student, with the `parts` of their sheet or the `reason` why they have none."""

    student: str
    name: str
    parts: list[SheetSection] = field(default_factory=list)
    reason: str = ""

    def take(self, sheet: VivaSheet) -> None:
        """Take a sheet's questions, and the reason why it is short, if it is."""
        self.parts = sheet.parts
        self.reason = "; ".join(sheet.passed_over) if len(self.questions) < QUESTIONS else ""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.student})" if self.name and self.name != self.student else self.student

    @property
    def questions(self) -> list[VivaQuestion]:
        return [question for part in self.parts for question in part.questions]

    @property
    def code(self) -> str:
        """Make the code that is printed on the sheet and in the key, to show that the two belong together."""
        asked = [(part.listing.lines, each.call, each.text) for part in self.parts for each in part.questions]
        return digest_of(asked)[:4].upper()


def sheets(assignment: str, candidates: list[Examinee]) -> str:
    """One side of A4 or Letter for each student. Nothing of the key is in it."""
    with_sheets = [each for each in candidates if each.parts]
    return template("viva/sheets.html").render(assignment=assignment, candidates=with_sheets, printed=printed)


def key(assignment: str, candidates: list[Examinee]) -> str:
    """The answers, in the order of the sheets, and who has no sheet."""
    return template("viva/key.html").render(assignment=assignment, candidates=candidates)
