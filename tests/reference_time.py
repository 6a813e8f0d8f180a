"""The BPTT triangle and the Jacobians by an independent route: each step gets its own copy of every parameter."""

import autograd.numpy as np
import numpy
from autograd import grad, jacobian
from reference import LOSSES, step


def arrays_of(layer):
    return {name: numpy.array(value, float) for name, value in layer.items() if isinstance(value, list)}


def initial_states(document):
    samples = len(document["inputs"])
    return [
        {n[0]: numpy.broadcast_to(v, (samples, v.shape[-1])) for n, v in arrays_of(layer).items() if n[1:] == "0"}
        for layer in document["layers"]
    ]


def reference_triangle(document, at, sample=None):
    """For layer `at`: each parameter's terms, `[t, s, …]`, and each quantity's gradients, `[t, s, sample, unit]`."""
    layers, inputs = document["layers"], numpy.array(document["inputs"], float)
    samples, steps, _ = inputs.shape
    scored = numpy.array([[row is not None for row in rows] for rows in document["targets"]])
    scale = 1 / scored.sum() if document["reduction"] == "mean" else 1
    weights = scale * scored * (1 if sample is None else numpy.eye(samples)[:, [sample]])
    shapes = {}

    def loss_at(arguments, last):
        copies, nudges = arguments
        states = initial_states(document)
        for t in range(last + 1):
            a = inputs[:, t]
            for k, layer in enumerate(layers):

                def note(name, value, k=k, t=t):
                    if k == at:
                        shapes[name] = value.shape
                    return value + nudges[name][t] if k == at and nudges else value

                parameters = {name: copy[t] for name, copy in copies.items()} if k == at else arrays_of(layer)
                a, states[k] = step(layer, parameters, a, states[k], note)
        targets = numpy.array([rows[last] or [0.0] * a.shape[1] for rows in document["targets"]])
        return np.sum(LOSSES[document["loss"]](a, targets) * weights[:, last])

    copies = {name: numpy.stack([value] * steps) for name, value in arrays_of(layers[at]).items() if name[1:] != "0"}
    loss_at((copies, {}), 0)
    nudges = {name: numpy.zeros((steps, *shape)) for name, shape in shapes.items()}
    rows = [grad(loss_at)((copies, nudges), t) for t in range(steps)]
    return [{name: numpy.stack([row[side][name] for row in rows]) for name in rows[0][side]} for side in (0, 1)]


def reference_jacobians(document, at, sample):
    """`[step, i, j]` over the states of layer `at` and of those above it, joined into one vector."""
    layers = document["layers"]
    states = [{name: value[[sample]] for name, value in state.items()} for state in initial_states(document)]

    def advance(x, states):
        after = []
        for layer, state in zip(layers, states, strict=True):
            x, state = step(layer, arrays_of(layer), x, state, lambda name, value: value)
            after.append(state)
        return after

    def joined(states):
        return np.concatenate([value[0] for state in states[at:] for value in state.values()])

    def split(vector, like):
        parts, start = [dict(state) for state in like], 0
        for state in parts[at:]:
            for name, value in state.items():
                state[name], start = vector[None, start : start + value.size], start + value.size
        return parts

    found = []
    for x in numpy.array(document["inputs"][sample], float)[:, None]:
        found.append(jacobian(lambda v, x=x, like=states: joined(advance(x, split(v, like))))(joined(states)))
        states = advance(x, states)
    return numpy.array(found)
