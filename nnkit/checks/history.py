"""What the latest checks in this process found, so that a hint can start from it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from nnkit.checks.exercise import Exercise
from nnkit.checks.verdict import Verdict


@dataclass
class Attempt:
    """The answer that was last checked for an exercise, and the verdict on each part. None stands for all of them."""

    exercise: Exercise
    answer: object
    verdicts: dict[str | None, Verdict] = field(default_factory=dict)

    @property
    def failure(self) -> Verdict | None:
        """The first verdict that is not a pass."""
        return next((verdict for verdict in self.verdicts.values() if verdict.status != "passed"), None)


attempts: dict[str, Attempt] = {}  # the latest comes last
recent: deque[Verdict] = deque(maxlen=100)  # in a student's kernel, those of the cell that is running
# In a student's kernel: given an exercise's id and an answer, each says why that is not the code in its cell, or "".
watchers: list[Callable[[str, object], str]] = []


def out_of_date(exercise_id: str, answer: object) -> Verdict | None:
    """Give the verdict on an answer that is left over from an earlier run of its cell, or None if it is current."""
    for watcher in watchers:
        if problem := watcher(exercise_id, answer):
            advice = "The kernel still has the old version, which the grader will not see. Mend that cell, and run it."
            return Verdict("not attempted", f"{exercise_id}: not checked\n  {problem}\n  {advice}")
    return None


def remember(exercise: Exercise, answer: object, part: str | None, verdict: Verdict) -> None:
    """Note a verdict. Those on an earlier answer are forgotten."""
    attempt = attempts.pop(exercise.id, None)
    if attempt is None or attempt.answer is not answer or part is None:
        attempt = Attempt(exercise, answer)
    attempt.verdicts[part] = verdict
    attempts[exercise.id] = attempt
    recent.append(verdict)
