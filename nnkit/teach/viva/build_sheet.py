"""A worker's job: get questions about one student's answers from a confined process, and choose a sheet's worth."""

import ast
import random
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace

from nnkit.runtime.notebooks.cells import Cell
from nnkit.runtime.running import wire
from nnkit.runtime.running.errors import NotJudged, Stopped
from nnkit.runtime.running.outline import Outline
from nnkit.runtime.running.session import Session, TimeBudget
from nnkit.runtime.running.task import Task
from nnkit.teach.viva import calls, choose_questions
from nnkit.teach.viva.calls import Argument
from nnkit.teach.viva.listing import Blank, Unusable, listing
from nnkit.teach.viva.questions import Listing, VivaQuestion, VivaSheet, rows_of

CALLS_TRIED, ANSWERS_TRIED = 3, 4
LONGEST_CALL, MOST_OFFERED = 7, 20  # printed rows; questions about one answer
OFFER = "nnkit.teach.viva.sandbox_side:offered_as_json"


@dataclass(frozen=True)
class Topic:
    """Something that the answer at `place` in a worksheet defines, and ways to call it.

    An exercise has lists of `arguments`, and a plain answer has whole `calls`. `exercise` is the id of one of ours.
    """

    name: str
    place: int
    arguments: list[list[Argument]]
    calls: list[str]
    exercise: str = ""


@dataclass(frozen=True)
class NotebookJob:
    """A student's notebook as a `task`, the worksheet's cells as they were `given`, and what to ask about."""

    task: Task
    given: list[Cell]
    topics: list[Topic]


@dataclass(frozen=True)
class SheetJob:
    """All that a worker needs for one sheet."""

    notebooks: list[NotebookJob]
    seed: int


@dataclass(frozen=True)
class _AnswerToAskAbout:
    notebook: int
    listing: Listing
    calls: list[str]
    exercise: str


def _answer_to_ask_about(
    work: NotebookJob, number: int, outline: Outline, topic: Topic, rng: random.Random
) -> _AnswerToAskAbout:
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
    return _AnswerToAskAbout(number, cut, short, topic.exercise)


def _checked(fields: dict[str, object], subject: _AnswerToAskAbout) -> VivaQuestion:
    """Validate a question from the student's process, in which nothing is trusted."""
    question = VivaQuestion(**fields)  # type: ignore[arg-type]
    shown = [int(line) for line in question.shown if 1 <= line <= len(subject.listing.lines)]
    if question.call not in subject.calls or len(question.text) > 600:
        raise ValueError("the question is malformed")
    texts = {name: wire.text(getattr(question, name)) for name in ("kind", "text", "answer", "subject")}
    numbers = {"line": int(question.line), "effort": float(question.effort), "merit": float(question.merit)}
    working = [wire.text(note) for note in question.working[:9]]
    return replace(question, shown=shown, working=working, **texts, **numbers)  # type: ignore[arg-type]


def _offer(session: Session, subject: _AnswerToAskAbout, seed: int) -> list[VivaQuestion]:
    try:
        reply = session.ask(wire.Call(OFFER, [asdict(subject.listing), subject.calls, subject.exercise, seed]))
        if not isinstance(reply, wire.Returned):
            raise Unusable(f"could not be followed ({wire.text(reply)[:80]})")
        questions = [_checked(fields, subject) for fields in reply.value[:MOST_OFFERED]]
    except Stopped:
        raise Unusable("does not end, or ends Python itself") from None
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        raise Unusable("could not be followed") from None
    if not questions:
        raise Unusable("has no step that can be done by hand and is not just the exercise's result")
    if fitting := [question for question in questions if choose_questions.fits(subject.listing, question)]:
        return fitting
    raise Unusable("is too long to print")


def make(order: SheetJob) -> VivaSheet:
    """Make one student's sheet, favouring longer answers. Raises `NotJudged` if the fault is the machine's."""
    rng = random.Random(order.seed)
    subjects: list[_AnswerToAskAbout] = []
    passed_over: list[str] = []
    has_blanks = False
    for number, work in enumerate(order.notebooks):
        entries = work.task.entries
        outline = Outline(entries, {i: entry.cell.source for i, entry in enumerate(entries) if entry.cell.code})
        for topic in work.topics:
            try:
                subjects.append(_answer_to_ask_about(work, number, outline, topic, rng))
            except Blank:
                has_blanks = True
            except Unusable as why:
                passed_over.append(f"{topic.name} {why}")
    subjects.sort(key=lambda subject: -min(len(subject.listing.own), 5) * (0.5 + rng.random()))

    offers: list[tuple[Listing, list[VivaQuestion]]] = []
    sessions = [Session(work.task, TimeBudget.of(work.task)) for work in order.notebooks]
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
    if has_blanks:
        passed_over.append("the other answers are blank" if passed_over or offers else "no code was written")
    return VivaSheet(
        choose_questions.choose(offers), passed_over, [str(guard) for each in sessions for guard in each.off]
    )
