"""Run the benchmarks, store their results, print the tables, and put them in docs/performance.md."""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from shutil import which
from statistics import mean, median

from benchmarks.instructions import choose_instructions
from benchmarks.measure import Result, clock

HERE = Path(__file__).parent

# Each group's entries take turns, seed by seed: (name, measurement, number of seeds).
GROUPS = {
    "load": [("load", "threes_and_sevens.load", 5), ("load peer", "threes_and_sevens.load_peer", 5)],
    "small": [
        ("3 or 7: pixel similarity", "threes_and_sevens.similarity", 1),
        ("3 or 7: linear model", "threes_and_sevens.linear", 3),
        ("3 or 7: simple_net", "threes_and_sevens.net", 3),
        ("simple_net peer", "threes_and_sevens.net_peer", 3),
        ("ten digits: pixel similarity", "fastai_digits.similarity", 1),
        ("ten digits: lesson 12's Learner", "fastai_digits.learner", 3),
    ],
    "resnet": [
        ("3 or 7: trimmed ResNet-18", "threes_and_sevens.resnet", 5),
        ("3 or 7: stock ResNet-18", "threes_and_sevens.resnet_peer", 5),
    ],
    "numpy": [
        ("ten digits: NumPy network", "numpy_network.default", 5),
        ("NumPy peer", "numpy_network.peer", 5),
        ("NumPy network on 600,000 samples", "numpy_network.scaling", 1),
    ],
    "quick": [
        ("ten digits: quick recipe", "commands.quick", 5),
        ("quick peer", "ten_digits.peer", 5),
        ("quick, warm", "ten_digits.warm", 5 * bool(which("nvidia-smi"))),
    ],
    "best": [
        ("ten digits: best recipe", "ten_digits.best", 3),
        ("best of 0.1.0", "ten_digits.first_best", 3),
    ],
    "commands": [("Whole commands, s", "commands.waits", 3)],
    "features": [("features", "features.small_and_large", 1)],
    "lessons": [("Each lesson from top to bottom, s", "lessons.whole_course", 1)],
    "inference": [("inference", "fastai_digits.infer", 3), ("inference peer", "fastai_digits.infer_peer", 3)],
    "reading": [
        ("A 12-megapixel JPEG", "reading.photo", 3),
        ("`read` on many files", "reading.many_files", 1),
    ],
    "handwriting": [
        ("1,000 composed pages", "handwriting.composed", 1),
        ("Real handwriting", "handwriting.real", 3 * ("HANDWRITING" in os.environ)),
        (
            "Real handwriting, RapidOCR",
            "handwriting.real_peer",
            3 * bool("HANDWRITING" in os.environ and find_spec("rapidocr")),
        ),
    ],
    "datasets": [
        (f"{job}{' peer' * peer}", f"datasets.{job}{'_peer' * peer}", 3)
        for job in ("small_folder", "large_folder", "table", "table_of_words")
        for peer in (False, True)
    ],
    "project": [
        (f"Lesson 18's medals: {name}", f"project.{name}", 3) for name in ("fashion", "digits", "symbols")
    ],
    "widgets": [("Widgets", "widgets.respond", 1)],
}
COMPARISONS = [  # job, ours, peer, what is compared, the least ratio that we aim for
    ("Load the 3s and 7s", "load", "load peer", "seconds", 5),
    ("3 or 7, `simple_net`", "3 or 7: simple_net", "simple_net peer", "seconds", 2),
    ("3 or 7, ResNet-18", "3 or 7: trimmed ResNet-18", "3 or 7: stock ResNet-18", "seconds", 3),
    ("NumPy network to 97.4%", "ten digits: NumPy network", "NumPy peer", "seconds", 5),
    ("NumPy network, one epoch", "ten digits: NumPy network", "NumPy peer", "epoch_seconds", 1.5),
    ("`quick` recipe", "ten digits: quick recipe", "quick peer", "seconds", 8),
    ("`quick` recipe, warm GPU", "quick, warm", "quick peer", "warm_seconds", 5),
    ("`best` recipe", "ten digits: best recipe", "best of 0.1.0", "seconds", 2),
    ("Predict 10,000 images", "inference", "inference peer", "seconds", 2),
    ("Load 6,000 PNG files", "small_folder", "small_folder peer", "seconds", 2),
    ("Load 60,000 PNG files", "large_folder", "large_folder peer", "seconds", 2),
    ("Load a CSV file of 60,000 images", "table", "table peer", "seconds", 1),
    ("The same, with words as labels", "table_of_words", "table_of_words peer", "seconds", 1),
]
Runs = dict[str, list[Result]]


