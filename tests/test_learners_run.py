"""Each lesson's copy, with every solution filled in, runs to its end. Then any cell gives its result again.

It is the Korean copy, whose code has translated words in it. nbdev's tests run the English code.
"""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest
from nbclient import NotebookClient

from mnist_course.edition.lessons import lesson_paths, make_edition
from mnist_course.support.language import catalogue
from tools.exercise_cells import CHECK
from tools.solving import solved

pytestmark = pytest.mark.slow

BUILDS = {
    "06": 0.95,
    "07": 0.96,
    "10": 0.95,
    "12": 0.97,
    "15": 0.96,
    "16": 0.97,
    "17": 0.85,
}  # what each should reach
TIMED = {  # these cells show a stopwatch's reading
    "03": {"28d4777a"},
    "08": {"d2d9a426"},
    "13": {"4eeecf18", "ede890fb", "3a08cf91", "70b6d480"},
}
ALL_DONE = next(korean for text, korean in catalogue("ko").items() if text.startswith("That is all of them"))
TOO_SLOW_TO_REPEAT = {"acb9b2ce"}  # lesson 8's stock ResNet
# As on Apple silicon, where fastai's default device is mps unless the course overrides it.
BUILT_FOR_MPS = """
from wrapt import register_post_import_hook
register_post_import_hook(lambda mps: setattr(mps, "is_built", lambda: True), "torch.backends.mps")
"""
SAY_IT_ONCE = {"download"}  # that a file is being downloaded


def shown(cell):
    """What a reader sees of a cell's outputs, without progress bars, times and the ids of objects."""
    parts = []
    for output in cell["outputs"]:
        data = output.get("data", {})
        kind = next(
            (kind for kind in ("image/png", "text/markdown", "text/html", "text/plain") if kind in data), None
        )
        text = data[kind] if kind else output.get("text") or f"{output.get('ename')}: {output.get('evalue')}"
        if not re.search(r"<progress|progress-bar|<div></div>", text):
            parts.append(re.sub(r"\d\d:\d\d|0x[0-9a-f]{8,}|T_[0-9a-f]{5}", "", text))
    return "".join(parts)


def run_twice(path, folder):
    """Each cell's outputs from the top down, and from the bottom up: a cell then finds what later ones left."""
    copy = solved(make_edition(path, "ko"))
    cells = {cell["id"]: cell["source"] for cell in copy["cells"] if cell["cell_type"] == "code"}
    back = [name for name in reversed(cells) if name not in TOO_SLOW_TO_REPEAT]
    order = [*cells, *back]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cells[name]) for name in order])
    notebook.cells[0].source = BUILT_FOR_MPS + notebook.cells[0].source
    quiet = {"TQDM_DISABLE": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    env = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"} | quiet
    NotebookClient(notebook, allow_errors=True, store_widget_state=False).execute(cwd=folder, env=env)
    return dict(zip(cells, notebook.cells)), dict(zip(back, notebook.cells[len(cells) :]))


@pytest.fixture(scope="module")
def runs(request, tmp_path_factory):
    """The lessons of the chosen tests, run two at a time."""
    paths = {item.callspec.params["path"] for item in request.session.items if "runs" in item.fixturenames}
    with ThreadPoolExecutor(2) as pool:
        yield {path: pool.submit(run_twice, path, tmp_path_factory.mktemp("copy")) for path in sorted(paths)}


each_lesson = pytest.mark.parametrize("path", lesson_paths(), ids=lambda path: path.stem)


@each_lesson
def test_a_solved_lesson_passes_its_checks_and_its_build_trains(path, runs):
    cells, _again = runs[path].result()
    for cell in cells.values():
        assert not any(
            out["output_type"] == "error" or out.get("name") == "stderr" for out in cell.outputs
        ), json.dumps(cell)[:3000]
        assert not CHECK.fullmatch(cell.source) or shown(cell).startswith("✓"), cell.source
    assert ALL_DONE in shown(cells["progress"])
    assert ("build" in cells) == (path.name[:2] in BUILDS)
    if "build" in cells:
        assert float(re.search(r"내 정확도: (.*)%", shown(cells["build"]))[1]) / 100 >= BUILDS[path.name[:2]]


@each_lesson
def test_any_cell_gives_the_same_result_after_the_lessons_end(path, runs):
    (down, up), differ = runs[path].result(), {}
    for name, again in up.items():
        first = down[name]
        if name in TIMED.get(path.name[:2], set()) | SAY_IT_ONCE:
            same = not any(output["output_type"] == "error" for output in again.outputs)
        else:
            same = shown(first) == shown(again)
        if not same:
            differ[name] = [first.source[:200], shown(first)[:200], shown(again)[:200]]
    assert not differ, json.dumps(differ, indent=1)
