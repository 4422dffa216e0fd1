"""Every pinned version can be installed on every Python that the course accepts."""

import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import distributions

import pytest
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from tools import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
CANDIDATES = [f"3.{minor}.{patch}" for minor in range(8, 20) for patch in range(30)]
ACCEPTED = list(SpecifierSet(PROJECT["requires-python"]).filter(CANDIDATES))
PINS = {
    canonicalize_name(name): Version(version)
    for name, version in re.findall(r"(?m)^(\S+)==(\S+)", (ROOT / "constraints.txt").read_text())
}


def test_the_accepted_range():
    assert (ACCEPTED[0], ACCEPTED[-1]) == ("3.11.0", "3.14.29") and "3.14.1" not in ACCEPTED


def test_run_py_accepts_the_same_versions():
    guard = (ROOT / "run.py").read_text(encoding="utf-8").partition("from pathlib")[0]
    code = f"""
import contextlib, sys
exec({guard!r})
for version in {CANDIDATES}:
    sys.version_info = tuple(map(int, version.split(".")))
    with contextlib.suppress(SystemExit):
        exec({guard!r})
        print(version)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ACCEPTED


@pytest.mark.skipif(not PINS, reason="constraints.txt is empty, to test the newest versions")
def test_every_pin_admits_every_accepted_python():
    requirements = {
        name: SpecifierSet(distribution.metadata.get("Requires-Python", ""))
        for distribution in distributions()
        if PINS.get(name := canonicalize_name(distribution.name))
        == Version(Version(distribution.version).public)
    }
    excluded = {
        name: str(specifier)
        for name, specifier in requirements.items()
        if not all(map(specifier.contains, ACCEPTED))
    }
    assert not excluded and {"soupsieve", "fastai"} <= requirements.keys()
    # The metadata comes from what is installed. Linux on the oldest Python needs every pin, or all but CUDA's.
    if os.environ.get("CI") and sys.platform == "linux" and sys.version_info[:2] == (3, 11):
        assert not [name for name in PINS.keys() - requirements if not re.match("nvidia-|cuda-|triton", name)]
