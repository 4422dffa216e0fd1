import json
import pkgutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mnist_course
from mnist_course.cli import main
from mnist_course.data import load_mnist
from mnist_course.reader.redraw import as_photo


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("cli", "torch numpy"),
        ("data", "torch"),
        ("scratch", "torch fastai pandas"),
        ("exercises.neurons", "torch"),
        ("reader", "fastai matplotlib"),
        ("workflow", "fastai matplotlib mnist_course.scratch"),
        ("widgets.mistakes", "torch fastai"),
    ],
)
@pytest.mark.slow
def test_imports_stay_light(module, absent):
    code = f"import sys, mnist_course.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not set(absent.split()) & set(loaded)


@pytest.mark.slow
def test_the_front_door_is_lazy_and_changes_nothing():
    code = """if True:
        import os, sys, warnings
        before = list(warnings.filters), dict(os.environ)
        import mnist_course
        assert before == (warnings.filters, dict(os.environ)) and "numpy" not in sys.modules
        from mnist_course import load_mnist
        assert "torch" not in sys.modules
        from mnist_course import read, train, evaluate, load_dataset, load_model, save_model
        print(*(name for name in dir(mnist_course) if callable(getattr(mnist_course, name)) and name[0] != "_"))
    """
    names = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert names == [
        "evaluate",
        "load_dataset",
        "load_mnist",
        "load_model",
        "predict",
        "read",
        "save_model",
        "train",
    ]


def test_the_package_maps_its_modules_and_has_one_version(command):
    modules = [module for module in pkgutil.iter_modules(mnist_course.__path__) if module.name[0] != "_"]
    assert all(f"`{module.name}`" in mnist_course.__doc__ for module in modules)
    assert len(list(Path(mnist_course.__file__).parent.glob("*.py"))) <= 25
    assert command("--version").stdout == f"mnist-course {mnist_course.__version__}\n"


def test_init_adds_what_is_missing_and_leaves_other_files_alone(command, tmp_path):
    assert command("init", "mine").returncode == 0
    first, second, *_ = lessons = sorted((tmp_path / "mine").glob("*.ipynb"))
    assert len(lessons) == 19
    first.write_text("my answers")
    second.unlink()
    assert command("init", "mine", "--lang", "ko").returncode == command("init", "mine").returncode == 0
    assert first.read_text() == "my answers" and second.exists()
    assert "이미지" in (tmp_path / "mine/01_images.ko.ipynb").read_text(encoding="utf-8")


def test_settings_choose_the_language_and_reach_the_copy(command, tmp_path, tmp_path_factory):
    (tmp_path / "settings.ini").write_text("[mnist-course]\nlanguage = ko\nseed = 5")
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    command("init", elsewhere)
    assert (elsewhere / "01_images.ko.ipynb").exists() and "seed = 5" in (
        elsewhere / "settings.ini"
    ).read_text()


@pytest.mark.slow
def test_a_trained_model_repeats_and_loads_in_a_new_process(command, tmp_path):
    trained = json.loads(command("train", "--seed", 3, "--out", "a.safetensors", "--json").stdout)
    assert trained["test_accuracy"] > 0.987 and trained["train_seconds"] > 0
    scored = json.loads(command("evaluate", "--model", "a.safetensors", "--json").stdout)
    assert scored == {"accuracy": trained["test_accuracy"], "count": 10000}
    (tmp_path / "settings.ini").write_text("seed = 3")
    again = json.loads(command("train", "--out", "b.safetensors", "--json").stdout)
    assert again["test_accuracy"] == trained["test_accuracy"]


@pytest.mark.slow
def test_read_goes_on_after_a_bad_file(command, tmp_path):
    as_photo(load_mnist("test").images[[3, 0]], np.random.default_rng(0)).save(tmp_path / "내 숫자.jpg")
    (tmp_path / "notes.png").write_text("not a picture")
    Image.new("L", (90, 90), 255).save(tmp_path / "blank.png")
    result = command("read", "notes.png", "absent.png", "blank.png", "내 숫자.jpg", "--json")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert [set(line) for line in lines[:3]] == [{"file", "error"}] * 3 and lines[2][
        "error"
    ] == "no digit found"
    assert lines[3]["file"] == "내 숫자.jpg" and lines[3]["text"] == "07" and lines[3]["confidence"] > 0.9


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train --out absent/model", "Cannot write"),
        ("train --out .", "folder"),
        ("train --out models/", "folder"),
        ("train --out pixels.csv", "not an mnist-course model"),
        ("train --out pixels.csv --data .", "not an mnist-course model"),
        ("train --out model --seed -1", "seed"),
        ("train --out model --data absent", "no file or folder"),
        ("train --out pixels.csv --data pixels.csv", "overwritten"),
        ("train --out model --data pixels.csv", "no labels"),
        ("evaluate --data pixels.csv", "no labels"),
        ("evaluate --model pixels.csv", "not a safetensors"),
        ("init pixels.csv", "not a folder"),
        ("lab --port 70000", "port"),
    ],
)
def test_a_failure_is_one_line_that_names_the_cause(line, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("mnist_course.workflow.fit", lambda *args: pytest.fail("training started"))
    (tmp_path / "pixels.csv").write_text(",".join(["0"] * 784))
    assert main(line.split()) == 1
    out, err = capsys.readouterr()
    assert not out and cause in err and err.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["pixels.csv"]


def test_read_expands_a_pattern_that_the_shell_left_alone(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scans [1]").mkdir()
    for name, image in zip("ba", load_mnist("test").images):
        Image.fromarray(image).save(f"scans [1]/{name}.png")
    assert main(["read", "scans [1]/*.png", "*.jpg", "--json"]) == 1
    *found, missing = map(json.loads, capsys.readouterr().out.splitlines())
    assert (
        [line["text"] for line in found] == ["2", "7"] and missing["file"] == "*.jpg" and "error" in missing
    )
