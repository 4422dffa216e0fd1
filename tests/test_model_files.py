"""Model files: old ones open, damage is noticed, and nothing else is overwritten."""

import os
import shutil

import pytest
import torch
from conftest import RELEASED
from hypothesis import given
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.torch import load_file, save, save_file
from torch.testing import assert_close

from mnist_course.classifier import Classifier
from mnist_course.convnet import SMALL
from mnist_course.data import load_mnist
from mnist_course.fitting import Recipe, fit
from mnist_course.model_file import load_model, save_model
from mnist_course.workflow import evaluate
from tools.properties import quick_property

OLD = RELEASED / "model-0.1.0.safetensors"
FEW = load_mnist("test").take(slice(400))


@pytest.fixture(scope="module")
def model():
    members = [fit(FEW, Recipe(), seed) for seed in (0, 1)]
    return Classifier(members, SMALL, list("가나다라마바사아자차"), 0.5, shifted=True)


@pytest.fixture(scope="module")
def good(model, tmp_path_factory):
    save_model(model, path := tmp_path_factory.mktemp("models") / "good")
    return path


def test_a_file_from_release_0_1_opens_and_may_be_replaced(model, tmp_path):
    assert evaluate(OLD).accuracy == pytest.approx(0.9926, abs=2e-4)
    save_model(model, path := shutil.copy(OLD, tmp_path))
    assert load_model(path).classes == model.classes


def test_a_model_comes_back_whole_and_gives_the_same_bytes(model, good, tmp_path):
    assert_close(load_model(good).probabilities(FEW.images), model.probabilities(FEW.images))
    for twin in model, load_model(good), load_model(good).double():
        save_model(twin, tmp_path / "again")
        assert (tmp_path / "again").read_bytes() == good.read_bytes()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda good: b"", "truncated"),
        (lambda good: good[:-10], "truncated"),
        (lambda good: b"\x80\x04 a pickle, perhaps", "not a safetensors"),
        (lambda good: save({"w": torch.ones(1)}), "another program"),
        (lambda good: good.replace(b'"format_version":"2"', b'"format_version":"9"'), "newer"),
        (lambda good: good.replace(b'channels\\": 16', b'channels\\": 17'), "damaged"),
        (lambda good: good.replace(b'"temperature":"0.5"', b'"temperature":"0.6"'), "checksum"),
    ],
)
def test_a_bad_file_is_named(spoil, cause, good, tmp_path):
    (tmp_path / "bad").write_bytes(spoil(good.read_bytes()))
    with pytest.raises(ValueError, match=cause):
        load_model(tmp_path / "bad")


@quick_property
@given(st.integers(1, 240_000), st.integers(0, 7))
def test_one_wrong_bit_in_the_weights_is_noticed(good, place, bit):
    content = bytearray(good.read_bytes())
    content[-place] ^= 1 << bit
    (bad := good.with_name("bad")).write_bytes(content)
    with pytest.raises(ValueError, match="checksum"):
        load_model(bad)


def halved(path, target):
    with safe_open(path, "pt") as file:
        tensors = {name: t.half() if t.is_floating_point() else t for name, t in load_file(path).items()}
        save_file(tensors, target, file.metadata())
    return target


def test_half_precision_works_or_is_named(good, tmp_path):
    wanted = load_model(OLD).predict(FEW.images[:100])
    for half in load_model(OLD).half(), load_model(OLD).bfloat16(), load_model(halved(OLD, tmp_path / "a")):
        save_model(half, tmp_path / "b")
        assert (
            half.predict(FEW.images[:100]) == load_model(tmp_path / "b").predict(FEW.images[:100]) == wanted
        )
    with pytest.raises(ValueError, match="converted.*float16"):
        load_model(halved(good, tmp_path / "c"))


@pytest.mark.parametrize(
    "content",
    [b"label,pixel0", b'{"cells": []}', save({"w": torch.ones(1)}), bytes(64), b"\2" + bytes(7) + b"[]"],
)
def test_only_a_model_is_replaced(content, model, tmp_path):
    (path := tmp_path / "model.safetensors").write_bytes(content)
    with pytest.raises(FileExistsError, match="not an mnist-course model"):
        save_model(model, path)
    assert path.read_bytes() == content and os.listdir(tmp_path) == [path.name]
