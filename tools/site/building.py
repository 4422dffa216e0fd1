"""Stage a Quarto project for each language, render them, and join them into one site."""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from mnist_course.edition.lessons import Notebook, lesson_paths, text_cell
from mnist_course.settings import LANGUAGES
from tools import ROOT
from tools.site.lessons import lesson_page
from tools.site.links import faulty_links, resolve_links
from tools.site.notebooks import write_notebooks
from tools.site.reference import reference_pages
from tools.site.search import tune_search

THEME = Path(__file__).with_name("theme")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _write_page(path: Path, title: str, notebook: Notebook) -> None:
    for output in (output for cell in notebook["cells"] for output in cell.get("outputs", [])):
        # For an HTML output, Quarto has the page wait for jQuery and require.js from another host.
        if html := output.get("data", {}).pop("text/html", None):
            output["data"]["text/markdown"] = ["```{=html}\n", *html, "\n```"]
    escaped = json.dumps(title.replace(". ", r"\. ", 1), ensure_ascii=False)
    header = text_cell("header", f"---\ntitle: {escaped}\n---") | {"cell_type": "raw"}
    _write(path, json.dumps(notebook | {"cells": [header, *notebook["cells"]]}))


def _write_markdown(path: Path, text: str) -> None:
    title, rest = text.removeprefix("# ").split("\n", 1)
    _write(
        path,
        f"---\ntitle: {json.dumps(title, ensure_ascii=False)}\nbody-classes: page-{path.stem}\n---\n{rest}",
    )


def _stage_english(project: Path) -> None:
    """The front page, the manual and the reference."""
    shutil.copytree(ROOT / "docs/images", project / "docs/images")
    for page in [*ROOT.glob("docs/*.md"), ROOT / "CHANGELOG.md"]:
        _write_markdown(project / page.relative_to(ROOT), page.read_text(encoding="utf-8"))
    text = (ROOT / "README.md").read_text(encoding="utf-8").replace("](nbs/lessons/", "](en/")
    _write_markdown(project / "index.md", re.sub(r"\]\(README\.(\w+)\.md\)", r"](#site/\1/index.html)", text))
    for name, (title, notebook) in reference_pages().items():
        _write_page(project / "reference" / name, title, notebook)


def _stage_translation(project: Path, language: str, titles: dict[str, str]) -> None:
    """The front page, with a list of the lessons, and the glossary."""
    shutil.copytree(ROOT / "docs/images", project / "docs/images")
    _write_markdown(project / "glossary.md", (ROOT / "docs/glossary.md").read_text(encoding="utf-8"))
    text = (ROOT / f"README.{language}.md").read_text(encoding="utf-8")
    text = re.sub(r"<!-- lessons: (.*) -->", r"## \1\n\n<lessons>", text)
    text = text.replace("<lessons>", "\n".join(f"- [{title}]({name})" for name, title in titles.items()))
    text = text.replace("](docs/glossary.md", "](glossary.md").replace("](README.md", "](#site/index.html")
    _write_markdown(project / "index.md", re.sub(r"\]\((docs/[\w-]+)\.md", r"](#site/\1.html", text))


def _render(quarto: str, work: Path, language: str, run: tuple[str, ...]) -> Path:
    project, titles = work / language, {}
    shutil.copytree(THEME, project)
    lessons = project / "en" if language == "en" else project
    for path in lesson_paths():
        titles[path.name], notebook = lesson_page(path, language, work / "frames", path.name.startswith(run))
        _write_page(lessons / path.name, titles[path.name], notebook)
    if language == "en":
        _stage_english(project)
    else:
        _stage_translation(project, language, titles)
    subprocess.run(
        [quarto, "render", "--profile", language, "--no-execute", "--log-level", "warning"],
        cwd=project,
        check=True,
        env=os.environ | {"XDG_CACHE_HOME": str(work / f"cache-{language}")},  # two Quartos cannot share one
    )
    tune_search(project / "_site/search.json", language)
    return project / "_site"


def build(site: Path, run: tuple[str, ...] = ("",)) -> None:
    """Write the site. The lessons whose names start with one of `run` are run for their outputs and frames."""
    quarto = shutil.which("quarto") or sys.exit(
        "Quarto is not installed; see https://quarto.org/docs/get-started/"
    )
    with TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        (work := Path(folder).resolve()).joinpath("frames").mkdir()
        english, *others = pool.map(lambda language: _render(quarto, work, language, run), LANGUAGES)
        for name, part in [*zip(LANGUAGES[1:], others), ("frames", work / "frames")]:
            shutil.move(part, english / name)
        shutil.rmtree(site, ignore_errors=True)
        shutil.move(english, site)
    write_notebooks(site / "notebooks")
    resolve_links(site)
    if faults := faulty_links(site):
        sys.exit("Faulty links:\n" + "\n".join(faults))
