"""What the class keeps missing: the lectures' ideas, the mistakes that come back, and the written questions."""

from collections import Counter
from dataclasses import dataclass, field

from nnkit.checks import catalogue
from nnkit.teach.grading.assignment_state import AssignmentState
from nnkit.teach.grading.marks import StudentMark


@dataclass
class Tally:
    """The class's marks for one task. So many answers are `marked`, and so many are `waiting` for a marker."""

    earned: float = 0
    possible: float = 0
    marked: int = 0
    waiting: int = 0


@dataclass
class Idea:
    """A section of a lecture, with the marks of the exercises and questions that rest on it."""

    chapter: str
    section: str
    tallies: dict[str, Tally] = field(default_factory=dict)
    mistakes: Counter[str] = field(default_factory=Counter)  # by what the student is told

    @property
    def tasks(self) -> list[str]:
        """A question counts once half of its answers are marked. Before that, the blank ones would speak for all."""
        return [task for task, tally in self.tallies.items() if tally.marked >= tally.waiting]

    @property
    def earned(self) -> float:
        return sum(self.tallies[task].earned for task in self.tasks)

    @property
    def possible(self) -> float:
        return sum(self.tallies[task].possible for task in self.tasks)

    @property
    def share(self) -> float:
        return self.earned / self.possible


@dataclass
class Habit:
    """A mistake that goes by one name in several exercises."""

    name: str
    exercises: Counter[str] = field(default_factory=Counter)
    students: Counter[str] = field(default_factory=Counter)

    @property
    def repeaters(self) -> int:
        return sum(times > 1 for times in self.students.values())


def _task_of(cell: str) -> str:
    """Name the exercise of a test such as sigmoid_check_large."""
    return cell.split("_check")[0]


class Ideas:
    """Counts that are added to one student's assignment at a time. Work that is not marked yet is not counted."""

    def __init__(self) -> None:
        self._ideas: dict[tuple[str, str], Idea] = {}
        self._habits: dict[str, Habit] = {}

    def _idea(self, state: AssignmentState, task: str) -> Idea:
        """Find a task's idea. A course's own task may name no section, and then stands for itself."""
        own = state.assignment.private.get(task)
        declared = own or catalogue.declaration(task)
        chapter = (not own and catalogue.chapter_of(task)) or state.name
        section = (declared and declared.lecture) or task
        idea = self._ideas.setdefault((chapter, section), Idea(chapter, section))
        idea.tallies.setdefault(task, Tally())
        return idea

    def _add_mistake(self, state: AssignmentState, student: str, task: str, mistake: str) -> None:
        exercise = state.assignment.private.get(task) or catalogue.find(task)
        hints = {known.name: known.hint for known in exercise.mistakes} if exercise else {}
        self._idea(state, task).mistakes[f"{task}: {hints.get(mistake, mistake.replace('_', ' '))}"] += 1
        habit = self._habits.setdefault(mistake, Habit(mistake))
        habit.exercises[task] += 1
        habit.students[student] += 1

    def add(self, state: AssignmentState, mark: StudentMark) -> None:
        for sheet in state.assignment.worksheets:
            for cell, score in mark.scores.get(sheet.name, {}).items():
                if not sheet.worth[cell]:
                    continue
                tally = self._idea(state, _task_of(cell)).tallies[_task_of(cell)]
                if score is None:
                    tally.waiting += 1
                else:
                    tally.marked += 1
                    tally.earned += min(score, sheet.worth[cell])
                    tally.possible += sheet.worth[cell]
        for task, outcome in mark.outcomes:
            if outcome.mistake:
                self._add_mistake(state, mark.student, task, outcome.mistake)

    def weakest(self) -> list[Idea]:
        """List the ideas on which any marks were lost, the worst first."""
        missed = [idea for idea in self._ideas.values() if idea.earned < idea.possible]
        return sorted(missed, key=lambda idea: idea.share)

    def habits(self) -> list[Habit]:
        """List the mistakes that recur, the commonest first."""
        recurring = [habit for habit in self._habits.values() if len(habit.exercises) > 1]
        return sorted(recurring, key=lambda habit: -len(habit.students))
