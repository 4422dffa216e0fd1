"""How a data set's pictures become 28×28 images, and that a model keeps to it."""

import numpy as np
import pytest
from conftest import RELEASED
from PIL import Image

from benchmarks.symbols import SIGNS, SYLLABLES, draw, write_symbols
from mnist_course import evaluate, load_dataset, load_mnist, load_model, predict, read, train
from mnist_course.data import Digits, load_fashion
from mnist_course.loaders.sample import mnist_sample
from mnist_course.preparation import prepare
from mnist_course.reader.redraw import as_photo, as_sketch
from mnist_course.support.preparations import Preparation

DIGITS, GARMENTS = load_mnist("test"), load_fashion("test")


def save(folder, data, picture=Image.fromarray, suffix="png"):
    """Write class folders, and return the data in the order in which they load."""
    for number, (image, label) in enumerate(zip(*data)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        picture(image).save(folder / str(label) / f"{number:05}.{suffix}")
    return data.take(np.argsort(data.labels, kind="stable"))


@pytest.mark.parametrize("data", [DIGITS, GARMENTS], ids=["digits", "garments"])
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "P"])
@pytest.mark.parametrize("light", [False, True])
@pytest.mark.slow
def test_png_files_give_the_same_arrays_as_idx(data, mode, light, tmp_path):
    expected = save(
        tmp_path,
        data.take(slice(500)),
        lambda image: Image.fromarray(255 - image if light else image).convert(mode),
    )
    images, labels = load_dataset(tmp_path).train
    assert np.array_equal(images, expected.images) and np.array_equal(labels, expected.labels)


@pytest.mark.slow
def test_the_folder_of_lesson_1_trains():
    model, accuracy, _seconds = train(data=mnist_sample())
    assert accuracy > 0.99 and model.classes == ["3", "7"] and model.preparation == Preparation()
    assert read(as_photo(DIGITS.images[[0, 30, 17]], np.random.default_rng(0)), model).text == "737"


@pytest.mark.slow
def test_enlarged_garments_score_as_the_arrays_do(tmp_path):
    def enlarged(image):
        return Image.fromarray(image).resize((84, 84))

    parts = [
        save(tmp_path / name, GARMENTS.take(rows), enlarged)
        for name, rows in [("train", slice(2000)), ("test", slice(2000, 4000))]
    ]
    model, accuracy, _seconds = train(data=tmp_path, out=tmp_path / "model")
    assert model.preparation.kind == "plain" and accuracy > train(data=tuple(parts)).test_accuracy - 0.02
    assert evaluate(tmp_path / "model", tmp_path).accuracy == accuracy
    for found in predict(tmp_path / "test/5", tmp_path / "model")[:20]:
        assert read(tmp_path / "test/5" / found.image, model).text == found.label


@pytest.mark.parametrize("symbols", [SIGNS, SYLLABLES], ids=["signs", "syllables"])
@pytest.mark.slow
def test_a_model_of_symbols_reads_a_picture_as_one(symbols, tmp_path):
    assert (
        train(data=write_symbols(tmp_path / "drawn", symbols, 25), out=tmp_path / "model").test_accuracy
        > 0.95
    )
    model, rng = load_model(tmp_path / "model"), np.random.default_rng(1)
    assert model.preparation.kind == "symbols"
    for side in 60, 240, 700:
        assert [read(draw(strokes, rng, side, 0.15), model).text for strokes in symbols.values()] == list(
            symbols
        )


@pytest.mark.slow
def test_drawn_digits_are_prepared_and_their_model_reads_rows(tmp_path):
    rng = np.random.default_rng(0)
    few = DIGITS.take(slice(200))
    save(tmp_path, few.take(np.isin(few.labels, [0, 1, 7])), lambda image: as_sketch([image], rng), "PNG")
    for digit, name in ("0", "영"), ("1", "one"), ("7", "seven"):
        (tmp_path / digit).rename(tmp_path / name)
    dataset = load_dataset(tmp_path)
    assert dataset.classes == ["one", "seven", "영"]
    assert (
        np.abs(
            dataset.train.images[0] - prepare(min((tmp_path / "one").iterdir())).digits[0].astype(int)
        ).mean()
        < 2
    )
    assert read(as_sketch(DIGITS.images[[0, 3]], rng), train(data=tmp_path).model).text == "seven영"


def test_photos_are_only_resized(tmp_path):
    rng = np.random.default_rng(0)
    scenes = Digits(rng.integers(0, 256, (40, 7, 9, 3), np.uint8), np.arange(40) % 2)
    save(tmp_path, scenes, lambda image: Image.fromarray(image).resize((90, 70), Image.Resampling.BICUBIC))
    dataset = load_dataset(tmp_path)
    first = Image.open(tmp_path / "0/00000.png").convert("L").resize((28, 28))
    assert dataset.preparation.kind == "photos" and np.array_equal(dataset.train.images[0], first)


@pytest.mark.slow
def test_the_choice_is_said_and_can_be_overridden(tmp_path, command):
    write_symbols(tmp_path / "drawn", SIGNS, 3)
    done = command("train", "--data", "drawn", "--pictures", "Plain", "--out", "model")
    assert "treated as things on a plain ground" in done.stderr and "plus: 2" in done.stderr
    assert load_model(tmp_path / "model").preparation.kind == "plain"
    with pytest.raises(ValueError, match="not as 'sketches'"):
        train(data=tmp_path / "drawn", pictures="sketches")


def test_a_model_of_format_1_prepares_photos_as_it_did():
    file = RELEASED / "model-0.1.0.safetensors"
    assert load_model(file).preparation == load_model().preparation == Preparation("digits")
