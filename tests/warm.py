"""Run `python -m WORDS...` without waiting for the imports, which take an instructor's command two seconds.

One process imports nnkit and its libraries, and forks a child for each command. The child has its own folder, output
and exit status. A command whose test has changed the environment gets a new interpreter, as it does where forking is
not safe. A test of what a command imports, or of how it starts, should ask for one with `fresh=True`.
"""

import atexit
import gc
import importlib
import json
import os
import pkgutil
import runpy
import signal
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

LIBRARIES = ("click", "matplotlib.pyplot", "nbconvert", "nbformat", "nbgrader.api", "nbgrader.apps", "numpy")
PACKAGES = ("nnkit.cli", "nnkit.exercises", "nnkit.teach")  # with every module in them
SECONDS = 600

_usual = dict(os.environ)


def accept_environment():
    """Take the environment as it stands for the usual one. Libraries such as scikit-learn add to it on import."""
    _usual.clear()
    _usual.update(os.environ)


def _is_usual(environment):
    changed = {name for name, _ in environment.items() ^ _usual.items()}
    return changed <= {"PYTEST_CURRENT_TEST"}


def run(folder, *words, env=None, fresh=False):
    """Run a module in a folder, with `env` added to the environment. Returns its exit status and all that it wrote."""
    words, environment = [str(word) for word in words], os.environ | (env or {})
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as output:
        if fresh or sys.platform != "linux" or not _is_usual(environment):
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            command = [sys.executable, "-m", *words]
            status = subprocess.run(command, cwd=folder, env=environment, timeout=SECONDS, **streams).returncode
        else:
            status = _ask({"folder": os.fspath(folder), "words": words, "output": output.name, "env": environment})
        return status, Path(output.name).read_text(encoding="utf-8")


@cache
def _server():
    """The warm process. It ends when its input closes, which is when the tests end."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    server = subprocess.Popen([sys.executable, "-P", __file__], **pipes)
    atexit.register(server.communicate)
    return server


def _ask(request):
    server = _server()
    try:
        print(json.dumps(request), file=server.stdin, flush=True)
        return int(server.stdout.readline())
    except BaseException:  # the next command must not get this one's reply
        server.kill()
        _server.cache_clear()
        raise


def _serve():
    """Fork for each request, and reply with the child's exit status. Only a child returns, with its request."""
    for library in LIBRARIES:
        importlib.import_module(library)
    for package in map(importlib.import_module, PACKAGES):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    gc.freeze()  # so that no child spends time on collecting the libraries' objects
    for line in sys.stdin:
        child = os.fork()
        if child == 0:
            return json.loads(line)
        _, status = os.waitpid(child, 0)
        print(os.waitstatus_to_exitcode(status), flush=True)
    sys.exit()


def _become(folder, words, output, env):
    """Do in this process what `python -m` would do."""
    import numpy as np

    signal.alarm(SECONDS)
    np.random.seed()  # noqa: NPY002 (or every child would draw the same numbers)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(output, os.O_WRONLY), 1)
    os.dup2(1, 2)
    os.environ.update(env)
    if words[0] == "nbgrader":
        importlib.import_module("tests.warm_kernels").install()
    os.chdir(folder)
    sys.path.insert(0, os.getcwd())
    sys.argv = words
    runpy.run_module(words[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _become(**_serve())
