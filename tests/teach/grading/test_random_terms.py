"""Random terms, played against a model that keeps everything in dictionaries. Every report must agree with it."""

import math
import os
import re
import shutil
import statistics
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from nnkit.runtime.notebooks.errors import UserError
from nnkit.teach.grading.gradebook import Gradebook
from nnkit.teach.term.report import publish_term
from tests.terms import CHAPTER, DERIVED, RIGHT, WRONG, Term

LOGINS = {"1": "ana", "2": "bo", "3": "cy"}
START = datetime(2026, 3, 2, 12)
PENALTIES = {"none": 0, "25% per day": 0.25, "zero": 1}

students, days = st.sampled_from(sorted(LOGINS)), st.integers(-2, 3)
works = st.tuples(st.booleans(), st.sampled_from(["One.", "Two.", ""]), st.sampled_from([True, True, True, False]))


class Killed(BaseException):
    pass


@dataclass(frozen=True)
class Work:
    time: datetime
    right: bool
    text: str
    readable: bool


class Model:
    def __init__(self):
        self.works = {student: [] for student in LOGINS}
        self.by_hand, self.extensions, self.added = {}, {}, {}
        self.test_points, self.why_points, self.due, self.penalty = 4, 4, START, "25% per day"

    @property
    def points(self):
        return self.test_points + 2 + self.why_points

    def current(self, student):
        return max((work for work in self.works[student] if work.readable), key=lambda work: work.time, default=None)

    def hand_mark(self, student):
        """Two copies' different scores give none."""
        scores = {score for score, _ in self.given(student)}
        return scores.pop() if len(scores) == 1 else None

    def given(self, student):
        """The scores by hand that count, each with what the question was then worth."""
        return self.by_hand.get((student, self.current(student).text), [])

    def automatic(self, student):
        return 2 + (self.test_points if self.current(student).right else 0)

    def total(self, student):
        earned = self.automatic(student) + min(self.hand_mark(student) or 0, self.why_points)
        late = self.current(student).time - self.due - timedelta(days=self.extensions.get(student, 0))
        share = min(1, PENALTIES[self.penalty] * max(0, math.ceil(late / timedelta(days=1))))
        return max(0, earned * (1 - share) + self.added.get(student, 0))

    def is_held(self, student):
        is_hidden = any(work.time > self.current(student).time for work in self.works[student])
        has_lost = not self.current(student).text and any(work.readable and work.text for work in self.works[student])
        is_disputed = len(self.given(student)) > 1
        return (
            is_hidden or has_lost or is_disputed or any(out_of != self.why_points for _, out_of in self.given(student))
        )

    def totals(self):
        return {student: self.total(student) for student in LOGINS if self.current(student)}

    def upload(self):
        marked = [s for s in self.totals() if self.hand_mark(s) is not None or not self.current(s).text]
        return {LOGINS[student]: round(self.total(student), 2) for student in marked if not self.is_held(student)}


