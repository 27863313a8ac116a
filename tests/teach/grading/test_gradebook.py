"""Grading beside nbgrader, again, interrupted, and on a cluster."""

import csv
import json
import resource
import signal
import time
from contextlib import ExitStack

import psutil
import pytest
from filelock import FileLock

from benchmarks.classes import made_up_class

HIDDEN = (
    "assert relu(np.array(2.0)) == 2\n### BEGIN HIDDEN TESTS\nassert relu(np.array(-4321.0)) == 0\n### END HIDDEN TESTS"
)


def add_to_source(course, *cells):
    notebook = json.loads(course.source.read_bytes())
    place = next(i for i, cell in enumerate(notebook["cells"]) if cell["id"] == "relu_check")
    notebook["cells"][place:place] = cells
    course.source.write_text(json.dumps(notebook))


def exported(course):
    course.run("nbgrader", "export")
    with (course.root / "grades.csv").open() as file:
        return {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}


def expected_scores(course, size):
    points = {}
    for cell in course.solved()["cells"]:
        if "_check" in cell["id"]:
            points.setdefault(cell["id"].split("_check")[0], []).append(cell["metadata"]["nbgrader"]["points"])
    wrong = made_up_class(course.root, course.chapter, size)
    return {
        student: range(18 - sum(sum(points[name]) for name in names), 19 - len(names))
        for student, names in wrong.items()
    }


def test_the_marks_are_nbgraders_and_its_tools_work_on_them(new_course):
    ours, stock = new_course(), new_course()
    for course in (ours, stock):
        add_to_source(
            course,
            course.cell(HIDDEN, "hidden", grade=True, points=2),
            course.cell("0.5", "part", grade=True, points=2),
        )
        with (course.root / "nbgrader_config.py").open("a") as file:
            file.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
        course.run("nbgrader", "generate_assignment", course.chapter, "--force")
        made_up_class(course.root, course.chapter, 4)
        (course.root / "submitted/made-up-0002/02-neuron/timestamp.txt").write_text("2026-03-02 10:00:00 UTC")
        with course.gradebook() as book:
            book.update_or_create_assignment(course.chapter, duedate="2026-03-01 10:00:00 UTC")
    rows = ours.grade()
    stock.run("nbgrader", "autograde", stock.chapter)
    assert {student: float(row["score"]) for student, row in rows.items()} == exported(stock) == exported(ours)
    assert [rows[f"made-up-000{i}"]["score"] for i in (0, 2)] == ["20.5", "0"]
    ours.run("nbgrader", "generate_feedback", ours.chapter, "--force")
    assert "Score: 20.5 / 25" in ours.page("made-up-0000").read_text()


def test_a_regrade_follows_the_source_and_keeps_what_was_done_by_hand(course):
    snoop = "def relu(t):\n    if np.any(t == -4321): raise ValueError(t)\n"
    course.hand_in("snoop", course.solved(relu=snoop + "    return np.maximum(t, 0)"))
    course.hand_in("kept")
    damaged = course.hand_in("damaged")
    course.grade()
    with course.gradebook() as book:
        book.find_grade("never_settles", "neuron", course.chapter, "kept").manual_score = 2.5
        book.find_comment("never_settles", "neuron", course.chapter, "kept").manual_comment = "Well argued."
        book.db.commit()
    assert course.grade()["kept"]["score"] == "20.5" and "3 had not changed" in course.said

    original = course.source.read_bytes()
    add_to_source(course, course.cell(HIDDEN, "hidden", grade=True, points=2))
    damaged.write_text("{")
    rows = course.grade()
    assert [rows[student]["score"] for student in ("kept", "snoop", "damaged")] == ["22.5", "18", "20"]
    assert rows["damaged"]["notes"].startswith("held back: the later hand-in 2") and damaged.read_text() == "{"
    assert "is unreadable, so the earlier work is graded" in course.page("damaged").read_text()
    assert (
        "Well argued." in course.page("kept").read_text() and "A hidden test fails" in course.page("snoop").read_text()
    )
    for path in [*course.root.glob("feedback/*/*/*"), *course.root.glob("autograded/*/*/*")]:
        assert "-4321.0" not in path.read_text() and "Model answer" not in path.read_text()

    course.source.write_bytes(original)
    assert course.grade()["kept"]["score"] == "20.5"
    assert exported(course) == {"kept": 20.5, "snoop": 18, "damaged": 18}


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_whole_or_untouched(course, expected):
    with course.gradebook() as book:
        done = book.assignment_submissions(course.chapter)
        assert all(each.score in expected[each.student_id] for each in done)
        assert all(grade.auto_score is not None for each in done for grade in each.notebooks[0].grades)
        assert len({each.student_id for each in done}) == len(done)
        return len(done)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_is_finished_by_the_next(course, how):
    expected = expected_scores(course, 30)
    course.hand_in("a loop", course.solved(relu="while True: pass"))
    with course.start(
        "nnkit",
        "grade",
        course.chapter,
        "--jobs",
        2,
        "--timeout",
        500,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as grader:
        wait_for(lambda: len(list(course.root.glob("feedback/*"))) >= 2)
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(how)
        assert "Traceback" not in grader.communicate(timeout=60)[0]
    wait_for(lambda: all(p.status() == psutil.STATUS_ZOMBIE for p in psutil.wait_procs(family, 0.5)[1]), 30)
    assert 2 <= assert_whole_or_untouched(course, expected) < 30
    course.run("nnkit", "student", "a loop", "--withdraw", "02")
    course.grade("--timeout", 500)
    assert assert_whole_or_untouched(course, expected) == 30 and "had not changed" in course.said


def test_a_disk_that_fills_loses_nothing(course):
    expected, room = expected_scores(course, 20), (course.root / "gradebook.db").stat().st_size + 20_000
    said = course.run(
        "nnkit", "grade", "02", status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, -1))
    )
    assert "running again will finish" in said and 0 < assert_whole_or_untouched(course, expected) < 20
    course.grade()
    assert assert_whole_or_untouched(course, expected) == 20


def test_what_stops_a_run_gets_one_line(course):
    assert "no students' folders" in course.run("nnkit", "grade", "02", status=1)
    assert "The course has 02-neuron, 09-iris" in course.run("nnkit", "grade", "77", status=1)
    course.hand_in("one")
    with FileLock(course.root / ".nnkit-grade.lock"):
        assert "Another `nnkit grade` is at work" in course.run("nnkit", "grade", "02", status=1)


def test_a_dask_cluster_that_loses_a_worker(new_course, tmp_path):
    here, there = new_course(), new_course()
    expected, _ = (expected_scores(course, 24) for course in (here, there))
    with ExitStack() as stack:

        def dask(*words):
            process = stack.enter_context(
                type(here)(tmp_path).start(
                    "dask", *words, "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
                )
            )
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", 0, "--scheduler-file", "address.json")
        wait_for(lambda: (tmp_path / "address.json").exists() and (tmp_path / "address.json").read_text().endswith("}"))
        address = json.loads((tmp_path / "address.json").read_text())["address"]
        doomed, _ = (dask("worker", address, "--nthreads", 1, "--no-nanny") for _ in range(2))
        with there.start("nnkit", "grade", "02", "--scheduler", address) as grader:
            wait_for(lambda: len(list(there.root.glob("feedback/*"))) >= 4)
            doomed.kill()
            assert "24 graded" in grader.communicate(timeout=300)[0]
    here.grade()
    assert (here.root / "grades/02-neuron.csv").read_text() == (there.root / "grades/02-neuron.csv").read_text()
    assert assert_whole_or_untouched(there, expected) == 24
