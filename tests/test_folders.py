"""Which picture goes into which split and class."""

import shutil

import numpy as np
import pytest
from PIL import Image

from mnist_course import evaluate, load_dataset, load_mnist, train

IMAGES = load_mnist("test").images


def lay_out(root, counts):
    """Write so many different digits into each folder."""
    images = iter(IMAGES)
    for folder, count in counts.items():
        (root / folder).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            Image.fromarray(next(images)).save(root / folder / f"{number}.png")
    return root


def found(dataset):
    parts = [part for part in (dataset.train, dataset.valid) if part]
    return [dict(zip(dataset.classes, np.bincount(part.labels).tolist())) for part in parts]


SPLIT = [{"0": 3, "1": 4}, {"0": 1, "1": 2}]
LAYOUTS = {
    "classes beside test": ({"0": 3, "1": 4, "test/0": 1, "test/1": 2}, SPLIT),
    "trainingSet": ({"trainingSet/0": 3, "trainingSet/1": 4, "test/0": 1, "test/1": 2}, SPLIT),
    "eval": ({"train/0": 3, "train/1": 4, "eval/0": 1, "eval/1": 2}, SPLIT),
    "capitals": ({"Training Data/0": 3, "Training Data/1": 4, "VAL/0": 1, "VAL/1": 2}, SPLIT),
    "prefixed": (
        {"seg_train/seg_train/0": 3, "seg_train/seg_train/1": 4, "seg_test/0": 1, "seg_test/1": 2},
        SPLIT,
    ),
    "unnamed beside test": ({"digits/0": 3, "digits/1": 4, "testing/0": 1, "testing/1": 2}, SPLIT),
    "wrapped": ({"a/b/train/0": 3, "a/b/train/1": 4, "a/b/test/0": 1, "a/b/test/1": 2}, SPLIT),
    "a class called train": ({"car": 3, "ship": 4, "train": 2}, [{"car": 3, "ship": 4, "train": 2}]),
    "a class called train, split": (
        {"train/car": 3, "train/train": 4, "test/car": 1, "test/train": 2},
        [{"car": 3, "train": 4}, {"car": 1, "train": 2}],
    ),
    "batches": ({"3": 2, "7": 1, "7/batch1": 2, "7/batch2/more": 1}, [{"3": 2, "7": 4}]),
    "splits inside classes": ({"0/train": 3, "0/test": 1, "1/train": 4, "1/test": 2}, SPLIT),
    "in Korean": ({"학습/0": 3, "학습/1": 4, "테스트/0": 1, "테스트/1": 2}, SPLIT),
    "only batches": ({"3/batch1": 2, "7/batch1": 2, "7/batch2": 1}, [{"3": 2, "7": 3}]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_picture_is_used(layout, tmp_path, capsys):
    counts, expected = LAYOUTS[layout]
    assert found(load_dataset(lay_out(tmp_path, counts))) == expected
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        ({"test": 5}, "5 images of test, for want of labels"),
        ({"val/0": 1, "test/0": 5}, "5 images of test, since the splits are train and val"),
        ({"train": 5}, "5 images of train itself"),
        ({"more/0": 5}, "5 images of more"),
        ({"": 5}, "Not used: 5 images"),
        ({"train/2": 0}, "hold no pictures: train/2"),
    ],
)
def test_what_is_left_out_is_said(extra, words, tmp_path, capsys):
    assert found(load_dataset(lay_out(tmp_path, {"train/0": 3, "train/1": 4} | extra)))[0] == SPLIT[0]
    assert words in capsys.readouterr().err


def test_a_class_may_be_spelt_with_a_capital_in_one_split(tmp_path):
    lay_out(tmp_path, {"train/cat": 3, "train/dog": 4, "test/Cat": 1, "test/DOG": 2})
    assert found(load_dataset(tmp_path)) == [{"cat": 3, "dog": 4}, {"cat": 1, "dog": 2}]


def test_evaluate_scores_the_held_out_split(tmp_path, capsys):
    assert evaluate(data=lay_out(tmp_path, LAYOUTS["eval"][0])).images == 3
    assert "Scored eval: 3 images" in capsys.readouterr().err


def test_splits_that_share_no_class_are_refused(tmp_path):
    with pytest.raises(ValueError, match="share no class: train has 0, 1, and test has a"):
        load_dataset(lay_out(tmp_path, {"train/0": 1, "train/1": 1, "test/a": 1}))


def test_train_says_what_it_found_and_notices_repeats(tmp_path, capsys):
    lay_out(tmp_path, {"train/a": 5, "train/b": 6, "test/a": 2})
    shutil.copytree(tmp_path / "train/b", tmp_path / "test/b")
    train(data=tmp_path)
    said = capsys.readouterr().err
    assert (
        "Training set (train): 11 images. a: 5, b: 6" in said
        and "6 of the 8 validation images repeat" in said
    )


