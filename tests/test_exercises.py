import json
import random
import re
import sys
import threading
from functools import partial

import numpy as np
import pytest
import torch

from mnist_course.edition.lessons import lesson_paths
from mnist_course.exercises import (
    autograd,
    backpropagation,
    broadcasting,
    convolutions,
    descent,
    faster,
    images,
    loss,
    network,
    training,
    workflow,
)
from mnist_course.exercises.cause import cause
from mnist_course.support.language import set_language
from tools.exercise_cells import CHECK, exercises_of

LESSONS = {path: json.loads(path.read_text(encoding="utf-8"))["cells"] for path in lesson_paths()}
EXERCISES = [(path, name, exercise) for path in LESSONS for name, exercise in exercises_of(path).items()]


@pytest.fixture(autouse=True)
def in_english():
    set_language("en")


@pytest.mark.parametrize(("lesson", "name", "exercise"), EXERCISES, ids=[name for _, name, _ in EXERCISES])
@pytest.mark.slow
def test_each_check(lesson, name, exercise):
    shown = {cell["id"]: "".join(cell["source"]) for cell in LESSONS[lesson]}
    solution = re.search(r"```python\n(.*)```", shown[f"{name}-help"], re.DOTALL)[1]
    assert exercise.check(exercise.build(solution)).facts()["status"] == "passed"
    assert exercise.check(exercise.build(shown[f"{name}-stub"])).status == "untried"
    assert all(shown[f"{name}-hint{n}"].count("<details>") == 1 for n in range(1, len(exercise.hints) + 1))
    assert bool(exercise.usage) == bool(exercise.trial)

    ids = {cause(mistake.message, mistake.id).id for mistake in exercise.mistakes}
    assert len(ids) == len(exercise.mistakes) >= 2
    for mistake in exercise.mistakes:
        faulty = exercise.build(exercise.edited(mistake))
        report = exercise.check(partial(faulty))  # by behaviour alone: a partial shows no code
        assert report.status in ("wrong", "error") and mistake.message in report.cause, mistake
        assert report.exercise == exercise.id and cause(mistake.message).id in report.mistake.split("|")
        assert not exercise.trial or exercise.trial.__name__ not in report.text


def test_every_lesson_has_its_share():
    for path, cells in LESSONS.items():
        text = "\n".join("".join(cell["source"]) for cell in cells)
        assert sorted(CHECK.findall(text)) == sorted(exercises_of(path)) and len(exercises_of(path)) >= 3
        assert text.count("<summary>Answer</summary>") >= 3 and "show_progress(exercises)" in text
    assert sum(exercise.bug_hunt for *_, exercise in EXERCISES) >= 12
    assert len({name for _, name, _ in EXERCISES}) == len(EXERCISES) >= 90
    assert sum(exercise.title.startswith("what went wrong") for *_, exercise in EXERCISES) >= 3


@pytest.mark.parametrize("module", [training, network, backpropagation, convolutions, autograd, workflow])
@pytest.mark.slow
def test_each_step_of_a_build_is_judged_alone(module):
    steps = module.build.steps
    assert 3 <= len(steps) <= 6
    for step in steps:
        notebook = dict(vars(module))
        for other in steps:  # only this one has been tried
            exec(other.source if other is step else other.stub, notebook)
        answers = [notebook[other.solution.__name__] for other in steps]
        assert step.check(notebook[step.solution.__name__]).status == "passed"
        assert not module.build.ready(*answers)
        assert answers == [notebook[other.solution.__name__] for other in steps]


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        (images.height, lambda stack: [sum(bool(row.any()) for row in image) for image in stack]),
        (training.count_threes, lambda scores: sum(scores > 0)),  # of shape (1,)
        (descent.rescale, lambda t: (t - t.mean()) / ((t - t.mean()) ** 2).mean().sqrt()),
        (descent.slope_at, lambda x: 3 * x**2 - 5),
        (training.count_steps, lambda examples, size, epochs: np.ceil(examples / size) * epochs),
        (training.deal, lambda x, y, size: torch.utils.data.DataLoader(list(zip(x, y)), size, shuffle=True)),
    ],
)
def test_what_a_person_would_accept_passes(exercise, answer):
    assert exercise.check(answer).status == "passed"


def prints(x):
    print(3 * x**2 - 5)


def never_backward(x):
    point = torch.tensor(x, requires_grad=True)
    return (point**3 - 5 * point).grad


def returns_backward(x):
    point = torch.tensor(x, requires_grad=True)
    return (point**3 - 5 * point).backward()


def in_place(x):
    x[x < 0] *= 0.1
    return x


def changes_a_leaf(w, lr, steps):
    (w**2).sum().backward()
    w -= lr * w.grad
    return w


class Forgetful:
    def __init__(self, params, lr):
        self.params, self.rate = params, lr

    def step(self):
        return lr  # noqa: F821


class Selfless:
    def __init__(params, lr):
        pass


