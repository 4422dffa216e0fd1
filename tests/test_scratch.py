"""The NumPy network against finite differences and PyTorch, and on bad input."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mnist_course import scratch
from mnist_course.data import load_mnist
from mnist_course.scratch import SimpleNetwork, one_hot
from mnist_course.support.guards import TrainingDiverged
from tools.properties import quick_property

ACTIVATIONS = {
    scratch.sigmoid: torch.sigmoid,
    scratch.tanh: torch.tanh,
    scratch.relu: F.relu,
    scratch.elu: F.elu,
    scratch.identity: lambda z: z,
}
LOSSES = {
    scratch.l2_loss: lambda z, t: F.mse_loss(z.sigmoid(), t, reduction="sum"),
    scratch.binary_cross_entropy: lambda z, t: F.binary_cross_entropy_with_logits(z, t, reduction="sum"),
    scratch.softmax_cross_entropy: lambda z, t: F.cross_entropy(z, t, reduction="sum"),
}
each_activation = pytest.mark.parametrize("activation", ACTIVATIONS, ids=lambda a: a.name)
each_loss = pytest.mark.parametrize("loss", LOSSES, ids=lambda loss: loss.name)


def parameters(net):
    return [array for layer in net.layers for array in (layer.weights, layer.bias)]


def torch_loss(params, x, targets, activation, loss):
    z = torch.tensor(x) @ params[0] + params[1]
    for weights, bias in zip(params[2::2], params[3::2]):
        z = ACTIVATIONS[activation](z) @ weights + bias
    return LOSSES[loss](z, torch.tensor(targets).double()) / len(x)


@each_activation
@each_loss
@quick_property
@given(
    sizes=st.lists(st.integers(2, 5), min_size=2, max_size=4),
    batch=st.integers(1, 6),
    seed=st.integers(0, 999),
)
@pytest.mark.slow
def test_gradients(activation, loss, sizes, batch, seed):
    rng = np.random.default_rng(seed)
    net = SimpleNetwork(sizes[0], sizes[-1], sizes[1:-1], activation, loss, seed=seed, dtype=np.float64)
    for layer in net.layers:
        layer.bias += rng.normal(size=len(layer.bias))  # away from ReLU's corner
    x, targets = rng.normal(size=(batch, sizes[0])), one_hot(rng.integers(sizes[-1], size=batch), sizes[-1])
    net.backward(loss.derivative(net.forward(x), targets))
    ours = [grad for layer in net.layers for grad in (layer.grad_weights, layer.grad_bias)]
    params = [torch.tensor(array, requires_grad=True) for array in parameters(net)]
    torch_loss(params, x, targets, activation, loss).backward()

    for array, grad, param in zip(parameters(net), ours, params):
        assert_allclose(grad, param.grad, atol=1e-10)
        for index in np.ndindex(array.shape):
            values = []
            for nudge in 1e-7, -2e-7:
                array[index] += nudge
                values.append(loss(net.forward(x), targets))
            array[index] += 1e-7
            assert (values[0] - values[1]) / 2e-7 == pytest.approx(grad[index], abs=1e-5)


@each_activation
@each_loss
def test_it_stays_with_pytorch_for_100_steps(activation, loss):
    rng, net = np.random.default_rng(0), SimpleNetwork(6, 3, (8, 5), activation, loss, dtype=np.float64)
    params = [torch.tensor(array, requires_grad=True) for array in parameters(net)]
    opt = torch.optim.SGD([{"params": params[::2], "weight_decay": 0.01}, {"params": params[1::2]}], lr=0.05)
    for _ in range(100):
        x, y = rng.normal(size=(7, 6)), rng.integers(3, size=7)
        theirs = torch_loss(params, x, one_hot(y, 3), activation, loss)
        assert net.learn_batch(x, y, 0.05, weight_decay=0.01) == pytest.approx(theirs.item(), rel=1e-8)
        theirs.backward()
        opt.step()
        opt.zero_grad()


@pytest.mark.filterwarnings("error")
@each_loss
@quick_property
@given(
    st.lists(st.sampled_from([-1000, 0, 1000]), min_size=6, max_size=6),
    st.sampled_from([np.float32, np.float64]),
)
def test_extreme_scores_stay_finite(loss, values, dtype):
    scores, targets = np.array(values, dtype).reshape(2, 3), one_hot(np.array([0, 2]), 3)
    outputs = loss.last_activation(scores)
    assert np.isfinite(loss(outputs, targets)) and np.isfinite(loss.derivative(outputs, targets)).all()
    assert_allclose(scratch.softmax(scores).sum(axis=1), 1, rtol=1e-6)
    assert all(np.isfinite([a(scores), a.derivative(scores)]).all() for a in [*ACTIVATIONS, scratch.step])


@pytest.mark.slow
def test_the_defaults_give_a_good_model():
    train, test, scores = load_mnist("train").flat(), load_mnist("test").flat(), []
    for seed in range(5):
        net = SimpleNetwork(784, 10, seed=seed)
        net.train(*train)
        scores.append(net.evaluate(*test))
    assert np.mean(scores) >= 0.974
    assert net.predict(test[0][0]) == net.predict(test[0][:2])[0] == 7


X, Y = np.random.default_rng(0).random((9, 4)), np.arange(9) % 3


def test_label_forms_agree_and_the_short_batch_counts():
    histories = [
        SimpleNetwork(4, 3).train(X, y, X, y, batch_size=4, lr=1e-9) for y in (Y, Y.tolist(), one_hot(Y, 3))
    ]
    assert histories[0] == histories[1] == histories[2]
    assert histories[0].train_loss == pytest.approx(histories[0].valid_loss)
    assert list(histories[0].to_frame()) == ["train_loss", "valid_loss", "valid_accuracy"]
    assert list(SimpleNetwork(4, 3).train(X, Y).to_frame()) == ["train_loss"]


def test_early_stopping_keeps_the_best_weights():
    net, other = SimpleNetwork(4, 3), (Y + 1) % 3
    history = net.train(X, Y, X, other, epochs=200, patience=3)
    assert len(history.valid_loss) == np.argmin(history.valid_loss) + 4
    assert net.loss(net.forward(X), one_hot(other, 3)) == pytest.approx(min(history.valid_loss))


@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        (X[:, :3], Y, "wrong width"),
        (X, Y[:8], "9 inputs but 8 labels"),
        (X, Y + 1, "Label 3 is out of range"),
        (X, Y - 1, "Label -1 is out of range"),
        (X, Y / 2, "Label 0.5"),
        (X, np.ones((9, 3)), "not one-hot"),
        (np.where(np.arange(9)[:, None] == 5, np.nan, X), Y, "Input 5 contains NaN"),
        (X[:0], Y[:0], "no data"),
    ],
)
@pytest.mark.parametrize("method", ["train", "evaluate"])
def test_bad_input_is_named(x, y, cause, method):
    with pytest.raises(ValueError, match=cause):
        getattr(SimpleNetwork(4, 3), method)(x, y)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("lr", [100, 1e6, 1e30])
def test_a_diverging_run_says_so(lr):
    with pytest.raises(TrainingDiverged, match="learning rate"):
        SimpleNetwork(784, 10).train(*load_mnist("test").flat(), lr=lr)
