"""Seeded graphs and cells agree with PyTorch, with the interpreter and with their exported scripts."""

import random as randomness
import re
from contextlib import suppress

import numpy as np
import pytest
from test_interpreter import assert_compiled_as_interpreted
from test_torch_script import assert_script_matches
from typed import CELLS, layer, network

import backpath

pytestmark = pytest.mark.torch

SHAPES = [(), (), (1,), (2,), (3,), (2, 1), (1, 3), (2, 3), (3, 2), (3, 3), (2, 2, 3)]
SMOOTH = """tanh(#); sigmoid(#); gelu(#); softplus(#); silu(#); elu(#); sin(#); exp(tanh(#)); log(1 + #^2)
    # / (2 + cos(#))
    softmax(#); log_softmax(#, axis=0); log(softmax(#)); log(sigmoid(#)); log2(1 - sigmoid(#)); sqrt(var(#) + 1)"""
EXACT = """# + #; # - #; # * #; -#; 2 * #; 1 - #; #^2; # @ #; # @ #; max(#, #); min(#, 1); relu(#); abs(#); detach(#); #
    max(#); min(#, axis=0); max(#, axis=-1, keepdims=True); sum(#); sum(#, axis=0); transpose(#); #[0]; #[..., 1:]
    #[None]; #[[1, 0, 1]]; concat([#, #]); stack([#, #], axis=-1); flatten(#); flip(#); outer(#, #)
    where(# > 0, #, #)"""


def patterns(text):
    return [one.strip() for one in re.split("[;\n]", text)]


def filled(random, choices, names, depth):
    if not depth or random.random() < 0.15:
        return random.choice(names)
    return re.sub("#", lambda _: f"({filled(random, choices, names, depth - 1)})", random.choice(choices))


def random_graph(seed):
    """Odd seeds have small whole numbers and exact operations, so that ties and kinks are really met."""
    from torch_meaning import evaluate, tensor

    random, draw, exact = randomness.Random(seed), np.random.default_rng(seed), seed % 2
    shapes = {f"g{at}": random.choice(SHAPES) for at in range(5)}
    values = {name: draw.integers(-2, 3, s) if exact else draw.uniform(-1, 1, s) for name, s in shapes.items()}
    known, lines = {name: tensor(array) for name, array in values.items()}, []
    choices = patterns(EXACT) + ([] if exact else [*patterns(SMOOTH), "mean(#)", "mean(#, axis=-1)"])
    while len(lines) < 6:
        line = f"r{len(lines)} = {filled(random, choices, list(known)[1:], 3)}"
        try:
            (result,) = evaluate(line, known).values()
            backpath.load({"equations": "\n".join([*lines, line]), "values": values})
        except (RuntimeError, IndexError):
            continue
        except backpath.InputError as error:
            # PyTorch gives a single number an axis, and has empty arrays.
            if not re.search(r"no axis -?. in the shape \(\)|no entries|do not fit the shape \(\)", str(error)):
                raise
            continue
        if result.numel() < 50 and result.abs().max() < 100:
            known[f"r{len(lines)}"] = result
            lines.append(line)
    lines.append(f"f = r5 + {' + '.join(f'sum(r{at})' for at in random.sample(range(5), 3))}")
    return "\n".join(lines), {name: array.tolist() for name, array in values.items()}


@pytest.mark.parametrize("seed", range(80))
def test_random_graph(seed):
    from torch_meaning import assert_graph_agrees

    document = assert_graph_agrees(*random_graph(seed))
    assert_compiled_as_interpreted(document)
    assert_script_matches(document)


VECTORS = """# + #; # + # + b; U @ # + W @ # + b; V @ # + W @ #; # - #; # * #; p * #; s * #; 1 - #; W @ #; W.T @ #
    # @ U
    tanh(#); sigmoid(#); sigmoid(U @ x + W @ # + b); tanh(V @ x + U @ # + p); gelu(#); softmax(#); log(sigmoid(#)); #; b
    max(#, #); relu(#); flip(#); M @ concat([#, #]); # - mean(#); # / sqrt(var(#) + 1); layer_norm(#, eps=1); detach(#)
    dot(#, #) * #; #[0] * #; (W @ U) @ #; tanh(W) @ #; outer(#, #) @ #; (M.T @ #)[1:3]; #[[1, 1]]; log_softmax(#)"""
LOSSES = [
    "C = sum((y - target)^2) / 2",
    "m = 1 - target * y\nC = mean(max(0, m)) + max(y)",
    "C = -sum(target * log(softmax(y)))",
    "p = sigmoid(y)\nC = -sum(target * log(p) + (1 - target) * log(1 - p))",
    "C = sum(y^2 / target - log(target))",
]


def random_cell(random):
    """Every result is a vector of two, and up to three of them are read at the step before."""
    lines, results = [], ["a", "c", "e", "h"]
    names = ["x", "x", *(f"{name}[t-1]" for name in random.sample(results, random.randint(0, 3)))]
    for name in results:
        expression = filled(random, patterns(VECTORS), names, 2)
        lines.append(f"{name} = {random.choice(['tanh', 'sigmoid', '0.5 * ', '0.3 * x + 0.3 * '])}({expression})")
        names += [name, name]
    text = "\n".join(lines)
    initial = {name: [random.random(), -0.3] for name in re.findall(r"(\w)\[t-1", text)}
    return layer(text, initial, U=(2, 2), V=(2, 2), W=(2, 2), M=(2, 4), b=2, p=2, s=())


@pytest.mark.parametrize("seed", range(60))
def test_random_stack_of_cells(seed):
    from torch_meaning import assert_stack_agrees

    random = randomness.Random(seed)
    layers = [random_cell(random) for _ in range(random.randint(1, 2))]
    layers.insert(random.randint(0, len(layers)), list(CELLS.values())[seed // 3 % len(CELLS)])
    cut = [None, *({"mode": mode, "steps": random.randint(1, 3)} for mode in ("chunks", "window"))][seed % 3]
    keys = {"loss": {"equations": random.choice(LOSSES)}, "reduction": random.choice(["sum", "mean"])}
    document = network(layers, samples=random.randint(1, 2), steps=4, seed=seed, truncation=cut, **keys)
    document["targets"] = [[row and [0.1 + one for one in row] for row in rows] for rows in document["targets"]]
    assert_stack_agrees(document)
    assert_script_matches(document)
    if "/ target" not in keys["loss"]["equations"]:
        assert_compiled_as_interpreted(document)


@pytest.mark.parametrize("seed", range(30))
def test_random_cell_with_dropout_batch_statistics_and_loops_backward(seed):
    random, document = randomness.Random(seed), None
    while not document:
        cell = random_cell(random)
        text = re.sub(r"\b(tanh|flip|gelu)\(", lambda call: random.choice([call[0], "dropout("]), cell["equations"])
        text = re.sub(r"\b(mean|var)\(", r"batch_\1(", text)
        text = re.sub(rf"([{''.join(random.sample('aceh', 2))}])\[t-1", r"\1[t+1", text)
        with suppress(backpath.InputError):
            document = network([cell | {"equations": text, "initial": {}}, CELLS["tied"]], samples=3, seed=seed)
    assert_compiled_as_interpreted(document)
    assert_script_matches(document)
