"""A notebook for each lesson and language that installs the course by itself, for Colab and for download."""

import os
import re
from itertools import product
from pathlib import Path

from mnist_course.edition.copies import write_copy
from mnist_course.edition.lessons import Cell, copy_name, lesson_paths, make_edition, source_of, text_cell
from mnist_course.settings import LANGUAGES
from mnist_course.support.language import translator

BRANCH = "colab"  # the site's workflow pushes the notebooks there
_TO_A_LESSON = re.compile(r"(?<=\]\()[\w.]+\.ipynb")


def colab_address(name: str) -> str | None:
    """Where Colab opens the notebook `name`, if the repository is known."""
    repository = os.environ.get("GITHUB_REPOSITORY")
    return (
        f"https://colab.research.google.com/github/{repository}/blob/{BRANCH}/{name}" if repository else None
    )


def _install(language: str) -> str:
    """The package comes from the commit that the notebook was written from, so that the two agree."""
    _, repository, commit = translator(language), *map(os.environ.get, ("GITHUB_REPOSITORY", "GITHUB_SHA"))
    if repository:
        about = _("Install the course. Where it is installed already, skip this cell.")
        return f"# {about}\n%pip install -q git+https://github.com/{repository}" + (
            f"@{commit}" if commit else ""
        )
    about = _(
        "Put the path of the course's folder here. Where the course is installed already, skip this cell."
    )
    return f'# {about}\n%pip install -q "path/to/mnist-course"'


def _opening(language: str) -> list[Cell]:
    _ = translator(language)
    note = _(
        "In Colab, choose *File → Save a copy in Drive* to keep your answers. Where a lesson says *Kernel* or *Run*, use the *Runtime* menu. What it says about JupyterLab and `python run.py` applies only if you install the course on your own computer."
    )
    code: Cell = {"cell_type": "code", "outputs": [], "execution_count": None}
    return [text_cell("install", _install(language)) | code, text_cell("in-colab", note)]


def write_notebooks(folder: Path) -> None:
    folder.mkdir()
    for language, path in product(LANGUAGES, lesson_paths()):
        notebook = make_edition(path, language)
        for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "markdown"):
            # Colab cannot follow a link to a file beside the notebook.
            text = _TO_A_LESSON.sub(lambda link: colab_address(link[0]) or link[0], source_of(cell))
            cell["source"] = text.splitlines(keepends=True)
        cells = [*_opening(language), *notebook["cells"]]
        write_copy(folder / copy_name(path, language), notebook | {"cells": cells})
