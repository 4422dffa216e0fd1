"""Export the package, write the exercise cells, and store the lessons' and the reference's outputs afresh."""

import argparse
import json
import os
import subprocess
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbdev.clean import clean_nb

from tools import ROOT, script


def tidy(cell: dict[str, Any]) -> None:
    """Drop what only a live kernel can show: widget views (their still picture stays) and progress bars."""
    kept = []
    for output in cell["outputs"]:
        data = output.get("data", {})
        data.pop("application/vnd.jupyter.widget-view+json", None)
        data.pop("text/markdown" if "text/html" in data else "", None)
        if "image/png" in data:
            data["text/plain"] = ["<Figure>"]
        page = "".join(data.get("text/html", "-")).strip()
        if page not in ("", "<div></div>") and "progress-bar-interrupted" not in page:
            kept.append(output)
    cell["outputs"] = kept


def run(source: dict[str, Any], folder: Path, **variables: str) -> tuple[list[dict[str, Any]], list[float]]:
    """Run a notebook in a fresh kernel, with these environment `variables`. Returns its cells, and the seconds that each code cell took."""
    notebook = nbformat.reads(json.dumps(source), as_version=4)
    seconds: list[float] = []

    def timed(**_: Any) -> None:
        seconds.append(time.perf_counter())

    client = NotebookClient(notebook, record_timing=False, store_widget_state=False, coalesce_streams=True)
    client.on_notebook_start = client.on_cell_executed = timed
    quiet = {"TQDM_DISABLE": "1", "PYTHONWARNINGS": "ignore:`torch.jit.script`:FutureWarning"}  # fastai's
    inherited = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    client.execute(cwd=folder, env=inherited | quiet | variables)
    cells = json.loads(nbformat.writes(notebook))["cells"]
    for cell in cells:
        if "".join(cell["source"]).startswith("#| hide"):
            cell["outputs"] = []
        elif cell["cell_type"] == "code":
            tidy(cell)
    return cells, [after - before for before, after in pairwise(seconds)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python run.py refresh", description=__doc__)
    parser.add_argument("names", nargs="*", help="a lesson's number, or a path under nbs/; by default all")
    parser.add_argument("--no-run", action="store_true", help="keep the stored outputs")
    args = parser.parse_args()
    subprocess.run([script("nbdev-export")], check=True, cwd=ROOT)
    from tools.exercise_cells import with_exercises  # only now, to get the package that was just exported

    wanted = tuple(f"lessons/{name}" if name.isdecimal() else name for name in args.names or [""])
    for path in [*sorted(ROOT.glob("nbs/api/**/*.ipynb")), *sorted(ROOT.glob("nbs/lessons/*.ipynb"))]:
        if path.relative_to(ROOT / "nbs").as_posix().startswith(wanted) and path.parent.name[0] != ".":
            notebook = json.loads(path.read_text(encoding="utf-8"))
            if not args.no_run:
                notebook["cells"], laps = run(notebook, path.parent)
                print(
                    f"{path.stem}: {sum(laps):.0f} s, slowest cell {max(laps, default=0):.1f} s", flush=True
                )
            if path.parent.name == "lessons":
                notebook["cells"] = with_exercises(path, notebook["cells"])
            clean_nb(notebook)
            text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
            path.write_text(text + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
