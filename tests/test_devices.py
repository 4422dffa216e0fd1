"""The device setting holds for fastai, on a PyTorch that claims to be built for Apple's GPU."""

import json
import subprocess
import sys

import pytest
import torch
from conftest import missing
from fastai.torch_core import default_device, defaults, to_device

from mnist_course.edition import assignment
from mnist_course.edition.lessons import lesson_paths, make_edition, source_of
from mnist_course.exercises import workflow
from mnist_course.lesson import start_lesson
from tools.solving import solved

BUILT_FOR_MPS = "import torch; torch.backends.mps.is_built = lambda: True"


@pytest.fixture(autouse=True)
def built_for_mps(monkeypatch, tmp_path):
    monkeypatch.setattr("torch.backends.mps.is_built", lambda: True)
    monkeypatch.setattr(defaults, "use_cuda", None)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "settings.ini").write_text("device = cpu")


def run_cells(cells, directory):
    """Run code cells in a new process, which imports fastai after `start_lesson`, as a kernel does."""
    code = "\n".join([BUILT_FOR_MPS, *(source_of(cell) for cell in cells if cell["cell_type"] == "code")])
    (directory / "cells.py").write_text(code, encoding="utf-8")
    command = [sys.executable, "-X", "utf8", "cells.py"]
    result = subprocess.run(command, cwd=directory, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.skipif(torch.cuda.is_available(), reason="fastai prefers CUDA to mps")
@pytest.mark.parametrize(("setting", "expected"), [("auto", "cpu"), ("cpu", "cpu"), ("mps", "mps")])
def test_start_lesson_sets_fastais_default_device(setting, expected, tmp_path):
    (tmp_path / "settings.ini").write_text(f"device = {setting}")
    assert default_device().type == "mps"
    start_lesson()
    assert default_device().type == expected


@pytest.mark.parametrize("setting", ["cpu", "cuda"])
def test_the_setting_holds_on_a_cuda_machine(setting, tmp_path, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("torch.cuda.current_device", lambda: 0)
    monkeypatch.setattr("fastai.torch_core.torch.device", lambda index: "cuda" if index == 0 else index)
    (tmp_path / "settings.ini").write_text(f"device = {setting}")
    start_lesson()
    assert default_device() == setting


def test_an_explicit_device_still_applies():
    start_lesson()
    assert to_device(torch.ones(1), "meta").is_meta and to_device(torch.ones(1)).is_cpu


@pytest.mark.parametrize("exercise", workflow.build.steps, ids=lambda exercise: exercise.id)
def test_checks_run_on_the_cpu_and_restore_the_default_device(exercise):
    assert exercise.check(exercise.build(exercise.source)).status == "passed"
    assert default_device().type != "cpu"


@pytest.mark.slow
def test_a_pretrained_model_trains_in_lesson_16(tmp_path):
    cells = solved(make_edition(lesson_paths()[15], "en"))["cells"]
    selected = [
        cell for cell in cells if cell["id"] in ("342fae4e", "90cc71f6", "download", "fbbbe81d", "photos")
    ]
    last_cell = {
        "cell_type": "code",
        "source": "print(weights_file and photo_dls.after_batch.fs[-1].mean.device)",
    }
    device = run_cells([*selected, last_cell], tmp_path).splitlines()[-1]
    if device == "None":
        missing("The pretrained ResNet-18")
    assert device == "cpu"


@pytest.mark.slow
def test_a_worksheet_passes_and_sets_the_device(tmp_path):
    (path,) = assignment(16, tmp_path, "en")
    last_cell = {"cell_type": "code", "source": "print(fa.default_device())"}
    output = run_cells([*json.loads(path.read_bytes())["cells"], last_cell], tmp_path)
    assert output.count("✓") == 5 and output.splitlines()[-1] == "cpu"
