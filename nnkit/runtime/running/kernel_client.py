"""Run cells in a confined Jupyter kernel with nbgrader's own executor, and score them with its own function.

Loading nbgrader takes a second, so this module is imported only for a notebook with tests other than `nnkit.check`.
"""

import io
import logging
import os
import re
import secrets
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import zmq
import zmq.asyncio
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.connect import write_connection_file
from jupyter_core.utils import run_sync
from nbclient.exceptions import CellExecutionComplete
from nbformat import NotebookNode, from_dict
from nbgrader.preprocessors import Execute, IgnorePattern
from nbgrader.utils import determine_grade
from traitlets.config import Config

from nnkit.checks import seeding
from nnkit.runtime.notebooks.cells import Json
from nnkit.runtime.running import kernel_set_up, scratch, wire

SOCKETS = "kernel"  # how the names of the kernel's sockets begin
MOST_OUTPUTS, MOST_STDERR = 200, 100_000  # kept of a cell's stderr: pieces, and characters in each
LIBRARY_NUMBER = re.compile(r"(?:np\.(?:float|u?int)\d+|array|tensor)\(([-+.\de]+)(?:, [^()]*)?\)")
SET_UP = [
    f"{Path(seeding.__file__).read_text(encoding='utf-8')}\nseed_for_good()",
    f"{Path(kernel_set_up.__file__).read_text(encoding='utf-8')}\nset_up(get_ipython())",
]
SILENT = logging.Logger(__name__, logging.CRITICAL)


class _Connection(AsyncKernelClient):
    """A client that is told whether its kernel lives, and needs no heartbeat."""

    is_running: Callable[[], bool]

    async def _async_is_alive(self) -> bool:
        return self.is_running()

    is_alive = _async_is_alive


class _Executor(Execute):
    """nbgrader's executor, which here keeps only the outputs that a score or a reply can depend on."""

    kc: _Connection
    reply: Json

    def on_cell_executed(self, **given: Any) -> None:
        super().on_cell_executed(**given)
        self.reply = given["execute_reply"]["content"]

    def process_message(self, msg: Json, cell: NotebookNode, cell_index: int) -> NotebookNode | None:
        if not self.kc.is_running():  # or a flood of output would keep it from noticing
            raise CellExecutionComplete
        return super().process_message(msg, cell, cell_index)

    def output(self, outs: list[NotebookNode], msg: Json, display_id: str | None, cell_index: int) -> None:
        output = super().output(outs, msg, None, cell_index)
        if output is None or output.output_type in ("error", "execute_result") or wire.MIME in output.get("data", {}):
            return
        if output.get("name") == "stderr" and len(outs) <= MOST_OUTPUTS:
            output.text = output.text[:MOST_STDERR]
        else:
            outs.pop()


