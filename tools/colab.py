"""Install the course beside Colab's versions of its libraries, without changing any, and solve every lesson there.

It needs only the standard library, so it runs under whichever Python Colab has.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from tools import ROOT
from tools.solving import solved

STORED = Path(__file__).with_name("colab.txt")
_RUN = """
import sys, nbclient, nbformat
nbformat.write(nbclient.execute(nbformat.read(sys.argv[1], as_version=4)), sys.argv[1])
"""


def versions_in(freeze: Path) -> dict[str, str]:
    """The versions that `pip freeze` wrote, without the suffix of a build such as `+cpu`."""
    text = re.sub(r"(?m)^(torch\w*) @ \S*?/torch\w*-([\d.]+)", r"\1==\2", freeze.read_text(encoding="utf-8"))
    return {
        re.sub(r"[_.]", "-", name.lower()): version
        for name, version in re.findall(r"(?m)^([\w.-]+)==([^+%\s]+)", text)
    }


def _install(folder: Path, versions: dict[str, str]) -> str:
    """A new environment with what Colab has of the course's needs, and then the course. Returns its Python."""
    venv.create(folder, with_pip=True)
    python = str(folder / ("Scripts/python" if os.name == "nt" else "bin/python"))
    (pins := folder / "pins.txt").write_text(
        "".join(f"{name}=={version}\n" for name, version in versions.items())
    )

    def pip(*words: str | Path) -> set[str]:
        subprocess.run([python, "-m", "pip", "install", "--quiet", *words], check=True)
        return set(subprocess.check_output([python, "-m", "pip", "freeze"], text=True).splitlines())

    present = [name for name in versions_in(STORED) if name in versions]
    before = pip("--constraint", pins, "ipykernel", "nbclient", *present)
    if changed := before - pip(ROOT):  # with no constraints, as a learner does it
        sys.exit(f"Installing the course replaces Colab's {', '.join(sorted(changed))}.")
    return python


def _faults(python: str, folder: Path) -> list[str]:
    """The lessons that fail when they are solved and run in `folder`, and the exercises that do not pass."""
    env = os.environ | {
        "OMP_NUM_THREADS": "1",
        "PYDEVD_DISABLE_FILE_VALIDATION": "1",
        "PATH": f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}",
    }

    def course(*words: str) -> bytes:
        return subprocess.check_output([python, "-m", "mnist_course", *words], cwd=folder)

    def fails(lesson: Path) -> bool:
        lesson.write_text(json.dumps(solved(json.loads(lesson.read_bytes()))))
        done = subprocess.run([python, "-c", _RUN, lesson], cwd=folder, env=env)
        print(lesson.stem, "failed" if done.returncode else "ran", flush=True)
        return bool(done.returncode)

    course("init", ".", "--lang", "en")
    lessons = sorted(folder.glob("*.ipynb"))
    with ThreadPoolExecutor(2) as pool:
        failed = [lesson.stem for lesson, bad in zip(lessons, pool.map(fails, lessons)) if bad]
    exercises = json.loads(course("progress", ".", "--json"))["exercises"]
    return failed or [one["exercise"] for one in exercises if one["status"] != "passed"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.colab", description=__doc__)
    parser.add_argument("freeze", nargs="?", type=Path, default=STORED, help="default: tools/colab.txt")
    versions = versions_in(parser.parse_args().freeze)
    with TemporaryDirectory() as folder:
        faults = _faults(_install(Path(folder, "env"), versions), Path(folder))
    sys.exit(f"Failed: {', '.join(faults)}." if faults else 0)


if __name__ == "__main__":
    main()
