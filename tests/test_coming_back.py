"""Stopping and resuming in the real JupyterLab, also from folders that earlier releases wrote."""

import json
import os
import re
from contextlib import contextmanager

import pytest
from conftest import unpack_old_copy, unpack_released
from lab_server import LOCAL, offline_page, serve
from playwright.sync_api import expect

from mnist_course.edition import progress
from mnist_course.support.language import catalogue, translator

pytestmark = pytest.mark.slow

ANSWER = "def negative(image):\n    return 255 - image"


def write_answer(path, name, text):
    notebook = json.loads(path.read_bytes())
    next(cell for cell in notebook["cells"] if cell["id"] == f"{name}-stub")["source"] = text
    path.write_text(json.dumps(notebook))


def shown(page):
    # Hidden tabs have no roles.
    return page.locator(".jp-NotebookPanel", has=page.get_by_role("heading", level=1))


def test_an_old_copy_runs_with_its_answers_even_in_a_read_only_home(browser, tmp_path):
    write_answer(unpack_old_copy(tmp_path / "lessons") / "01_images.ko.ipynb", "negative", ANSWER)
    (tmp_path / "a file").touch()  # under which not even root can write
    home = {name: str(tmp_path / "a file/home") for name in ("HOME", "USERPROFILE")}
    with serve(tmp_path, env=home) as lab, offline_page(browser) as page:
        page.goto(lab.link)
        lab.wait(page)
        lab.run_all(page)
        expect(page.locator(".jp-OutputArea").get_by_text("정답")).to_have_count(1)
        expect(page.locator(".jp-Notification-Toast")).to_have_count(0)
        expect(page.get_by_role("menuitem", name="커널")).to_be_visible()

        shown(page).locator("a[href*='02_similarity.ko']").click()
        expect(shown(page).locator("h1")).to_contain_text("2. ")
        page.locator(".jp-DirListing-item", has_text="glossary.md").dblclick()
        expect(page.locator(".jp-MarkdownViewer table")).to_contain_text("accuracy")


def test_work_survives_a_sudden_stop_and_is_where_lab_resumes(browser, tmp_path):
    with serve(tmp_path) as lab, offline_page(browser) as page:
        page.goto(lab.link)
        lab.wait(page)
        page.locator(".jp-DirListing-item", has_text="04_gradient").dblclick()
        expect(shown(page).locator("h1")).to_contain_text("Gradient descent")
        lab.wait(page)
        lab.run_all(page)
        expect(page.locator("img.widget-image")).to_have_count(1)
        shown(page).locator(".cm-content", has_text="raise NotImplementedError").first.click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type("my_answer = 42")
        for _ in range(60):  # JupyterLab's own default would take two minutes
            if b"my_answer = 42" in (lab.folder / "04_gradient_descent.ipynb").read_bytes():
                break
            page.wait_for_timeout(250)
        page.evaluate("async () => { await window.jupyterapp.serviceManager.sessions.shutdownAll() }")
        lab.process.kill()

    with serve(tmp_path) as lab, offline_page(browser) as page:
        page.goto(lab.link)
        lab.wait(page)
        expect(shown(page)).to_contain_text("my_answer = 42")
        expect(shown(page).locator("h1")).not_to_be_in_viewport()
        assert len(json.load(LOCAL.open(f"{lab.address}/api/kernels?token={lab.token}"))) == 1
        widget = shown(page).locator(".jp-OutputArea", has_text="to use the widget")
        expect(widget.locator("img")).to_have_count(1)
        expect(page.get_by_text("Error displaying widget")).to_have_count(0)
        if folder := os.environ.get("SCREENSHOTS"):
            widget.scroll_into_view_if_needed()
            page.screenshot(path=f"{folder}/resumed.png")


def test_closing_a_lesson_stops_its_kernel(browser, tmp_path):
    with serve(tmp_path) as lab, offline_page(browser) as page:
        page.goto(lab.link)
        lab.wait(page)
        shown(page).locator("a[href*='02_similarity']").click()
        expect(shown(page).locator("h1")).to_contain_text("2. ")
        lab.wait(page)
        page.wait_for_function("[...jupyterapp.shell.widgets()].every(tab => !tab.context.model.dirty)")
        page.locator(".lm-TabBar-tab", has_text="01_images").locator(".lm-TabBar-tabCloseIcon").click()
        page.wait_for_function(
            "[...jupyterapp.serviceManager.sessions.running()].length == 1", timeout=30_000
        )
        (session,) = json.load(LOCAL.open(f"{lab.address}/api/sessions?token={lab.token}"))
        assert session["name"] == "02_similarity.ipynb"


