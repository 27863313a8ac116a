"""Say what two students share, in words and as places in their answers."""

from dataclasses import dataclass

from nnkit.teach.similarity.answers import Answer
from nnkit.teach.similarity.profiles import Profiler
from nnkit.teach.similarity.published import Span
from nnkit.teach.similarity.traits import Kind
from nnkit.teach.similarity.weighing import Weight

WORTH_SAYING = 0.1  # the share of the heaviest question's weight, or of the heaviest kind's in a question
NAMED = 3  # questions, before the rest are only counted
IN_WORDS = {
    Kind.SHAPE: "structure",
    Kind.NAME: "names",
    Kind.LINE: "lines",
    Kind.PHRASE: "phrases",
    Kind.IDEA: "choice of words",
    Kind.BUG: "wrong results",
}


@dataclass(frozen=True)
class Reason:
    """What is shared in one question. So many `others` have the rarest of it, and `keys` are the rare traits."""

    question: str
    kinds: list[Kind]
    others: int
    keys: frozenset[int]

    @property
    def what(self) -> str:
        *firsts, last = (IN_WORDS[kind] for kind in self.kinds)
        return f"the same {', '.join(firsts)} and {last}" if firsts else f"the same {last}"


def reasons(weight: Weight, questions: list[str]) -> list[Reason]:
    """The heaviest first."""
    found, by_question = [], weight.parts.sum(axis=1)
    for number in sorted(range(len(questions)), key=lambda number: -by_question[number].round(6)):
        if by_question[number] <= WORTH_SAYING * by_question.max():
            break
        parts, here = weight.parts[number], weight.questions == number
        kinds = [kind for kind in Kind if parts[kind] > WORTH_SAYING * parts.max()]
        if Kind.PHRASE in kinds and Kind.IDEA in kinds:
            kinds.remove(Kind.IDEA)
        others = int(weight.others[here].min())
        rare = weight.keys[here & (weight.others <= 2 * others + 1)]
        found.append(Reason(questions[number], kinds, others, frozenset(rare.tolist())))
    return found


def in_words(found: list[Reason]) -> str:
    parts = [f"{reason.what} in {reason.question}" for reason in found[:NAMED]]
    if rest := found[NAMED:]:
        parts.append(f"and more in {', '.join(reason.question for reason in rest)}")
    return "; ".join(parts)


def places(reason: Reason, answer: Answer, profiler: Profiler) -> list[Span]:
    shared = (each for each in profiler.traits(answer) if each.key in reason.keys and each.kind in reason.kinds)
    return [(each.start, each.end) for each in shared]
