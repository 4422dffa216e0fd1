"""How long the kernel takes to answer each widget's controls."""

import base64
import io
import itertools
from typing import Any

import numpy as np
import torch

from benchmarks.measure import Result
from benchmarks.reading import median_seconds
from mnist_course.convnet import conv_net
from mnist_course.data import hold_out, load_mnist
from mnist_course.loss import load_xy
from mnist_course.reader.redraw import as_sketch
from mnist_course.widgets.capacity import CapacityExplorer
from mnist_course.widgets.descent import DescentExplorer
from mnist_course.widgets.feature_maps import FeatureMaps
from mnist_course.widgets.gradients import GradientFlow
from mnist_course.widgets.kernel import KernelExplorer
from mnist_course.widgets.mistakes import MistakesBrowser
from mnist_course.widgets.pad import DrawingPad
from mnist_course.widgets.scrubber import TrainingScrubber


def _milliseconds(control: Any, *values: Any) -> float:
    changes = itertools.cycle(values)
    return 1000 * median_seconds(lambda: setattr(control, "value", next(changes)))


def respond(seed: int) -> Result:
    rng, (images, labels), t = np.random.default_rng(seed), load_mnist("test"), torch.linspace(-1.6, 1.6, 20)
    drawings = []
    for image in images[:2]:
        as_sketch([image], rng).convert("RGBA").save(file := io.BytesIO(), "PNG")
        drawings.append("data:image/png;base64," + base64.b64encode(file.getvalue()).decode())
    train, valid = hold_out(load_mnist())
    return {
        "gradient descent, ms": _milliseconds(DescentExplorer(t, 26 * t**2).controls[0], 0.2, 0.3),
        "scrubber, ms": _milliseconds(
            TrainingScrubber(*load_xy("train"), *load_xy("valid")).controls[0], 5, 90
        ),
        "capacity, ms": _milliseconds(CapacityExplorer(train.flat(), valid.flat()).controls[0], 2, 16),
        "mistakes, ms": _milliseconds(MistakesBrowser(images, labels, labels).controls[0], [1, 1], [2, 2]),
        "kernel, ms": _milliseconds(KernelExplorer(images[0] / 255, np.eye(3)).controls[0], 3, 9),
        "gradients, ms": _milliseconds(GradientFlow().controls[0], 2, 5),
        "feature maps, ms": _milliseconds(FeatureMaps(conv_net(), images[0]).controls[0], *drawings),
        "drawing pad, ms": _milliseconds(DrawingPad(images[0]).canvas, *drawings),
    }
