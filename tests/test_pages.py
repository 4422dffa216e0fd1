"""Whole pages, made here from MNIST's test digits and without the reader's own composer where that can be done."""

import re
from contextlib import suppress

import numpy as np
import pytest
from conftest import RELEASED
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont, ImageOps
from sklearn.datasets import load_sample_images

from mnist_course import load_mnist, load_model, read, save_model, train
from mnist_course.pages.composing import compose_page, make_stock
from mnist_course.pages.layout import make_text, write_row
from mnist_course.pages.networks import ALPHABET
from mnist_course.reader import NoDigitFound
from mnist_course.reader.redraw import as_photo

TEST = load_mnist("test")
DIGITS = TEST.images[[3, 14, 1, 30, 4, 15, 21, 0, 84, 12]]  # 0 to 9
SIGNS = {
    ".": [[10, 66, 12, 68]],
    "-": [[4, 42, 36, 41]],
    "+": [[4, 42, 40, 41], [22, 24, 23, 60]],
    "×": [[6, 26, 36, 60], [36, 26, 6, 60]],
    "=": [[4, 34, 38, 34], [4, 52, 38, 51]],
    "÷": [[2, 42, 44, 42], [22, 24, 24, 25], [22, 59, 24, 60]],
    "/": [[34, 4, 4, 82]],
    " ": [[130, 0, 130, 0]],
}


def glyph(character):
    if character.isdecimal():
        ink = (
            Image.fromarray(DIGITS[int(character)]).resize((84, 84)).point(lambda value: 255 * (value > 170))
        )
        return ink.crop((ink.getbbox()[0], 0, ink.getbbox()[2], 84))
    ink = Image.new("L", (max(max(line[::2]) for line in SIGNS[character]) + 6, 84))
    for line in SIGNS[character] if character != " " else []:
        ImageDraw.Draw(ink).line(line, 255, 6)
    return ink


def sheet(text, gap=14):
    page = Image.new("L", (760, 140 + 120 * len(text.splitlines())), 235)
    for row, line in enumerate(text.splitlines()):
        left = 60
        for ink in map(glyph, line):
            page.paste(30, (left, 80 + 120 * row), ink)
            left += ink.width + gap
    return page


def on_a_desk(page, angle=0):
    wood = np.random.default_rng(0).normal(70, 25, (300, 12)).clip(0, 255).astype(np.uint8)
    turned = page.convert("LA").rotate(angle, Image.Resampling.BILINEAR, expand=True)
    desk = Image.fromarray(wood).resize((turned.width + 200, turned.height + 160))
    desk.paste(turned, (100, 80), turned)
    return desk


PAGE = "510006\n2748\n93175"


@pytest.mark.parametrize("text", ["9.5", "-42", "12+7=19", "3×4", "84÷2", "27/3", "12 345", PAGE])
def test_signs_spaces_and_rows(text):
    assert read(sheet(text)).text == text


@pytest.mark.parametrize("angle", [0, 14, -25])
def test_a_1_as_slanted_as_a_slash_is_read_or_doubted(angle, monkeypatch):
    monkeypatch.setitem(globals(), "DIGITS", np.stack([DIGITS[0], TEST.images[2], *DIGITS[2:]]))
    reading = read(on_a_desk(sheet(PAGE), angle))
    assert reading.text == PAGE or (reading.text.replace("/", "1") == PAGE and reading.confidence < 0.8)


def test_touching_digits():
    assert read(sheet("52083", gap=-3)).text == "52083"


@pytest.mark.parametrize("angle", [0, 14, -25, 90, 180, 270, 100])
def test_a_sheet_on_a_desk_any_way_up(angle):
    assert read(on_a_desk(sheet(PAGE), angle)).text == PAGE


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("scale", [1, 4])
def test_a_rows_box_is_in_the_pictures_own_pixels(turns, scale):
    page = sheet(PAGE)
    pixels = np.rot90(np.asarray(page.resize((scale * page.width, scale * page.height))), turns).copy()
    reading = read(pixels)
    assert [row.text for row in reading.rows] == PAGE.splitlines()
    assert reading.confidence <= min(row.confidence for row in reading.rows)
    for left, top, right, bottom in (row.box for row in reading.rows):
        assert min(right - left, bottom - top) < 120 * scale
        pixels[top:bottom, left:right] = 235
    assert (pixels < 128).sum() < 0.02 * scale**2 * (np.asarray(page) < 128).sum()


