"""The project's check: its levels, its single run, and what the grader keeps to itself."""

import io
import json
from functools import partial

import numpy as np
import pytest

import nnkit
from benchmarks.project_levels import accuracy, least_squares, models, network
from nnkit.checks import judge, observe
from nnkit.exercises.ch12_project.fit import EXERCISE, LEVELS
from nnkit.runtime.notebooks.cells import read
from nnkit.runtime.notebooks.merge import merge
from nnkit.runtime.running import marking, wire
from nnkit.runtime.running.task import Task, seed_for
from nnkit.student.live import guide
from nnkit.teach.course import private_exercises
from tools.sources import ROOT

LINEAR, MLP, CONVOLUTIONAL = LEVELS.values()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("least squares", LINEAR, MLP),
        ("logistic regression", LINEAR, MLP),
        ("MLP, 32 units", MLP, CONVOLUTIONAL),
        ("MLP, 256 and 256 units", MLP, CONVOLUTIONAL),
        ("the model answer", CONVOLUTIONAL, 2),
    ],
)
def test_each_kind_of_model_lies_well_clear_of_the_levels(name, low, high):
    assert all(low + 0.05 < accuracy(models()[name], seed) < high - 0.05 for seed in (1, 2))


def test_one_run_earns_each_level_by_itself():
    calls = []

    def fit(X, y):
        calls.append(len(X))
        return network(X, y, (100,))

    record = observe(EXERCISE, 0, fit)
    assert [judge(EXERCISE, 0, record, part).status for part in LEVELS] == ["passed", "passed", "wrong"]
    assert calls == [2000] and "y_new" not in judge(EXERCISE, 0, record).message


def test_a_model_that_draws_its_own_random_numbers_gets_one_accuracy_in_every_check():
    def fit(X, y):
        features = np.random.default_rng().normal(size=(64, 20)) + np.random.rand(20)  # noqa: NPY002
        predict = least_squares(X @ features, y)
        return lambda X_new: predict(X_new @ features)

    assert len({judge(EXERCISE, seed, observe(EXERCISE, seed, fit), "mlp").message for seed in range(3)}) == 1


def test_memorised_labels_do_not_pass():
    _, case = EXERCISE.draw(0)[0]
    known = {x.tobytes(): label for x, label in zip(case["X_new"], case["y_new"])}
    record = observe(EXERCISE, 1, lambda X, y: lambda X_new: np.array([known.get(x.tobytes(), 0) for x in X_new]))
    assert "100.0% on the check's usual signals" in judge(EXERCISE, 1, record, "linear").message


def test_a_model_from_other_data_does_not_pass():
    stored = partial(lambda predictor, X, y: predictor, network(*nnkit.signals(), (100,)))
    assert all(judge(EXERCISE, seed, observe(EXERCISE, seed, stored), "mlp").status == "wrong" for seed in range(3))
    with pytest.raises(nnkit.CheckFailed, match=r"nnkit\.signals"):
        nnkit.check("fit", lambda X, y: least_squares(*nnkit.signals()))


def test_a_course_keeps_its_own_exercise_of_the_same_name(tmp_path, monkeypatch, capsys):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/own.py").write_text(
        "from nnkit.checks import Exercise\nFIT = Exercise('fit', lambda x: 2 * x, lambda rng: [{'x': rng.random()}])"
    )
    sealed = private_exercises.recorded(private_exercises.load(tmp_path)["fit"], range(2))
    (tmp_path / "fit.check.json").write_text(json.dumps(sealed))
    monkeypatch.chdir(tmp_path)
    assert nnkit.check("fit", lambda x: x + x) is None
    assert "instructor's own" in nnkit.hint("fit") and "instructor's own" in nnkit.solution("fit")
    assert guide._state_if_checked("fit", lambda x: x + x) == "not checked"
    with pytest.raises(nnkit.CheckFailed) as failure:
        nnkit.check("fit", lambda x: x + 5)
    capsys.readouterr()
    guide._show_help(failure.value)
    assert not capsys.readouterr().out


@pytest.mark.slow
def test_the_grader_sends_neither_the_test_labels_nor_the_seed(monkeypatch):
    sent, send = io.BytesIO(), wire.send

    def send_and_keep(stream, message):
        if isinstance(message, wire.Observe):
            send(sent, message)
        send(stream, message)

    monkeypatch.setattr(wire, "send", send_and_keep)
    cells = [cell for cell in read(ROOT / "solutions/12-project/project.ipynb") if cell.grade_id]
    cells = [cell for cell in cells if cell.grade_id == "setup" or cell.grade_id.startswith("fit")]
    marks = marking.mark(Task(merge(cells, cells).entries, {}, {}, 30, (), "made up")).marks
    assert sum(mark.score for mark in marks.values()) == 10
    (line,) = sent.getvalue().splitlines()
    request = wire.request_from(line)
    assert request.seed == 0
    _, drawn = EXERCISE.draw(seed_for("made up", "fit"))[0]
    for _, case in wire.unpack_cases(request.cases):
        assert list(case) == ["X", "y", "X_new"] and np.array_equal(case["X_new"], drawn["X_new"])
