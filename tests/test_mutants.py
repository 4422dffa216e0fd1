"""No small fault in a solution passes its check, unless it is listed here as no fault at all."""

import pytest
from mutants import mutants

from mnist_course.edition.lessons import lesson_paths
from tools.exercise_cells import exercises_of

EXERCISES = {name: exercise for path in lesson_paths() for name, exercise in exercises_of(path).items()}
ANY_SCALE = "lesson 9 asks for no particular scale"
NEAR_ONE = "the sums are still about as large as the inputs"
EQUIVALENT = {
    "height": {
        "row_ink = images.mean(dim=2)": "a mean is above 0 exactly when the sum is",
        "return (row_ink != 0).sum(dim=1)": "ink is never negative",
    },
    "most_typical": {
        "distances = (images - images.mean(dim=0)).abs().sum(dim=(1, 2))": "the same image is nearest",
    },
    "unsure": {
        "return (probs >= 0.3) & (probs < 0.7)": "'between' may include the limit",
        "return (probs > 0.3) & (probs <= 0.7)": "'between' may include the limit",
    },
    "squared_loss": {"probs = sigmoid(scores)[:, -1]": "there is one column"},
    "deal": {"order = torch.randperm(len(y))": "there is a label for each input"},
    "accuracy_by_class": {
        "return (right[targets >= 1].mean(), right[targets == 0].mean())": "targets are 1 or 0",
        "return (right[targets == 1].mean(), right[targets <= 0].mean())": "targets are 1 or 0",
    },
    "batch_cross_entropy": dict.fromkeys(
        ["for i in range(len(probs)):", "return total / len(probs)"], "there is a label for each row"
    ),
    "stack_blocks": {"blocks, inputs, side = ([], 1, 27)": "27 and 28 both halve to 14"},
    "Box": {"if share.ndim != self.value.ndim:": "a share never has fewer axes than the value"},
    "leaky_relu": {"return torch.where(x >= 0, x, 0.1 * x)": "both branches give 0 at 0"},
    "layer_weights": {
        f"return rng.normal(0, {std}, (num_inputs, size))": ANY_SCALE for std in (0.05, 0.15, 1.1)
    },
    "between": {
        f"return step(above_low + below_high - {bias})": "any bias between 1 and 2 makes AND"
        for bias in (1.45, 1.55)
    },
    "worst_rows": {"right = probs[np.arange(len(probs)), labels]": "there is a label for each row"},
    "decode": {
        f"digits, before = ([], {start})": "anything that is not a digit will do before the first place"
        for start in (0.1, 0.5, "path")
    },
    "row_loss": {
        "log_probs = scores[:, :, -1].permute(2, 0, 1).log_softmax(dim=2)": "that axis has length 1"
    },
    "starting_weights": {
        f"return rng.normal(0, np.sqrt({gain} / num_inputs), (num_inputs, size))": NEAR_ONE for gain in (1, 3)
    },
    "stopping_epoch": {
        "best, waited = (np.inf, 1)": "the first loss is always a new best, which resets the count",
        "best, waited = (np.inf, -1)": "the first loss is always a new best, which resets the count",
        "if waited >= patience:": "the count reaches the patience before it passes it",
    },
}


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("name", EXERCISES)
@pytest.mark.slow
def test_every_mutant_fails_or_is_equivalent(name):
    exercise = EXERCISES[name]
    made = list(mutants(exercise.source))
    survivors = {line for line, source in made if exercise.passes(exercise.build(source))}
    assert len(made) >= 5 and survivors == set(EQUIVALENT.get(name, {}))


def test_the_mutants_are_of_every_kind():
    lines = {line for line, _source in mutants("def f(a, b):\n    return (a > 0).sum(dim=1) + b")}
    assert {
        "return (a > 0).sum(dim=1) - b",
        "return (a > 1).sum(dim=1) + b",
        "return (a > 0).sum(dim=0) + b",
        "return (a >= 0).sum(dim=1) + b",
        "return (a > 0).sum(dim=1) + 2",
        "return (a > 0).sum(dim=1) + a",
    } <= lines
