"""Part 3: the recipes beside the fastest public one, and inference."""

import numpy as np
import torch
import torch._dynamo  # now, or the first optimiser imports it on the clock
import torch.nn.functional as F
from torch import nn

from benchmarks.measure import Result, clock, scored
from mnist_course.convnet import Conv
from mnist_course.data import load_mnist
from mnist_course.recipes import Recipe
from mnist_course.support.devices import pick_device
from mnist_course.workflow import train

_FIRST_BEST = Recipe(
    design=(Conv(32, kernel=5, stride=2, padding=2), Conv(32), Conv(64, pool=True), Conv(96), Conv(128)),
    epochs=27,
    batch_size=128,
    lr=0.006,
    peak=0.25,
    betas=(0.85, 0.97),
    weight_decay=0.05,
    augment=1.25,
    shifted=True,
)


def best(seed: int, recipe: str | Recipe = "best") -> Result:
    model, _accuracy, seconds = train(recipe, seed=seed)
    images, labels = load_mnist("test")
    parameters = sum(p.numel() for p in model.parameters())
    return {"seconds": seconds} | scored(
        "ten digits", model.scores(images).argmax(dim=1).numpy(), labels, parameters
    )


def first_best(seed: int) -> Result:
    """What `best` was in release 0.1.0."""
    return best(seed, _FIRST_BEST) | {"task": None}


def warm(seed: int) -> Result:
    """`quick` on a GPU, whose first run includes its warm-up."""
    first, second = (train(seed=seed).train_seconds for _run in range(2))
    return {"seconds": first, "warm_seconds": second}


def _fit_peer(images: np.ndarray, labels: np.ndarray, device: torch.device) -> nn.Module:
    x, y = torch.as_tensor(images, device=device).unsqueeze(1).float(), torch.as_tensor(labels, device=device)
    x = (x - x.mean()) / x.std()
    model = nn.Sequential(
        *(nn.Conv2d(1, 24, 5), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Conv2d(24, 32, 3), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Flatten(), nn.Linear(800, 256), nn.ReLU(), nn.Linear(256, 10)),
    ).to(device)
    batches = torch.randperm(len(x), device=device).split(256)
    opt = torch.optim.Adam(model.parameters(), betas=(0.7, 0.9))
    schedule = torch.optim.lr_scheduler.OneCycleLR(opt, 0.01, total_steps=len(batches), cycle_momentum=False)
    for rows in batches:
        loss = F.cross_entropy(model(x[rows]), y[rows])
        loss.backward()
        opt.step()
        schedule.step()
        opt.zero_grad()
    loss.item()  # waits for a GPU to finish
    return model


def peer(seed: int) -> Result:
    """The recipe of tuomaso/train_mnist_fast, written from its description."""
    digits, test, device = load_mnist("train"), load_mnist("test"), pick_device()
    torch.manual_seed(seed)
    with clock() as result:
        model = _fit_peer(*digits, device)
    pixels = torch.as_tensor(digits.images).float()
    x = (torch.as_tensor(test.images).unsqueeze(1) - pixels.mean()) / pixels.std()
    predicted = torch.cat([model(part.to(device)).argmax(dim=1) for part in x.split(500)]).cpu().numpy()
    if device.type == "cuda":
        with clock() as warm:
            _fit_peer(*digits, device)
        result["warm_seconds"] = warm["seconds"]
    return result | scored("", predicted, test.labels, 0)
