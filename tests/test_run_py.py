"""run.py, in a real virtual environment whose pip and mnist_course are stand-ins that keep a log."""

import os
import shutil
import subprocess
import sys

import pytest

from tools import ROOT

FAKE_PIP = """
import os, sys, sysconfig
if sys.argv[1] == "list":
    print(os.environ.get("INSTALLED", ""))
if sys.argv[1] == "config":
    print(os.environ.get("CONFIG", "global.find-links='wheels'"))
if sys.argv[1] == "install":
    print(*sys.argv[1:], file=open("installs.log", "a"))
    with open(sysconfig.get_path("purelib") + "/_editable_impl_mnist_course.pth", "wb") as file:
        file.write(os.getcwdb())
    sys.exit(int(os.environ.get("FAIL", 0)))
"""


@pytest.fixture
def tmp_path(tmp_path):
    (clone := tmp_path / "김민준 Zoë").mkdir()
    return clone


@pytest.fixture
def start(tmp_path):
    for name in "run.py", "pyproject.toml":
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "constraints.txt").write_text(
        "fastai==2.8.12\nnvidia-cublas==13.1\ntorch==2.14.1\ntorchvision==0.29.1\n"
    )
    (tmp_path / "pip.py").write_text(FAKE_PIP)
    (tmp_path / "mnist_course.py").write_text("import sys; print(*sys.argv[1:])")

    def run(*args, before="pass", **env):
        code = f"import runpy; {before}; runpy.run_path('run.py')"
        return subprocess.run(
            [sys.executable, "-c", code, *args],
            cwd=tmp_path,
            env=os.environ | env,
            capture_output=True,
            text=True,
        )

    return run


def test_an_interrupted_set_up_is_finished_and_then_never_repeated(start, tmp_path):
    failed = start(FAIL="1")
    assert failed.returncode and "downloads about" in failed.stderr and "did not finish" in failed.stderr
    assert start().stdout.strip() == "lab"
    again = start("read", "my digit.png")
    assert again.stdout.strip() == "read my digit.png" and not again.stderr
    assert len((tmp_path / "installs.log").read_text().splitlines()) == 2


@pytest.mark.parametrize(
    ("installed", "kept"), [("2.9.1+cpu", True), ("2.14.1+cpu", True), ("1.13.0", False)]
)
def test_a_suitable_pytorch_is_kept(start, tmp_path, installed, kept):
    start(INSTALLED=f"torch=={installed}")
    pins = (tmp_path / ".venv/constraints.txt").read_text().split()
    assert (pins == [f"torch=={installed}", "fastai==2.8.12"]) if kept else ("torch==2.14.1" in pins)


def test_the_environment_starts_where_the_locale_cannot_spell_its_path(start, tmp_path):
    ascii_only = {
        "LC_ALL": "C",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONUTF8": "1",
    }  # as on Windows, paths still work
    assert start(FAIL="1", **ascii_only).returncode  # which leaves the file as the install wrote it
    assert start(**ascii_only).stdout.strip() == "lab"
    (file,) = tmp_path.glob(".venv/**/*mnist_course.pth")
    assert (file.parent / file.read_text("ascii").strip()).samefile(tmp_path)


@pytest.mark.parametrize(("version", "pinned"), [("13.7.1", False), ("14.0", True), ("26.1", True)])
def test_an_older_mac_gets_a_pytorch_that_was_built_for_it(start, tmp_path, version, pinned):
    start(before=f"import platform; platform.mac_ver = lambda: ('{version}', (), 'arm64')")
    pins = (tmp_path / ".venv/constraints.txt").read_text()
    assert ("torch" in pins) == pinned and "fastai" in pins


@pytest.mark.parametrize("version", ["3.9.1", "3.10.13", "3.14.1", "3.15.0"])
def test_an_unsupported_python_gets_one_sentence(start, version):
    result = start(before=f"import sys; sys.version_info = {tuple(map(int, version.split('.')))}")
    expected = f"This course needs Python 3.11 to 3.14, except 3.14.1, and this is Python {version}."
    assert result.stderr.strip() == expected


@pytest.mark.parametrize(
    ("config", "is_tried"),
    [
        ("", True),
        ("global.timeout='60'\n:env:.index-url=''", True),
        ("global.index-url='http://127.0.0.1/simple'", False),
        ("global.cert='a.pem'\ninstall.extra-index-url='http://127.0.0.1/simple'", False),
        ("global.find-links='\\nwheels'", False),
        ("install.no-index='true'", False),
    ],
)
def test_the_cpu_index_is_tried_only_if_pip_has_no_source_configured(start, tmp_path, config, is_tried):
    has_driver = shutil.which("nvidia-smi") or os.path.exists("/proc/driver/nvidia")
    start(CONFIG=config)
    expected = is_tried and sys.platform == "linux" and not has_driver
    assert ("--index-url" in (tmp_path / "installs.log").read_text()) == expected
