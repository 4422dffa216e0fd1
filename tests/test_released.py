"""What release 0.2.0 stored still opens, whole."""

import json
import shutil
import sys

import numpy as np
import pytest
from conftest import RELEASED, unpack_released
from fastai.learner import load_learner

from mnist_course import evaluate, load_mnist
from mnist_course.edition import assignment, init, progress
from mnist_course.edition.lessons import source_of
from mnist_course.project.logbook import _record_look
from tools.solving import solved


def read_sources(path):
    return {cell["id"]: source_of(cell) for cell in json.loads(path.read_bytes())["cells"]}


def test_a_copy_keeps_its_answers_notes_and_progress(tmp_path):
    directory = unpack_released("my-lessons-0.2.0", tmp_path)
    original = {path: read_sources(path) for path in directory.glob("0[12]*.ipynb")}
    init(directory, "en")
    for path in directory / "01_images.ipynb", directory / "02_similarity.ko.ipynb":
        work = {name: text for name, text in original[path].items() if name.endswith(("-stub", "my-note"))}
        assert len(work) > 3 and work.items() <= read_sources(path).items()
    statuses = [(row.lesson, row.status) for row in progress(directory) if row.status != "untouched"]
    assert statuses == [(1, "passed")] * 4 + [(2, "passed"), (2, "tried"), (2, "passed")]


def test_a_model_file_gives_the_accuracy_that_training_reported():
    assert evaluate(RELEASED / "model-0.2.0.safetensors").accuracy == pytest.approx(0.991, abs=2e-4)


@pytest.mark.filterwarnings("ignore:.*insecure pickle")
@pytest.mark.parametrize("name", ["flat", "conv", "trimmed", "stock"])
def test_an_exported_learner_gives_the_same_predictions(name, tmp_path):
    if name == "stock" and sys.version_info[:2] != (3, 11):
        pytest.skip(
            "fastai pickles the bytecode of an image class's `create`, which is specific to Python 3.11"
        )
    directory = unpack_released("learners-0.2.0", tmp_path)
    learn = load_learner(directory / f"{name}.pkl")
    expected = json.loads((directory / "predictions.json").read_bytes())[name]
    for image, (label, probabilities) in zip(load_mnist("test").images[[0, 30]], expected, strict=True):
        actual_label, _index, actual_probabilities = learn.predict(image)
        assert actual_label == label and actual_probabilities.tolist() == pytest.approx(
            probabilities, abs=1e-4
        )


def test_a_logbook_keeps_its_first_score(tmp_path, monkeypatch):
    shutil.copy(RELEASED / "logbook-0.2.0.json", tmp_path / "logbook.json")
    monkeypatch.chdir(tmp_path)
    assert _record_look("digits", np.arange(3), 0.5) == pytest.approx([0.98696, 0.5], abs=1e-5)


def test_a_released_worksheet_grades_its_answers(tmp_path, capsys):
    course = unpack_released("worksheets-0.2.0", tmp_path)
    lesson = solved(json.loads(init(tmp_path / "lessons", "en")[0].read_bytes()))
    solutions = {cell["id"].replace("-stub", "-answer"): cell["source"] for cell in lesson["cells"]}
    namespace = {}
    for cell in json.loads((course / "release/week1/01_images.ipynb").read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            exec(solutions[cell["id"]] if cell["id"].endswith("-answer") else source_of(cell), namespace)
    assert capsys.readouterr().out.count("✓") == 4


def test_an_unedited_source_worksheet_is_recognised_and_replaced(tmp_path):
    source_directory = unpack_released("worksheets-0.2.0", tmp_path) / "source/week1"
    (path,) = assignment(2, source_directory, "ko")
    assert path.name == "02_similarity.ko.ipynb" and "spread-answer" in read_sources(path)
