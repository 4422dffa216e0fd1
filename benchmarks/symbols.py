"""Symbols drawn by a program with an unsteady hand, to stand in for a learner's drawings."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

Stroke = list[tuple[float, float]]  # the points that the pen goes through, on a square from 0 to 10


def _ring(x: float, y: float, radius: float) -> Stroke:
    return [(x + radius * np.sin(turn), y + radius * np.cos(turn)) for turn in np.linspace(0, 2 * np.pi, 13)]


SIGNS: dict[str, list[Stroke]] = {
    "plus": [[(0, 5), (10, 5)], [(5, 0), (5, 10)]],
    "minus": [[(0, 5), (10, 5)]],
    "times": [[(1, 1), (9, 9)], [(9, 1), (1, 9)]],
    "equals": [[(0, 3), (10, 3)], [(0, 7), (10, 7)]],
    "divide": [[(0, 5), (10, 5)], _ring(5, 1.5, 0.2), _ring(5, 8.5, 0.2)],
    "arrow": [[(0, 5), (10, 5)], [(7, 2.5), (10, 5), (7, 7.5)]],
    "pause": [[(3, 0), (3, 10)], [(7, 0), (7, 10)]],
}
SYLLABLES: dict[str, list[Stroke]] = {
    "가": [[(0, 2), (4.5, 2), (3.5, 6), (0.5, 8.5)], [(7.5, 0), (7.5, 10)], [(7.5, 5), (10, 5)]],
    "기": [[(0, 2), (4.5, 2), (3.5, 6), (0.5, 8.5)], [(8, 0), (8, 10)]],
    "나": [[(0.5, 2), (0.5, 7.5), (5, 7)], [(7.5, 0), (7.5, 10)], [(7.5, 5), (10, 5)]],
    "이": [_ring(2.5, 5, 2.4), [(8.5, 0), (8.5, 10)]],
    "으": [_ring(5, 3, 2.5), [(0, 9), (10, 9)]],
}


def draw(strokes: list[Stroke], rng: np.random.Generator, side: int = 240, shake: float = 0.3) -> Image.Image:
    """Black on white, as the pad draws. The size, slant and place vary, and each point by about `shake`."""
    picture = Image.new("L", (side, side), 255)
    shape = (np.eye(2) + rng.normal(0, shake / 3, (2, 2))) * rng.uniform(0.04, 0.065) * side
    middle = side * rng.uniform(0.44, 0.56, 2)
    for stroke in strokes:
        wobble = rng.normal(0, shake, (len(stroke), 2)) / (1 if len(stroke) < 9 else 4)
        points = (np.array(stroke) - 5 + wobble) @ shape + middle
        ImageDraw.Draw(picture).line(points.ravel().tolist(), 0, max(1, side // 25), "curve")
    return picture


def write_symbols(
    folder: Path, symbols: dict[str, list[Stroke]], each: int, seed: int = 0, shake: float = 0.3
) -> Path:
    """A class folder of `each` drawings for each of the `symbols`."""
    rng = np.random.default_rng(seed)
    for name, strokes in symbols.items():
        (folder / name).mkdir(parents=True)
        for number in range(each):
            draw(strokes, rng, shake=shake).save(folder / name / f"{number}.png")
    return folder
