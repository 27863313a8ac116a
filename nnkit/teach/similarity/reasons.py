"""Say what two students share, in words and as places in their answers."""

from dataclasses import dataclass

from nnkit.teach.similarity.answers import Answer
from nnkit.teach.similarity.profiles import Profiler
from nnkit.teach.similarity.scoring import PairScore
from nnkit.teach.similarity.solution_matches import Span
from nnkit.teach.similarity.traits import TraitKind

WORTH_SAYING = 0.1  # the share of the top question's score, or of the top kind's within a question
NAMED = 3  # questions, before the rest are only counted
IN_WORDS = {
    TraitKind.STRUCTURE: "structure",
    TraitKind.NAME: "names",
    TraitKind.LINE: "lines",
    TraitKind.PHRASE: "phrases",
    TraitKind.KEYWORD: "choice of words",
    TraitKind.BUG: "wrong results",
}


@dataclass(frozen=True)
class Reason:
    """What two students share in one question. `keys` are the rare traits, and so many `others` have the rarest."""

    question: str
    kinds: list[TraitKind]
    others: int
    keys: frozenset[int]

    @property
    def what(self) -> str:
        *firsts, last = (IN_WORDS[kind] for kind in self.kinds)
        return f"the same {', '.join(firsts)} and {last}" if firsts else f"the same {last}"


def reasons(score: PairScore, questions: list[str]) -> list[Reason]:
    """Break a pair's score down by question, the largest part first."""
    found, by_question = [], score.parts.sum(axis=1)
    for number in sorted(range(len(questions)), key=lambda number: -by_question[number].round(6)):
        if by_question[number] <= WORTH_SAYING * by_question.max():
            break
        parts, here = score.parts[number], score.questions == number
        kinds = [kind for kind in TraitKind if parts[kind] > WORTH_SAYING * parts.max()]
        if TraitKind.PHRASE in kinds and TraitKind.KEYWORD in kinds:
            kinds.remove(TraitKind.KEYWORD)
        others = int(score.others[here].min())
        rare = score.keys[here & (score.others <= 2 * others + 1)]
        found.append(Reason(questions[number], kinds, others, frozenset(rare.tolist())))
    return found


def in_words(found: list[Reason]) -> str:
    parts = [f"{reason.what} in {reason.question}" for reason in found[:NAMED]]
    if rest := found[NAMED:]:
        parts.append(f"and more in {', '.join(reason.question for reason in rest)}")
    return "; ".join(parts)


def places(reason: Reason, answer: Answer, profiler: Profiler) -> list[Span]:
    """Find where in an answer the shared traits stand."""
    shared = (each for each in profiler.traits(answer) if each.key in reason.keys and each.kind in reason.kinds)
    return [(each.start, each.end) for each in shared]
