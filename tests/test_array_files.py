import gzip
import shutil
import struct

import numpy as np
import pytest

from mnist_course import evaluate, load_dataset, load_mnist
from mnist_course.support.files import bundled

IMAGES, LABELS = load_mnist("test").take(slice(60))


def test_idx_folders(tmp_path):
    (tmp_path / "t10k-images.idx3-ubyte").write_bytes(
        struct.pack(">4I", 0x803, 60, 28, 28) + IMAGES.tobytes()
    )
    labels = tmp_path / "t10k-labels-idx1-ubyte.gz"
    labels.write_bytes(
        packed := gzip.compress(struct.pack(">2I", 0x801, 60) + LABELS.astype(np.uint8).tobytes())
    )
    assert evaluate(data=tmp_path).images == 60
    labels.write_bytes(packed[:-12])
    with pytest.raises(ValueError, match="damaged"):
        load_dataset(tmp_path)


def test_torchvisions_folder_has_each_file_twice(tmp_path):
    (raw := tmp_path / "MNIST/raw").mkdir(parents=True)
    for file in bundled("data").glob("*.gz"):
        shutil.copy(file, raw)
        (raw / file.stem).write_bytes(gzip.decompress(file.read_bytes()))
    for folder in tmp_path, raw.parent, raw:
        dataset = load_dataset(folder)
        assert len(dataset.train.images) == 60000 and np.array_equal(dataset.valid.images[:60], IMAGES)


ARRAYS = {
    "as Keras saves it": lambda x, y: (x, y),
    "fractions, flat": lambda x, y: (x.reshape(-1, 784) / 255, y[:, None]),
    "a channel last, one-hot": lambda x, y: (x[..., None], np.eye(10)[y]),
    "colour first, text": lambda x, y: (np.stack([x] * 3, 1), y.astype(str)),
    "light ground": lambda x, y: (255 - x, y.astype(float)),
}


@pytest.mark.parametrize("form", ARRAYS)
def test_npz(form, tmp_path):
    x, y = ARRAYS[form](IMAGES, LABELS)
    np.savez(tmp_path / "mnist.npz", x_test=x[40:], x_train=x[:40], y_train=y[:40], y_test=y[40:])
    train, valid, classes = load_dataset(tmp_path / "mnist.npz")
    assert np.array_equal(train.images, IMAGES[:40]) and np.array_equal(valid.images, IMAGES[40:])
    assert [int(classes[label]) for label in valid.labels] == LABELS[40:].tolist()


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"x": IMAGES, "y": LABELS[1:]}, "a label for each of its 60"),
        ({"x": IMAGES, "y": np.array([{}] * 60)}, "Python objects"),
        ({"y": LABELS}, "no array of images"),
        ({"x": (IMAGES - 33.0) / 78, "y": LABELS}, "out of range"),
    ],
)
def test_a_faulty_npz_file_says_why(arrays, cause, tmp_path):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(ValueError, match=cause):
        load_dataset(tmp_path / "a.npz")


@pytest.mark.parametrize(
    ("name", "start", "kind"),
    [
        ("train.parquet", b"PAR1\x15\xff", "Parquet"),
        ("train.csv", b"PAR1\x15\xff", "Parquet"),
        ("train.xlsx", b"PK\x03\x04\xff", "spreadsheet"),
        ("train.h5", b"\x89HDF\r\n", "HDF5"),
        ("x.npy", b"\x93NUMPY", "NumPy array"),
        ("mnist.pkl.gz", b"\x1f\x8b", "pickle"),
        ("train.tar.gz", b"\x1f\x8b", "archive"),
    ],
)
def test_a_form_that_is_not_read_is_named(name, start, kind, tmp_path):
    (tmp_path / name).write_bytes(start)
    for path in tmp_path / name, tmp_path:
        with pytest.raises(ValueError, match=kind):
            load_dataset(path)
