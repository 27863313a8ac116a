"""Weigh what the known mistakes, the crash, the search and the milestones each say of one wrong answer."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from nnkit.checks import diagnosis, slips, wording
from nnkit.checks.alarm import memory_capped
from nnkit.checks.edits.edit import Edit
from nnkit.checks.exercise import Exercise, Mistake
from nnkit.checks.explaining import blame, causes, crashes, earlier, search, symptoms
from nnkit.checks.explaining.example import worked_example
from nnkit.checks.explaining.milestones import Milestones, Statements, sort_statements
from nnkit.checks.explaining.program import Program, place_of, quote, read
from nnkit.checks.explaining.search import CASE_SECONDS, PromisingEdit, Search, all_made, trials_with
from nnkit.checks.explaining.tracing import Trace, trace
from nnkit.checks.findings import Cause, Explanation
from nnkit.checks.observing import STOPPED, Record, observe, observe_case
from nnkit.checks.trial import Example, Trial, examples, trials_of
from nnkit.checks.watch import is_students

FRESH_DRAWS = 2
TELLING_SIZE = 30  # numbers in a case that is large enough to have no coincidences, and small enough to be quick
MOST_CAUSES = 3


class CauseFinder:
    """One wrong answer, with its trials and, if its source can be had, its program."""

    def __init__(
        self,
        exercise: Exercise,
        seed: int,
        answer: Any,
        record: Record,
        part: str | None,
        program: Program | None,
        seconds: float,
    ) -> None:
        self.deadline = search.clock() + seconds
        self.exercise, self.seed, self.answer, self.record = exercise, seed, answer, record
        self.part, self.program = part, program
        self.trials = trials_of(exercise, seed, record)
        self.failed = [trial for trial in self.trials if part in (None, trial.example.part) and trial.fault]
        self.failed = [trial for trial in self.failed if trial.is_lost] or self.failed
        self.shown = wording.clearest(self.failed)

    def explanation(self) -> Explanation:
        if self.shown.seen.error == STOPPED:
            return Explanation((symptoms.endless(self.shown.seen, self.program),))
        found = self._causes()
        notes = [] if self.crash else self._notes(found)
        shown = next(i for i, trial in enumerate(self.trials) if trial is self.shown)
        return Explanation(tuple(found[:MOST_CAUSES]), tuple(notes), shown)

    # What can be seen without changing the answer.

    @cached_property
    def all_trials(self) -> list[Trial]:
        """List the check's trials and some fresh ones. A match on a few cases can be chance, above all for a count."""
        trials = list(self.trials)
        if (
            self.exercise.judged_alone
            or not callable(self.answer)
            or any(trial.seen.error == STOPPED for trial in trials)
        ):
            return trials
        for draw in range(1, FRESH_DRAWS + 1):
            for example in examples(self.exercise, self.seed + draw):
                seen = observe_case(self.exercise, example.case, self.answer, CASE_SECONDS)
                if seen.error == STOPPED or search.clock() > self.deadline:
                    return trials
                trials.append(Trial(example, seen))
        return trials

    @cached_property
    def known(self) -> list[Mistake]:
        return diagnosis.diagnose(self.all_trials, self.shown.example.part)

    @cached_property
    def run(self) -> Trace | None:
        """The trace of the case that is shown, unless the program does not do there what the answer did."""
        if self.program is None or (self.exercise.costly and not self.shown.seen.error):
            return None
        run = trace(self.program, self.shown.example, CASE_SECONDS, watch_arguments=bool(self.shown.seen.changed))
        is_faithful = (type(run.error).__name__ if run.error else None) == self.shown.seen.error
        return run if is_faithful or self.exercise.random else None

    @cached_property
    def crash(self) -> crashes.Crash | None:
        return crashes.explain(self.shown.seen, self.run) if self.shown.seen.error else None

    @cached_property
    def case_for_edits(self) -> Example:
        """The failing case on which edits are tried first."""
        part = self.shown.example.part
        return _most_telling([trial for trial in self.failed if trial.example.part == part])

    @cached_property
    def statements(self) -> Statements:
        if self.program is None or self.run is None or self.exercise.costly:
            return Statements([], [], [])
        return sort_statements(
            trace(self.program, self.case_for_edits, CASE_SECONDS), Milestones.of(self.case_for_edits, CASE_SECONDS)
        )

    @cached_property
    def wanted(self) -> list[Example]:
        """List the cases that a repair must pass: those of the part that is shown, and of the parts that pass."""
        lost = {trial.example.part for trial in self.all_trials if trial.fault} - {self.shown.example.part}
        return [trial.example for trial in self.all_trials if trial.example.part not in lost]

    # What edits show.

    def _search(self, first: Example, others: list[Example]) -> Search:
        assert self.program
        found = Search(self.program, [first, *(each for each in others if each is not first)], self.deadline)
        with memory_capped():
            found.run()
        return found

    def _fault(self, edit: Edit, known: list[Mistake], crash: crashes.Crash | None) -> Cause:
        cause = causes.of_one_fault(edit, known, crash, self.statements)
        if known and edit.cost > 1.5 and self.run and (symptom := symptoms.not_finite(self.shown, self.run)):
            return replace(cause, place=symptom.place)
        changing = self._changed_argument()
        if cause.name == "changed_argument" and changing and changing[0].place:
            return replace(cause, place=changing[0].place)
        return cause

    def _trials_with(self, *edits: Edit) -> list[Trial]:
        assert self.program
        return trials_with(self.program, edits, self.wanted)

    def _causes(self) -> list[Cause]:
        known, crash = self.known, self.crash  # before the search takes the time
        if self.run is None or self.exercise.costly:
            return self._without_repair([])
        if crash and crash.is_absence:  # edits would only write their way around what is missing
            return [crash.cause]
        if self.program and (outside := symptoms.set_outside(self.program, self.shown.seen)):
            return [outside]
        if known == [diagnosis.CHANGED_ARGUMENT] and self.run.changing and self.shown.seen.changed:
            return self._changed_argument()
        if elsewhere := self._in_an_earlier_answer():
            return elsewhere
        found = self._search(self.case_for_edits, self.wanted)
        if len(found.repair) == 1:
            first = self._fault(found.repair[0], known[:1], crash)
            return [first, *causes.named(known[1:]), *self._in_another_part(found.repair[0])]
        if found.repair:
            return self._two_edits(*found.repair)
        return self._without_repair(found.leads)

    def _in_an_earlier_answer(self) -> list[Cause]:
        """Look for the fault in an earlier answer that this one calls, where an edit here would only mask it."""
        assert self.program
        for exercise in earlier.to_blame(self.program, self.wanted):
            helper = self.program.originals[exercise.id]
            record = observe(exercise, self.seed, helper, seconds=CASE_SECONDS)
            if any(trial.fault for trial in trials_of(exercise, self.seed, record)):
                seconds = self.deadline - search.clock()
                inquiry = CauseFinder(exercise, self.seed, helper, record, None, read(helper, is_students), seconds)
                text = f"The fault is in `{exercise.id}`, which this calls. Once that is right, this answer passes."
                first, *others = inquiry.explanation().causes or [Cause("", "")]
                return [Cause(first.name or "earlier_answer", f"{text} {first.text}".strip(), first.place), *others]
        return []

    def _in_another_part(self, repair: Edit) -> list[Cause]:
        """Look for a second fault in a part that still fails once the first is mended."""
        assert self.program
        everything = [trial.example for trial in self.all_trials]
        if self.part or len(self.wanted) == len(everything):
            return []
        trials = trials_with(self.program, (repair,), everything)
        failed = [trial for trial in trials if trial.is_lost and trial.seen.error != STOPPED]
        if not failed:
            return []
        known = diagnosis.recognise(trials)
        with all_made((repair,)):
            second = self._search(_most_telling(failed), everything).repair
        return [self._fault(second[0], known, None)] if len(second) == 1 else causes.named(known)

    def _two_edits(self, first: Edit, second: Edit) -> list[Cause]:
        """Explain a repair of two edits. With one made, the other fault is alone, and may be a known mistake."""
        if self.known and self.crash:
            return self._without_repair([])
        is_twice = quote(first.subjects[0]) == quote(second.subjects[0])
        if self.crash and self.crash.cause.name == "unknown_name" and is_twice:  # one unknown name, in two places
            return [self.crash.cause]
        if self.known and not causes.is_symptom(self.known[0]):
            places = [blame.for_edit(edit, self.statements) for edit in (first, second)]
            return [replace(cause, place=place) for cause, place in zip(causes.named(self.known), places)]
        found = []
        for edit, other in ((first, second), (second, first)):
            trials = self._trials_with(other)
            found.append(self._fault(edit, diagnosis.recognise(trials), self.crash if edit is first else None))
            self._show_one_of(trials)
        if found[0].name == found[1].name and found[0].text == found[1].text:
            found[0] = self._fault(first, [], self.crash)
        return found

    def _show_one_of(self, trials: list[Trial]) -> None:
        """Keep to the cases on which this fault, too, makes a difference."""
        failing = {trial.example for trial in trials if trial.fault}
        fitting = [trial for trial in self.failed if trial.example in failing and not trial.seen.error]
        if fitting and not self.crash:
            self.failed, self.shown = fitting, wording.clearest(fitting)

    def _without_repair(self, leads: list[PromisingEdit]) -> list[Cause]:
        changing = self._changed_argument()
        if changing and (self.exercise.random or self.known == [diagnosis.CHANGED_ARGUMENT]):
            return changing
        if self.known and self.known != [slips.CONSTANT]:
            return [*self._known_with_a_line(leads), *changing]
        if pair := self._partial_repair(leads):
            return [*pair, *changing]
        if self.crash:
            return [self.crash.cause]
        if self.program and self.run and (unreturned := symptoms.never_returns(self.program, self.shown, self.run)):
            return [unreturned]
        found = [*self._symptoms(), *changing] or causes.named(self.known)
        if place := blame.only_doubtful(self.statements):
            return [replace(found[0], place=found[0].place or place), *found[1:]] if found else [causes.alone(place)]
        return found

    def _changed_argument(self) -> list[Cause]:
        if not self.shown.seen.changed:
            return []
        text = f"It changes the caller's `{self.shown.seen.changed}`, which must be left as it was."
        place = place_of(self.run.changing) if self.run and self.run.changing else None
        if self.known == [diagnosis.CHANGED_ARGUMENT]:
            text = diagnosis.CHANGED_ARGUMENT.hint
            if self.run and self.run.changing:
                text = symptoms.overwriting(self.run.changing, self.shown.seen.changed)
        return [Cause("changed_argument", text, place)]

    def _known_with_a_line(self, leads: list[PromisingEdit]) -> list[Cause]:
        first, *others = causes.named(self.known)
        if self.crash and self.crash.cause.name:
            first = replace(first, text=f"{self.crash.cause.text} {first.text}")
        place = self.crash.cause.place if self.crash and self.crash.local else None
        if self.run and not place:
            symptom = crashes.in_place_result(self.run) or symptoms.not_finite(self.shown, self.run)
            place = symptom.place if symptom else blame.for_known_mistake(first.name, leads, self.statements)
        return [replace(first, place=place), *others]

    def _partial_repair(self, leads: list[PromisingEdit]) -> list[Cause]:
        """Find a likely slip whose undoing leaves a known mistake, or mends some cases and breaks none."""
        likely = sorted((lead for lead in leads if lead.edit.cost <= 1.85), key=lambda lead: lead.edit.cost)
        passed = {trial.example for trial in self.all_trials if not trial.fault}
        for lead in likely[:3]:
            trials = self._trials_with(lead.edit)
            known = diagnosis.recognise(trials)
            if lead.outcome.known and _is_believable(lead) and known and not causes.is_symptom(known[0]):
                return [self._fault(lead.edit, [], self.crash), *causes.named(known)]
            now_passed = {trial.example for trial in trials if not trial.fault}
            breaks_nothing = passed & set(self.wanted) <= now_passed
            if lead.is_progress and breaks_nothing and blame.is_no_coincidence(lead, len(now_passed - passed)):
                return [self._fault(lead.edit, [], self.crash), *causes.named(known)]
        return []

    def _symptoms(self) -> list[Cause]:
        found = [symptoms.lost_digits(self.failed, self.run)]
        if self.program and self.run:
            found.append(symptoms.notebook_array(self.program, self.record.notebook_arrays))
            found.append(crashes.in_place_result(self.run))
            found += symptoms.unused_arguments(self.program, self.trials)
            found.append(symptoms.not_finite(self.shown, self.run))
        return [cause for cause in found if cause][:2]

    def _notes(self, found: list[Cause]) -> list[str]:
        """Without a line, say how far the values are right. Without a cause, give a case to work by hand."""
        notes = []
        if not any(cause.place and cause.name for cause in found) and self.statements.doubtful:
            first_doubt = self.statements.doubtful[0].lineno
            right = [place_of(each) for each in self.statements.right if each.lineno < first_doubt]
            notes += [f"Its values are right as far as line {place.line}:  {place.code}" for place in right[-1:]]
        if not any(cause.name for cause in found):
            notes += worked_example(self.failed, self.answer, self.program)
        return notes


def _most_telling(failed: list[Trial]) -> Example:
    finished = [trial.example for trial in failed if trial.seen.error != STOPPED]
    return min(finished, key=lambda example: abs(example.size - TELLING_SIZE))


def _is_believable(lead: PromisingEdit) -> bool:
    """Is the known mistake the student's own, and not one left by deleting a term or breaking something?"""
    return lead.is_progress or (lead.is_nearer and not lead.edit.removes)