def measure(measurement: str, seed: int) -> Result:
    command = [sys.executable, "-m", "benchmarks.measure", measurement, str(seed)]
    with clock() as whole:
        output = subprocess.run(command, cwd=HERE.parent, stdout=subprocess.PIPE, check=True).stdout
    result = json.loads(output.splitlines()[-1]) | {"process_seconds": whole["seconds"]}
    return {name: round(value, 4) if isinstance(value, float) else value for name, value in result.items()}


def hardware(instructions: str) -> str:
    import torch

    from mnist_course.support.devices import pick_device

    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    processor = f"{os.cpu_count()} cores of {name[1] if name else platform.processor()} ({instructions})"
    gpu = torch.cuda.get_device_name() if pick_device().type == "cuda" else "no GPU"
    return f"{processor}, {gpu}, {platform.system()}, Python {platform.python_version()}, PyTorch {version('torch')}"


def _accuracy(runs: list[Result]) -> str:
    shares = [100 - 100 * run["errors"] / run["count"] for run in runs if "errors" in run]
    return f"{mean(shares):.2f}% ({min(shares):.2f}–{max(shares):.2f})" if shares else ""


def tables(runs: Runs) -> str:
    lines = [
        "| Job | Ours | Peer | Speed-up (range) | Aim | Our accuracy (range) | Peer's accuracy | Our whole process |",
        "| --- " * 8 + "|",
    ]
    for job, our_name, peer_name, key, aim in COMPARISONS:
        ours, peers = runs.get(our_name, [{}]), runs.get(peer_name, [{}])
        if key in ours[0] and key in peers[0]:
            ratios = [peer[key] / our[key] for our, peer in zip(ours, peers)]
            times = [f"{median(run[key] for run in side):.3g} s" for side in (ours, peers)]
            speed = f"**{median(ratios):.1f}×** ({min(ratios):.1f}× to {max(ratios):.1f}×)"
            process = f"{median(run['process_seconds'] for run in ours):.1f} s, {max(run['peak_mb'] or 0 for run in ours):.0f} MB"
            lines.append(
                f"| {' | '.join([job, *times, speed, f'{aim:g}×', _accuracy(ours), _accuracy(peers), process])} |"
            )
    lines += ["", "| Other measurements | Result |", "| --- | --- |"]
    for name, results in runs.items():
        if "seconds" not in results[0] and name != "features":
            keys = [key for key in results[0] if key not in ("peak_mb", "process_seconds")]
            lines.append(
                f"| {name} | {'; '.join(f'{key}: {round(median(run[key] or 0 for run in results), 2):.4g}' for key in keys)} |"
            )
    for result in runs.get("features", []):
        lines += [
            "",
            "| Seconds for | Small: call | Small: command | Large: call | Large: command |",
            "| --- " * 5 + "|",
        ]
        lines += [
            f"| {' | '.join(map(str, [name, *times]))} |"
            for name, times in result.items()
            if isinstance(times, list)
        ]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python run.py benchmarks", description=__doc__)
    parser.add_argument(
        "groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}; by default all"
    )
    parser.add_argument(
        "--native", action="store_true", help="do not hold the libraries to AVX2, and only print"
    )
    args = parser.parse_args()
    groups = args.groups or list(GROUPS)
    if unknown := set(groups) - set(GROUPS):
        parser.error(f"there is no group {min(unknown)}")
    instructions = choose_instructions(capped=not args.native)
    machine, store, mark = hardware(instructions), HERE / "results.json", "<!-- results -->"
    stored = json.loads(store.read_text(encoding="utf-8"))
    runs: Runs = {}
    for group in groups:
        for seed in range(max(seeds for _name, _measurement, seeds in GROUPS[group])):
            for name, measurement, seeds in GROUPS[group]:
                if seed < seeds:
                    runs.setdefault(name, []).append(measure(measurement, seed))
                    print(name, runs[name][-1], file=sys.stderr)
    print(f"{machine}\n\n{tables(runs)}")
    if args.native:
        return
    if machine != stored["hardware"] and set(groups) != set(GROUPS):
        return print(
            "\nNot stored: the stored results are from another computer, and only a full run replaces them."
        )
    runs = (stored["runs"] if machine == stored["hardware"] else {}) | runs
    store.write_text(json.dumps({"hardware": machine, "runs": runs}, indent=1) + "\n", encoding="utf-8")
    page = HERE.parent / "docs/performance.md"
    before, _old, after = page.read_text(encoding="utf-8").split(mark)
    page.write_text(
        f"{before}{mark}\n\nMeasured on {machine}.\n\n{tables(runs)}\n\n{mark}{after}",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