@pytest.mark.parametrize(
    ("exercise", "answer", "mistake"),
    [
        (loss.unsure, lambda s: s.sigmoid() > 0.3 & s.sigmoid() < 0.7, "bitwise"),
        (loss.unsure, lambda s: 1 - (s > 0), "mask-arithmetic"),
        (descent.squared_error, lambda p, t: ((p - t) ^ 2).mean(), "caret-for-power"),
        (
            images.negative,
            lambda image: 256 - image,
            "you-subtracted-from-256-and-the-largest-pixel-value-is-255",
        ),
        (images.negative, lambda image: -image, "you-changed-the-sign"),
        (images.negative, lambda image: (255 - image).T, "transposed"),
        (descent.slope_at, prints, "print-for-return"),
        (descent.slope_at, never_backward, "no-backward"),
        (descent.slope_at, returns_backward, "returns-none"),
        (descent.slope_at, lambda x: 5 - 3 * x**2, "negated"),
        (faster.multiplications, lambda i, o, k, s: i * o * k**2 * s**2 + 1, "one-too-high"),
        (faster.multiplications, lambda i, o, k, s: i * 4 * k**2 * s**2, "unused-argument"),
        (images.top_ink, lambda stack: stack[0, :14].mean(), "first-only"),
        (images.top_ink, lambda stack: stack[:, :14].mean(dim=(1, 2)) * len(stack), "sum-for-mean"),
        (images.top_ink, lambda stack: stack[:, :14].mean(dim=(1, 2)) / len(stack), "divided-by-n"),
        (images.top_ink, lambda stack: stack[:, :14].mean(dim=(1, 2)).tolist(), "differs"),
        (images.top_ink, lambda stack: stack.float.mean(), "not-called"),
        (broadcasting.share_right, lambda a, b: (a == b[:, 0]).mean(), "mean-of-integers"),
        (loss.best_class, lambda x, w, b: (x @ w + b).max(dim=1), "max-gives-a-pair"),
        (network.leaky_relu, in_place, "changed-input"),
        (network.leaky_relu, lambda x: x if x > 0 else x / 10, "ambiguous"),
        (training.take_steps, changes_a_leaf, "leaf-in-place"),
        (training.SlowingOptim, Forgetful, "self-forgotten"),
        (training.SlowingOptim, Selfless, "self-forgotten"),
        (training.deal, lambda x, y, size: [(x, y)], "your-batches-have-the-wrong-sizes"),
        (images.negative, lambda image: input(), "input"),
        (images.negative, lambda image: sys.exit(), "exit"),
        (images.negative, torch.ones(2), "not-a-function"),
    ],
)
def test_the_true_cause_is_named(exercise, answer, mistake):
    report = exercise.check(answer)
    assert report.mistake == mistake and report.text.startswith(f"✗ **Not yet.** {report.cause}")


def test_a_missing_backward_is_not_taken_for_a_missing_step():
    exercise = network.MiniLearner
    without_backward, without_step = (
        exercise.build(exercise.source.replace(part, "")) for part in (".backward()", "opt.step()")
    )
    assert (
        "no `backward`" in exercise.check(without_backward).cause
        and "`step`" not in exercise.check(without_backward).cause
    )
    assert exercise.check(without_step).cause.endswith("takes no `step`.")


def spins(image):
    while True:
        print("again")


def swallows(image):
    while True:
        try:  # noqa: SIM105
            sum(range(10))
        except:  # noqa: E722
            pass


@pytest.mark.parametrize("answer", [spins, swallows])
def test_a_loop_that_never_ends_is_stopped(answer, monkeypatch):
    monkeypatch.setattr("mnist_course.exercises.running.PATIENCE", 0.5)
    threads = set(threading.enumerate())
    report = images.negative.check(answer)
    assert (
        report.mistake == "never-ends" and len(report.text) < 2000 and set(threading.enumerate()) <= threads
    )


def test_exit_does_not_reach_the_notebooks_own():
    namespace = {"exit": lambda: pytest.fail("the kernel would have ended")}
    exec("def negative(image):\n    exit()", namespace)
    assert (
        images.negative.check(namespace["negative"]).mistake == "exit" and namespace["exit"] is not sys.exit
    )


@pytest.mark.parametrize(
    "value",
    [
        None,
        "text",
        {},
        [],
        [[1], [2, 3]],
        (None, None),
        object(),
        1e400,
        torch.zeros(0),
        10**400,
        np.array(["a"]),
    ],
)
@pytest.mark.slow
def test_any_result_gets_a_report(value):
    for _lesson, name, exercise in EXERCISES:
        if exercise.judge or name in ("negative", "fit_line", "softplus", "cut_batches", "output_size"):
            assert exercise.check(lambda *args: value).status in ("wrong", "error")


def test_another_correct_method_passes():
    assert (
        images.top_ink.check(lambda stack: torch.stack([image[:14].sum() / 392 for image in stack])).status
        == "passed"
    )
    assert (
        broadcasting.share_right.check(lambda a, b: sum(map(int, a == b[:, 0])) / len(a)).status == "passed"
    )


def test_type_and_shape_come_before_values():
    assert "type should be `Tensor`" in images.negative.check(lambda image: image.numpy()).text
    assert "shape should be `(" in images.negative.check(lambda image: image[0]).text
    assert "data:image/png" in images.negative.check(lambda image: image).text


def test_an_error_is_shown_at_the_learners_line():
    def negative(image):
        return image.view(999)

    report = images.negative.check(negative)
    assert (
        report.status == "error" and "return image.view(999)" in report.text and "checker" not in report.text
    )


def test_a_check_leaves_the_random_state_alone():
    def draws(between):
        random.seed(1), np.random.seed(1), torch.manual_seed(1)
        between()
        return random.random(), np.random.rand(), torch.rand(1).item()

    assert draws(lambda: training.deal.check(training.deal.solution)) == draws(lambda: None)
