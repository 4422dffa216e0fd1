"""A whole round with the real nbgrader, by the commands in docs/teaching.md."""

import csv
import json
import os
import shlex
import shutil
import subprocess

import pytest
from conftest import edit_notebook, snippet

from mnist_course.cli import main
from mnist_course.edition import assignment, summarise
from mnist_course.edition.lessons import lesson_number, lesson_paths, source_of
from mnist_course.exercises import training
from tools import script
from tools.exercise_cells import exercises_of

SECRET = "sum(dim=1).argmax()"
WRONG = {
    "count_steps": "def count_steps(examples, batch_size, epochs):\n    return examples // batch_size * epochs",
    "darkest_row": "def darkest_row(image):\n    return image.sum(0).argmax()",
    "deal": "def deal(x y): pass",
}
ENDLESS = {"count_steps": "def count_steps(*sizes):\n    while True:\n        print('again')"}


def run(lines, folder, returncode=0):
    env = os.environ | {"JUPYTER_CONFIG_DIR": str(folder / ".jupyter"), "PYTHONUTF8": "1"}
    # As when it is activated: nbgrader starts alembic by name.
    env["PATH"] = script("") + os.pathsep + env["PATH"]
    for line in lines.splitlines():
        program, *args = shlex.split(line)
        done = subprocess.run(
            [script(program), *args], cwd=folder, env=env, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == returncode, done.stderr
    return done.stdout


def hand_in(folder, name, answers):
    for path in shutil.copytree(folder / "release/week1", folder / "submitted" / name / "week1").glob(
        "*.ipynb"
    ):
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = answers.get(cell["id"].removesuffix("-answer"), cell["source"])
        path.write_text(json.dumps(notebook))


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    (folder / "mine.py").write_text(snippet("teaching.md", "# mine.py"))
    run(snippet("teaching.md", "generate_assignment").replace("1 2 ", "6 mine.py "), folder)
    right = {name: exercise.source for name, exercise in exercises_of(lesson_paths()[5]).items()}
    right["darkest_row"] = (
        "def darkest_row(image):\n    return max(range(len(image)), key=lambda row: image[row].sum())"
    )
    for name, answers in {"right": right, "=wrong": WRONG, "007": right | ENDLESS}.items():
        hand_in(folder, name, answers)
    (folder / "printed").write_text(
        run(snippet("teaching.md", "nbgrader autograde"), folder), encoding="utf-8"
    )
    return folder


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_the_release_has_no_solution_and_keeps_the_bugs(marked):
    cells = [
        cell for path in marked.glob("release/week1/*") for cell in json.loads(path.read_bytes())["cells"]
    ]
    text = "\n".join(map(source_of, cells))
    assert SECRET not in text and "mine.py" not in text and "torch.randperm(len(x))" not in text
    assert "batches * epochs" not in text and "self.lr *=" not in text
    assert "order = torch.arange(len(x))" in text


@pytest.mark.slow
def test_the_marks(marked):
    assert {row["student_id"]: (row["score"], row["max_score"]) for row in rows(marked / "marks.csv")} == {
        "right": ("14.0", "14.0"),
        "=wrong": ("0.0", "14.0"),
        "007": ("13.0", "14.0"),
    }


@pytest.mark.slow
def test_the_feedback_names_the_cause_and_hides_the_solution(marked):
    pages = {
        path.relative_to(marked / "feedback").as_posix(): path.read_text("utf-8")
        for path in marked.glob("feedback/**/*.html")
    }
    assert "dropped the last, short batch" in pages["=wrong/week1/06_training_loop.html"]
    assert "never ends" in pages["007/week1/06_training_loop.html"]
    assert "darkest column" in pages["=wrong/week1/mine.html"]
    assert "argmax" not in pages["right/week1/mine.html"]


@pytest.mark.slow
def test_the_summary(marked):
    found = {(row["exercise"], row["mistake"]): row for row in rows(marked / "summary.csv")}
    assert found["training.count_steps", "never-ends"]["learners"] == "'007"
    assert found["training.count_steps", "you-dropped-the-last-short-batch"]["learners"] == "'=wrong"
    assert {
        ("training.deal", "not-run"),
        ("training.take_steps", "not-tried"),
        ("mine.darkest_row", "that-is-the-darkest-column"),
    } < set(found)
    assert (marked / "printed").read_text("utf-8").startswith("training.count_steps: 2 of 3 failed\n")
    assert summarise(marked / "autograded", marked / "summary.csv") == summarise(marked)
    with pytest.raises(FileExistsError, match="not a summary"):
        summarise(marked, marked / "marks.csv")
    with pytest.raises(ValueError, match="autograde"):
        summarise(marked / "submitted")


@pytest.mark.slow
def test_faulty_submissions_are_named_and_then_marked_from_the_repaired_copy(tmp_path):
    run(snippet("teaching.md", "generate_assignment").replace("1 2 ", "9 "), tmp_path)
    solutions = {name: exercise.source for name, exercise in exercises_of(lesson_paths()[8]).items()}
    for student in "a-clean", "b-renamed", "c-copied":
        hand_in(tmp_path, student, solutions)
    path = tmp_path / "submitted/b-renamed/week1/09_neurons.ipynb"
    path.rename(path.with_stem("09_neurons (1)"))
    with edit_notebook(tmp_path / "submitted/c-copied/week1/09_neurons.ipynb") as (notebook, cells):
        notebook["cells"].append(cells["count_weights-answer"] | {"id": "pasted"})
    run("nbgrader db student add d-absent", tmp_path)

    run("nbgrader autograde week1", tmp_path, returncode=1)
    causes = {finding.learners[0]: finding.cause for finding in summarise(tmp_path)}
    assert causes.keys() == {"b-renamed", "c-copied", "d-absent"}
    assert "09_neurons (1).ipynb" in causes["b-renamed"] and "was copied" in causes["c-copied"]

    output = run(
        snippet("teaching.md", "nbgrader autograde").replace("=repaired", "=repaired --force"), tmp_path
    )
    scores = {row["student_id"]: float(row["score"]) for row in rows(tmp_path / "marks.csv")}
    assert scores == dict.fromkeys(["a-clean", "b-renamed", "c-copied"], len(solutions)) | {"d-absent": 0}
    assert output == "week1/09_neurons.ipynb: 1 of 4 not marked\n    1  d-absent: It was not submitted.\n"


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "ko"])
def test_every_source_notebook_passes_its_own_checks(language, tmp_path, capsys):
    for path in assignment([lesson_number(path) or "primer" for path in lesson_paths()], tmp_path, language):
        namespace = {}
        for cell in json.loads(path.read_bytes())["cells"]:
            if cell["cell_type"] == "code":
                exec(source_of(cell), namespace)  # a graded cell raises unless it passes
    assert capsys.readouterr().out.count("✓") == sum(len(exercises_of(path)) for path in lesson_paths())
    assert training.deal.latest.status == "passed"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("99 --out new", "no lesson '99'"),
        ("absent.py --out new", "no Python file"),
        ("empty.py --out new", "defines no exercise"),
        ("broken.py --out new", "SyntaxError"),
        ("mine.py --out .", "keep it elsewhere"),
        ("2 1 --out edited", "has been edited"),
    ],
)
def test_a_faulty_assignment_writes_nothing(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in {
        "empty.py": "",
        "broken.py": "def",
        "mine.py": snippet("teaching.md", "# mine.py"),
    }.items():
        (tmp_path / name).write_text(text)
    (path,) = assignment("01_images", "edited") and assignment(1, "edited")  # an untouched one is replaced
    path.write_bytes(path.read_bytes().replace(b'"points": 1', b'"points": 5'))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.ipynb")}
    assert main(["assignment", *words.split()]) == 1 and cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.ipynb")} == before


@pytest.mark.parametrize(
    "edit",
    [
        lambda notebook, cell: cell["metadata"].update(tags=["hard"]),
        lambda notebook, cell: cell["metadata"]["nbgrader"].update(locked=True),
        lambda notebook, cell: cell.update(cell_type="raw"),
        lambda notebook, cell: cell.update(attachments={"a.png": {}}),
        lambda notebook, cell: notebook["metadata"]["kernelspec"].update(name="class-kernel"),
        lambda notebook, cell: notebook["metadata"]["kernelspec"].update(display_name="Our class"),
        lambda notebook, cell: notebook["metadata"].update(authors=[]),
    ],
)
def test_edited_metadata_is_never_overwritten(edit, tmp_path):
    (path,) = assignment(1, tmp_path, "en")
    with edit_notebook(path) as (notebook, cells):
        edit(notebook, cells["negative-answer"])
    edited = path.read_bytes()
    with pytest.raises(FileExistsError, match="has been edited"):
        assignment(1, tmp_path, "en")
    assert path.read_bytes() == edited


def test_a_worksheet_that_was_only_run_and_saved_is_replaced(tmp_path):
    (path,) = assignment(1, tmp_path, "en")
    original = path.read_bytes()
    with edit_notebook(path) as (notebook, cells):
        notebook["metadata"]["kernelspec"]["display_name"] = "Python 3 (ipykernel)"
        notebook["metadata"]["language_info"] = {"name": "python"}
        cells["start"]["execution_count"] = 1
    assignment(1, tmp_path, "en")
    assert path.read_bytes() == original
