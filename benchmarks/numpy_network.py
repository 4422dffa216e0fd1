"""Part 2: the NumPy network beside scikit-learn's MLPClassifier."""

import tracemalloc
import warnings

import numpy as np
from sklearn.neural_network import MLPClassifier

from benchmarks.measure import Result, clock, scored
from mnist_course.data import load_mnist
from mnist_course.scratch import SimpleNetwork


def default(seed: int) -> Result:
    (x, y), (test_x, test_y) = load_mnist("train").flat(), load_mnist("test").flat()
    with clock() as result:
        net = SimpleNetwork(784, 10, seed=seed)
        epochs = len(net.train(x, y).train_loss)
    parameters = sum(layer.weights.size + layer.bias.size for layer in net.layers)
    return (
        result
        | scored("ten digits", net.predict(test_x), test_y, parameters)
        | {"epoch_seconds": result["seconds"] / epochs}
    )


def peer(seed: int) -> Result:
    """A probe finds the first epoch at 97.4% (30 at most). A plain `fit` of that many epochs is timed."""
    (x, y), (test_x, test_y) = load_mnist("train").flat(), load_mnist("test").flat()
    warnings.simplefilter("ignore")  # it says that it stopped before converging
    # A RandomState object makes partial_fit shuffle anew in each epoch, as fit does.
    probe, epochs = MLPClassifier((64, 32), random_state=np.random.RandomState(seed)), 1
    while probe.partial_fit(x, y, classes=range(10)).score(test_x, test_y) < 0.974 and epochs < 30:
        epochs += 1
    with clock() as result:
        model = MLPClassifier((64, 32), max_iter=epochs, random_state=seed).fit(x, y)
    score = scored("", probe.predict(test_x), test_y, 0)
    return result | score | {"epochs": epochs, "epoch_seconds": result["seconds"] / model.n_iter_}


def scaling(seed: int) -> Result:
    """Training and `evaluate` on ten times the data: the growth in time, and the memory beyond the data."""
    x, y = load_mnist("train").flat()
    seconds = []
    for inputs, labels in (x, y), (big := np.tile(x, (10, 1)), np.tile(y, 10)):
        with clock() as result:
            net = SimpleNetwork(784, 10, seed=seed)
            net.train(inputs, labels)
            net.evaluate(inputs, labels)
        seconds.append(result["seconds"])
    tracemalloc.start()
    net.train(big, labels, epochs=1)
    net.evaluate(big, labels)
    return {
        "time, times that at 60,000": seconds[1] / seconds[0],
        "MB beyond the data": tracemalloc.get_traced_memory()[1] / 1e6,
    }
