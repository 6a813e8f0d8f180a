"""An independent implementation of a document's loss, differentiated by HIPS autograd.

It shares nothing with the engine: the cells are written out by hand, and truncation really detaches the state.
"""

import autograd.numpy as np
import numpy
from autograd import grad
from autograd.tracer import getval


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def softmax(z):
    return np.exp(z) / np.sum(np.exp(z), axis=-1, keepdims=True)


ACTIVATIONS = {
    "sigmoid": sigmoid,
    "tanh": np.tanh,
    "relu": lambda z: np.where(z > 0, z, 0.0),
    "leaky_relu": lambda z: np.where(z > 0, z, 0.01 * z),
    "elu": lambda z: np.where(z > 0, z, np.exp(z) - 1),
    "softplus": lambda z: np.log(1 + np.exp(z)),
    "silu": lambda z: z * sigmoid(z),
    "linear": lambda z: z,
    "softmax": softmax,
}

LOSSES = {
    "half_squared_error": lambda y, t: np.sum((y - t) ** 2, axis=-1) / 2,
    "squared_error": lambda y, t: np.sum((y - t) ** 2, axis=-1),
    "mean_squared_error": lambda y, t: np.mean((y - t) ** 2, axis=-1),
    "absolute_error": lambda y, t: np.sum(np.abs(y - t), axis=-1),
    "binary_cross_entropy": lambda y, t: -np.sum(t * np.log(y) + (1 - t) * np.log(1 - y), axis=-1),
    "cross_entropy": lambda y, t: -np.sum(t * np.log(y), axis=-1),
    "weighted_sum": lambda y, t: np.sum(t * y, axis=-1),
}


def step(layer, p, x, state, note):
    """One step of one layer. `note(name, value)` sees each quantity and returns the value to go on with."""

    def affine(matrix, of, bias=None):
        return np.dot(of, p[matrix].T) + p.get(bias, 0.0)

    def gate(k, function):
        return note(k, function(note(f"z_{k}", affine(f"U_{k}", x, f"b_{k}") + affine(f"W_{k}", state["h"]))))

    act = ACTIVATIONS.get(layer.get("activation"))
    if layer["type"] == "dense":
        return note("a", act(note("z", affine("W", x, "b")))), {}
    if layer["type"] == "rnn":
        h = note("h", act(note("z", affine("U", x, "b") + affine("W", state["h"]))))
        return h, {"h": h}
    if layer["type"] == "lstm":
        i, f, g, o = gate("i", sigmoid), gate("f", sigmoid), gate("g", act), gate("o", sigmoid)
        c = note("c", f * state["c"] + i * g)
        h = note("h", o * note("a_c", act(c)))
        return h, {"h": h, "c": c}
    r, u = gate("r", sigmoid), gate("u", sigmoid)
    if layer["reset"] == "after":
        from_state = r * note("z_hn", affine("W_n", state["h"], "b_hn"))
    else:
        from_state = affine("W_n", note("h_r", r * state["h"]))
    n = note("n", np.tanh(note("z_n", affine("U_n", x, "b_n") + from_state)))
    h = note("h", note("v", 1 - u) * n + u * state["h"])
    return h, {"h": h}


def reference_trace(document):
    """The trace of a fully written document, as nested dicts of arrays."""
    layers = document["layers"]
    recurrent = any(layer["type"] != "dense" for layer in layers)
    inputs = numpy.array(document["inputs"], float)
    inputs = inputs if recurrent else inputs[:, None]
    samples, steps, _ = inputs.shape
    rows = [sample if recurrent else [sample] for sample in document["targets"]]
    scored = numpy.array([[row is not None for row in sample] for sample in rows])
    scale = 1 / max(1, scored.sum()) if document["reduction"] == "mean" else 1
    truncation = document.get("truncation") or {"mode": "chunks", "steps": steps}
    k = truncation["steps"]

    given = [
        {n: numpy.array(v, float) for n, v in layer.items() if isinstance(v, list) and n != "frozen"}
        for layer in layers
    ]
    for arrays in given:
        arrays |= {n: numpy.broadcast_to(v, (samples, v.shape[-1])).copy() for n, v in arrays.items() if n[1:] == "0"}
    values = [{} for _ in layers]

    def losses(x, parameters, nudges, cuts, last):
        """Each step's losses up to `last`. Adding a nudge of 0 to a quantity exposes its gradient."""
        states = [{n[0]: v for n, v in p.items() if n[1:] == "0"} for p in parameters]
        found = []
        for t in range(last + 1):
            if t in cuts:
                states = [{n: getval(v) for n, v in state.items()} for state in states]
            a = x[:, t]
            for at, layer in enumerate(layers):

                def note(name, value, at=at, t=t):
                    if nudges:
                        return value + nudges[at][name][t]
                    values[at].setdefault(name, []).append(value)
                    return value

                a, states[at] = step(layer, parameters[at], a, states[at], note)
            targets = numpy.array([sample[t] or [0.0] * a.shape[1] for sample in rows])
            found.append(LOSSES[document["loss"]](a, targets) * scored[:, t])
        return found

    def total(arguments):
        if truncation["mode"] == "chunks":
            return scale * sum(np.sum(c) for c in losses(*arguments, range(k, steps, k), steps - 1))
        return scale * sum(np.sum(losses(*arguments, {t - k + 1} - {0}, t)[t]) for t in range(steps))

    def seen(by_step):
        array = numpy.stack(by_step, axis=1)
        return array if recurrent else array[:, 0]

    each = losses(inputs, given, None, (), steps - 1)
    zeros = [{name: [numpy.zeros_like(v) for v in found] for name, found in layer.items()} for layer in values]
    input_grads, parameter_grads, grads = grad(total)((inputs, given, zeros))
    return {
        "loss": scale * sum(c.sum() for c in each),
        "losses": seen(each),
        "input_grads": input_grads if recurrent else input_grads[:, 0],
        "layers": [
            {
                "values": {name: seen(found) for name, found in values[at].items()} | given[at],
                "grads": {name: seen(found) for name, found in grads[at].items()} | parameter_grads[at],
            }
            for at in range(len(layers))
        ],
    }
