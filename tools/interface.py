"""Describe what users' programs and files rely on: names with their arguments, commands with their flags, and ids."""

import inspect
import json
import pkgutil
from pathlib import Path

import click

import nnkit
from nnkit.checks import exercises
from nnkit.cli import main

ROOT = Path(__file__).parents[1]

# What the manual, a lecture or a worksheet shows, by module or class. All of `nnkit.__all__` is held too.
SHOWN = {
    "nnkit.MLP": "from_layers gradients hidden loss n_edges n_parameters predict probabilities sizes",
    "nnkit.Model": "loss predict probabilities scale standardized",
    "nnkit.Optimizer": "step",
    "nnkit.SGD": "step",
    "nnkit.Momentum": "step",
    "nnkit.Adagrad": "step",
    "nnkit.Adam": "step",
    "nnkit.GradientReport": "passed",
    "nnkit.autodiff": """Node gradients value_and_gradients lines exp log sin cos sqrt tanh sigmoid relu leaky_relu
        softmax log_softmax maximum minimum""",
    "nnkit.autodiff.Node": "T max mean min named ndim reshape shape sum",
    "nnkit.checks": "Curve Exercise Fault Mistake Part require",
    "nnkit.clinic": "FAULTS broken_run",
    "nnkit.play": "graph hinges neuron playground saddle sawtooth",
    "nnkit.plots": """COLORS boxes confusion_matrix curves decision_regions detached graph heatmap hidden_units
        histogram linear_regions loss_curves network panels passes png points surface use_style""",
    "nnkit.programs": "run apply partials",
}


def _arguments(thing: object) -> list[list[str]]:
    """List each argument's name, how it may be passed, and its default, which is empty if it has none."""
    if not callable(thing):
        return []
    try:
        parameters = inspect.signature(thing).parameters.values()
    except ValueError:  # an exception that takes whatever Python's own do
        return []
    described = []
    for parameter in parameters:
        default = parameter.default
        shown = "" if default is parameter.empty else getattr(default, "__name__", repr(default))
        described.append([parameter.name, parameter.kind.name, shown])
    return described


def names() -> dict[str, list[list[str]]]:
    """List every name that users may rely on, with its arguments."""
    held = {"nnkit": nnkit.__all__} | {owner: shown.split() for owner, shown in SHOWN.items()}
    return {
        f"{owner}.{name}": _arguments(getattr(pkgutil.resolve_name(owner), name))
        for owner, members in held.items()
        for name in members
    }


def commands(command: click.Command = main, words: str = "nnkit") -> dict[str, list[list[str]]]:
    """List every command, with its arguments and flags in the form that `names` uses."""
    described = []
    for parameter in command.params:
        default = "" if parameter.required else "optional"
        if isinstance(parameter, click.Option):
            kind = "FLAG" if parameter.is_flag else "OPTION"
            described += [[spelling, kind, default] for spelling in parameter.opts]
        else:
            described.append(["ARGUMENT", "VAR_POSITIONAL" if parameter.nargs < 0 else "POSITIONAL_ONLY", default])
    found = {words: described}
    for name, subcommand in getattr(command, "commands", {}).items():
        found |= commands(subcommand, f"{words} {name}")
    return found


def ids() -> dict[str, list[str]]:
    """List each exercise's parts, and each notebook's cells."""
    found = {f"exercise {name}": list(exercise.labels) for name, exercise in exercises().items()}
    for folder in ("lectures", "exercises", "solutions"):
        for path in sorted((ROOT / folder).rglob("*.ipynb")):
            cells = json.loads(path.read_bytes())["cells"]
            found[path.relative_to(ROOT).as_posix()] = [cell["id"] for cell in cells]
    return found


def homes() -> dict[str, list[str]]:
    """List the module of each class that holds a result or a setting, by which a pickle finds it."""
    classes = [getattr(nnkit, name) for name in nnkit.__all__] + [nnkit.autodiff.Node]
    found: dict[str, list[str]] = {}
    for kind in filter(inspect.isclass, classes):
        if not issubclass(kind, Exception):
            found.setdefault(kind.__module__, []).append(kind.__name__)
    return found
