"""The configuration in docs/teaching.md, on a real JupyterHub at 127.0.0.1."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import ExitStack, suppress

import pytest
import websocket
from conftest import missing, snippet
from lab_server import LOCAL

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="JupyterHub does not run on Windows"),
]
SETUP = """
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.JupyterHub.authenticator_class = "null"
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = "{folder}/{{username}}"
c.Spawner.ip = "127.0.0.1"
c.Spawner.http_timeout = 120
c.Spawner.args += ["--allow-root"]
c.JupyterHub.services = [{{"name": "test", "api_token": "{token}"}}]
c.JupyterHub.load_roles = [{{"name": "test", "services": ["test"], "scopes": ["admin:users", "admin:servers", "access:servers"]}}]
"""


def free_ports(count):
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def test_a_learner_gets_the_lessons_and_the_command(tmp_path):
    if not shutil.which("configurable-http-proxy"):
        missing("configurable-http-proxy")
    ports, token = free_ports(3), secrets.token_hex(16)
    config = snippet("teaching.md", "jupyterhub_config") + SETUP.format(
        ports=ports, folder=tmp_path, token=token
    )
    (tmp_path / "jupyterhub_config.py").write_text(config)
    address, headers = f"127.0.0.1:{ports[0]}", {"Authorization": f"token {token}"}

    def call(path, body=None):
        """Ask until the hub, or the learner's server, is up."""
        for _ in range(240):
            with suppress(urllib.error.URLError, ConnectionError, json.JSONDecodeError):
                return json.loads(
                    LOCAL.open(urllib.request.Request(f"http://{address}{path}", body, headers)).read()
                    or "{}"
                )
            time.sleep(0.5)
        pytest.fail((tmp_path / "log").read_text())

    with (tmp_path / "log").open("w") as log:
        env = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
        hub = subprocess.Popen(
            [sys.executable, "-m", "jupyterhub"], cwd=tmp_path, env=env, stdout=log, stderr=log
        )
    try:
        call("/hub/api/users/learner", b"")
        call("/hub/api/users/learner/server", b"")
        assert call("/user/learner/api/contents/my-lessons/01_images.ipynb")["type"] == "notebook"
        settings = call("/user/learner/lab/api/settings/@jupyterlab/docmanager-extension:plugin")
        assert settings["schema"]["properties"]["autosaveInterval"]["default"] == 2

        name = call("/user/learner/api/terminals", b"")["name"]
        url = f"ws://{address}/user/learner/terminals/websocket/{name}"
        terminal, seen = websocket.create_connection(url, 60, header=headers, http_no_proxy=["127.0.0.1"]), ""
        terminal.send(json.dumps(["stdin", "mnist-course progress; echo status=$?.\r"]))
        while not re.search(r"status=\d+\.", seen):
            seen += str(json.loads(terminal.recv())[1])
        terminal.close()
        assert "status=0." in seen and "untouched" in seen
    finally:
        hub.terminate()
        hub.wait(60)
