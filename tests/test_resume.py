"""Which cell `lab` opens at, from the saved file alone."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import edit_notebook

from mnist_course.edition.contents import LessonContents
from mnist_course.edition.copies import write_copy
from mnist_course.edition.lessons import lesson_paths, make_edition
from mnist_course.edition.resume import find_last_cell


@pytest.fixture
def path(tmp_path):
    write_copy(path := tmp_path / "01_images.ipynb", make_edition(lesson_paths()[0], "en"))
    return path


def test_timestamps_outrank_the_counts_of_an_earlier_kernel(path):
    with edit_notebook(path) as (_notebook, cells):
        for cell_id, count, time in ("progress", 40, "10:00:00.5Z"), ("negative-stub", 3, "20:00:00+09:00"):
            cells[cell_id]["execution_count"] = count
            cells[cell_id]["metadata"]["execution"] = {"iopub.execute_input": f"2025-01-01T{time}"}
        cells["middle-stub"]["metadata"]["execution"] = {"iopub.execute_input": "not a time"}
    assert find_last_cell(path) == "negative-stub"


@pytest.mark.parametrize(
    ("counts", "index"), [([1, 2, 3], 2), ([1, 9, 3, 4], 1), ([1, 2, 5, 6, 5, 6, 7, 40], 3)]
)
def test_without_timestamps_a_repeated_count_marks_an_earlier_kernel(counts, index, path):
    with edit_notebook(path) as (notebook, _cells):
        code_cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        for cell, count in zip(code_cells, counts):
            cell["execution_count"] = count
    assert find_last_cell(path) == code_cells[index]["id"]


def save(path, notebook):
    model = {"type": "notebook", "content": json.loads(json.dumps(notebook))}
    with ThreadPoolExecutor(1) as pool:  # Playwright's event loop may be running in this thread
        pool.submit(
            asyncio.run, LessonContents(root_dir=str(path.parent)).save(model, f"/{path.name}")
        ).result()


def test_the_server_records_an_edit_and_keeps_it_through_later_saves(path):
    with edit_notebook(path) as (notebook, cells):
        cells["progress"]["execution_count"] = 40
    cells["negative-stub"]["source"] = "half an answer"
    save(path, notebook)
    save(path, notebook)
    assert find_last_cell(path) == "negative-stub"


def test_a_damaged_file_does_not_prevent_a_save(path):
    notebook = json.loads(path.read_bytes())
    path.write_text("{")
    save(path, notebook)
    assert find_last_cell(path) is None
