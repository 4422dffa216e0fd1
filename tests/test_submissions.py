"""`repair` and `summary` on faulty submissions of the worksheets that nbgrader released for 0.2.0."""

import json
import shutil

import nbformat
import pytest
from conftest import edit_notebook, snippet, unpack_released
from hypothesis import given, settings
from hypothesis import strategies as st
from nbgrader.nbgraderformat import MetadataValidator

from mnist_course.cli import main
from mnist_course.edition import assignment, repair, summarise
from mnist_course.edition.lessons import lesson_paths, make_edition, source_of
from mnist_course.edition.worksheet_repair import get_nbgrader_metadata, repair_cells
from mnist_course.exercises.cause import Report
from tools.properties import quick_property

ANSWER = "def negative(image):\n    return 255 - image"
OTHER_ANSWER = "def negative(image):\n    return 1 - image"
WORKSHEET = "week1/01_images.ipynb"


@pytest.fixture
def course(tmp_path):
    unpack_released("worksheets-0.2.0", tmp_path)
    (tmp_path / "release/week1/02_similarity.ko.ipynb").unlink()
    return tmp_path


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    directory = unpack_released("worksheets-0.2.0", tmp_path_factory.mktemp("course"))
    return json.loads((directory / "release" / WORKSHEET).read_bytes())


def submit(course, student, relative_path=WORKSHEET, answer=ANSWER):
    path = course / "submitted" / student / relative_path
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(course / "release" / WORKSHEET, path)
    with edit_notebook(path) as (_notebook, cells):
        cells["negative-answer"]["source"] = answer or cells["negative-answer"]["source"]
    return path


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def get_grade_ids(notebook):
    return [metadata["grade_id"] for metadata in map(get_nbgrader_metadata, notebook["cells"]) if metadata]


def read_repaired_answer(course, student):
    notebook = json.loads((course / "repaired" / student / WORKSHEET).read_bytes())
    return next(source_of(cell) for cell in notebook["cells"] if cell["id"] == "negative-answer")


@pytest.mark.parametrize(
    "relative_path",
    [
        "week1/01_images (1).ipynb",
        "week1/Copy of 01_images.ipynb",
        "week1/01_Images.IPYNB",
        "week1/01_images.ipynb.txt",
        "week1/숙제.ipynb",
        "week1/week1/01_images.ipynb",
        "Week 1/01_images.ipynb",
        "01_images.ipynb",
    ],
)
def test_a_worksheet_is_found_by_its_content(relative_path, course):
    submit(course, "a", relative_path)
    submitted = read_files(course / "submitted")
    assert repair("week1", course) == [("a", WORKSHEET, "repaired", f"It was submitted as {relative_path}.")]
    assert read_repaired_answer(course, "a") == ANSWER and read_files(course / "submitted") == submitted


@pytest.mark.parametrize(("first_answer", "status"), [(None, "repaired"), (OTHER_ANSWER, "unresolved")])
def test_of_two_files_only_an_unambiguous_one_is_copied(first_answer, status, course):
    submit(course, "a", answer=first_answer)
    repair("week1", course)
    submit(course, "a", "week1/01_images (1).ipynb")
    assert [result.status for result in repair("week1", course)] == [status]
    assert (course / "repaired/a" / WORKSHEET).exists() == (status == "repaired")
    assert status == "unresolved" or read_repaired_answer(course, "a") == ANSWER


def test_the_command_names_what_it_cannot_repair_and_copies_the_rest(course, capsys):
    submit(course, "clean").with_name("timestamp.txt").write_text("2025-01-01")
    submit(course, "damaged").write_text('{"cells": [')
    submit(course, "lesson").write_text(json.dumps(make_edition(lesson_paths()[0], "en")))
    submit(course, "zipped", "week1/work.zip").write_bytes(b"PK\x03\x04\xff")
    (course / "submitted/absent").mkdir()
    assert main(["repair", "week1", "--course", str(course)]) == 1
    out, err = capsys.readouterr()
    assert "Unresolved: damaged, lesson, zipped." in err and "clean" not in out
    assert "01_images.ipynb has none of the worksheet's cells" in out and "work.zip is not a notebook" in out
    assert f"absent, {WORKSHEET}: missing" in out
    assert {path.name for path in read_files(course / "repaired")} == {"01_images.ipynb", "timestamp.txt"}


def test_a_teachers_edit_of_the_copy_is_kept(course):
    submit(course, "a")
    assert repair("week1", course) == repair("week1", course) == []
    with edit_notebook(course / "repaired/a" / WORKSHEET) as (_notebook, cells):
        cells["negative-answer"]["source"] = OTHER_ANSWER
    assert "was edited" in repair("week1", course)[0].message
    assert read_repaired_answer(course, "a") == OTHER_ANSWER


@pytest.mark.parametrize(("name", "message"), [("week9", "no worksheet"), ("week1", "no submissions")])
def test_a_wrong_assignment_is_an_error(name, message, course):
    with pytest.raises(FileNotFoundError, match=message):
        repair(name, course)


@pytest.mark.parametrize(
    ("first", "second", "expected", "status"),
    [
        (ANSWER, ANSWER, [ANSWER], "repaired"),
        (ANSWER, None, [ANSWER], "repaired"),
        (None, ANSWER, [ANSWER], "repaired"),
        (ANSWER, "print(negative)", [ANSWER, "print(negative)"], "repaired"),
        (OTHER_ANSWER, ANSWER, [OTHER_ANSWER, ANSWER], "unresolved"),
    ],
)
def test_a_copied_answer_cell(first, second, expected, status, release):
    cells = release["cells"].copy()
    index = [cell["id"] for cell in cells].index("negative-answer")
    original = cells[index]
    cells[index : index + 1] = [original | {"source": text or original["source"]} for text in (first, second)]
    repaired, diagnostics = repair_cells(release | {"cells": cells}, release)
    assert [source_of(cell) for cell in repaired["cells"][index:]][: len(expected)] == expected
    assert len(repaired["cells"]) == len(release["cells"]) + len(expected) - 1
    assert [diagnostic.status for diagnostic in diagnostics] == [status]


