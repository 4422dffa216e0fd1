"""Every call gives one answer for pixels from 0 to 1 and from 0 to 255, in any type."""

import numpy as np
import pytest
import torch
from torch import nn

from mnist_course.conv_training import conv_learner
from mnist_course.data import Digits, load_mnist
from mnist_course.datasets import Dataset
from mnist_course.fitting import Recipe, fit, predict_scores
from mnist_course.loss import load_xy, mnist_loss
from mnist_course.model_file import load_model
from mnist_course.reader import read
from mnist_course.scratch import SimpleNetwork
from mnist_course.stacks import load_stacks
from mnist_course.training import BasicOptim, batch_accuracy, train_model, validate_epoch
from mnist_course.workflow import evaluate, train

IMAGES, LABELS = load_mnist("test").take(slice(100))
CLASSES = list("0123456789")
FORMS = {
    "float64, 0 to 1": IMAGES / 255,
    "float16, 0 to 255": IMAGES.astype(np.float16),
    "int64": IMAGES.astype(np.int64),
    "uint8 tensor": torch.tensor(IMAGES),
    "bfloat16, 0 to 1": (torch.tensor(IMAGES) / 255).bfloat16(),
    "tracked, 0 to 255": torch.tensor(IMAGES).double().requires_grad_(),
}


def answers(images):
    model, digits = load_model(), Digits(images, LABELS)
    calibrated = load_model()
    calibrated.calibrate(digits)
    return (
        model.probabilities(images).tolist(),
        calibrated.temperature,
        read(images[0]),
        evaluate(model, Dataset(digits, None, CLASSES)),
        predict_scores(fit(digits, Recipe()), images).tolist(),
        train(data=Dataset(digits, None, CLASSES)).model.scores(IMAGES).tolist(),
        conv_learner(digits, digits).get_preds(ds_idx=1, act=nn.Identity(), with_input=True)[0].tolist(),
        digits.flat()[0].tolist(),
    )


@pytest.fixture(scope="module")
def wanted():
    return answers(IMAGES)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.slow
def test_every_form_gives_the_same_answers(form, wanted):
    assert answers(FORMS[form]) == wanted


def test_the_lessons_threes_are_threes():
    assert load_model().predict(load_stacks("valid")[0]).count("3") > 1000


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_the_numpy_network_names_pixels_that_are_not_scaled(dtype):
    net, x = SimpleNetwork(784, 10), IMAGES.reshape(-1, 784).astype(dtype)
    for call in lambda: net.train(x, LABELS), lambda: net.evaluate(x, LABELS), lambda: net.predict(x[0]):
        with pytest.raises(ValueError, match="pixels from 0 to 255.*divide"):
            call()


@pytest.mark.parametrize("labels", [(4, 9), (3, 7), (-1, 1), (0, 2)])
def test_part_1_refuses_labels_other_than_1_and_0(labels):
    x, y = load_xy("valid")
    batches, model = [(x, torch.where(y == 1, *labels))], nn.Linear(784, 1)
    for call in (
        lambda: mnist_loss(model(x), batches[0][1]),
        lambda: batch_accuracy(model(x), batches[0][1]),
        lambda: validate_epoch(model, batches),
        lambda: train_model(model, BasicOptim(model.parameters(), 1), batches, batches, 1),
    ):
        with pytest.raises(ValueError, match=f"labels must be 1 .* {labels[0]}, {labels[1]}"):
            call()
