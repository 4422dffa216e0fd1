"""Learners' copies, real ones from release 0.1.0 among them, follow the course and keep their work."""

import json
import os
import pkgutil
import re
import shutil
import subprocess
from itertools import product
from pathlib import Path
from unittest.mock import Mock

import nbformat
import pytest
from conftest import unpack_old_copy
from hypothesis import given, settings
from hypothesis import strategies as st

from mnist_course.edition import init
from mnist_course.edition.copies import unversioned, update_copy
from mnist_course.edition.lessons import copy_name, lesson_paths, make_edition, source_of
from mnist_course.edition.merge import fingerprints, merge
from mnist_course.edition.resume import where_to_resume
from mnist_course.support.files import FileChanged, bundled
from tools import script
from tools.properties import quick_property

each_language = pytest.mark.parametrize("language", ["en", "ko"])


@pytest.fixture
def old(tmp_path):
    return unpack_old_copy(tmp_path / "my-lessons")


@pytest.fixture
def course(tmp_path, monkeypatch):
    """The source of lesson 1, in a copy of the course that a test may change."""
    shutil.copytree(bundled("nbs/lessons"), tmp_path / "course")
    monkeypatch.setattr("mnist_course.edition.lessons.bundled", lambda name: tmp_path / "course")
    return tmp_path / "course/01_images.ipynb"


def code(name, text):
    return {
        "cell_type": "code",
        "id": name,
        "metadata": {},
        "source": text,
        "outputs": [],
        "execution_count": None,
    }


def cells_of(path):
    return json.loads(path.read_bytes())["cells"]


def texts(cells, kind=None):
    return [source_of(cell) for cell in cells if kind in (None, cell["cell_type"])]


def edit(path, changes=None, after=None):
    """Rewrite cells by id (None deletes one), add cells `after` others, and save as Jupyter does."""
    notebook, cells = json.loads(path.read_bytes()), []
    for cell in notebook["cells"]:
        text = (changes or {}).get(cell["id"], cell["source"])
        cells += [] if text is None else [cell | {"source": text}]
        cells += [after[cell["id"]]] if cell["id"] in (after or {}) else []
    path.write_text(json.dumps(notebook | {"cells": cells}, sort_keys=True))


def snapshot(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()
    }


def test_the_shipped_fingerprints_are_those_of_the_real_copies(old):
    assert {path.name: fingerprints(cells_of(path)) for path in old.glob("*.ipynb")} == {
        name: marks for name, marks in unversioned().items() if name != "glossary.md"
    }


def test_untouched_old_copies_become_fresh_ones_in_both_languages(old, capsys):
    before = snapshot(old)
    init(old, "en")
    changed = [path for path in before if path.suffix == ".ipynb" and path.read_bytes() != before[path][0]]
    assert len(capsys.readouterr().out.splitlines()) == len(list(old.glob("backups/*"))) == len(changed) > 0
    for lesson in lesson_paths():
        for language in "en", "ko":
            path = old / copy_name(lesson, language)
            if language == "ko" and path not in before:
                continue  # new lessons come in the language that was asked for
            assert cells_of(path) == make_edition(lesson, language)["cells"]
            assert (
                path not in changed or (old / f"backups/{path.stem}.1.ipynb").read_bytes() == before[path][0]
            )
    init(old, "ko")
    after = snapshot(old)
    init(old, "en"), init(old, "ko")
    assert snapshot(old) == after and capsys.readouterr() == ("", "")


def test_every_old_answer_stays_and_finds_the_names_that_it_uses(old):
    answers = {}
    for path in old.glob("*.ipynb"):
        answers[path] = {
            cell["id"].replace("-help", "-stub"): re.search(
                r"```python\n(.*)```", source_of(cell), re.DOTALL
            )[1]
            for cell in cells_of(path)
            if cell["id"].endswith("-help")
        }
        edit(path, answers[path])
    init(old, "en")
    for path, wanted in answers.items():
        assert {c["id"]: source_of(c) for c in cells_of(path) if c["id"] in wanted} == wanted
        nbformat.validate(json.loads(path.read_bytes()))
    line = [script("ruff"), "check", "--isolated", "--no-cache", "--select", "F821", *answers]
    undefined = subprocess.run(line, capture_output=True, text=True)
    assert undefined.returncode == 0, undefined.stdout


