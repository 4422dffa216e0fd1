import csv
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mnist_course import load_mnist, load_model, predict, read
from mnist_course.reader.redraw import as_photo
from mnist_course.support.sheets import write_sheet

IMAGES, LABELS = load_mnist("test").take(slice(12))


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def kaggle_table():
    return pd.DataFrame(IMAGES.reshape(-1, 784)).add_prefix("pixel")


@pytest.mark.slow
def test_a_table_gives_kaggles_file(tmp_path, command):
    kaggle_table().to_csv(tmp_path / "test.csv", index=False)
    kaggle_table()[:5].assign(label=LABELS[:5]).to_csv(tmp_path / "train.csv", index=False)
    expected = [["ImageId", "Label"], *([str(row), str(label)] for row, label in enumerate(LABELS, 1))]
    done = command("predict", "test.csv", "--out", "submission.csv", "--json")
    assert json.loads(done.stdout)["count"] == 12 and rows_of(tmp_path / "submission.csv") == expected
    predict(tmp_path, out=tmp_path / "submission.csv")
    assert rows_of(tmp_path / "submission.csv") == expected


def test_a_tables_own_ids_are_kept(tmp_path):
    kaggle_table().assign(image_id=range(500, 512)).to_csv(tmp_path / "test.csv")
    assert [found.image for found in predict(tmp_path / "test.csv")] == [str(i) for i in range(500, 512)]


def test_pictures_give_file_label_and_confidence(tmp_path):
    (tmp_path / "more").mkdir()
    names = ["=1+1.png", "more/칠, 또.jpg"]
    for name, image in zip(names, IMAGES):
        as_photo([image], np.random.default_rng(0)).save(tmp_path / name)
    predict(tmp_path, out=tmp_path / "labels.csv")
    header, first, second = rows_of(tmp_path / "labels.csv")
    assert header == ["file", "label", "confidence"] and [first[:2], second[:2]] == [
        ["'=1+1.png", "7"],
        [names[1], "2"],
    ]
    assert float(first[2]) == pytest.approx(read(tmp_path / names[0]).confidence, abs=0.02)
    assert len(predict(tmp_path, out=tmp_path / "labels.csv")) == 2


def test_class_names_stay_text(tmp_path):
    model = load_model()
    model.classes = ["-", "007", "=", "3", "4", "5", "6", "1/2", "8", "9"]
    for number, image in enumerate(IMAGES[:4]):
        Image.fromarray(image).save(tmp_path / f"{number}.png")
    predict(tmp_path, model, tmp_path / "out.csv")
    assert [row[1] for row in rows_of(tmp_path / "out.csv")[1:]] == ["'1/2", "'=", "'007", "'-"]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.text(st.sampled_from("=+-@\t\r\n \",;'a1.한"), min_size=1, max_size=6))
def test_no_text_becomes_a_formula_or_another_cell(tmp_path_factory, text):
    write_sheet(path := tmp_path_factory.getbasetemp() / "sheet.csv", [[text, 1]])
    [[cell, one]] = rows_of(path)
    assert cell.removeprefix("'") == text and cell[0] not in "=+-@\t\r" and one == "1"


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace(b"1,7", b"1,1"),  # a corrected prediction
        lambda text: text + b"13,4\r\n",
        lambda text: text.splitlines(keepends=True)[0],
    ],
)
def test_edited_predictions_are_never_overwritten(edit, tmp_path):
    kaggle_table().to_csv(table := tmp_path / "test.csv", index=False)
    predict(table, out=(out := tmp_path / "submission.csv"))
    out.write_bytes(edited := edit(out.read_bytes()))
    with pytest.raises(FileExistsError, match="submission.csv was edited"):
        predict(table, out=out)
    assert out.read_bytes() == edited


def test_a_users_labels_with_our_header_are_never_overwritten(tmp_path):
    Image.fromarray(IMAGES[0]).save(tmp_path / "a.png")
    (labels := tmp_path / "labels.csv").write_text(text := "file,label,confidence\na.png,1,1.0\n")
    with pytest.raises(FileExistsError, match="not written by this command"):
        predict(tmp_path, out=labels)
    assert labels.read_text() == text


def test_unedited_predictions_are_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("MNIST_COURSE_CACHE", str(tmp_path / "cache"))
    table, out = tmp_path / "test.csv", tmp_path / "submission.csv"
    for row_count in 12, 5:
        kaggle_table()[:row_count].to_csv(table, index=False)
        predict(table, out=out)
        assert len(rows_of(out)) == 1 + row_count
    monkeypatch.setenv("MNIST_COURSE_CACHE", str(table / "not writable"))
    assert len(predict(table, out=out)) == 5  # with no record, the same content is still no conflict


def test_the_data_is_never_overwritten(tmp_path):
    kaggle_table().to_csv(table := tmp_path / "test.csv", index=False)
    before = table.read_bytes()
    with pytest.raises(FileExistsError, match="not a file of predictions"):
        predict(table, out=table)
    assert table.read_bytes() == before
