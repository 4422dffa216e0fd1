"""Every snippet in the READMEs and the manual runs."""

import importlib
import os
import re
import runpy
import shlex
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.symbols import SIGNS, write_symbols
from mnist_course.cli import main
from mnist_course.data import load_mnist
from mnist_course.edition import init
from mnist_course.reader.redraw import as_photo
from tools import ROOT

PAGES = [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))]
SNIPPETS = [
    pytest.param(kind, code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, (kind, code) in enumerate(
        re.findall(r"```(sh|python)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    )
    if not re.search("nbgrader|jupyterhub_config", code)  # test_class.py and test_hub.py run those
]


def run_line(line, monkeypatch):
    match shlex.split(line, comments=True):
        case ["python", "run.py", "test", *options]:
            started = []  # the real checks are what is running now
            monkeypatch.setattr("tools.test.run", lambda tool, *args, **env: started.append(tool))
            monkeypatch.setattr("tools.test.changed_by", lambda *tools: started.extend(tools))
            monkeypatch.setattr("tools.test.find_changed_notebooks", lambda: ["nbs/changed.ipynb"])
            monkeypatch.setattr("os.environ", os.environ.copy())
            importlib.import_module("tools.test").main(options)
            notebook_tool = "nbdev-test" if options else "nbdev-prepare"
            assert {"ruff", "mypy", "lint-imports", notebook_tool, "pytest"} <= set(started)
        case ["python", "run.py", *args] | ["mnist-course", *args]:
            served = []  # tests/test_jupyterlab.py starts the real server
            monkeypatch.setattr("mnist_course.cli.lab", lambda *args: served.append(args))
            assert main(args or ["lab"]) == 0 and bool(served) == (args[:1] in ([], ["lab"]))
        case ["python", "-m", "pip", *args]:
            # Only resolved against what is installed; tests/test_install.py installs.
            subprocess.run(
                [sys.executable, "-m", "pip", *args, "-q", "--dry-run", "--no-index", "--no-build-isolation"],
                cwd=ROOT,
                check=True,
            )
        case ["git", "pull"]:
            return  # tests/test_updates.py changes the course under a learner's copy
        case ["python", *args]:
            subprocess.run([sys.executable, *args], check=True)
        case _:
            pytest.fail(f"No test knows how to run: {line}")


@pytest.mark.parametrize(("kind", "code"), SNIPPETS)
@pytest.mark.slow
def test_snippet(kind, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    images, labels = load_mnist("train").take(slice(200))
    as_photo(images[:2], np.random.default_rng(0)).save("photo.jpg")
    np.savetxt("digits.csv", np.column_stack([labels, images.reshape(-1, 784)]), "%d", ",")
    if kind == "sh":
        init()
        for folder in "my-pictures", "new-pictures":
            write_symbols(tmp_path / folder, SIGNS, 3)
        for line in code.splitlines():
            run_line(line, monkeypatch)
    else:
        (tmp_path / "snippet.py").write_text(code, encoding="utf-8")
        runpy.run_path("snippet.py", run_name="snippet")


def test_the_listed_names_are_where_the_manual_says():
    rows = re.findall(
        r"^\| \d[\d, ]* \| (.*) \| (.*) \|$",
        (ROOT / "docs/package.md").read_text(encoding="utf-8"),
        re.MULTILINE,
    )
    assert len(rows) == 15
    for modules, names in rows:
        exported = [
            name
            for module in re.findall(r"[\w.]+", modules)
            for name in importlib.import_module(f"mnist_course.{module}").__all__
        ]
        assert set(re.findall(r"\w+", names)) <= set(exported)
