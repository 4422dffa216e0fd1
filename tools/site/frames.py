"""Draw every state of a widget ahead, for a page with no kernel. `theme/site.js` only picks the frame."""

import io
import json
from html import escape
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import ipywidgets as ipw
from IPython.display import HTML
from PIL import Image

from mnist_course.widgets.base import LiveFigure

_MOST_FRAMES = 700


def _choices(controls: list[Any]) -> list[list[Any]]:
    """The values of each control. If they are too many together, all but the first keep only a few."""
    choices = [
        [value for _label, value in control.options]
        if isinstance(control, ipw.SelectionSlider)
        else [list(pair) for pair in product(range(len(control.counts)), repeat=2)]
        for control in controls
    ]
    if prod(map(len, choices)) > _MOST_FRAMES:
        for control, values in list(zip(controls, choices))[1:]:
            values[:] = sorted({control.value, values[len(values) // 2], values[-len(values) // 8]})
    return choices


def _slider(control: Any, values: list[Any]) -> str:
    labels = escape(json.dumps([f"{value:g}" for value in values]))
    return (
        f'<label><span>{escape(control.description)}</span><input type="range" name="{escape(control.description)}" '
        f'max="{len(values) - 1}" value="{values.index(control.value)}" data-labels="{labels}">'
        f"<output>{control.value:g}</output></label>"
    )


def _matrix(control: Any, values: list[Any]) -> str:
    (down, across), classes = map(escape, control.labels), range(len(control.counts))
    cells = [
        f'<td><label class="{"mistake" * (row != column and control.counts[row][column] > 0)}">'
        f'<input type="radio" name="cell" value="{number}" aria-label="{down} {row}, {across} {column}"'
        f"{' checked' * ([row, column] == control.value)}>{control.counts[row][column]}</label></td>"
        for number, (row, column) in enumerate(values)
    ]
    rows = [
        f"<tr><th>{row}</th>{''.join(cells[row * len(classes) :][: len(classes)])}</tr>" for row in classes
    ]
    heading = "".join(f"<th>{column}</th>" for column in ["", *classes])
    return f'<table data-quarto-disable-processing="true"><caption>↓ {down}, → {across}</caption><tr>{heading}</tr>{"".join(rows)}</table>'


def record(widget: LiveFigure, frames: str | Path, name: str) -> HTML:
    """Write the pictures into the folder `name` of `frames`, and return a form that shows them."""
    controls = [control for control in widget.controls if not isinstance(control, ipw.BoundedFloatText)]
    choices, folder, captions = _choices(controls), Path(frames, name), {}
    fields = [
        (_slider if isinstance(control, ipw.SelectionSlider) else _matrix)(control, values)
        for control, values in zip(controls, choices)
    ]
    start = "-".join(str(values.index(control.value)) for control, values in zip(controls, choices))
    folder.mkdir()
    for state in product(*map(enumerate, choices)):
        for control, (_index, value) in zip(controls, state):
            control.value = value
        key = "-".join(str(index) for index, _value in state)
        picture = Image.open(io.BytesIO(widget.picture.value))
        picture.quantize(method=Image.Quantize.FASTOCTREE).save(folder / f"{key}.png")
        captions[key] = widget.caption.value
    return HTML(
        f'<form class="frames" autocomplete="off">{"".join(fields)}<p aria-live="polite">{captions[start]}</p>'
        f'<div class="wide"><img src="#site/frames/{name}/{start}.png" alt="{captions[start]}" width="{picture.width}" height="{picture.height}"></div>'
        f'<script type="application/json">{json.dumps(captions, ensure_ascii=False)}</script></form>'
    )
