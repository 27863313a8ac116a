"""A real kernel that is sent a notebook's cells as a front end sends them."""

import os
import re
from dataclasses import dataclass, field

import nbformat
from jupyter_client.manager import KernelManager

from nnkit.runtime.notebooks.cells import read


@dataclass
class CellResult:
    """A cell's outputs, and the status by which Run All decides whether to go on."""

    status: str = ""
    outputs: list = field(default_factory=list)

    def of_type(self, media):
        return "\n".join(output.data.get(media, "") for output in self.outputs if "data" in output)

    @property
    def error(self):
        lines = [line for output in self.outputs for line in output.get("traceback", [])]
        return re.sub(r"\x1b\[[\d;]*m", "", "\n".join(lines))

    @property
    def printed(self):
        return "".join(output.get("text", "") for output in self.outputs)

    @property
    def panel(self):
        return self.of_type("text/plain")


class OpenNotebook:
    """A notebook file with a kernel. If it is `named`, the kernel is told the file's path, as JupyterLab tells it."""

    def __init__(self, path, *, named=True, arguments=(), python=None, folder=None):
        self.path, self.displays = path, {}
        self.cells = {cell.id: cell.source for cell in read(path) if cell.code}
        env = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
        env |= {"JPY_SESSION_NAME": str(path) if named else ""}
        self.manager = KernelManager()
        if python:
            self.manager.kernel_spec.argv[0] = python
        self.manager.start_kernel(cwd=folder or path.parent, env=env, extra_arguments=list(arguments))
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(timeout=90)

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def metadata(self, cell_id):
        return {"cellId": cell_id}

    def send(self, name, source=None, with_id=True):
        self.cells[name] = source or self.cells[name]
        # After an error, a kernel would for a moment abort what it is sent, and the next cell comes at once.
        content = {"code": self.cells[name], "silent": False, "stop_on_error": False}
        metadata = self.metadata(name) if with_id else {}
        self.client.shell_channel.send(self.client.session.msg("execute_request", content, metadata=metadata))

    def collect(self):
        reply = self.client.get_shell_msg(timeout=90)
        while reply["msg_type"] != "execute_reply":
            reply = self.client.get_shell_msg(timeout=90)
        result = CellResult(reply["content"]["status"])
        begun = False
        while True:
            message = self.client.get_iopub_msg(timeout=90)
            kind, content = message["msg_type"], message["content"]
            begun |= kind == "execute_input"
            if begun and content.get("execution_state") == "idle":
                return result
            if kind == "update_display_data":
                self.displays[content["transient"]["display_id"]].data = content["data"]
            elif kind in ("stream", "display_data", "execute_result", "error"):
                result.outputs.append(nbformat.v4.output_from_msg(message))
                self.displays[content.get("transient", {}).get("display_id")] = result.outputs[-1]

    def run(self, name, source=None, with_id=True):
        self.send(name, source, with_id)
        return self.collect()

    def run_all(self):
        return {name: self.run(name) for name in list(self.cells)}