def test_lost_metadata_and_a_deleted_check_are_restored(release):
    cells = [cell | {"metadata": {}} for cell in release["cells"] if cell["id"] != "negative-check"]
    repaired, diagnostics = repair_cells(release | {"cells": cells}, release)
    assert get_grade_ids(repaired) == get_grade_ids(release) and len(diagnostics) == 2


@settings(quick_property, max_examples=60)
@given(st.data())
def test_any_rearrangement_is_valid_for_nbgrader_and_loses_no_work(release, data):
    foreign = release["cells"][4] | {"metadata": {"nbgrader": {"grade_id": "other-answer", "solution": True}}}
    cells = data.draw(st.lists(st.sampled_from([*release["cells"][:7], foreign]), max_size=12))
    texts = st.sampled_from([ANSWER, OTHER_ANSWER, "print(1)", ""])
    cells = [cell | {"source": data.draw(texts)} if data.draw(st.booleans()) else cell for cell in cells]
    repaired, _diagnostics = repair_cells(release | {"cells": cells}, release)
    MetadataValidator().validate_nb(nbformat.reads(json.dumps(repaired), 4))
    assert {cell["id"] for cell in release["cells"] if "-check" in cell["id"]} <= set(get_grade_ids(repaired))
    work = set(map(source_of, cells)) - {"", *map(source_of, release["cells"])}
    assert work <= set(map(source_of, repaired["cells"]))
    assert repair_cells(repaired, release)[1] == []


def mark_as_passed(course, student):
    """Write what autograde would for a submission whose answers are all right."""
    path = course / "autograded" / student / WORKSHEET
    path.parent.mkdir(parents=True)
    shutil.copy(course / "submitted" / student / WORKSHEET, path)
    with edit_notebook(path) as (_notebook, cells):
        for cell_id in (cell_id for cell_id in cells if cell_id.endswith("-check")):
            report = Report("passed", "", f"images.{cell_id.removesuffix('-check')}")
            cells[cell_id]["outputs"] = [{"data": report._repr_mimebundle_()}]
    return path


def test_the_summary_names_each_unmarked_student_and_the_reason(course, capsys):
    for student in "marked", "resubmitted":
        submit(course, student)
        mark_as_passed(course, student)
    assert main(["summary", str(course)]) == 0 and capsys.readouterr().out == "Every exercise is passed.\n"

    submit(course, "resubmitted", answer=OTHER_ANSWER)
    submit(course, "renamed", "week1/01_images (1).ipynb")
    submit(course, "late")
    with edit_notebook(submit(course, "stripped")) as (_notebook, cells):
        cells["negative-check"]["metadata"] = {}  # the check runs, and nbgrader gives it no points
    mark_as_passed(course, "stripped")
    submit(course, "damaged").write_text("")
    (course / "submitted/absent").mkdir()
    causes = {finding.learners[0]: finding.cause for finding in summarise(course)}
    expected = {
        "resubmitted": "changed since it was marked",
        "renamed": "submitted as week1/01_images (1).ipynb. Run mnist-course repair",
        "stripped": "metadata was missing",
        "late": "has not run on it",
        "damaged": "is damaged",
        "absent": "not submitted",
    }
    assert causes.keys() == expected.keys() and all(expected[name] in causes[name] for name in causes)
    assert main(["summary", str(course)]) == 0
    out = capsys.readouterr().out
    assert out.startswith(f"{WORKSHEET}: 6 of 7 not marked\n") and "Every exercise" not in out


def test_an_assignment_with_only_unusable_submissions_is_not_skipped(course):
    submit(course, "a")
    mark_as_passed(course, "a")
    shutil.copytree(course / "release/week1", course / "release/week2")
    assert summarise(course) == []
    submit(course, "a", "week2/01_images.ipynb").write_text("")
    assert [(finding.exercise, finding.mistake, finding.learners) for finding in summarise(course)] == [
        ("week2/01_images.ipynb", "not-marked", ["a"])
    ]


def test_a_check_that_ran_for_nobody_is_not_passed(course):
    submit(course, "only")
    with edit_notebook(mark_as_passed(course, "only")) as (_notebook, cells):
        cells["negative-check"]["outputs"] = []
    assert [(finding.exercise, finding.mistake) for finding in summarise(course)] == [
        ("images.negative", "not-run")
    ]


def test_an_instructors_check_that_ran_for_nobody_is_not_passed(course):
    (course / "my-own.py").write_text(snippet("teaching.md", "# mine.py"))
    submit(course, "only")
    assignment(course / "my-own.py", mark_as_passed(course, "only").parent, "en")
    assert [(finding.exercise, finding.mistake) for finding in summarise(course)] == [
        ("my_own.darkest_row", "not-run")
    ]


def test_in_a_plain_directory_a_learner_without_results_is_named(course):
    submit(course, "a")
    mark_as_passed(course, "a")
    directory = (course / "autograded").rename(course / "collected")
    (directory / "b").mkdir()
    assert [(finding.mistake, finding.learners) for finding in summarise(directory)] == [
        ("not-marked", ["b"])
    ]
