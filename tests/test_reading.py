"""The reader, on pictures made here from MNIST's test digits."""

import io
import struct
import sys
import zlib

import numpy as np
import pytest
import torch
from fastai.vision.core import PILImage
from PIL import Image, ImageDraw, ImageOps
from pillow_heif import register_heif_opener

from mnist_course.data import load_mnist
from mnist_course.reader import read
from mnist_course.reader.redraw import as_photo, as_sketch
from mnist_course.support.files import asset
from mnist_course.support.pictures import NoDigitFound

TEST = load_mnist("test")
DIGITS = TEST.images[[3, 2, 1, 30, 4, 15, 21, 0, 84, 12]]  # 0 to 9
register_heif_opener()


def ink_of(digit, side=300):
    return 1 - np.asarray(as_sketch([DIGITS[digit]], np.random.default_rng(digit)).resize((side, side))) / 255


def on_paper(ink, paper, pen=(20, 20, 40)):
    mixed = np.asarray(paper) * (1 - ink[..., None]) + np.array(pen) * ink[..., None]
    return Image.fromarray(mixed.clip(0, 255).astype(np.uint8))


def lined(ink, shade, squared=False, tilt=0.0):
    rows, columns = np.indices(ink.shape)
    lines = ((rows + tilt * columns) % 37 < 2) | (squared & ((columns - tilt * rows) % 37 < 2))
    return on_paper(ink, np.where(lines[..., None], shade, (245, 243, 235)))


def shadowed(ink):
    rows, columns = np.indices(ink.shape)
    light = np.where(rows + 0.5 * columns > 230, 0.5, 1)[..., None]
    return Image.fromarray((np.asarray(on_paper(ink, (230, 225, 210))) * light).astype(np.uint8))


def specked(ink):
    picture = on_paper(ink, (225, 225, 225), (90, 90, 90))
    for x, y in np.random.default_rng(0).integers(300, size=(40, 2)):
        ImageDraw.Draw(picture).ellipse((x, y, x + 2, y + 2), fill="black")
    return picture


def noisy(ink):
    return on_paper(ink, 200 + np.random.default_rng(0).normal(0, 12, (*ink.shape, 1)))


def transparent(ink, shade):
    return Image.fromarray(np.dstack([np.full((*ink.shape, 3), shade), 255 * ink]).astype(np.uint8))


def in_a_corner(ink):
    page = Image.new("RGB", (900, 700), "white")
    page.paste(on_paper(ink, (255, 255, 255)).resize((90, 90)), (805, 5))
    return page


def on_a_table(ink):
    return ImageOps.expand(on_paper(ink, (235, 235, 230)), (90, 40, 30, 120), (70, 50, 35))


PAPERS = {
    "white": lambda ink: on_paper(ink, (255, 255, 255)),
    "chalk": lambda ink: on_paper(ink, (20, 50, 30), (240, 240, 240)),
    "coloured": lambda ink: on_paper(ink, (250, 220, 90), (200, 30, 30)),
    "pencil on grey": lambda ink: on_paper(ink, (150, 150, 150), (115, 115, 115)),
    "ruled": lambda ink: lined(ink, (140, 170, 220), tilt=0.06),
    "ruled in black": lambda ink: lined(ink, (30, 30, 30)),
    "squared": lambda ink: lined(ink, (140, 160, 190), squared=True, tilt=0.03),
    "shadow": shadowed,
    "specks": specked,
    "noise": noisy,
    "thin frame": lambda ink: ImageOps.expand(on_paper(ink, (255, 255, 255)), 1, "black"),
    "thick frame": lambda ink: ImageOps.expand(
        ImageOps.expand(on_paper(ink, (255, 255, 255)), 12, "black"), 5, "white"
    ),
    "table": on_a_table,
    "corner": in_a_corner,
    "transparent, black": lambda ink: transparent(ink, 0),
    "transparent, white": lambda ink: transparent(ink, 255),
    "28 pixels": lambda ink: on_paper(ink, (255, 255, 255)).resize((28, 28)),
}


