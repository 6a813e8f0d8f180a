"""A student who works two small networks out on paper, and can be told to slip. It shares nothing with the engine."""

import numpy as np

W = [[[0.3, -0.7], [0.9, 0.4]], [[-0.6, 1.1], [0.5, 0.8]], [[1.2, -0.4], [0.7, -0.9]]]
B = [[0.2, -0.3], [0.4, 0.1], [-0.5, 0.6]]
X, TARGET, RATE = [[1.0, -2.0], [0.5, 1.5], [-1.0, 0.5]], [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]], 0.5
DENSE = {
    "layers": [{"activation": "sigmoid", "W": w, "b": b} for w, b in zip(W, B, strict=True)],
    "inputs": X,
    "targets": TARGET,
}

U, STATE, BIAS, XS, TARGETS = 0.7, 0.9, -0.2, [1.0, -0.5, 0.8, 0.3, -1.0], [0.5, -0.4, 0.1, 0.9, 0.2]
RECURRENT = {
    "layers": [{"type": "rnn", "U": [[U]], "W": [[STATE]], "b": [BIAS]}],
    "inputs": [[x] for x in XS],
    "targets": [[target] for target in TARGETS],
}


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def dense(slip=None, layers=(0, 1, 2), unit=slice(None), keep=lambda value: value):
    """Every number by (layer, name), with `slip` made in `layers`. `keep` is how a result is written down."""
    found, a = {}, [np.array(X)]
    for at in range(3):
        made = slip if at in layers else None
        w = np.array(W[at]).T if made == "transposed_forward" else np.array(W[at])
        z = a[-1] @ w.T + B[at]
        if made == "no_bias":
            z[:, unit] = (a[-1] @ w.T)[:, unit]
        found[at, "z"] = z
        found[at, "a"] = sigmoid(keep(z))
        a.append(keep(found[at, "a"]))
    factor = {"sign": -1, "half": 2, "mean_for_sum": 1 / 3}.get(slip, 1)
    found[None, "loss"] = abs(factor) * ((a[-1] - TARGET) ** 2).sum() / 2
    back = factor * (a[-1] - TARGET)
    for at in (2, 1, 0):
        made, out = slip if at in layers else None, a[at + 1]
        slope = out * (1 - out)
        slope[:, unit] = {"no_slope": out**0, "slope_at_a": sigmoid(out) * sigmoid(-out)}.get(made, slope)[:, unit]
        found[at, "∂a"] = back
        found[at, "∂z"] = keep(back) * slope
        delta = keep(found[at, "∂z"])
        found[at, "∂W"], found[at, "∂b"] = delta.T @ a[at], delta.sum(axis=0)
        found[at, "W⁺"] = W[at] + (1 if made == "ascent" else -1) * RATE * keep(found[at, "∂W"])
        w = {"transposed": np.array(W[at]).T, "early_update": found[at, "W⁺"]}.get(made, np.array(W[at]))
        back = delta @ w
        if made == "missed_path":
            back[:, unit] = np.outer(delta[:, 0], w[0])[:, unit]
    return found


def recurrent(keeps=lambda t, s: True, cut=None):
    """The gradients of U and W as the double sum over the terms that it `keeps`. Nothing is carried back from `cut`."""
    h = [0.0]
    for x in XS:
        h.append(np.tanh(U * x + STATE * h[-1] + BIAS))
    found = {(0, "∂U"): np.zeros((1, 1)), (0, "∂W"): np.zeros((1, 1))}
    for t, target in enumerate(TARGETS):
        back = h[t + 1] - target
        for s in range(t, -1, -1):
            back *= 1 - h[s + 1] ** 2
            found[0, "∂U"] += keeps(t, s) * back * XS[s]
            found[0, "∂W"] += keeps(t, s) * back * h[s]
            back *= 0 if s == cut else STATE
    return found


def answer(found, layer, name, *index, digits=6):
    of = {"layer": layer, "name": name.strip("∂⁺"), "index": index, "grad": "∂" in name, "updated": "⁺" in name}
    return {"of": of, "value": f"{np.asarray(found[layer, name])[index]:#.{digits}g}"}


def worksheet(found, digits=6):
    return [
        answer(found, *key, *index, digits=digits)
        for key, values in found.items()
        for index in np.ndindex(values.shape)
    ]