def test_a_slow_save_is_no_conflict_and_an_edit_from_outside_is(browser, tmp_path):
    slow_saves = """() => {
        const contents = jupyterapp.serviceManager.contents, save = contents.save.bind(contents);
        contents.save = (...given) => save(...given).then(saved => new Promise(go => setTimeout(go, 3000, saved)));
    }"""
    edit = "text => jupyterapp.shell.currentWidget.model.cells.get(1).sharedModel.setSource(text)"
    with serve(tmp_path) as lab, offline_page(browser) as page:
        page.goto(lab.link)
        lab.wait(page)
        page.evaluate(slow_saves)
        page.evaluate(edit, "my_answer = 42")
        page.wait_for_function("!jupyterapp.shell.currentWidget.model.dirty")
        assert page.locator(".jp-Dialog").count() == 0
        assert b"my_answer = 42" in (path := lab.folder / "01_images.ipynb").read_bytes()

        page.evaluate("async () => { await jupyterapp.shell.currentWidget.context.save() }")
        write_answer(path, "negative", ANSWER)
        page.keyboard.press("ControlOrMeta+s")  # after a slow save, the automatic one waits much longer
        expect(page.locator(".jp-Dialog")).to_contain_text("has changed on disk")
        assert b"255 - image" in path.read_bytes()


def select_cell(page, cell_id):
    page.evaluate(
        """id => {
            const notebook = jupyterapp.shell.currentWidget.content;
            notebook.activeCellIndex = notebook.widgets.findIndex(cell => cell.model.id == id);
        }""",
        cell_id,
    )


def run_command(page, command):
    page.evaluate("async id => { await jupyterapp.commands.execute(id).catch(() => {}) }", command)


def type_answer(page, cell_id, text):
    select_cell(page, cell_id)
    page.evaluate(
        "text => jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.setSource(text)", text
    )


@contextmanager
def open_lab(browser, home):
    """One sitting: start `lab`, open its link, and save before it stops."""
    with serve(home) as lab, offline_page(browser) as page:
        page.goto(lab.link)
        lab.wait(page)
        yield lab, page
        page.evaluate("async () => { await jupyterapp.shell.currentWidget.context.save() }")


def test_a_copy_of_release_0_2_keeps_its_position_and_passes_across_restarts(browser, tmp_path):
    directory = unpack_released("my-lessons-0.2.0", tmp_path / "lessons")
    os.utime(directory / "02_similarity.ko.ipynb", (1000, 1000))
    with open_lab(browser, tmp_path) as (lab, page):
        assert lab.link.endswith("#cell-id=progress")
        lab.run_all(page)
        expect(shown(page)).to_contain_text("You have passed 4 of")

    with open_lab(browser, tmp_path) as (lab, page):
        assert lab.link.endswith("#cell-id=progress")
        type_answer(page, "negative-stub", "def negative(image):\n    return 255 -")
        select_cell(page, "progress")
        run_command(page, "notebook:run-all-above")
        expect(shown(page)).to_contain_text("SyntaxError")
        expect(page.locator(".jp-OutputArea").get_by_text("Correct")).to_have_count(0)
    assert [row.status for row in progress(directory)[:4]] == ["tried"] + ["passed"] * 3

    with open_lab(browser, tmp_path) as (lab, page):
        assert lab.link.endswith("#cell-id=negative-stub")
        type_answer(page, "negative-stub", ANSWER + "  # fixed")
        for command in "run-all-above", "run-cell-and-select-next", "run-cell":
            run_command(page, f"notebook:{command}")
        expect(page.locator(".jp-OutputArea").get_by_text("Correct")).to_have_count(1)
    assert [row.status for row in progress(directory)[:4]] == ["passed"] * 4

    with open_lab(browser, tmp_path) as (lab, page):
        expect(shown(page).locator(".jp-OutputArea", has_text="Correct")).to_be_in_viewport()
        expect(shown(page).get_by_text("You have passed")).not_to_be_in_viewport()


@pytest.mark.parametrize("language", ["en", "ko"])
def test_each_menu_item_that_the_course_names_is_in_the_real_menu(language, browser, tmp_path):
    texts = [translator(language)(text) for text in catalogue("ko") if "Drive" not in text]  # not Colab's
    named_items = set(re.findall(r"\*(\w+) → ([^*]+)\*", "\n".join(texts)))
    assert len(named_items) >= 3
    with serve(tmp_path, "--lang", language) as lab, offline_page(browser) as page:
        page.goto(lab.link)
        lab.wait(page)
        for menu, item in named_items:
            page.get_by_role("menuitem", name=menu, exact=True).click()
            labels = page.locator(".lm-Menu .lm-Menu-itemLabel").all_inner_texts()
            assert item in [label.rstrip("…") for label in labels]
            page.keyboard.press("Escape")