@each_language
@pytest.mark.parametrize("versioned", [False, True])
@pytest.mark.slow
def test_an_edited_copy_follows_a_changed_course(language, versioned, old, course, capsys):
    if versioned:
        init(old, "en")
    path, answer = old / copy_name(course, language), "def negative(image):\n    return 255 - image"
    edit(
        path,
        {
            "negative-stub": answer,
            "b124e24f": "print('```')  # edited, and changed by the course",
            "5511d872": "edited_and_dropped()",
            "41b4144e": "edited_only()",
            "773ce502": None,
            "20e8e60a": None,
        },
        {"1ffc5681": code("mine", "my_own()")},
    )
    changes = {"negative-stub": "new_stub()", "b124e24f": "corrected()", "55230aae": "also_corrected()"}
    dropped = {"5511d872": None, "1ffc5681": None}
    edit(course, changes | dropped | {"20e8e60a": "back_again()"}, {"9808cefb": code("new", "arrived()")})
    previous = path.read_bytes()
    capsys.readouterr()
    init(old, "en")

    cells = cells_of(path)
    names, running = [cell["id"] for cell in cells], texts(cells, "code")
    assert {answer, "corrected()", "also_corrected()", "edited_only()", "my_own()", "back_again()"} <= set(
        running
    )
    assert not any(re.search("new_stub|```|edited_and_dropped", text) for text in running)
    assert not {"5511d872", "1ffc5681", "773ce502"} & set(names)
    assert names[names.index("9808cefb") :][:5] == ["9808cefb", "new", "d993b906", "mine", "bcdf4766"]
    for before, mine in ("b124e24f", "````python\nprint('```')"), ("9cdb1487", "edited_and_dropped()"):
        note, _blank, kept = source_of(cells[names.index(before) + 1]).split("\n", 2)
        assert mine in kept and ("고치신" if language == "ko" else "you had edited") in note
    nbformat.validate(json.loads(path.read_bytes()))

    (line,) = (line for line in capsys.readouterr().out.splitlines() if f"Updated {path.name}" in line)
    assert "2 of your edits" in line and (old / line.split()[-1].rstrip(".")).read_bytes() == previous
    after = snapshot(old)
    init(old, "en")
    assert snapshot(old) == after


def test_a_copy_whose_editor_dropped_the_ids_is_recognised(old):
    path = old / "06_training_loop.ipynb"  # which has two cells with the same text
    notebook = json.loads(path.read_bytes())
    cells = [{key: value for key, value in cell.items() if key != "id"} for cell in notebook["cells"]]
    path.write_text("\ufeff" + json.dumps(notebook | {"cells": cells, "nbformat_minor": 0}), encoding="utf-8")
    init(old, "en")
    assert texts(cells_of(path)) == texts(make_edition(lesson_paths()[5], "en")["cells"])
    nbformat.validate(json.loads(path.read_bytes()))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not valid JSON"),
        ('<<<<<<< HEAD\n{"cells": [', "not valid JSON"),
        ("[]", "not a notebook"),
        ('{"metadata": {}, "cells": [{"source": 1}]}', "not a notebook"),
        (json.dumps({"metadata": {}, "cells": [code("a", "mine")]}), "none of the lesson's cells"),
        ('{"metadata": {"mnist_course": {"version": 99}}}', "newer"),
    ],
)
@pytest.mark.slow
def test_a_copy_that_cannot_be_updated_is_named_and_left_alone(content, cause, old, capsys):
    (path := old / "03_broadcasting.ipynb").write_text(content)
    lessons = init(old, "en")
    out, err = capsys.readouterr()
    assert path.read_text() == content and re.fullmatch(
        f".*{path.name} was left as it is: .*{cause}.*\n", err
    )
    assert "04_gradient_descent.ipynb" in out and where_to_resume(lessons) == "01_images.ipynb"


def test_a_glossary_that_cannot_be_read_stops_nothing(old, capsys):
    (old / "glossary.md").unlink()
    (old / "glossary.md").mkdir()
    init(old, "en")
    out, err = capsys.readouterr()
    assert "glossary.md was left as it is" in err and "01_images.ipynb" in out


def test_nothing_is_updated_without_a_backup(old, capsys):
    (old / "backups").write_text("a file of the learner's")
    before = (old / "01_images.ipynb").read_bytes()
    init(old, "en")
    assert (old / "01_images.ipynb").read_bytes() == before and "backups" in capsys.readouterr().err


