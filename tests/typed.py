"""Typed graphs, layers and losses that between them use every structure. Every feature is tested over these."""

import numpy as np

import backpath


def numbers(seed, **shapes):
    random = np.random.default_rng(seed)
    return {name: random.uniform(-1, 1, shape).round(2).tolist() for name, shape in shapes.items()}


def graph(equations, upstream=None, **values):
    return {"equations": equations, "values": values} | ({} if upstream is None else {"upstream": upstream})


GRAPHS = {
    "sum_product": graph("q = x + y\nf = q * z", x=-2, y=5, z=-4),
    "fan_out": graph("p = x * y\nm = max(y, z)\nf = 2 * (p + m)", x=3, y=2, z=-1),
    "twice_and_unused": graph("f = x * x + x / w - sqrt(w)^3", x=1.5, w=2, unused=7),
    "assigned_again": graph("k = 3\nc = a * k\nc += tanh(c)\na = a - c\nf = -c * a", a=0.4),
    "awkward_names": graph(
        "torch = loss * λ\ninputs = exp(torch) + lambda\nF = inputs * x₁ + 损失",
        **{"loss": 0.5, "λ": 2, "lambda": 1, "x₁": -1, "损失": 3},
    ),
    "detached": graph("f = x * detach(x * y) + y", x=2, y=3),
    "logistic": graph(
        "p = sigmoid(dot(w, x) + b)\nL = -(t * log(p) + (1 - t) * log(1 - p))", w=[1, -2], x=[0.5, 1], b=0.3, t=1
    ),
    "classifier": graph("z = W @ x + b\nL = -log(softmax(z)[1]) + 0.1 * sum(W^2)", **numbers(1, W=(3, 2), x=2, b=3)),
    "looked_up": graph(
        "e = E[ids]\nL = mean(e * e) - log(softmax(e[0])[k])", ids=[2, 0, 2], k=1, **numbers(2, E=(3, 2))
    ),
    "broadcast": graph(
        "A = u[:, None] * v + s\nf = sum(var(A, axis=0)) + mean(max(A, axis=1))", **numbers(3, u=2, v=3, s=())
    ),
    "shapes": graph(
        "c = concat([a, flip(b)])\nM = stack([c, c * 2]).T\nf = sum(reshape(M, 2, -1)[1, 1:] ^ 2) + sum(outer(a, b))",
        **numbers(4, a=2, b=2),
    ),
    "attention": graph(
        "S = Q @ K.T / sqrt(2) + [[0, -inf], [0, 0]]\nA = softmax(S)\nY = A @ V",
        [[1, 0], [0.5, -1]],
        **numbers(5, Q=(2, 2), K=(2, 2), V=(2, 2)),
    ),
    "blocks": graph(
        "Y = conv2d(X, K, padding=1)\nP = max_pool2d(Y, 2)\nf = sum(layer_norm(flatten(P)) * [1, 2, 3, 4])",
        **numbers(6, X=(3, 3), K=(2, 2)),
    ),
}


def layer(equations, initial=None, **shapes):
    found = {"type": "equations", "equations": equations, "parameters": numbers(len(equations), **shapes)}
    return found | ({"initial": initial} if initial else {})


SQUARE, VECTOR = (2, 2), 2
CELLS = {
    "residual": layer("h = h[t-1] + tanh(U @ x + W @ h[t-1])", {"h": [0.2, -0.1]}, U=SQUARE, W=SQUARE),
    "highway": layer(
        "f = sigmoid(U @ x + W @ h[t-1])\nh = f * h[t-1] + (1 - f) * tanh(V @ x)", U=SQUARE, W=SQUARE, V=SQUARE
    ),
    "tied": layer("z = W @ x + W.T @ h[t-1] + b\nh = tanh(z)", W=SQUARE, b=VECTOR),
    "peephole": layer(
        "i = sigmoid(U_i @ x + W_i @ h[t-1] + p * c[t-1])\ng = tanh(U_g @ x + W_g @ h[t-1] + b_g)\n"
        "o = sigmoid(U_o @ x + W_o @ h[t-1] + b_o)\nc = (1 - i) * c[t-1] + i * g\nh = o * tanh(c)",
        {"c": [0.3, -0.2]},
        **dict.fromkeys(("U_i", "W_i", "U_g", "W_g", "U_o", "W_o"), SQUARE),
        **dict.fromkeys(("p", "b_g", "b_o"), VECTOR),
    ),
    "normalised": layer(
        "z = W @ concat([x, h[t-1]])\nh = tanh(g * (z - mean(z)) / sqrt(var(z) + 0.5))", W=(2, 4), g=VECTOR
    ),
    "delay": layer("p = x\ns = 0.5 * s[t-1] + dot(w, x)\ny = (x - p[t-1]) * s", w=VECTOR),
}
"""Each reads two features and gives two units."""

LAYERS = {
    "skip": layer("a = x + relu(W @ x + b) * exp(s)", W=SQUARE, b=VECTOR, s=()),
    "bias_alone": layer("z = b\na = tanh(z)", b=VECTOR),
    "attention": layer("A = softmax(X @ Q @ X.T)\nY = A @ X @ V", Q=SQUARE, V=SQUARE),
    "pooled": layer("s = softmax(X @ q)\ny = s @ X", q=VECTOR),
}

