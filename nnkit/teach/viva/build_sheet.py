"""A worker's job: get questions about one student's answers from a confined process, and choose a sheet's worth."""

import ast
import json
import random
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace

from nnkit.runtime.notebooks.cells import Cell
from nnkit.runtime.running import wire
from nnkit.runtime.running.errors import NotJudged, Stopped
from nnkit.runtime.running.outline import Outline
from nnkit.runtime.running.session import Session, deadline_for
from nnkit.runtime.running.task import Task
from nnkit.teach.viva import calls, choose_questions
from nnkit.teach.viva.calls import Code
from nnkit.teach.viva.listing import Unusable, listing
from nnkit.teach.viva.questions import Listing, Question, Sheet, rows_of

CALLS_TRIED, ANSWERS_TRIED = 3, 4
LONGEST_CALL, MOST_PAGES = 7, 40  # printed rows; pages of an offer
INSIDE = "__import__('importlib').import_module('nnkit.teach.viva.sandbox_side')"


@dataclass(frozen=True)
class Topic:
    """Something that the answer at `place` in a worksheet defines, and ways to call it.

    An exercise has lists of `arguments`, and a plain answer has whole `calls`. `exercise` is the id of one of ours.
    """

    name: str
    place: int
    arguments: list[list[Code]]
    calls: list[str]
    exercise: str = ""


@dataclass(frozen=True)
class Work:
    """A student's notebook as a `task`, the worksheet's cells as they were `given`, and what to ask about."""

    task: Task
    given: list[Cell]
    topics: list[Topic]


@dataclass(frozen=True)
class Order:
    """All that a worker needs for one sheet."""

    notebooks: list[Work]
    seed: int


@dataclass(frozen=True)
class _Subject:
    notebook: int
    listing: Listing
    calls: list[str]
    exercise: str


def _subject(work: Work, number: int, outline: Outline, topic: Topic, rng: random.Random) -> _Subject:
    answer = next(i for i, entry in enumerate(work.task.entries) if entry.place == topic.place)
    whole = rng.sample(topic.calls, min(len(topic.calls), 2 * CALLS_TRIED))
    also = set[str]()
    for tree in map(ast.parse, whole):
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        also |= {each.id for each in names} - {each.id for each in names if isinstance(each.ctx, ast.Store)}
    cut = listing(outline, answer, topic.name, work.given, also)
    if any("torch." in argument.text for each in topic.arguments for argument in each):
        cut = replace(cut, imports=[*cut.imports, "import torch"])
    arguments = rng.sample(topic.arguments, min(len(topic.arguments), CALLS_TRIED))
    whole += [calls.call(topic.name, each, cut.lines) for each in arguments]
    short = [call for call in whole if rows_of(call) <= LONGEST_CALL]
    if not short:
        raise Unusable("has no small input among its cases or its visible tests")
    return _Subject(number, cut, short, topic.exercise)


def _ask(session: Session, code: str) -> str:
    reply = session.ask(wire.RunCell(f"{INSIDE}.{code}"))
    if not isinstance(reply, wire.Done):
        raise Unusable(f"could not be followed ({wire.text(reply)[:80]})")
    return wire.text(reply.result)


def _checked(fields: dict[str, object], subject: _Subject) -> Question:
    """A question from the student's process, in which nothing is trusted to be what it should."""
    question = Question(**fields)  # type: ignore[arg-type]
    shown = [int(line) for line in question.shown if 1 <= line <= len(subject.listing.lines)]
    if question.call not in subject.calls or len(question.text) > 600:
        raise ValueError("the question is malformed")
    texts = {name: wire.text(getattr(question, name)) for name in ("kind", "text", "answer", "subject")}
    numbers = {"line": int(question.line), "effort": float(question.effort), "merit": float(question.merit)}
    working = [wire.text(note) for note in question.working[:9]]
    return replace(question, shown=shown, working=working, **texts, **numbers)  # type: ignore[arg-type]


def _offer(session: Session, subject: _Subject, seed: int) -> list[Question]:
    request = json.dumps([asdict(subject.listing), subject.calls, subject.exercise, seed])
    try:
        pages = min(int(_ask(session, f"prepare({request!r})")), MOST_PAGES)
        offer = json.loads("".join(_ask(session, f"page({number})") for number in range(pages)))
        questions = [_checked(fields, subject) for fields in offer]
    except Stopped:
        raise Unusable("does not end, or ends Python itself") from None
    except (ValueError, TypeError, OverflowError, RecursionError):
        raise Unusable("could not be followed") from None
    if not questions:
        raise Unusable("has no step that can be done by hand and is not just the exercise's result")
    if fitting := [question for question in questions if choose_questions.fits(subject.listing, question)]:
        return fitting
    raise Unusable("is too long to print")


def make(order: Order) -> Sheet:
    """Longer answers are likelier to be asked about. Raises `NotJudged` if the fault is the machine's."""
    rng = random.Random(order.seed)
    subjects: list[_Subject] = []
    passed_over: list[str] = []
    for number, work in enumerate(order.notebooks):
        entries = work.task.entries
        outline = Outline(entries, {i: entry.cell.source for i, entry in enumerate(entries) if entry.cell.code})
        for topic in work.topics:
            try:
                subjects.append(_subject(work, number, outline, topic, rng))
            except Unusable as why:
                passed_over.append(f"{topic.name} {why}")
    subjects.sort(key=lambda subject: -min(len(subject.listing.own), 5) * (0.5 + rng.random()))

    offers: list[tuple[Listing, list[Question]]] = []
    sessions = [Session(work.task, deadline_for(work.task)) for work in order.notebooks]
    with ExitStack() as stack:
        for session in sessions:
            stack.enter_context(closing(session))
        while subjects and len(offers) < ANSWERS_TRIED:
            subject = subjects.pop(0)
            for other in sessions[: subject.notebook] + sessions[subject.notebook + 1 :]:
                other.close()  # a worker has one confined process at a time
            try:
                offers.append((subject.listing, _offer(sessions[subject.notebook], subject, rng.randrange(2**32))))
            except Unusable as why:
                passed_over.append(f"{subject.listing.name} {why}")
    if faults := [session.fault for session in sessions if session.fault]:
        raise NotJudged(faults[0])
    return Sheet(choose_questions.choose(offers), passed_over, [str(guard) for each in sessions for guard in each.off])