@pytest.mark.parametrize("paper", PAPERS)
@pytest.mark.slow
def test_every_paper(paper):
    assert [text_of(PAPERS[paper](ink_of(digit))) for digit in range(10)] == list("0123456789")


@pytest.mark.parametrize("paper", PAPERS)
def test_a_blank_page_is_never_guessed(paper):
    with pytest.raises(NoDigitFound, match="no digit found"):
        read(PAPERS[paper](np.zeros((300, 300))))


@pytest.mark.parametrize("shape", [(28, 28), (64, 64), (400, 300)])
@pytest.mark.parametrize(("shade", "grain"), [(230, 2), (200, 20), (255, 10), (0, 10)])
def test_noise_is_never_guessed(shape, shade, grain):
    with pytest.raises(NoDigitFound):
        read(np.random.default_rng(0).normal(shade, grain, shape).clip(0, 255).astype(np.uint8))


def test_tight_crops():
    crops = [Image.fromarray(image).crop(Image.fromarray(image).getbbox()) for image in DIGITS]
    assert [
        read(ImageOps.invert(crop.resize((5 * crop.width, 5 * crop.height)))).text for crop in crops
    ] == list("0123456789")


@pytest.mark.parametrize("pen", [1, 9, 36])
@pytest.mark.parametrize(
    ("text", "strokes"),
    [
        ("7", [[110, 80, 290, 85, 170, 330], [160, 205, 290, 200]]),
        ("1", [[120, 190, 230, 70, 225, 330]]),
        ("1", [[150, 130, 205, 70, 205, 330], [135, 330, 275, 330]]),
        ("1", [[200, 30, 200, 370]]),
        ("4", [[140, 70, 110, 220, 225, 220], [250, 90, 245, 340]]),
        ("5", [[135, 80, 125, 190, 220, 185, 265, 250, 220, 325, 115, 315], [160, 68, 280, 62]]),
        ("0", [[200, 70, 130, 120, 120, 270, 200, 330, 275, 270, 275, 120, 200, 70], [270, 90, 130, 315]]),
    ],
)
def test_styles_and_pens(text, strokes, pen):
    page = Image.new("L", (400, 400), 255)
    for stroke in strokes:
        ImageDraw.Draw(page).line(stroke, fill=0, width=pen, joint="curve")
    assert read(page).text == text


@pytest.mark.parametrize("text", ["007", "11", "1117", "0123456789", "4040"])
def test_rows(text):
    assert read(as_photo(DIGITS[list(map(int, text))], np.random.default_rng(0), ruled=True)).text == text


def text_of(picture):
    try:
        return read(picture).text
    except NoDigitFound:
        return ""


@pytest.mark.slow
def test_unseen_writers():
    rng, (images, labels) = np.random.default_rng(0), TEST.take(slice(-300, None))
    assert np.mean([text_of(as_photo([image], rng)) for image in images] == labels.astype(str)) >= 0.98
    assert np.mean([text_of(image) for image in images] == labels.astype(str)) >= 0.98


PHOTO = as_photo(DIGITS[[2, 7]], np.random.default_rng(0))


@pytest.mark.parametrize(
    "kind",
    [
        "png:RGB",
        "png:P",
        "png:I;16",
        "png:LA",
        "jpg:RGB",
        "jpg:CMYK",
        "webp:RGB",
        "bmp:RGB",
        "gif:P",
        "tiff:RGB",
        "tiff:I;16",
        "tiff:LAB",
        "tiff:YCbCr",
        "tiff:CMYK",
        "heic:RGB",
    ],
)
def test_formats(kind, tmp_path):
    suffix, mode = kind.split(":")
    deep = Image.fromarray(np.asarray(PHOTO.convert("L")).astype(np.uint16) * 257)
    (deep if mode == "I;16" else PHOTO.convert(mode)).save(path := tmp_path / f"손 글씨.{suffix}")
    assert read(path).text == "27"


