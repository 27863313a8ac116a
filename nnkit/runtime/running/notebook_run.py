"""One run of a notebook, or of a part of it, in a process of its own."""

import ast
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from nnkit.checks import Exercise, catalogue
from nnkit.checks.findings import Explanation
from nnkit.checks.sealed import cases_only
from nnkit.runtime.notebooks.check_calls import IMPORT, CheckCall, check_call
from nnkit.runtime.notebooks.statements import statements
from nnkit.runtime.running import judging, wire
from nnkit.runtime.running.errors import NotJudged, Stopped
from nnkit.runtime.running.judging import MALFORMED, FailedCheck, error_mark, explained_mark, judged_mark
from nnkit.runtime.running.schedule import Step
from nnkit.runtime.running.session import Session
from nnkit.runtime.running.task import Mark, Task, seed_for

IMPORTS_CHECK = re.compile(r"^from nnkit(\.checks)? import .*(\bcheck\b|\*)", re.MULTILINE)


def parts_of_test(task: Task, source: str) -> list[CheckCall | str]:
    """Split a test cell into its checks, which are judged outside the student's process, and the code between."""
    parts: list[CheckCall | str] = []
    for code, call in _statements_and_calls(source):
        is_known = call and (call.exercise in task.private or catalogue.find(call.exercise))
        if call and is_known and (code.startswith("nnkit") or _course_imports_check(task)):
            parts.append(call)
        else:
            parts.append(code)
    return parts if any(isinstance(part, CheckCall) for part in parts) else [source]


@lru_cache(maxsize=256)
def _statements_and_calls(source: str) -> list[tuple[str, CheckCall | None]]:
    found: list[tuple[str, CheckCall | None]] = []
    for statement in statements(source.strip()) or []:
        nodes = statement.tree.body
        if len(nodes) == 1:
            found.append((statement.source, check_call(nodes[0])))
        else:
            found += [(ast.unparse(node), check_call(node)) for node in nodes]
    return found


def _course_imports_check(task: Task) -> bool:
    return any(IMPORTS_CHECK.search(entry.cell.source) for entry in task.entries if not entry.is_students)


def is_judged_outside(task: Task, source: str) -> bool:
    """Does this test cell leave nothing for the student's process to decide?"""
    return all(isinstance(part, CheckCall) or part == IMPORT.strip() for part in parts_of_test(task, source))


