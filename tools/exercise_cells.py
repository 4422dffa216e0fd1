"""Write each exercise's task, stub, hints and solution around its check in a lesson."""

import importlib
import re
from pathlib import Path

from mnist_course.edition.lessons import Cell, exercise_module
from mnist_course.exercises.checker import Exercise
from mnist_course.exercises.loading import exercises_in
from mnist_course.support.markup import fenced, folded

CHECK = re.compile(r"exercises\.(\w+)\.check\(\w+\)")
GENERATED = re.compile(r"\w+-(task|stub|hint\d+|help)")  # by id: nbdev-clean strips a cell's metadata


def exercises_of(lesson: Path) -> dict[str, Exercise]:
    """The exercises of the module that a lesson imports."""
    return exercises_in(importlib.import_module(f"mnist_course.exercises.{exercise_module(lesson)}"))


def _around(name: str, exercise: Exercise, check: Cell) -> list[Cell]:
    def cell(part: str, kind: str, source: str) -> Cell:
        made = {"cell_type": kind, "id": f"{name}-{part}", "metadata": {}}
        empty: Cell = {"outputs": [], "execution_count": None} if kind == "code" else {}
        return made | empty | {"source": source.splitlines(keepends=True)}

    folds = exercise.folded_hints | {"help": folded("Solution", fenced(exercise.source, "python"))}
    return [
        cell("task", "markdown", exercise.heading),
        cell("stub", "code", exercise.stub),
        check | {"outputs": [], "execution_count": None},  # a verdict is for the learner's own attempt
        # A cell for each, because a double-click shows the whole of a cell's source.
        *(cell(part, "markdown", text) for part, text in folds.items()),
    ]


def with_exercises(lesson: Path, cells: list[Cell]) -> list[Cell]:
    """`cells`, with the generated ones written afresh."""
    exercises, result = exercises_of(lesson), []
    for cell in cells:
        if match := CHECK.fullmatch("".join(cell["source"])):
            result += _around(match[1], exercises[match[1]], cell)
        elif cell["id"] in ("progress", "build"):  # these speak of the learner's own attempts too
            result.append(cell | {"outputs": []})
        elif not GENERATED.fullmatch(cell["id"]):
            result.append(cell)
    return result
