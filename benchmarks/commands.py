"""Whole commands, as a user waits for them, beside a process that only imports PyTorch."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import mnist_course
from benchmarks.measure import Result, clock
from mnist_course.cli import main


def run_python(folder: str, *words: str) -> tuple[float, str]:
    """The seconds that Python takes with these arguments, and what it prints."""
    with clock() as timing:
        done = subprocess.run(
            [sys.executable, *words], cwd=folder, capture_output=True, text=True, check=True
        )
    return timing["seconds"], done.stdout


def quick(seed: int) -> Result:
    """`train --json` with nothing imported ahead, so that its time includes any import that training sets off."""
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as output:
        sys.argv[1:] = ["train", f"--seed={seed}", f"--out={Path(folder, 'model')}", "--json"]
        main()
        parameters = sum(
            weights.numel() for weights in mnist_course.load_model(Path(folder, "model")).parameters()
        )
    report = json.loads(output.getvalue())
    errors = round(10_000 * (1 - report["test_accuracy"]))
    return {
        "seconds": report["train_seconds"],
        "task": "ten digits",
        "errors": errors,
        "count": 10_000,
        "parameters": parameters,
    }


def waits(seed: int) -> Result:
    """The commands that need no data of the user's own. `features` has the others."""
    import numpy as np

    from mnist_course.reader.redraw import as_photo

    with TemporaryDirectory() as folder:
        as_photo(mnist_course.load_mnist("test").images[seed : seed + 3], np.random.default_rng(seed)).save(
            Path(folder, "row.jpg")
        )
        result = {"import torch": run_python(folder, "-c", "import torch")[0]}
        for line in ["train --out model --json", "evaluate", "read row.jpg"]:
            seconds, output = run_python(folder, "-m", "mnist_course", *line.split())
            result[f"`{line.partition(' --out')[0]}`"] = seconds
            if "--json" in line:
                result["of which training"] = json.loads(output)["train_seconds"]
    return result