class KernelClient:
    """The grader's end of the connection to one kernel, which works in a folder directly inside `folder`.

    The sockets are files, so the kernel needs no network. Windows lacks those, and uses the loopback address.
    """

    def __init__(self, folder: Path, is_running: Callable[[], bool], nbgrader_config: Json) -> None:
        self.connection_file = folder / f"{SOCKETS}.json"
        self._folder = folder
        self._cleanup = ExitStack()
        self._connection = _Connection(context=zmq.asyncio.Context(), log=SILENT)
        self._connection.is_running, self._connection.allow_stdin = is_running, False
        self._cleanup.callback(self._connection.context.destroy, linger=0)
        address = {"ip": "127.0.0.1"} if os.name == "nt" else {"transport": "ipc", "ip": f"../{SOCKETS}"}
        key = secrets.token_hex().encode()
        _, settings = write_connection_file(str(self.connection_file), key=key, **address)  # type: ignore[arg-type]
        self.connection_file.chmod(scratch.SHARED)
        self._connection.load_connection_info(settings)
        self._ignore_pattern = IgnorePattern(config=Config(nbgrader_config))
        self._executor = _Executor(timeout=None, iopub_timeout=10**6, record_timing=False, log=SILENT)
        self._executor.kc = self._connection

    def connect(self) -> wire.Reply:
        """Wait until the kernel answers, and then seed its random numbers."""
        connection = self._connection
        if connection.transport == "ipc":
            last_socket = self._folder / f"{SOCKETS}-{connection.hb_port}"
            while connection.is_running() and not last_socket.exists():
                time.sleep(0.002)
            connection.ip = f"{self._short_path()}/{SOCKETS}"
            connection.context.setsockopt(zmq.RECONNECT_IVL, -1)  # later, a socket's name could lead anywhere
        connection.start_channels(stdin=False, hb=False, control=False)
        while connection.is_running():  # if it has died, the next request finds that out
            with suppress(RuntimeError):
                run_sync(connection.wait_for_ready)(timeout=1)
                break
        code = "\n".join(f"exec({source!r}, {{'get_ipython': get_ipython}})" for source in SET_UP)
        return self._failure(self._execute(code, store_history=False)) or wire.Done()

    def exchange(self, request: wire.Request) -> wire.Reply:
        """Have the kernel meet a request. Raises ValueError if it dies, or sends what makes no sense."""
        if isinstance(request, wire.RunCell):
            return self._failure(self._execute(request.code)) or wire.Done()
        if isinstance(request, wire.RunTest):
            return self._score(self._execute(request.code), request.points)
        handlers = "__import__('importlib').import_module('nnkit.runtime.running.handlers')"
        cell = self._execute(f"{handlers}.reply_in_kernel({wire.encode(request)!r})", store_history=False)
        for output in cell.outputs:
            if wire.MIME in output.get("data", {}):
                return wire.receive(io.BytesIO(str(output.data[wire.MIME]).encode()))
        return self._failure(cell) or wire.Done()

    def close(self) -> None:
        """Close the connection."""
        self._cleanup.close()

    def _short_path(self) -> str:
        """Name the folder briefly, since a socket's path may have only about 100 characters."""
        if sys.platform != "linux":
            return str(self._folder)
        descriptor = os.open(self._folder, os.O_RDONLY)
        self._cleanup.callback(os.close, descriptor)
        return f"/proc/self/fd/{descriptor}"

    def _execute(self, code: str, *, store_history: bool = True) -> NotebookNode:
        cell = from_dict({"cell_type": "code", "source": code, "metadata": {}, "outputs": []})
        self._executor.nb, self._executor.reply = from_dict({"cells": [cell]}), {}
        try:
            self._executor.execute_cell(cell, 0, store_history=store_history)
        except Exception as error:  # whatever the kernel sends is the student's to forge
            raise ValueError("the kernel gave no reply") from error
        return cell

    def _failure(self, cell: NotebookNode) -> wire.Failed | None:
        """Return the error that ended the cell or, failing that, the first that it showed."""
        errors = [output for output in cell.outputs if output.output_type == "error"]
        if not errors:
            return None
        error = next((each for each in errors if each.ename == self._executor.reply.get("ename")), errors[0])
        line = None
        with suppress(TypeError, LookupError, StopIteration):
            payloads = self._executor.reply["payload"]
            line = next(each["line"] for each in payloads if each["source"] == kernel_set_up.PAYLOAD)
        return wire.Failed(wire.text(error.ename), wire.text(error.evalue), line)

    def _score(self, cell: NotebookNode, points: float) -> wire.Reply:
        cell.metadata.nbgrader = {"grade": True, "points": points}
        if self._ignore_pattern.enabled:
            self._ignore_pattern.preprocess_cell(cell, {}, 0)
        stock_score = score = _nbgraders_score(cell)
        results = [output.data for output in cell.outputs if output.output_type == "execute_result"]
        result = wire.text(results[0].get("text/plain", "")) if results else ""
        if number := LIBRARY_NUMBER.fullmatch(result):
            results[0]["text/plain"] = number[1]
            score = _nbgraders_score(cell)
        if score is None:  # nothing failed, and the last value is no share of the points
            score = points
        if stock_score is None:
            why = f"it ends in {result[:40]}, which is more than its points, so stock nbgrader stops with an error"
            return wire.Scored(score, why if points else "")
        if score != stock_score or (number and float(number[1]) == points):  # as it is with the solutions
            why = f"it ends in {result[:40]}, for which stock nbgrader gives full marks; put float(...) around it"
            return wire.Scored(score, why)
        if score == 0 and (failure := self._failure(cell)):
            return failure
        stderr = "".join(output.text for output in cell.outputs if output.output_type == "stream")
        return wire.Scored(score, stderr=wire.text(stderr) if score == 0 else "")


def _nbgraders_score(cell: NotebookNode) -> float | None:
    """Score an executed test cell. Returns None where nbgrader refuses to, as for a number above the cell's points."""
    try:
        return determine_grade(cell)[0]
    except (ValueError, KeyError):
        return None
