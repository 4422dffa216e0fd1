"""Progress, from lessons that a real kernel has run."""

import json

import nbformat
import pytest
from conftest import edit_notebook, unpack_old_copy, unpack_released
from hypothesis import given, settings
from hypothesis import strategies as st
from nbclient import NotebookClient

from mnist_course.cli import main
from mnist_course.edition import init, progress
from mnist_course.edition.check_log import select_latest
from tools.properties import quick_property
from tools.solving import solved

ANSWERS = {
    "spread-stub": "def spread(images):\n    return (images - images.mean(0)).abs().mean(0)",
    "largest_gap-stub": "def largest_gap(a, b):\n    exit()",
}


def answer(path, only=None):
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        cell.source = ANSWERS.get(cell.id, cell.source)
    notebook.cells = [cell for cell in notebook.cells if not only or cell.id in only]
    return notebook


@pytest.mark.slow
def test_the_last_cell_and_the_command_agree_and_outlive_the_kernel(tmp_path, capsys):
    path = init(tmp_path, "en")[1]
    nbformat.write(NotebookClient(answer(path)).execute(cwd=tmp_path), path)
    after_a_restart = NotebookClient(answer(path, {"342fae4e", "progress"}))
    after_a_restart.nb.cells[0].source += "\nfrom mnist_course.exercises import similarity as exercises"
    for notebook in nbformat.read(path, 4), after_a_restart.execute(cwd=tmp_path):
        (table,) = (cell.outputs[0].data["text/markdown"] for cell in notebook.cells if cell.id == "progress")
        assert "passed 1 of this lesson's 3" in table and "go back to *a third distance*" in table

    assert main(["progress", str(tmp_path), "--json"]) == main(["progress", str(tmp_path)]) == 0
    line, *text = capsys.readouterr().out.splitlines()
    fields = json.loads(line)
    assert (fields["passed"], fields["tried"], fields["next"]) == (1, 1, "images.negative")
    assert [(row["status"], row["mistake"]) for row in fields["exercises"] if row["lesson"] == 2] == [
        ("passed", None),
        ("tried", "exit"),
        ("untouched", None),
    ]
    assert text[1] == "Lesson  2: 1 passed, 1 tried, 1 untouched" and "a negative" in text[-1]


def test_old_answers_count_as_tried_and_a_broken_lesson_is_named(tmp_path, capsys):
    path = unpack_old_copy(tmp_path) / "02_similarity.ko.ipynb"
    nbformat.write(answer(path), path)
    (tmp_path / "03_broadcasting.ipynb").write_text("{")
    tried = [standing.exercise for standing in progress(tmp_path) if standing.status != "untouched"]
    assert (
        tried == ["similarity.spread", "similarity.largest_gap"]
        and "03_broadcasting" in capsys.readouterr().err
    )


def test_a_folder_without_lessons_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="no lessons in"):
        progress(tmp_path)


def get_statuses(directory, lesson_number):
    return [row.status for row in progress(directory) if row.lesson == lesson_number]


def clear_outputs(path):
    with edit_notebook(path) as (notebook, _cells):
        for cell in notebook["cells"]:
            cell.update({"outputs": []} if "outputs" in cell else {})


@pytest.mark.slow
def test_a_pass_stands_for_as_long_as_its_answer_is_unchanged(tmp_path):
    path = init(tmp_path, "en")[1]
    notebook = nbformat.from_dict(solved(json.loads(path.read_bytes())))
    cells = {cell.id: cell for cell in notebook.cells}
    cells["spread-stub"].source = answer_source = f"\n{cells['spread-stub'].source}%time 1 + 1"
    nbformat.write(NotebookClient(notebook).execute(cwd=tmp_path), path)
    clear_outputs(path)
    assert get_statuses(tmp_path, 2) == ["passed"] * 3

    for source, status in (answer_source.replace("abs()", "square()"), "tried"), (answer_source, "passed"):
        with edit_notebook(path) as (_notebook, cells):
            cells["spread-stub"]["source"] = source
        assert get_statuses(tmp_path, 2) == [status, "passed", "passed"]

    path.unlink()
    init(tmp_path, "en")
    assert get_statuses(tmp_path, 2) == ["untouched"] * 3


@pytest.mark.slow
def test_redefining_an_answer_ends_its_pass_in_the_running_kernel(tmp_path):
    sources = [
        "from mnist_course.lesson import show_progress\nfrom mnist_course.exercises import images",
        "def negative(image):\n    return 255 - image",
        "images.negative.check(negative)",
        "show_progress(images)",
        "def negative(image):\n    return 1 - image",
        "show_progress(images)",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    cells = NotebookClient(notebook).execute(cwd=tmp_path).cells
    before, after = (cells[index].outputs[0].data["text/markdown"] for index in (3, 5))
    assert "passed 1 of" in before and "passed 0 of" in after


def test_passes_of_release_0_2_outlast_their_outputs_but_not_an_edit(tmp_path):
    path = unpack_released("my-lessons-0.2.0", tmp_path) / "01_images.ipynb"
    assert get_statuses(tmp_path, 1) == ["passed"] * 4
    init(tmp_path, "en")
    with edit_notebook(path) as (_notebook, cells):
        cells["negative-stub"]["source"] = "def negative(image):\n    return 255 -"
    init(tmp_path, "en")
    assert get_statuses(tmp_path, 1) == ["tried"] + ["passed"] * 3
    clear_outputs(path)
    assert get_statuses(tmp_path, 1) == ["tried"] + ["passed"] * 3


def test_a_damaged_log_line_is_skipped(tmp_path):
    path = unpack_released("my-lessons-0.2.0", tmp_path) / "01_images.ipynb"
    (tmp_path / ".checks.jsonl").write_bytes(b'\xff\n[]\n{"version": 1}\n{"version": 1, "exer\n')
    init(tmp_path, "en")
    clear_outputs(path)
    assert get_statuses(tmp_path, 1) == ["passed"] * 4


@settings(quick_property, max_examples=200)
@given(st.lists(st.sampled_from(["passed", "wrong", "error", "untried"])))
def test_only_a_wrong_result_cancels_a_pass_of_the_same_answer(statuses):
    latest = select_latest({"exercise": "a.b", "answer": "digest", "status": status} for status in statuses)
    verdicts = [status for status in statuses if status in ("passed", "wrong")]
    assert (latest.get("a.b", {}).get("status") == "passed") == (verdicts[-1:] == ["passed"])
