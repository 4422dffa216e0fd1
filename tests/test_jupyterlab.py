"""The lessons and widgets in the real JupyterLab. Set SCREENSHOTS to a folder to keep pictures of them."""

import json
import os
import urllib.error
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from lab_server import LOCAL, offline_page, serve
from playwright.sync_api import expect

from mnist_course import read
from mnist_course.data import load_mnist
from mnist_course.edition import init
from mnist_course.reader.redraw import as_photo
from mnist_course.support.pictures import open_picture

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    home = tmp_path_factory.mktemp("jupyter")
    config = {"IdentityProvider": {"token": ""}, "ServerApp": {"ip": "0.0.0.0"}}  # `lab` must overrule both
    (home / "jupyter_server_config.json").write_text(json.dumps(config))
    init(home / "lessons", "ko")
    with serve(home, "--lang", "en") as running:
        yield running


@pytest.fixture
def page(browser, lab):
    with offline_page(browser) as page:
        yield page
        page.evaluate("async () => { await window.jupyterapp.serviceManager.sessions.shutdownAll() }")


def keep_pictures(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        for theme in "Dark", "Light":
            page.evaluate(
                "theme => { window.jupyterapp.commands.execute('apputils:change-theme', {theme}) }",
                f"JupyterLab {theme}",
            )
            page.wait_for_timeout(2500)
            page.locator(".jp-OutputArea-output").last.screenshot(
                path=Path(folder, f"{name}-{theme.lower()}.png")
            )


def test_it_opens_lesson_1_and_needs_its_token(lab, page):
    with pytest.raises(urllib.error.HTTPError, match="403"):
        LOCAL.open(f"{lab.address}/api/contents")
    (info,) = lab.folder.parent.glob("jpserver-*.json")
    assert json.loads(info.read_text())["hostname"] == "127.0.0.1"
    page.goto(f"{lab.address}/?token={lab.token}")
    expect(page.locator(".jp-Notebook h1")).to_contain_text("Images are numbers")


def test_a_lesson_trains_a_learner(lab, page):
    lab.run(page, "07_neural_network.ipynb", ())
    table = page.locator(".jp-OutputArea table").first
    expect(table).to_contain_text("batch_accuracy")
    expect(table.locator("tbody tr")).to_have_count(8)
    expect(page.locator(".jp-OutputArea img")).to_have_count(9)
    expect(page.locator(".jp-OutputArea").get_by_text("Not tried yet")).to_have_count(5)
    expect(page.locator(".jp-OutputArea").get_by_text("Steps left: 1, 2, 3.")).to_have_count(1)
    cut_off = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.innerText)"
    assert page.locator(".jp-CodeCell .cm-scroller").evaluate_all(cut_off) == []


def test_a_check_answers_in_a_real_kernel(lab, page):
    code = "def negative(image):\n    return image.view(999)\nexercises.negative.check(negative)"
    lab.run(page, "01_images.ipynb", ("from", "import"), code)
    expect(page.locator(".jp-OutputArea").last).to_contain_text("line 2:  return image.view(999)")


SLIDERS = {
    "descent": (
        "04_gradient_descent.ipynb",
        "t = torch.linspace(-1.6, 1.6, 20)\nDescentExplorer(t, 26 * t**2 + torch.randn(20))",
        "diverges",
    ),
    "scrubber": (
        "06_training_loop.ipynb",
        "TrainingScrubber(*load_xy('train'), *load_xy('valid'))",
        "Step 150",
    ),
    "kernel": ("08_resnet.ipynb", "KernelExplorer(load_stacks()[0][1], torch.eye(3))", "add up to 0.00"),
    "gradients": ("10_backpropagation.ipynb", "GradientFlow()", "The first weights"),
    "capacity": (
        "11_generalisation.ko.ipynb",
        "CapacityExplorer(*(part.flat() for part in hold_out(load_mnist())))",
        "검증",
    ),
}