def test_every_unreadable_file_is_named_at_once(tmp_path):
    lay_out(tmp_path, LAYOUTS["eval"][0])
    for stray in ".DS_Store", "Thumbs.db", "._1.png":
        (tmp_path / "train/0" / stray).write_text("junk")
    (tmp_path / "train/0/1.png").write_text("junk")
    (tmp_path / "train/1/empty.jpg").touch()
    (cut := tmp_path / "eval/1/0.png").write_bytes(cut.read_bytes()[:90])
    with pytest.raises(ValueError, match="3 of the pictures.*train/0/1.png.*train/1/empty.jpg.*eval/1/0.png"):
        load_dataset(tmp_path)


@pytest.mark.parametrize(
    "table",
    [
        "file,label\n0.png,a\n1.png,b\n2.png,a\n",
        "\ufeffMy pictures;\r\n\r\nKind;Name\r\na;images\\0.PNG\r\nb;images\\1.PNG\r\na;images\\2.PNG\r\n",
        "file,text,label_source\n0.png,a,me\n1.png,b,me\n2.png,a,you\n",
        ",file,label\n0,1.png,b\n1,2.png,a\n2,0.png,a\n",
        "path,x,y,letter\n/content/images/0.png,5,6,a\n/content/images/1.png,7,6,b\n/content/images/2.png,5,8,a\n",
        "file,a,b\n0.png,1,0\n1.png,0,1\n2.png,1,0\n",
        "0,a\n1,b\n2,a\n",
        ",id,category\n0,2.png,a\n1,1.png,b\n2,0.png,a\n",
    ],
)
def test_pictures_beside_a_list_of_labels(table, tmp_path):
    (lay_out(tmp_path, {"images": 3}) / "labels.csv").write_bytes(table.encode())
    for path in tmp_path, tmp_path / "labels.csv":
        (images, labels), _valid, classes = load_dataset(path)
        assert np.array_equal(images, IMAGES[:3]) and [classes[label] for label in labels] == ["a", "b", "a"]


def test_a_list_that_names_missing_pictures_says_so(tmp_path, capsys):
    rows = [f"{number}.png,{number % 2}\n" for number in range(1, 14)]
    (lay_out(tmp_path, {"": 12}) / "labels.csv").write_text("file,label\n" + "".join(rows))
    assert found(load_dataset(tmp_path)) == [{"0": 5, "1": 6}]
    said = capsys.readouterr().err
    assert "that no list names" in said and "12.png, 13.png" in said


def test_a_picture_with_two_labels_is_refused(tmp_path):
    (lay_out(tmp_path, {"": 2}) / "labels.csv").write_text("0.png,a\n1.png,a\n0.png,b\n")
    with pytest.raises(ValueError, match="0.png two different labels"):
        load_dataset(tmp_path)


@pytest.mark.parametrize("header", ["file,writer", "file,split"])
def test_a_list_of_something_else_leaves_the_class_folders_alone(header, tmp_path):
    lay_out(tmp_path, {"0": 3, "1": 4})
    rows = [
        f"{path.relative_to(tmp_path)},{'train' if row % 2 else 'test'}"
        for row, path in enumerate(tmp_path.glob("*/*"))
    ]
    (tmp_path / "info.csv").write_text("\n".join([header, *rows]))
    assert load_dataset(tmp_path).classes == ["0", "1"]


def test_lists_may_give_the_splits(tmp_path):
    lay_out(tmp_path, {"0": 4, "1": 6})
    rows = {
        f"{name}/{number}.png,{name}": number >= 3 + name for name in (0, 1) for number in range(4 + 2 * name)
    }
    (tmp_path / "all.csv").write_text(
        "file,label,is_valid\n" + "\n".join(f"{row},{held}" for row, held in rows.items())
    )
    assert found(load_dataset(tmp_path)) == SPLIT
    (tmp_path / "all.csv").unlink()
    for name in "train", "test":
        (tmp_path / f"{name}.csv").write_text("\n".join(row for row in rows if rows[row] == (name == "test")))
    assert found(load_dataset(tmp_path)) == SPLIT


def test_each_split_may_have_its_own_list(tmp_path):
    for name in "train", "test":
        (lay_out(tmp_path, {name: 2}) / name / "metadata.csv").write_text(
            "file_name,label\n0.png,a\n1.png,b\n"
        )
    assert found(load_dataset(tmp_path)) == [{"a": 1, "b": 1}] * 2


def test_folders_of_writers_are_not_taken_for_classes(tmp_path):
    with pytest.raises(ValueError, match="could be first, second, or the folders 0, 1, 2"):
        load_dataset(
            lay_out(
                tmp_path, {f"{writer}/{digit}": 1 for writer in ("first", "second") for digit in range(3)}
            )
        )
