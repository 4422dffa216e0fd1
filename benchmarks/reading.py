"""Reading pictures: speed and memory."""

import contextlib
import io
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.measure import Result, clock, peak_megabytes
from mnist_course.cli import main
from mnist_course.data import load_mnist
from mnist_course.reader import read
from mnist_course.reader.redraw import as_photo


def median_seconds(action: Callable[[], Any], repeats: int = 9) -> float:
    times = []
    for _ in range(repeats):
        with clock() as result:
            action()
        times.append(result["seconds"])
    return float(np.median(times))


def photo(seed: int) -> Result:
    """A 12-megapixel JPEG with a camera's grain, at quality 90."""
    rng = np.random.default_rng(seed)
    large = np.asarray(as_photo(load_mnist("test").images[seed : seed + 1], rng).resize((4000, 3000)))
    file = io.BytesIO()
    Image.fromarray((large + rng.normal(0, 2, (3000, 4000, 1))).clip(0, 255).astype(np.uint8)).save(
        file, "JPEG", quality=90
    )
    ours, plain = median_seconds(lambda: read(file)), median_seconds(lambda: Image.open(file).load())
    return {"read, ms": 1000 * ours, "Pillow's decode, ms": 1000 * plain, "ratio": ours / plain}


def many_files(seed: int) -> Result:
    rng = np.random.default_rng(seed)
    result: Result = {}
    with TemporaryDirectory() as folder:
        files = [str(Path(folder, f"{i}.jpg")) for i in range(1000)]
        for file, image in zip(files, load_mnist("test").images):
            as_photo([image], rng).save(file)
        for count in 100, 1000:
            with clock() as timing, contextlib.redirect_stdout(io.StringIO()):
                main(["read", *files[:count]])
            result |= {f"seconds for {count}": timing["seconds"], f"peak MB after {count}": peak_megabytes()}
    return result