class Terms(RuleBasedStateMachine):
    def __init__(self, term):
        super().__init__()
        self.term, self.model, self.count, self.old_downloads = term, Model(), 0, []
        self.numbers = []  # all of the first student's hand-ins, withdrawn ones too

    def write_policy(self):
        model = self.model
        policy = f'timezone = "Asia/Tokyo"\nlate_penalty = "{model.penalty}"\n[assignments.02]\ndue = "{model.due}"'
        self.term.write("course.toml", policy)
        rows = [f"{LOGINS[student]},02,extension,{n} days,ill" for student, n in model.extensions.items()]
        rows += [f"{student},02,marks,{n},appeal" for student, n in model.added.items()]
        self.term.write("adjustments.csv", "\n".join(["student,assignment,kind,value,reason", *rows]))

    def arrive(self, student, day, work, by_mail):
        """Returns a function that takes the work in. No two hand-ins have the same time, or the same bytes."""
        self.count += 1
        new = Work(START + timedelta(days=day, minutes=self.count), *work)
        code = f"{RIGHT if new.right else WRONG}"
        content = (self.term.work(code, new.text) if new.readable else "{") + " " * self.count
        self.model.works[student].append(new)
        self.numbers += [new] if student == "1" else []
        if by_mail:
            path = self.term.write(f"mail/{self.count}.ipynb", content)
            return lambda: self.term.grade(path, LOGINS[student], at=str(new.time))
        name = f"HW_{LOGINS[student]}_attempt_{new.time:%Y-%m-%d-%H-%M-%S}_neuron.ipynb"
        path = self.term.download({name: content}, f"{self.count}.zip")
        self.old_downloads.append(path)
        return lambda: self.term.grade(path)

    def export(self):
        return self.term.export(auto_only=False, points=self.model.points)

    def refresh(self, by_export):
        """Neither command runs anybody's code when no work is new."""
        runs = self.term.runs
        if by_export:
            assert self.export() == self.model.upload()
        else:
            self.term.grade()
        assert self.term.runs == runs

    @initialize(day=days)
    def begin(self, day):
        self.write_policy()
        self.term.grade(roster=self.term.roster())
        self.arrive("1", day, (True, "One.", True), by_mail=False)()

    @rule(student=students, day=days, work=works, by_mail=st.booleans())
    def hand_in(self, student, day, work, by_mail):
        self.arrive(student, day, work, by_mail)()

    @rule(student=students, day=days, work=works, by_mail=st.booleans(), steps=st.integers(0, 14))
    def hand_in_and_kill(self, student, day, work, by_mail, steps):
        """The run ends just before one of its changes to the course. An upload made then holds no wrong mark."""
        before = self.model.upload()
        take_in = self.arrive(student, day, work, by_mail)
        left = iter(range(steps))

        def mortal(function):
            def counted(*arguments):
                if next(left, None) is None:
                    raise Killed
                return function(*arguments)

            return counted

        with pytest.MonkeyPatch.context() as patch, suppress(Killed):
            for owner, name in [(os, "replace"), (shutil, "copyfile"), (Gradebook, "set_written")]:
                patch.setattr(owner, name, mortal(getattr(owner, name)))
            take_in()
        assert self.export().items() <= before.items() | self.model.upload().items()
        take_in()

    @precondition(lambda self: self.old_downloads)
    @rule(data=st.data())
    def grade_an_old_download_again(self, data):
        self.term.grade(self.old_downloads[data.draw(st.integers(0, len(self.old_downloads) - 1))])

    @rule(student=students, share=st.sampled_from([0.5, 1]), by_export=st.booleans())
    def mark(self, student, share, by_export):
        student = student if self.model.current(student) else "1"
        score = share * self.model.why_points
        if score != self.model.hand_mark(student):  # formgrader shows no change otherwise
            self.model.by_hand[student, self.model.current(student).text] = [(score, self.model.why_points)]
        self.term.mark(student, score)
        self.refresh(by_export)

    @rule(names=st.sets(st.sampled_from(DERIVED), min_size=1), by_export=st.booleans())
    def delete(self, names, by_export):
        self.term.delete(*names)
        self.export() if by_export else self.term.grade()

    @rule(rename_back=st.booleans())
    def rename(self, rename_back):
        """Renaming the source is refused. The whole course can be renamed."""
        source, root = self.term.root / "source" / CHAPTER, self.term.root
        source.rename(source.with_name("02-other"))
        with pytest.raises(UserError, match="no such assignment"):
            publish_term(root)
        source.with_name("02-other").rename(source)
        if not rename_back:
            self.term.root, self.old_downloads = root.rename(f"{root}-moved"), []
        self.refresh(by_export=False)

    @rule(
        student=students,
        day=days,
        work=works,
        shares=st.tuples(*[st.sampled_from([0.25, 0.75])] * 2),
        whole=st.booleans(),
    )
    def work_in_two_copies_and_merge(self, student, day, work, shares, whole):
        """Both mark one answer, and the other takes in a file. Then its records, or all its files, join ours."""
        model, own = self.model, self.term
        other = Term(shutil.copytree(own.root, own.root.with_name(f"{own.root.name}-{self.count}-other")))
        scores = [share * model.why_points for share in shares]
        changed = {(score, model.why_points) for score in scores if score != model.hand_mark("1")}
        if changed:
            model.by_hand["1", model.current("1").text] = list(changed)
        own.mark("1", scores[0]), other.mark("1", scores[1])
        own.grade()
        self.term = other
        self.arrive(student, day, work, by_mail=True)()
        self.term, folder = own, "" if whole else "records"
        shutil.copytree(other.root / folder, own.root / folder, dirs_exist_ok=True)
        own.grade()

    @precondition(lambda self: len(self.model.works["1"]) > 1)
    @rule(data=st.data())
    def withdraw_one(self, data):
        works = self.model.works["1"]
        work = data.draw(st.sampled_from(works[1:]))
        works.remove(work)
        self.term.withdraw("1", self.numbers.index(work) + 1)

    @rule(test_points=st.sampled_from([1, 4]), why_points=st.sampled_from([1, 4, 6]))
    def edit_points(self, test_points, why_points):
        self.model.test_points, self.model.why_points = test_points, why_points
        self.term.set_source(test_points=test_points, why_points=why_points)
        assert self.export().items() <= self.model.upload().items()
        self.term.grade()

    @rule(day=days, penalty=st.sampled_from(sorted(PENALTIES)), by_export=st.booleans())
    def move_the_deadline(self, day, penalty, by_export):
        self.model.due, self.model.penalty = START + timedelta(days=day), penalty
        self.write_policy()
        self.refresh(by_export)

    @rule(student=students, extension=st.integers(0, 3), marks=st.sampled_from([-3, 0, 1.5]), by_export=st.booleans())
    def adjust(self, student, extension, marks, by_export):
        self.model.extensions[student], self.model.added[student] = extension, marks
        self.write_policy()
        self.refresh(by_export)

    @invariant()
    def every_report_agrees(self):
        model, term, totals = self.model, self.term, self.model.totals()
        for student, row in term.rows.items():
            if student in totals:
                assert (row["status"], float(row["score"])) == ("graded", totals[student])
                assert row["notes"].startswith("held back") == model.is_held(student)
                assert f">{totals[student]:g} / {model.points}<" in term.page(student)
            else:
                assert (row["status"], row["score"]) == ("unreadable" if model.works[student] else "missing", "")
        assert term.rows.keys() == LOGINS.keys()
        middle = re.search(r"middle mark is (\S+) of", (term.root / f"grades/{CHAPTER}.html").read_text())
        assert float(middle[1]) == statistics.median(totals.values())
        assert self.export() == model.upload()

    def teardown(self):
        with self.term.gradebook() as book:
            for student in self.model.totals():
                assert book.find_grade("why", "neuron", CHAPTER, student).manual_score == self.model.hand_mark(student)
                assert book.find_submission(CHAPTER, student).code_score == self.model.automatic(student)


def test_every_report_agrees_with_the_model_after_every_step(term, new_term):
    """NNKIT_TERMS sets how many terms are played. `term` makes a command that rebuilds grade in this process."""
    terms = int(os.environ.get("NNKIT_TERMS", 6))
    run_state_machine_as_test(lambda: Terms(new_term()), settings=settings(max_examples=terms, stateful_step_count=14))
