"""Ten digits by the models that use fastai: lesson 12's Learner, the baseline, and inference beside get_preds."""

import numpy as np
import torch
import torch._dynamo  # now, or the first optimiser imports it on the clock
import torch.nn.functional as F
from fastai.data.core import DataLoaders
from fastai.data.load import DataLoader
from fastai.learner import Learner

from benchmarks.measure import Result, clock, scored
from mnist_course.conv_training import conv_learner
from mnist_course.convnet import as_batch
from mnist_course.data import hold_out, load_mnist
from mnist_course.fitting import fit, predict_scores
from mnist_course.recipes import QUICK
from mnist_course.resnet import count_parameters
from mnist_course.similarity import mnist_distance


def similarity(seed: int) -> Result:
    (images, labels), test = load_mnist("train"), load_mnist("test")
    with clock() as result:
        means = torch.tensor(np.stack([images[labels == digit].mean(axis=0) / 255 for digit in range(10)]))
    predicted = mnist_distance(as_batch(test.images), means.float()).argmin(dim=1).numpy()
    return result | scored("ten digits", predicted, test.labels, means.numel())


def learner(seed: int) -> Result:
    parts, test = hold_out(load_mnist("train")), load_mnist("test")
    with clock() as result:
        learn = conv_learner(*parts, seed)
        learn.fit_one_cycle(3, 0.02, wd=0.1)
    predicted = predict_scores(learn.model, test.images).argmax(dim=1).numpy()
    return result | scored("ten digits", predicted, test.labels, count_parameters(learn.model))


def infer(seed: int) -> Result:
    model, images = fit(load_mnist("train"), QUICK, seed), load_mnist("test").images
    with clock() as result:
        predict_scores(model, images)
    return result


def infer_peer(seed: int) -> Result:
    model, test = fit(load_mnist("train"), QUICK, seed), load_mnist("test")
    loader = DataLoader(list(zip(as_batch(test.images), torch.as_tensor(test.labels))), batch_size=64)
    learn = Learner(DataLoaders(loader, loader), model, F.cross_entropy)
    with clock() as result:
        learn.get_preds()
    return result
