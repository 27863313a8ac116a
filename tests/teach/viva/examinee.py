"""Answers a question from nothing but what is printed, by running the plain code. It shares nothing with the tracer.

Whatever is random and is not told to the student is drawn afresh here, so a key that depends on it is caught.
"""

import re
import sys
import traceback
import warnings
from collections import Counter
from contextlib import redirect_stdout, suppress
from copy import deepcopy
from io import StringIO

import numpy as np

TIMES = {None: 1, "first": 1, "second": 2, "third": 3, "fourth": 4}
NTH = "(first|second|third|fourth)"
DRAW = re.compile(rf"`([^`]+)` in line (\d+) (?:gives|leaves `([^`]+)` as) `([^`]+)`(?: the {NTH} time)?")
AFTER = re.compile(
    rf"`([^`]+)`(?: then)?(?: hold| have)? just after lines? (?:\d+ to )?(\d+)(?: ha\w+ run for the {NTH})?"
)
WITHIN = re.compile(rf"What (?:is the value of|shape has) `([^`]+)` in line (\d+)(?:, the {NTH} time)?")


class _Reached(BaseException):
    pass


def _plain(value):
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else deepcopy(value)


class _Run:
    def __init__(self, lines, text):
        self.lines = [line.replace("except:", "except Exception:") for line in lines]  # or it would catch _Reached
        self.text = text
        self.told, self.counts, self.ran = {}, Counter(), set()
        self.wanted, self.found = None, None

    def swap(self, number, old, new):
        assert self.lines[int(number) - 1].count(old) == 1, "the words must pick out one place"
        self.lines[int(number) - 1] = self.lines[int(number) - 1].replace(old, new)

    def mark_the_question(self):
        if change := re.search(r"`([^`]+)` in line (\d+) were changed to `([^`]+)`", self.text):
            self.swap(change[2], change[1], change[3])
        if gone := re.search(r"line (\d+) were left out", self.text):
            self.swap(gone[1], self.lines[int(gone[1]) - 1].strip(), "pass")
        if asked := AFTER.search(self.text):
            self.lines[int(asked[2]) - 1] += f"; _note({asked[1]})"
        elif asked := WITHIN.search(self.text):
            self.swap(asked[2], asked[1], f"_note({asked[1]})")
        elif counted := re.search(r"How many times do(?:es)? lines? (?:\d+ to )?(\d+)", self.text):
            self.lines[int(counted[1]) - 1] += "; _note(0)"
        self.wanted = TIMES[asked[3]] if asked else None

    def mark_the_draws(self):
        for code, number, shuffled, value, time in DRAW.findall(self.text):
            if (number, code) not in self.told:
                self.swap(number, code, f"_draw({number!r}, {code!r}, {code}, {shuffled or None})")
            self.told.setdefault((number, code), {})[TIMES[time or None]] = eval(value)

    def draw(self, number, code, drawn, shuffled):
        self.counts[number, code] += 1
        told = self.told[number, code].get(self.counts[number, code])
        if told is not None and shuffled is not None:
            shuffled[:] = told
        elif told is not None:
            return np.array(told, drawn.dtype) if isinstance(drawn, np.ndarray) else told
        return drawn

    def note(self, value):
        self.counts["asked"] += 1
        if self.counts["asked"] == self.wanted:
            self.found = tuple(value.shape) if "What shape" in self.text else _plain(value)
            raise _Reached
        return value

    def watch(self, frame, event, argument):
        if frame.f_code.co_filename != "<sheet>" or self.counts["asked"] == self.wanted:
            return None
        if event == "line" and frame.f_lineno <= len(self.lines):
            self.ran.add(frame.f_lineno)
        return self.watch


def answer(lines, imports, call, text):
    """The answer, or "line N" if the code fails there, and the lines that ran on the way."""
    run = _Run(lines, text)
    run.mark_the_question()
    run.mark_the_draws()
    names = {"_note": run.note, "_draw": run.draw}
    for statement in imports:
        with suppress(ImportError):
            exec(statement, names)
    *before, last = re.split(r"\n(?=\S)", re.sub(r"default_rng\(\d+\)", "default_rng(1234)", call))
    code = compile("\n".join([*run.lines, *before, f"_result = {last}"]), "<sheet>", "exec")
    tracer = sys.gettrace()
    try:
        with redirect_stdout(StringIO()), warnings.catch_warnings(action="ignore"):
            sys.settrace(run.watch)
            exec(code, names)
    except _Reached:
        return run.found, run.ran
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<sheet>"]
        return f"line {frames[-1].lineno}", run.ran
    finally:
        sys.settrace(tracer)
    assert run.wanted is None, "the moment in question never came"
    if "How many times" in text:
        return run.counts["asked"], run.ran
    item = re.search(f"the {NTH} value returned", text)
    result = names["_result"][TIMES[item[1]] - 1] if item else names["_result"]
    return (list(result.shape) if "What shape" in text else _plain(result)), run.ran


def check(lines, imports, call, text, key, shown):
    """Insist that the key is the answer, and that no line which was left off the sheet matters to it."""
    found, ran = answer(lines, imports, call, text)
    story = "\n".join([*lines, call, text, f"The key has {key}, and running gives {found}"])
    if failure := re.match(r"It fails in lines? (\d+)(?: to (\d+))?", key):
        assert found in [f"line {n}" for n in range(int(failure[1]), int(failure[2] or failure[1]) + 1)], story
    else:
        assert _plain(found) == _plain(eval(key.strip("`"))), story
    assert ran <= set(shown), story
