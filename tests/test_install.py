"""The package, installed away from the checkout, from a wheel and from a git URL, with no constraints.txt.

Each environment borrows its dependencies from this one, to spare a download of several gigabytes, and pip
checks them against the package's bounds. The scheduled workflow is what resolves them afresh.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import numpy as np
import pytest

from mnist_course.data import load_mnist
from mnist_course.reader.redraw import as_photo
from tools import ROOT

pytestmark = pytest.mark.slow

RUN_LESSON = """
import json, sys
for cell in json.load(open(sys.argv[1], encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        exec("".join(cell["source"]))
import mnist_course
print(mnist_course.__file__, accuracy3)
"""


def run(*command, cwd):
    env = os.environ | {"MPLBACKEND": "Agg", "PYTHONUTF8": "1"}
    return subprocess.run(
        list(map(str, command)), cwd=cwd, env=env, check=True, stdout=subprocess.PIPE, encoding="utf-8"
    ).stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    repo = tmp_path_factory.mktemp("repo") / "repo"
    shutil.copytree(
        ROOT,
        repo,
        ignore=shutil.ignore_patterns(".*", "_site", "my-lessons", "__pycache__", "constraints.txt"),
    )
    for step in (
        "init -q",
        "add .",
        "-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm test",
    ):
        run("git", *step.split(), cwd=repo)
    run(sys.executable, "-m", "build", "--no-isolation", cwd=repo)  # the wheel is built from the sdist
    return {"wheel": next(repo.glob("dist/*.whl")), "git": f"git+{repo.as_uri()}"}


def test_the_wheel_is_small_typed_and_needs_no_tools(sources):
    assert sources["wheel"].stat().st_size < 30e6
    with zipfile.ZipFile(sources["wheel"]) as wheel:
        assert "mnist_course/py.typed" in wheel.namelist()
        metadata = wheel.read(next(name for name in wheel.namelist() if name.endswith("METADATA"))).decode()
    required = " ".join(
        line for line in metadata.splitlines() if line.startswith("Requires-Dist") and "extra" not in line
    )
    assert "torch" in required and not any(
        tool in required for tool in ("jupyterlab", "pillow-heif", "nbdev", "pytest", "ruff")
    )


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_package_works(source, sources, tmp_path):
    venv.create(tmp_path / "env")
    paths = sysconfig.get_paths("venv", {"base": tmp_path / "env", "platbase": tmp_path / "env"})
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python, command = Path(paths["scripts"], "python"), Path(paths["scripts"], "mnist-course")
    run(
        python,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-index",
        "--no-build-isolation",
        "--no-deps",
        "--ignore-installed",
        sources[source],
        cwd=tmp_path,
    )
    run(python, "-m", "pip", "install", "-q", "--no-index", "mnist-course", cwd=tmp_path)  # the bounds hold

    run(command, "init", "lessons", "--lang", "ko", cwd=tmp_path)
    printed = run(python, "-c", RUN_LESSON, "lessons/03_broadcasting.ko.ipynb", cwd=tmp_path).splitlines()[-1]
    assert tmp_path.name in printed and "0.9168" in printed
    assert (
        json.loads(run(command, "train", "--out", "model", "--json", cwd=tmp_path))["test_accuracy"] > 0.987
    )
    as_photo(load_mnist("test").images[:1], np.random.default_rng(0)).save(tmp_path / "seven.jpg")
    assert run(command, "read", "seven.jpg", cwd=tmp_path).startswith("seven.jpg: 7 ")
    run(command, "predict", "seven.jpg", "--model", "model", "--out", "labels.csv", cwd=tmp_path)
    assert (tmp_path / "labels.csv").read_text().splitlines()[1].startswith("seven.jpg,7,")
