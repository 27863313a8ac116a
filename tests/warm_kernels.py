"""Start Jupyter kernels by forking a process that has imported ipykernel, NumPy and matplotlib, but nothing of nnkit's.

That saves a second for each kernel that a test or stock nbgrader starts. JupyterLab and nnkit start theirs as usual.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cache

import psutil

LIBRARIES = ("ipykernel.kernelapp", "matplotlib.pyplot", "numpy.random")
INLINE = "module://matplotlib_inline.backend_inline"  # what ipykernel chooses, if the environment names no backend


class ForkedKernel(psutil.Process):
    """As much of `subprocess.Popen` as jupyter_client uses."""

    stdin = stdout = stderr = None

    def poll(self):
        return None if self.is_running() else 0

    def wait(self):
        return 0  # jupyter_client polls first, and the server has reaped it

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            super().kill()


def install():
    """Have jupyter_client fork this Python's kernels from now on, in this process."""
    from jupyter_client.provisioning import local_provisioner

    launch_afresh = local_provisioner.launch_kernel

    def launch(command, **options):
        if command[:3] != [sys.executable, "-m", "ipykernel_launcher"]:
            return launch_afresh(command, **options)
        environment = dict(options.get("env") or os.environ)
        server = _server(os.getpid(), environment.get("PYTHONPATH", ""))
        request = {"words": command[2:], "folder": os.path.abspath(options.get("cwd") or "."), "env": environment}
        print(json.dumps(request), file=server.stdin, flush=True)
        return ForkedKernel(int(server.stdout.readline()))

    if sys.platform == "linux":
        local_provisioner.launch_kernel = launch


@cache
def _server(owner, python_path):
    """Start the warm process, once for each `owner`'s process id. It ends when its input closes."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    server = subprocess.Popen([sys.executable, "-P", __file__], env=os.environ | {"PYTHONPATH": python_path}, **pipes)
    atexit.register(server.communicate)
    return server


def _serve():
    """Fork for each request, and reply with the child's id. Only a child returns, with its request."""
    for library in LIBRARIES:
        importlib.import_module(library)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that a kernel that ends is reaped
    for line in sys.stdin:
        child = os.fork()
        if child == 0:
            return json.loads(line)
        os.setpgid(child, child)  # before the reply, since jupyter_client sends its signals to the kernel's group
        print(child, flush=True)
    sys.exit()


def _become(words, folder, env):
    """Do in this process what `python -m ipykernel_launcher` would do."""
    import matplotlib
    import numpy as np

    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    np.random.seed()  # noqa: NPY002 (or every kernel would draw the same numbers)
    matplotlib.rcParams["backend"] = env.get("MPLBACKEND") or INLINE
    os.environ.clear()
    os.environ.update(env)
    os.chdir(folder)
    sys.argv = [*words, f"--IPKernelApp.parent_handle={os.getppid()}"]  # so that it ends when the server does
    runpy.run_module(words[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _become(**_serve())
