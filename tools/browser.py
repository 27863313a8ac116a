"""Real JupyterLab and real Chromium, on loopback, for the tests and benchmarks."""

import os
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from start import chromium

if TYPE_CHECKING:
    from playwright.sync_api import Page

CONFIG = """\
c.ServerApp.ip, c.ServerApp.port = "127.0.0.1", {port}
c.LabApp.open_browser, c.LabApp.news_url, c.LabApp.extension_manager = False, None, "readonly"
c.LabApp.check_for_updates_class, c.LabApp.expose_app_in_browser = "jupyterlab.NeverCheckForUpdate", True
"""
CHROMIUM_OPTIONS = ["--disable-gpu", "--disable-software-rasterizer"]  # imitating a GPU costs more than drawing does
HOW_TO_GET_IT = "Put `chromium` on the PATH, or run `python -m playwright install --with-deps chromium` in .venv."


class NoBrowser(Exception):
    """The system has no Chromium, and Playwright's own is missing or lacks a library."""


@contextmanager
def page() -> Iterator["Page"]:
    """A page that reaches nothing but this computer."""
    from playwright.sync_api import Error, sync_playwright  # the tour has only what a student installs

    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=chromium(), args=CHROMIUM_OPTIONS)
        except Error as error:
            if chromium():
                raise
            raise NoBrowser(f"there is no Chromium that starts. {HOW_TO_GET_IT}") from error
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        page.set_default_timeout(90_000)
        yield page


@contextmanager
def jupyterlab(folder: Path, *command: str) -> Iterator[tuple[str, str]]:
    """Run JupyterLab, or a command that starts it, with settings of its own. Yields its address and token."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token = secrets.token_hex()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as config:
        Path(config, "jupyter_server_config.py").write_text(CONFIG.format(port=port), encoding="utf-8")
        env = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
        env |= {"JUPYTER_CONFIG_DIR": config, "JUPYTER_RUNTIME_DIR": config, "JUPYTER_TOKEN": token}
        words = [sys.executable, "-m", *(command or ["jupyterlab", "--allow-root"])]
        server = psutil.Popen(words, cwd=folder, env=env, stderr=subprocess.DEVNULL)
        try:
            deadline = time.monotonic() + 900  # `start.py` may have to install it first
            while server.poll() is None and time.monotonic() < deadline:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}", token
        finally:
            children = server.children(recursive=True) if server.poll() is None else []
            for process in [*children, server]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            server.wait()
