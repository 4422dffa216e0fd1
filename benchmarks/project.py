"""Lesson 18's medals: a recipe that reaches each one, chosen on the hold-out and scored on the test set."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import Result, clock
from benchmarks.symbols import SIGNS, write_symbols
from mnist_course.convnet import Conv
from mnist_course.data import hold_out
from mnist_course.fitting import fit, predict_scores
from mnist_course.project.briefs import load_brief
from mnist_course.recipes import BEST, Recipe

FIVE = {name: SIGNS[name] for name in ("plus", "times", "equals", "divide", "arrow")}
FINE = (Conv(24, padding=1, pool=True), Conv(48, padding=1, pool=True), Conv(96, padding=1), Conv(96))
RECIPES = {
    "fashion": (
        Recipe(),
        Recipe(epochs=8),
        replace(BEST, design=FINE, epochs=35, augment=1.1, weight_decay=0.2),
    ),
    "digits": (Recipe(), Recipe(epochs=8), replace(BEST, epochs=12)),
    "symbols": (
        Recipe(epochs=3, batch_size=32),
        Recipe(epochs=20, batch_size=32, augment=1),
        Recipe(epochs=100, batch_size=32, augment=1),
    ),
}


def medals(project: str, seed: int) -> Result:
    with TemporaryDirectory() as folder:
        drawn = project == "symbols" and write_symbols(Path(folder), FIVE, 25, shake=0.8)
        brief = load_brief(str(drawn or project))
    train, result = hold_out(brief.data)[0], Result()
    for medal, recipe in zip(("bronze", "silver", "gold"), RECIPES[project]):
        with clock() as timing:
            model = fit(train, recipe, seed, len(brief.classes))
        right = predict_scores(model, brief.test.images).argmax(dim=1).numpy() == brief.test.labels
        result |= {f"{medal}, %": 100 * right.mean(), f"{medal}, s": timing["seconds"]}
    return result


fashion, digits, symbols = (partial(medals, project) for project in RECIPES)
