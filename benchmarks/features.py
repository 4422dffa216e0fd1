"""Each feature on a small and a large input, as a call in a running process and as a whole command."""

import io
import json
import shutil
import tarfile
from collections.abc import Callable
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageOps

from benchmarks.commands import run_python
from benchmarks.measure import Result, clock
from benchmarks.symbols import SIGNS, write_symbols
from mnist_course.cli import main
from mnist_course.data import load_fashion, load_mnist
from mnist_course.edition import init
from mnist_course.exercises import training
from mnist_course.reader.redraw import as_photo
from tools import ROOT


def _pictures(count: int, draw: Callable[[np.ndarray], Image.Image], suffix: str) -> str:
    for number, (image, label) in enumerate(zip(*load_mnist().take(slice(count)))):
        Path("data", str(label)).mkdir(parents=True, exist_ok=True)
        draw(image).save(f"data/{label}/{number}{suffix}")
    return "data"


def _small_pictures(count: int) -> str:
    return _pictures(count, Image.fromarray, ".png")


def _photos(count: int) -> str:
    rng = np.random.default_rng(count)
    return _pictures(count, lambda image: as_photo([image], rng), ".jpg")


def _drawings(count: int) -> str:
    return write_symbols(Path("data"), SIGNS, count // len(SIGNS)).name


def _table(count: int) -> str:
    images, labels = load_mnist().take(slice(count))
    np.savetxt("data.csv", np.column_stack([labels, images.reshape(-1, 784)]), "%d", ",")
    return "data.csv"


def _arrays(count: int) -> str:
    images, labels = load_fashion().take(slice(count))
    np.savez_compressed("data.npz", x_train=images, y_train=labels)
    return "data.npz"


def _rows(count: int) -> str:
    rng = np.random.default_rng(count)
    for number, images in enumerate(load_mnist("test").images[: 6 * count].reshape(count, 6, 28, 28)):
        ImageOps.scale(as_photo(images, rng), 3).save(f"{number}.jpg")
    return "*.jpg"


def _old_copy(count: int) -> str:
    Path("copy").mkdir()
    with tarfile.open(ROOT / "tests/released/my-lessons-0.1.0.tar.xz") as archive:
        archive.extractall(
            "copy", [one for one in archive if one.name.endswith("ipynb")][:count], filter="data"
        )
    return "copy"


def _copies(count: int) -> str:
    for language in ("en", "ko")[: count // 19]:
        init("copy", language)
    return "copy"


def _lessons(count: int) -> str:
    return " ".join(map(str, range(1, count + 1)))


def _submissions(count: int) -> str:
    report = training.count_steps.check(lambda examples, batch_size, epochs: examples // batch_size * epochs)
    output = {"output_type": "execute_result", "data": report._repr_mimebundle_()}
    lesson = json.loads(init("copy")[5].read_bytes())
    for cell in lesson["cells"]:
        cell["outputs"] = [output] if "count_steps.check" in "".join(cell["source"]) else []
    Path("class").mkdir()
    for number in range(count):
        Path(f"class/{number}.ipynb").write_text(json.dumps(lesson), encoding="utf-8")
    return "class"


FEATURES = {  # what is counted: the command, what makes its input, and the two sizes
    "`train`, 28×28 PNG files": ("train --out model --data", _small_pictures, 300, 20_000),
    "`train`, photos of digits": ("train --out model --data", _photos, 100, 1000),
    "`train`, drawn symbols": ("train --out model --data", _drawings, 100, 2000),
    "`train`, rows of a CSV file": ("train --out model --data", _table, 300, 42_000),
    "`train`, garments in an .npz file": ("train --out model --data", _arrays, 300, 12_000),
    "`evaluate`, 28×28 PNG files": ("evaluate --data", _small_pictures, 300, 20_000),
    "`predict`, photos of digits": ("predict --out labels.csv", _photos, 100, 1000),
    "`predict`, rows of a CSV file": ("predict --out labels.csv", _table, 300, 28_000),
    "`read`, photos of six digits": ("read", _rows, 1, 100),
    "`init`, lessons of 0.1.0 to update": ("init", _old_copy, 1, 28),
    "`progress`, lessons": ("progress", _copies, 19, 38),
    "`assignment`, lessons": ("assignment --out source", _lessons, 1, 18),
    "`summary`, submissions": ("summary", _submissions, 10, 500),
}


def _seconds(line: str, make: Callable[[int], str], count: int) -> list[float]:
    """For a second call, which has nothing left to import, and for a command. Each gets fresh files."""
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        (made := Path(folder, "made")).mkdir()
        with chdir(made):
            words = f"{line} {make(count)}".split()
        times = []
        for turn in "first call", "second call", "command":
            with chdir(shutil.copytree(made, Path(folder, turn))), clock() as timing:
                if turn == "command":
                    run_python(".", "-m", "mnist_course", *words)
                else:
                    main(words)
            times.append(round(timing["seconds"], 2))
    return times[1:]


def small_and_large(seed: int) -> Result:
    return {
        f"{name}: {small:,} and {large:,}": [*_seconds(line, make, small), *_seconds(line, make, large)]
        for name, (line, make, small, large) in FEATURES.items()
    }
