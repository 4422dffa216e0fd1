"""How long each lesson takes to run from top to bottom in a fresh kernel, and its slowest cell."""

import json

from benchmarks.measure import Result
from mnist_course.edition.lessons import lesson_paths
from tools.refresh import run


def whole_course(seed: int) -> Result:
    laps = {
        path.stem.partition("_")[0].lstrip("0"): run(json.loads(path.read_bytes()), path.parent)[1]
        for path in lesson_paths()
    }
    slowest = max(laps, key=lambda name: max(laps[name]))
    return {name: round(sum(seconds), 1) for name, seconds in laps.items()} | {
        "all": round(sum(map(sum, laps.values()))),
        f"the slowest cell, in lesson {slowest}": round(max(laps[slowest]), 1),
    }
