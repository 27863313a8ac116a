"""Write a call as the Python that a student reads, and round an exercise's own cases into calls that are small."""

import ast
import textwrap
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnkit.checks.exercise import Exercise
from nnkit.checks.observing import quiet
from nnkit.teach.viva.questions import WIDTH

MOST_NUMBERS = 40  # in a case that is worth rounding
STAND_INS = ("lambda t: 2 * t", "lambda t: np.sum(t**2)", "lambda a, b: a * b", "lambda A, B: A @ B.T")


@dataclass(frozen=True)
class Argument:
    """An argument as its `text`, with any statement that must come `before` the call."""

    text: str
    before: str = ""


def written(value: Any, array: str = "np.array") -> Argument:
    """Python that gives the value. Raises ValueError if there is none."""
    if isinstance(value, Argument):
        return value
    if isinstance(value, np.ndarray):
        numbers = repr((value + 0 if value.dtype.kind == "f" else value).tolist())  # adding 0 takes the sign off -0.0
        return Argument(f"{array}({numbers.replace('.0,', '.,').replace('.0]', '.]')})")
    if isinstance(value, dict):
        return Argument("{" + ", ".join(f"{key!r}: {written(item, array).text}" for key, item in value.items()) + "}")
    if isinstance(value, list | tuple):
        items = ", ".join(written(item, array).text for item in value)
        return Argument(f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})")
    if isinstance(value, np.generic | float | int | str | None):
        return Argument(repr(value.item() if isinstance(value, np.generic) else value))
    raise ValueError(f"a {type(value).__name__} cannot be written out")


def call(name: str, arguments: list[Argument], lines: list[str]) -> str:
    """A call of the function that these lines define, with the student's own names for the arguments."""
    definitions = [node for node in ast.parse("\n".join(lines)).body if isinstance(node, ast.FunctionDef)]
    texts, is_generator = [argument.text for argument in arguments], False
    for function in [node for node in definitions if node.name == name][-1:]:
        is_generator = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(function))
        if len(function.args.args) >= len(texts) and not function.args.posonlyargs and not function.decorator_list:
            texts = [f"{parameter.arg}={text}" for parameter, text in zip(function.args.args, texts)]
    opening, closing = (f"list({name}(", "))") if is_generator else (f"{name}(", ")")
    rows = [opening + "".join(texts[:1])]
    for text in texts[1:]:
        if len(rows[-1]) + len(text) + 4 <= WIDTH:
            rows[-1] += f", {text}"
        else:
            rows[-1] += ","
            rows.append(textwrap.indent(text, "    "))
    return "\n".join([*(argument.before for argument in arguments if argument.before), *rows]) + closing


def _rounded(value: Any) -> Any:
    """Round a value, keeping signs, zeros, ties, integers, and lying between 0 and 1 as a probability does."""
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_rounded, value))
    if isinstance(value, np.random.Generator):
        return Argument("np.random.default_rng(0)")
    numbers = np.asarray(value)
    if numbers.dtype.kind != "f" or not numbers.size:
        return value
    if np.all((numbers >= 0) & (numbers <= 1)) or (numbers.ndim and np.all(abs(numbers) < 1)):
        coarse = np.sign(numbers) * np.clip(np.round(abs(numbers) * 4), 1, 3) / 4
        coarse = np.where(numbers == 1, 1.0, coarse)
        if numbers.ndim and np.allclose(numbers.sum(axis=-1), 1, atol=0.02):
            coarse[..., -1] = 1 - coarse[..., :-1].sum(axis=-1)
            if np.any(coarse < 0):
                raise ValueError("these probabilities cannot be rounded")
    else:
        coarse = np.sign(numbers) * np.maximum(1, np.round(abs(numbers)))
    return coarse if isinstance(value, np.ndarray) else float(coarse)


def _outline(value: Any) -> Any:
    """Describe a result's structure without its numbers. Raises ValueError if one of them is not finite."""
    if isinstance(value, dict | list | tuple):
        return [_outline(item) for item in (value.values() if isinstance(value, dict) else value)][:1]
    if isinstance(value, float | np.ndarray | np.floating) and not np.all(np.isfinite(value)):
        raise ValueError("the result is not finite")
    return getattr(value, "ndim", 0)


def _size(value: Any) -> int:
    if isinstance(value, dict | list | tuple):
        return sum(map(_size, value.values() if isinstance(value, dict) else value))
    return value.size if isinstance(value, np.ndarray) else 1


def _valid(exercise: Exercise, case: list[Any], stand_in: str) -> list[Argument] | None:
    """The case, rounded, if the reference then gives finite results of the kind that it gave before."""
    with suppress(Exception), quiet():
        small = [Argument(stand_in) if callable(value) else written(_rounded(value)) for value in case]
        values = [eval(argument.text, {"np": np}) for argument in small]
        if _outline(exercise.reference(*values)) == _outline(exercise.reference(*deepcopy(case))):
            return small
    return None


def from_cases(exercise: Exercise, seeds: list[int]) -> list[list[Argument]]:
    """Arguments from the two smallest cases of each draw. Only the instructor's code runs here."""
    found = []
    for seed in seeds:
        cases = [list(exercise.visible(case).values()) for _, case in exercise.draw(seed)]
        for case in sorted(cases, key=lambda each: abs(_size(each) - 3 * len(each)))[:2]:
            stand_ins = STAND_INS if any(map(callable, case)) else STAND_INS[:1]
            tried = (_valid(exercise, case, stand_in) for stand_in in stand_ins if _size(case) <= MOST_NUMBERS)
            if small := next(filter(None, tried), None):
                found.append(small)
    return found