@pytest.mark.parametrize("name", SLIDERS)
def test_sliders(name, lab, page):
    lesson, code, caption = SLIDERS[name]
    lab.run(page, lesson, ("from", "import"), code)
    picture, handle = (
        page.locator("img.widget-image"),
        page.locator(".noUi-handle").nth(int(name == "capacity")),
    )
    before = picture.get_attribute("src")
    keep_pictures(page, name)
    handle.hover()
    page.mouse.down()
    page.mouse.move(1200, handle.bounding_box()["y"], steps=5)
    page.mouse.up()
    expect(picture).not_to_have_attribute("src", before)
    expect(page.locator(".widget-html-content")).to_contain_text(caption)


def test_mistakes_browser(lab, page):
    code = "x, y = load_mnist('test')\nMistakesBrowser(x, y, np.where(np.arange(10000) % 50, y, 9))"
    lab.run(page, "12_convolutions.ipynb", ("from", "import"), code)
    page.locator("[data-cell='4,9']").tap()
    expect(page.locator(".widget-html-content")).to_contain_text("True digit 4, predicted 9")
    page.locator("[data-cell='2,2']").click()
    expect(page.locator(".widget-html-content")).to_contain_text("True digit 2, predicted 2: showing 16")
    keep_pictures(page, "mistakes")


def draw_a_seven(page):
    canvas = page.locator(".mnist-pad")
    canvas.scroll_into_view_if_needed()
    box = canvas.bounding_box()
    page.mouse.move(box["x"] + 62, box["y"] + 58)
    page.mouse.down()
    for x, y in (115, 52), (176, 50), (150, 105), (126, 150), (106, 200):
        page.mouse.move(box["x"] + x, box["y"] + y, steps=5)
    page.mouse.up()


def test_a_kernel_can_be_edited(lab, page):
    lab.run(page, "08_resnet.ipynb", ("from", "import"), "KernelExplorer(torch.ones(9, 9), torch.eye(3))")
    page.locator("input[type=number]").nth(1).fill("-7")
    page.keyboard.press("Enter")
    expect(page.locator(".widget-html-content")).to_contain_text("add up to -4.00")


def test_feature_maps_follow_a_drawing(lab, page):
    code = "from mnist_course.fitting import Recipe, fit\nFeatureMaps(fit(load_mnist(), Recipe()), load_mnist().images[0])"
    lab.run(page, "12_convolutions.ipynb", ("from", "import"), code)
    draw_a_seven(page)
    expect(page.locator(".widget-html-content")).to_contain_text("answer is 7")
    keep_pictures(page, "maps")
    page.get_by_role("button", name="Clear", exact=True).click()
    expect(page.locator(".widget-html-content")).to_contain_text("This is an example")


def test_the_course_opens_with_the_pad(lab, page):
    lab.run(page, "01_images.ipynb", ("from mnist_course.lesson", "from mnist_course.widgets"), "pass")
    draw_a_seven(page)
    expect(page.locator(".mnist-result")).to_contain_text("Read as 7")
    keep_pictures(page, "opening")


def test_drawing_pad(lab, page, tmp_path):
    lab.run(page, "14_your_handwriting.ipynb", ("from", "import"), "DrawingPad(load_mnist('test').images[0])")
    canvas, result = page.locator(".mnist-pad"), page.locator(".mnist-result")
    draw_a_seven(page)
    expect(result).to_contain_text("Read as 7")
    expect(result.locator("tr")).to_have_count(4)
    keep_pictures(page, "pad")

    page.get_by_role("button", name="Clear", exact=True).click()
    expect(result).to_contain_text("Draw a digit")
    box, touch = canvas.bounding_box(), page.context.new_cdp_session(page)
    for kind, y in ("touchStart", 40), ("touchMove", 120), ("touchMove", 200), ("touchEnd", None):
        points = [{"x": box["x"] + 120, "y": box["y"] + y}] if y else []
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(result).to_contain_text("Read as 1")

    as_photo(load_mnist("test").images[[4, 1]], np.random.default_rng(0)).save(tmp_path / "photo.jpg")
    upload(page, tmp_path / "photo.jpg")
    expect(result).to_contain_text("Read as 42")
    expect(result.get_by_alt_text("What was found")).to_be_visible()
    keep_pictures(page, "upload")


