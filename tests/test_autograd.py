"""Lesson 15's autograd beside PyTorch's."""

import operator

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mnist_course.scratch import autograd
from mnist_course.scratch.autograd import Node, backward, cross_entropy
from tools.properties import quick_property

SHAPES = [(), (1,), (3,), (1, 3), (3, 1), (3, 3), (2, 1, 3)]  # any two of them broadcast
BINARY = [operator.add, operator.sub, operator.mul, operator.matmul]
UNARY = [  # ours and PyTorch's, kept in range
    (autograd.relu, torch.relu),
    (lambda a: autograd.exp(a * a * -0.1), lambda a: torch.exp(a * a * -0.1)),
    (lambda a: autograd.log(a * a + 1), lambda a: torch.log(a * a + 1)),
    (autograd.total, lambda a: a.sum().reshape([1] * a.ndim)),
    (lambda a: autograd.total(a + [0.0], -1), lambda a: (a + torch.zeros(1).double()).sum(-1, keepdim=True)),
    (lambda a: autograd.total(a + [0.0], 0), lambda a: (a + torch.zeros(1).double()).sum(0, keepdim=True)),
]
earlier = st.integers(0, 99)


def fit_together(a, b):
    return a.ndim == b.ndim == 2 and a.shape[1] == b.shape[0]


@settings(quick_property, max_examples=300)
@given(
    shapes=st.lists(st.sampled_from([*SHAPES, (3, 3), (3, 3)]), min_size=1, max_size=4),
    steps=st.lists(st.tuples(st.sampled_from(BINARY + UNARY), earlier, earlier), min_size=1, max_size=12),
    seed=st.integers(0, 999),
)
@pytest.mark.slow
def test_random_graphs_agree_with_pytorch(shapes, steps, seed):
    rng = np.random.default_rng(seed)
    arrays = [rng.uniform(-1, 1, shape) for shape in shapes]
    ours, theirs = (
        [Node(array) for array in arrays],
        [torch.tensor(array, requires_grad=True) for array in arrays],
    )
    for operation, *picks in steps:
        i, j = (pick % len(ours) for pick in picks)
        if operation in UNARY:
            for nodes, function in zip((ours, theirs), operation):
                nodes.append(function(nodes[i]))
        elif operation is not operator.matmul or fit_together(theirs[i], theirs[j]):
            for nodes in ours, theirs:
                nodes.append(operation(nodes[i], nodes[j]))

    backward(result := sum(ours[1:], ours[0]))
    (expected := sum(theirs[1:], theirs[0])).sum().backward()
    assert_allclose(result.value, expected.detach(), rtol=1e-9, atol=1e-9)
    for node, tensor in zip(ours[: len(arrays)], theirs):
        assert np.shape(node.grad) == tensor.shape
        assert_allclose(node.grad, tensor.grad, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("scale", [1, 1000])
def test_cross_entropy_agrees_with_pytorch(scale):
    scores, labels = scale * np.random.default_rng(0).normal(size=(5, 4)), np.array([0, 3, 1, 1, 2])
    ours, theirs = Node(scores), torch.tensor(scores, requires_grad=True)
    backward(loss := cross_entropy(ours, labels))
    (expected := F.cross_entropy(theirs, torch.tensor(labels))).backward()
    assert loss.value.item() == pytest.approx(expected.item())
    assert_allclose(ours.grad, theirs.grad, atol=1e-7)


def test_a_long_chain_with_shared_nodes_and_a_second_pass():
    result = start = Node(3)
    for _ in range(3000):  # deeper than Python's recursion, with 2**3000 routes
        result = (result + result) * 0.5
    for _ in range(2):
        backward(result)
        assert start.grad == 1


def test_a_product_with_a_vector_is_refused():
    with pytest.raises(ValueError, match="two matrices"):
        Node([1.0, 2.0]) @ Node(np.eye(2))
