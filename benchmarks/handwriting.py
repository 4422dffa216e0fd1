"""How well `read` reads, on composed pages and on real pictures, and beside RapidOCR."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import Result, clock


def _read(picture: Any) -> tuple[str, float]:
    from mnist_course.reader import NoDigitFound, read

    try:
        reading = read(picture)
    except NoDigitFound:
        return "", 0
    return reading.text.replace(" ", ""), reading.confidence


def _trust(right: Any, confidences: Any) -> Result:
    sure = np.array(confidences) > 0.9
    return {
        "over 90% confident": int(sure.sum()),
        "wrong among those, %": 100 * (1 - np.array(right)[sure].mean()),
    }


def composed(seed: int) -> Result:
    """1,000 pages with a digit on them, composed from test digits."""
    from mnist_course.data import load_mnist
    from mnist_course.pages.composing import compose_page, make_stock

    stock, rng, results = make_stock(load_mnist("test"), seed + 7), np.random.default_rng(seed), list[Any]()
    while len(results) < 1000:
        picture, text = compose_page(stock, rng)
        if re.search(r"\d", text):
            found, confidence = _read(picture)
            results.append((found == text, confidence))
    right, confidences = np.array(results).T
    return {"right, %": 100 * right.mean(), "mean confidence, %": 100 * confidences.mean()} | _trust(
        right, confidences
    )


def _kind(kind: str, text: str) -> str:
    if kind.startswith(("page", "cheque")):
        return "rows on pages" if kind.startswith("page") else "cheque amounts"
    return "single digits" if len(text) == 1 else "other rows"


def _real(read: Callable[[str, bool], tuple[str, float]]) -> Result:
    """The folders that HANDWRITING names, each with pictures and a labels.csv of `file`, `text` and `kind`."""
    records: list[tuple[Any, ...]] = []
    for folder in os.environ["HANDWRITING"].split(os.pathsep):
        for file, text, named in pd.read_csv(Path(folder, "labels.csv"), dtype=str)[
            ["file", "text", "kind"]
        ].to_numpy():
            kind = _kind(named, text)
            if not records:
                read(str(Path(folder, file)), True)  # to load the networks
            with clock() as timing:
                found, confidence = read(str(Path(folder, file)), kind == "rows on pages")
            found = re.sub(r"\D" if kind == "cheque amounts" else " ", "", found)
            rows = (
                [row in found.splitlines() for row in text.splitlines()]
                if kind == "rows on pages"
                else [found == text]
            )
            records.append((kind, sum(rows), len(rows), found == text, confidence, timing["seconds"]))
    table, result = (
        pd.DataFrame(records, columns=["kind", "read", "of", "right", "confidence", "seconds"]),
        Result(),
    )
    for kind, group in table.groupby("kind"):
        result |= {
            f"{kind}, of {group['of'].sum()}": int(group["read"].sum()),
            f"{kind}, ms": 1000 * group["seconds"].mean(),
        }
    return result | (_trust(table["right"], table["confidence"]) if table["confidence"].any() else {})


def real(seed: int) -> Result:
    import torch

    torch.set_num_threads(1)
    return _real(lambda file, _is_page: _read(file))


def real_peer(seed: int) -> Result:
    from rapidocr import RapidOCR

    engine = RapidOCR(
        params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"}
    )

    def read(file: str, is_page: bool) -> tuple[str, float]:
        return "\n".join(engine(file, use_det=is_page, use_cls=is_page).txts or []), 0

    return _real(read)