class NotebookRun:
    """A run of some steps, and what came of them. Its session stays open until it is closed.

    - `marks`: one for each whole cell, by its index among the entries.
    - `failed_at`: the line, counted from 0, at which a cell raised an error.
    - `errors`: the exceptions that each cell raised, or that a check saw its answer raise.
    - `fatal`: the cells that cost the process its life, so that nothing of what they did is left.
    """

    def __init__(self, session: Session) -> None:
        self.task = session.task
        self.session = session
        self.marks: dict[int, Mark] = {}
        self.failed_at: dict[int, int] = {}
        self.errors: dict[int, list[wire.Failed]] = defaultdict(list)
        self.fatal: set[int] = set()
        self._observed: dict[CheckCall, wire.Reply | Stopped] = {}
        self._failures: dict[int, FailedCheck] = {}
        self._explanations: dict[CheckCall, Explanation | None] = {}

    def run(self, steps: list[Step], stopped: dict[int, Mark] | None = None) -> None:
        """Take each step, whatever became of those before it. Cells that another run has `stopped` keep those marks."""
        for step in steps:
            if stopped and step.whole and step.cell in stopped:
                self.marks[step.cell] = stopped[step.cell]
                self.fatal.add(step.cell)
                continue
            is_test = step.whole and self.task.entries[step.cell].cell.is_check
            try:
                found = self._test(step) if is_test else self._code(step)
            except Stopped as stop:
                found = judging.stopped_mark(stop)
                self.fatal.add(step.cell)
            if step.whole:
                self.marks[step.cell] = found

    def _run(self, cell: int, request: wire.RunCell | wire.RunTest) -> wire.Reply:
        self._observed.clear()
        reply = self.session.run(request)
        self.errors[cell] += wire.errors_in(reply)
        return reply

    def _code(self, step: Step) -> Mark:
        reply = self._run(step.cell, wire.RunCell(step.source))
        found = Mark() if isinstance(reply, wire.Done) else error_mark(reply)
        if found.error == "MemoryError" and self.task.entries[step.cell].is_students:
            self.session.undo()  # or what it has piled up would starve every later cell
            self.fatal.add(step.cell)
        elif isinstance(reply, wire.Failed) and isinstance(reply.line, int):
            self.failed_at[step.cell] = reply.line
        return found

    def _test(self, step: Step) -> Mark:
        points = self.task.entries[step.cell].cell.points
        found = Mark(score=points)
        for part in parts_of_test(self.task, step.source):
            if isinstance(part, CheckCall):
                found = self._check(step.cell, part, points)
            elif part != IMPORT.strip():
                found = judging.scored_mark(self._run(step.cell, wire.RunTest(part, points)))
            elif part not in self.session.finished:
                reply = self._run(step.cell, wire.RunCell(part))
                found = found if isinstance(reply, wire.Done) else error_mark(reply)
            if found.status != "passed":
                break
        return found

    def _check(self, cell: int, call: CheckCall, points: float) -> Mark:
        seed = seed_for(self.task.salt, call.exercise) if call.seed is None else call.seed
        sealed = self.task.private.get(call.exercise)
        labels = sealed["labels"] if sealed else self._exercise(call.exercise).labels
        if call.part not in (None, *labels):
            return Mark("error", f"{call.exercise} has no part {call.part!r}; its parts are {list(labels)}")
        if sealed and self.task.is_trial:
            reply = self.session.ask(wire.Examine(sealed, call.answer, seed, call.part, self._seconds_for_a_case))
            return judging.examined_mark(reply, points) if isinstance(reply, wire.Examined) else error_mark(reply)
        reply = self._observe(replace(call, part=None, seed=seed), seed)
        self.errors[cell] += wire.errors_in(reply)
        if not isinstance(reply, wire.Observed):
            return error_mark(reply)
        exercise = self._exercise(call.exercise)
        found = judged_mark(exercise, seed, call.part, reply)
        if found.status == "passed":
            return replace(found, score=points)
        can_be_explained = not exercise.costly if sealed else not exercise.hidden
        if found.status not in ("not attempted", "not judged") and can_be_explained:
            self._failures[cell] = FailedCheck(call, seed, reply)
        return found

    def advised(self, cell: int, mark: Mark) -> Mark:
        """Add to a settled mark what the answer's own code shows of why it fails. Only its words can change."""
        failure = self._failures.get(cell)
        if failure is None or mark != self.marks[cell]:
            return mark
        whole = replace(failure.call, part=None)
        if whole not in self._explanations:
            self._explanations[whole] = self._explanation(failure)
        explanation = self._explanations[whole]
        exercise = self._exercise(whole.exercise)
        if not explanation or (whole.exercise in self.task.private and not _agrees(explanation, mark, exercise)):
            return mark
        return explained_mark(mark, exercise, failure, explanation)

    def _explanation(self, failure: FailedCheck) -> Explanation | None:
        """Ask the student's process for the causes. For a private exercise it has only the handed-out cases."""
        call, is_private = failure.call, failure.call.exercise in self.task.private
        seed, record = (0, None) if is_private else (failure.seed, failure.reply.record)
        with suppress(Stopped, NotJudged, *MALFORMED):
            reply = self.session.ask(wire.Explain(call.exercise, call.answer, seed, record, self.task.advice_seconds))
            if isinstance(reply, wire.Explained):
                explanation = wire.unpack_explanation(reply.explanation)
                return replace(explanation, shown=None) if is_private else explanation
        return None

    def _exercise(self, name: str) -> Exercise:
        sealed = self.task.private.get(name)
        exercise = judging.private_exercise(sealed) if sealed else catalogue.find(name)
        assert exercise
        return exercise

    @property
    def _seconds_for_a_case(self) -> float:
        return 0.7 * self.task.timeout  # so that the check stops an endless loop itself, and knows its line

    def _observe(self, call: CheckCall, seed: int) -> wire.Reply:
        """Observe the answer on an exercise's cases. One observation serves all the parts."""
        if call not in self._observed:
            sealed = self.task.private.get(call.exercise)
            seconds = self._seconds_for_a_case
            request = wire.Observe(cases_only(sealed) if sealed else call.exercise, call.answer, seed, seconds)
            if not sealed and self._exercise(call.exercise).hidden:
                request = replace(request, seed=0, cases=wire.pack_cases(self._exercise(call.exercise), seed))
            try:
                self._observed[call] = self.session.ask(request)
            except Stopped as stopped:
                self._observed[call] = stopped
        reply = self._observed[call]
        if isinstance(reply, Stopped):
            raise reply
        return reply


def _agrees(explanation: Explanation, mark: Mark, exercise: Exercise) -> bool:
    """Does an explanation from the handed-out cases agree with what the secret ones and the judge have shown?"""
    names = {cause.name for cause in explanation.causes}
    if names & {"endless_loop", "too_slow"} and mark.status != "stopped":
        return False
    if mark.mistake in [mistake.name for mistake in exercise.mistakes]:
        return mark.mistake in names
    return bool(explanation.causes) or not mark.mistake