@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientations(orientation, suffix, tmp_path):
    turn = [
        None,
        "FLIP_LEFT_RIGHT",
        "ROTATE_180",
        "FLIP_TOP_BOTTOM",
        "TRANSPOSE",
        "ROTATE_90",
        "TRANSVERSE",
        "ROTATE_270",
    ][orientation - 1]
    exif = Image.Exif()
    exif[274] = orientation
    (PHOTO.transpose(Image.Transpose[turn]) if turn else PHOTO).save(
        path := tmp_path / f"photo.{suffix}", exif=exif
    )
    with Image.open(path) as image:
        assert read(path).text == read(image).text == "27"


def test_twelve_megapixels(tmp_path):
    PHOTO.resize((4000, 3000)).save(tmp_path / "large.jpg")
    assert read(tmp_path / "large.jpg").text == "27"


def test_every_kind_of_input_gives_the_same_answer(tmp_path):
    PHOTO.save(path := tmp_path / "photo.png")
    array = np.array(PHOTO)
    tensor = torch.tensor(array).permute(2, 0, 1)
    assert (
        len(
            {
                read(x)
                for x in (
                    path,
                    str(path),
                    PHOTO,
                    PILImage.create(path),
                    array,
                    array / 255,
                    tensor,
                    tensor[None] / 255,
                    (tensor / 255).bfloat16(),
                    tensor.half().requires_grad_(),
                )
            }
        )
        == 1
    )


def test_a_huge_picture_is_refused_from_its_header():
    Image.new("L", (1, 1)).save(file := io.BytesIO(), "PNG")
    content = file.getvalue()
    for side in 17_000, 60_000:
        header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
        with pytest.raises(ValueError, match="limit.*260 million"):
            read(io.BytesIO(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]))


def test_the_largest_phone_photos_are_read_and_pillows_limit_stays(tmp_path):
    limit = Image.MAX_IMAGE_PIXELS
    PHOTO.convert("L").resize((16_000, 12_000), Image.Resampling.NEAREST).save(tmp_path / "huge.jpg")
    assert read(tmp_path / "huge.jpg").text == "27" and limit == Image.MAX_IMAGE_PIXELS < 96_000_000


@pytest.mark.parametrize("size", [(3, 100_000), (100_000, 3), (30, 25_000)])
def test_a_thin_strip_is_named(size):
    with pytest.raises(ValueError, match="thin strip"):
        read(Image.new("L", size))


@pytest.mark.parametrize(
    ("kind", "cause"),
    [("TIFF", "2 pages"), ("GIF", "animation"), ("PNG", "animation"), ("WEBP", "animation")],
)
def test_no_page_is_ignored(kind, cause):
    PHOTO.save(file := io.BytesIO(), kind, save_all=True, append_images=[ImageOps.mirror(PHOTO)])
    with pytest.raises(ValueError, match=cause):
        read(file)


@pytest.mark.parametrize("kind", ["MPO", "TIFF"])
def test_a_preview_is_not_a_page(kind):
    preview = PHOTO.resize((20, 20))
    preview.encoderinfo = {"tiffinfo": {254: 1}}
    PHOTO.save(file := io.BytesIO(), kind, save_all=True, append_images=[preview])
    assert read(file).text == "27"


def test_a_missing_picture_is_named_in_full(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError) as error:
        read("photo.jpg")
    assert str(tmp_path / "photo.jpg") in str(error.value)


def test_heic_without_its_package_says_what_to_install(monkeypatch):
    PHOTO.save(file := io.BytesIO(), "HEIF")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(ValueError, match="pip install pillow-heif"):
        read(file)


def test_a_truncated_picture_is_named():
    PHOTO.save(file := io.BytesIO(), "JPEG")
    with pytest.raises(ValueError, match="damaged"):
        read(io.BytesIO(file.getvalue()[:2000]))


def test_the_shipped_model_is_small():
    assert asset("reader.safetensors").stat().st_size < 4_000_000
