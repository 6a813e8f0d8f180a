"""Every entry of the tables, and every function of the language, against PyTorch."""

import re
from itertools import product

import numpy as np
import pytest
from test_interpreter import assert_compiled_as_interpreted
from test_torch_script import assert_script_matches
from typed import graph, numbers

import backpath
from backpath.engine.language import batches
from backpath.engine.language.functions import FUNCTIONS
from backpath.engine.scalars import SCALARS

pytestmark = pytest.mark.torch

VALUES = numbers(0, s=(), u=3, v=3, w=2, A=(2, 3), B=(3, 2), T=(2, 3, 2), S=(3, 3), c=(2, 1))
VALUES |= {"ties": [[1, 1, 0], [0, 1, 0]], "zero": [0, 0]}
CALLS = """
    sum(s); sum(T); sum(T, 1); sum(T, axis=(0, -1)); sum(A, axis=-1, keepdims=True); sum(A, keepdims=True); sum([s, s])
    mean(T); mean(T, axis=1); mean(c, axis=1); var(u); var(T, axis=(1, 2), keepdims=True); var(A, axis=0)
    std(A, axis=1)
    norm(A); norm(A, axis=0); norm(zero); std(zero)
    max(T); max(T, axis=1); min(A, axis=0, keepdims=True); max(ties); max(ties, axis=1); min(ties, axis=0)
    amax(ties, 0); amin(T, (0, 1)); max(0, ties); min(ties, 1); max(A, u); max(A, 0); max(u, u); max([s, 0, s])
    softmax(u); softmax(T); softmax(T, axis=0); softmax(c); log_softmax(T); log_softmax(A, 0)
    u @ v; A @ u; w @ A; A @ B; T @ w; u @ T; T @ A; A @ T; T @ swapaxes(T, 1, 2); S @ S; S @ S.T @ u; c @ c.T
    T[:, None] @ reshape(T, 2, 2, 3); matmul(A, B); dot(u, v); dot(A, u); dot(s, A); dot(u, u); outer(u, w); outer(A, s)
    concat([u, w, u]); concat([A, c], axis=-1); concat((A, B.T)); stack([u, v]); stack([A, A], axis=-1); [s, 2, s]
    reshape(T, (3, -1)); reshape(s, 1, 1); flatten(T); flatten(T, 1); flatten(s); squeeze(c); unsqueeze(u, -1)
    transpose(T); transpose(T, (1, 2, 0)); flip(A); flip(T, 1); flip(T, (0, 2)); tril(S); triu(S, 1); tril(T, -1)
    u / len(u); u / A.shape[-1]; zeros(2, 3) + u; ones(3) @ u; array([1, 2]) * w; A.T; T.mT
    A[0]; A[-1, 1]; A[:, 1:]; u[::2]; T[..., 0]; A[None, :, None]; T[1, :2, 0]; u[-5:9]; A[...]; u[1 + 1]
    u[[0, 0, 2]]; A[[0, 1], [2, 0]]; A[:, [2, -1]]; T[:, [[0], [1]], [0, 1]]; T[1, [0, 2]]; A[[1]][:, 1]
    c + u; A * u; c / (2 + A); s - T; -u^2; 2^u; (2 + u)^v; u^3; 1 / u; u^-2; u * (u > v); (ties >= 1) * A; u * (u <= 0)
    (ties == 1) * A; (ties != 1) * A; where(u < v, u, s); layer_norm(A); layer_norm(T, (3, 2))
    layer_norm(A, [3], u, v, 0.1)
"""
EXPRESSIONS = [one.strip() for one in re.split("[;\n]", CALLS.strip())]
POINTS = [-30, -2.5, -1, -0.3, 0, 0.4, 1, 2, 21]


def assert_agrees(text, values):
    from torch_meaning import assert_graph_agrees

    document = assert_graph_agrees(text, {name: values[name] for name in re.findall(r"\w+", text) if name in values})
    assert_compiled_as_interpreted(document)
    assert_script_matches(document)


def test_every_function_is_tried():
    tried = {*re.findall(r"(\w+)\(", CALLS), *SCALARS, *(name for name in FUNCTIONS if name.endswith(("1d", "2d")))}
    # test_blocks.py has those that depend on the batch.
    assert set(FUNCTIONS) - tried == set(batches.FUNCTIONS)


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expression(expression):
    assert_agrees(f"f = {expression}", VALUES)


@pytest.mark.parametrize("name", [name for name, entry in SCALARS.items() if entry.typed])
def test_scalar_operation_at_every_combination_of_points_kinks_included(name):
    entry = SCALARS[name]
    args = np.array(list(product(POINTS, repeat=len(entry.slopes)))).T
    if name in ("sqrt", "power"):
        args = args[:, args[0] > 0]
    elif entry.undefined:
        args = args[:, ~entry.undefined(*args)]
    values = dict(zip("abc", args.tolist(), strict=False))
    assert_agrees(f"f = {name}({', '.join(values)})", values)


