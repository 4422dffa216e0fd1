"""run.py's choice of PyTorch build, with the real pip and two mock indexes on 127.0.0.1."""

import io
import os
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution

import pytest

from tools import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a choice")]

CPU_INDEX_URL = "https://download.pytorch.org/whl/cpu"
# The real pip, with the mock in place of PyPI. That is set after `pip config` has had its say.
PIP_WRAPPER = """
import os, runpy, sys
if sys.argv[1] == "install":
    os.environ["PIP_INDEX_URL"] = {default_index!r}
runpy.run_path({runner!r}, run_name="__main__")
"""
BACKEND = """
import shutil
def build_editable(directory, *arguments, **options):
    return shutil.copy("course-1-py3-none-any.whl", directory).rpartition("/")[2]
"""


def write_wheel(directory, name, version, *requirements):
    metadata = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nProvides-Extra: lab"]
    metadata += [f"Requires-Dist: {requirement}" for requirement in requirements]
    with zipfile.ZipFile(content := io.BytesIO(), "w") as wheel:
        prefix = f"{name}-{version}.dist-info"
        wheel.writestr(f"{prefix}/METADATA", "\n".join(metadata))
        wheel.writestr(f"{prefix}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any")
        wheel.writestr(f"{prefix}/RECORD", "")
    directory.mkdir(parents=True, exist_ok=True)
    (directory / f"{name}-{version}-py3-none-any.whl").write_bytes(content.getvalue())


@pytest.fixture
def index(tmp_path):
    """The server's URL, and the paths that it was asked for."""
    root, requests = tmp_path / "index", []
    write_wheel(root / "cpu/torch", "torch", "2.14.1+cpu", "sympy")
    write_wheel(root / "cpu/torchvision", "torchvision", "0.29.1+cpu", "torch")
    write_wheel(root / "cpu/sympy", "sympy", "1.0")  # not the pinned version
    write_wheel(root / "pypi/torch", "torch", "2.14.1", "sympy", "triton")
    write_wheel(root / "pypi/torchvision", "torchvision", "0.29.1", "torch")
    write_wheel(root / "pypi/sympy", "sympy", "1.14.0")
    write_wheel(root / "pypi/triton", "triton", "3.8.0")

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


@pytest.fixture
def set_up(tmp_path, index):
    """Run run.py in a minimal project, and return its stderr and the installed distributions."""
    (url, _requests), project = index, tmp_path / "project"
    write_wheel(project, "course", "1", "torch>=2.7", "torchvision")
    source = (ROOT / "run.py").read_text(encoding="utf-8")
    assert source.count(CPU_INDEX_URL) == 1
    runner = str(distribution("pip").locate_file("pip/__pip-runner__.py"))
    for name, text in {
        "run.py": source.replace(CPU_INDEX_URL, f"{url}/cpu").replace("/proc/driver", str(tmp_path)),
        "pip.py": PIP_WRAPPER.format(default_index=f"{url}/pypi", runner=runner),
        "backend.py": BACKEND,
        "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]',
        "constraints.txt": "sympy==1.14.0\ntorch==2.14.1\ntorchvision==0.29.1\ntriton==3.8.0\n",
        "mnist_course.py": "",
    }.items():
        (project / name).write_text(text)

    def run(**variables):
        env = {"PATH": str(tmp_path), "PIP_CONFIG_FILE": os.devnull, "PIP_NO_CACHE_DIR": "1"}
        env |= {
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
        }
        result = subprocess.run(
            [sys.executable, "run.py"], cwd=project, env=env | variables, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return result.stderr, {path.stem for path in project.glob(".venv/lib/*/site-packages/*.dist-info")}

    return run


CPU_BUILD = {"course-1", "sympy-1.14.0", "torch-2.14.1+cpu", "torchvision-0.29.1+cpu"}
DEFAULT_BUILD = {"course-1", "sympy-1.14.0", "torch-2.14.1", "torchvision-0.29.1", "triton-3.8.0"}


def test_without_a_driver_the_cpu_build_is_installed(set_up):
    assert set_up()[1] == CPU_BUILD


def test_an_interrupted_cpu_install_gets_the_matching_torchvision(set_up, tmp_path):
    set_up()
    venv = tmp_path / "project/.venv"
    next(venv.glob("lib/*/site-packages/torchvision-*")).rename(tmp_path / "removed")
    (venv / "installed.txt").unlink()
    assert set_up()[1] == CPU_BUILD


@pytest.mark.parametrize("absent", ["cpu", "cpu/torchvision"])
def test_if_the_cpu_index_fails_the_default_build_is_installed(absent, set_up, tmp_path):
    (tmp_path / "index" / absent).rename(tmp_path / "removed")
    stderr, installed = set_up()
    assert installed == DEFAULT_BUILD and "installing the default build" in stderr


@pytest.mark.parametrize("name", ["nvidia-smi", "nvidia"])
def test_with_a_driver_the_cpu_index_is_not_contacted(name, set_up, index, tmp_path):
    (tmp_path / name).touch(0o755)
    assert set_up()[1] == DEFAULT_BUILD and not any(path.startswith("/cpu") for path in index[1])


@pytest.mark.parametrize("variable", ["PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS"])
def test_with_a_configured_source_the_cpu_index_is_not_contacted(variable, set_up, index):
    url, requests = index
    assert set_up(**{variable: f"{url}/pypi/"})[1] == DEFAULT_BUILD
    assert not any(path.startswith("/cpu") for path in requests)
