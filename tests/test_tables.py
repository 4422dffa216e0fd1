import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_digits

from mnist_course import evaluate, load_dataset, load_mnist, train
from mnist_course.data import GARMENTS, load_fashion

IMAGES, LABELS = load_mnist("test").take(slice(60))
KAGGLE = ["label", *(f"pixel{i}" for i in range(784))]
GRID = ["label", *(f"{r}x{c}" for r in range(1, 29) for c in range(1, 29))]
ROWS = [[str(label), *map(str, image.ravel())] for image, label in zip(IMAGES[:6], LABELS)]
FRACTIONS = [[row[0], *(f"{int(value) / 255:.4f}" for value in row[1:])] for row in ROWS]


def text(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def load(content, tmp_path):
    (tmp_path / "data.csv").write_bytes(content.encode())
    return load_dataset(tmp_path / "data.csv")


FORMS = {
    "no header": text(ROWS),
    "kaggle": text([KAGGLE, *ROWS]),
    "1x1": text([GRID, *ROWS]),
    "fractions": text(FRACTIONS),
    "scientific": text([[f"{float(value):.18e}" for value in row] for row in ROWS]),
    "decimal commas": text(FRACTIONS, ";").replace(".", ","),
    "spreadsheet": "\ufeff"
    + text([["My digits, 2026"] + [""] * 784, [], KAGGLE, *ROWS[:3], [""] * 785, *ROWS[3:], []], ";", "\r\n"),
    "tabs and capitals": text([KAGGLE, *ROWS], "\t").upper(),
    "quoted": text([[f'"{cell}"' for cell in row] for row in [KAGGLE, *ROWS]]),
    "label last": text([row[1:] + row[:1] for row in [KAGGLE, *ROWS]]),
    "columns reversed": text([row[::-1] for row in [GRID, *ROWS]]),
    "index column": text([["", *KAGGLE], *([str(i), *row] for i, row in enumerate(ROWS))]),
    "numbered header": text([list(map(str, range(785))), *ROWS]),
    "label last, no header": text([row[1:] + row[:1] for row in ROWS]),
    "V1 to V784": text([[*(f"V{i}" for i in range(1, 785)), "label"], *(row[1:] + row[:1] for row in ROWS)]),
    "label called otherwise": text([["Ziffer", *KAGGLE[1:]], *ROWS]),
    "light ground": text([[row[0], *(str(255 - int(value)) for value in row[1:])] for row in ROWS]),
    "trailing separators": text(ROWS, end=",\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_csv_gives_the_same_images(form, tmp_path):
    (images, labels), valid, classes = load(FORMS[form], tmp_path)
    assert (
        np.array_equal(images, IMAGES[:6])
        and [classes[i] for i in labels] == list("721041")
        and valid is None
    )


@pytest.mark.parametrize("header", [[], [KAGGLE]])
def test_unlabelled_csv_loads(header, tmp_path):
    dataset = load(text([row[1:] for row in header + ROWS]), tmp_path)
    assert np.array_equal(dataset.train.images, IMAGES[:6]) and dataset.classes == []


@pytest.mark.parametrize(
    ("rows", "ending", "cause"),
    [
        (ROWS, [], "found 784"),
        (ROWS, ["0", "0"], "found 786"),
        (ROWS, ["256"], "256 is out"),
        (ROWS, ["-1"], "-1 is out"),
        (ROWS, ["x"], "'x'"),
        (ROWS, ["nan"], "nan"),
        (FRACTIONS, ["7"], "7 is out"),
    ],
)
def test_a_bad_row_is_named_by_its_line(rows, ending, cause, tmp_path):
    with pytest.raises(ValueError, match=f"line 5: .*{cause}"):
        load(text([KAGGLE, [], *rows[:2], rows[2][:-1] + ending, *rows[3:]]), tmp_path)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([row[:-1] for row in [KAGGLE, *ROWS]], "783 pixels"),
        ([["", *ROWS[0][1:]], *ROWS], "label is missing"),
    ],
)
def test_a_faulty_first_line_is_not_taken_for_unlabelled_data(rows, cause, tmp_path):
    with pytest.raises(ValueError, match=f"line 1: .*{cause}"):
        load(text(rows), tmp_path)


MANY = load_mnist("test").take(slice(300))
FLAT = MANY.images.reshape(-1, 784)


def names_of(dataset):
    return [dataset.classes[label] for label in dataset.train.labels]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    name=st.sampled_from(["label", "Class", "y", "answer", "숫자", "V785", "0.1"]),
    pixels=st.sampled_from(["{}", "pixel{}", "V{}", "px_{}"]),
    first=st.booleans(),
    header=st.booleans(),
    index=st.booleans(),
    words=st.booleans(),
    separator=st.sampled_from(",;\t"),
)
@pytest.mark.slow
def test_whatever_pandas_writes_loads(tmp_path_factory, name, pixels, first, header, index, words, separator):
    labels = [GARMENTS[label] if words else str(label) for label in MANY.labels[:80]]
    table = pd.DataFrame(FLAT[:80], columns=[pixels.format(i + 1) for i in range(784)])
    table.insert(0 if first else 784, name, labels)
    table.to_csv(
        path := tmp_path_factory.mktemp("csv") / "data.csv", sep=separator, header=header, index=index
    )
    dataset = load_dataset(path)
    assert np.array_equal(dataset.train.images, MANY.images[:80]) and names_of(dataset) == labels