@pytest.mark.parametrize("index", ["::-1", "2:0:-1, ::-2", "None, -1::-2, 1", "..., 1::-1", "[2, 0], ::-1", "5:-9:-1"])
def test_backward_slices_which_only_numpy_has(index):
    document = graph(f"g = S[{index}]\nf = sum(g^3)", S=VALUES["S"])
    expected = eval(f"S[{index}]", {"S": np.array(VALUES["S"])})
    assert backpath.trace(backpath.load(document)).layers[0].values["g"].tolist() == expected.tolist()
    assert_script_matches(document)


@pytest.mark.parametrize("index", ["k", "ids", ":, k", "k, ids", "k, :, 0", "0, ids, 1", "ids, ids", "..., ids[0]"])
def test_indexes_that_are_given(index):
    document = graph(f"g = T[{index}]\nf = sum(g^3)", T=VALUES["T"], k=1, ids=[-1, 0, 1])
    expected = eval(f"T[{index}]", {"T": np.array(VALUES["T"]), "k": 1, "ids": [-1, 0, 1]})
    assert backpath.trace(backpath.load(document)).layers[0].values["g"].tolist() == expected.tolist()
    assert_script_matches(document)


def as_pytorch_does_or_refused_as_it_is(text, values):
    """Whether PyTorch takes it."""
    from torch_meaning import evaluate, tensor

    try:
        evaluate(text, {name: tensor(array) for name, array in values.items()})
    except RuntimeError:
        with pytest.raises(backpath.InputError):
            backpath.load(graph(text, **values))
        return False
    assert_agrees(text, values)
    return True


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("axes", [1, 2])
def test_convolution_with_seeded_options(axes):
    random, taken = np.random.default_rng(axes), 0

    def sizes(low, high):
        return tuple(random.integers(low, high + 1, axes).tolist())

    for seed in range(60):
        groups, sources, each = random.integers(1, 3, 3).tolist()
        x = (*[2] * (seed % 2), groups * sources, *sizes(2, 6))
        values = numbers(seed, x=x, K=(groups * each, sources, *sizes(1, 3)), b=groups * each)
        padding = [0, sizes(0, 2), '"same"', '"valid"'][random.integers(4)]
        options = f"{'b' if seed % 3 else None}, {sizes(1, 2)}, {padding}, dilation={sizes(1, 2)}, groups={groups}"
        taken += as_pytorch_does_or_refused_as_it_is(f"f = conv{axes}d(x, K, {options})", values)
    assert taken > 25


@pytest.mark.parametrize("axes", [1, 2])
@pytest.mark.parametrize("kind", ["max", "avg"])
def test_pooling_with_seeded_options_and_ties(kind, axes):
    random, taken = np.random.default_rng(axes), 0

    def sizes(low, high):
        return tuple(random.integers(low, high + 1, axes).tolist())

    for seed in range(60):
        x = random.integers(-3, 0, (*[2] * (seed % 2), 2, *sizes(3, 7))).tolist()
        options = [f"stride={sizes(1, 3)}", f"padding={sizes(0, 1)}", "ceil_mode=True"]
        options += [f"dilation={sizes(1, 2)}"] if kind == "max" else ["count_include_pad=False"]
        options += ["divisor_override=3"] * ((kind, axes, seed % 4) == ("avg", 2, 0))
        chosen = "".join(f", {option}" for option in options if random.random() < 0.6)
        taken += as_pytorch_does_or_refused_as_it_is(f"f = {kind}_pool{axes}d(x, {sizes(1, 4)}{chosen})", {"x": x})
    assert taken > 25


@pytest.mark.parametrize(
    ("plain", "spelled_out"),
    [
        ("conv2d(S, A)", "conv2d(S[None], A[None, None])[0]"),
        ("conv2d(S, A, s, padding=1)", "conv2d(S[None], A[None, None], s[None], padding=1)[0]"),
        ("conv2d(S[None], A)", "conv2d(S[None], A[None, None])"),
        ("conv2d(S, T[:, None], w)", "conv2d(S[None], T[:, None], w)"),
        ("conv2d(T, T[:, 1:])", "conv2d(T, T[None, :, 1:])[0]"),
        ("conv2d(T[:, None], c)", "conv2d(T[:, None], c[None, None])"),
        ("conv1d(u, w)", "conv1d(u[None], w[None, None])[0]"),
        ("max_pool2d(S, 2, 1)", "max_pool2d(S[None], 2, 1)[0]"),
        ("avg_pool1d(u, 2)", "avg_pool1d(u[None], 2)[0]"),
    ],
)
def test_a_plain_matrix_is_one_channel(plain, spelled_out):
    from torch_meaning import assert_close, evaluate, tensor

    document = graph(f"g = {plain}\nf = sum(g^2)", **VALUES)
    expected = evaluate(f"g = {spelled_out}", {name: tensor(array) for name, array in VALUES.items()})["g"]
    assert_close(backpath.trace(backpath.load(document)).layers[0].values["g"], expected)
    assert_script_matches(document)
