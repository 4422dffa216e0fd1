"""`python run.py test --quick` runs the changed notebooks, and only those."""

import subprocess

import nbformat
import pytest

from tools.test import find_changed_notebooks, run_notebooks


def write_notebook(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), path)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[project]\nname = "example"\n[tool.nbdev]\n')
    for name in "a/same", "b/same", "deleted":
        write_notebook(tmp_path / f"nbs/{name}.ipynb", "assert False")
    identity = "-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false"
    for command in "init -q", "add .", f"{identity} commit -qm test":
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    return tmp_path


def test_edited_and_new_notebooks_are_found(project):
    assert find_changed_notebooks(project) == []
    for name in "a/same", "새 (1)":
        write_notebook(project / f"nbs/{name}.ipynb", "pass")
    (project / "nbs/deleted.ipynb").unlink()
    assert find_changed_notebooks(project) == ["nbs/a/same.ipynb", "nbs/새 (1).ipynb"]


@pytest.mark.slow
def test_only_the_given_notebooks_run(project):
    write_notebook(project / "nbs/a/same.ipynb", "pass")
    run_notebooks(["nbs/a/same.ipynb"], project)
    with pytest.raises(SystemExit, match="Failed: nbdev-test"):
        run_notebooks(["nbs/b/same.ipynb"], project)