def save_in_place(path, content):
    path.write_bytes(content)


def save_by_rename(path, content):
    path.with_suffix(".new").write_bytes(content)
    path.with_suffix(".new").replace(path)


@pytest.mark.parametrize(
    ("target", "save"),
    [
        *product(
            ["mnist_course.edition.copies.merge", "os.fsync", "os.link"], [save_in_place, save_by_rename]
        ),
        ("pathlib.Path.replace", save_in_place),  # after the last comparison
    ],
)
def test_a_save_during_an_update_is_kept(target, save, old, monkeypatch):
    path = old / "01_images.ipynb"
    original = path.read_bytes()
    saved = original.replace(b"raise NotImplementedError", b"return 'saved meanwhile'")
    function, saves = pkgutil.resolve_name(target), []

    def save_then_call(*arguments):
        is_backup = any("backups" in argument.parts for argument in arguments if isinstance(argument, Path))
        if not saves and not is_backup:
            saves.append(save(path, saved))
        return function(*arguments)

    monkeypatch.setattr(target, save_then_call)
    with pytest.raises(FileChanged, match="saved 01_images.ipynb meanwhile"):
        update_copy(path, lesson_paths()[0], "en")
    assert path.read_bytes() == saved and (old / "backups/01_images.1.ipynb").read_bytes() == original
    assert not list(old.rglob("*.tmp"))
    assert update_copy(path, lesson_paths()[0], "en") and b"saved meanwhile" in path.read_bytes()


def test_an_update_needs_no_hard_links(old, monkeypatch):
    monkeypatch.setattr("os.link", Mock(side_effect=PermissionError))
    assert update_copy(old / "01_images.ipynb", lesson_paths()[0], "en").startswith("Updated")


def test_the_course_never_updates_its_own_sources(course):
    with pytest.raises(ValueError, match="own sources"):
        init(course.parent)


def test_the_glossary_is_updated_until_it_is_edited(old, tmp_path, monkeypatch):
    monkeypatch.setattr("mnist_course.edition.folder.bundled", lambda name: tmp_path / "glossary.md")
    for text in "second edition\n", "third edition\n":
        (tmp_path / "glossary.md").write_text(text)
        init(old, "en")
        assert (old / "glossary.md").read_text().startswith(text)
    (old / "glossary.md").write_text(mine := (old / "glossary.md").read_text() + "my note")
    (tmp_path / "glossary.md").write_text("fourth edition")
    init(old, "en")
    assert (old / "glossary.md").read_text() == mine


def test_an_update_does_not_hide_which_lesson_was_last_worked_on(old):
    for name, stub, when in ("06_training_loop", "deal-stub", 1000), ("01_images", "middle-stub", 2000):
        edit(old / f"{name}.ipynb", {stub: "my answer"})
        os.utime(old / f"{name}.ipynb", (when, when))
    assert where_to_resume(init(old, "en")) == "01_images.ipynb#cell-id=middle-stub"


NAMES = ["a", "b", "c", "d", "e-stub", "f-stub"]


def notebooks(names, versions):
    cells = st.tuples(st.sampled_from(names), st.sampled_from(versions))
    return st.lists(cells, unique_by=lambda cell: cell[0]).map(
        lambda pairs: [code(name, f"{name} {version}") for name, version in pairs]
    )


@settings(quick_property, max_examples=400)
@given(
    notebooks(NAMES, ["old"]),
    notebooks(NAMES, ["old", "new"]),
    notebooks([*NAMES, "x", "y"], ["old", "mine"]),
)
def test_any_merge_keeps_all_work_and_is_final(before, today, mine):
    written = fingerprints(before)
    merged, _changes = merge(mine, written, today)
    names, running = [cell["id"] for cell in merged], texts(merged, "code")
    assert len(set(names)) == len(names)
    for cell in (cell for cell in mine if cell not in before):
        assert source_of(cell) in "\n".join(texts(merged))
        assert cell in merged or not cell["id"].endswith(("-stub", "x", "y"))
    for cell in (cell for cell in today if cell not in before and not cell["id"].endswith("-stub")):
        assert source_of(cell) in running
    assert merge(merged, fingerprints(today), today)[0] == merged
    assert merge(before, written, today)[0] == today
