import json
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from conftest import missing
from lab_server import offline_page
from playwright.sync_api import expect

from mnist_course.edition.lessons import lesson_paths, source_of
from mnist_course.widgets.gradients import GradientFlow
from mnist_course.widgets.kernel import KernelExplorer
from tools.site.building import build
from tools.site.frames import record
from tools.site.lessons import lesson_page
from tools.site.links import faulty_links

pytestmark = pytest.mark.slow


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_words):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Served from a subfolder, as GitHub Pages does. Only two lessons are run, to save some minutes."""
    if not shutil.which("quarto"):
        missing("Quarto")
    folder = tmp_path_factory.mktemp("site")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GITHUB_REPOSITORY", "owner/course")
        build(folder / "course", run=("04", "12"))  # fails on a faulty link
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/course"
        server.shutdown()


@pytest.fixture
def page(browser):
    """It fails the test if the site asks another host for anything."""
    with offline_page(browser) as page:
        yield page


def test_broken_links_and_other_hosts_are_noticed(tmp_path):
    (tmp_path / "a.html").write_text(
        '<p id="x"><a href="a.html#x"></a><a href="#y"></a><img src="b.png">'
        '<a href="https://a.org"></a><script src="//b.org/c.js"></script>'
    )
    assert faulty_links(tmp_path) == ["a.html: #y", "a.html: b.png", "a.html: //b.org/c.js"]


@pytest.mark.parametrize("path", lesson_paths(), ids=lambda path: path.stem)
def test_the_site_knows_every_widget(path, tmp_path):
    cells = lesson_page(path, "en", tmp_path, live=False)[1]["cells"]
    imported = re.findall(r"from mnist_course\.widgets\.\w+ import", path.read_text(encoding="utf-8"))
    assert sum("only a picture of the widget" in source_of(cell) for cell in cells) == len(imported)


def test_every_state_of_a_widget_gets_a_frame_and_a_caption(tmp_path):
    for name, widget, count in [
        ("flow", GradientFlow(), 6 * 4),
        ("kernel", KernelExplorer(np.eye(5), np.eye(3)), 3 * 3),
    ]:
        captions = json.loads(re.search('json">(.*)</script>', record(widget, tmp_path, name).data)[1])
        assert {path.stem for path in (tmp_path / name).iterdir()} == captions.keys() and len(
            captions
        ) == count
    assert [captions[key][-5:-1] for key in ("1-1", "1-2")] == ["3.00", "0.00"]


@pytest.mark.parametrize(("edition", "title"), [("en", "Gradient descent"), ("ko", "경사 하강법")])
def test_a_lesson_reads_well_and_says_how_to_run_it(edition, title, site, page):
    page.goto(f"{site}/{edition}/04_gradient_descent.html")
    expect(page.locator("main h1")).to_contain_text(title)
    expect(page.locator("html")).to_have_attribute("lang", edition)
    hint = page.locator("main details").first
    expect(hint.locator("p")).to_be_hidden()
    hint.locator("summary").click()
    expect(hint.locator("p")).to_be_visible()
    assert (
        page.evaluate(
            "[...document.querySelectorAll('main img')].filter(i => i.naturalWidth && i.alt).length"
        )
        == 7
    )

    name = "04_gradient_descent" + ".ko" * (edition == "ko") + ".ipynb"
    colab, download, _install = page.locator(".how-to-run").first.locator("a").all()
    expect(colab).to_have_attribute(
        "href", f"https://colab.research.google.com/github/owner/course/blob/colab/{name}"
    )
    with page.expect_download() as saved:
        download.click()
    assert "%pip install" in saved.value.path().read_text(encoding="utf-8")[:500]


def test_the_korean_pages_have_korean_outputs_and_a_list_of_lessons(site, page):
    page.goto(f"{site}/ko/04_gradient_descent.html")
    expect(page.locator(".cell-output", has_text="훈련이 발산했습니다")).to_have_count(1)
    page.goto(f"{site}/ko/")
    expect(page).to_have_title(re.compile("한국어판"))
    expect(page.locator("html")).to_have_attribute("lang", "ko")
    expect(page.locator("main li a")).to_have_count(19)


@pytest.mark.parametrize(("edition", "words"), [("en", "diverges"), ("ko", "발산")])
def test_a_slider_works(edition, words, site, page):
    page.goto(f"{site}/{edition}/04_gradient_descent.html")
    form = page.locator("form.frames")
    expect(form.locator("p")).not_to_contain_text(words)
    with page.expect_response(re.compile(r"/54-\d-\d\.png")) as frame:
        form.locator("input").first.press("End")
    assert frame.value.ok
    expect(form.locator("output").first).to_have_text("0.55")
    expect(form.locator("p")).to_contain_text(words)


def test_the_matrix_works_and_a_pad_says_how_to_run_it(site, page):
    page.goto(f"{site}/en/12_convolutions.html")
    cell = page.locator("form.frames td label").nth(33)
    cell.click()
    expect(page.locator("form.frames p")).to_have_text(
        f"True digit 3, predicted 3: showing 16 of {cell.inner_text()}."
    )
    expect(page.locator(".how-to-run", has_text="only a picture")).to_have_count(1)


def test_a_root_sign_covers_its_fraction(site, page):
    page.goto(f"{site}/en/02_similarity.html")
    page.evaluate("document.fonts.ready")
    assert page.evaluate(
        "[...document.fonts].some(font => font.family.includes('Math') && font.status == 'loaded')"
    )
    root = page.locator("msqrt:has(mfrac)").first
    assert root.bounding_box()["y"] < root.locator("mfrac").bounding_box()["y"] - 2


@pytest.mark.parametrize("width", [1280, 375])
def test_nothing_runs_off_the_screen(width, site, page):
    page.set_viewport_size({"width": width, "height": 800})
    for name in [
        "index",
        "ko/index",
        "en/12_convolutions",
        "ko/13_faster_and_better",
        "docs/glossary",
        "docs/performance",
        "reference/workflow",
    ]:
        page.goto(f"{site}/{name}.html")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        cut = "[...document.querySelectorAll('div.sourceCode')].filter(box => box.scrollWidth > box.clientWidth + 1)"
        assert page.evaluate(f"{cut}.map(box => box.innerText)") == [], name


def test_no_word_of_the_front_page_is_broken_on_a_phone(site, page):
    page.set_viewport_size({"width": 375, "height": 800})
    page.goto(site)
    broken = """links => links.flatMap(link => [...link.textContent.matchAll(/[a-z]+/gi)].filter(word => {
        const range = new Range();
        range.setStart(link.firstChild, word.index);
        range.setEnd(link.firstChild, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }))"""
    links = page.locator("main td a")
    assert links.count() > 18 and links.evaluate_all(broken) == []


def test_the_language_link_keeps_the_readers_place(site, page):
    page.goto(f"{site}/en/04_gradient_descent.html")
    for edition in "ko", "en":
        page.locator("form.frames").scroll_into_view_if_needed()
        page.locator("a[hreflang]").dispatch_event("click")
        page.wait_for_url(f"**/{edition}/04_gradient_descent.html#*")
        expect(page.locator("form.frames")).to_be_in_viewport()


def test_a_reference_page_shows_each_piece_with_its_example(site, page):
    page.goto(f"{site}/reference/data.html")
    expect(page.locator("#hold_out")).to_contain_text("def hold_out(digits: Digits, fraction: float = 1 / 6")
    expect(page.locator("#hold_out .cell-output")).to_contain_text("array([")
    expect(page.locator("#digits")).to_contain_text("class Digits(NamedTuple):")
    expect(page.locator("main")).not_to_contain_text("rng.permutation")
    page.goto(f"{site}/reference/recipes.html")
    expect(page.locator("#quick")).to_contain_text("QUICK = Recipe(")


@pytest.mark.parametrize(
    ("home", "query", "target"),
    [
        ("", "train", r"reference/workflow\.html.*#train$"),
        ("", "load_model", r"reference/model_file\.html.*#load_model$"),
        ("", "relu", r"reference/scratch/\w+\.html.*#relu$"),
        ("", "broadcasting", "en/03_"),
        ("ko/", "경사하강법", "04_gradient"),
        ("ko/", "과적합", "11_general"),
    ],
)
def test_search_leads_straight_to_it(home, query, target, site, page):
    page.goto(f"{site}/{home}")
    page.locator("#quarto-search button").click()
    page.locator(".aa-Input").fill(query)
    expect(page.locator(".aa-Item a").first).to_have_attribute("href", re.compile(target))


def test_each_edition_searches_only_itself(site, page):
    english, korean = (page.request.get(f"{site}/{home}search.json").json() for home in ("", "ko/"))
    assert not any(entry["href"].startswith("ko/") for entry in english)
    assert "04_gradient_descent.html" in {entry["href"] for entry in korean}
    assert not any("/" in entry["href"].partition("#")[0] for entry in korean)