def upload(page, file):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a photo").click()
    chooser.value.set_files(file)


def open_the_pad(lab, page):
    lab.run(page, "01_images.ipynb", ("from mnist_course.lesson", "from mnist_course.widgets"), "pass")
    page.locator(".mnist-pad").scroll_into_view_if_needed()
    return page.locator(".mnist-pad").bounding_box(), page.locator(".mnist-result")


def test_a_large_photo_arrives_and_the_button_lives_on(lab, page, tmp_path):
    _box, result = open_the_pad(lab, page)
    photo = as_photo(load_mnist("test").images[[4, 1]], np.random.default_rng(0))
    photo.resize((3000, 2000)).save(tmp_path / "large.bmp")
    (tmp_path / "notes.png").write_text("not a picture")
    for name, words in [
        ("large.bmp", "Read as 42"),
        ("notes.png", "Cannot read"),
        ("large.bmp", "Read as 42"),
    ]:
        upload(page, tmp_path / name)
        expect(result).to_contain_text(words)


def stroke(page, box, *points):
    page.mouse.move(box["x"] + points[0][0], box["y"] + points[0][1])
    page.mouse.down()
    for x, y in points[1:]:
        page.mouse.move(box["x"] + x, box["y"] + y, steps=6)
    page.mouse.up()


def test_a_stray_drag_and_a_wide_4(lab, page):
    box, result = open_the_pad(lab, page)
    stroke(page, box, (-6, 20), (200, 150), (400, 300))
    assert page.evaluate("getSelection().toString()") == ""
    stroke(page, box, (110, 30), (4, 150), (238, 150))
    stroke(page, box, (160, 40), (158, 220))
    expect(result).to_contain_text("Read as 4,")


def test_a_second_finger_draws_nothing(lab, page):
    box, result = open_the_pad(lab, page)
    touch = page.context.new_cdp_session(page)
    for kind, y, fingers in [
        ("touchStart", 40, 1),
        ("touchStart", 40, 2),
        ("touchMove", 120, 2),
        ("touchMove", 200, 2),
        ("touchEnd", 0, 0),
    ]:
        points = [
            {"x": box["x"] + 120 + 90 * finger, "y": box["y"] + y, "id": finger} for finger in range(fingers)
        ]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(result).to_contain_text("Read as 1,")
    assert inked(page, 140) == 0


def inked(page, left=0):
    count = "(pad, left) => pad.getContext('2d').getImageData(left, 0, 240 - left, 240).data.filter(v => v < 99).length"
    return page.locator(".mnist-pad").evaluate(count, left)


def test_after_a_reload_no_answer_stands_without_its_drawing(lab, page):
    _box, result = open_the_pad(lab, page)
    draw_a_seven(page)
    expect(result).to_contain_text("Read as 7")
    page.evaluate("async () => { await window.jupyterapp.commands.execute('docmanager:save') }")
    page.reload()
    expect(page.locator(".mnist-pad").or_(page.get_by_text("to use the widget")).first).to_be_visible()
    page.wait_for_timeout(1000)
    assert result.count() == 0 or inked(page) > 0


def test_the_collector_saves_drawings_in_class_folders(lab, page):
    lab.run(page, "18_project.ipynb", ("from", "import"), "Collector('drawn', ['dot', '칠'])")
    keep = page.get_by_role("button", name="Keep", exact=True)
    page.locator(".mnist-pad").click()
    keep.click()
    expect(page.get_by_text("Draw: 칠")).to_be_visible()
    draw_a_seven(page)
    keep_pictures(page, "collector")
    keep.click()
    expect(page.get_by_text("Draw: dot")).to_be_visible()
    (dot,), (seven,) = ((lab.folder / "drawn" / name).iterdir() for name in ("dot", "칠"))
    assert 50 < (open_picture(dot) < 128).sum() < 200 and read(seven).text == "7"
