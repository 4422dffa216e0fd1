"""Start `mnist-course lab` in a home of its own, and drive it from a browser."""

import json
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress

from playwright.sync_api import expect

PATIENCE = 240_000  # milliseconds
LOCAL = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Lab:
    def __init__(self, folder, process, link, address, token):
        self.folder, self.process = folder, process
        self.link, self.address, self.token = link, address, token

    def open(self, page, name):
        page.goto(f"{self.address}/lab/workspaces/{name.replace('.', '-')}/tree/{name}?token={self.token}")
        self.wait(page)

    def wait(self, page):
        page.wait_for_selector(".jp-Notebook .jp-Cell", state="attached", timeout=60_000)
        page.wait_for_function(
            "window.jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )

    def run(self, page, name, first_lines, code=None):
        """Run a lesson, or only its cells that start with `first_lines` and then `code`."""
        if code:
            notebook = json.loads((self.folder / name).read_text(encoding="utf-8"))
            cells = [
                c
                for c in notebook["cells"]
                if c["cell_type"] == "code" and "".join(c["source"]).startswith(first_lines)
            ]
            notebook["cells"] = [*cells, cells[0] | {"id": "last", "source": code}]
            name = "part-" + name
            (self.folder / name).write_text(json.dumps(notebook))
        self.open(page, name)
        self.run_all(page)

    def run_all(self, page):
        page.evaluate("async () => { await window.jupyterapp.commands.execute('notebook:run-all-cells') }")
        expect(
            page.locator(
                "[data-mime-type='application/vnd.jupyter.stderr'], [data-mime-type='application/vnd.jupyter.error']"
            )
        ).to_have_count(0)


@contextmanager
def serve(home, *options, env=None):
    """The lessons of `home / "lessons"`, with Jupyter's own files in `home` unless `env` says otherwise."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    (settings := home / "config/labconfig").mkdir(parents=True, exist_ok=True)
    drawn = {"@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"}}  # every cell, seen or not
    (settings / "default_setting_overrides.json").write_text(json.dumps(drawn))
    (home / "config/jupyter_lab_config.json").write_text('{"LabApp": {"expose_app_in_browser": true}}')
    if env is None:
        env = {f"JUPYTER_{name}_DIR": str(home) for name in ("CONFIG", "RUNTIME", "DATA")} | {
            "IPYTHONDIR": str(home)
        }
    env = {name: value for name, value in os.environ.items() if not name.startswith(("MPL", "XDG"))} | env
    line = [
        sys.executable,
        "-m",
        "mnist_course",
        "lab",
        "lessons",
        "--no-browser",
        "--port",
        str(port),
        *options,
    ]
    with (home / "log").open("w") as log:
        server = subprocess.Popen(
            line, cwd=home, env=env | {"JUPYTER_CONFIG_PATH": str(home / "config")}, stdout=log, stderr=log
        )
    try:
        for _ in range(240):
            if found := re.search(
                r"(http://127.0.0.1:\d+)/lab\S*token=(\w+)\S*", (home / "log").read_text(errors="replace")
            ):
                break
            time.sleep(0.25)
        assert found, (home / "log").read_text()
        yield Lab(home / "lessons", server, found[0], *found.groups())
        with suppress(OSError):  # the test may have stopped it
            LOCAL.open(f"{found[1]}/api/shutdown?token={found[2]}", b"")
        server.wait(30)
    finally:
        server.kill()


@contextmanager
def offline_page(browser):
    context = browser.new_context(viewport={"width": 1250, "height": 950}, has_touch=True)
    page, foreign = context.new_page(), []
    page.set_default_timeout(PATIENCE)
    expect.set_options(timeout=30_000)
    context.route(
        re.compile(r"^https?://(?!127\.0\.0\.1)"),
        lambda route: (foreign.append(route.request.url), route.abort()),
    )
    yield page
    context.close()
    assert not foreign, "the course must work offline"