@pytest.mark.parametrize("text", ["12346", "3171", "201"])
def test_a_bare_1_in_a_tight_crop_is_not_a_line(text):
    page = sheet(text, gap=30)
    assert (
        read(ImageOps.expand(page.crop(page.point(lambda value: value < 128).getbbox()), 3, 235)).text == text
    )


@pytest.mark.parametrize("share", [0.07, 0.1, 0.13, 0.17, 0.25])
@pytest.mark.parametrize("place", [(60, 300), (1000, 600)])
def test_small_writing_beside_large_is_read_or_lowers_the_confidence(share, place):
    page = ImageOps.expand(sheet("2748"), (0, 0, 400, 420), 235)
    small = sheet("930526").crop((40, 60, 500, 180))
    page.paste(small.resize((round(share * small.width), round(share * small.height))), place)
    reading = read(page)
    assert reading.text == "2748\n930526" or (reading.confidence < 0.7 and share < 0.25)


def test_writing_that_is_all_too_small_is_named():
    page = Image.new("L", (1000, 800), 235)
    for place in (50, 50), (850, 700):
        page.paste(sheet(PAGE).resize((76, 50)), place)
    with pytest.raises(NoDigitFound, match="large enough"):
        read(page)


def test_lone_letters_are_not_digits():
    found = []
    for letter in "ACEFHKMNPRUVWYacdefhkmnruvw":
        ImageDraw.Draw(page := Image.new("L", (160, 160), 255)).text(
            (40, 20), letter, 0, ImageFont.load_default(90)
        )
        with suppress(NoDigitFound):
            found.append((letter, read(page)))
    assert len(found) <= 2, found


def test_a_pen_beside_the_sheet_is_not_a_1():
    desk = ImageOps.expand(sheet("3").crop((0, 40, 200, 220)), (40, 40, 160, 40), 150)
    ImageDraw.Draw(desk).line([320, 10, 335, 250], 20, 16)
    assert read(desk).text == "3"


def test_words_are_marked_and_are_not_digits():
    page, font = sheet("42"), ImageFont.load_default(70)
    ImageDraw.Draw(page).text((260, 80), "meters", 30, font)
    assert read(page).text.replace(" ", "") == "42?"
    ImageDraw.Draw(page := Image.new("L", (500, 200), 255)).text((40, 50), "Thank you", 0, font)
    with pytest.raises(NoDigitFound, match="other marks or writing"):
        read(page)


def test_a_flower_has_no_digit():
    with pytest.raises(NoDigitFound):
        read(load_sample_images().images[1])


def test_the_shipped_model_reads_the_same_however_it_is_given(tmp_path):
    save_model(load_model(), tmp_path / "copy")
    assert read(sheet(PAGE)) == read(sheet(PAGE), load_model()) == read(sheet(PAGE), tmp_path / "copy")


@pytest.mark.slow
def test_a_model_of_ones_own_reads_rows():
    model = train(data=load_mnist().take(slice(6000))).model
    assert read(on_a_desk(sheet("-2.5\n748"), 8), model).text == "-2.5\n748"
    model.classes = list("1234567890")
    assert read(sheet("748"), model).text == "859"
    photo = as_photo(DIGITS[[0, 4, 7]], np.random.default_rng(0), ruled=True)
    assert read(photo, RELEASED / "model-0.1.0.safetensors").text == "047"


@pytest.fixture(scope="module")
def stock():
    return make_stock(TEST.take(slice(600)))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6), longest=st.floats(0.1, 20))
@pytest.mark.slow
def test_a_written_row_is_the_start_of_its_text(stock, seed, longest):
    text = make_text(rng := np.random.default_rng(seed))
    row = write_row(text, stock.glyphs, rng, longest)
    assert row.text and re.sub(r"\?+|w", "?", text).replace(" ", "").startswith(row.text)
    assert set(row.text) <= set(ALPHABET) and np.abs(row.points[:, 0]).max() == pytest.approx(
        row.length / 2, abs=1e-4
    )


@pytest.mark.slow
def test_a_high_confidence_can_be_trusted(stock):
    rng, sure = np.random.default_rng(0), []
    for picture, text in (compose_page(stock, rng) for _page in range(300)):
        try:
            reading = read(picture)
        except NoDigitFound:
            continue
        sure += [reading.text.replace(" ", "") == text] * (reading.confidence > 0.9)
    assert len(sure) > 90 and np.mean(sure) > 0.94
