"""What every stored lesson must be, beyond running."""

import json
import re
import shutil
import subprocess

import pytest

from mnist_course.edition import init
from mnist_course.edition.lessons import lesson_paths
from tools import ROOT, script
from tools.exercise_cells import with_exercises
from tools.site.reference import DIRECTED, api_paths
from tools.test import changed_by

each_lesson = pytest.mark.parametrize("path", lesson_paths(), ids=lambda path: path.stem)


def cells_of(path):
    return json.loads(path.read_text(encoding="utf-8"))["cells"]


@pytest.mark.parametrize(
    "path", lesson_paths() + api_paths(), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_stored_outputs_are_clean_and_figures_have_alt_text(path):
    figures = 0
    for cell in (cell for cell in cells_of(path) if cell["cell_type"] == "code"):
        source, outputs = "".join(cell["source"]), cell["outputs"]
        drawn = sum("image/png" in output.get("data", {}) for output in outputs)
        assert drawn == source.startswith("#| fig-alt:"), source
        figures += drawn
        for output in outputs:
            text = "".join(output.get("text", "")) + "".join(output.get("data", {}).get("text/plain", ""))
            assert output["output_type"] != "error" and output.get("name") != "stderr", source
            assert not re.search(r"\r|site-packages|/(root|home|tmp|Users)/", text), source
    assert figures or path not in lesson_paths()


@pytest.mark.parametrize("path", api_paths(), ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_reference_notebook_explains_and_shows_each_public_piece(path):
    title, *cells = cells_of(path)
    assert len("".join(title["source"]).split("\n\n")) >= 3, "a title, a summary and a paragraph"
    shown = [
        cell for cell in cells if cell["cell_type"] == "code" and not DIRECTED.match("".join(cell["source"]))
    ]
    examples = "\n".join("".join(cell["source"]) for cell in shown)
    assert any(cell["outputs"] for cell in shown) and re.search("assert |raises", examples)
    for cell in cells:
        if (source := "".join(cell["source"])).startswith("#| export"):
            for name in re.findall(r"(?m)^(?:def|class) ([A-Za-z]\w*)", source):
                assert re.search(rf"\b{name}\b", examples), f"{name} has no example"


@each_lesson
def test_shown_code_is_short_and_plain(path):
    code = ["".join(cell["source"]) for cell in cells_of(path) if cell["cell_type"] == "code"]
    shown = [source for source in code if not source.startswith("#| hide")]
    assert [source for source in shown if len(source.splitlines()) > 25] == []
    assert len(re.findall(r"(?m)^(?:import|from) ", "\n".join(shown))) <= 16
    assert not re.search(r":=|fork_rng|cudnn", "\n".join(shown))


@each_lesson
def test_exercise_cells_match_their_definitions(path):
    def sources(cells):
        return ["".join(cell["source"]) for cell in cells]

    assert sources(with_exercises(path, cells_of(path))) == sources(cells_of(path)), (
        "run: python run.py refresh --no-run"
    )


def test_the_copy_and_its_solutions_need_no_hidden_cell(tmp_path):
    for path in init(tmp_path, "en"):
        notebook = json.loads(text := path.read_text(encoding="utf-8"))
        assert "#|" not in text and "assert " not in text
        for cell in notebook["cells"]:
            if cell["id"].endswith("-help"):
                solution = re.search(r"```python\n(.*)```", "".join(cell["source"]), re.DOTALL)[1]
                cell.update(cell_type="code", source=[solution], outputs=[], execution_count=None)
        path.write_text(json.dumps(notebook))
    undefined = subprocess.run(
        [
            script("ruff"),
            "check",
            "--isolated",
            "--no-cache",
            "--select",
            "F821",
            "--output-format",
            "concise",
            tmp_path,
        ],
        capture_output=True,
        text=True,
    )
    assert undefined.returncode == 0, undefined.stdout


@pytest.mark.slow
def test_an_edited_package_or_an_unclean_notebook_is_noticed(tmp_path):
    for name in "nbs", "mnist_course":
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "mnist_course/loss.py").write_text("")
    (tmp_path / "mnist_course/stray.py").write_text("")
    notebook = tmp_path / "nbs/lessons/01_images.ipynb"
    notebook.write_bytes(notebook.read_bytes().replace(b'"execution_count": null', b'"execution_count": 1'))
    changed = changed_by("nbdev-export", "nbdev-clean", project=tmp_path)
    assert changed == ["mnist_course/loss.py", "mnist_course/stray.py", "nbs/lessons/01_images.ipynb"]
