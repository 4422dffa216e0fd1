"""A lesson as a page: its outputs in the page's language, its widgets, and how to run it."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from mnist_course.edition.lessons import Cell, Notebook, copy_name, make_edition, source_of, text_cell
from mnist_course.support.language import translator
from tools import ROOT
from tools.refresh import run
from tools.site.notebooks import colab_address

_ALL_FRAMES = "CapacityExplorer", "GradientFlow", "MistakesBrowser", "TrainingScrubber"
_SOME_FRAMES = "DescentExplorer", "KernelExplorer"
_NO_FRAMES = "Collector", "DrawingPad", "FeatureMaps"


def _shows(*widgets: str) -> re.Pattern[str]:
    """Matches the last line of a cell that shows one of the `widgets`."""
    return re.compile(rf"(?m)^({'|'.join(widgets)})\(.*\)\Z")


_WITH_FRAMES = _shows(*_ALL_FRAMES, *_SOME_FRAMES)


def _run(notebook: Notebook, language: str, frames: Path) -> None:
    """Replace the stored outputs that are in the wrong language, and the widgets' stills with their frames."""
    shown = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    widgets = [cell for cell in shown if _WITH_FRAMES.search(source_of(cell))]
    stale = widgets if language == "en" else [cell for cell in shown if cell["outputs"]]
    if not stale:
        return
    cells = [cell | {"outputs": []} for cell in shown[: shown.index(stale[-1]) + 1]]
    for cell in cells:
        call = f"record(\\g<0>, {frames.as_posix()!r}, '{language}-{cell['id']}')"
        cell["source"] = _WITH_FRAMES.sub(f"from tools.site.frames import record\n{call}", source_of(cell))
    with TemporaryDirectory() as folder:
        done = run(notebook | {"cells": cells}, Path(folder), PYTHONPATH=str(ROOT), OMP_NUM_THREADS="1")[0]
    outputs = {cell["id"]: cell["outputs"] for cell in done}
    for cell in stale:
        cell["outputs"] = outputs[cell["id"]]


def _ways_to_run(path: Path, language: str) -> str:
    _, name = translator(language), copy_name(path, language)
    colab, download, install = _("Open in Colab"), _("Download"), _("Install the course")
    home = "index.html" if language == "en" else f"{language}/index.html"
    links = [f"[{colab}]({address})"] if (address := colab_address(name)) else []
    links += [
        f'<a href="#site/notebooks/{name}" download>{download}</a>',
        f'<a href="#site/{home}">{install}</a>',
    ]
    return " · ".join(links)


def lesson_page(path: Path, language: str, frames: Path, live: bool) -> tuple[str, Notebook]:
    """The title and the cells of a lesson's page. Unless it is `live`, it is not run, and has no frames."""
    _, notebook = translator(language), make_edition(path, language, outputs=True)
    if live:
        _run(notebook, language, frames)

    def note(name: str, text: str) -> Cell:
        return text_cell(f"run-{name}", f"::: how-to-run\n{text} {_ways_to_run(path, language)}\n:::")

    first, *rest = (cell for cell in notebook["cells"] if not cell["id"].startswith("progress"))
    title, opening = source_of(first).split("\n", 1)
    cells = [
        note("top", _("This page shows the results. To run the cells and do the exercises:")),
        text_cell(first["id"], opening),
    ]
    for cell in rest:
        cells.append(cell)
        source = source_of(cell) if cell["cell_type"] == "code" else ""
        if _shows(*_NO_FRAMES).search(source) or (_WITH_FRAMES.search(source) and not live):
            cells.append(
                note(cell["id"], _("This is only a picture of the widget. To use it, run the lesson:"))
            )
        elif _shows(*_SOME_FRAMES).search(source):
            cells.append(
                note(
                    cell["id"],
                    _("This page has only some of the widget's settings. For all of them, run the lesson:"),
                )
            )
    return title.removeprefix("# "), notebook | {"cells": cells}
