"""Run the checks, in the order that fails soonest."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from tools import ROOT, script

NOT_SOURCE = shutil.ignore_patterns(".*", "__pycache__", "_site", "dist", "my-lessons")


def contents(project: Path) -> dict[str, bytes]:
    """Each file of a copy of the project, apart from caches."""
    files = {path.relative_to(project): path for path in project.rglob("*") if path.is_file()}
    return {
        name.as_posix(): path.read_bytes().replace(b"\r\n", b"\n")
        for name, path in files.items()
        if not NOT_SOURCE("", list(name.parts))
    }


def changed_by(*tools: str, project: Path = ROOT) -> list[str]:
    """The files that plain nbdev commands add, rewrite or no longer export. They run in a copy of `project`."""
    with TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(project, Path(folder).resolve() / "copy", ignore=NOT_SOURCE))
        before = contents(copy)
        for module in copy.glob("mnist_course/**/*.py"):
            module.unlink()
        for tool in tools:
            run(tool, cwd=copy, OMP_NUM_THREADS="1")  # nbdev already runs a notebook on each core
        after = contents(copy)
    return sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))


def run(tool: str, *args: str, cwd: Path = ROOT, **env: str) -> None:
    print("==", tool, *args, flush=True)
    if subprocess.run([script(tool), *args], cwd=cwd, env=os.environ | env).returncode:
        sys.exit(f"Failed: {tool} {' '.join(args)}")


def check_unchanged_by(*tools: str) -> None:
    """Exit if the nbdev commands `tools` would change any file."""
    if changed := changed_by(*tools):
        sys.exit(
            f"{' and '.join(tools)} would change {', '.join(changed)}. Edit only the notebooks, and run it."
        )


def find_changed_notebooks(project: Path = ROOT) -> list[str]:
    """The notebooks in `project`/nbs that are untracked or differ from the last commit, as POSIX paths."""
    names = []
    for command in (
        ["diff", "HEAD", "--name-only", "--relative"],
        ["ls-files", "--others", "--exclude-standard"],
    ):
        try:
            output = subprocess.check_output(
                ["git", *command, "-z", "--", "nbs"], cwd=project, encoding="utf-8"
            )
        except (OSError, subprocess.CalledProcessError):
            sys.exit(
                "--quick needs git and a clone, to find the changed notebooks; leave it out to test them all."
            )
        names += output.split("\0")
    return sorted(name for name in names if name.endswith(".ipynb") and (project / name).exists())


def run_notebooks(paths: Sequence[str], project: Path = ROOT) -> None:
    """Run nbdev-test on the notebooks at `paths`, relative to `project`."""
    print(f"== notebooks changed since the last commit: {len(paths)}", flush=True)
    if paths:
        pattern = "|".join(re.escape(str(Path(path))) for path in paths)
        threads = {"OMP_NUM_THREADS": "1"} if len(paths) > 1 else {}  # nbdev runs a notebook on each core
        run("nbdev-test", "--path-re", f"({pattern})$", cwd=project, **threads)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python run.py test", description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="leave out the tests marked slow, and the unchanged notebooks"
    )
    is_quick, start = parser.parse_args(argv).quick, time.perf_counter()
    os.environ["PYTHONUTF8"] = "1"
    run("ruff", "check")
    run("ruff", "format", "--check")
    with ThreadPoolExecutor(1) as pool:  # without its cache, mypy takes most of a minute on one core
        type_check = pool.submit(run, "mypy")
        run("lint-imports")
        check_unchanged_by("nbdev-export", "nbdev-clean")
        if is_quick:
            run_notebooks(find_changed_notebooks())
    type_check.result()
    if not is_quick:
        check_unchanged_by("nbdev-prepare")  # nbdev-export, nbdev-test on every notebook, and nbdev-clean
    os.environ["MPLBACKEND"] = "Agg"
    selection = ["-m", "not slow"] if is_quick else []
    run("pytest", "--numprocesses=2", "--dist=loadfile", *selection, OMP_NUM_THREADS="1")
    print(
        f"{'The quick' if is_quick else 'All'} checks passed in {(time.perf_counter() - start) / 60:.1f} minutes."
    )


if __name__ == "__main__":
    main()
