"""An assignment on a 2-2-1 sigmoid network, and students who work it out on paper, without the engine."""

import numpy as np

import backpath

NETWORK = {
    "layers": [
        {"activation": "sigmoid", "W": [[0.3, -0.7], [0.9, 0.4]], "b": [0.2, -0.3]},
        {"activation": "sigmoid", "W": [[-0.6, 1.1]], "b": [0.4]},
    ],
    "inputs": [1, -2],
    "targets": [1],
}
ASK = [
    {"layer": 0, "name": "a"},
    {"layer": 1, "name": "a"},
    {"layer": 1, "name": "z", "grad": True},
    {"layer": 1, "name": "W", "grad": True},
    {"layer": 0, "name": "W", "index": [0], "grad": True},
]
VARY = [
    {"name": "inputs", "low": -2, "high": 2, "step": 0.5},
    {"layer": 0, "name": "W", "low": -1, "high": 1},
    {"layer": 1, "name": "W", "low": -1.5, "high": 1.5},
]


def set_homework(**terms):
    usual = {"title": "Week 2", "task": "Use ½(y − y*)².", "ask": ASK, "vary": VARY, "digits": 3}
    return backpath.assign(backpath.load(NETWORK), **usual | terms)


def worked(document, slip=None):
    """The eight numbers that are asked."""
    (first, second), x = document["layers"], np.ravel(document["inputs"])
    hidden = 1 / (1 + np.exp(-(np.array(first["W"]) @ x + first["b"])))
    y = 1 / (1 + np.exp(-(second["W"][0] @ hidden + second["b"][0])))
    delta = (y - 1) * {None: y * (1 - y), "no_slope": 1, "made_up": 0.61803}[slip]
    below = delta * second["W"][0][0] * hidden[0] * (1 - hidden[0])
    return [*hidden, y, delta, *(delta * hidden), *(below * x)]


def handed_in(assignment, student, slip=None, digits=5):
    numbers = worked(backpath.dump(backpath.variant(assignment, student)), slip)
    return backpath.hand_in(assignment, student, [f"{number:#.{digits}g}" for number in numbers])