@pytest.mark.parametrize("ids", [range(300), range(42001, 42301), [f"img_{i}.png" for i in range(300)]])
@pytest.mark.parametrize("name", ["image_id", "ImageId", "id", "Nr"])
def test_an_id_is_not_a_label(name, ids, tmp_path):
    pd.DataFrame(FLAT, pd.Index(ids, name=name), KAGGLE[1:]).to_csv(tmp_path / "test.csv")
    dataset = load_dataset(tmp_path / "test.csv")
    assert dataset.classes == [] and np.array_equal(dataset.train.images, MANY.images)


@pytest.mark.parametrize("first", [True, False])
def test_garments_have_inked_corners_and_still_show_which_end_is_the_label(first, tmp_path):
    images, labels = load_fashion("test").take(slice(300))
    np.savetxt(
        tmp_path / "a.csv", np.insert(images.reshape(-1, 784), 0 if first else 784, labels, 1), "%d", ","
    )
    assert np.array_equal(load_dataset(tmp_path / "a.csv").train.images, images)


def test_a_label_that_could_be_at_either_end_is_a_question(tmp_path):
    np.savetxt(tmp_path / "a.csv", np.random.default_rng(0).integers(0, 200, (100, 785)), "%d", ",")
    with pytest.raises(ValueError, match="first or the last column"):
        load_dataset(tmp_path / "a.csv")


def test_transposed_images_are_turned_upright(tmp_path, capsys):
    sideways = MANY.images.transpose(0, 2, 1).reshape(-1, 784)
    np.savetxt(tmp_path / "a.csv", np.column_stack([MANY.labels, sideways]), "%d", ",")
    assert np.array_equal(load_dataset(tmp_path / "a.csv").train.images, MANY.images)
    assert "transposed" in capsys.readouterr().err
    assert evaluate(data=tmp_path / "a.csv").accuracy > 0.98


def test_packed_tables_as_kaggle_serves_them(tmp_path, capsys):
    for name, rows in ("train", [KAGGLE, *ROWS]), ("test", [row[1:] for row in [KAGGLE, *ROWS]]):
        with zipfile.ZipFile(tmp_path / f"{name}.csv.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"{name}.csv", text(rows))
    (tmp_path / "sample_submission.csv").write_text("ImageId,Label\n1,0\n")
    dataset = load_dataset(tmp_path)
    assert np.array_equal(dataset.train.images, IMAGES[:6]) and dataset.valid is None
    assert "test.csv.zip, for want of labels" in capsys.readouterr().err
    (tmp_path / "one.csv.gz").write_bytes(gzip.compress(text(ROWS).encode()))
    assert np.array_equal(load_dataset(tmp_path / "one.csv.gz").train.images, IMAGES[:6])


@pytest.mark.slow
def test_scikit_learns_digits_of_8_by_8(tmp_path):
    load_digits(as_frame=True).frame.to_csv(tmp_path / "digits.csv", index=False)
    assert load_dataset(tmp_path / "digits.csv").train.images.max() == 255
    assert train(data=tmp_path / "digits.csv").test_accuracy > 0.95


def test_images_of_16_by_16_from_minus_one_to_one(tmp_path):
    small = MANY.images[:, 6:22, 6:22].reshape(-1, 256) / 127.5 - 1
    np.savetxt(tmp_path / "usps.csv", np.column_stack([MANY.labels, small]), "%.4f", ",")
    dataset = load_dataset(tmp_path / "usps.csv")
    assert names_of(dataset) == list(map(str, MANY.labels)) and dataset.train.images.shape == (300, 28, 28)
    assert dataset.train.images.mean() == pytest.approx(MANY.images[:, 6:22, 6:22].mean(), abs=2)


def test_a_column_may_give_the_splits(tmp_path):
    table = pd.DataFrame(FLAT).assign(digit=MANY.labels, Usage=["Training", "Training", "PublicTest"] * 100)
    table.to_csv(tmp_path / "a.csv")
    dataset = load_dataset(tmp_path / "a.csv")
    assert len(dataset.train.labels) == 200 and np.array_equal(dataset.valid.images, MANY.images[2::3])


def test_both_splits_are_turned_alike(tmp_path):
    sideways = MANY.images.transpose(0, 2, 1).reshape(-1, 784)
    for name, classes in ("train", 26), ("test", 5):
        np.savetxt(tmp_path / f"{name}.csv", np.column_stack([np.arange(300) % classes, sideways]), "%d", ",")
    assert np.array_equal(load_dataset(tmp_path).valid.images, MANY.images)