HINGE = {"equations": "m = 1 - target * y\nC = sum(max(0, m))"}
ENTROPY = {"equations": "C = -sum(target * log(y))"}


def network(layers, *, samples=2, steps=3, seed=0, **keys):
    """A document on seeded data that fits the layers. One target in a sequence is left out."""
    random = np.random.default_rng(seed)
    texts = " ".join(one.get("equations", "") for one in layers)
    stepped = "[t-1]" in texts or "X" in texts or any(one.get("type") in ("rnn", "lstm", "gru") for one in layers)
    document = {"layers": layers, "inputs": random.normal(size=(samples, *[steps] * stepped, 2)).round(2).tolist()}
    output = backpath.load(document).graph.output
    targets = random.uniform(0, 1, (samples, *[steps] * (output.rows == "step"), *output.shape)).round(2).tolist()
    if output.rows == "step" and steps > 1:
        targets[0][0] = None
    return backpath.dump(backpath.load(document | {"targets": targets} | keys))


def stacks():
    rnn, softmax = {"type": "rnn", "units": 2}, {"units": 2, "activation": "softmax"}
    yield from ((name, network([cell])) for name, cell in (CELLS | LAYERS).items())
    yield "stacked", network([CELLS["highway"], LAYERS["skip"], rnn], reduction="mean", loss=HINGE)
    yield "chunks", network([CELLS["peephole"], {"units": 1}], steps=4, truncation={"mode": "chunks", "steps": 2})
    yield (
        "window",
        network([rnn, CELLS["tied"], softmax], steps=4, truncation={"mode": "window", "steps": 2}, loss=ENTROPY),
    )
    yield "state_then_sequence", network([rnn, LAYERS["pooled"], softmax], loss="cross_entropy")
    yield "one_number", network([layer("y = dot(w, x) + b", w=VECTOR, b=())], samples=1, loss=HINGE)


NETWORKS = dict(stacks())
EVERYTHING = GRAPHS | {f"network_{name}": document for name, document in NETWORKS.items()}


def blocks(layers, shape, *, samples=2, steps=None, ids=None, seed=0, **keys):
    """A document on seeded inputs of a shape, or on token ids below `ids`, with random numbers in every parameter."""
    random = np.random.default_rng(seed)
    lead = (samples, steps) if steps else (samples,)
    inputs = random.integers(ids, size=lead + shape) if ids else random.normal(size=lead + shape).round(2)
    document = {"layers": layers, "inputs": inputs.tolist(), "input_shape": list(shape), "seed": seed} | keys
    loaded = backpath.load(document)
    document, output = backpath.dump(loaded), loaded.graph.output
    for written in document["layers"]:
        for holder in (written, written.get("parameters", {}), written.get("buffers", {})):
            for name, value in holder.items():
                if name.startswith(("b", "gamma", "running")) and isinstance(value, list):
                    holder[name] = random.uniform(0.2, 1, np.shape(value)).round(2).tolist()
    rows = lead[: 1 + (output.rows == "step")]
    return document | {"targets": random.uniform(0, 1, rows + output.shape).round(2).tolist()}


CONVOLUTION = {"type": "conv2d", "out_channels": 2, "kernel_size": 2, "padding": 1, "activation": "tanh"}
EMBEDDING = {"type": "embedding", "num_embeddings": 3, "embedding_dim": 2}
BLOCKS = {
    "convolution": blocks([CONVOLUTION, {"type": "max_pool"}, {"type": "flatten"}, {"units": 2}], (1, 3, 3)),
    "signal": blocks(
        [{"type": "conv1d", "out_channels": 1, "kernel_size": 2, "dilation": 2}, {"type": "avg_pool"}, {"units": 1}],
        (2, 6),
    ),
    "normalised": blocks([{"units": 3}, {"type": "batch_norm"}, {"type": "layer_norm"}], (2,), samples=3),
    "normalised_channels": blocks([CONVOLUTION, {"type": "batch_norm"}, {"type": "flatten"}], (1, 3, 3)),
    "evaluated": blocks([{"type": "batch_norm"}, {"type": "dropout"}], (2, 2, 1), mode="eval"),
    "dropout": blocks(
        [{"type": "residual"}, {"type": "dropout", "p": 0.4}, {"type": "rnn", "units": 1}], (2,), steps=3
    ),
    "attention": blocks(
        [EMBEDDING, {"type": "attention", "num_heads": 2, "causal": True, "positions": "learned"}], (), steps=3, ids=3
    ),
    "transformer": blocks([EMBEDDING, {"type": "transformer", "dim_feedforward": 2}], (2,), samples=1, ids=3),
    "both_ways": blocks(
        [{"type": "gru", "units": 1, "direction": "both", "bias": "pair"}, {"units": 1}], (2,), steps=3
    ),
    "backward": blocks([{"type": "rnn", "units": 2, "direction": "backward"}], (1,), steps=3),
}
WITH_BLOCKS = EVERYTHING | {f"block_{name}": document for name, document in BLOCKS.items()}
