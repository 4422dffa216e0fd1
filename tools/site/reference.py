"""The site's reference: one page for each module, from its notebook in nbs/api and its exported code."""

import ast
import json
import re
from pathlib import Path

from mnist_course.edition.lessons import Cell, Notebook, source_of, text_cell
from tools import ROOT

DIRECTED = re.compile(r"#\| (export|hide|default_exp)")


def api_paths() -> list[Path]:
    """The reference notebooks."""
    return sorted(path for path in ROOT.glob("nbs/api/**/*.ipynb") if path.parent.name[0] != ".")


def _cells(path: Path) -> list[Cell]:
    return json.loads(path.read_bytes())["cells"]


def _outline(node: ast.stmt, lines: list[str]) -> str:
    """A definition as its source has it, without the bodies of functions or the private methods."""
    decorators = getattr(node, "decorator_list", [])
    start = min(part.lineno for part in [node, *decorators]) - 1
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return "\n".join(lines[start : node.end_lineno])
    first, described = node.body[0], bool(ast.get_docstring(node))
    body = min(part.lineno for part in [first, *getattr(first, "decorator_list", [])]) - 1
    head = "\n".join(lines[start : first.end_lineno if described else body])
    if isinstance(node, ast.FunctionDef):
        return head if described else f"{head} ..."
    return "\n\n".join([head, *(_outline(member, lines) for member in node.body if _name(member))])


def _name(node: ast.stmt) -> str | None:
    """The public name that a statement defines, if any."""
    match node:
        case (
            ast.FunctionDef(name=name)
            | ast.ClassDef(name=name)
            | ast.Assign(targets=[ast.Name(id=name)])
            | ast.AnnAssign(target=ast.Name(id=name))
        ) if name[0] != "_" or name in ("__init__", "__call__"):
            return name
    return None


def _described(source: str, seen: set[str]) -> list[Cell]:
    """A heading and an outline for each public piece of some exported code."""
    cells = []
    for node in ast.parse(source).body:
        if (name := _name(node)) and name not in seen:
            seen.add(name)
            outline = _outline(node, source.splitlines())
            cells.append(text_cell(f"about-{name}", f"## {name}\n\n```python\n{outline}\n```"))
    return cells


def _page(module: Path, notebook: Path) -> Notebook:
    """The notebook that starts a module, without its code. Whatever a lesson adds goes before the examples."""
    code, seen = module.read_text(encoding="utf-8"), set[str]()
    title, *rest = _cells(notebook)
    _heading, summary, *paragraphs = source_of(title).split("\n\n")
    if notebook.parent.name == "lessons":
        paragraphs, rest = [], []
    up = "../" * len(module.relative_to(ROOT / "mnist_course").parts)
    for lesson in sorted(set(re.findall(r"nbs/lessons/(\S+ipynb)", code))):
        paragraphs.append(f"[Lesson {int(lesson[:2])}]({up}en/{lesson}) builds and explains this code.")
    cells = [text_cell("about", "\n\n".join([summary.removeprefix("> "), *paragraphs]))]
    if "nbs/lessons/" in code:
        cells += _described(code, seen) + ([text_cell("examples", "## Examples")] if rest else [])
    for cell in rest:
        source = source_of(cell)
        if cell["cell_type"] == "markdown":
            cells.append(text_cell(cell["id"], source.removeprefix("#| export\n")))
        elif source.startswith("#| export"):
            cells += _described(source, seen)
        elif not DIRECTED.match(source):
            cells.append(cell)
    return json.loads(notebook.read_bytes()) | {"cells": cells}


def reference_pages() -> dict[str, tuple[str, Notebook]]:
    """Each module's page and title, by its path within the reference. The lessons' exercises have none."""
    pages = {}
    for module in sorted(ROOT.glob("mnist_course/**/*.py")):
        origin = re.search(
            r"File to edit: \S*(nbs/(?:api|lessons)/\S+ipynb)", module.read_text(encoding="utf-8")
        )
        if origin and module.stem != "__main__":
            name = module.relative_to(ROOT / "mnist_course").with_suffix(".ipynb").as_posix()
            title = ".".join(module.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
            pages[name.replace("__init__", "index")] = title, _page(module, ROOT / origin[1])
    return pages
