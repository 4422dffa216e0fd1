"""Loading a user's data: class folders beside torchvision, and tables beside pandas."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.measure import Result, clock
from mnist_course.data import GARMENTS, load_mnist
from mnist_course.datasets import load_dataset


def _in_folders(count: int, load: Callable[[str], Any], seed: int) -> Result:
    with TemporaryDirectory() as folder:
        for number, (image, label) in enumerate(zip(*load_mnist("train").take(slice(count)))):
            Path(folder, str(label)).mkdir(exist_ok=True)
            Image.fromarray(image).save(Path(folder, str(label), f"{number}.png"))
        with clock() as result:
            load(folder)
    return result


def _with_torchvision(count: int, seed: int) -> Result:
    from torchvision.datasets import ImageFolder  # here, so that our side's memory has no torch in it

    return _in_folders(
        count, lambda folder: np.stack([np.asarray(image) for image, _ in ImageFolder(folder)]), seed
    )


def _in_a_table(names: Any, load: Callable[[Path], Any], seed: int) -> Result:
    with TemporaryDirectory() as folder:
        with open(path := Path(folder, "train.csv"), "w") as file:
            print("label", *(f"pixel{number}" for number in range(784)), sep=",", file=file)
            for image, label in zip(*load_mnist("train")):
                print(",".join(map(str, [names[label], *image.tobytes()])), file=file)
        with clock() as result:
            load(path)
    return result


small_folder, large_folder = (partial(_in_folders, count, load_dataset) for count in (6000, 60_000))
small_folder_peer, large_folder_peer = (partial(_with_torchvision, count) for count in (6000, 60_000))
table, table_of_words = (partial(_in_a_table, names, load_dataset) for names in (range(10), GARMENTS))
table_peer, table_of_words_peer = (
    partial(_in_a_table, names, pd.read_csv) for names in (range(10), GARMENTS)
)
