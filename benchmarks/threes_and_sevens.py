"""Part 1: loading, and the four models of the 3-or-7 task."""

import numpy as np
import torch
import torch._dynamo  # now, or the first optimiser imports it on the clock
from fastai.data.core import DataLoaders
from fastai.data.load import DataLoader
from fastai.learner import Learner
from fastai.optimizer import SGD
from fastai.torch_core import set_seed
from PIL import Image
from torch import nn

from benchmarks.measure import Result, clock, scored
from mnist_course.loaders.sample import mnist_sample
from mnist_course.loss import load_xy, mnist_loss
from mnist_course.network import flat_learner, simple_net
from mnist_course.resnet import count_parameters, stock_resnet_learner
from mnist_course.similarity import is_3
from mnist_course.stacks import load_stacks
from mnist_course.training import batch_accuracy
from mnist_course.trimmed import resnet_learner


def load(seed: int) -> Result:
    with clock() as result:
        load_stacks("train"), load_stacks("valid")
    return result


def load_peer(seed: int) -> Result:
    path = mnist_sample()
    with clock() as result:
        for folder in "train/3", "train/7", "valid/3", "valid/7":
            torch.stack(
                [torch.tensor(np.array(Image.open(file))) for file in sorted((path / folder).iterdir())]
            ) / 255
    return result


def similarity(seed: int) -> Result:
    stacks, (x, y) = load_stacks("train"), load_xy("valid")
    with clock() as result:
        means = [stack.mean(dim=0) for stack in stacks]
    return result | scored("3 or 7", is_3(x.view(-1, 28, 28), *means), y[:, 0], 2 * 784)


def _score(learn: Learner) -> Result:
    scores, labels = learn.get_preds()
    predicted = scores[:, 0] > 0 if scores.shape[1] == 1 else scores.argmax(dim=1)
    return scored("3 or 7", predicted, labels.flatten(), count_parameters(learn.model))


def _flat(model: nn.Module, seed: int) -> Result:
    learn = flat_learner(model, seed)
    with clock() as result:
        learn.fit(20, lr=3.0)
    return result | _score(learn)


def linear(seed: int) -> Result:
    set_seed(seed)
    return _flat(nn.Linear(784, 1), seed)


def net(seed: int) -> Result:
    set_seed(seed)
    return _flat(simple_net(), seed)


def net_peer(seed: int) -> Result:
    set_seed(seed)
    loaders = [DataLoader(list(zip(*load_xy(split))), batch_size=256) for split in ("train", "valid")]
    learn = Learner(DataLoaders(*loaders), simple_net(), mnist_loss, SGD, metrics=batch_accuracy)
    with clock() as result:
        learn.fit(40, 0.1)
    return result | _score(learn) | {"task": None}


def resnet(seed: int) -> Result:
    with clock() as result:
        learn = resnet_learner(seed)
        learn.fit_one_cycle(1)
    return result | _score(learn)


def resnet_peer(seed: int) -> Result:
    mnist_sample()
    with clock() as result:
        learn = stock_resnet_learner(seed)
        learn.fit_one_cycle(1, 0.1)
    return result | _score(learn)
