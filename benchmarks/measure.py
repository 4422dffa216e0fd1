"""Run one measurement, in this fresh process: `python -m benchmarks.measure MODULE.FUNCTION SEED`."""

import importlib
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter
from typing import Any

Result = dict[str, Any]


@contextmanager
def clock() -> Iterator[Result]:
    """A result whose `seconds` is the time spent inside the block."""
    result: Result = {}
    start = perf_counter()
    yield result
    result["seconds"] = perf_counter() - start


def scored(task: str, predicted: Any, labels: Any, parameters: int) -> Result:
    """What the scoreboard needs to know of a model."""
    return {
        "task": task,
        "errors": int((predicted != labels).sum()),
        "count": len(labels),
        "parameters": parameters,
    }


def peak_megabytes() -> float | None:
    """This process's peak resident memory, where the system reports it."""
    if sys.platform == "win32":
        return None
    if sys.platform == "linux":  # where `getrusage` counts the peak of the process that started this one
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1e3
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


if __name__ == "__main__":
    module, function = sys.argv[1].split(".")
    measured = getattr(importlib.import_module(f"benchmarks.{module}"), function)(int(sys.argv[2]))
    print("\n" + json.dumps(measured | {"peak_mb": peak_megabytes()}))
