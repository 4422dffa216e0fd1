"""What can be known of Colab without its environment, which `python -m tools.colab` builds."""

import json
import subprocess
import sys
import tomllib

import nbformat
import pytest
from packaging.requirements import Requirement

from mnist_course.edition import init, progress
from mnist_course.edition.lessons import lesson_paths, make_edition, source_of
from tools import ROOT
from tools.colab import STORED, versions_in
from tools.site.notebooks import write_notebooks


def test_every_bound_admits_colabs_version():
    needs = map(
        Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    )
    colab = versions_in(STORED)
    admitted = {need.name: colab[need.name] in need.specifier for need in needs if need.name in colab}
    assert len(admitted) > 15 and [name for name in admitted if not admitted[name]] == []


def test_a_published_list_is_read_in_its_forms(tmp_path):
    (freeze := tmp_path / "pip-freeze.txt").write_text(
        "# made by a==1\nhuggingface_hub==1.33.0\ngoogle-colab @ file:///colab-1.0.0.tar.gz\ntorchvision==0.26.0+cpu\n"
        "torch @ https://example.org/whl/torch-2.11.0%2Bcpu-cp313-cp313-linux_x86_64.whl\n"
    )
    assert versions_in(freeze) == {"huggingface-hub": "1.33.0", "torchvision": "0.26.0", "torch": "2.11.0"}


def test_the_tool_needs_only_the_standard_library():
    subprocess.run(
        [sys.executable, "-S", "-m", "tools.colab", "--help"], cwd=ROOT, check=True, capture_output=True
    )


@pytest.mark.parametrize(
    ("repository", "source", "next_lesson"),
    [
        (
            "a/b",
            "git+https://github.com/a/b@123",
            "(https://colab.research.google.com/github/a/b/blob/colab/02_similarity.ko.ipynb)",
        ),
        ("", '"path/to/mnist-course"', "(02_similarity.ko.ipynb)"),
    ],
)
def test_each_ready_notebook_starts_by_installing_the_course(
    repository, source, next_lesson, tmp_path, monkeypatch
):
    monkeypatch.setenv("GITHUB_REPOSITORY", repository)
    monkeypatch.setenv("GITHUB_SHA", "123")
    write_notebooks(tmp_path / "ready")
    notebooks = {path.name: json.loads(path.read_bytes()) for path in (tmp_path / "ready").iterdir()}
    assert len(notebooks) == 2 * len(lesson_paths())
    for notebook in notebooks.values():
        nbformat.validate(notebook)
        assert source_of(notebook["cells"][0]).endswith(f"\n%pip install -q {source}")
    assert source_of(notebooks["01_images.ko.ipynb"]["cells"][-1]).endswith(next_lesson)


def test_a_downloaded_notebook_counts_and_updates_as_a_copy_does(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GITHUB_REPOSITORY", "a/b")
    write_notebooks(folder := tmp_path / "downloads")
    notebook = json.loads((path := folder / "15_autograd.ipynb").read_bytes())
    next(cell for cell in notebook["cells"] if cell["id"] == "Box-stub")["source"] = "my_answer = 1"
    path.write_text(json.dumps(notebook))
    assert [one.exercise for one in progress(folder) if one.status == "tried"] == ["autograd.Box"]

    init(folder)
    fresh = {cell["id"]: source_of(cell) for cell in make_edition(lesson_paths()[14], "en")["cells"]}
    updated = {cell["id"]: source_of(cell) for cell in json.loads(path.read_bytes())["cells"]}
    assert updated == fresh | {"Box-stub": "my_answer = 1"} and not capsys.readouterr().err
