import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from mnist_course.support.language import set_language

RELEASED = Path(__file__).with_name("released")


def missing(what):
    """Skip for want of a program, except in CI, which must have it."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def snippet(page, words):
    """The block of code in a page of the manual that holds `words`."""
    text = (Path(__file__).parents[1] / "docs" / page).read_text(encoding="utf-8")
    (code,) = (code for code in re.findall(r"```\w+\n(.*?)```", text, re.DOTALL) if words in code)
    return code


def unpack_released(name, directory):
    """Extract `tests/released/NAME.tar.xz` into `directory`."""
    with tarfile.open(RELEASED / f"{name}.tar.xz") as archive:
        for member in archive:
            (directory / member.name).parent.mkdir(parents=True, exist_ok=True)
            (directory / member.name).write_bytes(archive.extractfile(member).read())
    return directory


def unpack_old_copy(folder):
    """Fill `folder` with the lessons, in both languages, as release 0.1.0 wrote them."""
    return unpack_released("my-lessons-0.1.0", folder)


@contextmanager
def edit_notebook(path):
    """Yield the notebook at `path` and its cells by id, and save the notebook afterwards."""
    notebook = json.loads(path.read_bytes())
    yield notebook, {cell["id"]: cell for cell in notebook["cells"]}
    path.write_text(json.dumps(notebook))


@pytest.fixture(autouse=True)
def _no_language_lingers():
    yield
    set_language(None)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import Error, sync_playwright

    path = shutil.which("chromium")
    with sync_playwright() as playwright:
        try:
            launched = playwright.chromium.launch(
                **({"executable_path": path} if path else {"channel": "chrome"})
            )
        except Error:
            missing("Chromium or Chrome")
        yield launched
        launched.close()


@pytest.fixture
def command(tmp_path):
    """Run `mnist-course` in a new process, in an empty folder."""

    def run(*args):
        line = [sys.executable, "-m", "mnist_course", *map(str, args)]
        return subprocess.run(
            line, cwd=tmp_path, capture_output=True, encoding="utf-8", env=os.environ | {"PYTHONUTF8": "1"}
        )

    return run
