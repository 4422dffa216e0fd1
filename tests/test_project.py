"""Lesson 18's logbook, as learners use and misuse it."""

import json
import re

import numpy as np
import pytest

from benchmarks.symbols import SIGNS, draw, write_symbols
from mnist_course import read, train
from mnist_course.data import hold_out
from mnist_course.edition.lessons import lesson_paths, source_of
from mnist_course.fitting import fit
from mnist_course.project import Project
from mnist_course.recipes import Recipe

FINDING = "The plus and the divide both have a long bar."


@pytest.fixture(scope="module")
def drawings(tmp_path_factory):
    return write_symbols(tmp_path_factory.mktemp("drawn"), SIGNS, 20, shake=0.7)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def nearest(train_set, images):
    distances = np.abs(images[:, None] / 255 - train_set.images / 255).sum(axis=(2, 3))
    return train_set.labels[distances.argmin(axis=1)]


def rough(train_set, images):
    return nearest(train_set, images).clip(max=3)


def following(epochs=12, classes=7):
    return lambda train_set, seed: fit(train_set, Recipe(epochs=epochs, batch_size=32), seed, classes)


def begun(drawings):
    project = Project(drawings)
    project.split(*hold_out(project.data))
    project.baseline(rough)
    return project


def finish(project, make_model):
    project.trial("mine", make_model)
    project.show_mistakes("mine")
    project.explain(f"{FINDING} {' '.join(project.classes)}")
    project.final_test("mine", "project.safetensors")


def last_line(capsys):
    return capsys.readouterr().out.splitlines()[-1]


def test_a_project_ends_in_a_model_that_reads_a_new_drawing(drawings, capsys):
    finish(project := begun(drawings), following())
    capsys.readouterr()
    project.report()
    assert [line[3] for line in capsys.readouterr().out.splitlines()] == ["✓"] * 5
    assert read(draw(SIGNS["equals"], np.random.default_rng(5)), "project.safetensors").text == "equals"


@pytest.mark.slow
def test_a_restart_may_repeat_the_test_but_another_model_is_counted(drawings, capsys):
    for _restart in range(2):
        finish(begun(drawings), following())
        assert last_line(capsys).startswith("✓")
    finish(project := begun(drawings), following(epochs=2))
    assert "2 different models have now seen the test set" in last_line(capsys)
    project.report()
    assert last_line(capsys).startswith("5. ✗ mine scores")


@pytest.mark.slow
def test_faults_of_method_are_named(drawings, capsys):
    project = begun(drawings)
    for action, words in [
        (lambda: project.final_test("a", "a"), "Milestone 3 comes first"),
        (lambda: project.baseline(lambda train_set, images: train_set.labels), "for each of the"),
        (lambda: project.baseline(lambda train_set, images: ["plus"] * len(images)), "class number"),
        (lambda: project.trial("a", following(), seeds=[1, 1, 2]), "three different seeds"),
        (lambda: project.trial("a", lambda train_set, seed: following()(train_set, 0)), "very same model"),
        (lambda: project.trial("a", following(classes=10)), "`classes=7`"),
        (lambda: project.trial("a", lambda train_set, seed: 0.99), "Return a network"),
        (lambda: project.trial("a", lambda train_set, seed: None), "end with a `return`"),
        (lambda: project.trial("a", following()(project.data, 0)), "without brackets"),
        (lambda: project.trial("a", lambda train_set, seed: ...), "not attempted"),
        (lambda: project.trial("a", lambda train_set, seed: train(data=train_set, seed=seed)), "✓ a: "),
        (lambda: project.explain(FINDING), "Look first"),
        (lambda: project.show_mistakes("b"), "no trial called b, only a"),
        (lambda: project.final_test("a", "a"), "Milestone 4 comes first"),
        (
            lambda: (project.show_mistakes("a"), project.explain("They are all hard to read for me too.")),
            "name a class",
        ),
        (
            lambda: (project.split(*hold_out(project.data, seed=1)), project.show_mistakes("a")),
            "Milestone 2 comes",
        ),
    ]:
        action()
        assert words in last_line(capsys)


def test_a_trial_that_trains_on_the_validation_set_is_a_leak(drawings, capsys):
    project = begun(drawings)
    project.trial("a", lambda train_set, seed: following()(project.data, seed))
    assert "A leak: your function uses data" in last_line(capsys)
    everything = project.data
    project.baseline(lambda train_set, images: nearest(everything, images))
    assert "A leak" in last_line(capsys)


def test_more_drawings_move_none_out_of_the_test_set(tmp_path):
    folder = write_symbols(tmp_path / "drawn", SIGNS, 12)
    before = {image.tobytes() for image in Project(folder)._brief.test.images}
    for name in SIGNS:
        draw(SIGNS[name], np.random.default_rng(9)).save(folder / name / "00.png")
    assert before and before <= {image.tobytes() for image in Project(folder)._brief.test.images}


def test_too_few_drawings_and_a_wrong_name_are_explained(tmp_path):
    with pytest.raises(ValueError, match="at least 10 different images of each class, and arrow has 3"):
        Project(write_symbols(tmp_path / "drawn", SIGNS, 3))
    with pytest.raises(FileNotFoundError, match='Give "fashion"'):
        Project("fashon")


@pytest.mark.slow
def test_the_worked_examples_report_is_true(capsys):
    (lesson,) = (path for path in lesson_paths() if path.name.startswith("18"))
    (text,) = (
        source_of(cell) for cell in json.loads(lesson.read_bytes())["cells"] if cell["id"] == "worked-example"
    )
    exec(re.search(r"```python\n(.*)```", text, re.DOTALL)[1], names := {"Project": Project, "np": np})
    said = capsys.readouterr().out
    baseline, one, eight, distorted, test = map(float, re.findall(r"(?:scores|:) (\d+\.\d+)%", said))
    claimed = [int(number) for number in re.findall(r"about (\d+)%", text)]
    assert [baseline, one, eight, test] == pytest.approx(claimed, abs=1.2) and -0.5 < eight - distorted < 3
    assert "Every seed beats every seed of 1 epoch" in said and said.endswith("Silver.\n")
    assert len(names["example"]._looked_at & {"shirt", "t-shirt", "dress"}) == 3
